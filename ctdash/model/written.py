"""A diary's answers as its file has them, before any is judged to be a code or a slip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctdash.model.arrays import Array


@dataclass(frozen=True, eq=False)
class Written:
    """Every selected row with a time and an answer, sorted by person and time. Copies of a row count once.

    Attributes:
        persons: by id, where their rows are.
        times: [row], counted as those of the series.
        days: [row], the local day from 1970; without dates, the whole part of the file's own number.
        cells: [row, column]. A word has a number that stands for it, and a blank is infinite.
    """

    persons: dict[str, slice]
    times: Array
    days: Array
    cells: NDArray[np.float32]
