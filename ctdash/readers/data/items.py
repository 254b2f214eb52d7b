"""Which of a table's columns are the diary's items."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ctdash.model import Array
from ctdash.readers.data import roles
from ctdash.readers.data.cells import is_numeric, labels, numbers
from ctdash.readers.data.groups import grouped_by, steps_within
from ctdash.readers.data.scales import ordinary_scores
from ctdash.readers.data.shaping.answers import are_graded, worded_answers
from ctdash.readers.data.times.columns import time_kind
from ctdash.readers.data.unasked import unasked

if TYPE_CHECKING:
    import pandas as pd

_N_PROPOSED, _N_TAKEN_WHOLE = 4, 6


def worded_columns(frame: pd.DataFrame) -> list[str]:
    """Those whose words are known as degrees, or are those of another column too."""
    answers = {str(name): found for name, column in frame.items() if (found := worded_answers(column))}
    uses = Counter(text for found in answers.values() for text in found)
    return [
        name
        for name, found in answers.items()
        if are_graded(found) or sum(uses[text] > 1 for text in found) > max(2, len(found) / 2)
    ]


class Item(NamedTuple):
    filled: int
    is_graded: bool
    is_rating: bool
    is_whole: bool


def find_items(frame: pd.DataFrame, time: tuple[str, ...], person: str | None) -> dict[str, Item]:
    """They vary, are often answered, and are ratings if at least half are."""
    persons, worded = grouped_by(frame, person), worded_columns(frame)
    found = {}
    for name in frame.columns:
        column = frame[name]
        is_scored = name in worded or (time_kind(column) == "number" and is_numeric(column))
        if name in (person, *time) or roles.is_bookkeeping_name(name) or not is_scored:
            continue
        values, faulty = numbers(column)
        usual = ordinary_scores(values)
        # An item with faulty cells is still proposed, so that its fault is named.
        if faulty.any():
            values = np.where(faulty, labels(column).codes, values)
        steps = steps_within(values, persons)
        values = values[~np.isnan(values)]
        counts = np.unique(values, return_counts=True)[1]
        if _is_answered(steps, len(values) - len(steps)) and (name not in worded or len(counts) > 2):
            is_graded = len(counts) > 2 and counts.max() < 0.7 * len(values)
            is_rating = name in worded or bool(usual and usual.scale and len(counts) > 2)
            found[name] = Item(
                len(values), is_graded, is_rating, name in worded or bool(usual and usual.are_whole)
            )
    for name in unasked(frame, found, time, persons):
        del found[name]
    # A column that was computed from the times is filled for skipped prompts too, and sets no standard.
    rated = sorted(item.filled for item in found.values() if item.is_rating)
    most = rated[-2] if len(rated) > 2 else max((item.filled for item in found.values()), default=0)
    found = {name: item for name, item in found.items() if item.filled >= most / 2}
    ratings = {name: item for name, item in found.items() if item.is_rating}
    return ratings if 2 * len(ratings) >= max(len(found), 3) else found


def _is_answered(steps: Array, n_persons: int) -> bool:
    """Traits, doses and phases hardly ever change. Counters and elapsed times go one way, until they start again."""
    moves = steps[steps != 0]
    is_counter = len(steps) > 5 and (steps == 1).mean() > 0.9
    balance = abs(np.sign(moves).mean()) if len(moves) > 10 * n_persons else 0
    goes_one_way = balance == 1 or (balance > 0.9 and len(moves) > 30)
    return len(moves) > 0.1 * len(steps) and not is_counter and not goes_one_way


def first_few(items: dict[str, Item]) -> tuple[str, ...]:
    if len(items) <= _N_TAKEN_WHOLE:
        return tuple(items)
    # Not the fullest column: one that was computed from the times is filled for skipped prompts too.
    usual = np.median([item.filled for item in items.values()])
    best = sorted(items, key=lambda name: (items[name].filled < 0.9 * usual, not items[name].is_graded))
    return tuple(name for name in items if name in best[:_N_PROPOSED])
