"""What a result of a model says of itself, so that the outputs can lay it out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.model import Model, TooLargeError
from ctdash.model.time_units import format_duration
from ctdash.results.description import Description
from ctdash.results.question import Question
from ctdash.results.table import Table


@dataclass(frozen=True)
class Described:
    """A chart or network of `ctdash.figures`, and the sentence that starts its note."""

    figure: dict[str, Any]
    lead: str = ""


@dataclass(frozen=True)
class Figure:
    """One way to draw a result.

    Attributes:
        key: its name in `plot()`, after `--picture` and in a bundle.
        describe: of a model and a question. Curves end at the largest of the question's `dts`.
        at_one_interval: it shows the question's `dt`.
        fewest_variables: a bundle leaves it out of a smaller model, where it would show nothing.
        for_each: gives the things, such as scenarios, that get a figure each. `describe` takes one of them too.
        only_in_bundle: it needs more of a question than `plot()` and `--picture` ask.
    """

    key: str
    describe: Callable[..., Described]
    at_one_interval: bool = False
    fewest_variables: int = 1
    for_each: Callable[[Model], Sequence[Any]] | None = None
    only_in_bundle: bool = False


@dataclass(frozen=True)
class Need:
    """Something without which a result does not apply. `name` follows "needs a"."""

    name: str
    is_met: Callable[[Model, Question], object]


@dataclass(frozen=True)
class ModelResult:
    """
    Attributes:
        key: its name in `ctdash.tables`, after `--table` and in a bundle.
        title: of its sheet, and in menus.
        meaning: of its columns.
        table: for workbooks, CSV files and the bundle.
        printed: its part of `ctdash analyze`, if it has one.
    """

    key: str
    title: str
    meaning: str
    table: Callable[[Model, Question], Table]
    printed: Callable[[Model, Question], Description] | None = None
    figures: Sequence[Figure] = ()
    needs: Sequence[Need] = ()

    def lacks(self, model: Model, question: Question) -> list[str]:
        return [need.name for need in self.needs if not need.is_met(model, question)]


HORIZON = Need("horizon", lambda model, question: question.horizon)


def band_or_note(find: Callable[[], Band], shape: tuple[int, ...], columns: str, notes: list[str]) -> Band:
    """Where too many draws overflow, the band is NaN and `notes` gets the reason. The estimates are kept."""
    try:
        return find()
    except TooLargeError as error:
        notes.append(f"No intervals for {columns}. {error}")
        return Band(np.full(shape, np.nan), np.full(shape, np.nan))


def at_interval(table: Table, dt: float, model: Model) -> Table:
    return table.where("dt", dt, f"{table.title} at Δt = {format_duration(dt, model.time_unit)}")


def numbers_by_interval(
    count: int, values: Mapping[str, Any], bands: Mapping[str, Band] | None = None
) -> dict[str, Any]:
    """Arrays and bands whose first axis is Δt, as the list `at`. Bands that overflowed are None."""
    rows = [{name: each[row] for name, each in values.items()} for row in range(count)]
    if bands:
        overflowed = any(np.isnan(band.lower).any() for band in bands.values())
        for row, numbers in enumerate(rows):
            numbers["bands"] = None if overflowed else {name: band[row] for name, band in bands.items()}
    return {"at": rows}
