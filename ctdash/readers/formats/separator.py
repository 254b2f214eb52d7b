"""Which character separates the cells.

Each line votes, and lines of numbers count most. Sniffers that look for rows of equal length are misled by
titles, notes and decimal commas, which in a small matrix can outnumber the separators.
"""

import re
from collections.abc import Iterable

from ctdash.model.numbers import to_number
from ctdash.readers.formats.printed_estimates import without_marks

SPACES = " "
# Commas and spaces come last, because they also occur inside numbers and names.
_SEPARATORS = ("\t", ";", "|", ",", SPACES)
_QUOTED = re.compile(r'"([^"]*)"')
# What splitting at the wrong character leaves: "5 0" of "-1,5 0,2", "] -6" of "[1,] -6", or "-1,".
_WRONGLY_SPLIT = re.compile(r"[\d\]][\s,;|]{1,40}[-+−–]?[\d.]{1,40}$|\d,$")
_VOTE_WITHOUT_NUMBERS = 0.1
# No title or note has this many numbers.
_DECISIVE_VOTES = 150


def find_separator(lines: Iterable[str]) -> str:
    """The separator of these lines; a tab if none of them has two cells."""
    votes = dict.fromkeys(_SEPARATORS, 0.0)
    named_by, n_names = "", 0
    for line in lines:
        masked = _QUOTED.sub(
            lambda quoted: "text" if to_number(quoted[1]) is None else "0", without_marks(line)
        )
        separator, vote = _choice(masked, named_by, n_names)
        votes[separator] += vote
        if vote == _VOTE_WITHOUT_NUMBERS and separator != SPACES:
            named_by, n_names = separator, masked.count(separator) + 1
        if max(votes.values()) > _DECISIVE_VOTES:
            break
    return max(votes, key=votes.__getitem__)


def _choice(line: str, named_by: str, n_names: int) -> tuple[str, float]:
    """The first separator that splits the line, and its vote. `named_by` split the header into `n_names`."""
    for separator in _SEPARATORS:
        if vote := _vote(line, separator, n_names if separator == named_by else 0):
            break
    # A cell may hold a list, such as "work | reading".
    if named_by not in ("", separator) and line.count(named_by) + 1 == n_names:
        as_header = _vote(line, named_by, n_names)
        if as_header >= vote:
            return named_by, as_header
    return separator, vote


def _vote(line: str, separator: str, n_names: int) -> float:
    """`n_names` counts the cells of the header above, if this separator splits it."""
    parts = line.split(None if separator == SPACES else separator)
    cells = [cell for part in parts if (cell := part.strip())]
    if len(parts) < 2:
        return 0
    texts = [cell for cell in cells if to_number(cell) is None or cell.endswith(",")]
    wrong = [cell for cell in texts if _WRONGLY_SPLIT.search(cell)]
    # Under its header a cell may hold anything, such as the answers 1,2,3. But a title has commas too.
    if separator == ",":
        fits_header = len(parts) == n_names and not any(" " in cell for cell in wrong)
    else:
        fits_header = 0 < n_names < 2 * len(parts)
    if wrong and not fits_header:
        return 0
    numbers = len(cells) - len(texts)
    return _VOTE_WITHOUT_NUMBERS + numbers * numbers / max(len(cells), 1)
