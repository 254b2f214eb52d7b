"""Each person's rows in the order of time, and the entries that an outside influence has along them."""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from ctdash.model import Array
from ctdash.model.inputs import Exposure, Influence
from ctdash.readers.data.cells import Labels, Mask
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.times.columns import Times


@dataclass(frozen=True, eq=False)
class Timeline:
    """`rows` are the frame's rows with a time and a person, by person and time; also those without answers."""

    times: Times
    persons: Labels
    rows: Positions

    def among(self, marked: Mask) -> Positions:
        return self.rows[marked[self.rows]]

    def each_person(self, marked: Mask) -> Iterator[tuple[int, Positions]]:
        rows = self.among(marked)
        for theirs in np.split(rows, np.flatnonzero(np.diff(self.persons.codes[rows])) + 1):
            if len(theirs):
                yield int(self.persons.codes[theirs[0]]), theirs

    def sources(self, marked: Mask, is_filled: Mask) -> Positions:
        """The rows whose cells hold for the marked ones: a blank takes the person's last value, or their first."""
        filled, person, n = is_filled[self.rows], self.persons.codes[self.rows], len(self.rows)
        before = np.maximum.accumulate(np.where(filled, np.arange(n), -1))
        after = np.minimum.accumulate(np.where(filled, np.arange(n), n)[::-1])[::-1]
        owner = np.append(person, -1)
        source = np.where(owner[before] == person, before, np.where(owner[after] == person, after, n))
        is_source = np.zeros(n + 1, dtype=bool)
        is_source[source[marked[self.rows]]] = True
        return self.rows[is_source[:n]]


@dataclass(frozen=True, eq=False)
class Entries:
    """Sorted by person and time. `person` is the position among all persons of the frame."""

    person: Positions = field(default_factory=lambda: np.zeros(0, dtype=np.intp))
    times: Array = field(default_factory=lambda: np.zeros(0))
    values: Array = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def joined(cls, parts: list[tuple[int, Array, Array]]) -> "Entries":
        """From each person's times and values."""
        if not parts:
            return cls()
        persons, times, values = zip(*parts, strict=True)
        return cls(np.repeat(persons, list(map(len, times))), np.concatenate(times), np.concatenate(values))

    def where(self, kept: Mask) -> "Entries":
        return Entries(self.person[kept], self.times[kept], self.values[kept])

    def indicator(self, category: int) -> "Entries":
        return Entries(self.person, self.times, (self.values == category).astype(float))

    def exposure(self, what: Influence, present: Positions) -> Exposure:
        """With only the entries that say something. `present` are the persons of the series."""
        entries = self.where(self.values != 0) if what.kind == "event" else self
        # A row that was exported twice must not make its event twice as large.
        is_last = np.diff(entries.person, append=-1) != 0
        entries = entries.where(is_last | (np.diff(entries.times, append=np.inf) != 0))
        if what.kind != "event":
            is_first = np.diff(entries.person, prepend=-1) != 0
            entries = entries.where(is_first | (np.diff(entries.values, prepend=np.inf) != 0))
        person = np.searchsorted(present, entries.person)
        return Exposure(**what.description, person=person, times=entries.times, values=entries.values)
