"""From a table, an array or a JSON document to a `Reading`."""

import re
from dataclasses import asdict, replace

from ctdash.model import InputError
from ctdash.model.arrays import as_finite
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.model import as_names
from ctdash.model.saved.cohort import is_cohort_file
from ctdash.model.saved.file import from_file_document, is_model_file
from ctdash.readers.formats.console import from_console
from ctdash.readers.formats.contents import Content, Document, NamedArray, SavedFit
from ctdash.readers.formats.r_files import EXPORT_LINES
from ctdash.readers.formats.table import Table, table_from_cells
from ctdash.readers.models.direction import Direction, Heading, stated_direction, without_time_marks
from ctdash.readers.models.draws import draws_reading, read_draws
from ctdash.readers.models.edges import read_edges
from ctdash.readers.models.estimates import read_estimates
from ctdash.readers.models.json_layouts import read_json
from ctdash.readers.models.matrix import read_matrix
from ctdash.readers.models.names import match_names
from ctdash.readers.models.placement import NoMatrixError
from ctdash.readers.models.reading import Reading
from ctdash.readers.models.tools.ctsem_omx import read_omx_summary
from ctdash.readers.models.tools.dynr import refuse_dynr
from ctdash.readers.models.tools.equations import read_equations
from ctdash.readers.models.tools.mplus import read_mplus
from ctdash.readers.models.tools.path_tables import read_path_table

_MAX_TABLE_CELLS = 1_000_000


def read_content(content: Content) -> Reading:
    if isinstance(content, SavedFit):
        package = "mlVAR" if content.r_class == "mlVAR" else "ctsem"
        raise InputError(
            f"This is a whole {package} fit, which cannot be read. Run this line in R, and open the file "
            f"that it writes: {EXPORT_LINES[content.r_class]}"
        )
    if isinstance(content, Document):
        return _read_document(content)
    return _read_array(content) if isinstance(content, NamedArray) else _read_table(content)


def _read_document(document: Document) -> Reading:
    if is_cohort_file(document.value):
        raise InputError(
            "This is a cohort, and no model. Give it to the fit of a new person's diary, as its prior."
        )
    if not is_model_file(document.value):
        return read_json(document.value, _read_json_part)
    model = from_file_document(document.value)
    return Reading(
        model.drift,
        model.variables,
        model.name,
        rows_are_predictors=False,
        drift_se=model.drift_se,
        draws=model.draws,
        diffusion=model.diffusion,
        covariance=model.covariance,
        is_drift=True,
        format="ctdash model",
        caveats=model.caveats,
        time_unit=model.time_unit,
        model=model,
    )


def _read_json_part(content: Content) -> Reading:
    """The table's rows are not the file's lines."""
    try:
        return read_content(content)
    except InputError as error:
        raise InputError(re.sub(r"^Line\b", "Row", str(error))) from None


def _read_table(table: Table) -> Reading:
    if mplus := read_mplus(table.text):
        return mplus
    table = from_console(table)
    separator = table.separator
    refuse_dynr(table)
    return (
        read_omx_summary(table)
        or read_path_table(table)
        or read_equations(table)
        or read_estimates(table.rows(), separator)
        or read_draws(table)
        or read_edges(table.rows(), separator)
        or read_matrix(table.rows(), separator)
    )


def _read_array(array: NamedArray) -> Reading:
    shape = array.values.shape
    if len(shape) == 2 and shape[0] == shape[1] and 0 < shape[0] <= MAX_VARIABLES:
        return _read_square(array)
    if len(shape) == 3 and shape[1] == shape[2]:
        return _read_stack(array)
    size = " × ".join(map(str, shape)) or "a single number"
    if len(shape) == 3:
        raise InputError(
            f"The array is {size}, but draws must be [draw, row, column]. If the draws come last, save "
            "aperm(x, c(3, 1, 2)) in R or numpy.moveaxis(x, 2, 0) in Python. For one matrix, save x[, , 1]."
        )
    if len(shape) == 2 and array.labels and array.labels[1] and array.values.size <= _MAX_TABLE_CELLS:
        return _read_table(_as_table(array))
    raise NoMatrixError(
        f"The array is {size}. Give a square matrix of at most {MAX_VARIABLES} variables, or draws as "
        "[draw, row, column], not raw data."
    )


def _as_table(array: NamedArray) -> Table:
    """ctsem keeps some of its tables as matrices."""
    rows, columns = array.labels
    cells = [columns or [], *array.values.tolist()]
    return table_from_cells(
        cells if rows is None else ([a, *b] for a, b in zip(["", *rows], cells, strict=True))
    )


def _read_square(array: NamedArray) -> Reading:
    values = as_finite(array.values, "The matrix", array.values.shape)
    names, order, direction = _labels(array)
    return Reading(values[order], names, **asdict(direction))


def _read_stack(array: NamedArray) -> Reading:
    if len(array.values) == 1:
        return _read_array(NamedArray(array.values[0], array.labels[1:], array.axes[1:]))
    names, order, direction = _labels(array)
    reading = draws_reading(array.values[:, order], names)
    return replace(reading, is_drift=reading.is_drift and not direction.is_lagged, **asdict(direction))


def _labels(array: NamedArray) -> tuple[tuple[str, ...] | None, list[int], Direction]:
    """R names the axes too: `dimnames = list(from = …, to = …)`."""
    rows, columns = array.labels[-2:] or (None, None)
    p, labels = array.values.shape[-1], without_time_marks(columns, rows)
    names, order = match_names(labels.columns, labels.rows, list(range(1, p + 1)))
    direction = stated_direction([*map(Heading, array.axes[-2:], (True, False)), *labels.headings])
    return None if names is None else as_names(names, p), order, direction
