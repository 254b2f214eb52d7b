"""Scale scores: score = mean + sd·state, a state being a deviation from equilibrium in the model's units."""

import numpy as np

from ctdash.model.arrays import Array
from ctdash.model.model import Model


def has_scores(model: Model) -> bool:
    return all(profile.mean is not None for profile in model.profiles)


def origins_and_units(model: Model) -> tuple[Array, Array]:
    """Each variable's mean and its scale points per model unit; 0 and 1 where the model has no scores."""
    if not has_scores(model):
        return np.zeros(model.size), np.ones(model.size)
    return np.array([profile.mean for profile in model.profiles]), np.array(
        [profile.sd or 1.0 for profile in model.profiles]
    )


def to_scores(model: Model, states: Array) -> Array:
    """(..., p) → (..., p). Without scores, the states themselves."""
    origins, units = origins_and_units(model)
    return origins + units * states


def off_scale(model: Model, scores: Array) -> np.ndarray:
    """Which of the scores (..., p) lie beyond an end of their scale."""
    if not has_scores(model):
        return np.zeros(scores.shape, dtype=bool)
    low = np.array([-np.inf if profile.minimum is None else profile.minimum for profile in model.profiles])
    high = np.array([np.inf if profile.maximum is None else profile.maximum for profile in model.profiles])
    return (scores < low - 1e-9) | (scores > high + 1e-9)
