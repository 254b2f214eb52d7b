"""The share of an effect that seems mediated, below the true 100%."""

from collections.abc import Mapping

import numpy as np

from ctdash.figures.charts import Figure, axis, chart, dots, line
from ctdash.figures.theme import NEUTRAL, POSITIVE, variable_colour
from ctdash.model import Array


def share_figure(
    x: Array,
    curves: Mapping[str, Array],
    chosen: tuple[float, float],
    x_title: str,
) -> Figure:
    """Shares are from 0 to 1, and drawn as percentages. `chosen` is one x with its share."""
    ends = np.array([0, x[-1]])
    traces = [
        line(ends, np.full(2, 100), "The truth", NEUTRAL, dash="dash"),
        *(line(x, 100 * shares, name, variable_colour(k)) for k, (name, shares) in enumerate(curves.items())),
        dots(np.array(chosen[:1]), 100 * np.array(chosen[1:]), "Your study", POSITIVE, 13),
    ]
    return chart(
        traces,
        {**axis(x_title), "range": [0, 1.03 * x[-1]], "zeroline": False},
        {**axis("Apparent mediated share"), "range": [-4, 105], "ticksuffix": "%"},
    )
