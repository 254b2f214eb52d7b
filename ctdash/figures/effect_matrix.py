"""Lagged effects laid out as the drift matrix is: each column is a cause, and each row an outcome."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.effects import LaggedEffects
from ctdash.figures.charts import Figure, axis, chart, line, plain, shaded, untyped
from ctdash.figures.theme import NEGATIVE, POSITIVE, translucent, variable_colour
from ctdash.model import Array
from ctdash.model.numbers import format_decimals, format_number
from ctdash.model.time_units import format_duration, unit_name

MOST_GRID_VARIABLES = 5
MOST_HEATMAP_VARIABLES = 30

_MOST_WITH_NUMBERS = 6
_CAUSES, _OUTCOMES = "From (cause)", "To (outcome)"
_HEADING = {"size": 11, "weight": 650}
_GAP = 0.12  # Of a small chart's width or height.


def grid_figure(
    result: LaggedEffects,
    unit: str | None,
    selection: Sequence[int] = (),
    band: Band | None = None,
    y_title: str = "Effect of a rise by 1",
    most: int = MOST_GRID_VARIABLES,
) -> tuple[Figure, str]:
    """A small chart for each effect on another variable, all on one scale; and a note on any left out.

    A column shares its x axis, and a row its y axis. Needs two variables.
    """
    names, dts, end = result.variables, result.dts, float(result.dts[-1])
    shown = _most_linked(result.lagged, most, selection)
    traces, x_title = [], f"Δt ({unit_name(unit)})"
    for row, outcome in enumerate(shown):
        for column, cause in enumerate(shown):
            if cause == outcome:
                continue
            name, colour = f"{names[cause]} → {names[outcome]}", variable_colour(cause)
            place, cell = {"xaxis": _id("x", column), "yaxis": _id("y", row)}, np.s_[:, outcome, cause]
            if band is not None:
                traces.append(shaded(dts, band.lower[cell], band.upper[cell], name, colour, 0.22) | place)
            curve = line(dts, result.lagged[cell], name, colour, selects=[cause, outcome])
            traces.append(curve | place | {"showlegend": False})
    values = np.concatenate([[0], *(untyped(trace["y"]) for trace in traces)])
    low, high = (float(values.min()), float(values.max())) if values.any() else (-1.0, 1.0)
    figure, spans = chart(traces, {}, {}), _spans(len(shown))
    layout, last = figure["layout"], len(shown) - 1
    bare = axis("") | {"showgrid": False, "tickfont": {"size": 10}}
    for k in range(len(shown)):
        layout[_id("xaxis", k)] = bare | {
            "domain": spans[k],
            "anchor": _id("y", last),
            "range": [0, end],
            "zeroline": False,
            # Further right, it would run into the next chart's 0.
            **_ticks([0, _round_within(0.55 * end)]),
        }
        layout[_id("yaxis", k)] = bare | {
            "domain": spans[last - k],
            "anchor": _id("x", last),
            "side": "right",
            "range": [low - 0.08 * (high - low), high + 0.08 * (high - low)],
            **_ticks([0, _round_within(max(low, high, key=abs))]),
        }
    layout["margin"] |= {"l": 108, "r": 40, "t": 44, "b": 32}
    layout["annotations"] = [
        _label(_CAUSES, 0.5, 1, yanchor="bottom", yshift=28, name="heading", font=_HEADING),
        _label(_OUTCOMES, 0, 1, xanchor="right", yanchor="bottom", xshift=-4, name="heading", font=_HEADING),
        _label(
            f"{x_title}. Height: {y_title[0].lower()}{y_title[1:]}",
            0.5,
            0,
            yanchor="top",
            yshift=-15,
        ),
    ]
    for k, variable in enumerate(shown):
        across, down = sum(spans[k]) / 2, sum(spans[last - k]) / 2
        layout["annotations"] += [
            _label(names[variable], across, 1, yanchor="bottom", name="column"),
            _label(names[variable], 0, down, xanchor="right", xshift=-4, align="right", name="row"),
        ]
    note = _left_out(len(shown), len(names))
    layout["meta"] = {
        "note": f"{'Shaded: 95% bands.' if band else ''} {note}".strip(),
        "cells": shown,
        "titles": [x_title, y_title],
    }
    return figure, note


def heatmap_figure(
    result: LaggedEffects,
    unit: str | None,
    dt: float,
    selection: Sequence[int] = (),
    title: str = "Effect of a rise by 1",
) -> tuple[Figure, str]:
    """Φ at the result's Δt that is nearest to `dt`; and a note on any variables left out.

    The colours keep one scale at every Δt of the result.
    """
    shown, frames = heatmap_frames(result, selection)
    names, frame = [plain(result.variables[k]) for k in shown], int(np.abs(result.dts - dt).argmin())
    places, top = list(range(len(shown))), float(np.abs(frames).max()) or 1.0
    trace = {
        "type": "heatmap",
        "x": places,
        "y": places,
        "z": frames[frame].tolist(),
        "zmin": -top,
        "zmax": top,
        "colorscale": _colours(float(np.abs(frames * (1 - np.eye(len(shown)))).max()) / top),
        "colorbar": {
            "thickness": 9,
            "outlinewidth": 0,
            "xpad": 4,
            "ypad": 0,
            "x": 1,
            "tickfont": {"size": 10},
        },
        "xgap": 1,
        "ygap": 1,
        "hovertext": [[f"{cause} → {outcome}" for cause in names] for outcome in names],
        "hovertemplate": "%{hovertext}<br>%{z:.3~r}<extra></extra>",
        "showlegend": False,
    }
    is_roomy = len(shown) <= _MOST_WITH_NUMBERS
    if is_roomy:
        trace["text"] = [[format_decimals(value) for value in row] for row in frames[frame].tolist()]
        trace |= {"texttemplate": "%{text}", "textfont": {"size": 11}}
    else:  # Narrow columns have room for a number, which the rows explain.
        names = [f"{k + 1} {name}" for k, name in zip(shown, names, strict=True)]
    bare = {
        "showgrid": False,
        "zeroline": False,
        "tickvals": places,
        "tickangle": 0,
        "tickfont": {"size": 10},
    }
    heads = names if is_roomy else [str(k + 1) for k in shown]
    figure = chart(
        [trace],
        _heading(_CAUSES) | bare | {"ticktext": heads, "range": [-0.5, len(shown) - 0.5], "side": "top"},
        _heading(_OUTCOMES) | bare | {"ticktext": names, "range": [len(shown) - 0.5, -0.5]},
    )
    note = _left_out(len(shown), len(result.variables))
    meaning = f"{title}, after {format_duration(float(result.dts[frame]), unit, 6)}."
    figure["layout"]["margin"] |= {"l": 126, "r": 48, "t": 52 if is_roomy else 38, "b": 6}
    figure["layout"]["meta"] = {"note": f"{meaning} {note}".strip(), "cells": shown}
    return figure, note


def heatmap_frames(result: LaggedEffects, selection: Sequence[int] = ()) -> tuple[list[int], Array]:
    """The heatmap's variables, and its values at every Δt."""
    shown = _most_linked(result.lagged, MOST_HEATMAP_VARIABLES, selection)
    return shown, result.lagged[:, shown][:, :, shown]


def _most_linked(lagged: Array, most: int, selection: Sequence[int]) -> list[int]:
    """The selected variables, then those of each effect from the strongest down, in the model's order.

    An effect keeps both its ends, so there can be one more than `most`.
    """
    p = lagged.shape[-1]
    strength = np.abs(lagged).max(axis=0) - np.diag(np.full(p, np.inf))
    shown = set(selection)
    for cell in np.argsort(-strength.ravel(), kind="stable").tolist():
        if len(shown) >= min(most, p):
            break
        shown.update(divmod(cell, p))
    return sorted(shown)


def _left_out(shown: int, total: int) -> str:
    return (
        f"Only the variables of the strongest effects are shown: {shown} of {total}." if shown < total else ""
    )


def _colours(largest_cross: float) -> list[list[Any]]:
    """Most of the colour goes to the effects on others, which are often small beside those on oneself."""
    knee = min(max(largest_cross, 0.01), 0.7) / 2
    stops = [(0.5, 0.9), (knee, 0.6), (1e-9, 0.03)]
    return [
        *([0.5 - away, translucent(NEGATIVE, opacity)] for away, opacity in stops),
        *([0.5 + away, translucent(POSITIVE, opacity)] for away, opacity in reversed(stops)),
    ]


def _heading(text: str) -> dict[str, Any]:
    return axis(text) | {"title": {"text": text, "font": _HEADING, "standoff": 4}, "ticks": ""}


def _id(name: str, position: int) -> str:
    """Plotly counts x, x2, x3."""
    return f"{name}{position + 1}" if position else name


def _spans(count: int) -> list[list[float]]:
    whole = count + (count - 1) * _GAP
    return [[k * (1 + _GAP) / whole, min((k * (1 + _GAP) + 1) / whole, 1)] for k in range(count)]


def _round_within(value: float) -> float:
    """Towards 0, to one significant digit."""
    digits, exponent = f"{value:.9e}".split("e")
    return float(f"{int(float(digits))}e{exponent}")


def _ticks(values: list[float]) -> dict[str, Any]:
    return {"tickvals": values, "ticktext": [format_number(value) for value in values], "tickangle": 0}


def _label(text: str, x: float, y: float, **look: Any) -> dict[str, Any]:
    place = {"xref": "paper", "yref": "paper", "x": x, "y": y, "xanchor": "center", "yanchor": "middle"}
    return {"text": plain(text), "showarrow": False, "font": {"size": 10}, **place, **look}
