"""Plotly's lines, dots, bands, bars and heatmaps on matplotlib's axes."""

import html
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch

from ctdash.exports.drawing.picture import POINTS, SMALL_FONT, colour, dashes, on_white, text_width
from ctdash.exports.writing import xml_text
from ctdash.figures.charts import Trace, untyped
from ctdash.figures.theme import INK, NEUTRAL
from ctdash.model import Array, InputError
from ctdash.model.numbers import format_decimals

_DASHES = {
    "solid": (),
    "dash": (7, 4),
    "dot": (2, 3),
    "dashdot": (7, 3, 2, 3),
    "longdash": (12, 4),
    "longdashdot": (9, 2, 2, 2, 2, 2),
}
_MARKERS = "os^DvPX*<>ph"
_FILLS = ("full", "none", "left", "top")
_MARKS_ON_A_LINE, _MARK_SIZE, _LARGEST_DOT = 4, 6, 11
_THINNER = 0.8  # Lines on paper need less weight than on a screen.


def as_text(label: Any) -> str:
    """Plotly's markup as plain text. Users' own text was escaped by `plain`."""
    return xml_text(html.unescape(re.sub(r"<[^>]*>", "", re.sub(r"<br ?/?>", " ", str(label)))))


def is_listed(trace: Trace) -> bool:
    return bool(trace.get("name")) and trace.get("showlegend", True) and trace.get("type") != "heatmap"


def told_apart(traces: Sequence[Trace]) -> list[Trace]:
    """Paper has no hover, and may have no colour. So each colour gets a marker, and each line of a colour its dashes.

    Where dashes already have a meaning, or run out, the markers' fill differs instead. The unnamed dots that
    tell the page's curves apart are left out.
    """
    traces = [trace for trace in traces if trace.get("name") or not np.ndim(_marker(trace).get("color", ""))]
    listed = [trace for trace in traces if is_listed(trace) and _is_curve(trace)]
    colours = list(dict.fromkeys(map(_colour_of, listed)))
    is_free = all(_dash_of(trace) == "solid" for trace in traces)
    patterns, seen, result = list(_DASHES) if is_free else [], Counter[Any](), []
    for trace in traces:
        if not any(trace is each for each in listed):
            result.append(trace)
            continue
        kind = (_colour_of(trace), _dash_of(trace), trace["mode"])
        fill, pattern = divmod(seen[kind], len(patterns) or 1)
        seen[kind] += 1
        look = {"dash": patterns[pattern] if patterns else kind[1], "fill": _FILLS[fill % len(_FILLS)]}
        if len(colours) > 1 or fill:
            look["marker"] = _MARKERS[colours.index(kind[0]) % len(_MARKERS)]
        result.append({**trace, "look": look | {"offset": len(result) * 0.382 % 1}})
    return result


def places(values: Any) -> Array:
    """Categories stand at 0, 1, 2, …"""
    return np.arange(len(values), dtype=float) if are_categories(values) else untyped(values)


def are_categories(values: Any) -> bool:
    return isinstance(values, list | tuple) and any(isinstance(value, str) for value in values)


def cells(trace: Trace) -> Array:
    """A heatmap's values, [y, x]."""
    return untyped(trace["z"]).reshape(len(places(trace["y"])), len(places(trace["x"])))


def draw_trace(axes: Axes, trace: Trace) -> Artist:
    """Returns what stands for it in a legend."""
    kinds = {"scatter": _draw_scatter, "bar": _draw_bars, "heatmap": _draw_heatmap}
    if (kind := trace.get("type", "scatter")) not in kinds:
        raise InputError(
            "Only lines, dots, bands, bars and heatmaps can be saved. Take a screenshot instead."
        )
    return kinds[kind](axes, trace)


def line_style(line: dict[str, Any]) -> dict[str, Any]:
    dash = line.get("dash", "solid")
    pattern = _DASHES[dash] if dash in _DASHES else [float(part) for part in re.findall(r"[\d.]+", dash)]
    return {
        "color": colour(line.get("color", NEUTRAL)),
        "linewidth": _THINNER * POINTS * line.get("width", 2),
        "linestyle": dashes(pattern),
    }


def _draw_scatter(axes: Axes, trace: Trace) -> Artist:
    x, y = (_near(places(trace[key]), axes.get_xlim() if key == "x" else axes.get_ylim()) for key in "xy")
    mode, marker, look = trace.get("mode", "lines"), _marker(trace), trace.get("look", {})
    if trace.get("fill") == "toself":
        (area,) = axes.fill(x, y, facecolor=colour(trace["fillcolor"]), linewidth=0, zorder=2)
        if mode == "none":
            return area
    line = {"color": _colour_of(trace), **trace.get("line", {}), "dash": look.get("dash", _dash_of(trace))}
    style: dict[str, Any] = line_style(line) | {
        "alpha": trace.get("opacity"),
        "label": as_text(trace.get("name", "")),
    }
    if "lines" not in mode:
        style["linestyle"] = "none"
    if marker.get("symbol") == "arrow":
        return _draw_arrow(axes, x, y, style, marker)
    if "markers" in mode:
        style |= {
            "marker": look.get("marker", "o"),
            "markersize": POINTS * min(marker.get("size", 6), _LARGEST_DOT),
        }
    elif "marker" in look and len(x) > 2:
        # By position on the axis, since a curve's points crowd where it bends.
        shares = (np.arange(_MARKS_ON_A_LINE) + 0.1 + 0.8 * look["offset"]) / _MARKS_ON_A_LINE
        span = max(x[_settled(y)] - x[0], (x[-1] - x[0]) / 4, key=abs)  # A step settles at once.
        every = np.abs(x[:, None] - (x[0] + shares * span)).argmin(axis=0).tolist()
        style |= {"marker": look["marker"], "markersize": POINTS * _MARK_SIZE, "markevery": every}
    fill: dict[str, Any] = {
        "fillstyle": look.get("fill", "full"),
        "markerfacecoloralt": "white",
        "markeredgewidth": 0.5,
    }
    if "marker" in look and not trace.get("opacity", 1) < 1:
        fill["markeredgecolor"] = INK  # In grey, the colours are about as pale as the bands.
    return axes.add_line(Line2D(x, y, **style, **fill))


def _settled(y: Array) -> int:
    """The index from which a curve stays near its end. Beyond it, curves coincide and markers tell none apart."""
    away = np.nan_to_num(np.abs(y - y[-1]))
    return int(np.flatnonzero(away >= 0.1 * away.max())[-1] + 1) if away.any() else -1


def _draw_arrow(axes: Axes, x: Array, y: Array, style: dict[str, Any], marker: dict[str, Any]) -> Artist:
    """The head stands off from the last point."""
    on_paper = axes.transData.transform(np.column_stack([x, y]))
    length, standoff = np.max(marker["size"]), marker.get("standoff", 0)
    neck = np.flatnonzero(np.linalg.norm(on_paper - on_paper[-1], axis=1) > length + standoff).max(initial=0)
    shaft = axes.add_line(Line2D(x[: neck + 1], y[: neck + 1], **style))
    head: dict[str, Any] = {
        "arrowstyle": "-|>",
        "linestyle": "solid",
        "mutation_scale": length,
        "shrinkA": 0,
        "shrinkB": POINTS * standoff,
    }
    axes.add_patch(FancyArrowPatch((x[neck], y[neck]), (x[-1], y[-1]), **style | head))
    return shaft


def _draw_bars(axes: Axes, trace: Trace) -> Artist:
    x, y, fill = places(trace["x"]), places(trace["y"]), _marker(trace).get("color", NEUTRAL)
    style: dict[str, Any] = {
        "color": [colour(each) for each in np.atleast_1d(fill).tolist()],
        "alpha": trace.get("opacity"),
    }
    bars = axes.barh(y, x, **style) if trace.get("orientation") == "h" else axes.bar(x, y, **style)
    return bars[0]


def _draw_heatmap(axes: Axes, trace: Trace) -> Artist:
    """Each cell gets its number if that fits, and otherwise its minus sign, which grey would lose."""
    z, x, y = cells(trace), places(trace["x"]), places(trace["y"])
    reach = np.nanmax(np.abs(z)) or 1
    scale = LinearSegmentedColormap.from_list(
        "", [(at, on_white(each)) for at, each in trace["colorscale"]], 1023
    )
    norm = Normalize(trace.get("zmin", -reach), trace.get("zmax", reach))
    mesh = axes.pcolormesh(
        x, y, z, cmap=scale, norm=norm, shading="nearest", edgecolors="white", linewidth=0.5
    )
    writers: list[Callable[[float], str]] = [format_decimals]
    if reach >= 0.1:
        writers.append(_two_decimals)
    for writer in writers:
        texts = np.array([[writer(value) for value in row] for row in z.tolist()])
        fits = max(text_width(text, SMALL_FONT) for text in texts.flat) + 3 < axes.bbox.width / len(x)
        if fits:
            break
    for row, column in np.argwhere(np.isfinite(z) if fits else z < 0):
        look = {"ha": "center", "va": "center", "size": POINTS * SMALL_FONT}
        axes.text(x[column], y[row], texts[row, column] if fits else "−", look)
    return mesh


def _two_decimals(value: float) -> str:
    """Keeps one tiny value from crowding out all numbers. Only an exact zero is written as 0."""
    return f"{value:.2f}".replace("-", "−") if 0 < abs(value) < 0.01 else format_decimals(value)


def _near(values: Array, ends: tuple[float, float]) -> Array:
    """Viewers misdraw points that lie very far outside."""
    reach = 100 * abs(ends[1] - ends[0])
    return np.clip(values, min(ends) - reach, max(ends) + reach)


def _is_curve(trace: Trace) -> bool:
    """A line or dots, as opposed to a band, an arrow or bars."""
    return trace.get("mode", "none") != "none" and _marker(trace).get("symbol") != "arrow"


def _marker(trace: Trace) -> dict[str, Any]:
    return trace.get("marker", {})


def _colour_of(trace: Trace) -> str:
    return trace.get("line", {}).get("color") or str(np.ravel(_marker(trace).get("color", NEUTRAL))[0])


def _dash_of(trace: Trace) -> str:
    return trace.get("line", {}).get("dash", "solid")
