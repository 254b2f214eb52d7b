"""The tables as a journal prints them: few columns, rounded, and each interval beside its estimate."""

from collections.abc import Mapping
from dataclasses import dataclass

from ctdash.model import Model
from ctdash.results.of_model.result import at_interval
from ctdash.results.table import Table

MOST_ROWS = 1000


@dataclass(frozen=True)
class Rounded:
    """`is_number` says which columns are set flush right."""

    key: str
    title: str
    head: list[str]
    rows: list[list[str]]
    is_number: list[bool]
    note: str

    def shares(self) -> list[float]:
        """Of a page's width, for each column. A narrow table does not fill the page."""
        letters = [
            4 + min(max(map(len, [*head.split(), *cells])), 26)
            for head, *cells in zip(self.head, *self.rows, strict=True)
        ]
        return [count / max(sum(letters), 92) for count in letters]


def rounded_tables(tables: Mapping[str, Table], model: Model, dt: float) -> list[Rounded]:
    """Tables over Δt keep only their rows at `dt`. One that is still too long to print is left out."""
    found = []
    for key, table in tables.items():
        if table.read_as is not None:
            named = {f"{key}-{number}": part for number, part in enumerate(table.read_as, 1)}
        elif "dt" in table.columns and "dt" not in (table.headings or ()):
            named = {key: at_interval(table, dt, model)}
        else:
            named = {key: table}
        found += [_rounded(name, part) for name, part in named.items() if 0 < len(part) <= MOST_ROWS]
    return found


def _rounded(key: str, table: Table) -> Rounded:
    columns = table.shown()
    head = [column.full_heading for column in columns]
    rows = [[column.cells[row].text for column in columns] for row in range(len(table))]
    return Rounded(key, table.title, head, rows, [column.is_number for column in columns], table.caption)
