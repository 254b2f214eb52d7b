"""Labelled arrays as tidy tables: one row per combination of labels."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

if TYPE_CHECKING:
    import pandas as pd


def tidy_frame(axes: Mapping[str, Any], columns: Mapping[str, Any]) -> pd.DataFrame:
    """Each of `columns` is an array with one dimension for each of `axes`, in that order."""
    import pandas as pd  # Imported late: it would double the start-up time of the CLI.

    index = pd.MultiIndex.from_product([list(labels) for labels in axes.values()], names=list(axes))
    return pd.DataFrame({name: np.ravel(values) for name, values in columns.items()}, index).reset_index()
