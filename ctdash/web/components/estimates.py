"""A result's table on the page, with widgets for its labels, and with a bar for its estimate."""

from collections.abc import Iterable, Sequence
from typing import Any

from ctdash.analysis.bands import Band
from ctdash.results.table import Table
from ctdash.web.components.widgets import Widget, bars, named, table


def named_variables(variables: Sequence[str]) -> list[Widget]:
    return [named(name, k) for k, name in enumerate(variables)]


def phrase_table(described: Table, labels: Sequence[Any], **props: Any) -> Widget:
    """`labels` take the place of the first column. Each interval follows its number."""
    _, *columns = described.shown()
    cells = [[cell.phrase for cell in column.cells] for column in columns]
    head = ["", *(column.heading for column in columns)]
    return table(head, list(zip(labels, *cells, strict=True)), **props)


def estimate_table(
    described: Table,
    corner: str,
    labels: Sequence[Any],
    colours: Iterable[int] | None = None,
    interval_heading: str = "95% interval",
    **props: Any,
) -> Widget:
    """The last column is the estimate, whose interval gets a column of its own.

    `labels` take the place of the first column, under `corner`. With the variables whose `colours` the rows
    have, the estimates are bars.
    """
    _, *columns = described.shown()
    estimate = columns[-1]
    head = [corner, *(column.heading for column in columns)]
    cells: list[Sequence[Any]] = [[cell.value for cell in column.cells] for column in columns]
    if colours is not None:
        cells[-1] = _bars(described, colours, cells[-1])
    if estimate.has_intervals:
        head.append(interval_heading)
        cells.append([cell.interval for cell in estimate.cells])
    return table(head, list(zip(labels, *cells, strict=True)), **props)


def _bars(described: Table, colours: Iterable[int], texts: Sequence[str]) -> list[Widget]:
    assert described.headings
    *_, name = described.headings
    columns = described.columns
    band = None
    if f"{name}_lower" in columns:
        band = Band(columns[f"{name}_lower"], columns[f"{name}_upper"])
    return bars(columns[name], band, colours, texts)
