"""A result's table: tidy columns at full precision, and the part of them that people read."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.model import Array, DataFrame
from ctdash.results.rounding import Cell, chance_cells, number_cells, share_cells

_ENDS = ("_lower", "_upper")


@dataclass(frozen=True, eq=False)
class Table:
    """One row for each combination of labels.

    Attributes:
        columns: equally long sequences, by their names in a CSV file. `x_lower` and `x_upper` are the ends
            of the 95% interval of `x`. A number that is missing is NaN or None.
        headings: the columns that people read, and what they are called there. None: all, by their names.
        caption: what a reader of those must know, such as their units.
        notes: what a reader of all the columns must know.
        chances: the columns that hold probabilities.
        shares: the columns that hold counted shares. Unlike a chance, those can be 0% or 100%.
        worded: the cells of columns that people read in another form, such as "40 min" for 0.67 hours.
        is_matrix: the rows are those of `matrix_columns`, so that a wide page can set them as a matrix.
        rounded_by: for a column without an interval of its own, the interval that decides its decimals.
        read_as: the tables that people read in this one's place, such as one for each scenario.
    """

    title: str
    columns: Mapping[str, Any]
    headings: Mapping[str, str] | None = None
    caption: str = ""
    notes: Sequence[str] = ()
    chances: Collection[str] = ()
    is_matrix: bool = False
    shares: Collection[str] = ()
    worded: Mapping[str, Sequence[Cell]] = field(default_factory=dict)
    rounded_by: Mapping[str, Band] = field(default_factory=dict)
    read_as: Sequence[Table] | None = None

    def __len__(self) -> int:
        return len(next(iter(self.columns.values())))

    def to_frame(self) -> DataFrame:
        """With the notes in `attrs["notes"]`."""
        import pandas as pd  # Imported late: it would double the start-up time of the CLI.

        frame = pd.DataFrame(self.columns)
        frame.attrs["notes"] = list(self.notes)
        return frame

    def where(self, name: str, value: Any, title: str) -> Table:
        """The rows in which a column has this value, under a title that says so."""
        rows = np.asarray(self.columns[name]) == value
        columns = {each: np.asarray(values)[rows] for each, values in self.columns.items() if each != name}
        worded = {each: list(compress(cells, rows)) for each, cells in self.worded.items()}
        rounded_by = {each: band[rows] for each, band in self.rounded_by.items()}
        return replace(self, title=title, columns=columns, worded=worded, rounded_by=rounded_by)

    def first(self, count: int) -> Table:
        """The first rows, still rounded as in the whole table."""
        columns = {name: values[:count] for name, values in self.columns.items()}
        names = [name for name in self.headings or self.columns if name in self.columns]
        shown = {name: self._shown(name, name) for name in names}
        worded = {name: column.cells[:count] for name, column in shown.items() if column.is_number}
        return replace(self, columns=columns, worded=worded, rounded_by={})

    def showing(self, *names: str) -> Table:
        """With fewer columns for people to read."""
        return replace(
            self, headings={name: self.headings[name] if self.headings else name for name in names}
        )

    def cells(self, name: str) -> list[Cell]:
        """Of one column, for a layout that places each column itself."""
        return self._shown(name, name).cells

    def shown(self) -> list[ShownColumn]:
        """The columns that people read, rounded. One that is absent or has only empty text is left out."""
        headings = self.headings
        if headings is None:
            headings = {name: name for name in self.columns if not self._is_an_end(name)}
        columns = [self._shown(name, heading) for name, heading in headings.items() if name in self.columns]
        return [column for column in columns if any(cell.value for cell in column.cells)]

    def _is_an_end(self, name: str) -> bool:
        return any(name.endswith(end) and name.removesuffix(end) in self.columns for end in _ENDS)

    def _shown(self, name: str, heading: str) -> ShownColumn:
        if name in self.worded:
            return ShownColumn(heading, list(self.worded[name]))
        values = self.columns[name]
        values = values.tolist() if hasattr(values, "tolist") else list(values)
        if any(isinstance(value, str | bool) for value in values) or all(value is None for value in values):
            return ShownColumn(heading, [Cell(_text(value)) for value in values], is_number=False)
        if all(isinstance(value, int | np.integer) for value in values):
            return ShownColumn(heading, [Cell(f"{value:,}") for value in values])
        numbers = np.array(values, float)
        if name in self.chances:
            return ShownColumn(heading, chance_cells(numbers))
        if name in self.shares:
            return ShownColumn(heading, share_cells(numbers))
        if name in self.rounded_by:
            cells = number_cells(numbers, self.rounded_by[name])
            return ShownColumn(heading, [Cell(cell.value) for cell in cells])
        band = None
        if f"{name}_lower" in self.columns:
            band = Band(*(np.array(self.columns[name + end], float) for end in _ENDS))
        return ShownColumn(heading, number_cells(numbers, band))


@dataclass(frozen=True)
class ShownColumn:
    heading: str
    cells: list[Cell]
    is_number: bool = True

    @property
    def has_intervals(self) -> bool:
        return any(cell.interval for cell in self.cells)

    @property
    def full_heading(self) -> str:
        """For cells that are written as `Cell.text`."""
        return f"{self.heading} [95% interval]" if self.has_intervals else self.heading


def label_columns(axes: Mapping[str, Any]) -> dict[str, Any]:
    """Every combination of the labels, in the order in which an array with these axes is raveled."""
    labels = [np.asarray(values) for values in axes.values()]
    positions = np.indices([len(values) for values in labels]).reshape(len(labels), -1)
    return {name: values[rows] for name, values, rows in zip(axes, labels, positions, strict=True)}


def estimate_columns(name: str, values: Any, band: Band | None = None) -> dict[str, Array]:
    """An array as a column, followed by the ends of its interval if it has one."""
    columns = {name: values}
    if band is not None:
        columns |= band.columns(name)
    return {each: np.ravel(array) for each, array in columns.items()}


def matrix_columns(name: str, matrices: Array, band: Band | None = None) -> dict[str, Array]:
    """[..., outcome, cause] as columns whose rows run by `from`, and then by `to`."""
    if band is not None:
        band = Band(band.lower.mT, band.upper.mT)
    return estimate_columns(name, matrices.mT, band)


def matrix_table(title: str, variables: Sequence[str], matrix: Array, band: Band | None = None) -> Table:
    """Of one matrix of effects, indexed [outcome, cause]."""
    columns = label_columns({"from": variables, "to": variables}) | matrix_columns("effect", matrix, band)
    return Table(title, columns, {"from": "From", "to": "To", "effect": "Effect"}, is_matrix=True)


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    is_missing = value is None or (isinstance(value, float) and math.isnan(value))
    return "" if is_missing else str(value)
