"""Time units, and durations in words."""

import re
from functools import lru_cache

from ctdash.model.errors import InputError
from ctdash.model.numbers import format_number, format_within, to_number, typed_number

SECONDS_IN = {
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3600.0,
    "days": 86400.0,
    "weeks": 7 * 86400.0,
    "months": 365.25 / 12 * 86400,
    "years": 365.25 * 86400,
}
_SHORT = {"seconds": "s", "minutes": "min", "hours": "h"}
_NEXT_SMALLER = {
    "minutes": "seconds",
    "hours": "minutes",
    "days": "hours",
    "weeks": "days",
    "years": "months",
}
_ABBREVIATIONS = {
    "seconds": ("s", "sec", "secs"),
    "minutes": ("min", "mins"),
    "hours": ("h", "hr", "hrs"),
    "days": ("d",),
    "weeks": ("w", "wk", "wks"),
    "months": ("mo", "mos", "mth", "mths"),
    "years": ("y", "yr", "yrs"),
}
_SPELLINGS = {word: name for name, short in _ABBREVIATIONS.items() for word in (name, name[:-1], *short)}
_CLOCK_UNITS = ("seconds", "minutes", "hours")
_AMOUNTS = {"half an": "0.5", "half a": "0.5", "an": "1", "a": "1", "one": "1"}
_AMOUNT_IN_WORDS = re.compile(rf"^({'|'.join(_AMOUNTS)})(?= [a-z]+$)")
# An amount and its unit, with what joins it to the next.
_PART = r"((?:\d++(?:[.,]\d*+)?|[.,]\d++)(?:e[-+]?\d++)?+) ?(?:([a-z]++)\.?(?:,? (?:and )?)?|$)"
_LONGEST_TEXT = 60
_MOST_OF_ONE_UNIT = 12


def as_time_unit(unit: str | None) -> str | None:
    """The unit's full name, from spellings such as "Hour" or "h". None means that it is not known."""
    if unit is None or unit == "":
        return None
    typed = str(unit).strip().lower()
    if typed not in _SPELLINGS:
        raise InputError(f"“{typed[:30]}” is not a time unit. Use one of: {', '.join(SECONDS_IN)}.")
    return _SPELLINGS[typed]


def parse_duration(text: str, what: str, unit: str | None) -> float:
    """A typed duration in the model's `unit`. It may name units of its own, as in "30 mins" or "1h30"."""
    parts = _parts(text, what, unit)
    if not parts:
        duration = typed_number(text, what)
    elif unit is None:
        raise InputError(
            f"{what}: “{text.strip()}” names a unit, but the model’s time unit is not known. "
            "Set that first, or type the number alone."
        )
    else:
        duration = sum(amount * SECONDS_IN[named] for amount, named in parts) / SECONDS_IN[unit]
    if duration < 0:
        raise _negative(what)
    return duration


def unit_in(text: str, what: str, unit: str | None = None) -> str | None:
    """The largest unit that a typed duration names. None if it is a bare number."""
    return next((named for _, named in _parts(text, what, unit)), None)


def readable_unit(text: str, what: str, unit: str | None = None) -> str | None:
    """For rates over a typed duration. Over 90 min they are near 0.01 per minute, and near 1 per hour."""
    named = unit_in(text, what, unit)
    while named in _CLOCK_UNITS and parse_duration(text, what, named) > _MOST_OF_ONE_UNIT:
        named = next(larger for larger, smaller in _NEXT_SMALLER.items() if smaller == named)
    return named


def _parts(text: str, what: str, unit: str | None) -> list[tuple[float, str]]:
    """Each amount with its unit, the largest first; none for a bare number or a blank."""
    typed = _AMOUNT_IN_WORDS.sub(lambda found: _AMOUNTS[found[0]], " ".join(text.lower().split()))
    if not typed or to_number(typed) is not None:
        return []
    if to_number(typed[0] + "1") == -1:
        raise _negative(what)
    unread = InputError(
        f"{what}: “{text.strip()[:30]}” is not a number or a duration. Type one such as 0.5, 30 min or 1h30."
    )
    if len(typed) > _LONGEST_TEXT or not re.fullmatch(f"(?:{_PART})+", typed):
        raise unread
    parts: list[tuple[float, str]] = []
    for amount, word in re.findall(_PART, typed):
        before = parts[-1][1] if parts else None
        if word == "m" and (before or unit) not in _CLOCK_UNITS:
            raise InputError(f"{what}: “m” can be minutes or months. Type “min” or “months”.")
        # As on a clock, the 30 of "1h30" is minutes.
        implied = _NEXT_SMALLER.get(before or "") if before in _CLOCK_UNITS else None
        named = "minutes" if word == "m" else _SPELLINGS.get(word) if word else implied
        if named is None or (before and SECONDS_IN[named] >= SECONDS_IN[before]):
            raise unread
        parts.append((typed_number(amount, what), named))
    return parts


def _negative(what: str) -> InputError:
    return InputError(f"{what} cannot be negative. Leave out the minus sign.")


def unit_name(unit: str | None) -> str:
    return unit or "time units"


@lru_cache(maxsize=4096)  # Each edit words every stop of the slider again.
def format_duration(dt: float, unit: str | None, digits: int = 3) -> str:
    """Half an hour reads "30 min", and two days "2 days"."""
    if unit in _NEXT_SMALLER and 0 < float(f"{dt:.{digits}g}") < 1:
        smaller = _NEXT_SMALLER[unit]
        return format_duration(dt * SECONDS_IN[unit] / SECONDS_IN[smaller], smaller, digits)
    return _with_time_unit(format_number(dt, digits), unit)


def format_duration_within(dt: float, lower: float, upper: float, unit: str | None) -> str:
    """An estimated duration, or an end of its interval, rounded by that interval."""
    if unit in _NEXT_SMALLER and 0 < round(dt, 9) < 1:
        smaller = _NEXT_SMALLER[unit]
        factor = SECONDS_IN[unit] / SECONDS_IN[smaller]
        return format_duration_within(dt * factor, lower * factor, upper * factor, smaller)
    return _with_time_unit(format_within(dt, lower, upper), unit)


def _with_time_unit(number: str, unit: str | None) -> str:
    name = unit_name(unit)
    return f"{number} {_SHORT.get(name) or (name[:-1] if number == '1' else name)}"


def clock_time(hour: float) -> str:
    """To the nearest whole hour."""
    return f"{round(hour) % 24:02}:00"


@lru_cache(32)
def format_durations(dts: tuple[float, ...], unit: str | None, digits: int = 3) -> tuple[str, ...]:
    """For all stops of a slider, which most edits leave as they are."""
    return tuple(format_duration(dt, unit, digits) for dt in dts)
