"""A block of cells from the clipboard."""

from itertools import islice

from ctdash.model import InputError
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.numbers import to_number
from ctdash.readers.formats.table import Table, table_from_text

# Room for a title, names and notes around the largest matrix.
_MAX_SIDE = 2 * MAX_VARIABLES


def read_cells(text: str) -> list[list[str]]:
    """The rows of a pasted block. Blank cells keep their places; blank lines at the end are dropped.

    Spreadsheets separate cells by tabs. Text without tabs is one column, as "0,5" above "1,2" is, unless
    some line of it holds several numbers.
    """
    text = text.rstrip("\r\n")
    column = _cells(Table(text, "\t"))
    if "\t" in text:
        return column
    split = _cells(table_from_text(text))
    several = any(
        to_number(whole[0]) is None and sum(to_number(cell) is not None for cell in cells) > 1
        for whole, cells in zip(column, split, strict=False)
    )
    return split if several else column


def _cells(table: Table) -> list[list[str]]:
    rows: list[list[str]] = []
    for row in islice(table.rows(), _MAX_SIDE + 1):
        if len(rows) == _MAX_SIDE or len(row.cells) > _MAX_SIDE:
            raise InputError(f"The pasted block is too large. Copy at most {MAX_VARIABLES} variables.")
        rows.append([cell.strip() for cell in row.cells] or [""])
    return rows
