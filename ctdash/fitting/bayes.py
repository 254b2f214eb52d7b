"""Fitting one series with priors and a momentary part. docs/methods/diaries.md derives the model."""

from dataclasses import replace

import numpy as np

from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.fitting.account import with_account
from ctdash.fitting.engine.posterior.mixture import Posterior, posterior
from ctdash.fitting.engine.posterior.outlook import length_needed
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.engine.search import Meter
from ctdash.fitting.engine.starts import Sample
from ctdash.fitting.findings import findings_of
from ctdash.fitting.options import FitOptions
from ctdash.fitting.requirements import bayes_options, check_data, check_size
from ctdash.fitting.result import Fit
from ctdash.fitting.unscaling import bayes_fit, latest
from ctdash.model import InputError
from ctdash.model.series import Series
from ctdash.parallel import Progress

DRAWS = 1000
_TYPICAL_SHARE = 0.4
# The outlook is hopeful: where it expects this share of longer diaries to show a link, about half of refits do.
_SHARE_TO_SHOW = 0.7
_FREE_START = "The persons may start away from where they settle, as far as the data show it."
_EXACT = "With so few waves, the answers are taken to have no momentary part."


def fit_bayes(series: Series, options: FitOptions, progress: Progress | None = None) -> Fit:
    problem, found = solved(series, options, progress, DRAWS)
    notes = _FREE_START * (problem.options.start == "free"), _EXACT * (not problem.options.measurement_error)
    fit = bayes_fit(problem, found, " ".join(notes).strip())
    findings = findings_of(problem, found)
    model = replace(
        fit.model,
        chance_of_links=found.chance_of_links,
        levels_at=latest(problem) * (findings.chance_of_change > 0),
    )
    needed = None if found.linked is found.unlinked else length_needed(found, CLEAR_SHARE, _SHARE_TO_SHOW)
    return replace(fit, model=with_account(model, findings), findings=findings, length_needed=needed)


def solved(
    series: Series, options: FitOptions, progress: Progress | None, draws: int
) -> tuple[Problem, Posterior]:
    options = bayes_options(series, options)
    check_size(series, options)
    check_data(series, options)
    problem, p = Problem(series, options), len(series.variables)
    sample = Sample(problem)
    start = sample.vector(sample.rate(_TYPICAL_SHARE), _TYPICAL_SHARE, np.zeros((p, p)))
    try:
        return problem, posterior(problem, start, draws, options.seed, Meter(progress, 25 + 6 * p).tick)
    except np.linalg.LinAlgError:
        raise InputError(
            "A variable follows almost exactly from the others or from the time, so nothing is left to chance. "
            "Leave out totals, copies and counters."
        ) from None
