"""Tables with one row per outcome and more columns than rows: graphicalVAR's beta and gimme's Betas."""

import re
from itertools import islice

from ctdash.model import InputError
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.numbers import parse_number, to_number
from ctdash.readers.formats.table import Table, one_line
from ctdash.readers.models.direction import lagged_name
from ctdash.readers.models.names import is_intercept, loosely
from ctdash.readers.models.reading import Reading
from ctdash.readers.models.tools.path_tables import GIMME_BLOCK
from ctdash.readers.models.tools.paths import Path, lagged_reading, standardised_by_default

_MAX_LENGTH = 2_000_000
_MAX_LINES = MAX_VARIABLES**2
_LONGER_LAG = re.compile(r"(.+)_lag(\d{1,3})")


def read_equations(table: Table) -> Reading | None:
    """None if the table is something else, such as a square matrix."""
    if len(table.text) > _MAX_LENGTH or "lag" not in table.text[:20_000]:
        return None
    texts = _cells(table)
    names, columns = (list(dict.fromkeys(cell[side] for cell in texts)) for side in (0, 1))
    is_wide = len(columns) > len(names) or "1" in columns
    if not is_wide or len(names) > MAX_VARIABLES or len(columns) > 4 * MAX_VARIABLES:
        return None
    earlier = {column: lagged_name(column, names) for column in columns}
    if 2 * len(set(earlier.values()) - {None}) <= len(names):
        return None
    if absent := next((name for name in names if name not in earlier.values()), None):
        raise InputError(f"No lagged column is named after the row “{absent[:40]}”. Spell the two alike.")
    if lost := next(
        (
            column
            for column in columns
            if column.endswith(("lag", "lag1")) and not earlier[column] and column not in names
        ),
        None,
    ):
        raise InputError(f"No row is named after the column “{lost[:40]}”. Give the whole table.")
    cells = {
        (name, column): parse_number(texts.get((name, column)), f"Row “{name[:40]}”, column “{column[:40]}”")
        for name in names
        for column in columns
    }
    has_same_time = set(names) <= set(columns)
    if has_same_time and all(value.is_integer() for value in cells.values()):
        raise InputError("This gimme table counts paths, and has no estimates. Open a person’s Betas.csv.")
    paths = []
    for (outcome, column), value in cells.items():
        if longer := _LONGER_LAG.fullmatch(column):
            paths.append(Path(outcome, longer[1], int(longer[2]), value))
        elif not (is_intercept(column) or column in ("1", "X1")) or column in names:
            paths.append(Path(outcome, earlier[column] or column, bool(earlier[column]), value))
    if has_same_time:
        return lagged_reading(paths, "gimme", GIMME_BLOCK)
    block = "The block read is beta, without its intercepts."
    return lagged_reading(paths, "graphicalVAR", block, caveats=(standardised_by_default("graphicalVAR"),))


def refuse_gimme_errors(reading: Reading, filename: str) -> None:
    """gimme lays out its standard errors just as its effects, so only the file's name tells them apart."""
    if reading.block == GIMME_BLOCK and reading.drift_se is None and "stderrors" in loosely(filename):
        raise InputError(
            "These are gimme’s standard errors, not its effects. Open indivPathEstimates.csv, which has both, or "
            "this person’s Betas.csv."
        )


def _cells(table: Table) -> dict[tuple[str, str], str]:
    """By row and column. Empty if a cell comes twice."""
    cells: dict[tuple[str, str], str] = {}
    header: list[str] = []
    for _, raw in islice(table.rows(), _MAX_LINES):
        texts = list(map(one_line, raw))
        name = next(filter(None, texts), "")
        # Except in write.csv, R gives the row names no heading.
        shift = len(texts) - len(header)
        is_row = name and to_number(name) is None and any(to_number(text) is not None for text in texts)
        if is_row and shift in (0, 1) and not any(text.endswith(("lag", "lag1")) for text in texts[1:]):
            start = texts.index(name) + 1
            row = {
                (name, column): text
                for column, text in zip(header[start - shift :], texts[start:], strict=True)
                if column and text
            }
            if row.keys() & cells.keys():
                return {}
            cells |= row
        elif name:
            header = texts
    return cells
