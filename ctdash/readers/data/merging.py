"""Several items as one score."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array
from ctdash.model.numbers import format_number
from ctdash.model.series import Ends, format_ends
from ctdash.readers.data.frames import listed, quoted

_FEWEST_TO_CORRELATE, _CLEARLY_NEGATIVE = 10, -0.1


class Part(NamedTuple):
    name: str
    values: Array
    ends: Ends | None
    is_reversed: bool


def merged(
    name: str, parts: Sequence[Part], ends: Ends | None, person: NDArray[np.intp], notes: list[str]
) -> tuple[Array, Ends | None]:
    """The mean of the items and its scale: `ends`, or else the one that most items have."""
    scales = [part.ends for part in parts]
    ends = None if None in scales else ends or max(scales, key=scales.count)
    items = np.column_stack([_aligned(part, ends) for part in parts])
    notes.append(_recipe(name, parts, ends))
    answered = (~np.isnan(items)).sum(axis=1)
    is_enough = 2 * answered >= len(parts)
    score = np.where(is_enough, _row_means(items - _offsets(items, person)), np.nan)
    if n_partial := int((is_enough & (answered < len(parts))).sum()):
        notes.append(
            f"Where some items of {quoted(name)} are missing ({_rows(n_partial)}), the score comes from the "
            "others, corrected for how high each usually is."
        )
    if n_short := int((~is_enough & (answered > 0)).sum()):
        notes.append(
            f"{quoted(name)} is missing where fewer than half its items are there ({_rows(n_short)})."
        )
    notes.extend(_disagreements(name, parts, items - _person_means(items, person)))
    # The correction must not push a score off its scale, nor may a kept odd score be cut back to it.
    low, high = ends or (-np.inf, np.inf)
    return np.clip(
        score, np.fmin(low, np.fmin.reduce(items, 1)), np.fmax(high, np.fmax.reduce(items, 1))
    ), ends


def _rows(count: int) -> str:
    return f"{count:,} {'row' if count == 1 else 'rows'}"


def _aligned(part: Part, ends: Ends | None) -> Array:
    values = part.values
    if part.is_reversed:
        values = (sum(part.ends) if part.ends else 2 * np.nanmean(values)) - values
    if ends is None or part.ends is None or part.ends == ends:
        return values
    return ends[0] + (values - part.ends[0]) * (ends[1] - ends[0]) / (part.ends[1] - part.ends[0])


def _recipe(name: str, parts: Sequence[Part], ends: Ends | None) -> str:
    def described(part: Part) -> str:
        how = []
        if part.is_reversed:
            how.append(f"reversed on {format_ends(part.ends)}" if part.ends else "reversed about its mean")
        if ends and part.ends and part.ends != ends:
            how.append(f"rescaled from {format_ends(part.ends)}")
        if not how:
            return quoted(part.name)
        return f"{quoted(part.name)} ({', '.join(how)})"

    mean = f"{quoted(name)} is the mean of {', '.join(map(described, parts))}"
    if ends:
        return f"{mean}, on a scale of {format_ends(ends)}."
    unknown = listed([part.name for part in parts if part.ends is None])
    return f"{mean}. No scale is known for {unknown}, so the items are averaged in their own units."


def _row_means(items: Array) -> Array:
    counts = (~np.isnan(items)).sum(axis=1)
    return np.nansum(items, axis=1) / np.where(counts, counts, np.nan)


def _person_means(items: Array, person: NDArray[np.intp]) -> Array:
    import pandas as pd

    return pd.DataFrame(items).groupby(person).transform("mean").to_numpy()


def _offsets(items: Array, person: NDArray[np.intp]) -> Array:
    """How far each item usually lies above the score: in the person's complete rows, or else in all rows."""
    means = np.nanmean(items, axis=0)
    own = _person_means(items - items.mean(axis=1, keepdims=True), person)
    is_complete = ~np.isnan(items).any(axis=1, keepdims=True)
    return np.where(is_complete, 0, np.where(np.isnan(own), means - means.mean(), own))


def _disagreements(name: str, parts: Sequence[Part], centred: Array) -> list[str]:
    found = []
    for k, part in enumerate(parts):
        pair = np.array([centred[:, k], _row_means(np.delete(centred, k, axis=1))])
        pair = pair[:, ~np.isnan(pair).any(axis=0)]
        if pair.shape[1] < _FEWEST_TO_CORRELATE or not pair.std(axis=1).all():
            continue
        if (r := float(np.corrcoef(pair)[0, 1])) < _CLEARLY_NEGATIVE:
            found.append((r, part))
    if not found:
        return []
    # One item the wrong way round can drag the others below zero too, so only the worst is named.
    r, part = min(found, key=lambda entry: round(entry[0], 9))
    return [
        f"In {quoted(name)}, {quoted(part.name)} goes against the other items (correlation "
        f"{format_number(r, 2)}). Check which items should be reversed."
    ]
