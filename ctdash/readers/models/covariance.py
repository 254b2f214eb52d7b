"""The covariance of the drift's estimates, put in the model's order: row by row."""

from itertools import islice, pairwise

import numpy as np

from ctdash.model import Array, InputError, Model
from ctdash.model.arrays import as_covariance, as_finite
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.model import as_names
from ctdash.model.numbers import to_number
from ctdash.readers.formats.block import read_block
from ctdash.readers.formats.console import from_console
from ctdash.readers.formats.contents import Content, Document, NamedArray
from ctdash.readers.formats.table import Table
from ctdash.readers.models.json_layouts import read_json
from ctdash.readers.models.matrix import read_matrix
from ctdash.readers.models.names import loosely, match_names
from ctdash.readers.models.parameters import DRIFT_PREFIX, Cell, indexed_cell, named_cell, variables_in
from ctdash.readers.models.reading import Reading
from ctdash.readers.models.recognition import read_content

_WHAT = "The covariance of the estimates"
_TOP_LINES = 30
# As shares of a standard error: the same one rounded, and one from another method or from other draws.
_TOLERANCES = (0.02, 0.25)
_WRONG_FACTOR = 2
_PRINTED_ROUNDING = 0.005


def read_square(content: Content) -> Reading:
    """A square matrix of any size, with its labels as `variables`. A saved model gives its `covariance`."""
    if isinstance(content, Table):
        table = from_console(content)
        return _large(table) or read_matrix(table.rows(), table.separator)
    if isinstance(content, NamedArray) and content.values.ndim == 2:
        row_labels, labels = content.labels or (None, None)
        return _matched(content.values, labels, row_labels)
    if isinstance(content, Document) and not (isinstance(content.value, dict) and "drift" in content.value):
        return read_json(content.value, read_square)
    return read_content(content)


def _large(table: Table) -> Reading | None:
    top = [row for row in islice(table.rows(), _TOP_LINES) if sum(map(bool, row.cells)) > MAX_VARIABLES]
    if len(top) < 2 or sum(to_number(cell) is not None for cell in top[1].cells) <= MAX_VARIABLES:
        return None
    # A header may count the columns, as pandas does; a covariance matrix never starts with 0, 1, 2.
    texts = [cell.strip() for cell in top[0].cells if cell.strip()]
    has_header = to_number(texts[-1]) is None or (
        all(map(str.isdigit, texts)) and len(set(texts)) == len(texts)
    )
    first = top[has_header]
    labels = [row.cells[0].strip() for row in table.rows() if row.line >= first.line and any(row.cells[1:])]
    filled = [column for column, cell in enumerate(first.cells) if cell.strip()]
    has_labels = to_number(labels[0]) is None or len(filled) == len(labels) + 1
    values = read_block(table, first, filled[has_labels and filled[0] == 0 :])
    header = texts[-values.shape[1] :] if has_header else None
    return _matched(values, header, labels[: len(values)] if has_labels and labels[0] else None)


def _matched(values: Array, columns: list[str] | None, rows: list[str] | None) -> Reading:
    if len(values) != values.shape[1] or len(columns or values) != len(values):
        raise InputError(f"{_WHAT} must be square, but is {len(values)} × {values.shape[1]}. Give all of it.")
    labels, order = match_names(columns, rows, list(range(1, len(values) + 1)))
    return Reading(values[order], None if labels is None else tuple(labels))


def covariance_for(model: Model, found: Reading, order: str | None) -> Array:
    """`order` is that of a matrix without labels: "rows" or "columns"."""
    if found.covariance is not None:
        return _checked(model, _by_position(model, found))
    if found.is_drift:
        raise InputError("This file has no covariance of the estimates. Export one, as with vcov(fit) in R.")
    cells = _cells(model, found.variables or ()) or _cells_by_errors(model, found)
    if cells:
        return _checked(model, _labelled(model, found.matrix, cells))
    if len(found.matrix) != model.size**2:
        raise InputError(
            f"{_WHAT} must be {model.size**2} × {model.size**2}, one row per cell of the drift, but is "
            f"{len(found.matrix)} × {len(found.matrix)}. Keep only those rows and columns, or label them "
            "like A[1,2] or drift_a_b."
        )
    by_rows = as_covariance(found.matrix, _WHAT, model.size**2)
    if (order or _order_from_errors(model, by_rows)) == "columns":
        return _checked(model, _transposed(by_rows, model.size))
    return _checked(model, by_rows)


def standard_errors(covariance: Array, p: int) -> Array:
    return np.sqrt(np.diag(covariance)).reshape(p, p)


def positions(model: Model, names: tuple[str, ...] | None, p: int) -> list[int]:
    """Where each of the model's variables is in a second file. If either has no names, order decides."""
    if p != model.size:
        raise InputError(
            f"The file has {p} variables, but the model has {model.size}. Give this model's file."
        )
    unnamed = as_names(None, p)
    counted = [tuple(f"{letter}{number + 1}" for number in range(p)) for letter in "VX"]
    if names is not None:
        for key in (str, loosely):
            place = {key(name): position for position, name in enumerate(names)}
            if len(place) == p and set(place) == set(map(key, model.variables)):
                return [place[key(name)] for name in model.variables]
        if model.variables != unnamed and names not in (unnamed, *counted):
            absent = next((name for name in model.variables if name not in names), "")
            raise InputError(f"The file has no variable “{absent}”. Give the variables the model's names.")
    return list(range(p))


def _by_position(model: Model, found: Reading) -> Array:
    assert found.covariance is not None
    p = len(found.matrix)
    order = positions(model, found.variables, p)
    cells = np.arange(p * p).reshape(p, p)[np.ix_(order, order)].ravel()
    return as_covariance(found.covariance[np.ix_(cells, cells)], _WHAT, p * p)


def _cells(model: Model, labels: tuple[str, ...]) -> list[tuple[int, Cell]]:
    """The row and the cell of each label that belongs to the drift."""
    indexed = [(row, cell) for row, label in enumerate(labels) if (cell := indexed_cell(label))]
    if indexed or not any(label.startswith(DRIFT_PREFIX) for label in labels):
        return indexed
    names = variables_in(labels)
    ordered = [names[position] for position in positions(model, tuple(names), len(names))]
    return [(row, cell) for row, label in enumerate(labels) if (cell := named_cell(label, ordered))]


def _cells_by_errors(model: Model, found: Reading) -> list[tuple[int, Cell]]:
    """With the user's own labels, the drift's free cells are the run of rows that gives their standard errors."""
    if model.drift_se is None or found.variables is None or not model.drift_se.any():
        return []
    by_rows = [
        (row, column)
        for row in range(model.size)
        for column in range(model.size)
        if model.drift_se[row, column]
    ]
    if len(found.matrix) == len(by_rows) == model.size**2:
        return []
    errors, runs = np.sqrt(np.abs(np.diag(found.matrix))), []
    for cells in (sorted(by_rows, key=lambda cell: cell[::-1]), by_rows):
        wanted = np.array([model.drift_se[cell] for cell in cells])
        for start in range(len(errors) - len(cells) + 1):
            run = errors[start : start + len(cells)]
            if np.allclose(run, wanted, _TOLERANCES[0], _slack(wanted)):
                runs.append((np.abs(run / wanted - 1).max(), list(enumerate(cells, start))))
    closest = min((distance for distance, _ in runs), default=0)
    best = [placed for distance, placed in runs if distance <= 2 * closest + 1e-9]
    # Runs that fit equally well do no harm if they hold the same numbers.
    rows = [[row for row, _ in sorted(placed, key=lambda pair: pair[1])] for placed in best]
    blocks = (found.matrix[np.ix_(each, each)] for each in rows)
    return best[0] if best and all(np.array_equal(*pair) for pair in pairwise(blocks)) else []


def _labelled(model: Model, matrix: Array, placed: list[tuple[int, Cell]]) -> Array:
    p, rows, cells = model.size, [row for row, _ in placed], {cell for _, cell in placed}
    if len(cells) < len(placed) or max(map(max, cells)) >= p:
        raise InputError(
            f"The labels repeat a cell, or go past the model's {p} variables. Give this model's covariance."
        )
    is_free = (model.drift if model.drift_se is None else model.drift_se) != 0
    if absent := next((cell for cell in np.ndindex(p, p) if is_free[cell] and cell not in cells), None):
        raise InputError(
            f"The file has no row for the effect of “{model.variables[absent[1]]}” on "
            f"“{model.variables[absent[0]]}”. Give the whole matrix, with a row and a column of zeros if that "
            "effect was fixed."
        )
    flat = [row * p + column for _, (row, column) in placed]
    covariance = np.zeros((p * p, p * p))
    covariance[np.ix_(flat, flat)] = as_finite(matrix[np.ix_(rows, rows)], _WHAT, (-1, -1), np.inf)
    return as_covariance(covariance, _WHAT, p * p)


def _transposed(covariance: Array, p: int) -> Array:
    return covariance.reshape(p, p, p, p).transpose(1, 0, 3, 2).reshape(p * p, p * p)


def _better_order(model: Model, covariance: Array) -> str | None:
    """The order in which the variances give the model's standard errors, if only one does."""
    if model.drift_se is None:
        return None
    errors = standard_errors(covariance, model.size)
    for tolerance in _TOLERANCES:
        fits = [
            np.allclose(each, model.drift_se, tolerance, _slack(model.drift_se))
            for each in (errors, errors.T)
        ]
        if any(fits):
            return None if all(fits) else "rows" if fits[0] else "columns"
    return None


def _slack(errors: Array) -> float:
    return min(_PRINTED_ROUNDING, 0.1 * float(errors.max()))


def _order_from_errors(model: Model, covariance: Array) -> str:
    if np.array_equal(covariance, _transposed(covariance, model.size)):
        return "rows"
    if (order := _better_order(model, covariance)) is None:
        raise InputError(
            "The covariance has no labels, and no standard errors tell whether it takes the drift's cells row "
            "by row or column by column, as R does. Choose the order: --covariance-order rows or columns "
            "(in Python, covariance_order)."
        )
    return order


def _checked(model: Model, covariance: Array) -> Array:
    if model.drift_se is None:
        return covariance
    if _better_order(model, covariance) == "columns":
        raise InputError(
            "The covariance fits the model's standard errors only when transposed. Choose the other order, "
            "or check its labels and the model's direction."
        )
    errors = standard_errors(covariance, model.size)
    smaller, larger = np.minimum(errors, model.drift_se), np.maximum(errors, model.drift_se)
    if (wrong := larger > _WRONG_FACTOR * smaller + _slack(model.drift_se)).any():
        row, column = np.argwhere(wrong)[0]
        raise InputError(
            f"For the effect of “{model.variables[column]}” on “{model.variables[row]}”, the covariance gives a "
            f"standard error of {errors[row, column]:.3g}, but the model has {model.drift_se[row, column]:.3g}. "
            "Give the covariance of this model's drift, not of raw or transformed parameters."
        )
    return covariance
