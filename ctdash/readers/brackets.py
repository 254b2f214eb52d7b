"""Whether the numbers in brackets in an article's table are standard errors."""

import re

from ctdash.model.numbers import to_number
from ctdash.readers.cells import Cell

_IN_BRACKETS = r"[^.;]{0,40}\b(parenthes|bracket)"
_OTHER_STATISTIC = re.compile(rf"\b[tzp][- ]?(values?|statistics?|ratios?|scores?)\b{_IN_BRACKETS}", re.I)
_STANDARDISED = re.compile(rf"\bstandardi[sz]ed (estimate|coefficient|effect|value){_IN_BRACKETS}", re.I)
_STANDARD_ERROR = re.compile(r"(?i:standard errors?|posterior (standard deviation|SD))|\bS\.?E\.?s?\b")
_LABEL = re.compile(r"^\s*S\.?E\.?\s*[=:]?", re.I)


def standard_errors(cells: list[Cell], notes: str) -> tuple[list[float] | None, tuple[str, ...]]:
    """One for each cell, or None; and caveats. A bare 0 is a fixed parameter, whose error is 0."""
    if not any(cell.brackets for cell in cells):
        return None, ()
    found = list(map(_single_number, cells))
    if all(error is None for error in found):
        return None, ("The brackets hold intervals or other text, not standard errors, and were left out.",)
    if (
        _OTHER_STATISTIC.search(notes)
        or _STANDARDISED.search(notes)
        or any((error or 0) < 0 for error in found)
    ):
        return None, ("The numbers in brackets do not seem to be standard errors, and were left out.",)
    if any(error is None and to_number(cell.estimate) for error, cell in zip(found, cells, strict=True)):
        return None, ("Some effects have no standard error, so all standard errors were left out.",)
    stated = _STANDARD_ERROR.search(notes) or any(
        _LABEL.match(text) for cell in cells for text in cell.brackets
    )
    caveats = () if stated else ("The numbers in brackets were taken to be standard errors.",)
    return [error or 0.0 for error in found], caveats


def _single_number(cell: Cell) -> float | None:
    # Beside 1.5, "(1,2)" is an interval and no decimal comma.
    texts = [text for text in cell.brackets if not ("," in text and "." in cell.estimate)]
    numbers = [number for text in texts if (number := to_number(_LABEL.sub("", text))) is not None]
    return numbers[0] if len(numbers) == 1 else None
