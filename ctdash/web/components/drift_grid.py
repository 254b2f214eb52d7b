"""The drift matrix as a grid: columns are "from", rows are "to"."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.figures.theme import variable_colour
from ctdash.model import Array
from ctdash.web.components.widgets import Widget


def grid(
    id: str,
    names: Sequence[str],
    values: Array,
    selection: Sequence[int] = (),
    intervals: Band | None = None,
    **actions: Any,
) -> Widget:
    """Without actions, the grid is read-only."""
    return Widget(
        "Grid",
        id=id,
        names=list(names),
        colours=[variable_colour(k) for k in range(len(names))],
        values=values.tolist(),
        scale=float(np.abs(values).max()) or 1.0,
        selection=list(selection),
        intervals=intervals and np.stack([intervals.lower, intervals.upper], axis=-1).tolist(),
        **actions,
    )
