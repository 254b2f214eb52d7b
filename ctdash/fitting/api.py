"""`ctdash.fit` and its relatives: from a data frame or a file to fits."""

from __future__ import annotations

import os
from collections.abc import Iterable
from dataclasses import fields, replace
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from ctdash.fitting.options import FitOptions
from ctdash.model import InputError, Model
from ctdash.parallel import Progress
from ctdash.readers.cohorts import read_cohort
from ctdash.readers.data.tables.files import data_table

# The readers and the optimiser are imported late, so that `import ctdash` stays light.
if TYPE_CHECKING:
    import pandas as pd

    from ctdash.fitting.follow_up.lingering import Lingering
    from ctdash.fitting.follow_up.refit import Refit
    from ctdash.fitting.pooling.studies import PooledModels
    from ctdash.fitting.result import Fit
    from ctdash.fitting.several import Fits
    from ctdash.model.series import Series
    from ctdash.readers.data import DataChoices

    Data: TypeAlias = pd.DataFrame | str | os.PathLike[str]

Names = str | Iterable[str]


def fit(
    frame: Data,
    time: Names = (),
    variables: Names = (),
    id: str | None = None,
    traits: bool | None = None,
    standardize: bool = False,
    *,
    method: Literal["bayes", "ml"] | None = None,
    events: Names = (),
    conditions: Names = (),
    progress: Progress | None = None,
    thorough: bool = False,
    **more: Any,
) -> Fit:
    """The model of a data frame or a data file, with its verdict.

    The method is "bayes" unless an option needs "ml", which is maximum likelihood. `more` takes `sheet` and
    any field of `DataChoices` and `FitOptions`. If `thorough`, the verdict on a model without measurement
    error tells whether that changes the picture, which takes a second fit.
    """
    from ctdash.readers.data import to_series

    table, choices, options = _prepared(
        frame,
        time,
        variables,
        id,
        traits,
        standardize,
        {**more, "method": method, "events": events, "conditions": conditions},
    )
    return _fitted(to_series(table, choices), choices, options, progress, thorough)


def refit(
    model: Model, frame: Data, *, same_diary: bool = False, progress: Progress | None = None, **more: Any
) -> Refit:
    """Fit a longer export as `model` was fitted, and say what changed.

    A file without the earlier reports is refused, unless `same_diary` says that it is the same person's, with
    corrections or with only the new days. `more` takes `sheet`, and any keyword of `fit` that should differ,
    such as `schedule` or `phase_starts`.
    """
    from ctdash.fitting.follow_up.continuity import continuity, doubt
    from ctdash.fitting.follow_up.recipes import as_before, recipe_of, require_columns, without_past_phases
    from ctdash.fitting.follow_up.refit import followed
    from ctdash.readers.data import to_series

    given = {name: value for each in as_before(model) for name, value in vars(each).items()} | more
    time, variables, id, traits, standardize = map(
        given.pop, ("time", "variables", "id", "traits", "standardize")
    )
    table, choices, options = _prepared(frame, time, variables, id, traits, standardize, given)
    require_columns(table, choices)
    series = to_series(table, choices)
    held = continuity(model, table, choices, series)
    if (reason := doubt(model, held)) and not same_diary:
        raise InputError(
            f"{reason} Fit it afresh, or say that it is the same diary (--same-diary; in Python, same_diary=True)."
        )
    if held == "none":
        choices = without_past_phases(choices, table, options)
        series = to_series(table, choices)
    found, person = _fitted(series, choices, options, progress), recipe_of(model).person
    return followed(model, found, series, held, found.persons.get(person) if person and found.group else None)


def lingering_over_time(
    frame: Data, time: Names, variables: Names, *, progress: Progress | None = None, **more: Any
) -> Lingering:
    """The levels and the half-lives in up to ten overlapping windows of one diary. `more` is as for `fit`."""
    from ctdash.fitting.follow_up.lingering import moving_lingering
    from ctdash.readers.data import to_series

    id, traits, standardize = more.pop("id", None), more.pop("traits", None), more.pop("standardize", False)
    table, choices, options = _prepared(frame, time, variables, id, traits, standardize, more)
    return moving_lingering(to_series(table, choices), options, progress)


def fit_each(
    frame: Data,
    time: Names,
    variables: Names,
    id: str,
    standardize: bool = False,
    *,
    progress: Progress | None = None,
    thorough: bool = False,
    **more: Any,
) -> Fits:
    """As `fit`, but one model for each person."""
    from ctdash.fitting import several
    from ctdash.fitting.follow_up.recipes import persons_with_recipes
    from ctdash.readers.data import to_series

    table, choices, options = _prepared(
        frame, time, variables, id, more.pop("traits", None), standardize, more
    )
    series = to_series(table, choices)
    if series.persons == ("",):
        raise InputError("A model for each person needs the column that tells persons apart. Give it as id.")
    fits = persons_with_recipes(
        several.fit_each(series, options, progress, thorough), series, choices, options
    )
    return _all_knowing_columns(fits, choices, series)


def fit_split(
    frame: Data,
    time: Names,
    variables: Names,
    id: str | None = None,
    traits: bool | None = None,
    standardize: bool = False,
    *,
    by: str,
    progress: Progress | None = None,
    thorough: bool = False,
    **more: Any,
) -> Fits:
    """As `fit`, but one model for each value of the column `by`, all on one scale."""
    from ctdash.fitting.follow_up.recipes import parts_with_recipes
    from ctdash.fitting.several import fit_groups
    from ctdash.readers.data import split_series

    table, choices, options = _prepared(frame, time, variables, id, traits, standardize, more)
    groups = split_series(table, choices, by)
    fits = parts_with_recipes(fit_groups(groups, options, progress, thorough), groups, by, choices, options)
    return _all_knowing_columns(fits, choices, next(iter(groups.values())))


def pool(models: Iterable[Model], seed: int = 0) -> PooledModels:
    """A meta-analysis of models of the same variables from separate samples, each with draws or a covariance."""
    from ctdash.fitting.pooling.studies import pool_models

    return pool_models(models, seed)


def _fitted(
    series: Series,
    choices: DataChoices,
    options: FitOptions,
    progress: Progress | None,
    thorough: bool = False,
) -> Fit:
    from ctdash.fitting.assessed import assessed_fit
    from ctdash.fitting.follow_up.recipes import with_recipe

    found = with_recipe(assessed_fit(series, options, progress, thorough), series, choices, options)
    return _knowing_columns(found, choices, series)


def _knowing_columns(fit: Fit, choices: DataChoices, series: Series) -> Fit:
    """For `predict`, which takes every row that it is given, and scores it as the fitted ones were."""
    scales = (*zip(series.variables, series.scale_ends, strict=True), *series.item_ends)
    unfiltered: dict[str, Any] = {"since": None, "until": None, "where": None, "keep": (), "keep_odd": True}
    predictors = {name.strip().casefold() for name in choices.predictors}
    coded = tuple(name for name in choices.categorical if name.strip().casefold() not in predictors)
    unfiltered |= {"predictors": (), "categorical": coded, "dates": series.date_order or choices.dates}
    unfiltered["period"] = series.period
    return replace(fit, choices=replace(choices, scales=scales, daily=series.daily, **unfiltered))


def _all_knowing_columns(fits: Fits, choices: DataChoices, series: Series) -> Fits:
    return replace(
        fits, fits={name: _knowing_columns(fit, choices, series) for name, fit in fits.fits.items()}
    )


def _prepared(
    frame: Data,
    time: Names,
    variables: Names,
    id: str | None,
    traits: bool | None,
    standardize: bool,
    more: dict[str, Any],
) -> tuple[pd.DataFrame, DataChoices, FitOptions]:
    from ctdash.readers.data import DataChoices, read_schedule

    given = dict(time=time, variables=variables, id=id, traits=traits, standardize=standardize, **more)
    sheet = given.pop("sheet", None)
    if isinstance(cohort := given.get("cohort"), str | os.PathLike):
        given["cohort"] = read_cohort(cohort)
    if not isinstance(given.get("schedule"), tuple | list | None):
        given["schedule"] = read_schedule(given["schedule"])
    of_data, of_model = ([field.name for field in fields(kind)] for kind in (DataChoices, FitOptions))
    for unknown in given.keys() - {*of_data, *of_model}:
        close = get_close_matches(unknown, [*of_data, *of_model], 1)
        fix = f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(of_data + of_model)}."
        raise InputError(f"“{unknown}” is not an option of a fit. {fix}")
    choices = DataChoices(**{name: given[name] for name in of_data if name in given})
    options = FitOptions(**{name: given[name] for name in of_model if name in given})
    return data_table(frame, sheet), choices, options
