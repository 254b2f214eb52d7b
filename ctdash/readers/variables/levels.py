"""The order of answers such as "never" and "often", and of times such as "baseline" and "6 weeks"."""

import re
from collections.abc import Sequence

from ctdash.model.numbers import to_number
from ctdash.readers.data.roles import words

# Commas separate the steps, and bars the words for one step.
_RATINGS = (
    "never|none of the time,almost never|very rarely,rarely|seldom|a little of the time,occasionally,"
    "sometimes|some of the time,fairly often,often|frequently,very often,usually|most of the time,"
    "almost always,always|all of the time",
    "strongly disagree,disagree,somewhat disagree|slightly disagree,"
    "neutral|undecided|neither agree nor disagree,somewhat agree|slightly agree,agree,strongly agree",
    "not at all,a little|a little bit|slightly,somewhat,moderately,quite a bit,very|very much|a lot,extremely",
    "not at all,several days,more than half the days,nearly every day",
    "none|absent,minimal,mild,moderate,moderately severe,severe,very severe,extreme",
    "very poor,poor,fair,good,very good,excellent",
)
# Too little and too much often act alike, so these are ordinal only where the user says so.
_AMOUNTS = ("none|zero,very low,low,medium|moderate|normal|middle|average,high,very high",)
_PHASES = (
    "pre|before|pretest|pre test|pre treatment|pretreatment|baseline,peri|during|mid|mid treatment,"
    "post|after|posttest|post test|post treatment|posttreatment,follow up|followup|fu",
    "pre trauma|pretrauma,trauma|peri trauma|peritrauma,post trauma|posttrauma,follow up|followup",
    "baseline,admission,hospital|in hospital,discharge,follow up|followup",
    "prenatal,birth,infancy,childhood,adolescence,adulthood,old age",
    "early,middle|mid,late",
    "first,second,third,fourth,fifth,sixth",
)
_DAYS_IN = {
    "hour": 1 / 24,
    "day": 1,
    "week": 7,
    "wk": 7,
    "month": 30.44,
    "mo": 30.44,
    "year": 365.28,
    "yr": 365.28,
}
_UNIT = rf"({'|'.join(_DAYS_IN)})s?"
_DURATION = re.compile(rf"([\d.,]+)[ -]?{_UNIT}(?: follow[ -]?up)?|{_UNIT}[ _]?([\d.,]+)")
_COUNTED = re.compile(
    r"(t|w|v|e|wave|time|time ?point|visit|phase|period|epoch|[eé]poque|tier)[ _]?(\d{1,6})"
)
_NUMBERED = re.compile(r"([-−]?\d{1,6})(?:\+| or more|(?: ?[=:.)]| [-–]) ?[^\W\d].*)")


def rating_values(texts: Sequence[str]) -> list[float] | None:
    """A number for each answer, if they are plainly the steps of a scale."""
    return _numbered(texts) or _steps(texts, _RATINGS)


def ordinal_values(texts: Sequence[str]) -> list[float] | None:
    """Likewise, for answers that are known to have an order."""
    return rating_values(texts) or _steps(texts, _AMOUNTS)


def epoque_numbers(texts: Sequence[str]) -> list[int] | None:
    """Whole numbers are kept, and other times are ranked from 1. None if their order is not clear."""
    lower = [text.casefold() for text in texts]
    values = _numbered(lower) or _counted(lower)
    if values and all(value.is_integer() and abs(value) < 1e9 for value in values):
        return list(map(int, values))
    values = values or _durations(lower) or _steps(texts, _PHASES)
    return list(map(int, _ranks(values))) if values else None


def _ranks(values: Sequence[float]) -> list[float]:
    ranks = {value: float(rank) for rank, value in enumerate(sorted(set(values)), 1)}
    return [ranks[value] for value in values]


def _complete(values: Sequence[float | None]) -> list[float] | None:
    return None if None in values else [value for value in values if value is not None]


def _numbered(texts: Sequence[str]) -> list[float] | None:
    """Such as 2, "3+" and "1 = never"."""
    return _complete(
        [to_number(found[1] if (found := _NUMBERED.fullmatch(text)) else text) for text in texts]
    )


def _counted(texts: Sequence[str]) -> list[float] | None:
    found = list(filter(None, map(_COUNTED.fullmatch, texts)))
    if len(found) < len(texts) or len({each[1][0] for each in found}) > 1:
        return None
    return [float(each[2]) for each in found]


def _durations(texts: Sequence[str]) -> list[float] | None:
    def days(text: str) -> float | None:
        if not (found := _DURATION.fullmatch(text)):
            return 0 if text == "baseline" else None
        count = to_number(found[1] or found[4])
        return None if count is None else round(count * _DAYS_IN[found[2] or found[3]], 6)

    return _complete(list(map(days, texts)))


def _steps(texts: Sequence[str], scales: Sequence[str]) -> list[float] | None:
    for scale in scales:
        steps = {word: k for k, step in enumerate(scale.split(",")) for word in step.split("|")}
        if values := _complete([steps.get(words(text)) for text in texts]):
            return _ranks(values)
    return None
