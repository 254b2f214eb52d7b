"""Time units, and durations in words."""

import re

from ctdash.model.errors import InputError
from ctdash.model.numbers import format_number, parse_number, to_number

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


def as_time_unit(unit: str | None) -> str | None:
    """The unit's full name, from spellings such as "Hour" or "h". None means that it is not known."""
    if unit is None or unit == "":
        return None
    typed = str(unit).strip().lower()
    for name in SECONDS_IN:
        if typed in (name, name[:-1], _SHORT.get(name)):
            return name
    raise InputError(f"“{typed[:30]}” is not a time unit. Use one of: {', '.join(SECONDS_IN)}.")


def parse_duration(text: str, what: str, unit: str | None) -> float:
    """A typed duration in the model's `unit`. It may name another unit, as in "30 min"."""
    number, named = re.fullmatch(r"(.*?)\s*([a-zA-Z]*)", text.strip()[:60], re.DOTALL).groups()  # type: ignore[union-attr]
    if unit is None or not named or to_number(number) is None:
        duration = parse_number(text, what)
    else:
        duration = parse_number(number, what) * SECONDS_IN[as_time_unit(named) or unit] / SECONDS_IN[unit]
    if duration < 0:
        raise InputError(f"{what} cannot be negative. Leave out the minus sign.")
    return duration


def unit_name(unit: str | None) -> str:
    return unit or "time units"


def format_duration(dt: float, unit: str | None, digits: int = 3) -> str:
    """Half an hour reads "30 min", and two days "2 days"."""
    if unit in _NEXT_SMALLER and 0 < float(f"{dt:.{digits}g}") < 1:
        smaller = _NEXT_SMALLER[unit]
        return format_duration(dt * SECONDS_IN[unit] / SECONDS_IN[smaller], smaller, digits)
    number, name = format_number(dt, digits), unit_name(unit)
    return f"{number} {_SHORT.get(name) or (name[:-1] if number == '1' else name)}"
