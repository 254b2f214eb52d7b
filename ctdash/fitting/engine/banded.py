"""Symmetric matrices in bulk: stacks of small ones, and one that is block-tridiagonal."""

from typing import NamedTuple

import numpy as np

from ctdash.analysis.transition import chunks
from ctdash.fitting.engine.transitions import transposed
from ctdash.model import Array

# Up to this many matrices, LAPACK is quicker than a sweep.
_FEW = 24


def invert(stack: Array, positive: int | None = None) -> tuple[Array, float]:
    """The inverses, and the sum of log |det|.

    Raises LinAlgError unless each is positive definite, apart from a border past the first `positive` rows.
    """
    positive = positive or stack.shape[-1]
    if len(stack) <= _FEW:
        np.linalg.cholesky(stack[:, :positive, :positive])
        return np.asarray(np.linalg.inv(stack), float), float(np.linalg.slogdet(stack).logabsdet.sum())
    inverses, log_determinant = np.empty(stack.shape), 0.0
    for part in chunks(len(stack), 2 * stack[0].size):
        swept = stack[part].transpose(1, 2, 0).copy()
        log_determinant += _sweep(swept, positive)
        np.negative(swept.transpose(2, 0, 1), out=inverses[part])
    return inverses, log_determinant


def _sweep(matrices: Array, positive: int) -> float:
    """Turn (p, p, n) into minus its inverses, all n at once: LAPACK spends its time on the n calls."""
    pivots = np.empty(matrices.shape[1:])
    for k, pivot in enumerate(pivots):
        pivot[:] = matrices[k, k]
        if k < positive and not pivot.min() > 0:
            raise np.linalg.LinAlgError
        row = matrices[k] / pivot
        matrices -= matrices[k][:, None] * row
        matrices[k] = matrices[:, k] = row
        matrices[k, k] = -1 / pivot
    return float(np.log(np.abs(pivots)).sum())


class Solved(NamedTuple):
    """K⁻¹·right, the blocks [t, t] and [t, t − 1] of K⁻¹, and log |det K|."""

    solution: Array
    diagonal: Array
    lower: Array
    log_determinant: float


def solve_tridiagonal(diagonal: Array, lower: Array, right: Array, positive: int) -> Solved:
    """K has the blocks `diagonal` at [t, t] and `lower` at [t, t − 1]; lower[0] is 0.

    Cyclic reduction eliminates every other block at once, so there is no loop over the rows. Unlike a
    banded Cholesky factor, it also yields the blocks of the inverse that the gradient needs.
    """
    n, p, _ = diagonal.shape
    if n == 1:
        inverses, log_determinant = invert(diagonal, positive)
        return Solved(inverses @ right, inverses, lower, log_determinant)
    n_gone, n_kept = (n + 1) // 2, n // 2
    before, after, pair, rest = slice(p), slice(p, 2 * p), slice(2 * p), slice(2 * p, None)

    # Each even block's links to the odd ones before and after it, and its right-hand side.
    links = np.zeros((n_gone, p, 2 * p + right.shape[-1]))
    links[..., before], links[:n_kept, :, after], links[..., rest] = lower[::2], lower[1::2].mT, right[::2]
    inverses, log_determinant = invert(diagonal[::2], positive)
    gains = inverses @ links
    taken = links[..., pair].mT @ gains
    kept_diagonal = diagonal[1::2] - taken[:n_kept, after, after]
    kept_right = right[1::2] - taken[:n_kept, after, rest]
    kept_diagonal[: n_gone - 1] -= taken[1:, before, before]
    kept_right[: n_gone - 1] -= taken[1:, before, rest]
    kept = solve_tridiagonal(kept_diagonal, -taken[:n_kept, after, before], kept_right, positive)

    # The inverse and the solution at each even block's two neighbours.
    around = np.zeros_like(taken)
    around[1:, before, before], around[1:, before, rest] = (
        kept.diagonal[: n_gone - 1],
        kept.solution[: n_gone - 1],
    )
    around[:n_kept, after, after], around[:n_kept, after, rest] = kept.diagonal, kept.solution
    around[:n_kept, after, before], around[:n_kept, before, after] = kept.lower, kept.lower.mT
    passed = gains[..., pair] @ around
    solved = Solved(
        np.empty(right.shape),
        np.empty((n, p, p)),
        np.empty((n, p, p)),
        log_determinant + kept.log_determinant,
    )
    solved.solution[::2], solved.solution[1::2] = gains[..., rest] - passed[..., rest], kept.solution
    solved.diagonal[::2] = inverses + passed[..., pair] @ transposed(gains[..., pair])
    solved.diagonal[1::2] = kept.diagonal
    solved.lower[::2], solved.lower[1::2] = -passed[..., before], -passed[:n_kept, :, after].mT
    return solved
