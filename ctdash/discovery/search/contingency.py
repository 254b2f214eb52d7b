"""The G² test for categories, on the rows where all of a test's variables are present."""

import numpy as np
from numpy.typing import NDArray

from ctdash.discovery.inputs import WideData
from ctdash.discovery.search.batches import Indices, batches, groups, log_chi_square_tail
from ctdash.model import Array

# In a thinner table, G² is far from its χ² distribution.
_ROWS_PER_CELL = 4
# A code past the end of any table, so that its row falls outside.
_MISSING = 2**30


class Tables:
    """Methods take variables[(*given, x, y), test]."""

    def __init__(self, data: WideData) -> None:
        columns = np.flatnonzero(data.categorical)
        self._n_rows = len(data.values)
        self._slot = np.cumsum(data.categorical) - 1
        self.levels = np.zeros(len(data.names), dtype=np.intp)
        self._codes = np.empty((len(columns), self._n_rows), dtype=np.int32)
        for slot, column in enumerate(columns):
            values = data.values[:, column]
            self.levels[column] = np.nanmax(values, initial=0) + 1
            self._codes[slot] = np.nan_to_num(values, nan=_MISSING)
        self._count_log_count = np.arange(self._n_rows + 1) * np.log(np.arange(self._n_rows + 1).clip(1))

    def can_fill(self, variables: Indices) -> NDArray[np.bool_]:
        return self.levels[variables].prod(axis=0, dtype=float) * _ROWS_PER_CELL <= self._n_rows

    def log_p_values(self, variables: Indices) -> Array:
        statistic, freedom = np.empty((2, variables.shape[1]))
        levels = self.levels[variables]
        for shape, alike in groups(np.vstack([levels[:-2].prod(axis=0), levels[-2:]])):
            # Sorted, so that tests which differ only in y meet, and share their cells.
            alike = alike[np.lexsort(variables[:-1, alike])]
            for batch in batches(alike, int(np.prod(shape))):
                statistic[batch], freedom[batch] = self._g_squared(self._counts(variables[:, batch], shape))
        return log_chi_square_tail(statistic, freedom)

    def _counts(self, variables: Indices, shape: list[int]) -> Indices:
        """[stratum, x, y, test]."""
        size = int(np.prod(shape))
        counts = np.empty((variables.shape[1], size), dtype=np.intp)
        for shared, tests in groups(variables[:-1]):
            cell = np.zeros(self._n_rows, dtype=np.intp)
            for variable in shared:
                cell = np.minimum(cell * self.levels[variable] + self._codes[self._slot[variable]], size)
            cell *= shape[-1]
            for batch in batches(tests, self._n_rows):
                cells = self._codes[self._slot[variables[-1, batch]]] + cell
                np.minimum(cells, size, out=cells)
                cells += np.arange(len(batch))[:, None] * (size + 1)
                tallies = np.bincount(cells.ravel(), minlength=len(batch) * (size + 1))
                counts[batch] = tallies.reshape(len(batch), -1)[:, :size]
        return np.ascontiguousarray(counts.T).reshape(*shape, -1)

    def _g_squared(self, counts: Indices) -> tuple[Array, Array]:
        """The statistic, and degrees of freedom from each stratum's non-empty rows and columns."""
        rows, columns = counts.sum(axis=2), counts.sum(axis=1)
        cell_term, row_term, column_term, stratum_term = (
            self._count_log_count[part].reshape(-1, counts.shape[-1]).sum(axis=0)
            for part in (counts, rows, columns, rows.sum(axis=1))
        )
        free_rows, free_columns = (((margin > 0).sum(axis=1) - 1).clip(0) for margin in (rows, columns))
        statistic = 2 * (cell_term - row_term - column_term + stratum_term)
        return statistic, (free_rows * free_columns).sum(axis=0)
