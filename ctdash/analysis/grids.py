"""Even grids from 0 whose early steps are halved, again and again, to follow fast processes.

`reaches[k]` is the Δt up to which steps are halved k + 1 times.
"""

import numpy as np

from ctdash.model import Array


def halved_grid(even: Array, reaches: Array) -> Array:
    steps, counts = _steps_and_counts(even, reaches)
    midpoints = [step * np.arange(1, 2 * count, 2) for step, count in zip(steps, counts, strict=True)]
    return np.sort(np.concatenate([even, *midpoints]))


def count_added(even: Array, reaches: Array) -> float:
    """How many points `halved_grid` would add."""
    return float(_steps_and_counts(even, reaches)[1].sum())


def _steps_and_counts(even: Array, reaches: Array) -> tuple[Array, Array]:
    steps = np.ldexp(even[1], -np.arange(1, len(reaches) + 1))
    return steps, np.minimum(np.ceil(reaches / (2 * steps)), np.rint(even[-1] / (2 * steps)))
