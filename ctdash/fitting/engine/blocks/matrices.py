"""Matrices that are estimated cell by cell, without a prior.

Covariances enter as triangular roots and error variances as SDs, all of either sign. So a variance of 0
is an ordinary point, at which the search converges like anywhere else.
"""

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.transition import chunks
from ctdash.fitting.engine.layout import Back, Block, Listed, Parts, RoughValues, Units
from ctdash.model import Array

# Added to variances, in units of a typical squared step, so that each row's covariance can be inverted.
_LEAST_VARIANCE = 1e-8
_STABILITY_MARGIN = 1e-12


class Cells(Block):
    """The `free` cells of an array, whose others are 0.

    `names` holds the label and the field that it is listed under, and another pair if there is no equilibrium.
    """

    names: tuple[tuple[str, str], ...]

    def __init__(self, free: NDArray[np.bool_], prior_sd: float = np.inf) -> None:
        self.free, self.size, self.prior = free, int(free.sum()), ((prior_sd, 1.0),)

    def filled(self, values: Array) -> Array:
        array = np.zeros((*values.shape[:-1], *self.free.shape), values.dtype)
        array[..., self.free] = values
        return array

    def listed(self, settles: bool) -> list[Listed]:
        return [Listed(*self.names[0 if settles else -1], self.free)] if self.size else []


class Drift(Cells):
    names = (("drift", "drift"),)

    def __init__(self, free: NDArray[np.bool_], stable: bool) -> None:
        super().__init__(free)
        self._stable = stable

    def start(self, guess: RoughValues) -> Array:
        free = self.free
        drift = guess.rate * (guess.twist - np.eye(len(free)))
        if self._stable:
            # Without an auto-effect, a variable is stable only in a loop with another.
            loops = np.outer(~np.diag(free), np.diag(free)) & free & free.T
            drift += guess.rate / 2 * (1.0 * loops - loops.T)
        return drift[free]

    def build(self, values: Array, parts: Parts) -> Back:
        parts["drift"] = self.filled(values)
        return lambda of: of["drift"][self.free]

    def report(self, parts: Parts, units: Units) -> Parts:
        return {"drift": units.drift(parts)}


class Diffusion(Cells):
    names = (("diffusion", "diffusion"),)

    def start(self, guess: RoughValues) -> Array:
        return np.linalg.cholesky(2 * guess.rate * (1 - guess.share) * guess.within)[self.free].astype(float)

    def build(self, values: Array, parts: Parts) -> Back:
        root = self.filled(values)
        parts["diffusion"] = root @ root.mT + _LEAST_VARIANCE * np.diag(np.diag(self.free))
        return lambda of: ((of["diffusion"] + of["diffusion"].T) @ root)[self.free]

    def report(self, parts: Parts, units: Units) -> Parts:
        return {"diffusion": units.covariance(parts["diffusion"]) / units.time_scale}


class MeasurementError(Cells):
    """Independent from one variable to another."""

    names = (("measurement variance", "measurement_variances"),)

    def start(self, guess: RoughValues) -> Array:
        return np.sqrt(guess.share * np.minimum(np.diag(guess.within), 1.5))

    def build(self, values: Array, parts: Parts) -> Back:
        parts["errors"] = (values**2 + _LEAST_VARIANCE)[..., None] * np.eye(self.size)
        return lambda of: 2 * np.diag(of["errors"]) * values

    def report(self, parts: Parts, units: Units) -> Parts:
        errors = units.covariance(parts["errors"])
        return {"momentary": errors, "measurement_variances": errors.diagonal(axis1=-2, axis2=-1)}


class StationarySpread(Block):
    """The first state has the covariance that the drift and the diffusion settle into."""

    def build(self, values: Array, parts: Parts) -> Back:
        drift = parts["drift"]
        parts["initial_covariance"] = settled = settled_covariance(drift, parts["diffusion"])

        def back(of: Parts) -> Array:
            adjoint = lyapunov(drift.T, of["initial_covariance"])
            of["drift"] = of["drift"] + 2 * adjoint @ settled
            of["diffusion"] = of["diffusion"] + adjoint
            return values

        return back


def settled_covariance(drift: Array, diffusion: Array) -> Array:
    """Raises LinAlgError if a single drift is not stable. Those of a stack must be."""
    if drift.ndim > 2:
        parts = chunks(len(drift), 8 * drift[0].size)
        return np.concatenate([stationary_covariance(drift[part], diffusion[part]) for part in parts])
    if not np.linalg.eigvals(drift).real.max() < -_STABILITY_MARGIN * np.abs(drift).max():
        raise np.linalg.LinAlgError
    return lyapunov(drift, diffusion)


def lyapunov(drift: Array, source: Array) -> Array:
    """With scaled variables, a Schur solver is as accurate as `stationary_covariance`, and far quicker."""
    from scipy.linalg import solve_continuous_lyapunov

    solution = solve_continuous_lyapunov(drift, -source)
    return (solution + solution.T) / 2
