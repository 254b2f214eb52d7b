"""Checks of the search, and of whether the study can show the dynamics that it found."""

import numpy as np

from ctdash.analysis.dynamics import dynamics
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.verdict import Check
from ctdash.model.numbers import plural
from ctdash.model.series import Series
from ctdash.model.time_units import format_duration

# The observed time, in slowest half-lives. Most fits of a random walk, which never returns, have fewer.
_FEW_HALF_LIVES = 20
# With fewer rows for each variable, the normal approximation behind either method's intervals fails.
_FEW_ROWS = 4


def estimate_checks(fit: Fit, series: Series) -> tuple[Check, ...]:
    without_priors = (_information(fit), _optima(fit)) if fit.method == "ml" else ()
    return (
        _convergence(fit),
        *without_priors,
        _amount(series),
        _sampling(fit, series),
        _stability(fit, series),
    )


def _convergence(fit: Fit) -> Check:
    title = "Convergence"
    if fit.converged:
        return Check(title, "good", "The search for the best-fitting model ended at an optimum.")
    text = "The search did not end at an optimum, so the numbers are arbitrary. Try a simpler model."
    return Check(title, "bad", text, "it did not converge")


def _information(fit: Fit) -> Check:
    title = "Identification"
    if fit.identified:
        return Check(title, "good", "Every parameter has a standard error.")
    text = (
        "Different models fit equally well (the information matrix is singular), so there are no standard "
        "errors. Try fewer variables or a simpler model."
    )
    return Check(title, "bad", text, "the data do not single out one model")


def _optima(fit: Fit) -> Check:
    title = "Several optima"
    if not fit.several_optima:
        return Check(title, "good", "The search met no rival solution.")
    text = "Different starting values led to different models. This is the best one found; a better one may exist."
    return Check(title, "caution", text, "there are several solutions")


def _amount(series: Series) -> Check:
    title = "Amount of data"
    n, p = series.values.shape
    found = f"There are {n:,} reports for {p} {plural('variable', p)}."
    if n >= _FEW_ROWS * p:
        return Check(title, "good", found)
    text = f"{found} With under {_FEW_ROWS * p:,}, the intervals are too narrow. Use fewer variables, or merge some."
    return Check(
        title, "caution", text, "there are too few reports for this many variables", fakes_links=True
    )


def _sampling(fit: Fit, series: Series) -> Check:
    title, modes = "Speed of change", dynamics(fit.model)
    # A swing that has faded before it turns is none.
    period = float(modes.periods.min(where=modes.periods < 8 * modes.half_lives, initial=np.inf))
    if period >= 2 * np.quantile(series.intervals, 0.25):
        return Check(title, "good", "The model does not swing back and forth between two reports.")
    text = (
        f"The model swings back and forth every {_duration(period, fit)}, but measurements are typically "
        f"{_duration(float(np.median(series.intervals)), fit)} apart. A slower swing could look the same. "
        "Measure more often."
    )
    return Check(
        title, "caution", text, "some dynamics are faster than the sampling can see", fakes_links=True
    )


def _stability(fit: Fit, series: Series) -> Check:
    title, modes = "Stability", dynamics(fit.model)
    if modes.stable:
        slowest = float(modes.half_lives.max())
        if fit.options.dynamic_error and series.intervals.sum() < _FEW_HALF_LIVES * slowest:
            text = (
                f"The slowest process fades by half in {_duration(slowest, fit)}. The study is too short to "
                "tell that from never returning, so long-run predictions are uncertain."
            )
            return Check(title, "caution", text, "the study is too short to show a return to equilibrium")
        return Check(title, "good", "After a disturbance, the model returns to its equilibrium.")
    text = (
        "After a disturbance, the model does not return to an equilibrium. That can describe growth during "
        "the study, but do not predict beyond it."
    )
    return Check(title, "caution", text, "the model is not stable")


def _duration(dt: float, fit: Fit) -> str:
    return format_duration(dt, fit.model.time_unit, 2)
