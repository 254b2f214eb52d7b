"""What the batched independence tests share."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array

Indices = NDArray[np.intp]

# Small enough to stay in the processor's cache.
_BATCH_CELLS = 2**17


def batches(positions: Indices, cells_each: int) -> Iterator[Indices]:
    step = max(1, _BATCH_CELLS // max(1, cells_each))
    return (positions[start : start + step] for start in range(0, len(positions), step))


def groups(keys: Indices) -> Iterator[tuple[list[int], Indices]]:
    """Each distinct column of keys[part, item], and where it occurs."""
    if not keys.shape[1]:
        return
    order = np.lexsort(keys[::-1])
    changes = np.flatnonzero(np.diff(keys[:, order], axis=1).any(axis=0)) + 1
    for positions in np.split(order, changes):
        yield keys[:, positions[0]].tolist(), positions


def log_chi_square_tail(statistic: Array, freedom: np.ndarray) -> Array:
    """With no degrees of freedom there is no evidence, and p is 1."""
    from scipy.special import chdtrc, log_ndtr

    statistic = np.where(freedom > 0, np.maximum(statistic, 0), 0)
    freedom = np.maximum(freedom, 1)
    p = chdtrc(freedom, statistic)
    smallest = 1e-300
    log_p = np.log(np.maximum(p, smallest))
    # Past underflow only the order matters, and Wilson and Hilferty's approximation keeps it.
    far = p < smallest
    variance = 2 / (9 * freedom[far])
    z = (np.cbrt(statistic[far] / freedom[far]) - 1 + variance) / np.sqrt(variance)
    log_p[far] += log_ndtr(-z)
    return log_p
