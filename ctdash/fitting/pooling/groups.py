"""Several fits at once: one for each person, or one for each part of the data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from ctdash.fitting.assessed import assessed_fit
from ctdash.fitting.options import FitOptions
from ctdash.fitting.result import Fit
from ctdash.fitting.scales import common_scale
from ctdash.model import InputError
from ctdash.model.series import Series
from ctdash.parallel import Progress, map_in_parallel

if TYPE_CHECKING:
    import pandas as pd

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


@dataclass(frozen=True, eq=False)
class Fits:
    """By name: the fits, each with its verdict, and why the others could not be made.

    `left_out` and `notes` are those of the whole series, where it was divided by person.
    """

    fits: dict[str, Fit]
    failures: dict[str, str]
    left_out: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()

    def to_frame(self) -> pd.DataFrame:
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
    fits = _fit_all(persons, replace(options, traits=None), progress, thorough)
    return replace(fits, left_out=series.left_out, notes=series.notes)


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
    if options.standardize:
        options = common_scale(groups.values(), options)
    return _fit_all(groups, options, progress, thorough)


def _fit_all(
    groups: Mapping[str, Series], options: FitOptions, progress: Progress | None, thorough: bool
) -> Fits:
    attempt = partial(_attempt, options=options, thorough=thorough)
    outcomes = dict(zip(groups, map_in_parallel(attempt, groups.values(), progress), strict=True))
    return Fits(
        {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, Fit)},
        {name: outcome for name, outcome in outcomes.items() if isinstance(outcome, str)},
    )


def _attempt(series: Series, options: FitOptions, thorough: bool) -> Fit | str:
    try:
        return assessed_fit(series, options, thorough=thorough)
    except InputError as error:
        return str(error)


def _overview(name: str, fit: Fit) -> dict[str, Any]:
    assert fit.verdict
    values = (name, fit.n_rows, fit.n_persons, fit.minus2ll, fit.aic, fit.bic, fit.converged)
    return dict(
        zip(_COLUMNS, (*values, fit.verdict.level, fit.verdict.summary, fit.chance_of_links), strict=True)
    )
