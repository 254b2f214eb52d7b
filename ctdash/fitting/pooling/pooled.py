"""Fitting several persons, each with a model of their own. docs/methods/many-people.md derives it."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ctdash.analysis.comparing.contrasts import contrast
from ctdash.analysis.stationary import partial_correlations
from ctdash.analysis.transition import lagged
from ctdash.fitting.bayes import DRAWS, described_fit, exactness_refused
from ctdash.fitting.engine.blocks.course import Rhythm, Trend, Wandering
from ctdash.fitting.engine.blocks.process import Links
from ctdash.fitting.engine.cohorts import parameter_names
from ctdash.fitting.engine.layout import Parts
from ctdash.fitting.engine.posterior.mixture import Drawn, made_stable, with_steady_items
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.options import FitOptions
from ctdash.fitting.pooling.design import Question, design_of
from ctdash.fitting.pooling.draws import TREND, GroupDraws, chance_from, estimated, pairing_of
from ctdash.fitting.pooling.rounds import KINDS, solve_group
from ctdash.fitting.prediction import with_latest
from ctdash.fitting.requirements import check_data, check_size
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.group import Group
from ctdash.fitting.unscaling import bayes_model
from ctdash.model import Array, Model
from ctdash.model.saved.cohort import FEWEST_PERSONS, Cohort
from ctdash.model.series import Series
from ctdash.parallel import Progress, part_of

_FEW_DRAWS = 20
_SOLVED = 0.9
_DIFFERENCE = 1e-6
# The rows times a squared lagged correlation: 1 on average for pure noise, and seldom this much.
_BY_CHANCE = 3.0


def fit_pooled(series: Series, options: FitOptions, progress: Progress | None = None) -> Fit:
    """`options` are resolved."""
    check_size(series, options)
    check_data(series, options)
    (design, questions), problem = design_of(series), Problem(series, options)
    with exactness_refused():
        solution, converged, log_rates, looseness = solve_group(
            problem, design, part_of(progress, 0, _SOLVED)
        )
    draws, layout = GroupDraws(solution, series.persons, series.name, DRAWS, options.seed), problem.layout
    draws.loosen(log_rates, looseness)
    personal = draws.for_persons()
    pool = _Pool(problem, draws, personal, converged, pairing_of(draws.coefficients))
    own = made_stable(layout, personal.solution.members)
    few = made_stable(layout, np.concatenate([personal.of_member(k, _FEW_DRAWS) for k in range(len(own))]))
    few = few.reshape(len(own), _FEW_DRAWS, -1)
    typical, between = pool.at(np.eye(design.shape[1])[0]), draws.level_covariances()
    batches = problem.batches(np.arange(len(own))).items()
    minus2ll = (
        sum(persons.likelihood(layout, own[list(batch)])[0] for batch, persons in batches) + problem.offset
    )
    for k in range(len(own)):
        own[k] = with_steady_items(problem, own[k], k)
        few[k] = with_steady_items(problem, few[k], k)
    if progress:
        progress(1.0)
    fit = described_fit(problem, typical)
    return replace(
        fit,
        minus2ll=minus2ll,
        trait_covariance=problem.units.covariance(between.mean(axis=0)),
        forecaster=replace(
            fit.forecaster, personal=dict(zip(series.persons, zip(own, few, strict=True), strict=True))
        ),
        group=pool.group(typical, own, few, between, questions),
        own_model=pool.person,
    )


@dataclass(frozen=True, eq=False)
class _Pool:
    problem: Problem
    draws: GroupDraws
    personal: GroupDraws
    converged: bool
    pairing: str

    def at(self, terms: Array) -> Drawn:
        """The typical person among those with these terms."""
        return self._drawn(
            terms @ self.draws.solution.coefficients, terms @ self.draws.coefficients, terms, False
        )

    def person(self, position: int) -> Model:
        solution, problem = self.personal.solution, self.problem.of_persons([position])
        drawn = self._drawn(
            solution.members[position],
            self.personal.of_member(position),
            solution.prior.design[position],
            True,
        )
        drawn = replace(drawn, chance_of_change=chance_from(self.personal.own_log_odds(position, TREND)))
        model, others = (
            with_latest(described_fit(problem, drawn), problem.series).model,
            len(solution.members) - 1,
        )
        origin = f"{model.origin[:-1]}, and drawn towards the {others:,} other{'s' * (others > 1)} in {model.name}."
        return replace(model, name=f"Person {problem.series.persons[0]} in {model.name}", origin=origin)

    def _drawn(self, estimate: Array, draws: Array, terms: Array, personal: bool) -> Drawn:
        layout = self.problem.layout
        estimate, draws = made_stable(layout, estimate[None])[0], made_stable(layout, draws)
        links, change, rhythm = (
            self._chance(terms, personal, *kinds) for kinds in ([Links], [Trend, Wandering], [Rhythm])
        )
        return Drawn(estimate, draws, draws, links, change, rhythm, self.converged, self.pairing)

    def _chance(self, terms: Array, personal: bool, *kinds: type) -> float:
        """That any of these blocks is not 0, from even odds. A person has it also if persons differ in it."""
        ways = []
        for block in self.problem.layout.blocks:
            if type(block) in kinds and block.size:
                kind = KINDS[type(block)].name
                ways += [
                    self.draws.log_odds(terms, kind, block.prior),
                    *[self.draws.log_odds_to_differ[kind]] * personal,
                ]
        if not ways:
            return 0.0
        return chance_from(
            (np.logaddexp.reduce(ways) - np.log(len(ways))) * (self._carry_over if Links in kinds else 1)
        )

    @cached_property
    def _carry_over(self) -> float:
        """From 0 to 1, how clearly reports depend on the ones before.

        Where they do not, links that cancel the lingering fit as well as none, and the evidence for them is an artefact.
        """
        layout, p = self.problem.layout, self.problem.values.shape[1]
        parts = layout.parts(made_stable(layout, self.draws.solution.members))
        sds, rows = _sds(parts), np.bincount(self.problem.series.person)
        correlations = (
            lagged(parts["drift"], np.ones(1))[:, 0] @ parts["settled"] / sds[:, None] / sds[..., None]
        )
        return float(
            np.clip(1 - _BY_CHANCE * p * p / (rows @ np.square(correlations).sum(axis=(1, 2))), 0, 1)
        )

    def group(
        self, typical: Drawn, own: Array, few: Array, between: Array, questions: list[Question]
    ) -> Group:
        problem, layout, units = self.problem, self.problem.layout, self.problem.units
        series, parts = problem.series, layout.parts(own)

        near = layout.parts(typical.estimate + _DIFFERENCE * np.eye(layout.size + 1, layout.size, -1))
        # Someone who uses more of one item's scale than of another's has other effects in points, but not in SDs.
        relative = _sds(near) / _sds(near)[0]
        moved = units.drift(near) * relative[:, None] / relative[..., None]
        return Group(
            variables=series.variables,
            persons=series.persons,
            rows=np.bincount(series.person),
            levels=np.where(problem.moments.counts > 0, problem.scores(problem.moments.means), np.nan),
            steady=problem.steady,
            sds=units.scales * _sds(parts),
            spreads=units.scales * np.sqrt(parts["settled"].diagonal(axis1=1, axis2=2)),
            drifts=units.drift(parts),
            draws=units.drift(layout.parts(few.reshape(-1, layout.size))).reshape(
                *few.shape[:2], *moved.shape[1:]
            ),
            variation=self.draws.variation(series.variables, (moved[1:] - moved[0]) / _DIFFERENCE),
            level_sds=estimated(problem.raw_sds * units.scales * np.sqrt(between.diagonal(axis1=1, axis2=2))),
            between=estimated(partial_correlations(between)),
            contrasts=tuple(
                replace(contrast(each.title, *self._sides(each)), persons=each.persons) for each in questions
            ),
            cohort=self._cohort(),
            time_unit=series.time_unit,
        )

    def _sides(self, question: Question) -> list[Model]:
        models = (bayes_model(self.problem, self.at(terms))[0] for terms in question.sides)
        return [
            replace(model, name=label, origin=f"The typical person with {label}. {model.origin}")
            for model, label in zip(models, question.labels, strict=True)
        ]

    def _cohort(self) -> Cohort | None:
        problem, series, draws = self.problem, self.problem.series, self.draws
        if problem.options.zeros or round(_effective_persons(problem).min()) < FEWEST_PERSONS:
            return None
        # A new person's predictors are not known, so what those explain counts as spread.
        design, names = draws.solution.prior.design, parameter_names(problem.layout, series.variables)
        explained = (design @ draws.solution.coefficients).var(axis=0)
        sds = np.sqrt(
            np.square(draws.spreads).mean(axis=0) + draws.coefficients[:, 0].var(axis=0) + explained
        )
        return Cohort(
            name=", ".join(series.variables),  # The data file's name may say whose reports these are.
            persons=len(series.persons),
            variables=series.variables,
            time_unit=series.time_unit,
            interval=problem.units.time_scale,
            centres=tuple(problem.scores(np.zeros(len(series.variables)))),
            scales=tuple(problem.raw_sds * problem.units.scales),
            scale_ends=series.scale_ends,
            chance_of_links=self._chance(np.eye(design.shape[1])[0], True, Links),
            parameters=tuple(zip(names, draws.solution.coefficients[0], sds, strict=False)),
        )


def _effective_persons(problem: Problem) -> Array:
    """[variable]: Kish's effective number of the persons behind its mean and its SD, each weighing by their answers."""
    weights = np.where(problem.steady, 0, problem.moments.counts)
    return weights.sum(axis=0) ** 2 / np.maximum(np.square(weights).sum(axis=0), 1)


def _sds(parts: Parts) -> Array:
    return np.sqrt((parts["settled"] + parts["errors"]).diagonal(axis1=1, axis2=2))
