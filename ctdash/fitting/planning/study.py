"""What a planned study would find: simulate it and fit it, many times over."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.sampling import assumptions, require_simulable, simulate_series
from ctdash.analysis.targets.rankings import KINDS, Ranking, Targets, targets
from ctdash.fitting.bayes import fit_bayes
from ctdash.fitting.checks.assessment import assess, with_verdict
from ctdash.fitting.estimate import fit_series
from ctdash.fitting.options import FitOptions
from ctdash.fitting.planning.recovery import Estimate, Recovery, recovery
from ctdash.model import DataFrame, InputError, Model, TooLargeError
from ctdash.model.design import Design, as_count, as_seed
from ctdash.model.display import Tabular
from ctdash.model.edits import WITHOUT_EVIDENCE
from ctdash.model.limits import MAX_PLANNED_ROWS, MAX_PLANNED_VARIABLES, MAX_REFITS
from ctdash.parallel import Progress, map_in_parallel
from ctdash.tidy import tidy_frame

CELL_FIELDS = ("truth", "bias", "sd", "lower", "upper", "coverage", "power")


@dataclass(frozen=True, eq=False, repr=False)
class StudyPlan(Tabular, Recovery):
    """The `Recovery` of each effect, and of the best targets.

    Attributes:
        n_failed: refits that were refused, did not converge or were singular. They find no target.
        rows: the mean number of answered prompts in a study.
        true_best: for each kind of ranking, the model's best target; None if nothing helps.
        true_tied: all of the best, where several tie. Then any of them is a hit.
        hit_rate: the share of all refits in which it leads, to be moved the same way; or that advise
            none, if nothing helps.
        clear_rate, wrong_rate: the shares that name it as the clear winner, and that name another.
        links_rate: the share that find links.
    """

    variables: tuple[str, ...]
    time_unit: str
    design: Design
    refits: int
    n_failed: int
    rows: float
    horizon: float
    outcome: str | None
    true_best: dict[str, str | None]
    true_tied: dict[str, tuple[str, ...]]
    hit_rate: dict[str, float]
    clear_rate: dict[str, float]
    wrong_rate: dict[str, float]
    links_rate: float
    notes: tuple[str, ...]

    def to_frame(self) -> DataFrame:
        columns = {name: getattr(self, name).T for name in CELL_FIELDS}
        return tidy_frame({"from": self.variables, "to": self.variables}, columns)


@dataclass(frozen=True, eq=False)
class _Refit:
    rows: int
    estimate: Estimate | None = None
    hits: set[str] = field(default_factory=set)
    advised: set[str] = field(default_factory=set)
    finds_links: bool = False
    refusal: str = ""


def plan_study(
    model: Model,
    design: Design,
    refits: int = 100,
    horizon: float | None = None,
    outcome: str | int | None = None,
    seed: int = 0,
    progress: Progress | None = None,
    *,
    method: Literal["bayes", "ml"] = "bayes",
) -> StudyPlan:
    """What a study of this design would find, from `refits` simulated ones that take the model as the truth.

    Each is fitted by `method`. Targets are ranked as by `targets`, for all variables or one `outcome`, over a
    `horizon` that is `natural_range` by default.
    """
    refits = as_count(refits, "The number of refits", 2, MAX_REFITS)
    _require_plannable(model, design, refits)
    model = replace(model, **WITHOUT_EVIDENCE, scenarios=())
    options = FitOptions(traits=False, start="stationary", method=method)
    right = targets(model, natural_range(model) if horizon is None else horizon, outcome)
    # Each study has its own seed, so it does not matter which worker takes it.
    seeds = np.random.SeedSequence(as_seed(seed)).generate_state(refits).tolist()
    results = map_in_parallel(partial(_refit, model, design, options, right), seeds, progress)
    if all(result.refusal for result in results):
        raise InputError(f"No simulated study of this design could be fitted. {results[0].refusal}")
    estimates = [result.estimate for result in results if result.estimate]

    def rates(kinds_of: Callable[[_Refit], set[str]]) -> dict[str, float]:
        return {kind: sum(kind in kinds_of(result) for result in results) / refits for kind in KINDS}

    return StudyPlan(
        **vars(recovery(model.drift, estimates, refits)),
        variables=model.variables,
        time_unit=model.time_unit or "hours",
        design=design,
        refits=refits,
        n_failed=refits - len(estimates),
        rows=float(np.mean([result.rows for result in results])),
        horizon=right.horizon,
        outcome=right.outcome,
        true_best={kind: ranking.best for kind, ranking in right.rankings.items()},
        true_tied={kind: ranking.tied for kind, ranking in right.rankings.items()},
        hit_rate=rates(lambda result: result.hits),
        clear_rate=rates(lambda result: result.advised & result.hits),
        wrong_rate=rates(lambda result: result.advised - result.hits),
        links_rate=sum(result.finds_links for result in results) / refits,
        notes=_notes(model, design, right),
    )


def _require_plannable(model: Model, design: Design, refits: int) -> None:
    require_simulable(model, design.total_prompts)
    if model.size > MAX_PLANNED_VARIABLES:
        raise InputError(
            f"A study can be planned for at most {MAX_PLANNED_VARIABLES} variables, not {model.size}. "
            "Remove some."
        )
    if refits * design.total_prompts > MAX_PLANNED_ROWS:
        raise InputError(
            f"All refits together can hold at most {MAX_PLANNED_ROWS:,} prompts. "
            f"With this design, ask for at most {MAX_PLANNED_ROWS // design.total_prompts:,} refits."
        )


def _refit(model: Model, design: Design, options: FitOptions, right: Targets, seed: int) -> _Refit:
    rows = 0
    try:
        series = simulate_series(model, design, seed)
        rows = len(series.times)
        fit = (fit_bayes if options.method == "bayes" else fit_series)(series, options)
    except InputError as error:
        return _Refit(rows, refusal=str(error))
    if not (fit.converged and fit.identified):
        return _Refit(rows)
    verdict = assess(fit, series)
    fitted = with_verdict(fit, verdict).model
    found = _rankings(model, fitted, right)
    hits = {kind for kind, ranking in found.items() if _agrees(ranking, right.rankings[kind])}
    advised = {kind for kind, ranking in found.items() if ranking.advised}
    return _Refit(rows, Estimate.of(fitted), hits, advised, verdict.links.level == "good")


def _rankings(model: Model, fitted: Model, right: Targets) -> dict[str, Ranking]:
    # Spreads that the truth takes from the user must be the refit's too, or it would answer another question.
    diffusion = fitted.diffusion if right.spread_source == "model" else None
    try:
        return targets(
            replace(fitted, profiles=model.profiles, diffusion=diffusion), right.horizon, right.outcome
        ).rankings
    except TooLargeError:
        return {}


def _agrees(found: Ranking, right: Ranking) -> bool:
    if right.best is None:
        return found.advised is None
    pick = found.order[0]
    return found.best in (right.best, *right.tied) and found.direction[pick] == right.direction[pick]


def _notes(model: Model, design: Design, right: Targets) -> tuple[str, ...]:
    notes = [
        *assumptions(model, design),
        "This is a best case: the model is exactly right and never changes, and prompts are skipped at random.",
    ]
    if design.persons > 1:
        notes.append(
            "All persons share the effects and the usual levels. "
            "Estimating differences between them would cost some precision."
        )
    if right.unconfirmed:
        notes.append("Where a variable does not say whether higher is worse or better, it counts as worse.")
    return tuple(notes)
