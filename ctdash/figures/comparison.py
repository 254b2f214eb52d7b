"""Two models in one picture. Colours and node positions are those of the second, current one."""

from collections.abc import Sequence

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.comparison import Comparison, Difference
from ctdash.figures.charts import FADED, Figure, Trace, line, shaded, strongest, time_chart
from ctdash.figures.networks import Network, network
from ctdash.figures.theme import NEUTRAL, variable_colour
from ctdash.model import Array, Model

_MOST_VARIABLES = 8


def difference_networks(
    model: Model, found: Comparison, selection: Sequence[int] = ()
) -> tuple[Network, Network]:
    """Of the drift, and of the lagged effects. A variable that only `model` has is grey."""
    shared = np.array([model.index(name) for name in found.variables])

    def embedded(values: Array) -> Array:
        whole = np.zeros((values.size // len(shared) ** 2, model.size, model.size))
        whole[:, shared[:, None], shared] = values
        return whole

    def drawn(part: Difference, dts: Array, shape: str, first: np.ndarray | None = None) -> Network:
        band = part.band and Band(embedded(part.band.lower), embedded(part.band.upper))
        whole = network(model, embedded(part.difference), dts, shape, selection, band, first)
        nodes = [
            node if k in shared else {**node, "colour": NEUTRAL} for k, node in enumerate(whole["nodes"])
        ]
        note = whole["note"]
        if len(shared) < model.size:
            note += " Grey nodes are not in the reference, so are not compared."
        return {**whole, "nodes": nodes, "note": note.strip()}

    clear = embedded(found.drift.is_clear.astype(float)) > 0
    return drawn(found.drift, np.zeros(1), "hexagon", clear), drawn(
        found.lagged, found.dts, "round-rectangle"
    )


def effect_overlay(model: Model, found: Comparison, cause: int, outcome: int, y_title: str) -> Figure:
    name, colour = (
        f"{found.variables[cause]} → {found.variables[outcome]}",
        variable_colour(model.index(found.variables[cause])),
    )
    place = np.s_[:, outcome, cause]
    traces = _difference(found, found.lagged, place, name) + _both(found, found.lagged, place, name, colour)
    return time_chart(traces, float(found.dts[-1]), found.time_unit, y_title)


def centrality_overlay(
    model: Model, found: Comparison, measure: str, y_title: str, emphasised: Sequence[int] = ()
) -> Figure:
    """The variables whose centrality changes most."""
    part: Difference = getattr(found, measure)
    change = np.abs(part.difference).max(axis=0) + np.finfo(float).tiny
    change[list(emphasised)] = np.inf
    traces = [
        trace for k in emphasised for trace in _difference(found, part, np.s_[:, k], found.variables[k])
    ]
    for k in strongest(change, _MOST_VARIABLES).tolist():
        position = model.index(found.variables[k])
        look = {
            "opacity": FADED if emphasised and k not in emphasised else 1,
            "meta": {"selects": [position]},
        }
        traces += [
            trace | look
            for trace in _both(found, part, np.s_[:, k], found.variables[k], variable_colour(position))
        ]
    return time_chart(traces, float(found.dts[-1]), found.time_unit, y_title)


def _both(found: Comparison, part: Difference, place: tuple, name: str, colour: str) -> list[Trace]:
    return [
        line(found.dts, part.first[place], f"{name}, reference", colour, dash="dash"),
        line(found.dts, part.second[place], f"{name}, current", colour),
    ]


def _difference(found: Comparison, part: Difference, place: tuple, name: str) -> list[Trace]:
    name = f"{name}, difference"
    band = (
        [shaded(found.dts, part.band.lower[place], part.band.upper[place], name, NEUTRAL, 0.2)]
        if part.band
        else []
    )
    return [*band, line(found.dts, part.difference[place], name, NEUTRAL)]
