"""Cumulative coefficient plots of the linear increments model."""

import numpy as np

from ctdash.figures.charts import Figure, axis, chart, line, shaded
from ctdash.figures.theme import NEUTRAL, variable_colour
from ctdash.lessons.increments import Increments
from ctdash.model import Array, Model
from ctdash.model.time_units import unit_name


def cumulative_figure(found: Increments, cause: int, outcome: int, truth: Model | None = None) -> Figure:
    """One arrow's running sum in its band and, dashed, its exact value under `truth`."""

    def from_zero(sums: Array) -> Array:
        return np.append(0.0, sums[:, outcome, cause])

    name, colour = f"{found.variables[cause]} → {found.variables[outcome]}", variable_colour(cause)
    traces = [
        shaded(found.times, from_zero(found.lower), from_zero(found.upper), "95% band", colour, 0.18),
        line(found.times, from_zero(found.cumulative), name, colour),
    ]
    if truth is not None:
        traces.append(line(found.times, from_zero(found.implied_by(truth)), "Exact", NEUTRAL, dash="dash"))
    time = {**axis(f"Time ({unit_name(found.time_unit)})"), "zeroline": False}
    return chart(traces, time, axis("Cumulative coefficient"))
