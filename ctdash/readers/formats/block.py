"""Many rows of numbers, read quickly."""

import io
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import dropwhile

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_DRAW_CELLS, MAX_MAGNITUDE
from ctdash.model.numbers import parse_number, to_number
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.separator import SPACES
from ctdash.readers.formats.table import Table

_LONG_TEXT = 1_000_000


def read_block(table: Table, first: Row, columns: Sequence[int]) -> Array:
    """These columns, counted from 0, of the rows from `first` on."""
    values = _plain_numbers(table, first, columns)
    return _cell_by_cell(table, first, columns) if values is None else values


def _plain_numbers(table: Table, first: Row, columns: Sequence[int]) -> Array | None:
    """None unless every cell is a plain number, as programs write them."""
    import pandas as pd

    has_decimal_comma = table.separator != "," and any("," in cell for cell in first.cells)

    def numbers(part: slice) -> Array:
        frame = pd.read_csv(
            io.BytesIO(table.text[part].encode(errors="replace")),
            sep=r"\s+" if table.separator == SPACES else table.separator,
            decimal="," if has_decimal_comma else ".",
            header=None,
            skiprows=0 if part.start else first.line - 1,
            na_filter=False,
            low_memory=False,
        )
        if frame.shape[1] != len(first.cells):
            raise ValueError
        if any(dtype.kind not in "fi" for dtype in frame.dtypes.iloc[list(columns)]):
            raise ValueError
        return frame.take(list(columns), axis=1).to_numpy(dtype=float)

    # pandas parses without holding the interpreter's lock, so two halves take half the time.
    middle = table.text.find("\n", len(table.text) // 2) + 1 if len(table.text) > _LONG_TEXT else 0
    try:
        with ThreadPoolExecutor(2) as pool:
            values = np.vstack(
                list(pool.map(numbers, [slice(middle), slice(middle, None)] if middle else [slice(None)]))
            )
    except ValueError:
        return None
    if values.size > MAX_DRAW_CELLS:
        return None
    # Line numbers and pandas can disagree on where the numbers start, if a title holds a line break.
    expected = np.array([to_number(first.cells[column]) for column in columns], dtype=float)
    is_plain = values.min() >= -MAX_MAGNITUDE and values.max() <= MAX_MAGNITUDE
    return values if is_plain and np.allclose(values[0], expected, atol=0) else None


def _cell_by_cell(table: Table, first: Row, columns: Sequence[int]) -> Array:
    """Takes what people type, skips notes at the end, and names the place of a fault."""
    rows: list[Array] = []
    note = None
    for line, cells in dropwhile(lambda row: row.line < first.line, table.rows()):
        if not any(map(str.strip, cells)):
            continue
        if _is_note(cells):
            note = note or line
            continue
        if note is not None:
            raise InputError(f"Line {note} has no numbers. Remove it, or fill it in.")
        if len(cells) <= max(columns) or any(map(str.strip, cells[len(first.cells) :])):
            raise InputError(
                f"Line {line} has {len(cells)} cells, but line {first.line} has {len(first.cells)}. "
                "If the file is cut short, export it again."
            )
        if len(rows) * len(columns) > MAX_DRAW_CELLS:
            raise InputError(f"The file has over {MAX_DRAW_CELLS:,} numbers. Keep fewer rows.")
        rows.append(np.array([parse_number(cells[i], f"Line {line}, column {i + 1}") for i in columns]))
    return np.array(rows).reshape(-1, len(columns))


def _is_note(cells: list[str]) -> bool:
    """Mostly words. A row of missing values is a fault, and no note."""
    filled = [text for cell in cells[:9] if (text := cell.strip())]
    words = [text for text in filled if to_number(text) is None and text.lower() not in ("na", "nan", "inf")]
    return 2 * len(words) > len(filled)
