"""`ctdash.fit` and its relatives: from a data frame or a file to fits."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any, Literal, Unpack

from ctdash.fitting.keywords import (
    AsBefore,
    ByName,
    Data,
    FilePath,
    FitKeywords,
    Moment,
    Names,
    RefitKeywords,
    Values,
    refusing_typos,
    with_keywords_of,
)
from ctdash.fitting.options import FitOptions
from ctdash.fitting.result import Fit
from ctdash.model import DataFrame, InputError, Model
from ctdash.model.saved.cohort import Cohort
from ctdash.model.series import DailyRow, Series
from ctdash.parallel import Progress
from ctdash.readers.cohorts import read_cohort
from ctdash.readers.data import DataChoices, read_schedule, split_series, to_series
from ctdash.readers.data.choices import DateOrder
from ctdash.readers.data.tables.files import data_table

# These modules are imported late, so that commands that fit nothing start quickly.
if TYPE_CHECKING:
    from ctdash.fitting.follow_up.lingering import Lingering
    from ctdash.fitting.follow_up.refit import Refit
    from ctdash.fitting.pooling.studies import PooledModels
    from ctdash.fitting.several import Fits


@refusing_typos
def fit(
    frame: Data,
    time: Names = (),
    variables: Names = (),
    id: str | None = None,
    traits: bool | None = None,
    standardize: bool = False,
    *,
    method: Literal["bayes", "ml"] | None = None,
    sheet: str | None = None,
    dates: DateOrder | None = None,
    time_unit: str | None = None,
    time_zone: str | None = None,
    beep_hours: float | None = None,
    day_parts: ByName[str | float] = (),
    period: str | None = None,
    row_order: bool = False,
    since: Moment | None = None,
    until: Moment | None = None,
    where: str | None = None,
    keep: Values = (),
    keep_odd: bool | Values = False,
    missing: Values = (),
    scales: ByName[Sequence[float] | str | None] = (),
    answers: Sequence[str] | Sequence[Sequence[str]] = (),
    merge: ByName[Names] = (),
    rename: ByName[str] = (),
    daily: ByName[DailyRow] = (),
    id_case: Literal["same", "different"] | None = None,
    one_person: bool = False,
    predictors: Names = (),
    categorical: Names = (),
    shared: bool | None = None,
    cohort: Cohort | FilePath | None = None,
    events: Names = (),
    conditions: Names = (),
    assigned: Names = (),
    phase: str | None = None,
    phase_starts: Moment | Iterable[Moment] = (),
    schedule: Data | Sequence[Sequence[object]] | None = (),
    start: Literal["stationary", "free"] | None = None,
    trend: bool = False,
    measurement_error: bool = False,
    zeros: Sequence[tuple[str, str]] = (),
    dynamic_error: bool = True,
    intercept: bool = True,
    origin: float | None = None,
    seed: int = 0,
    thorough: bool = False,
    progress: Progress | None = None,
) -> Fit:
    """The continuous-time model of repeated measurements, with its verdict. Column names match in any case.

    Args:
        frame: a DataFrame, or the path of a data file.
        time: one column of timestamps, epoch seconds or milliseconds, or plain numbers; or a date or day
            number, and with it the time of day, the beep number, the part of the day, or the hour and the minute.
        variables: the columns to fit.
        id: the column that tells persons apart. They are then pooled, and the model is the typical person's.
        traits: whether persons differ in their equilibrium. None: if there are several.
        standardize: by each variable's sample mean and SD, over all rows.
        method: "bayes" has priors and a momentary part, and weighs a rhythm and a slow change by their
            evidence. "ml" is maximum likelihood. None: "bayes", unless another option needs "ml".
        sheet: of a workbook, or the object in an R file.

        dates: how to read 03/04/2024: "day-first" or "month-first".
        time_unit: what timestamps are converted to (hours by default); the label of plain numbers.
        time_zone: of the local clock, such as "Europe/Amsterdam".
        beep_hours: the hours between beeps, for day and beep numbers.
        day_parts: the time of each part of the day, such as {"morning": "8:30", "evening": 20}.
        period: a column in each of whose values the days start again. One that is named so is found.
        row_order: instead of a time, each person's rows count as equal steps.

        since, until: the first and last date or number to keep.
        where, keep: a column, and the values in it whose rows are kept.
        keep_odd: True uses every repeated answer, stray date and mistyped score; row numbers use those.

        missing: codes for a missing value, besides the usual ones.
        scales: the ends of ratings, such as {"worry": (0, 100)}. None says that a variable is no rating.
        answers: for each scale in words, its answers from lowest to highest. One list will do for one scale.
        merge: scores that are the mean of items, such as {"Low mood": ["down", "-cheerful"]}, where "-"
            reverses an item. A name that is not among `variables` is added to them.
        rename: what variables are called in the model, such as {"pieker": "Worry"}.
        daily: whether a variable that is the same all day was answered at the day's "first" or "last" report,
            or at "all" of them, such as {"sleep": "first"}.

        id_case: whether ids such as P1 and p1 are the "same" person, or "different" ones.
        one_person: all rows are one person's, although a column seems to tell persons apart.
        predictors: columns with one value for each person, such as their arm or their age.
        categorical: columns whose numbers are only codes. Those with no other role are added to `predictors`.
        shared: True gives all persons one drift and noise. False pools even a short panel, and raises if pooling
            is impossible. None: they share under maximum likelihood, without traits, with a free start, if they
            average 8 rows or fewer, or if pooling would be too large.
        cohort: what is known beforehand from similar persons, or the path of its file: the prior for one person.

        events, conditions: columns of outside influences, with amounts, yes and no, or categories.
        assigned: those that were assigned at random. One that has no other role is an event.
        phase: a column whose values mark phases.
        phase_starts: instead of that, the dates or numbers at which a new phase begins.
        schedule: of assigned exercises: a DataFrame, a path, or (time, exercise, target, person) for each.

        start: whether each person starts in their "stationary" distribution, or the first state is "free".
            None: stationary for few persons, and otherwise whichever has the lower BIC.
        trend: each variable's level also changes linearly with time.
        measurement_error: each variable is measured with its own independent error.
        zeros: (cause, outcome) pairs whose drift is fixed at 0. Fixing an auto-effect needs "ml".
        dynamic_error: False fixes the diffusion at 0. It needs "ml".
        intercept: False fixes the intercept at 0, as in a proportional change model. It needs "ml".
        origin: a time that all persons share, such as an age, at which the first state is defined. It needs "ml".

        seed: of the posterior's draws.
        thorough: the verdict on a model without measurement error also tells whether that changes the picture,
            which takes a second fit.
        progress: is called with the share of the work that is done, and may raise to cancel.
    """
    table, choices, options = _prepared(**locals())  # So far, the locals are the arguments.
    return _fitted(to_series(table, choices), choices, options, progress, thorough)


@refusing_typos
@with_keywords_of(fit, RefitKeywords, AsBefore())
def refit(
    model: Model,
    frame: Data,
    *,
    same_diary: bool = False,
    progress: Progress | None = None,
    **keywords: Unpack[RefitKeywords],
) -> Refit:
    """Fit a longer export by `model.recipe`, as `model` was fitted, and say what changed.

    A file without the earlier reports is refused, unless `same_diary` says that it is the same person's, with
    corrections or with only the new days. Give any keyword of `fit` that should differ, such as `schedule` or
    `phase_starts`. The earlier `until` and `sheet` are not kept.
    """
    from ctdash.fitting.follow_up.continuity import continuity, doubt
    from ctdash.fitting.follow_up.recipes import as_before, recipe_of, require_columns, without_past_phases
    from ctdash.fitting.follow_up.refit import followed

    earlier_choices, earlier_options = as_before(model)
    given = {**vars(earlier_choices), **vars(earlier_options), **keywords}
    table, choices, options = _prepared(frame, **given)
    require_columns(table, choices)
    series = to_series(table, choices)
    held = continuity(model, table, choices, series)
    reason = doubt(model, held)
    if reason and not same_diary:
        raise InputError(
            f"{reason} Fit it afresh, or say that it is the same diary (--same-diary; in Python, same_diary=True)."
        )
    if held == "none":
        choices = without_past_phases(choices, table, options)
        series = to_series(table, choices)
    found = _fitted(series, choices, options, progress)
    person = recipe_of(model).person
    own_model = found.persons.get(person) if person and found.group else None
    return followed(model, found, series, held, own_model)


@refusing_typos
@with_keywords_of(fit, FitKeywords)
def lingering_over_time(
    frame: Data,
    time: Names,
    variables: Names,
    *,
    id: str | None = None,
    traits: bool | None = None,
    standardize: bool = False,
    progress: Progress | None = None,
    **keywords: Unpack[FitKeywords],
) -> Lingering:
    """The levels and the half-lives in up to ten overlapping windows of one diary of at least 200 reports.

    `fit` explains the keywords.
    """
    from ctdash.fitting.follow_up.lingering import moving_lingering

    table, choices, options = _prepared(
        frame, time=time, variables=variables, id=id, traits=traits, standardize=standardize, **keywords
    )
    return moving_lingering(to_series(table, choices), options, progress)


@refusing_typos
@with_keywords_of(fit, FitKeywords)
def fit_each(
    frame: Data,
    time: Names,
    variables: Names,
    id: str,
    standardize: bool = False,
    *,
    traits: bool | None = None,
    thorough: bool = False,
    progress: Progress | None = None,
    **keywords: Unpack[FitKeywords],
) -> Fits:
    """One model for each person, on their own scale if standardised.

    `fit` explains the keywords. `traits` and `shared` have no effect on one person.
    """
    from ctdash.fitting import several
    from ctdash.fitting.follow_up.recipes import persons_with_recipes

    table, choices, options = _prepared(
        frame, time=time, variables=variables, id=id, traits=traits, standardize=standardize, **keywords
    )
    series = to_series(table, choices)
    if series.persons == ("",):
        raise InputError("A model for each person needs the column that tells persons apart. Give it as id.")
    fits = several.fit_each(series, options, progress, thorough)
    fits = persons_with_recipes(fits, series, choices, options)
    return _all_knowing_columns(fits, choices, series)


@refusing_typos
@with_keywords_of(fit, FitKeywords)
def fit_split(
    frame: Data,
    time: Names,
    variables: Names,
    id: str | None = None,
    traits: bool | None = None,
    standardize: bool = False,
    *,
    by: str,
    thorough: bool = False,
    progress: Progress | None = None,
    **keywords: Unpack[FitKeywords],
) -> Fits:
    """One model for each value of the column `by`, all on one scale. `fit` explains the keywords.

    Its `contrasts` hold each part against the first, and then how that change differs between the categories of
    each predictor. So `by="period", predictors=["arm"]` asks whether the arms changed differently. The intervals
    allow for persons who are in both parts. The arms within one part are in that part's `group.contrasts`.
    """
    from ctdash.fitting import several
    from ctdash.fitting.follow_up.recipes import parts_with_recipes

    table, choices, options = _prepared(
        frame, time=time, variables=variables, id=id, traits=traits, standardize=standardize, **keywords
    )
    groups = split_series(table, choices, by)
    fits = several.fit_groups(groups, options, progress, thorough)
    fits = parts_with_recipes(fits, groups, by, choices, options)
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
    frame: Data, sheet: str | None = None, **given: Any
) -> tuple[DataFrame, DataChoices, FitOptions]:
    """The table, and the keywords sorted into those about the data and those about the model."""
    if isinstance(given.get("cohort"), str | os.PathLike):
        given["cohort"] = read_cohort(given["cohort"])
    if not isinstance(given.get("schedule"), tuple | list | None):
        given["schedule"] = read_schedule(given["schedule"])
    choices = DataChoices(**_fields_of(DataChoices, given))
    options = FitOptions(**_fields_of(FitOptions, given))
    return data_table(frame, sheet), choices, options


def _fields_of(kind: type, given: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: given[field.name] for field in fields(kind) if field.name in given}
