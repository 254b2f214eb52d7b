"""Writing down how a fit was made, and reading that back."""

import json
from collections.abc import Callable
from dataclasses import fields, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ctdash.fitting.follow_up.fingerprints import fingerprint
from ctdash.fitting.influences import usable_influences
from ctdash.fitting.options import FitOptions
from ctdash.fitting.result import Fit
from ctdash.fitting.several import Fits
from ctdash.model import DataFrame, InputError, Model
from ctdash.model.numbers import plural
from ctdash.model.recipe import Recipe
from ctdash.model.saved.cohort import cohort_from_document
from ctdash.model.series import Series
from ctdash.model.written import Written
from ctdash.readers.data import DataChoices, as_reports, to_series
from ctdash.readers.data.choices import signed_item
from ctdash.readers.data.frames import listed

Kind = TypeVar("Kind", DataChoices, FitOptions)


class _Person(NamedTuple):
    """`span` has the first and the last time as the series counts them, and `last_time` as a recipe does."""

    id: str
    rows: int
    span: tuple[float, float]
    last_time: float


def with_recipe(fit: Fit, series: Series, choices: DataChoices, options: FitOptions) -> Fit:
    """Its model and its persons' remember. `options` are as asked for, so that longer data may resolve them anew."""
    written, series = series.written, fit.usable(series)
    assert written is not None
    # The ends that reverse an item, the order of dates, the period and the daily items must not be guessed again.
    reversed_ = {
        item[1:].strip().casefold() for _, items in choices.merge for item in items if item[:1] in "-−"
    }
    reversed_ -= {name.casefold() for name, _ in choices.scales}
    ends = (*zip(series.variables, series.scale_ends, strict=True), *series.item_ends)
    scales = (*choices.scales, *(pair for pair in ends if pair[0].casefold() in reversed_))
    choices = replace(choices, scales=scales, dates=series.date_order or choices.dates, daily=series.daily)
    choices = replace(choices, period=series.period or choices.period)
    cohort = {"cohort": options.cohort.to_document()} if options.cohort else {}
    firsts, lasts = series.times[series.is_first], series.times[np.roll(series.is_first, -1)]
    spans = dict(zip(series.persons, zip(firsts, lasts, strict=True), strict=True))
    recipe = Recipe(
        sources=series.variables,
        choices=_unusual(choices, DataChoices),
        options=_unusual(options, FitOptions) | cohort,
        rows=len(series.times),
        last_time=lasts.max() + series.zero,
        time_unit=series.time_unit,
        fingerprint=fingerprint(written, spans, fit.model.drift),
    )
    persons = [
        _Person(id, rows, spans[id], spans[id][1] + series.zero)
        for id, rows in zip(series.persons, np.bincount(series.person).tolist(), strict=True)
    ]
    own = fit.own_model and partial(_own_with_recipe, fit.own_model, recipe, persons, written)
    return replace(fit, model=replace(fit.model, recipe=recipe), own_model=own)


def parts_with_recipes(
    found: Fits, parts: dict[str, Series], column: str | None, choices: DataChoices, options: FitOptions
) -> Fits:
    """Each part is refitted alone, as the rows with its value in `column`. A second selection cannot be added."""
    if column is None or (choices.keep and choices.where != column):
        return found
    fits = {
        name: with_recipe(fit, parts[name], replace(choices, where=column, keep=(name,)), options)
        for name, fit in found.fits.items()
    }
    return replace(found, fits=fits)


def persons_with_recipes(found: Fits, series: Series, choices: DataChoices, options: FitOptions) -> Fits:
    persons = {person.name: replace(person, written=series.written) for person in series.each_person()}
    alone = replace(
        choices,
        predictors=(),
        categorical=tuple(n for n in choices.categorical if n not in choices.predictors),
    )
    return parts_with_recipes(found, persons, choices.id, alone, replace(options, traits=None, shared=None))


def recipe_of(model: Model) -> Recipe:
    if model.recipe is None:
        raise InputError(
            f"“{model.name}” does not say how it was fitted. Fit the data once, and save that model file."
        )
    return model.recipe


def fitted_choices(model: Model) -> DataChoices:
    return _restored(DataChoices, recipe_of(model).choices)


def as_before(model: Model) -> tuple[DataChoices, FitOptions]:
    """For the variables that it still has, and without an end to the range of dates."""
    recipe = recipe_of(model)
    choices = fitted_choices(model)
    options = _restored(FitOptions, {**recipe.options, "cohort": None})
    gone = {choices.name_of(name).casefold() for name in choices.variables} - {
        *map(str.casefold, recipe.sources)
    }
    choices = replace(
        choices,
        variables=recipe.sources,
        merge=tuple(pair for pair in choices.merge if choices.name_of(pair[0]).casefold() not in gone),
        rename=tuple(pair for pair in choices.rename if pair[1] in recipe.sources),
        daily=tuple(pair for pair in choices.daily if choices.name_of(pair[0]) in recipe.sources),
        until=None,
        time_unit=choices.time_unit or (None if recipe.time_unit else model.time_unit),
    )
    read = {name.casefold() for name in (*recipe.sources, *_columns(choices, ()))}
    cohort = recipe.options.get("cohort")
    return replace(
        choices, scales=tuple(pair for pair in choices.scales if pair[0].casefold() in read)
    ), replace(
        options,
        zeros=tuple(pair for pair in options.zeros if not gone & {name.casefold() for name in pair}),
        cohort=None if cohort is None else cohort_from_document(cohort),
    )


def without_past_phases(choices: DataChoices, frame: DataFrame, options: FitOptions) -> DataChoices:
    """For an export of only the new days, which has too little of the earlier phases to compare them."""
    try:
        series = to_series(frame, choices)
        phases = tuple(each for each in series.exposures if each.kind == "phase")
        usable_influences(replace(series, exposures=phases), options)
    except InputError:
        categorical = tuple(name for name in choices.categorical if name != choices.phase)
        return replace(choices, phase=None, phase_starts=(), categorical=categorical)
    return choices


def with_inputs_of(choices: DataChoices, added: DataChoices) -> DataChoices:
    """With the outside influences of `added` on top. Where both name a column, or mark phases, `added` decides."""
    named = {name.casefold() for name in added.input_columns}
    changes: dict[str, Any] = {
        role: (
            *(name for name in getattr(choices, role) if name.casefold() not in named),
            *(name for name in getattr(added, role) if name.casefold() in named),
        )
        for role in ("events", "conditions", "assigned", "categorical")
    }
    replaced = added.phase_starts or (choices.phase or "").casefold() in named
    phase = added.phase or (None if replaced else choices.phase)
    if choices.phase and choices.phase != phase and choices.phase.casefold() not in named:
        # Codes without a role would be taken for a predictor.
        changes["categorical"] = tuple(name for name in changes["categorical"] if name != choices.phase)
    return replace(
        choices,
        **changes,
        phase=phase,
        phase_starts=() if phase else tuple(dict.fromkeys((*choices.phase_starts, *added.phase_starts))),
        schedule=tuple(dict.fromkeys((*choices.schedule, *added.schedule))),
    )


def require_columns(frame: DataFrame, choices: DataChoices) -> None:
    """All that are missing at once, where the readers would name only the first."""
    frame = as_reports(frame, choices.variables)
    names = [*frame.columns, *frame.attrs.get("short_names", ())]
    present = {name.casefold() for name in names}
    missing = [name for name in _columns(choices, names) if name.strip().casefold() not in present]
    if missing:
        raise InputError(
            f"This file lacks the {plural('column', len(missing))} {listed(missing)}, which the model was fitted "
            "with. Export the diary as before, or fit this file afresh."
        )


def _columns(choices: DataChoices, names: Any) -> list[str]:
    merged = {name.casefold() for name, _ in choices.merge}
    items = (signed_item(item, names)[0] for _, items in choices.merge for item in items)
    plain = (name for name in choices.variables if name.casefold() not in merged)
    used = (
        *choices.time,
        choices.id,
        *plain,
        *items,
        choices.where,
        choices.period,
        *choices.predictors,
        *choices.input_columns,
    )
    return list(dict.fromkeys(name for name in used if name))


def _own_with_recipe(
    own_model: Callable[[int], Model], recipe: Recipe, persons: list[_Person], written: Written, position: int
) -> Model:
    person, model = persons[position], own_model(position)
    mark = fingerprint(written, {person.id: person.span}, model.drift)
    own = replace(recipe, person=person.id, rows=person.rows, last_time=person.last_time, fingerprint=mark)
    return replace(model, recipe=own)


def _unusual(values: Kind, kind: type[Kind]) -> dict[str, Any]:
    pairs = ((field, getattr(values, field.name)) for field in fields(kind))
    return {field.name: value for field, value in pairs if value != field.default}


def _restored(kind: type[Kind], values: dict[str, Any]) -> Kind:
    """A model file may have been edited by hand."""
    from pydantic import TypeAdapter, ValidationError  # Imported late: it is slow.

    try:
        if not (unknown := values.keys() - {field.name for field in fields(kind)}):
            return TypeAdapter(kind).validate_json(json.dumps(values))
        place = min(unknown)
    except ValidationError as error:
        place = ".".join(map(str, error.errors()[0]["loc"][:1])) or "choices"
    raise InputError(f"The model’s recipe is damaged, at “{place[:40]}”. Fit the data afresh.")
