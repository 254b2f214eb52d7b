"""Φ(Δt): the lagged effects, and the discrete-time network that they form."""

from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band, has_bands, lagged_bands
from ctdash.analysis.dynamics import curve_grid
from ctdash.analysis.effects import LaggedEffects, lagged_effects
from ctdash.figures.charts import with_unobserved
from ctdash.figures.curves import lagged_figure
from ctdash.figures.effect_matrix import grid_figure, heatmap_figure
from ctdash.figures.networks import dt_network
from ctdash.model import InputError, Model
from ctdash.model.limits import MAX_TABLE_ROWS
from ctdash.model.time_units import format_duration
from ctdash.results.description import Description, Part, Text
from ctdash.results.of_model.result import (
    Described,
    Figure,
    ModelResult,
    at_interval,
    band_or_note,
    numbers_by_interval,
)
from ctdash.results.question import Question
from ctdash.results.table import Table, label_columns, matrix_columns
from ctdash.wording.effects import effect_axis


def _table(model: Model, question: Question) -> Table:
    if (rows := len(question.dts) * model.drift.size) > MAX_TABLE_ROWS:
        raise InputError(f"The table would have {rows:,} rows, over {MAX_TABLE_ROWS:,}. Choose fewer Δt.")
    return _as_table(model, *_found(model, question))


def _printed(model: Model, question: Question) -> Description:
    found, band, notes = _found(model, question)
    table = replace(_as_table(model, found, band, notes), caption="")
    parts: list[Part] = [*(at_interval(table, dt, model) for dt in question.dts), Text(notes)]
    bands = {"lagged": band} if band else None
    return Description(parts, numbers_by_interval(len(found.dts), {"lagged": found.lagged}, bands))


def _found(model: Model, question: Question) -> tuple[LaggedEffects, Band | None, list[str]]:
    found, notes = lagged_effects(model, question.dts), list[str]()
    if not has_bands(model):
        return found, None, notes
    band = band_or_note(lambda: lagged_bands(model, found.dts), found.lagged.shape, "lagged", notes)
    return found, band, notes


def _as_table(model: Model, found: LaggedEffects, band: Band | None, notes: list[str]) -> Table:
    columns = label_columns({"dt": found.dts, "from": model.variables, "to": model.variables})
    columns |= matrix_columns("lagged", found.lagged, band)
    headings = {"from": "From", "to": "To", "lagged": "Effect"}
    return Table(LAGGED.title, columns, headings, f"{effect_axis(model)}.", notes, is_matrix=True)


def _network(model: Model, question: Question) -> Described:
    assert question.dt is not None
    found = lagged_effects(model, question.dt)
    band = _band(model, question.dt)
    network = dt_network(model, np.array([question.dt]), found.lagged, band=band, arrows=question.arrows)
    return Described(network, f"Lagged effects at Δt = {format_duration(question.dt, model.time_unit)}.")


def _heatmap(model: Model, question: Question) -> Described:
    assert question.dt is not None
    found = lagged_effects(model, question.dt)
    figure, _ = heatmap_figure(found, model.time_unit, question.dt, title=effect_axis(model))
    return Described(figure)


def _curves(model: Model, question: Question) -> Described:
    dts = curve_grid(model, max(question.dts))
    figure, _ = lagged_figure(
        lagged_effects(model, dts),
        model.time_unit,
        own=model.size == 1,
        band=_band(model, dts),
        y_title=effect_axis(model),
    )
    return Described(with_unobserved(figure, model.interval_range))


def _grid(model: Model, question: Question) -> Described:
    if model.size == 1:
        raise InputError("A grid shows effects between variables, and this model has one. Choose lagged.")
    dts = curve_grid(model, max(question.dts))
    found = lagged_effects(model, dts)
    figure, _ = grid_figure(found, model.time_unit, band=_band(model, dts), y_title=effect_axis(model))
    return Described(with_unobserved(figure, model.interval_range))


def _band(model: Model, dts: Any) -> Band | None:
    return lagged_bands(model, dts) if has_bands(model) else None


LAGGED: ModelResult = ModelResult(
    key="lagged",
    title="Lagged effects",
    meaning="The change in “to”, dt after “from” rises by 1.",
    table=_table,
    printed=_printed,
    figures=[
        Figure("dt-network", _network, at_one_interval=True),
        Figure("heatmap", _heatmap, at_one_interval=True),
        Figure("lagged", _curves),
        Figure("lagged-grid", _grid, fewest_variables=2),
    ],
)
