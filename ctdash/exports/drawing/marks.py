"""Arrows and labels on a sheet of pixels, and their samples in a legend. A point is x + iy, and y points down."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from ctdash.exports.drawing.picture import LINE_HEIGHT, POINTS, dashes

Head = Literal["full", "hollow", "open", "none"]


@dataclass(frozen=True)
class Stroke:
    """How an arrow looks."""

    colour: str
    width: float
    pattern: Sequence[float] = ()
    head: Head = "full"
    opacity: float = 1

    def parts(self, curve: np.ndarray, unit: float = 1) -> list[Artist]:
        """The shaft along `curve`, and the head at its end. `unit` is a pixel's length there."""
        if self.head == "none":
            return [self._shaft(curve)]
        tip = curve[-1]
        head_length = unit * (7 + 1.1 * self.width)
        neck = np.flatnonzero(np.abs(curve - tip) >= head_length).max(initial=0)
        shaft = curve[: neck + 1]
        base = curve[neck]
        wing = 0.5j * (tip - base)
        if self.head == "open":
            notch = (tip + base) / 2
            shaft = np.append(shaft, notch)
            corners = [tip, base + wing, notch, base - wing]
        else:
            corners = [tip, base + wing, base - wing]
        head = Polygon(
            as_points(corners),
            facecolor="white" if self.head == "hollow" else self.colour,
            edgecolor=self.colour,
            alpha=self.opacity,
            joinstyle="round",
            linewidth=POINTS * 1.2,
            zorder=6,  # No label hides a direction.
        )
        return [self._shaft(shaft), head]

    def _shaft(self, points: np.ndarray) -> Line2D:
        return Line2D(
            points.real,
            points.imag,
            color=self.colour,
            alpha=self.opacity,
            linewidth=POINTS * self.width,
            linestyle=dashes(self.pattern),
            solid_capstyle="butt",
        )

    def draw(self, sheet: Axes, curve: np.ndarray, name: str) -> None:
        for part, kind in zip(self.parts(curve), ("shaft", "head"), strict=False):
            sheet.add_artist(part).set(gid=f"{kind}-{name}", clip_on=False)


class _Sample:
    def legend_artist(self, legend: Any, stroke: Stroke, font_size: float, box: Any) -> Artist:
        parts = stroke.parts(np.linspace(0, box.width, 60) + 0.5j * box.height, POINTS)
        for part in parts:
            box.add_artist(part)
        return parts[0]


SAMPLES = {Stroke: _Sample()}  # A legend's `handler_map`.


def as_points(points: Any) -> np.ndarray:
    return np.column_stack([np.real(points), np.imag(points)])


def add_label(sheet: Axes, lines: Sequence[str], centre: complex, size: float, **look: Any) -> None:
    for number, line in enumerate(lines):
        y = centre.imag + size * (0.35 + LINE_HEIGHT * (number - (len(lines) - 1) / 2))
        sheet.text(centre.real, y, line, size=POINTS * size, ha="center", zorder=5, **look)
