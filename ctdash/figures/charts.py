"""The parts that every chart shares."""

import base64
import html
from typing import Any

import numpy as np

from ctdash.figures.theme import FONT, GRID_LINE, MUTED, NEUTRAL, translucent
from ctdash.model import Array
from ctdash.model.time_units import unit_name

Figure = dict[str, Any]
Trace = dict[str, Any]

FADED = 0.16
_SHORT_NUMBER = ".3~r"


def typed(values: Any, dtype: str = "f8") -> dict[str, str]:
    """An array in Plotly's binary form, which is much quicker to send and read than JSON numbers."""
    return {"dtype": dtype, "bdata": base64.b64encode(np.asarray(values, f"<{dtype}").tobytes()).decode()}


def untyped(values: Any) -> np.ndarray:
    """The numbers in a list, or in Plotly's binary form."""
    if isinstance(values, dict):
        return np.frombuffer(base64.b64decode(values["bdata"]), f"<{values['dtype']}")
    return np.asarray(values, float)


def plain(text: str) -> str:
    """Plotly reads tags in its labels; users' names must stay text."""
    return html.escape(text, quote=False)


def line(
    x: Array,
    y: Array,
    name: str,
    colour: str,
    *,
    width: float = 2,
    dash: str = "solid",
    opacity: float = 1,
    selects: list[int] | None = None,
) -> Trace:
    """`selects` is what a click on the line selects: [variable] or [cause, outcome]."""
    return {
        "type": "scatter",
        "mode": "lines",
        "x": typed(x),
        "y": typed(y),
        "name": plain(name),
        "line": {"color": colour, "width": width, "dash": dash},
        "opacity": opacity,
        "meta": {"selects": selects},
        "hovertemplate": "%{fullData.name}<br>%{y} at %{x}<extra></extra>",
    }


def dots(x: Array, y: Array, name: str, colour: str, size: float = 7) -> Trace:
    trace = {**line(x, y, name, colour), "mode": "markers", "marker": {"color": colour, "size": size}}
    del trace["line"]
    return trace


def shaded(x: Array, lower: Array, upper: Array, name: str, colour: str, opacity: float = 0.13) -> Trace:
    """A band, to go under its line."""
    return {
        "type": "scatter",
        "mode": "none",
        "x": typed(np.concatenate([x, x[::-1]])),
        "y": typed(np.concatenate([upper, lower[::-1]])),
        "name": plain(name),
        "fill": "toself",
        "fillcolor": translucent(colour, opacity),
        "hoverinfo": "skip",
        "showlegend": False,
    }


def with_unobserved(figure: Figure, interval_range: tuple[float, float] | None) -> Figure:
    """Grey out the Δt that are shorter or longer than any in the data."""
    if interval_range is None:
        return figure
    layout = figure["layout"]
    end = layout["xaxis"]["range"][1]
    area = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": translucent(NEUTRAL, 0.2),
        "line": {"width": 0},
    }
    spans = ((0, min(interval_range[0], end)), (interval_range[1], end))
    shapes = [
        {**area, "layer": "below", "xref": key.replace("axis", ""), "x0": start, "x1": stop}
        for key in layout
        for start, stop in spans
        if key.startswith("xaxis") and start < stop
    ]
    meaning = "Grey strips: Δt beyond the intervals in the data." if shapes else ""
    return noted({**figure, "layout": {**layout, "shapes": shapes}}, meaning)


def noted(figure: Figure, *sentences: str) -> Figure:
    """With more to say below it when it is saved as a picture."""
    meta = figure["layout"].get("meta", {})
    note = " ".join(filter(None, [meta.get("note"), *sentences]))
    return {**figure, "layout": {**figure["layout"], "meta": {**meta, "note": note}}}


def time_chart(
    traces: list[Trace], end: float, unit: str | None, y_title: str, x_title: str = "Δt"
) -> Figure:
    """Both axes and the margins are fixed, so that the page can place a cursor without redrawing."""
    x_axis = {**axis(f"{x_title} ({unit_name(unit)})"), "range": [0, end], "zeroline": False}
    return chart(traces, x_axis, axis(y_title) if traces else {**axis(y_title), "range": [-1, 1]})


def chart(traces: list[Trace], x_axis: dict[str, Any], y_axis: dict[str, Any]) -> Figure:
    return {
        "data": traces,
        "layout": {
            "xaxis": x_axis,
            "yaxis": y_axis,
            "margin": {"l": 60, "r": 14, "t": 8, "b": 38, "autoexpand": False},
            "font": {"family": FONT, "size": 11, "color": MUTED},
            "paper_bgcolor": "rgba(0,0,0,0)",
            "plot_bgcolor": "rgba(0,0,0,0)",
            "showlegend": False,
            "hovermode": "closest",
            "dragmode": False,
        },
    }


def axis(title: str) -> dict[str, Any]:
    return {
        "type": "linear",
        "title": {"text": plain(title), "font": {"size": 11}, "standoff": 8},
        "fixedrange": True,
        "gridcolor": GRID_LINE,
        "zerolinecolor": NEUTRAL,
        "hoverformat": _SHORT_NUMBER,
        "exponentformat": "e",
    }


def strongest(strength: Array, most: int) -> np.ndarray:
    """The positions of the `most` largest values above 0, in their own order."""
    top = np.argsort(-strength, kind="stable")[:most]
    return np.sort(top[strength[top] > 0])


def on_one_scale(figures: list[Figure]) -> list[Figure]:
    """The figures with a common y axis, so that they can be compared by eye."""
    values = [
        np.frombuffer(base64.b64decode(trace["y"]["bdata"])) for figure in figures for trace in figure["data"]
    ]
    if len(figures) < 2 or not values:
        return figures
    low, high = min(map(np.min, values)), max(map(np.max, values))
    # In round steps, so that a small change in one figure leaves the others as they are.
    step = 2.0 ** np.floor(np.log2(high - low or 1)) / 8
    ends = [float(step * np.floor(low / step - 0.2)), float(step * np.ceil(high / step + 0.2))]
    return [
        {**figure, "layout": {**figure["layout"], "yaxis": {**figure["layout"]["yaxis"], "range": ends}}}
        for figure in figures
    ]
