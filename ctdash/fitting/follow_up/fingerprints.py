"""A short hash of the fitted reports, by which a later file is known to hold them."""

from collections.abc import Sequence
from hashlib import sha256
from math import lgamma, log

import numpy as np

from ctdash.model import Array
from ctdash.model.recipe import Fingerprint
from ctdash.model.written import Written

# Hexadecimal digits. Another diary passes once in 16 million.
_DIGITS = 6
# With twice the digest's bits in the order of the answers alone, 16 million diaries share each digest.
_FEWEST_BITS = 2 * 4 * _DIGITS
# The recipe travels with every request of the page.
_MOST_PERSONS = 500


def fingerprint(written: Written, spans: dict[str, tuple[float, float]], drift: Array) -> Fingerprint | None:
    """Of each person's reports from the first to the last time of their span.

    None if they are so few or so alike that trying all diaries would find them. The salt comes from the
    `drift`, so that it differs between diaries, and the same fit gives the same file.
    """
    salt = sha256(drift.tobytes()).hexdigest()[:16]
    spans = dict(list(spans.items())[:_MOST_PERSONS])
    fitted = {id: _between(written, id, *span) for id, span in spans.items()}
    start = min(float(written.days[rows].min()) for rows in fitted.values())
    covered = {}
    for id, rows in fitted.items():
        since = _since(written, id, start)
        covered[_tag(salt, id)] = since[since <= rows[-1]]
    if _bits_of_order(written.cells[np.concatenate(list(covered.values()))]) < _FEWEST_BITS:
        return None
    counts = {tag: len(rows) for tag, rows in covered.items()}
    return Fingerprint(salt=salt, start=start, counts=counts, digest=_digest(salt, written, covered))


def holds(written: Written, mark: Fingerprint, persons: Sequence[str]) -> bool:
    """Whether the reports of these `persons` begin with those behind `mark`. Further persons may have joined."""
    ids = {_tag(mark.salt, id): id for id in persons}
    if len(persons) == len(mark.counts) == 1:  # An export of one person may gain or lose the column of ids.
        ids = dict.fromkeys(mark.counts, persons[0])
    if not mark.counts.keys() <= ids.keys():
        return False
    covered = {tag: _since(written, ids[tag], mark.start)[:count] for tag, count in mark.counts.items()}
    begins_then = any(mark.start in written.days[rows] for rows in covered.values())
    return begins_then and _digest(mark.salt, written, covered) == mark.digest


def _rows(written: Written, id: str) -> np.ndarray:
    return np.arange(written.persons[id].start, written.persons[id].stop)


def _between(written: Written, id: str, first: float, last: float) -> np.ndarray:
    """By the nearest rows, since a fitted one may be a copy that is not listed."""
    rows = _rows(written, id)
    ends = [np.abs(written.times[rows] - time).argmin() for time in (first, last)]
    return rows[min(ends) : max(ends) + 1]


def _since(written: Written, id: str, start: float) -> np.ndarray:
    """Rows before the first fitted day do not count: a new one may be dated 1970."""
    rows = _rows(written, id)
    return rows[written.days[rows] >= start]


def _tag(salt: str, id: str) -> str:
    return sha256(f"{salt}{id}".encode(errors="replace")).hexdigest()[:10]


def _digest(salt: str, written: Written, covered: dict[str, np.ndarray]) -> str:
    """One for all persons and columns together. A part, such as an item at its floor, could be guessed."""
    found = sha256(salt.encode(errors="replace"))
    for tag in sorted(covered):
        found.update(written.cells[covered[tag]].tobytes())
    return found.hexdigest()[:_DIGITS]


def _bits_of_order(cells: np.ndarray) -> float:
    """log₂ of the number of ways to arrange each column's answers."""
    counts = np.concatenate([np.unique_counts(column).counts for column in cells.T])
    return (cells.shape[1] * lgamma(len(cells) + 1) - sum(map(lgamma, counts + 1))) / log(2)
