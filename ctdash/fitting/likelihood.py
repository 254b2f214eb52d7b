"""The exact Gaussian −2LL and its gradient, without a loop over the rows.

A state is its measurement plus scale·ε. For a missing cell ε has a flat prior and scale 1; for a measured
one it is standard normal, and the scale is the SD of the measurement error, which may be 0. The ε have a
block-tridiagonal precision and are integrated out first, and then each person's effects ξ. Until then,
whatever depends on ξ has one column for each of (1, ξ). The gradient is the posterior mean of the gradient
that known ε and ξ would give (Fisher's identity).
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ctdash.fitting.banded import Solved, invert, solve_tridiagonal
from ctdash.fitting.steps import Steps
from ctdash.fitting.transitions import transposed
from ctdash.model import Array


class Likelihood:
    """For one pattern of missing cells. With `noisy`, states are measured with error."""

    def __init__(self, missing: NDArray[np.bool_], person: NDArray[np.intp], noisy: bool) -> None:
        self._person, self._firsts = person, np.flatnonzero(np.diff(person, prepend=-1))
        self._constant = np.count_nonzero(~missing) * math.log(2 * math.pi)
        self._noisy = noisy
        # Only rows with an ε, and those right after them, need more than their own step.
        uncertain = missing.any(axis=1) | noisy
        rows = np.flatnonzero(uncertain | np.r_[False, uncertain[:-1]])
        self._rows: Any = slice(None) if len(rows) == len(person) else rows
        self._missing = missing[rows]

    def __call__(
        self, values: Array, steps: Steps, errors: Array
    ) -> tuple[float, Callable[[], tuple[Array, Steps, Array]]]:
        """−2LL, and a function for its gradient by each argument. Missing `values` may be any number."""
        phi, rows = steps.phi, self._rows
        precision, total = invert(steps.covariance)
        residual = -steps.shift
        residual[..., 0] += values - np.einsum("nij,nj->ni", phi, _previous(values))
        squares = np.zeros((len(values), *[residual.shape[-1]] * 2))

        cells = None
        if len(self._missing):
            scale = np.where(self._missing, 1, np.sqrt(errors) * self._noisy)
            cells = _Cells(phi[rows], precision[rows], residual[rows], scale, ~self._missing)
            residual[rows] += cells.offset - phi[rows] @ _previous(cells.offset)
            squares[rows] = cells.squares
            total += cells.solved.log_determinant
        weighted = precision @ residual
        squares += residual.mT @ weighted
        moments, rest = _integrate_effects(np.add.reduceat(squares, self._firsts))

        def gradient() -> tuple[Array, Steps, Array]:
            row_moments = moments.take(self._person, axis=0)
            pull = weighted @ row_moments
            of_covariance = precision - pull @ transposed(weighted)
            of_phi = np.einsum("ni,nj->nij", pull[..., 0], _previous(values))
            of_errors = np.zeros_like(errors)
            if cells is not None:
                of_spread, with_previous = cells.spread()
                of_covariance[rows] -= of_spread
                of_phi[rows] += with_previous + pull[rows] @ transposed(_previous(cells.offset))
                if self._noisy:
                    of_errors = cells.shortfall(row_moments) / errors
            of_values = 2 * (pull[..., 0] - _next(np.einsum("nij,ni->nj", phi, pull[..., 0])))
            return of_values, Steps(-2 * of_phi, -2 * pull, (of_covariance + of_covariance.mT) / 2), of_errors

        return self._constant + total + rest, gradient


class _Cells:
    """The posterior of the ε, given ξ. A row whose predecessor is left out has no ε there to depend on."""

    def __init__(
        self, phi: Array, precision: Array, residual: Array, scale: Array, measured: NDArray[np.bool_]
    ) -> None:
        self._phi, self._precision, self._measured = phi, precision, measured
        self._square = np.einsum("ni,nj->nij", scale, scale)
        self._lagged = np.einsum("ni,nj->nij", scale, _previous(scale))
        link, weighted = precision @ phi, precision @ residual
        diagonal = (precision + _next(phi.mT @ link)) * self._square
        np.einsum("nii->ni", diagonal)[...] += measured
        right = (_next(phi.mT @ weighted) - weighted) * scale[..., None]
        self.solved: Solved = solve_tridiagonal(diagonal, -link * self._lagged, right)
        self.offset = self.solved.solution * scale[..., None]
        self.squares = self.solved.solution.mT @ (self.solved.solution * measured[..., None])

    def spread(self) -> tuple[Array, Array]:
        """W·Cov(r)·W and W·Cov(r, previous state), for each row's residual r and precision W."""
        own, lagged = self.solved.diagonal * self._square, self.solved.lower * self._lagged
        with_previous = lagged - self._phi @ _previous(own)
        of_residual = own - self._phi @ transposed(lagged) - with_previous @ transposed(self._phi)
        return self._precision @ of_residual @ self._precision, self._precision @ with_previous

    def shortfall(self, moments: Array) -> Array:
        """Σ (1 − E ε²) over each variable's measured cells."""
        means = self.solved.solution
        squares = np.einsum("nii->ni", self.solved.diagonal) + np.einsum(
            "nik,nik->ni", means @ moments, means
        )
        return np.einsum("ni,ni->i", 1 - squares, self._measured)


def _integrate_effects(squares: Array) -> tuple[Array, float]:
    """From each person's quadratic form in (1, ξ): the posterior moments of (1, ξ), and their part of −2LL."""
    effects = squares.shape[-1] - 1
    if not effects:
        return np.ones_like(squares), float(squares.sum())
    covariance, log_determinant = invert(squares[:, 1:, 1:] + np.eye(effects))
    means = np.concatenate([np.ones((len(squares), 1, 1)), -covariance @ squares[:, 1:, :1]], axis=1)
    moments = means * means.mT
    # The whole form, as an error in the means then counts only to second order.
    least = np.vdot(squares, moments) + np.square(means[:, 1:]).sum()
    moments[:, 1:, 1:] += covariance
    return moments, log_determinant + float(least)


def _previous(rows: Array) -> Array:
    return np.concatenate([np.zeros_like(rows[:1]), rows[:-1]])


def _next(rows: Array) -> Array:
    return np.concatenate([rows[1:], np.zeros_like(rows[:1])])
