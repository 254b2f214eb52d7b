"""Draws of the drift matrix: one row per draw, and one column per cell."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice, pairwise
from math import isqrt
from typing import Any

import numpy as np

from ctdash.analysis.conversions import looks_lagged
from ctdash.model import Array, InputError
from ctdash.model.arrays import as_array, as_finite
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.model import as_draws, as_names
from ctdash.model.numbers import to_number
from ctdash.readers.formats.block import read_block
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.table import Table
from ctdash.readers.models.parameters import DRIFT_PREFIX, Cell, indexed_cell, named_cell, variables_in
from ctdash.readers.models.reading import Reading

_LINES_BEFORE_NUMBERS = 30
_COUNTED = re.compile(r"[XV]\d{1,6}", re.IGNORECASE)
_FEWEST_UNLABELLED = 10
# In raw data, even if centred, far fewer of a column's values are negative.
_NEGATIVE_SHARE = 0.9


@dataclass(frozen=True)
class _Header:
    """`columns` has each cell's column, row by row. `is_sure` says that the labels name the drift."""

    columns: list[int]
    is_sure: bool
    variables: list[str] | None = None


def draws_reading(array: Any, variables: Iterable[str] | None = None) -> Reading:
    """From [draw, outcome, predictor]. Their mean is the drift, and their SD its standard error."""
    values = array if isinstance(array, np.ndarray) else as_array(array, "The set of draws")
    p = values.shape[-1] if values.ndim else 0
    if not 1 <= p <= MAX_VARIABLES or values.shape[1:] != (p, p):
        raise InputError(
            f"Draws must be an array [draw, row, column] of at most {MAX_VARIABLES} variables, "
            f"but this one has shape {values.shape}."
        )
    draws = as_draws(values, p)
    mean = as_finite(draws.mean(axis=0), "The mean of the draws", (p, p))
    return Reading(
        mean,
        None if variables is None else as_names(variables, p),
        draws=draws,
        drift_se=draws.std(axis=0, ddof=1),
        is_drift=not looks_lagged(mean),
        format="draws of the drift matrix",
    )


def read_draws(table: Table) -> Reading | None:
    """None if the table is something else, such as a square matrix or raw data with named columns."""
    top = (row for row in islice(table.rows(), _LINES_BEFORE_NUMBERS) if any(map(str.strip, row.cells)))
    for above, first in pairwise(top):
        if 2 * sum(to_number(cell) is not None for cell in first.cells[:40]) < sum(
            map(bool, first.cells[:40])
        ):
            continue
        if (header := _header(above, first)) is not None:
            return _read(table, header, first)
        if len(first.cells) > 3 and sum(to_number(cell) is not None for cell in above.cells[:40]) > 3:
            break
    return None


def _read(table: Table, header: _Header, first: Row) -> Reading | None:
    width = len(header.columns)
    if not header.is_sure:
        below = (row for row in table.rows() if row.line >= first.line and any(row.cells))
        if len(list(islice(below, _FEWEST_UNLABELLED))) < _FEWEST_UNLABELLED:
            return None
    values = read_block(table, first, header.columns)
    draws = values.reshape(-1, isqrt(width), isqrt(width))
    if header.is_sure and _is_covariance(first, header, values):
        raise InputError(
            "This is a covariance of the estimates, not a model. Open the model, and add this as a second file "
            "(--covariance FILE)."
        )
    if not header.is_sure:
        # As many draws as cells make a square too, but not one with a drift's negative diagonal.
        is_square = abs(len(values) - width) <= 1
        if is_square and (not _decays(draws) or (np.diag(values[:, np.argsort(header.columns)]) < 0).all()):
            return None
        if not _decays(draws):
            raise InputError(
                "This looks like raw data, not a model: as draws of a drift matrix, its auto-effects would not "
                "be negative. If they are draws, name the columns DRIFT[1,1], DRIFT[2,1] and so on."
            )
    return draws_reading(draws, header.variables)


def _is_covariance(first: Row, header: _Header, values: Array) -> bool:
    """Whether the rows that face the drift's columns, in a square table, are symmetric."""
    rows = np.array(header.columns) - (len(first.cells) - len(values))
    is_square = len(values) > 1 and len(first.cells) - len(values) in (0, 1) and rows.min() >= 0
    return is_square and np.allclose(values[rows], values[rows].T, atol=0)


def _decays(draws: Array) -> bool:
    """Whether each auto-effect is clearly negative, or else fixed at 0, as one of an oscillator's is."""
    auto = np.diagonal(draws, axis1=1, axis2=2)
    negative, fixed = (auto < 0).mean(axis=0) >= _NEGATIVE_SHARE, ~auto.any(axis=0)
    return bool(negative.any() and (negative | fixed).all() and (auto != auto.round()).any())


def _header(above: Row, first: Row) -> _Header | None:
    # write.table leaves out the heading of the row numbers.
    shift = len(first.cells) == len(above.cells) + 1 and bool(first.cells[-1].strip())
    labels = {column: cell.strip() for column, cell in enumerate(above.cells, shift) if cell.strip()}
    if len(first.cells) <= max(labels):
        return None
    return _labelled(labels, above.line) or _flattened(labels)


def _labelled(labels: dict[int, str], line: int) -> _Header | None:
    """Columns such as DRIFT[1,2] or drift_a_b, in any order and among any others."""
    placed = [(cell, column) for column, label in labels.items() if (cell := indexed_cell(label))]
    names = None
    if not placed and sum(label.startswith(DRIFT_PREFIX) for label in labels.values()) >= 4:
        names = variables_in(labels.values())
        placed = [(cell, column) for column, label in labels.items() if (cell := named_cell(label, names))]
    if not placed or (names and len(placed) == len(names)):
        return None
    columns: dict[Cell, int] = dict(placed)
    p = 1 + max(map(max, columns))
    if not len(placed) == len(columns) == p * p:
        raise InputError(
            f"Line {line} names {len(placed)} cells of a {p} × {p} drift matrix. Draws need each of its "
            f"{p * p} cells once; a covariance of the estimates is added to a model as a second file."
        )
    return _Header([columns[cell] for cell in sorted(columns)], True, names)


def _flattened(labels: dict[int, str]) -> _Header | None:
    """The columns of an R array, in which the row changes fastest. One more may number the draws."""
    if (counted := _counted(labels)) is not None:
        return counted
    p = isqrt(len(labels))
    if p < 2 or len(labels) > p * p + 1:
        return None
    columns, texts = list(labels)[-p * p :], list(labels.values())[-p * p :]
    numbers = [str(number + 1) for number in range(p)]
    by_rows = _by_rows(columns)
    if [text.removeprefix("X") for text in texts] == _joined(numbers):
        return _Header(by_rows, False)
    names = [text[: len(text) // 2] for text in texts[:: p + 1]]
    is_numbers = all(to_number(text) is not None for text in texts)  # Such as a matrix's row of 0.0.
    return _Header(by_rows, True, names) if texts == _joined(names) and not is_numbers else None


def _counted(labels: dict[int, str]) -> _Header | None:
    """X1, X2, … in any order, and among any other columns."""
    found = sorted((int(label[1:]), column) for column, label in labels.items() if _COUNTED.fullmatch(label))
    p = isqrt(len(found))
    if p < 2 or [number for number, _ in found] != list(range(1, p * p + 1)):
        return None
    return _Header(_by_rows([column for _, column in found]), False)


def _by_rows(columns: list[int]) -> list[int]:
    p = isqrt(len(columns))
    return [column for row in range(p) for column in columns[row::p]]


def _joined(names: list[str]) -> list[str]:
    return [f"{row}.{column}" for column in names for row in names]
