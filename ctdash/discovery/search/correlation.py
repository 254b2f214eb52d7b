"""Linear tests from one correlation matrix: Fisher's z, and Wilks' Λ where a category has several columns.

With complete data, the errors of the correlations largely cancel in a partial correlation. When each comes
from different rows they do not, and a plain test finds false links. So such a test counts fewer rows.
"""

import numpy as np

from ctdash.discovery.inputs import WideData
from ctdash.discovery.search.batches import Indices, batches, groups, log_chi_square_tail
from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_TESTED_COLUMNS

# A column with a smaller share of its variance left is determined by the others.
_NO_VARIANCE = 1e-10
_CELLS_AT_ONCE = 2_000_000


class LinearTests:
    """A category enters as one indicator column for each of its levels but the first."""

    def __init__(self, data: WideData, levels: Indices) -> None:
        self._widths = np.maximum(levels - 1, 1)
        self._starts = np.cumsum(self._widths) - self._widths
        if self._widths.sum() > MAX_TESTED_COLUMNS:
            raise InputError(
                f"The variables and their categories make {self._widths.sum():,} columns, and the most is "
                f"{MAX_TESTED_COLUMNS:,}. Leave some out, merge categories, or mark ordered ones as ordinal."
            )
        self._owners = np.repeat(np.arange(len(levels)), self._widths)
        self._n_rows = len(data.values)
        self._matrix, self._pair_rows = _pairwise_correlations(data, self._owners, self._starts)

    def log_p_values(self, variables: Indices) -> Array:
        """For variables[(*given, x, y), test]."""
        log_p = np.empty(variables.shape[1])
        if len(self._matrix) == len(self._widths):
            alike = [([len(variables) - 2, 1, 1], np.arange(len(log_p)))]
        else:
            widths = self._widths[variables]
            alike = list(groups(np.vstack([widths[:-2].sum(axis=0), widths[-2:]])))
        for (n_given, n_x, n_y), tests in alike:
            for batch in batches(tests, (n_given + n_x + n_y) ** 2):
                log_p[batch] = self._test(variables[:, batch], n_given, n_x, n_y)
        return log_p

    def _test(self, variables: Indices, n_given: int, n_x: int, n_y: int) -> Array:
        columns = self._columns(variables)
        matrices = _submatrices(self._matrix, columns)
        pivots, given_rank = _partial_out(matrices, n_given)
        partial = matrices[n_given:, n_given:]
        n_rows = np.full(columns.shape[1], float(self._n_rows))
        worth = np.ones(len(n_rows))
        if self._pair_rows is not None:
            pair_rows = _submatrices(self._pair_rows, self._owners[columns])
            n_rows = pair_rows.min(axis=(0, 1))
            if n_given and n_x == n_y == 1:
                x_weights, y_weights = _residual_weights(matrices, pivots)
                effective = effective_rows(
                    _submatrices(self._matrix, columns), x_weights, y_weights, pair_rows
                )
                worth = np.minimum(effective / n_rows.clip(1), 1)
        spare = (n_rows - given_rank - n_x - n_y - 1).clip(0)
        log_p = _fisher(partial, spare * worth) if n_x == n_y == 1 else _wilks(partial, n_x, spare)
        # Too few rows show no link; nor can they show that a set separates one.
        return np.where(spare > 0, log_p, -np.inf if n_given else 0.0)

    def _columns(self, variables: Indices) -> Indices:
        """[column, test], where every test has as many."""
        if len(self._matrix) == len(self._widths):
            return variables
        flat = variables.T.ravel()
        widths = self._widths[flat]
        columns = np.repeat(self._starts[flat] - np.cumsum(widths) + widths, widths) + np.arange(widths.sum())
        return np.ascontiguousarray(columns.reshape(variables.shape[1], -1).T)


def _submatrices(matrix: Array, columns: Indices) -> Array:
    return matrix.take(columns[:, None] * len(matrix) + columns)


def _partial_out(matrices: Array, count: int) -> tuple[Array, Indices]:
    """Regress the first `count` columns out of the others, in place, in matrices[row, column, test].

    Returns their pivots and their rank. A column that adds nothing is passed over, with an infinite pivot.
    """
    pivots = np.empty((count, matrices.shape[-1]))
    for k in range(count):
        pivots[k] = np.where(matrices[k, k] > _NO_VARIANCE, matrices[k, k], np.inf)
        row = matrices[k, k + 1 :]
        matrices[k + 1 :, k + 1 :] -= (row / pivots[k])[:, None] * row
    return pivots, np.isfinite(pivots).sum(axis=0)


def _residual_weights(reduced: Array, pivots: Array) -> Array:
    """[(x, y), column, test]: each one's residual as a sum of columns, from what `_partial_out` left."""
    weights = np.zeros((2, *reduced.shape[1:]))
    weights[0, -2] = weights[1, -1] = 1
    for k in reversed(range(len(pivots))):
        weights[:, k] = -(weights[:, k + 1 :] * reduced[k, k + 1 :]).sum(axis=1) / pivots[k]
    return weights


def _fisher(partial: Array, spare: Array) -> Array:
    from scipy.special import log_ndtr

    varies = np.minimum(partial[0, 0], partial[1, 1]) > _NO_VARIANCE
    r = np.abs(partial[0, 1]) / np.sqrt(np.where(varies, partial[0, 0] * partial[1, 1], np.inf))
    return np.log(2) + log_ndtr(-np.arctanh(np.minimum(r, 1 - _NO_VARIANCE)) * np.sqrt(spare))


def _wilks(partial: Array, n_x: int, spare: Array) -> Array:
    """Bartlett's χ² for the share of y's generalised variance that x leaves unexplained."""
    n_y = len(partial) - n_x
    before, y_rank = _partial_out(partial[n_x:, n_x:].copy(), n_y)
    _, x_rank = _partial_out(partial, n_x)
    after, _ = _partial_out(partial[n_x:, n_x:], n_y)
    after[np.isinf(after)] = _NO_VARIANCE
    log_lambda = np.log(np.where(np.isinf(before), 1, after / before)).sum(axis=0)
    return log_chi_square_tail(-(spare + (n_x + n_y - 1) / 2) * log_lambda, x_rank * y_rank)


def _pairwise_correlations(data: WideData, owner: Indices, starts: Indices) -> tuple[Array, Array | None]:
    """Each from the rows that have both columns; and, if any value is missing, each pair's number of rows."""
    indicator = data.categorical[owner]
    level = (np.arange(len(owner)) - starts[owner] + 1)[indicator]
    # On a scale from 0 to 1, sums of squares cannot overflow, and a large mean costs no digits.
    lowest = np.fmin.reduce(data.values, axis=0)
    span = np.fmax.reduce(data.values, axis=0) - lowest
    offset = np.where(indicator, 0, lowest[owner])
    scale = np.where(indicator | ~(span[owner] > 0), 1, span[owner])
    gaps = bool(np.isnan(data.values).any())

    products = np.zeros((len(owner), len(owner)))
    # Without gaps, one column of totals serves every pair.
    sums, squares = np.zeros((2, len(owner), len(starts) if gaps else 1))
    rows = np.zeros((sums.shape[1], sums.shape[1]))
    step = max(1, _CELLS_AT_ONCE // len(owner))
    for start in range(0, len(data.values), step):
        values = data.values[start : start + step]
        block = values[:, owner] if indicator.any() else values.copy(order="K")
        block[:, indicator] = block[:, indicator] == level
        block -= offset
        block /= scale
        present = (~np.isnan(values)).astype(float) if gaps else np.ones((len(values), 1))
        if gaps:
            block[np.isnan(block)] = 0
        products += block.T @ block
        sums += block.T @ present
        squares += np.square(block, out=block).T @ present
        rows += present.T @ present

    pair_rows = rows if gaps else None
    if gaps:
        sums, squares, rows = sums[:, owner], squares[:, owner], rows[np.ix_(owner, owner)]
    means = sums / rows.clip(1)
    spread = squares - sums * means
    spread = np.sqrt(np.where(spread > _NO_VARIANCE * squares, spread, np.inf))
    products -= sums * means.T
    products /= spread * spread.T
    return products.clip(-1, 1, out=products), pair_rows


def effective_rows(correlations: Array, x_weights: Array, y_weights: Array, pair_rows: Array) -> Array:
    """By the delta method, for normal data in which x and y are independent given the rest.

    Args:
        correlations: [column, column, test].
        x_weights: [column, test], the combination of columns that is x's residual; likewise for y.
        pair_rows: [column, column, test], the rows that have both.
    """
    size = len(correlations)
    own_rows = pair_rows[np.arange(size), np.arange(size)]
    # The odds that a column is missing where another is present: 0 if they only go missing together.
    odds = (own_rows / pair_rows.clip(1) - 1).sum(axis=1).clip(0) / (size - 1)
    slopes = x_weights[:, None] * y_weights + y_weights[:, None] * x_weights
    slopes[np.arange(size), np.arange(size)] = 0
    unexplained = (slopes * (1 - correlations**2)) ** 2
    extra = (odds * _variance_through_each_column(correlations, slopes)).sum(axis=0)
    extra += np.einsum("it,ijt,jt->t", odds, unexplained, odds) / 2
    x_variance, y_variance = (np.einsum("it,ijt,jt->t", w, correlations, w) for w in (x_weights, y_weights))
    complete = (x_variance * y_variance).clip(np.finfo(float).eps)
    return (own_rows * (1 + odds)).mean(axis=0) * complete / (complete + extra.clip(0))


def _variance_through_each_column(correlations: Array, slopes: Array) -> Array:
    """For each v, the variance of Σⱼ slope[v, j]·(zᵥzⱼ − r[v, j]·(zᵥ² + zⱼ²) / 2), for standard normal z."""
    size = len(correlations)
    on_squares = slopes * correlations / 2
    half_total = on_squares.sum(axis=1)
    on_squares[np.arange(size), np.arange(size)] = half_total
    covariances = np.einsum("vjt,jkt->vkt", slopes, correlations)
    square_covariances = np.einsum("vjt,jkt->vkt", on_squares, correlations**2)
    terms = covariances * (slopes - 4 * on_squares * correlations) + 2 * square_covariances * on_squares
    return terms.sum(axis=1) + 4 * half_total**2
