"""A result's description on the terminal: as text, or as JSON."""

import json
import math
import textwrap
import unicodedata
from collections.abc import Iterable, Sequence

from ctdash.readers.models.names import TO_FROM
from ctdash.results.description import Description, Part, Text, as_json
from ctdash.results.table import ShownColumn, Table

_LINE, _INDENT = 100, "  "


def show(description: Description, in_json: bool = False) -> None:
    if in_json:
        print(json.dumps(as_json(description.numbers), allow_nan=False))
    else:
        print(as_text(description.parts))


def as_text(parts: Iterable[Part]) -> str:
    texts = [_sentences(part) if isinstance(part, Text) else _table(part) for part in parts]
    return "\n\n".join(filter(None, texts))


def _sentences(text: Text) -> str:
    indent = _INDENT if text.title else ""
    lines = [_wrapped(sentence, indent) for sentence in text.sentences if sentence]
    if lines and text.title:
        lines.insert(0, text.title)
    return "\n".join(lines)


def _wrapped(sentence: str, indent: str) -> str:
    """Further lines hang, so that the items of a list stay apart."""
    return textwrap.fill(
        sentence, _LINE, initial_indent=indent, subsequent_indent=indent + _INDENT, break_on_hyphens=False
    )


def _table(table: Table) -> str:
    if not len(table):
        return ""
    lines = _matrices(table) if table.is_matrix else [table.title, *_aligned(table.shown())]
    if table.caption:
        lines.append(_wrapped(table.caption, _INDENT))
    return "\n".join(lines)


def _matrices(table: Table) -> list[str]:
    """The estimates, and below them their intervals: side by side, they would not fit."""
    _, outcomes, effects = table.shown()
    size = math.isqrt(len(table))
    names = [cell.value for cell in outcomes.cells[:size]]

    def matrix(texts: list[str]) -> list[str]:
        columns = [_padded([TO_FROM, *names], is_number=False)]
        for k, cause in enumerate(names):
            columns.append(_padded([cause, *map(_ascii_minus, texts[k * size : (k + 1) * size])], True))
        return _side_by_side(columns)

    lines = [f"{table.title}: the effect from each column to each row"]
    lines += matrix([cell.value for cell in effects.cells])
    if effects.has_intervals:
        lines += [f"{_INDENT}95% intervals", *matrix([cell.interval for cell in effects.cells])]
    return lines


def _aligned(columns: Sequence[ShownColumn]) -> list[str]:
    padded = []
    for column in columns:
        texts = [cell.text for cell in column.cells]
        if column.is_number:
            texts = list(map(_ascii_minus, texts))
        padded.append(_padded([column.full_heading, *texts], column.is_number))
    return _side_by_side(padded)


def _side_by_side(columns: list[list[str]]) -> list[str]:
    return [(_INDENT + "  ".join(cells)).rstrip() for cells in zip(*columns, strict=True)]


def _padded(texts: list[str], is_number: bool) -> list[str]:
    """Text aligns left, and numbers right."""
    widths = [_width(text) for text in texts]
    widest = max(widths)
    gaps = [" " * (widest - width) for width in widths]
    return [gap + text if is_number else text + gap for text, gap in zip(texts, gaps, strict=True)]


def _ascii_minus(number: str) -> str:
    """So that it can be pasted into another program."""
    return number.replace("−", "-")


def _width(text: str) -> int:
    """Columns on a terminal: two for a wide character, none for a combining mark."""
    if text.isascii():
        return len(text)
    letters = [letter for letter in text if not unicodedata.combining(letter)]
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in letters)
