"""Whose each row is, and when bad rows are a few persons' own, so that those stop nobody else."""

from __future__ import annotations

import shlex
from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import InputError
from ctdash.readers.data.cells import Labels, Mask, first_spellings, labels
from ctdash.readers.data.choices import DataChoices, SeveralPersonsError
from ctdash.readers.data.frames import find_column, quoted, with_note
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.shaping.keys import find_keys
from ctdash.readers.data.times.columns import Times
from ctdash.readers.data.times.odd import has_many

if TYPE_CHECKING:
    import pandas as pd

# What more persons have is a feature of the file, such as a wrong column, and needs the user's answer.
_PERSONS_FOR_ONE = 5


def with_one_spelling(frame: pd.DataFrame, choices: DataChoices) -> pd.DataFrame:
    """Ids such as P1 and p1 get the first of their spellings, if the user says so."""
    if choices.id is None or choices.id_case == "different":
        return frame
    column = find_column(frame, choices.id)
    codes, texts = labels(column)
    first = first_spellings(texts)
    pairs = (
        f"{quoted(one)} and {quoted(other)}" for one, other in zip(first, texts, strict=True) if one != other
    )
    if (pair := next(pairs, None)) is None:
        return frame
    if choices.id_case is None:
        raise InputError(
            f"Column {quoted(column.name)} has both {pair}. Say whether such ids are the same person "
            "(--id-case same or --id-case different; in Python, id_case=)."
        )
    frame = frame.copy()
    frame[column.name] = np.array([*first, None], dtype=object)[codes]
    return with_note(frame, f"Ids such as {pair} count as one person, as asked.")


def require_one_person(frame: pd.DataFrame, times: Times, rows: Positions, choices: DataChoices) -> None:
    """Where no person column was chosen, these rows must not be several persons' reports."""
    if choices.id is not None or choices.one_person:
        return
    used = {name.casefold() for name in (*choices.variables, *choices.input_columns)}
    free = [name for name in frame if name.casefold() not in used and name != times.period]
    rows = np.sort(rows)
    theirs = Times(times.values[rows], times.unit, times.shown[rows], times.has_dates)
    chosen = tuple(str(find_column(frame, name).name) for name in choices.time)
    name, _, is_sure = find_keys(frame[free].iloc[rows], chosen, theirs if chosen else None)
    if name is None:
        return
    count = len(labels(frame[name].iloc[rows]).texts)
    found = f"has {count:,} persons" if is_sure else f"may tell {count:,} persons apart"
    text = (
        f"Column {quoted(name)} {found}, whose reports would be mixed into one diary. "
        f"Choose it as the person column (--id {shlex.quote(name)}; in Python, id=). "
        "If all rows are one person’s, say so (--one-person; in Python, one_person=True)."
    )
    time: tuple[str, ...] = ()
    if not is_sure and len(chosen) == 1 and 2 * len(np.unique(theirs.values)) <= len(rows):
        # The day is the one of the two that changes less often.
        time = tuple(
            sorted((*chosen, name), key=lambda each: np.count_nonzero(np.diff(labels(frame[each]).codes)))
        )
        text += (
            f" If {quoted(time[0])} is the day and {quoted(time[1])} the moment within it, choose both as the "
            f"time (--time {shlex.quote(','.join(time))})."
        )
    error = SeveralPersonsError(text)
    error.column, error.time = name, time
    raise error


def are_few(marked: Mask, person: Positions) -> bool:
    """`marked` is [person], and `person` has that of each row."""
    return _PERSONS_FOR_ONE * int(marked.sum()) <= len(np.unique(person))


def spoiled_persons(faulty: Mask, persons: Labels, known: Collection[int]) -> list[int]:
    """The persons with many faulty rows, if with the `known` ones they are few.

    A single slip is no reason to lose a person: it stays an error that names the cell.
    """
    is_named = persons.codes >= 0
    person = persons.codes[is_named]
    marked = has_many(faulty[is_named], person)
    new = [k for k in np.flatnonzero(marked).tolist() if k not in known]
    marked[list(known)] = True
    return new if are_few(marked, person) else []
