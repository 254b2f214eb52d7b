"""The Fisher information of a stationary model, from a Kalman filter and its derivatives.

With forecast errors v and their covariance F, it is Σ dvᵀ·F⁻¹·dv + tr(F⁻¹·dF·F⁻¹·dF) / 2 over the rows. Unlike
the observed Hessian it is never indefinite, and it costs a few gradients, not one for each parameter.

The filter's state is the deviation from the person's level, followed by that level if persons differ in it.
Derivatives have the parameter as their last axis but one, so that each product is a single large one.
They are kept in single precision, which is ample for a curvature and twice as fast.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ctdash.analysis.transition import chunks, lagged
from ctdash.fitting.engine.layout import Parts
from ctdash.fitting.engine.problem import Problem

_DIFFERENCE = 1e-6
# Added to the diagonal, as a share of it, so that rounding cannot make the sum indefinite.
_ROUNDING = 1e-5
# Intervals are rounded to steps of this ratio. The information hardly changes, and few Φ remain.
_LOG_STEP = 0.2
# Of many persons, a sample with about this many rows stands for all.
_ENOUGH_ROWS = 3000
_NUMBERS_AT_ONCE = 2**24


class _Space(NamedTuple):
    settled: np.ndarray
    errors: np.ndarray
    level: np.ndarray
    course: np.ndarray
    first_mean: np.ndarray
    first_covariance: np.ndarray


def information(problem: Problem, vector: np.ndarray, tick: Callable[[], None]) -> np.ndarray:
    """Half the expected Hessian of −2LL. `tick` is called now and then, and may raise."""
    size, p = len(vector), problem.values.shape[1]
    parts = problem.layout.parts(vector + np.eye(size + 1, size, -1) * _DIFFERENCE)
    base, slopes = (_Space(*each) for each in zip(*map(_and_slopes, _space(parts)), strict=True))
    gaps = np.where(problem.timeline.fresh, 1, problem.timeline.elapsed / problem.units.time_scale)
    logs, which = np.unique(np.rint(np.log(gaps) / _LOG_STEP), return_inverse=True)
    phis, phi_slopes = _lagged_and_slopes(parts["drift"], np.exp(_LOG_STEP * logs))
    residuals = problem.values - base.level[:, 0] - problem.terms @ base.course.T

    persons = np.split(np.arange(len(gaps)), np.flatnonzero(problem.timeline.fresh)[1:])
    persons = persons[:: max(min(len(gaps) // _ENOUGH_ROWS, len(persons) // 20), 1)]
    total, waiting = np.zeros((size, size)), []
    for rows in persons:
        state = _State(base, slopes, p)
        for row in rows:
            if row != rows[0]:
                state.move(phis[which[row]], phi_slopes[which[row]])
            waiting += state.measure(
                residuals[row], slopes.level[..., 0] + slopes.course @ problem.terms[row]
            )
            if len(waiting) * waiting[-1].size > _NUMBERS_AT_ONCE or row == persons[-1][-1]:
                scores, waiting = np.concatenate(waiting, dtype=np.float32), []
                total += scores.T @ scores
                tick()
    total.flat[:: size + 1] *= 1 + _ROUNDING
    strains = (parts["strain"][1:] - parts["strain"][0]) / _DIFFERENCE
    return total * len(gaps) / sum(map(len, persons)) + strains @ strains.T


def _space(parts: Parts) -> _Space:
    """Each part is a stack of matrices."""
    levels, start = parts["levels"], parts["initial"] - parts["levels"]
    p, traits = levels.shape[1], levels.shape[2] - 1
    both = np.concatenate([start, levels[:, :traits] * (np.arange(1 + traits) > 0)], axis=1)
    first, settled = both[..., 1:] @ both[..., 1:].mT, np.zeros((len(levels), p + traits, p + traits))
    first[:, :p, :p] += parts["initial_covariance"]
    settled[:, :p, :p] = parts["settled"]
    return _Space(settled, parts["errors"], levels[..., :1], parts["course"].mT, both[..., :1], first)


def _and_slopes(stack: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first matrix, and the others' differences from it as derivatives [row, parameter, column]."""
    slopes = (stack[1:] - stack[0]).swapaxes(0, 1) / _DIFFERENCE
    return stack[0], np.ascontiguousarray(slopes, np.float32)


def _lagged_and_slopes(drifts: np.ndarray, dts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The same for Φ at each of `dts`."""
    p, phis = drifts.shape[-1], lagged(drifts[0], dts)
    slopes = np.zeros((len(dts), p, len(drifts) - 1, p), np.float32)
    moved = np.flatnonzero((drifts[1:] != drifts[0]).any(axis=(1, 2)))
    for part in chunks(len(moved), phis.size):
        changes = lagged(drifts[1 + moved[part]], dts) - phis
        slopes[:, :, moved[part]] = changes.transpose(1, 2, 0, 3) / _DIFFERENCE
    return phis, slopes


def _left(matrix: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    product = matrix.astype(np.float32) @ slopes.reshape(len(slopes), -1)
    return product.reshape(len(matrix), *slopes.shape[1:])


def _right(slopes: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    product = slopes.reshape(-1, len(matrix)) @ matrix.astype(np.float32)
    return product.reshape(*slopes.shape[:2], *matrix.shape[1:])


class _State:
    """The mean and the covariance of one person's state, and their derivatives."""

    def __init__(self, base: _Space, slopes: _Space, p: int) -> None:
        self._base, self._slopes, self._p = base, slopes, p
        self._mean, self._of_mean = base.first_mean[:, 0], slopes.first_mean[..., 0]
        self._covariance, self._of_covariance = base.first_covariance, slopes.first_covariance
        self._identity = np.eye(len(self._mean))
        self._loadings = np.tile(self._identity[:p, :p], len(self._mean) // p)
        self._upper = np.triu_indices(p)
        self._weights = np.where(np.equal(*self._upper), np.sqrt(0.5), 1).astype(np.float32)[:, None]

    def move(self, phi: np.ndarray, of_phi: np.ndarray) -> None:
        p, move = self._p, self._identity.copy()
        move[:p, :p] = phi
        known = (self._covariance - self._base.settled) @ move.T
        self._of_mean = move @ self._of_mean
        self._of_mean[:p] += _right(of_phi, self._mean[:p])
        # Half of the derivative of Φ·(P − Γ)·Φᵀ, whose other half is its transpose.
        half = _right(_left(move, self._of_covariance - self._slopes.settled), move.T / 2)
        half[:p] += _right(of_phi, known[:p])
        self._of_covariance = half + half.transpose(2, 1, 0) + self._slopes.settled
        self._mean, self._covariance = move @ self._mean, move @ known + self._base.settled

    def measure(self, residual: np.ndarray, of_level: np.ndarray) -> list[np.ndarray]:
        """Take in one row. Returns [anything, parameter] arrays, whose squares sum to its information."""
        seen, loadings = ~np.isnan(residual), self._loadings
        spread = loadings @ self._covariance @ loadings.T + self._base.errors
        root = np.linalg.cholesky(
            np.where(np.outer(seen, seen), spread, self._identity[: self._p, : self._p])
        )
        whiten = np.linalg.inv(root) * seen
        precision = whiten.T @ whiten
        gain = self._covariance @ loadings.T @ precision
        error = np.where(seen, residual - loadings @ self._mean, 0)
        pull, kept = precision @ error, self._identity - gain @ loadings

        alone = len(loadings) == len(kept)
        with_row = self._of_covariance if alone else _right(self._of_covariance, loadings.T)
        of_spread = (with_row if alone else _left(loadings, with_row)) + self._slopes.errors
        of_forecast = loadings @ self._of_mean + of_level
        whitened = _right(_left(whiten, of_spread), whiten.T)
        # With K = P·Hᵀ·F⁻¹, the gain changes by (dP·Hᵀ − K·dF)·F⁻¹, and P by dP − dP·Hᵀ·Kᵀ − that·H·P.
        gained = _left(gain, of_spread)
        self._of_mean = self._of_mean - gain @ of_forecast + _right(with_row - gained, pull)
        half = _right(gained / 2 - with_row, gain.T)
        self._of_covariance = self._of_covariance + half + half.transpose(2, 1, 0)
        after = kept @ self._covariance
        self._mean, self._covariance = self._mean + gain @ error, (after + after.T) / 2
        return [whiten @ of_forecast, whitened[self._upper[0], :, self._upper[1]] * self._weights]
