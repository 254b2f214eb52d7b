"""Which outside influences a series can show the effect of, and what to say where it cannot."""

from dataclasses import replace

import numpy as np

from ctdash.fitting.engine.exposures import amounts_of
from ctdash.fitting.options import FitOptions
from ctdash.fitting.scales import centred
from ctdash.model import Array, InputError
from ctdash.model.inputs import Exposure
from ctdash.model.limits import MAX_INPUTS
from ctdash.model.numbers import listed
from ctdash.model.series import Series

FEWEST_ROWS_IN_A_PHASE = 10
_COLLINEAR = 1e-8


def usable_influences(series: Series, options: FitOptions) -> Series:
    """Without the categories that do not occur, and without each column's reference, from which the others count."""
    if not series.exposures:
        return series
    amounts, kept = dict(zip(series.exposures, amounts_of(series).T, strict=True)), []
    for column in dict.fromkeys(each.column for each in series.exposures):
        own = {each: amount for each, amount in amounts.items() if each.column == column}
        kept += _of_column(own, options)
    if len(kept) > MAX_INPUTS:
        raise InputError(
            f"A fit can have at most {MAX_INPUTS} outside influences and categories, not {len(kept)}. Choose fewer."
        )
    series = replace(series, exposures=tuple(kept))
    _check_variation(series)
    return series


def _of_column(amounts: dict[Exposure, Array], options: FitOptions) -> list[Exposure]:
    first = next(iter(amounts))
    counts = {each: count for each, amount in amounts.items() if (count := int(np.count_nonzero(amount)))}
    if first.kind == "phase":
        _check_phases(counts, options)
        reference = next(iter(counts))
    elif len(counts) > 1 and np.ptp(sum(amounts.values())) == 0:
        reference = max(counts, key=counts.__getitem__)
    else:
        return list(counts) or [first]
    return [replace(each, reference=reference.name) for each in counts if each is not reference]


def _check_phases(counts: dict[Exposure, int], options: FitOptions) -> None:
    if options.chosen_method == "ml":
        raise InputError(
            "Phases need the default method, which allows for a slow change that was already there."
        )
    if len(counts) < 2:
        raise InputError(
            "All the reports lie in one phase, so there is nothing to compare. Check where the phases begin."
        )
    for phase, count in counts.items():
        if count < FEWEST_ROWS_IN_A_PHASE:
            reports = "reports" if count > 1 else "report"
            raise InputError(
                f"The phase “{phase.name}” has only {count} {reports}, but a phase needs "
                f"{FEWEST_ROWS_IN_A_PHASE}. Join it to its neighbour, or leave its rows out."
            )


def _check_variation(series: Series) -> None:
    amounts = amounts_of(series)
    changes = centred(amounts, series.person)
    for exposure, amount, change in zip(series.exposures, amounts.T, changes.T, strict=True):
        if np.abs(change).max() <= 1e-12 * np.abs(amount).max():
            raise InputError(_constant(exposure, amount))
        if exposure.kind == "event" and amount.all() and len(codes := np.unique(exposure.values)) == 2:
            raise InputError(
                f"The event “{exposure.name}” is always {codes[0]:g} or {codes[1]:g}, so it would occur at every report. "
                "If those are codes, write 1 for yes and 0 for no, or mark the column as categorical."
            )
    unit = changes / np.linalg.norm(changes, axis=0)
    sizes, axes = np.linalg.eigh(unit.T @ unit)
    if sizes[0] < _COLLINEAR:
        names = [f"“{series.exposures[k].name}”" for k in np.flatnonzero(np.abs(axes[:, 0]) > 1e-3)]
        raise InputError(
            f"{listed(names)} copy one another, so their effects cannot be told apart. Leave one out."
        )


def _constant(exposure: Exposure, amount: Array) -> str:
    name = f"“{exposure.name}”"
    if np.ptp(amount):
        return f"{name} differs between persons, but never within one. Use it as a predictor instead."
    if exposure.kind != "event":
        fix = f"{exposure.note} Write 0 or “no” where it did not hold." if exposure.note else "Leave it out."
        return f"The condition {name} never changes in these reports, so its effect cannot be seen. {fix}"
    if not amount.any():
        return (
            f"The event {name} never occurs during these reports, so its effect cannot be seen. Leave it out."
        )
    return (
        f"The event {name} occurs at every report, so there is nothing to compare it with. Leave it out, "
        "or mark the reports without it by 0 or a blank."
    )
