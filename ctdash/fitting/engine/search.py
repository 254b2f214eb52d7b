"""Minimising −2LL: BFGS from a given curvature, checked and finished with the observed one.

SciPy's BFGS stops on the size of the gradient, which depends on the units, and its line search gives up at
the infinite values outside the stable region.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ctdash.model import Array
from ctdash.parallel import Progress

Objective = Callable[[Array], tuple[float, Array]]

# Twice the fall in −2LL that is still expected: where a search stops, and what counts as converged.
_TOLERANCE, _FINE_TOLERANCE, _CONVERGED = 1e-6, 1e-11, 1e-3
_DIFFERENCE = 3e-5  # of a standard error
# The least eigenvalue of the Hessian with a unit diagonal: where it needs a closer look, and is singular.
_DOUBTFUL, _SINGULAR = 1e-5, 1e-9
# A standard error of this many times the parameter's size (or its natural unit) means a flat likelihood.
_FLAT = 100
_NEAR = 1.0
_RESEED_EVERY, _RESEED_ABOVE = 15, 0.02
_ROUNDS = 4
_MOST_TRIALS = 25


@dataclass(frozen=True, eq=False)
class Point:
    """`inverse` approximates the inverse Hessian; `covariance` is None until shown to exist."""

    vector: Array
    value: float
    gradient: Array
    inverse: Array
    converged: bool = False
    covariance: Array | None = None

    @property
    def expected_fall(self) -> float:
        return float(self.gradient @ self.inverse @ self.gradient)


def descend(
    objective: Objective,
    point: Point,
    tolerance: float = _TOLERANCE,
    known: float = -np.inf,
    reseed: Callable[[Array], Array | None] | None = None,
) -> Point:
    """Stops early when it levels off just above a `known` optimum, which is most likely where it leads.

    `reseed` gives a new inverse Hessian now and then, as BFGS learns a changed curvature only slowly.
    """
    for iteration in range(1, 100 + 6 * len(point.vector)):
        if 0 < point.value - known < _NEAR and point.expected_fall < _NEAR / 10:
            return point
        if reseed and iteration % _RESEED_EVERY == 0 and point.expected_fall > _RESEED_ABOVE:
            inverse = reseed(point.vector)
            point = point if inverse is None else replace(point, inverse=inverse)
        moved = _line_search(objective, point) if point.expected_fall > tolerance else None
        if moved is None:
            break
        point = replace(moved, inverse=_updated(point, moved))
    return replace(point, converged=point.expected_fall < _CONVERGED)


def finish(objective: Objective, point: Point) -> Point:
    """Go on until the observed Hessian confirms the optimum, and take the covariance from it."""
    careful = False
    for remaining in reversed(range(_ROUNDS)):
        hessian = _hessian(objective, point, careful)
        if hessian is None:
            return replace(point, converged=False)
        scale, eigenvalues, axes = _spectrum(hessian)
        point = replace(point, inverse=positive_inverse(hessian))
        least, fall = eigenvalues[0], point.expected_fall
        converged = bool(fall < _CONVERGED and least > -_DOUBTFUL)
        if not remaining or (converged and (careful or (least > _DOUBTFUL and fall < 100 * _TOLERANCE))):
            break
        if least < -_DOUBTFUL:
            point = _off_saddle(objective, point, axes[:, 0] / scale)
        careful = bool(abs(least) < _DOUBTFUL)
        point = descend(objective, point, _FINE_TOLERANCE if careful else _TOLERANCE)
    covariance = 2 * point.inverse
    flat = (np.sqrt(np.diag(covariance)) > _FLAT * np.maximum(np.abs(point.vector), 1)).any()
    return replace(point, converged=converged, covariance=None if least < _SINGULAR or flat else covariance)


def positive_inverse(hessian: Array, least: float = _SINGULAR) -> Array:
    """The inverse, with the eigenvalues made positive so that it always points downhill."""
    scale, eigenvalues, axes = _spectrum(hessian)
    root = axes / np.sqrt(np.maximum(np.abs(eigenvalues), least)) / scale[:, None]
    return root @ root.T


def _spectrum(hessian: Array) -> tuple[Array, Array, Array]:
    scale = np.sqrt(np.maximum(np.abs(np.diag(hessian)), 1e-12))
    eigenvalues, axes = np.linalg.eigh(hessian / np.outer(scale, scale))
    return scale, eigenvalues, axes


def _hessian(objective: Objective, point: Point, central: bool) -> Array | None:
    """From differences of the gradient; None at the very edge of the region where the model exists."""
    # Along the axes of the uncertainty, so that a sharp direction does not drown a shallow one.
    units = np.maximum(np.abs(point.vector), 1)
    variances, axes = np.linalg.eigh(point.inverse / np.outer(units, units))
    sizes = _DIFFERENCE * np.sqrt(np.clip(variances, 1e-12, 1)) * (10 if central else 1)
    steps, rows = (units[:, None] * axes * sizes).T, []
    for step in steps:
        above = objective(point.vector + step)
        below = objective(point.vector - step) if central else (point.value, point.gradient)
        if not np.isfinite(above[0] + below[0]):
            return None
        rows.append((above[1] - below[1]) / (1 + central))
    along, back = np.array(rows) @ steps.T, axes / units[:, None] / sizes
    return back @ (along + along.T) @ back.T / 2


def _line_search(objective: Objective, point: Point) -> Point | None:
    """A step that meets the weak Wolfe conditions, or at least goes down; None if there is none."""
    direction, slope = -point.inverse @ point.gradient, -point.expected_fall
    # No parameter more than about doubles, which keeps the search out of far, flat regions.
    longest = 1 / float(np.abs(direction / np.maximum(np.abs(point.vector), 1)).max())
    length, found, shortened = min(1.0, longest), None, False
    rounding = 1e-14 * abs(point.value)
    for _ in range(_MOST_TRIALS):
        vector = point.vector + length * direction
        value, gradient = objective(vector)
        if value <= point.value + 1e-4 * length * slope + rounding:
            found = Point(vector, value, gradient, point.inverse)
            if shortened or length >= longest or gradient @ direction >= 0.9 * slope:
                break
            length = min(4 * length, longest)
        elif found or -length * slope < rounding:
            break
        else:
            lowest = -slope * length / (2 * (value - point.value - slope * length))
            length, shortened = length * min(max(lowest, 0.2), 0.5), True
    return found


def _updated(point: Point, moved: Point) -> Array:
    step, change = moved.vector - point.vector, moved.gradient - point.gradient
    curvature = step @ change
    if not curvature > 1e-8 * abs(step @ point.gradient):
        return point.inverse
    mapped = point.inverse @ change
    half = np.outer(step, step * (1 + change @ mapped / curvature) / 2 - mapped) / curvature
    return point.inverse + half + half.T


def _off_saddle(objective: Objective, point: Point, direction: Array) -> Point:
    vectors = [point.vector + length * direction for length in (-3, -0.3, 0.3, 3)]
    tried = [Point(vector, *objective(vector), point.inverse) for vector in vectors]
    return min([point, *tried], key=lambda candidate: candidate.value)


@dataclass
class Meter:
    """The share only ever approaches 1."""

    progress: Progress | None
    expected: int
    done: int = 0

    def tick(self) -> None:
        self.done += 1
        if self.progress:
            self.progress(self.done / math.hypot(self.done, 0.7 * self.expected))
