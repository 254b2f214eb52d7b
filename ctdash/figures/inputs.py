"""What an event, a condition or a phase does over time, and its node on a network."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.inputs import InputEffects
from ctdash.analysis.scenarios.levered import points_per_unit
from ctdash.figures.charts import FADED, Figure, axis, chart, dots, line, plain, strongest
from ctdash.figures.curves import MOST_VARIABLE_CURVES, variable_figure
from ctdash.figures.geometry.names import short_names
from ctdash.figures.geometry.stage import EDGE_ROOM, node_look, with_routes
from ctdash.figures.networks import Network
from ctdash.figures.theme import NEUTRAL, variable_colour
from ctdash.model import Array, Model
from ctdash.model.inputs import Input

MOST_INPUT_NODES, MOST_INPUT_ARROWS = 8, 12

_CHANGE = "Change (points)"
_MOST_NAMED_TICKS, _TICK_LETTERS = 6, 44
_FONT, _LINE_WIDTH, _LONG_NAME = 10, 7, 23
_GAP, _WIDEST = 36, 4.0
_LEAST_REACH = 70  # Downwards, so that an arrow can pass one node on its way to another.


def input_figure(found: InputEffects, position: int, emphasised: Sequence[int] = ()) -> Figure:
    """The response to one of `found.inputs`: a line for each variable, with its 95% band.

    A phase does not unfold over time, so each variable gets a dot with its interval.
    """
    kind = found.inputs[position].kind
    if kind == "phase":
        return _shift_figure(found, position, emphasised)
    figure, _ = variable_figure(
        found.variables,
        found.dts,
        found.effect[:, position],
        found.time_unit,
        _CHANGE,
        emphasised,
        "Time after it" if kind == "event" else "Time since it began",
        band=found.band and found.band[:, position],
    )
    return figure


def with_inputs(
    drawn: Network, model: Model, doubtful: NDArray[np.bool_], chosen: int | None = None
) -> Network:
    """The network with the inputs in a column to its left. `doubtful` is indexed [input, variable].

    Their arrows have a scale of their own, as a jump is no rate. Where they are too many, only those of the
    `chosen` input are drawn, or without one the clearest and strongest.
    """
    if not model.inputs:
        return drawn
    points = np.array([each.amount * each.effect for each in model.inputs])
    sizes = np.abs(points) / points_per_unit(model)
    sizes /= sizes.max() or 1
    is_chosen = np.arange(len(points))[:, None] == chosen
    wanted = (sizes > 0) & ~(doubtful & (drawn["arrows"] == "clear"))
    priority = wanted * (sizes + 2 * ~doubtful)
    shown = strongest(1 + priority.max(axis=1) + 4 * is_chosen[:, 0], MOST_INPUT_NODES).tolist()
    # Each node's best arrow comes before any second one.
    priority += 4 * (priority > 0) * (priority == priority.max(axis=1, keepdims=True))
    only_chosen = chosen is not None and wanted.sum() > MOST_INPUT_ARROWS
    if only_chosen:
        priority = np.where(is_chosen, priority, 0.0)
    cells = strongest(priority[shown].ravel(), MOST_INPUT_ARROWS).tolist()
    labels = short_names([_short_name(model.inputs[k]) for k in shown], _LINE_WIDTH, lines=2)
    look, gaps = node_look(labels, _FONT), len(shown) - 1
    top = min(1.2 if drawn["loop"] else 0.95, 0.3 * gaps)
    heights = np.linspace(-top, top, len(shown)).round(4).tolist()
    down = max(drawn["reach"][1], _LEAST_REACH, (look["height"] + 4) * gaps / (2 * top or 1))

    def arrow(row: int, variable: int) -> dict[str, Any]:
        cell = shown[row], variable
        return {
            "node": row,
            "outcome": variable,
            "weight": float(points[cell]),
            "width": round(float(1 + (_WIDEST - 1) * sizes[cell]), 2),
            "doubtful": bool(doubtful[cell]),
        }

    nodes = [
        {
            "input": k,
            "name": model.inputs[k].name,
            "label": label,
            "colour": NEUTRAL,
            "y": height,
            "selected": k == chosen,
        }
        for k, label, height in zip(shown, labels, heights, strict=True)
    ]
    notes = [drawn["note"]]
    if len(shown) < len(points):
        notes.append(f"{len(shown)} of {len(points)} outside influences are shown.")
    if only_chosen and len(points) > 1:
        notes.append("Only the marked outside influence shows its arrows.")
    elif len(cells) < wanted[shown].sum():
        notes.append("Weak outside arrows are hidden.")
    if wanted.sum() < np.count_nonzero(points):
        notes.append("Outside arrows that could be zero are hidden.")
    outside = {
        "nodes": nodes,
        "arrows": [arrow(*divmod(cell, model.size)) for cell in cells],
        "node": look,
        "gutter": look["width"] + _GAP,
        "room": EDGE_ROOM,
    }
    note = " ".join(notes).strip()
    return with_routes(drawn | {"outside": outside, "reach": [drawn["reach"][0], down], "note": note})


def _short_name(input: Input) -> str:
    """A long category drops its column, which all of its kind share."""
    return input.name.removeprefix(f"{input.column} = ") if len(input.name) > _LONG_NAME else input.name


def _shift_figure(found: InputEffects, position: int, emphasised: Sequence[int]) -> Figure:
    shifts: Array = found.effect[0, position]
    shown = strongest(np.abs(shifts) + np.finfo(float).tiny, MOST_VARIABLE_CURVES).tolist()
    ends = np.array([-0.5, len(shown) - 0.5])
    # The line at 0 keeps "no change" in view.
    traces = [line(ends, np.zeros(2), "", NEUTRAL, width=1) | {"showlegend": False, "hoverinfo": "skip"}]
    del traces[0]["hovertemplate"]
    letters = _TICK_LETTERS // len(shown)
    names = [found.variables[k] for k in shown if len(shown) <= _MOST_NAMED_TICKS]
    is_whole = bool(names) and max(map(len, names)) <= letters
    for x, k in enumerate(shown):
        name, colour = found.variables[k], variable_colour(k)
        look = {"hovertemplate": "%{fullData.name}: %{y}<extra></extra>"}
        opacity = {"opacity": 2 * FADED if emphasised and k not in emphasised else 1}
        if band := found.band and found.band[0, position, k]:
            whisker = line(np.full(2, x), np.array([band.lower, band.upper]), f"{name}, 95% interval", colour)
            traces.append(whisker | look | opacity | {"showlegend": False})
        traces.append(
            dots(np.array([x]), shifts[[k]], name, colour, 10) | look | opacity | {"showlegend": not is_whole}
        )
    ticks = [plain(name if len(name) <= letters else f"{name[: letters - 1]}…") for name in names]
    x_axis = axis("") | {"range": ends.tolist(), "zeroline": False, "showgrid": False, "tickangle": 0}
    figure = chart(traces, x_axis | {"tickvals": list(range(len(ticks))), "ticktext": ticks}, axis(_CHANGE))
    figure["layout"]["meta"] = {"note": "Lines: 95% intervals." if found.band else ""}
    return figure
