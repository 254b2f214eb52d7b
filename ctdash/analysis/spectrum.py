"""Eigenvalues, without the false oscillation and false growth that rounding adds.

Rounding splits an eigenvalue that is repeated k times into a ring of radius about 1e-16^(1/k), although
the ring's centre stays accurate. So feedback loops are solved apart, rings are put back together, and a
part that is smaller than its own rounding error is 0.
"""

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.transition import reachable
from ctdash.model import Array

Complex = NDArray[np.complex128]

# The relative error allowed for in each entry of the drift matrix.
_ENTRY_ERROR = 256 * np.finfo(float).eps
# Error estimates fail for repeated eigenvalues. This share of the matrix's norm bounds them.
_LARGEST_ERROR = 1e-11


def eigenvalues(drift: Array) -> Complex:
    """The eigenvalues of one matrix, largest real part first."""
    values = np.diag(drift).astype(complex)
    for loop in _groups(drift):
        if len(loop) > 1:
            values[loop] = _loop_eigenvalues(_balanced(drift[loop][:, loop]))
    return values[np.lexsort((-values.imag, np.abs(values.imag), -values.real))] + 0.0


def _groups(links: np.ndarray) -> list[np.ndarray]:
    """The sets of positions that all reach each other."""
    paths = reachable(links)
    first = (paths * paths.T).argmax(axis=1)
    return [np.flatnonzero(first == leader) for leader in set(first.tolist())]


def _balanced(block: Array) -> Array:
    """The same system in units that bring its cross-effects closest to one size, if that shrinks them."""
    linked = block != 0
    logs = np.log2(np.abs(block), where=linked, out=np.zeros_like(block))
    degrees = linked.astype(float) + linked.T
    # Least squares on the logarithms. Adding 1 fixes the common factor, which is otherwise free.
    units = np.linalg.solve(np.diag(degrees.sum(axis=0)) - degrees + 1, (logs - logs.T).sum(axis=1))
    powers_of_two = np.rint(units).astype(int)
    with np.errstate(over="ignore"):
        balanced = np.ldexp(block, powers_of_two - powers_of_two[:, None])
        return balanced if np.abs(balanced).sum() < np.abs(block).sum() else block


def _loop_eigenvalues(block: Array) -> Complex:
    found, vectors = np.linalg.eig(block)
    values, norm = found.astype(complex), float(np.abs(block).sum(axis=1).max())
    errors = _errors(block, found, vectors)
    bounded = np.minimum(errors, _LARGEST_ERROR * norm)
    real_errors, imaginary_errors = bounded, np.where(np.isfinite(errors), errors, bounded)
    gaps = np.abs(values - values[:, None])
    confusable = gaps <= np.minimum(errors, errors[:, None])
    if np.count_nonzero(confusable) > len(values):
        for ring in _rings(values / norm, np.where(confusable, gaps, np.inf), np.inf):
            values[ring] = values[ring].mean()
            real_errors[ring] = imaginary_errors[ring] = bounded[ring].max()
    values.real[np.abs(values.real) <= real_errors] = 0
    values.imag[np.abs(values.imag) <= imaginary_errors] = 0
    return values


def _errors(block: Array, values: np.ndarray, right: np.ndarray) -> Array:
    """How far rounding can have moved each eigenvalue. Taken entry by entry, so units do not matter."""
    try:
        left = np.linalg.inv(right).T
    except np.linalg.LinAlgError:
        return np.full(len(values), np.inf)
    with np.errstate(over="ignore", invalid="ignore"):
        from_solver = np.abs((left * (block @ right - right * values)).sum(axis=0))
        from_entries = (np.abs(left) * (np.abs(block) @ np.abs(right))).sum(axis=0)
        # Neighbours on a ring are up to 2π first-order errors apart; the rest of the factor is margin.
        return np.fmin(32 * from_solver + _ENTRY_ERROR * from_entries, np.inf)


def _rings(values: Complex, gaps: Array, widest: float) -> list[np.ndarray]:
    """The sets of eigenvalues, linked by gaps below `widest`, that are one repeated eigenvalue."""
    rings = []
    for group in _groups(gaps < widest):
        if len(group) == 1:
            continue
        # Around a repeated eigenvalue, the offsets' powers sum to 0 however wide the ring is.
        offsets = values[group] - values[group].mean()
        sums = np.vander(offsets, len(group) + 1)[:, :-1].sum(axis=0)
        if np.abs(sums).max() <= _LARGEST_ERROR:
            rings.append(group)
        else:
            inner = gaps[group][:, group]
            narrower = 0.8 * inner[inner < widest].max()
            rings += [group[ring] for ring in _rings(values[group], inner, narrower)]
    return rings
