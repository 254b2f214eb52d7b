"""Fitting one model with priors and a momentary part. docs/methods/diaries.md derives it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.fitting.engine.blocks.process import Links, Rates
from ctdash.fitting.engine.posterior.clusters import Clusters, own_noise, systematic_noise
from ctdash.fitting.engine.posterior.mixture import (
    Drawn,
    Posterior,
    made_stable,
    posterior,
    with_steady_items,
)
from ctdash.fitting.engine.posterior.outlook import length_needed
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.engine.search import Meter
from ctdash.fitting.engine.starts import Sample
from ctdash.fitting.options import FitOptions
from ctdash.fitting.requirements import bayes_options, check_data, check_size, why_shared
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.account import with_account
from ctdash.fitting.shown.findings import findings_of
from ctdash.fitting.shown.phase_means import with_phase_means
from ctdash.fitting.shown.unseen import with_unseen_items
from ctdash.fitting.unscaling import bayes_fit, latest
from ctdash.model import InputError
from ctdash.model.series import Series
from ctdash.parallel import Progress, part_of

DRAWS = 1000
_TYPICAL_SHARE = 0.4
# The outlook is hopeful: where it expects this share of longer diaries to show a link, about half of refits do.
_SHARE_TO_SHOW = 0.7
_SOLVED = 0.9
_FREE_START = "The persons may start away from where they settle, as far as the data show it."
_EXACT = "With so few waves, the answers are taken to have no momentary part."


def fit_bayes(series: Series, options: FitOptions, progress: Progress | None = None) -> Fit:
    """Several persons share the model."""
    several = len(series.persons) > 1
    reason = why_shared(series, options)
    problem, found = solved(series, options, part_of(progress, 0, _SOLVED if several else 1), DRAWS)
    drawn = _clustered(problem, found, part_of(progress, _SOLVED, 1)) if several else found.drawn()
    fit = described_fit(problem, drawn)
    notes = []
    if several and reason:
        notes.append(f"All persons share one drift, as {reason}.")
    elif several:
        notes.append("All persons share one drift.")
    if problem.options.start == "free":
        notes.append(_FREE_START)
    if not problem.options.measurement_error:
        notes.append(_EXACT)
    fit = replace(fit, start_note=" ".join(notes))
    if options.cohort:
        return replace(fit, own_share=_own_share(problem, found))
    needed = None if found.linked is found.unlinked else length_needed(found, CLEAR_SHARE, _SHARE_TO_SHOW)
    return replace(fit, length_needed=needed)


def described_fit(problem: Problem, drawn: Drawn) -> Fit:
    """With its findings, also in words."""
    alone = len(problem.series.persons) == 1
    if alone:
        drawn = replace(
            drawn,
            estimate=with_steady_items(problem, drawn.estimate),
            draws=with_steady_items(problem, drawn.draws),
            mixed=with_steady_items(problem, drawn.mixed),
        )
    fit = bayes_fit(problem, drawn)
    findings = findings_of(problem, drawn)
    levels_at = latest(problem) if findings.chance_of_change > 0 else ""
    model = replace(fit.model, levels_at=levels_at)
    model = with_account(with_phase_means(model, problem.series), findings)
    if alone:
        model = with_unseen_items(model, problem.steady[0], problem.moments.counts[0] == 0)
    return replace(fit, model=model, findings=findings)


def solved(
    series: Series, options: FitOptions, progress: Progress | None, draws: int
) -> tuple[Problem, Posterior]:
    options = bayes_options(series, replace(options, shared=True))
    check_size(series, options)
    check_data(series, options)
    problem, p = Problem(series, options), len(series.variables)
    sample = Sample(problem)
    start = sample.vector(sample.rate(_TYPICAL_SHARE), _TYPICAL_SHARE, np.zeros((p, p)))
    with exactness_refused():
        return problem, posterior(problem, start, draws, options.seed, Meter(progress, 25 + 6 * p).tick)


@contextmanager
def exactness_refused() -> Iterator[None]:
    try:
        yield
    except np.linalg.LinAlgError:
        raise InputError(
            "A variable follows almost exactly from the others or from the time, so nothing is left to chance. "
            "Leave out totals, copies and counters."
        ) from None


def _clustered(problem: Problem, found: Posterior, progress: Progress | None) -> Drawn:
    drawn, normal, seed = found.drawn(), found.linked.likeliest, problem.options.seed
    used, centre = normal.sds > 0, drawn.draws.mean(axis=0)
    clusters = Clusters.of(problem, normal.mean, Meter(progress, 100).tick)
    from_prior = systematic_noise(problem.series.name, seed, 1, DRAWS, len(used))[:, used] / normal.sds[used]
    draws = own_noise(problem.series.name, seed).permutation(drawn.draws)
    clusters = replace(clusters, scores=clusters.scores[:, used])
    draws[:, used] = centre[used] + clusters.departures(
        (draws - centre)[:, used], normal.covariance, from_prior, seed
    )
    draws = made_stable(problem.layout, draws)
    return replace(drawn, draws=draws, mixed=draws)


def _own_share(problem: Problem, found: Posterior) -> dict[str, float]:
    """Of the variance that the cohort leaves, the share that the diary removes. It lends no levels."""
    layout, normal = problem.layout, found.linked.likeliest
    used = normal.sds > 0
    each = np.eye(layout.size)[used]
    # How each measure depends on the parameters: [parameter, measure].
    rates = np.log(layout.parts(each, before=Links)["paces"].diagonal(axis1=1, axis2=2)) - Rates.centre
    slopes = {"rates": rates, "links": each[:, layout.places[Links]]}
    return {"levels": 1.0} | {
        name: 1 - float(np.sum(of * (normal.covariance @ of)) / np.sum(normal.sds[used] ** 2 @ of**2))
        for name, of in slopes.items()
        if of.size
    }
