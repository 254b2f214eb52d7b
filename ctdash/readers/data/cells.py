"""A column as labels or as numbers. Text is looked at once for each distinct value."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.model.numbers import to_number
from ctdash.readers.data.frames import place, quoted
from ctdash.readers.data.roles import is_person_name, is_question_name, words
from ctdash.readers.formats.table import one_line

if TYPE_CHECKING:
    import pandas as pd

Mask = NDArray[np.bool_]

BLANKS = ("", "NA", "N/A", "n/a", "NaN", "nan", "NaT", "<NA>", "NULL", "null", "#N/A", "#NULL!", ".", "-")
# "None" is not among them: it often means zero.
_MISSING = {
    *(blank.lower() for blank in BLANKS),
    *("--", "---", "–", "—", "−", "?", "..", "n.a.", "\\n", "missing", "missed", "skipped", "expired"),
    *(
        "unanswered",
        "refused",
        "declined",
        "prefer not to say",
        "condition skipped",
        "dismissed",
        "timed out",
    ),
    *(f"no {what}" for what in ("response", "answer", "data", "value")),
    *(f"not {what}" for what in ("answered", "completed", "finished", "started", "responded", "seen")),
    *(f"not {what}" for what in ("shown", "displayed", "presented", "applicable", "available", "asked")),
}
_TRUTH = {"true": 1.0, "false": 0.0}
_COMMA_OR_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2},\d{3}")
_POINT_OR_THOUSANDS = re.compile(r"[-+−]?[1-9]\d{0,2}\.\d{3}")
_GROUPED = re.compile(r"[-+−]?[1-9]\d{0,2}([,.'’ ])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_NAMING = re.compile(r"(?:construct|scale|node|target)(?: ?(?:name|id|label|code))?|name|initials")
_CHOICES = re.compile(r"[12]?\d(?:,[12]?\d)*")
# So many decimals would not all have a larger digit after the comma than before it.
_MIN_RISING_PAIRS = 10


class Labels(NamedTuple):
    """`codes` has each row's position in `texts`, and -1 where the cell is missing."""

    codes: NDArray[np.intp]
    texts: list[str]


class Numbers(NamedTuple):
    """`values` is NaN where a cell is missing, and where it is `faulty`."""

    values: Array
    faulty: Mask


class FaultyRowsError(InputError):
    """It names the first of the `rows` whose cell in `column` cannot be used."""

    rows: Mask
    column: str


def fault(column: pd.Series, rows: Mask, problem: str) -> FaultyRowsError:
    error = FaultyRowsError(f"{place(column, int(rows.argmax()))} {problem}")
    error.rows, error.column = rows, quoted(column.name)
    return error


def is_missing(text: str) -> bool:
    bare = text.lower().strip("<>[]() ")
    return bare in _MISSING or bare.replace("_", " ").replace("-", " ") in _MISSING


def as_label(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    text = unicodedata.normalize("NFC", str(value))
    return text.strip() if text.isprintable() else one_line(text)


def _listed_for(column: pd.Series, missing: Sequence[str]) -> list[str]:
    """In lower case. A code such as "mood=9" holds for that column only."""
    return [code.strip().lower().removeprefix(f"{column.name}=".lower()) for code in missing]


def labels(column: pd.Series, missing: Sequence[str] = ()) -> Labels:
    try:
        codes, distinct = column.factorize()
    except TypeError:  # Cells such as lists cannot be hashed.
        codes, distinct = column.map(str).factorize()
    stated = set(_listed_for(column, missing))
    positions: dict[str, int] = {}
    texts = list(map(as_label, distinct.tolist()))
    name = "NA" if "NA" in texts and na_is_a_name(str(column.name), texts) else None
    recoded = [
        -1
        if (is_missing(text) and text != name) or text.lower() in stated
        else positions.setdefault(text, len(positions))
        for text in texts
    ]
    return Labels(np.array([*recoded, -1], dtype=np.intp)[codes], list(positions))


def na_is_a_name(heading: str, texts: Sequence[str]) -> bool:
    """Whether NA among these cells is negative affect or someone's initials. Among numbers it is missing."""
    names = [text for text in texts if not is_missing(text)]
    if names and all(cell_number(text) is not None for text in names):
        return False
    return (
        "PA" in names
        or is_person_name(heading)
        or is_question_name(heading)
        or bool(_NAMING.fullmatch(words(heading)))
    )


def could_be_choices(text: str) -> bool:
    """Whether it could number the boxes that were ticked, as 2,3 could. 0,5 and 2,2 and 2,75 are decimals."""
    boxes = text.split(",")
    is_decimal = len(boxes) == 2 and "0" in boxes
    return bool(_CHOICES.fullmatch(text)) and len(set(boxes)) == len(boxes) and not is_decimal


def holds_choices(column: pd.Series) -> bool:
    """Whether the cells are multiple answers, so that 2,3 is no more a number than 1,2,3 is."""
    if has_number_type(column) or not all(map(could_be_choices, sample(column))):
        return False
    codes, texts = labels(column)
    several = {k: text.split(",") for k, text in enumerate(texts) if "," in text}
    if not several or not all(map(could_be_choices, texts)):
        return False
    if any(len(boxes) > 2 for boxes in several.values()) or "multiple choice" in words(str(column.name)):
        return True
    pairs = [(int(first), int(second)) for first, second in several.values()]
    are_halves = all(second == 5 for _, second in pairs)
    are_many = np.isin(codes, list(several)).sum() >= _MIN_RISING_PAIRS
    return bool(are_many) and not are_halves and all(first < second for first, second in pairs)


def in_order(texts: Sequence[str]) -> list[int]:
    """The positions that sort labels: numbers by their value, and then text."""
    values = [to_number(text) for text in texts]
    return sorted(range(len(texts)), key=lambda k: (values[k] is None, values[k] or 0, texts[k]))


def label_key(text: str) -> str:
    """The same for spellings of one label, such as "Yes." and "yes", or "1" and "1.0"."""
    plain = _spelling_key(text)
    return plain if (number := to_number(plain)) is None else repr(number + 0.0)


def _spelling_key(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".")


def first_spellings(texts: Sequence[str]) -> list[str]:
    """For each name, the first that differs from it at most in capitals, a full stop or how it is encoded."""
    first: dict[str, str] = {}
    return [first.setdefault(_spelling_key(text), text) for text in texts]


def categories_of(texts: list[str], used: list[int]) -> tuple[Array, tuple[str, ...]]:
    """Each text's position among the categories, with a last NaN for blanks; and their first spellings."""
    keys = {k: label_key(texts[k]) for k in used}
    spelling = {key: texts[k] for k, key in reversed(keys.items())}
    distinct = list(spelling)
    position = {distinct[k]: rank for rank, k in enumerate(in_order(distinct))}
    places = np.full(len(texts) + 1, np.nan)
    places[used] = [position[key] for key in keys.values()]
    return places, tuple(spelling[key] for key in position)


def has_number_type(column: pd.Series) -> bool:
    return column.dtype.kind in "fiub"


def numbers(column: pd.Series, missing: Sequence[str] = ()) -> Numbers:
    if has_number_type(column):
        values = column.to_numpy(dtype=float, na_value=np.nan, copy=True)
        faulty = np.isinf(values)
    else:
        codes, texts = labels(column, missing)
        parsed = _parsed(texts)
        if any("," in text for text in texts) and holds_choices(column):
            parsed = [None if "," in text else value for text, value in zip(texts, parsed, strict=True)]
        values = np.array([*parsed, None], dtype=float)[codes]
        faulty = ~np.isfinite(values) & (codes >= 0)
    values[faulty] = np.nan
    if listed := _listed_for(column, missing):
        values[np.isin(values, [code for code in map(to_number, listed) if code is not None])] = np.nan
    return Numbers(values, faulty)


def _parsed(texts: list[str]) -> list[float | None]:
    """1,234 is a number only where the rest of the column shows what its comma means."""
    values = list(map(cell_number, texts))
    plain = [text for text in texts if to_number(text) is not None]
    has_comma = any("," in text and not _COMMA_OR_THOUSANDS.fullmatch(text) for text in plain)
    unclear = _POINT_OR_THOUSANDS if has_comma else _COMMA_OR_THOUSANDS
    return [None if unclear.fullmatch(text) else value for text, value in zip(texts, values, strict=True)]


def cell_number(text: str) -> float | None:
    if (value := to_number(text)) is not None:
        return value
    if grouped := _GROUPED.fullmatch(text):
        return to_number(text.replace(grouped[1], ""))
    return _TRUTH.get(text.lower())


def is_numeric(column: pd.Series) -> bool:
    """Mostly numbers, so that an item with a stray word is still offered, and its fault then named."""
    if has_number_type(column):
        return bool(column.notna().any())
    texts = sample(column)
    return 2 * sum(cell_number(text) is not None for text in texts) > len(texts) and not holds_choices(column)


def sample(column: pd.Series) -> list[str]:
    """A few of the cells that are filled, from all over the column."""
    step = max(len(column) // 40, 1)
    for cells in (column.array[::step], column.array):
        filled = cells[~cells.isna()]
        texts = map(as_label, filled[:: max(len(filled) // 40, 1)].tolist())
        if found := [text for text in texts if not is_missing(text)]:
            return found
    return []


def require_moderate(column: pd.Series, values: Array) -> None:
    if (is_huge := np.abs(values) > MAX_MAGNITUDE).any():
        raise InputError(f"{place(column, int(is_huge.argmax()))} is too large. Change the units.")


def valid_numbers(column: pd.Series, missing: Sequence[str] = ()) -> Array:
    values, faulty = numbers(column, missing)
    require_numbers(column, faulty)
    return values


def require_numbers(column: pd.Series, faulty: Mask, further_fix: str = "") -> None:
    if not faulty.any():
        return
    text = as_label(column.iloc[int(faulty.argmax())])
    problem = (
        "is not a number. Correct it, or list it as a missing-value code (--missing; in Python, missing=)."
        + further_fix
    )
    if _COMMA_OR_THOUSANDS.fullmatch(text) or _POINT_OR_THOUSANDS.fullmatch(text):
        problem = (
            "could have decimals or thousands. "
            "Save the column with decimal points, and without thousands separators."
        )
    raise fault(column, faulty, problem)
