"""Rows in groups, such as persons or days. `groups` has the number of each row's group, from 0 up."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array
from ctdash.readers.data.cells import labels

if TYPE_CHECKING:
    import pandas as pd

Positions = NDArray[np.intp]


def grouped_by(frame: pd.DataFrame, *names: str | None) -> Positions:
    """Rows that agree in these columns are a group. Without any, all rows are one."""
    everyone = np.zeros(len(frame), dtype=np.intp)
    return within(everyone, *(frame[name] for name in names if name is not None))


def within(groups: Positions, *columns: pd.Series | Positions) -> Positions:
    """The groups, split by the values of these columns."""
    import pandas as pd

    for column in columns:
        codes = labels(pd.Series(column)).codes + 1
        groups = pd.factorize(groups * (codes.max(initial=0) + 1) + codes)[0]
    return groups


def n_groups(groups: Positions, *columns: pd.Series | Positions) -> int:
    """After that split."""
    return int(within(groups, *columns).max()) + 1


def steps_within(values: Array, groups: Positions) -> Array:
    """From each value to the next of its group, in the order of the rows."""
    rows = np.flatnonzero(~np.isnan(values))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return np.diff(values[rows])[np.diff(groups[rows]) == 0]


def means_within(values: Array, groups: Positions) -> Array:
    """For each row, the mean of its group's values. NaN if it has none."""
    is_known = ~np.isnan(values)
    sums = np.bincount(groups, np.where(is_known, values, 0))
    counts = np.bincount(groups, is_known)
    return (sums / np.where(counts > 0, counts, np.nan))[groups]
