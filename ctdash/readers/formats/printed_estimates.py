"""Estimates as articles print them: "−6.00*** (0.41)", or "1.25 [0.23, 2.27]"."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ctdash.model import InputError
from ctdash.model.numbers import to_number
from ctdash.readers.formats.rows import Row

_STARS = "[*∗⁎†‡]"
_BRACKET = r"[(\[](?=[^()\[\]\t]{0,10}\d)[^()\[\]\t]{1,60}[)\]]"
_MARKS = rf"(?: ?(?:{_STARS}{{1,4}}|{_BRACKET})){{1,4}}"
_MARKED = re.compile(rf"([^()\[\]*∗⁎†‡]{{1,40}}?)({_MARKS})")
_MARKS_AFTER_DIGIT = re.compile(rf"(?<=\d){_MARKS}")
_ONLY_MARKS = re.compile(_MARKS)
_BRACKETS = re.compile(_BRACKET)
_WORD = re.compile(rf"(?:{_BRACKET}|\S)+")
_IN_BRACKETS = r"[^.;]{0,40}\b(parenthes|bracket)"
_OTHER_STATISTIC = re.compile(rf"\b[tzp][- ]?(values?|statistics?|ratios?|scores?)\b{_IN_BRACKETS}", re.I)
_STANDARDISED = re.compile(rf"\bstandardi[sz]ed (estimate|coefficient|effect|value){_IN_BRACKETS}", re.I)
_STANDARD_ERROR = re.compile(r"(?i:standard errors?|posterior (standard deviation|SD))|\bS\.?E\.?s?\b")
_LABEL = re.compile(r"^\s*S\.?E\.?\s*[=:]?", re.I)


class Cell(NamedTuple):
    """`brackets` has the text inside each pair of them."""

    estimate: str
    brackets: list[str]


def split_cell(text: str) -> Cell:
    match = _MARKED.fullmatch(text)
    if match is None or to_number(match[1]) is None:
        return Cell(text, [])
    return Cell(match[1], [bracket[1:-1] for bracket in _BRACKETS.findall(match[2])])


def to_estimate(text: str) -> float | None:
    return to_number(split_cell(text).estimate)


def without_marks(line: str) -> str:
    return _MARKS_AFTER_DIGIT.sub("", line)


def join_marks(rows: Iterable[Row], spaced: bool) -> Iterator[Row]:
    """Stars and brackets join their estimate, from the next cell or from the line below."""
    above = None
    for row in rows:
        if not any(row.cells):
            continue
        row = Row(row.line, _whole_brackets(row.cells) if spaced else row.cells)
        if above is not None and _holds_only_brackets(row) and _estimate_columns(above):
            above = _join_below(above, row, spaced)
            continue
        if above is not None:
            yield above
        above = Row(row.line, _join_beside(row.cells, spaced))
    if above is not None:
        yield above


def _whole_brackets(words: list[str]) -> list[str]:
    """Splitting at spaces cuts "[0.2, 2.3]" in two. Quoted names must stay whole too."""
    if not any(word.startswith(("(", "[")) and not word.endswith((")", "]")) for word in words):
        return words
    glued = " ".join(word.replace(" ", "\0") for word in words)
    return [word.replace("\0", " ") for word in _WORD.findall(glued)]


def _holds_only_brackets(row: Row) -> bool:
    filled = [text for cell in row.cells if (text := cell.strip())]
    return bool(filled) and all(_BRACKETS.fullmatch(text) and not text.startswith("[,") for text in filled)


def _estimate_columns(row: Row) -> list[int]:
    return [column for column, cell in enumerate(row.cells) if to_estimate(cell.strip()) is not None]


def _join_beside(cells: list[str], spaced: bool) -> list[str]:
    joined: list[str] = []
    for cell in cells:
        if joined and _ONLY_MARKS.fullmatch(cell.strip()) and to_estimate(joined[-1].strip()) is not None:
            joined[-1] = f"{joined[-1].strip()} {cell.strip()}"
            joined += [] if spaced else [""]
        else:
            joined.append(cell)
    return joined


def _join_below(above: Row, below: Row, spaced: bool) -> Row:
    columns = _estimate_columns(above)
    brackets = {column: text for column, cell in enumerate(below.cells) if (text := cell.strip())}
    if spaced or not set(brackets) <= set(columns):
        if len(brackets) != len(columns):
            raise InputError(
                f"Line {below.line} has {len(brackets)} brackets for the {len(columns)} numbers above it. "
                "Give each number one, or remove the lines of brackets."
            )
        brackets = dict(zip(columns, brackets.values(), strict=True))
    cells = [f"{cell.strip()} {brackets[k]}" if k in brackets else cell for k, cell in enumerate(above.cells)]
    return Row(above.line, cells)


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
