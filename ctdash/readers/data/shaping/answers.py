"""Answers that are words, as scores. Their order is only proposed: the user confirms it."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.numbers import to_number
from ctdash.model.series import Ends
from ctdash.readers.data.cells import Mask, has_number_type, is_numeric, label_key, labels, sample
from ctdash.readers.data.choices import DataChoices, UnorderedAnswersError
from ctdash.readers.data.frames import quoted

if TYPE_CHECKING:
    import pandas as pd

_MOST_ANSWERS = 11
TIE = " = "
# From low to high. The answers of one scale are on different rungs.
_RUNGS = (
    "not at all|never|none|no|none of the time|helemaal niet|nooit|nee|gar nicht|überhaupt nicht|nie|nein",
    "(strongly|totally|completely) disagree|disagree strongly|very (bad|poor|low|unpleasant|negative)"
    "|very slightly( or not at all)?|very little|almost never|hardly( ever)?|not really|nauwelijks|kaum"
    "|awful|terrible|horrible|dreadful",
    "disagree|bad|poor|low|unpleasant|negative|rarely|seldom|a little( bit)?|a bit|slightly|mild(ly)?"
    "|several days|a little of the time|een beetje|zelden|(ein )?wenig|selten",
    "(somewhat|slightly) disagree|disagree (a little|somewhat)|somewhat|occasionally|some|enigszins|etwas",
    "neutral|neither .*|undecided|moderate(ly)?|medium|average|fair|ok(ay)?|sometimes|some of the time"
    "|meh|so[- ]so|all ?right|matig|redelijk|soms|mittel(mäßig)?|manchmal",
    "(somewhat|slightly) agree|agree (a little|somewhat)|quite( a bit| a lot)?|fairly( often)?|considerably"
    "|more than half the days|nogal|tamelijk|ziemlich",
    "agree|good|high|pleasant|positive|often|frequently|much|a lot|very|severe(ly)?|most of the time|mostly"
    "|veel|erg|vaak|sehr|oft",
    "(strongly|totally|completely) agree|agree strongly|very (good|high|pleasant|positive|much|often|severe)"
    "|a great deal|almost always|nearly every day|heel (erg|veel)|zeer|great|rad|amazing|awesome|wonderful",
    "extreme(ly)?|completely|always|excellent|all (of )?the time|yes|altijd|ja|äußerst|immer",
)
_NUMBERED = re.compile(r"([-+−]?\d+)(?: ?[-–=:.)(] ?[^\W\d].*)?|\D+[(\[]([-+−]?\d+)[)\]]")


def worded_answers(column: pd.Series, missing: Sequence[str] = ()) -> list[str]:
    """The different answers of a column that could be a rating in words; none for any other."""
    if has_number_type(column) or is_numeric(column) or len(set(sample(column))) > 2 * _MOST_ANSWERS:
        return []
    codes, texts = labels(column, missing)
    answers = _distinct(texts)
    are_words = all(any(map(str.isalpha, text)) or _number(text) is not None for text in answers)
    return answers if are_words and 2 <= len(answers) <= min(_MOST_ANSWERS, (codes >= 0).sum() / 2) else []


def are_graded(answers: Sequence[str]) -> bool:
    """Whether most are known to be degrees of something."""
    return 2 * sum(_rung(text) is not None or _number(text) is not None for text in answers) > len(answers)


def scored(
    frame: pd.DataFrame, names: Iterable[str], wanted: Mask, choices: DataChoices, notes: list[str]
) -> dict[str, tuple[Array, Ends | None]]:
    """The scores and the scale of those of the columns that hold words."""
    worded = {
        name: found for name in names if (found := worded_answers(frame[name][wanted], choices.missing))
    }
    result = {}
    for name, answers in worded.items():
        ends: Ends | None = None
        scores = {_key(text): _number(text) for text in answers}
        order = next((each for each in choices.answers if scores.keys() <= _ranks(each).keys()), None)
        if order:
            scores = dict(_ranks(order))
            ends = (1, len(order))
            note = (
                f"Answers in words count as {', '.join(f'{k} = {text}' for k, text in enumerate(order, 1))}."
            )
        elif None not in scores.values():
            note = "Answers such as “1 = not at all” count as their numbers."
        else:
            raise _unordered(name, answers, [*worded.values(), *map(untied, choices.answers)])
        if note not in notes:
            notes.append(note)
        codes, texts = labels(frame[name], choices.missing)
        result[name] = np.array([*(scores.get(_key(text)) for text in texts), None], dtype=float)[codes], ends
    return result


def untied(order: Iterable[str]) -> list[str]:
    """Each answer by itself, where "meh = okay" gives two the same score. "1 = never" is one answer."""
    return [text for step in order for text in ([step] if _number(step) is not None else step.split(TIE))]


def _ranks(order: Sequence[str]) -> dict[str, int]:
    ranks = {_key(step): rank for rank, step in enumerate(order, 1)}
    for rank, step in enumerate(order, 1):
        for text in step.split(TIE) if _number(step) is None else ():
            if ranks.setdefault(_key(text), rank) != rank:
                raise InputError(f"The answer {quoted(text)} has two places in the order. List it once.")
    return ranks


def _unordered(name: str, answers: list[str], others: list[Sequence[str]]) -> UnorderedAnswersError:
    """Items that have most answers in common share a scale, also if one of them never reached its end."""
    for other in others:
        if 2 * len({*map(_key, answers)} & {*map(_key, other)}) > min(len(answers), len(other)):
            answers = _distinct([*other, *answers])
    order = sorted(answers, key=lambda text: (_rung(text) is None, _rung(text) or 0))
    if all(_number(text) is not None for text in answers):
        order.sort(key=lambda text: _number(text) or 0)
    doubt = (
        "" if all(_rung(text) is not None for text in answers) else " Not all are known, so this is a guess."
    )
    error = UnorderedAnswersError(
        f"Column {quoted(name)} has answers in words. Put them in order, from lowest to highest "
        f"(--answers {shlex.quote(' < '.join(order))}; in Python, answers=).{doubt}"
    )
    error.column, error.order = name, tuple(order)
    return error


def _key(text: str) -> str:
    return label_key(text.strip('"'))


def _distinct(texts: Sequence[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for text in texts:
        spellings.setdefault(_key(text), text.strip('"'))
    return list(spellings.values())


def _rung(text: str) -> int | None:
    return next((k for k, rung in enumerate(_RUNGS) if re.fullmatch(rung, _key(text))), None)


def _number(text: str) -> float | None:
    return to_number(found[1] or found[2]) if (found := _NUMBERED.fullmatch(text)) else None
