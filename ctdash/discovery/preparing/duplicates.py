"""Columns that repeat another, perhaps in other units or reversed. Each would hide the other's links."""

from collections.abc import Sequence

import numpy as np

from ctdash.model import Array

_TOLERANCE = 1e-9


def duplicates(values: Array, names: Sequence[str]) -> dict[str, str]:
    """Each copy's original: of the columns that are alike, the one with the shortest name, then the first."""
    # Copies have the same projection on any direction, so only neighbours in that order are compared.
    direction = _unit(np.random.default_rng(0).standard_normal(len(values)))
    marks = np.array([abs(np.einsum("i,i", _unit(column), direction)) for column in values.T])
    order = np.argsort(marks)
    found = {}
    for run in np.split(order, np.flatnonzero(np.diff(marks[order]) > _TOLERANCE) + 1):
        originals: list[int] = []
        for k in sorted(run.tolist(), key=lambda k: (len(names[k]), names[k])):
            original = next((j for j in originals if _are_alike(values[:, j], values[:, k])), None)
            if original is None:
                originals.append(k)
            else:
                found[names[k]] = names[original]
    return found


def _unit(column: Array) -> Array:
    """Centred and of length 1, with 0 where a value is missing."""
    mean = column.mean()
    centred = np.nan_to_num(column - np.nanmean(column), copy=False) if np.isnan(mean) else column - mean
    centred *= np.einsum("i,i", centred, centred) ** -0.5
    return centred


def _are_alike(first: Array, second: Array) -> bool:
    has_same_gaps = np.array_equal(np.isnan(first), np.isnan(second))
    return has_same_gaps and abs(float(_unit(first) @ _unit(second))) > 1 - 1e-12
