"""The range and the ticks of a static chart's axis."""

import html
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.figures.charts import untyped
from ctdash.model import Array
from ctdash.model.numbers import format_number


@dataclass(frozen=True)
class Axis:
    start: float
    end: float
    ticks: list[tuple[float, str]]
    title: str

    def share(self, values: Any) -> Array:
        """0 at the start and 1 at the end. Viewers misdraw points that lie very far outside."""
        reach = 100 * abs(self.end - self.start)
        return np.clip(np.asarray(values, float) - self.start, -reach, reach) / (self.end - self.start)


def axis_for(layout: dict[str, Any], series: list[Array], most_ticks: int) -> Axis:
    """From a Plotly axis, and the values that it must hold unless its range is fixed."""
    start, end = layout.get("range") or _padded_range(np.concatenate([[], *series]))
    low, high = sorted((start, end))
    if "tickvals" in layout:
        values = untyped(layout["tickvals"]).tolist()
    else:
        values = _round_values(low, high, max(most_ticks, 3))
    labels = layout.get("ticktext") or [format_number(value, 12) for value in values]
    slack = 1e-9 * (high - low)
    ticks = [
        (value, html.unescape(str(label)))
        for value, label in zip(values, labels, strict=True)
        if low - slack <= value <= high + slack
    ]
    return Axis(start, end, ticks, html.unescape(layout.get("title", {}).get("text", "")))


def _padded_range(values: Array) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = (float(finite.min()), float(finite.max())) if finite.size else (0.0, 0.0)
    size = max(abs(low), abs(high))
    if size < 1e-290:
        return -1.0, 1.0
    room = 0.06 * (high - low) if high - low > 1e-9 * size else 0.5 * size
    return low - room, high + room


def _round_values(low: float, high: float, most: int) -> list[float]:
    """Multiples of 1, 2 or 5 times a power of ten."""
    least_step = (high - low) / most
    power = 10.0 ** math.floor(math.log10(least_step))
    step = next(factor * power for factor in (1, 2, 5, 10, 20) if factor * power >= least_step)
    return [k * step for k in range(math.floor(low / step), math.ceil(high / step) + 1)]
