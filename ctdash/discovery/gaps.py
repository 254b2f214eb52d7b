"""How many complete rows a partial correlation is worth, when it comes from pairwise correlations.

With complete data, the errors of the correlations largely cancel in a partial correlation. When each comes
from different rows they do not, and among strongly correlated variables a plain test finds false links.
"""

import numpy as np

from ctdash.model import Array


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
