"""The tables of parameters in a file, or among the other output of R's summary()."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from ctdash.model import InputError
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.numbers import parse_number
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.separator import SPACES
from ctdash.readers.models.names import loosely
from ctdash.readers.models.parameters import DRIFT_PREFIX

LABEL = ""
_HEADINGS = re.compile(
    r"matrix|name|row|col|mean|sd|estimate|value|std\.? ?error|[lu]bound(met)?|a|z|n_eff|rhat|x?[\d.]{1,6}[%.]"
)
# From version 3.11, ctsem prints underlined titles in place of "$popmeans".
_TITLES = {
    "Standardised residual covariance": "residCovStd",
    "System Matrices": "parmatrices",
    "Fixed-effects / Population means": "popmeans",
}
_LINES_BEFORE_TABLE = 30
# A summary holds about twenty matrices.
_MAX_LINES = 30 * MAX_VARIABLES**2


@dataclass
class Record:
    """One parameter's cells, by heading. R's row name is under `LABEL`."""

    line: int
    cells: dict[str, str]

    def text(self, heading: str) -> str:
        return self.cells.get(heading, "")

    def number(self, heading: str) -> float:
        return parse_number(self.text(heading), f"Line {self.line}, column “{heading}”")


@dataclass
class ParameterTable:
    """A table. `section` is the name that R printed above it, such as "popmeans"."""

    section: str
    headings: list[str]
    records: list[Record] = field(default_factory=list)
    cut_at: int | None = None

    def has(self, *headings: str) -> bool:
        return set(headings) <= set(self.headings)

    def require_whole(self) -> None:
        if self.cut_at is not None:
            raise InputError(
                f"The table is cut short at line {self.cut_at}. Give all of it, best as a file from write.csv()."
            )


def find_summaries(rows: Iterable[Row], separator: str) -> list[ParameterTable]:
    found: list[ParameterTable] = []
    for section, header, body in _pieces(rows, separator == SPACES):
        table = _summary(section, header, body, separator == SPACES)
        if found and found[-1].section == section and not set(found[-1].headings) & set(table.headings):
            _require_no_estimates(table, header.line)
        else:
            found.append(table)
    return found


def _pieces(rows: Iterable[Row], spaced: bool) -> Iterator[tuple[str, Row, list[Row]]]:
    section, is_summary, n_filled = "", False, 0
    header: Row | None = None
    body: list[Row] = []
    above: list[str] = []
    for line, raw in rows:
        if line > _MAX_LINES and is_summary:
            raise InputError(f"The table has over {_MAX_LINES:,} lines. Keep only the rows of the drift.")
        if line > _MAX_LINES or (n_filled > _LINES_BEFORE_TABLE and not is_summary):
            return
        # R Markdown puts a mark before each line of output.
        cells = [cell.strip() for cell in (raw[1:] if raw[:1] in (["##"], ["#>"]) else raw)]
        if not any(cells):
            continue
        n_filled += 1
        title, above = _title(cells, above), cells
        starts_table = _is_header(cells)
        if header and (title or starts_table or (spaced and _ends_table(cells))):
            yield section, header, body[:-1] if title and cells[0].startswith("-") else body
            header = None
        if title:
            section = _TITLES.get(title, title.rpartition("$")[2])
            is_summary |= title in _TITLES or title.startswith("$")
        elif starts_table and (is_summary or _opens_table(cells)):
            header, body, is_summary = Row(line, cells), [], True
        elif header:
            body.append(Row(line, cells))
    if header:
        yield section, header, body


def _title(cells: list[str], above: list[str]) -> str:
    """The name of the section that starts here, if one does."""
    if cells[0].startswith("$"):
        return cells[0]
    text = " ".join(above)
    is_underlined = cells == ["-" * len(text)] and len(text) > 3
    return text if is_underlined and not _is_header(above) else ""


def _is_header(cells: list[str]) -> bool:
    filled = [cell.casefold() for cell in cells if cell]
    n_known = sum(bool(_HEADINGS.fullmatch(cell)) for cell in filled[:20])
    return n_known >= min(len(filled), 3) or {"mean", "sd"} <= set(filled)


def _opens_table(cells: list[str]) -> bool:
    headings = set(map(loosely, cells))
    return any(pair <= headings for pair in ({"row", "col"}, {"mean", "sd"}, {"matrix", "stderror"}))


def _ends_table(cells: list[str]) -> bool:
    return cells[0] in (">", "Note:") or cells[:2] == ["Model", "Statistics:"]


def _summary(section: str, header: Row, body: list[Row], spaced: bool) -> ParameterTable:
    headings = [loosely(cell) for cell in header.cells]
    first = next((row.cells for row in body if sum(map(bool, row.cells)) > 1), [""])
    # Except in write.csv, R gives the row names no heading. OpenMx prints rows that end early.
    counted = spaced and headings[0] == "name" and first[0].isdigit()
    if counted or (len(first) > len(headings) and (all(headings[:1]) and (spaced or first[-1]))):
        headings.insert(0, LABEL)
    # The row names are in the column with ctsem's labels, or else just before the first known heading.
    start = next((i for i, cell in enumerate(headings) if cell and _HEADINGS.fullmatch(cell)), 0)
    columns = {heading: column for column, heading in enumerate(headings) if heading and column >= start}
    summary = ParameterTable(section, list(columns))
    last = columns.get("stderror", columns.get("estimate", max(columns.values(), default=0)))
    labels = (i for row in body for i, cell in enumerate(row.cells) if cell.startswith(DRIFT_PREFIX))
    if (label_column := next(labels, start - 1)) >= 0:
        columns[LABEL] = label_column
    for line, cells in body:
        if "max.print" in " ".join(cells) or "---" in cells[:1]:
            summary.cut_at = line
            continue
        record = Record(line, {name: cells[i] for name, i in columns.items() if i < len(cells)})
        is_short = len(cells) <= last
        if is_short and _starts_like(record, summary):
            summary.cut_at = line
        elif sum(map(bool, cells)) > 1 and not is_short:
            if len(cells) > len(headings) and any(cells[len(headings) :]) and _starts_like(record, summary):
                raise InputError(
                    f"Line {line} has more cells than the header on line {header.line}. "
                    "Export the table again, with write.csv()."
                )
            summary.records.append(record)
    return summary


def _starts_like(record: Record, summary: ParameterTable) -> bool:
    """Whether this is a row of the table, and not a note below it."""
    first = next(filter(None, [record.text(LABEL), record.text("matrix"), record.text("name")]), "")
    seen = summary.records[-1].cells.values() if summary.records else [first]
    return first.isdigit() or first in seen or DRIFT_PREFIX.startswith(first[: len(DRIFT_PREFIX)] or " ")


def _require_no_estimates(rest: ParameterTable, line: int) -> None:
    """Of wrapped columns that could not be joined to their table."""
    if {"matrix", "row", "col", "mean", "sd", "estimate", "value", "stderror"} & set(rest.headings):
        raise InputError(
            f"The columns from line {line} on do not have the same rows as those above. Copy the whole table."
        )
