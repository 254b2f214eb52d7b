"""Several fits at once: one for each person, or one for each part of the data."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, product
from typing import Any

import numpy as np

from ctdash.analysis.comparing.contrasts import Contrast, contrast
from ctdash.fitting.assessed import assessed_fit
from ctdash.fitting.options import FitOptions
from ctdash.fitting.pooling.design import on_common_scales, usable_persons, with_the_same_persons
from ctdash.fitting.pooling.draws import pairing_of
from ctdash.fitting.requirements import is_pooled
from ctdash.fitting.result import Fit
from ctdash.fitting.scales import common_scale
from ctdash.model import DataFrame, InputError
from ctdash.model.display import Tabular
from ctdash.model.series import Series
from ctdash.parallel import Progress, map_in_parallel, part_of

_COLUMNS = (
    "name",
    "rows",
    "persons",
    "minus2ll",
    "aic",
    "bic",
    "converged",
    "verdict",
    "summary",
    "chance_of_links",
)


@dataclass(frozen=True, eq=False, repr=False)
class Fits(Tabular):
    """By name: the fits, each with its verdict, and why the others could not be made.

    `left_out` and `notes` are those of the whole series, where it was divided by person. `contrasts` are
    of parts: each against the first, and then how that change differs with each predictor.
    """

    fits: dict[str, Fit]
    failures: dict[str, str]
    left_out: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()
    contrasts: tuple[Contrast, ...] = ()

    def to_frame(self) -> DataFrame:
        """One row for each name. A failure has the verdict "failed", and its reason as the summary."""
        import pandas as pd

        failed = [{"name": name, "verdict": "failed", "summary": why} for name, why in self.failures.items()]
        rows = [*(_overview(name, fit) for name, fit in self.fits.items()), *failed]
        return pd.DataFrame(rows, columns=_COLUMNS)


def fit_each(
    series: Series, options: FitOptions, progress: Progress | None = None, thorough: bool = False
) -> Fits:
    """One model for each person. If standardising, each is on their own scale."""
    persons = {person.name: person for person in series.each_person()}
    fits = _fit_all(persons, replace(options, traits=None, shared=None), progress, thorough)
    failures = fits.failures | {id: f"This person has {reason}." for id, reason in series.unusable}
    return replace(fits, failures=failures, left_out=series.left_out, notes=series.notes)


def fit_groups(
    groups: Mapping[str, Series],
    options: FitOptions,
    progress: Progress | None = None,
    thorough: bool = False,
) -> Fits:
    """One model for each group. If standardising, all use the mean and SD of their rows together."""
    if len({series.variables for series in groups.values()}) != 1:
        raise InputError("Give one or more groups, all with the same variables in the same order.")
    if len({series.name for series in groups.values()}) < len(groups):
        groups = {name: replace(series, name=name) for name, series in groups.items()}
    groups = usable_parts(groups, options)
    if options.standardize:
        options = common_scale(groups.values(), options)
    fits = _fit_all(on_common_scales(groups), options, progress, thorough)
    # Their draws weigh each person alike, wherever that person is, and share the errors that the parts share.
    if all(fit.method == "bayes" and fit.n_persons > 1 for fit in fits.fits.values()):
        pairing = pairing_of(*(fit.parameters.estimates for fit in fits.fits.values()))
        ids = [id for name in fits.fits for id in groups[name].persons]
        are_separate = len(set(ids)) == len(ids)
        fits = replace(
            fits, fits={name: _paired(fit, pairing, are_separate) for name, fit in fits.fits.items()}
        )
    return replace(fits, contrasts=tuple(_contrasts(list(fits.fits.values()))))


def usable_parts(groups: Mapping[str, Series], options: FitOptions) -> Mapping[str, Series]:
    """The parts of a split with the persons who will be fitted. A part that has none says why when it is fitted."""
    parts = dict(groups)
    for name, series in groups.items():
        with suppress(InputError):
            if is_pooled(series, options):
                parts[name] = usable_persons(series)
    return with_the_same_persons(parts)


def _paired(fit: Fit, pairing: str, is_separate: bool) -> Fit:
    """`is_separate`: whether no person is in two parts, as in the arms of a trial."""
    marks: dict[str, Any] = {"pairing": pairing}
    if is_separate:
        marks["samples"] = [pairing_of(fit.parameters.estimates)]
    group = fit.group and replace(
        fit.group,
        contrasts=tuple(
            replace(each, models=tuple(replace(model, **marks) for model in each.models))
            for each in fit.group.contrasts
        ),
    )
    return replace(fit, model=replace(fit.model, **marks), group=group)


def _contrasts(fits: list[Fit]) -> Iterator[Contrast]:
    for first, later in product(fits[:1], fits[1:]):
        title = f"{later.model.name} against {first.model.name}"
        same = set(first.persons) == set(later.persons)
        persons = (first.n_persons,) if same else (first.n_persons, later.n_persons)
        yield replace(contrast(title, first.model, later.model), persons=persons)
        for before, after in product(*(fit.group.contrasts if fit.group else () for fit in (first, later))):
            if (labels := (before.first, before.second)) == (after.first, after.second):
                earlier = before.models[0], before.models[1]
                changes = contrast(
                    f"The change from {first.model.name} to {later.model.name}: {after.second} against {after.first}",
                    *after.models[:2],
                    labels=labels,
                    before=earlier,
                )
                yield replace(changes, persons=after.persons if before.persons == after.persons else ())


def _fit_all(
    groups: Mapping[str, Series], options: FitOptions, progress: Progress | None, thorough: bool
) -> Fits:
    attempt = partial(_attempt, options=options, thorough=thorough)
    if any(is_pooled(series, replace(options, shared=options.shared or None)) for series in groups.values()):
        # Each spreads its own persons over the cores, and knows how far it is.
        ends = np.cumsum([0, *(len(series.times) for series in groups.values())])
        parts = (part_of(progress, *pair) for pair in pairwise(ends / ends[-1]))
        found = [attempt(series, progress=part) for series, part in zip(groups.values(), parts, strict=True)]
    else:
        found = map_in_parallel(attempt, groups.values(), progress)
    outcomes = dict(zip(groups, found, strict=True))
    return Fits(
        {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Fit)},
        {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, str)},
    )


def _attempt(
    series: Series, options: FitOptions, thorough: bool, progress: Progress | None = None
) -> Fit | str:
    try:
        return assessed_fit(series, options, progress, thorough)
    except InputError as error:
        return str(error)


def _overview(name: str, fit: Fit) -> dict[str, Any]:
    assert fit.verdict
    values = (name, fit.n_rows, fit.n_persons, fit.minus2ll, fit.aic, fit.bic, fit.converged)
    return dict(
        zip(_COLUMNS, (*values, fit.verdict.level, fit.verdict.summary, fit.chance_of_links), strict=True)
    )
