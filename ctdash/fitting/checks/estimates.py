"""Checks of whether the data can determine the drift matrix."""

import math

import numpy as np

from ctdash.analysis.dynamics import dynamics
from ctdash.fitting.checks.check import Check, Level
from ctdash.fitting.lagged_data import data_spreads
from ctdash.fitting.result import Fit
from ctdash.model.numbers import format_number
from ctdash.model.series import Series
from ctdash.model.time_units import format_duration

# Values that follow an earlier one, for each effect on their variable.
_FEW_VALUES, _TOO_FEW_VALUES = 15, 5
# The fastest process's trace in the next measurements, in standard errors.
_FAINT_TRACE, _NO_TRACE = 2.0, 1.0
# An effect's standard error, as a share of the pace at which its two variables change.
_VAGUE, _UNKNOWN = 0.6, 2.0
# The observed time, in slowest half-lives. Most fits of a random walk, which never returns, have fewer.
_FEW_HALF_LIVES = 20


def estimate_checks(fit: Fit, series: Series) -> tuple[Check, ...]:
    return (
        _convergence(fit),
        _information(fit),
        _optima(fit),
        _amount(fit, series),
        _precision(fit, series),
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


def _amount(fit: Fit, series: Series) -> Check:
    title, p = "Amount of data", len(series.variables)
    counts = np.isfinite(series.values[~series.is_first]).sum(axis=0)
    fewest = int(counts.min())
    which = "Each variable" if fewest == counts.max() else series.variables[int(counts.argmin())]
    found = f"{which} has {fewest:,} follow-up values, to estimate {p} effect{'s' * (p > 1)} on it."
    if fewest >= _FEW_VALUES * p:
        return Check(title, "good", found)
    text = f"{found} Aim for at least {_FEW_VALUES * p:,}, or use fewer variables."
    level: Level = "bad" if fewest < _TOO_FEW_VALUES * p else "caution"
    return Check(title, level, text, "there are too few observations for this many variables")


def _precision(fit: Fit, series: Series) -> Check:
    title, model = "Precision", fit.model
    if model.drift_se is None or not fit.identified:
        return Check(title, "unchecked", "Not checked: there are no standard errors.")
    spreads = data_spreads(fit, series)
    errors = model.drift_se * spreads / spreads[:, None]
    # An auto-effect near 0 is no yardstick, so the pace is at least half of the sampling rate.
    paces = np.maximum(np.abs(np.diag(model.drift)), 0.5 / np.median(series.intervals))
    vagueness = errors / np.sqrt(np.outer(paces, paces))
    outcome, cause = divmod(int(vagueness.argmax()), model.size)
    found = (
        f"The least certain effect is {model.variables[cause]} → {model.variables[outcome]}: "
        f"{format_number(model.drift[outcome, cause], 2)}, "
        f"with a standard error of {format_number(model.drift_se[outcome, cause], 2)}."
    )
    if vagueness.max() < _VAGUE:
        return Check(title, "good", found)
    text = f"{found} Very different networks fit almost as well. Use more data or fewer variables."
    level: Level = "bad" if vagueness.max() > _UNKNOWN else "caution"
    return Check(title, level, text, "some effects are poorly determined")


def _sampling(fit: Fit, series: Series) -> Check:
    title, modes, intervals = "Speed of change", dynamics(fit.model), series.intervals
    half_life, period = float(modes.half_lives.min()), float(modes.periods.min())
    short = np.quantile(intervals, 0.25)
    apart = f"measurements are typically {_duration(float(np.median(intervals)), fit)} apart"
    problem = "some dynamics are faster than the sampling can see"
    if math.isfinite(half_life):
        found = f"The fastest process fades by half in {_duration(half_life, fit)}, and {apart}."
        # A pair of measurements correlates by r = 2^(−Δt / half-life) through it, and adds r² to z².
        trace = math.sqrt(np.exp2(-2 * intervals / half_life).sum())
        if trace < _FAINT_TRACE and 2 * half_life < short:
            text = (
                f"{found} Little of it is left by the next one, so the data hardly show its speed or the "
                "direction of its effects. Measure more often, or merge items that move together."
            )
            return Check(title, "bad" if trace < _NO_TRACE else "caution", text, problem)
    else:
        found = f"No process fades, and {apart}."
    if period < 2 * short:
        text = (
            f"The model swings back and forth every {_duration(period, fit)}, but {apart}. "
            "A slower swing could look the same. Measure more often."
        )
        return Check(title, "caution", text, problem)
    return Check(title, "good", found)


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
