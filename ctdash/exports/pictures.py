"""The main networks and charts of a model, each described once and drawn at any width."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.bands import centrality_bands, drift_intervals, effect_bands, lagged_bands
from ctdash.analysis.centrality import centrality
from ctdash.analysis.dynamics import curve_grid, natural_range
from ctdash.analysis.effects import effects, lagged_effects
from ctdash.analysis.inputs import doubtful_effects, input_effects
from ctdash.analysis.interventions import intervene, scenario_bands
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.exports.drawing import DOUBLE_COLUMN, draw
from ctdash.exports.table_parts import has_bands
from ctdash.figures.charts import Figure, noted, time_chart, with_unobserved
from ctdash.figures.curves import held_note, lagged_figure, split_traces, trajectory_figure, variable_figure
from ctdash.figures.effect_matrix import grid_figure, heatmap_figure
from ctdash.figures.inputs import input_figure, with_inputs
from ctdash.figures.networks import ARROWS, Arrows, Network, ct_network, dt_network
from ctdash.figures.theme import variable_colour
from ctdash.model import InputError, Model
from ctdash.model.scenario import Scenario
from ctdash.model.time_units import format_duration
from ctdash.results.question import EffectPath
from ctdash.wording import scenarios as scenario_words
from ctdash.wording.effects import effect_axis, rate_unit
from ctdash.wording.inputs import response_caption

if TYPE_CHECKING:
    from ctdash.exports.drawing.picture import Picture

PICTURES = ("ct-network", "dt-network", "lagged", "lagged-grid", "heatmap", "tec", "iec", "input")
AT_ONE_INTERVAL = ("dt-network", "heatmap")
USUAL_STEPS = 20
MEASURES = {"tec": "Total effect centrality", "iec": "Indirect effect centrality"}


@dataclass(frozen=True)
class Described:
    """A chart or network of `ctdash.figures`, and the sentence that starts its note."""

    figure: dict[str, Any]
    lead: str = ""

    def drawn(self, width: float = DOUBLE_COLUMN) -> Picture:
        return draw(self.figure, width, lead=self.lead)


def describe(
    key: str, model: Model, dt: float, input: str | None = None, arrows: Arrows = "strongest"
) -> Described:
    """`dt` is the interval of a dt-network or a heatmap, and where curves end. `input` names one; by default the first."""
    if key not in PICTURES:
        raise InputError(f"There is no picture “{key}”. Choose from: {', '.join(PICTURES)}.")
    if arrows not in ARROWS:
        raise InputError(f"There are no arrows “{arrows}”. Choose from: {', '.join(ARROWS)}.")
    if key == "ct-network":
        return Described(mechanism(model, arrows), f"Continuous-time network: effects in {rate_unit(model)}.")
    if key == "input":
        found = input_effects(model, curve_grid(model, dt))
        chosen = model.inputs[0] if input is None else model.input_named(input)
        if chosen is None:
            names = ", ".join(each.name for each in model.inputs)
            raise InputError(f"There is no outside influence “{input}”. Choose from: {names}.")
        return Described(input_figure(found, model.inputs.index(chosen)), response_caption(chosen))
    if key == "dt-network":
        band = lagged_bands(model, dt) if has_bands(model) else None
        lagged = lagged_effects(model, dt).lagged
        network = dt_network(model, np.array([dt]), lagged, band=band, arrows=arrows)
        return Described(network, f"Lagged effects at Δt = {format_duration(dt, model.time_unit)}.")
    if key == "heatmap":
        return Described(
            heatmap_figure(lagged_effects(model, dt), model.time_unit, dt, title=effect_axis(model))[0]
        )
    if key == "lagged-grid" and model.size == 1:
        raise InputError("A grid shows effects between variables, and this model has one. Choose lagged.")
    return Described(with_unobserved(_curves(key, model, dt), model.interval_range))


def describe_path(model: Model, end: float, path: EffectPath) -> Described:
    dts = curve_grid(model, end)
    split = effects(model, dts, *path)
    bands = effect_bands(model, dts, *path) if has_bands(model) else None
    traces = split_traces(split, variable_colour(model.index(split.cause)), bands)
    figure = time_chart(traces, end, model.time_unit, effect_axis(model))
    figure = noted(figure, held_note(split), "Shaded: 95% bands." * bool(bands))
    return Described(with_unobserved(figure, model.interval_range))


def describe_scenario(model: Model, scenario: Scenario, end: float) -> Described:
    dts = scenario_grid(model, scenario, end)
    bands = scenario_bands(model, dts, scenario)
    figure = trajectory_figure(model, intervene(model, dts, scenario), bands.state if bands else None)
    return Described(
        figure, " ".join([f"{scenario.name}.", *scenario_words.describe_scenario(model, scenario)])
    )


def usual_intervals(model: Model) -> list[float]:
    return [float(f"{dt:.12g}") for dt in np.linspace(0, natural_range(model), USUAL_STEPS + 1)]


def mechanism(model: Model, arrows: Arrows = "strongest") -> Network:
    """The continuous-time network, with the outside influences."""
    drawn = ct_network(model, intervals=drift_intervals(model), arrows=arrows)
    return with_inputs(drawn, model, doubtful_effects(model))


def _curves(key: str, model: Model, end: float) -> Figure:
    dts, unit = curve_grid(model, end), model.time_unit
    if key not in MEASURES:
        band = lagged_bands(model, dts) if has_bands(model) else None
        found = lagged_effects(model, dts)
        if key == "lagged-grid":
            return grid_figure(found, unit, band=band, y_title=effect_axis(model))[0]
        return lagged_figure(found, unit, own=model.size == 1, band=band, y_title=effect_axis(model))[0]
    values = getattr(centrality(model, dts), key)
    band = getattr(centrality_bands(model, dts), key) if has_bands(model) else None
    return variable_figure(model.variables, dts, values, unit, MEASURES[key], band=band)[0]
