"""The tables of a measure on two sides, and of its difference."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.comparing.differences import Difference
from ctdash.results.table import Table


class Headings(NamedTuple):
    first: str = "First"
    second: str = "Second"
    difference: str = "Second − first"


class Effects(NamedTuple):
    """Cells of a matrix, by the positions of their variables."""

    causes: NDArray[np.intp]
    outcomes: NDArray[np.intp]

    def names(self, variables: Sequence[str]) -> list[str]:
        pairs = zip(self.causes.tolist(), self.outcomes.tolist(), strict=True)
        return [
            f"{variables[cause]} → {'itself' if cause == outcome else variables[outcome]}"
            for cause, outcome in pairs
        ]


def all_effects(size: int) -> Effects:
    """By cause, and then by outcome."""
    causes, outcomes = np.divmod(np.arange(size**2), size)
    return Effects(causes, outcomes)


def variables_table(title: str, variables: Sequence[str], found: Difference, headings: Headings) -> Table:
    """Of a measure that is indexed [variable]."""
    return _table(title, "variable", variables, found, headings)


def effects_table(
    title: str, variables: Sequence[str], found: Difference, headings: Headings, effects: Effects
) -> Table:
    """Of a measure that is indexed [outcome, cause]."""
    chosen = found[effects.outcomes, effects.causes]
    return _table(title, "effect", effects.names(variables), chosen, headings)


def _table(title: str, label: str, names: Sequence[str], found: Difference, headings: Headings) -> Table:
    return Table(
        title,
        {label: names, **found.columns()},
        {label: label.capitalize(), **headings._asdict()},
        rounded_by={"first": found.band, "second": found.band} if found.band else {},
    )
