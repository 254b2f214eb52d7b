"""The vector that the search moves, and the system that it stands for.

Covariances enter as triangular roots and error variances as SDs, all of either sign. So a variance of 0
is an ordinary point, at which the search converges like anywhere else.
"""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.options import FitOptions
from ctdash.fitting.steps import System
from ctdash.model import Array

# Added to variances, in units of a typical squared step, so that each row's covariance can be inverted.
_LEAST_VARIANCE = 1e-8
_LEAST_INITIAL_VARIANCE = 1e-6
_STABILITY_MARGIN = 1e-12


class Layout:
    """Which cells of which parts are free.

    "level" and "traits" describe the persons' equilibria under a stationary start, and their intercepts
    under a free one, where the drift may be singular.
    """

    def __init__(self, variables: tuple[str, ...], options: FitOptions) -> None:
        p, self.options = len(variables), options
        self.stationary = options.start == "stationary"
        full, lower, each = np.ones((p, p), bool), np.tri(p, dtype=bool), np.ones(p, bool)
        drift, traits, free = full.copy(), bool(options.traits), not self.stationary
        for cause, outcome in options.zeros:
            drift[variables.index(outcome), variables.index(cause)] = False
        self.free: dict[str, NDArray[np.bool_]] = {
            "drift": drift,
            "diffusion": lower & options.dynamic_error,
            "level": each & options.intercept,
            "traits": lower & traits,
            "initial": each & free,
            "initial_spread": lower & free,
            "initial_by_traits": full & (free and traits),
            "errors": each & options.measurement_error,
            "trend": each & options.trend,
        }
        ends = np.cumsum([free.sum() for free in self.free.values()])
        self.places = dict(zip(self.free, map(slice, [0, *ends], ends), strict=False))
        self.size, self._p, self._n_traits = int(ends[-1]), p, p * traits

    def pack(self, parts: Mapping[str, Any]) -> Array:
        return np.concatenate([parts[name][free] for name, free in self.free.items() if free.any()])

    def unpack(self, vector: Array) -> dict[str, Array]:
        parts = {name: np.zeros(free.shape, vector.dtype) for name, free in self.free.items()}
        for name, part in parts.items():
            part[self.free[name]] = vector[self.places[name]]
        return parts

    def system(self, vector: Array, settle: bool = True) -> tuple[System, Callable[[System], Array]]:
        """The system, and a function that carries its gradient back to the vector.

        Without `settle` the stationary covariance is left at 0, and the vector may be complex.
        """
        parts, options, identity = self.unpack(vector), self.options, np.eye(self._p)
        drift, root, spread = parts["drift"], parts["diffusion"], parts["initial_spread"]
        diffusion = root @ root.T + _LEAST_VARIANCE * options.dynamic_error * identity
        level = np.column_stack([parts["level"], parts["traits"][:, : self._n_traits]])
        initial = np.column_stack([parts["initial"], parts["initial_by_traits"][:, : self._n_traits]])
        if self.stationary:
            start = -drift @ level, level, _settled(drift, diffusion) if settle else 0 * spread
        else:
            start = level, initial, spread @ spread.T + _LEAST_INITIAL_VARIANCE * identity
        errors = parts["errors"] ** 2 + _LEAST_VARIANCE * options.measurement_error
        system = System(drift, diffusion, *start, errors, parts["trend"])

        def back(of: System) -> Array:
            of_drift, of_diffusion, of_level = of.drift, of.diffusion, of.intercept
            if self.stationary:
                adjoint = _lyapunov(drift.T, of.initial_covariance)
                of_drift = of_drift + 2 * adjoint @ system.initial_covariance - of.intercept @ level.T
                of_diffusion, of_level = of_diffusion + adjoint, of.initial - drift.T @ of.intercept
            return self.pack(
                {
                    "drift": of_drift,
                    "diffusion": (of_diffusion + of_diffusion.T) @ root,
                    "level": of_level[:, 0],
                    "traits": of_level[:, 1:],
                    "initial": of.initial[:, 0],
                    "initial_spread": 2 * of.initial_covariance @ spread,
                    "initial_by_traits": of.initial[:, 1:],
                    "errors": 2 * of.errors * parts["errors"],
                    "trend": of.trend,
                }
            )

        return system, back


def _settled(drift: Array, diffusion: Array) -> Array:
    if not np.linalg.eigvals(drift).real.max() < -_STABILITY_MARGIN * np.abs(drift).max():
        raise np.linalg.LinAlgError
    return _lyapunov(drift, diffusion)


def _lyapunov(drift: Array, source: Array) -> Array:
    """With scaled variables, a Schur solver is as accurate as `stationary_covariance`, and far quicker."""
    from scipy.linalg import solve_continuous_lyapunov

    solution = solve_continuous_lyapunov(drift, -source)
    return (solution + solution.T) / 2
