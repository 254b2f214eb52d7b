"""A Plotly axis as its ends and ticks, and matplotlib's axes set up from a pair of them."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from ctdash.exports.drawing.picture import LINE_HEIGHT, POINTS, SMALL_FONT, colour, text_width, wrapped
from ctdash.exports.drawing.traces import are_categories, as_text, line_style, places
from ctdash.figures.charts import Trace
from ctdash.figures.theme import GRID_LINE, INK, MUTED
from ctdash.model import Array
from ctdash.model.numbers import format_number

TICK_ROOM = 7
_PIXELS_PER_TICK = {"x": 55, "y": 26}


@dataclass(frozen=True)
class Labels:
    """Names in a row or a column, each broken into lines."""

    lines: list[list[str]]
    is_turned: bool = False

    @classmethod
    def wrapping(cls, texts: list[str], room: float) -> "Labels":
        return cls([wrapped(text, room, SMALL_FONT) for text in texts])

    @classmethod
    def side_by_side(cls, texts: list[str], slot: float, room: float) -> "Labels":
        """Each in its `slot`. If that would break a word, they are turned upright and get `room`."""
        words = cls.wrapping([part for text in texts for part in text.replace("-", "- ").split()], slot - 3)
        if words.most_lines <= 1:
            return cls.wrapping(texts, slot - 3)
        step = math.ceil(SMALL_FONT / slot)  # Upright labels that would still collide are thinned.
        texts = [text if k % step == 0 else "" for k, text in enumerate(texts)]
        return replace(cls.wrapping(texts, room).at_most(slot), is_turned=True)

    def at_most(self, depth: float) -> "Labels":
        """A name that needs more lines than fit loses its middle."""
        most = max(int(depth / (LINE_HEIGHT * SMALL_FONT)), 1)

        def cut(lines: list[str]) -> list[str]:
            return [*lines[: most - 1], f"…{lines[-1]}"] if most > 1 else [f"{lines[0]}…"]

        return replace(self, lines=[each if len(each) <= most else cut(each) for each in self.lines])

    @property
    def texts(self) -> list[str]:
        return ["\n".join(each) for each in self.lines]

    @property
    def most_lines(self) -> int:
        return max(map(len, self.lines), default=0)

    @property
    def width(self) -> float:
        return max((text_width(line, SMALL_FONT) for each in self.lines for line in each), default=0)

    @property
    def height(self) -> float:
        return self.width if self.is_turned else LINE_HEIGHT * SMALL_FONT * self.most_lines


@dataclass(frozen=True)
class Scale:
    ends: tuple[float, float]
    ticks: list[float]
    texts: list[str]
    layout: dict[str, Any]

    @property
    def title(self) -> str:
        return as_text(self.layout.get("title", {}).get("text", ""))


def scale_of(layout: dict[str, Any], traces: list[Trace], name: str, length: float) -> Scale:
    """`name` is such as "x" or "y2"."""
    letter, own = name[0], layout.get(f"{name[0]}axis{name[1:]}", {})
    traces = [trace for trace in traces if letter in trace and trace.get(f"{letter}axis", letter) == name]
    names = next((trace[letter] for trace in traces if are_categories(trace[letter])), None)
    if "range" in own:
        ends = tuple(10.0**end if own.get("type") == "log" else end for end in own["range"])
    elif names:
        ends = (-0.5, len(names) - 0.5)
    else:
        has_zero = own.get("rangemode") == "tozero" or any(trace.get("type") == "bar" for trace in traces)
        zero = [0] if has_zero else []
        ends = _padded(np.concatenate([zero, *(places(trace[letter]) for trace in traces)]))
    low, high = sorted(ends)
    if "tickvals" in own or names:
        ticks = places(own.get("tickvals", names))
    else:
        most = max(int(length / _PIXELS_PER_TICK[letter]), 2)
        ticks = np.asarray(MaxNLocator(min(most, 8), steps=[1, 2, 5, 10]).tick_values(low, high))
    texts = (
        own.get("ticktext") or names or [format_number(at, 12) + own.get("ticksuffix", "") for at in ticks]
    )
    slack = 1e-9 * (high - low)
    inside = np.flatnonzero((low - slack <= ticks) & (ticks <= high + slack))
    start, end = ends[::-1] if own.get("autorange") == "reversed" else ends
    return Scale((start, end), ticks[inside].tolist(), [as_text(texts[k]) for k in inside], own)


def _padded(values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    size = max(abs(low), abs(high))
    if size < 1e-280:
        return -1.0, 1.0
    room = 0.06 * (high - low) if high - low > 1e-9 * size else 0.5 * size
    return low - room, high + room


def set_up(axes: Axes, x: Scale, y: Scale, x_labels: Labels, y_labels: Labels, is_bare: bool = False) -> None:
    """Without labels, an axis has no ticks."""
    for letter, scale, labels in (("x", x, x_labels), ("y", y, y_labels)):
        if scale.layout.get("type") == "log":
            axes.set(**{f"{letter}scale": "log"})
            axes.minorticks_off()
        getattr(axes, f"set_{letter}ticks")(scale.ticks if labels.lines else [], labels.texts)
        if side := scale.layout.get("side"):
            getattr(axes, f"{letter}axis").set(ticks_position=side, label_position=side)
    axes.set(xlim=x.ends, ylim=y.ends, frame_on=not is_bare)
    axes.tick_params(color=MUTED, labelcolor=INK, labelsize=POINTS * SMALL_FONT, length=2.5, width=0.6, pad=2)
    axes.tick_params("x", labelrotation=90 * x_labels.is_turned)
    if is_bare:
        return
    if y.layout.get("showgrid", True):
        axes.grid(axis="y", color=colour(GRID_LINE), alpha=0.2, linewidth=0.5)
    if y.layout.get("zeroline", True) and min(y.ends) < 0 < max(y.ends):
        axes.axhline(0, color=MUTED, linewidth=0.5, zorder=1.8)


def draw_shape(axes: Axes, shape: dict[str, Any]) -> None:
    """A rule or a shade over the chart's height."""
    x, y = [shape["x0"], shape["x1"]], [shape.get("y0", 0), shape.get("y1", 1)]
    place: dict[str, Any] = {
        "transform": axes.get_xaxis_transform(),
        "alpha": shape.get("opacity"),
        "zorder": 1,
    }
    if shape.get("type") == "line":
        axes.plot(x, y, **place, **line_style(shape["line"]))
    else:
        fill: dict[str, Any] = {"facecolor": colour(shape.get("fillcolor", GRID_LINE)), "linewidth": 0}
        axes.add_artist(Rectangle((x[0], y[0]), x[1] - x[0], y[1] - y[0], **place, **fill))
