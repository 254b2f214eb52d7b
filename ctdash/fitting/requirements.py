"""Which models can be fitted to which data, and what to say where one cannot."""

from dataclasses import replace

import numpy as np

from ctdash.fitting.engine.exposures import amounts_of
from ctdash.fitting.engine.models import likelihood_layout
from ctdash.fitting.options import FitOptions
from ctdash.fitting.scales import centred
from ctdash.model import InputError
from ctdash.model.arrays import as_finite
from ctdash.model.limits import (
    MAX_FIT_CELLS,
    MAX_FIT_VARIABLES,
    MAX_LIKELIHOOD_VARIABLES,
    MAX_MAGNITUDE,
    MAX_POOLED_CELLS,
)
from ctdash.model.series import Series

_FEWEST_VALUES = _FEWEST_ROWS = 5
# With no more rows a person, a momentary part cannot be told from the traits and the process.
_FEW_WAVES = 8
_COLLINEAR = 1e-7


def candidate_options(series: Series, options: FitOptions, replaced: bool) -> list[FitOptions]:
    """The options with `traits` and `start` resolved: two sets if BIC is to choose the start."""
    p, n_persons = len(series.variables), len(series.persons)
    options = replace(options, traits=n_persons > 1 if options.traits is None else bool(options.traits))
    _check_options(series, options, replaced)
    reason = free_start_reason(options, replaced)
    if reason and options.start == "stationary":
        raise InputError(f"{reason.capitalize()} needs a free start. Do not ask for a stationary one.")
    stationary, free = replace(options, start="stationary"), replace(options, start="free")
    if reason or options.start == "free":
        # With fewer, the first states' covariance can collapse, and the likelihood has no maximum.
        needed = p * (2 if options.traits else 1) + 2
        if n_persons < needed:
            raise InputError(
                f"A free start needs at least {needed} persons here, not {n_persons}. "
                + (f"Add persons, or do without {reason}." if reason else "Choose a stationary start.")
            )
        return [free]
    choose = (
        options.start is None and n_persons >= persons_to_choose_start(p) and not _lack_of_rows(series, free)
    )
    return [stationary, free] if choose else [stationary]


def bayes_options(series: Series, options: FitOptions) -> FitOptions:
    """Resolved. Under priors, a free start leans towards the stationary one, so any panel can afford it."""
    if only := options.likelihood_only:
        raise InputError(
            f'{only} needs maximum likelihood. Ask for it (--method ml; in Python, method="ml").'
        )
    p, n_persons = len(series.variables), len(series.persons)
    pooled = is_pooled(series, options)
    options = replace(
        options,
        method="bayes",
        shared=None if n_persons == 1 else not pooled,
        measurement_error=options.measurement_error or pooled or n_persons == 1 or not _has_few_waves(series),
        traits=n_persons > 1 if options.traits is None else bool(options.traits),
        start=options.start
        or ("free" if n_persons >= persons_to_choose_start(p) and not pooled else "stationary"),
    )
    _check_options(series, options, False)
    return options


def _has_few_waves(series: Series) -> bool:
    """Counted for the person of a typical row, so that long diaries are not lost among many who gave up at once."""
    counts = np.bincount(series.person)
    return bool(np.median(counts[series.person]) <= _FEW_WAVES)


def is_pooled(series: Series, options: FitOptions) -> bool:
    return len(series.persons) > 1 and not options.shared and not why_shared(series, options)


def check_extras(series: Series, options: FitOptions) -> None:
    """Whether the predictors and the cohort can be used."""
    if options.cohort and options.chosen_method == "ml":
        raise InputError(
            "Maximum likelihood has no prior, so it cannot use a cohort. Choose the default method."
        )
    if options.cohort and len(series.persons) > 1:
        raise InputError("A cohort is the prior for one person. Select one, or fit each person alone.")
    if series.predictors and not is_pooled(series, options):
        reason = (
            "there is only one"
            if len(series.persons) == 1
            else why_shared(series, options) or "that was chosen"
        )
        raise InputError(
            f"Predictors need persons with models of their own, but here they share one, as {reason}. "
            "Leave out the predictors, or split by one of them."
        )


def why_shared(series: Series, options: FitOptions) -> str:
    """What keeps several persons from each having dynamics of their own, if anything."""
    p, n_persons = len(series.variables), len(series.persons)
    reasons = {
        "maximum likelihood was chosen": options.chosen_method == "ml",
        "they were given no levels of their own": options.traits is not None and not options.traits,
        "a free start was chosen": options.start == "free",
        "they have too few rows each": options.shared is None and _has_few_waves(series),
        f"at most {MAX_POOLED_CELLS // (p + 6) ** 4:,} persons can be pooled with {p} variables": (
            n_persons * (p + 6) ** 4 > MAX_POOLED_CELLS
        ),
    }
    reason = next((reason for reason, holds in reasons.items() if holds), "")
    if reason and options.pooled and n_persons > 1:
        raise InputError(
            f"The persons cannot have dynamics of their own, as {reason}. Change that, or let them share one model."
        )
    return reason


def persons_to_choose_start(p: int) -> int:
    return max(10, 5 * p)


def free_start_reason(options: FitOptions, replaced: bool) -> str:
    """What rules out a stationary start, if anything."""
    if options.origin is not None:
        return "a common time origin"
    if not options.dynamic_error:
        return "a model without dynamic error"
    return "a replaced transition" if replaced else ""


def _check_options(series: Series, options: FitOptions, replaced: bool) -> None:
    if options.start not in (None, "stationary", "free"):
        raise InputError(f"The start is “stationary” or “free”, not “{options.start}”.")
    if options.traits and len(series.persons) == 1:
        raise InputError("Traits are differences between persons. Give a person column, or leave them out.")
    if not options.dynamic_error and not options.measurement_error:
        raise InputError("A model without dynamic error needs measurement error. Add that too.")
    if not options.dynamic_error and replaced:
        raise InputError("A replaced transition needs dynamic error. Keep that in the model.")
    if options.origin is not None:
        origin = float(as_finite(options.origin, "The time origin", (), MAX_MAGNITUDE**2))
        if origin > series.times.min():
            raise InputError(
                f"The time origin {origin:g} comes after the earliest measurement. "
                f"Choose {series.times.min():g} or less."
            )
    for pair in options.zeros:
        if isinstance(pair, str) or len(pair) != 2:
            raise InputError("Give each effect that is fixed at 0 as a pair: its cause and its outcome.")
        for name in pair:
            if name not in series.variables:
                raise InputError(
                    f"There is no variable “{name}” to fix an effect for. "
                    f"Choose from: {', '.join(series.variables)}."
                )


def check_size(series: Series, options: FitOptions) -> None:
    n, p = series.values.shape
    if options.method == "ml" and p > MAX_LIKELIHOOD_VARIABLES:
        raise InputError(
            f"A maximum-likelihood fit can have at most {MAX_LIKELIHOOD_VARIABLES} variables, not {p}. "
            "Choose fewer, or the default method."
        )
    if p > MAX_FIT_VARIABLES:
        raise InputError(f"A fit can have at most {MAX_FIT_VARIABLES} variables, not {p}. Choose fewer.")
    if n * p**2 > MAX_FIT_CELLS:
        raise InputError(
            f"With {p} variables a fit can have at most {MAX_FIT_CELLS // p**2:,} rows, not {n:,}. "
            "Choose fewer variables or rows."
        )


def check_data(series: Series, options: FitOptions) -> None:
    if len(series.times) == len(series.persons) > 1:
        raise InputError("Each person has only one row, so no change is seen. Check the person column.")
    if options.method == "ml" and (lack := _lack_of_rows(series, options)):
        raise InputError(lack)
    if len(series.times) < _FEWEST_ROWS:
        raise InputError(
            f"Too few rows: {len(series.times)}. A fit needs at least {_FEWEST_ROWS}, and many more to say much."
        )
    for name, column in zip(series.variables, series.values.T, strict=True):
        # A cohort lends the scale of an item that this person never varied.
        is_constant = len(np.unique(column[~np.isnan(column)])) == 1
        if not (options.cohort and is_constant):
            _check_variable(name, column, series)
    _check_collinearity(series, bool(options.traits))
    if series.exposures:
        _check_not_copied(series)


def _lack_of_rows(series: Series, options: FitOptions) -> str:
    """Each variable's own equation needs more steps than it has terms, and the model more values."""
    (n, p), n_persons = series.values.shape, len(series.persons)
    size = likelihood_layout(series, options).size
    needed = max(n_persons + 2 * p + 2, size // p + 2)
    if n >= needed and np.count_nonzero(~np.isnan(series.values)) > size:
        return ""
    return (
        f"Too few rows: {n:,} for a model of {', '.join(series.variables)} with {size} parameters. "
        f"It needs at least {needed:,} complete rows, and many more to be precise. Add rows or choose fewer variables."
    )


def _check_variable(name: str, column: np.ndarray, series: Series) -> None:
    seen = ~np.isnan(column)
    values, same_person = column[seen], np.diff(series.person[seen]) == 0
    if len(values) < _FEWEST_VALUES or not same_person.any():
        raise InputError(f"“{name}” has too few repeated values to fit ({len(values)} in all). Leave it out.")
    largest = np.abs(values).max()
    if largest > MAX_MAGNITUDE or 0 < largest < 1 / MAX_MAGNITUDE:
        raise InputError(f"The values of “{name}” are of size {largest:g}. Change its unit.")
    if np.ptp(values) <= 1e-13 * largest:
        raise InputError(f"“{name}” is constant: it is always {values[0]:g}. Leave it out.")
    if np.abs(np.diff(values)[same_person]).max() <= 1e-13 * largest:
        raise InputError(f"“{name}” is constant within each person. Leave it out.")
    rates = np.diff(values)[same_person] / np.diff(series.times[seen])[same_person]
    if len(rates) > 2 and np.ptp(rates) <= 1e-9 * np.abs(rates).max():
        raise InputError(f"“{name}” only counts the time: it changes at one fixed rate. Leave it out.")


def _check_not_copied(series: Series) -> None:
    """An item that only follows the phases or the conditions leaves nothing to chance."""
    amounts = amounts_of(series)[:, [each.kind != "event" for each in series.exposures]]
    for name, column in zip(series.variables, series.values.T, strict=True):
        seen = ~np.isnan(column)
        item = centred(column[:, None], series.person)[seen]
        causes = centred(np.where(seen[:, None], amounts, np.nan), series.person)[seen]
        rest = item - causes @ np.linalg.lstsq(causes, item)[0]
        if np.square(rest).sum() < _COLLINEAR * np.square(item).sum():
            raise InputError(
                f"“{name}” changes only with the phases or conditions, so it has no ups and downs to fit. Leave it out."
            )


def _check_collinearity(series: Series, within_persons: bool) -> None:
    complete = ~np.isnan(series.values).any(axis=1)
    values = series.values[complete]
    rows = np.diff(values, axis=0)
    if within_persons:
        rows = rows[np.diff(series.person[complete]) == 0]
    varying = np.flatnonzero(rows.any(axis=0))
    if len(rows) <= 2 * len(series.variables) or len(varying) < 2:
        return
    rows = rows[:, varying] / np.linalg.norm(rows[:, varying], axis=0)
    eigenvalues, axes = np.linalg.eigh(rows.T @ rows)
    if eigenvalues[0] < _COLLINEAR:
        *others, last = (f"“{series.variables[k]}”" for k in varying[np.abs(axes[:, 0]) > 1e-3])
        raise InputError(
            f"{', '.join(others)} and {last} are collinear: one follows exactly from the rest. Leave one out."
        )
