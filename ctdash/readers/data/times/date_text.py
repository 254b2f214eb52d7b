"""Dates and times of day in text.

Cells that differ only in their digits share a layout. Each layout is matched once, and the digits of all its
cells are then read together, which is as strict as one format and as tolerant as parsing cell by cell.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctdash.model import Array

_MAX_LENGTH = 80
_MAX_LAYOUTS = 20_000
_MONTHS = (
    "january januar januari|february februar februari|march märz mrz maart mrt|april|may mai mei|june juni|"
    "july juli|august augustus|september|october oktober|november|december dezember"
)
_MONTH_NUMBERS = {
    name[:length]: number
    for number, names in enumerate(_MONTHS.split("|"), 1)
    for name in names.split()
    for length in (3, 4, None)
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?"
_NAME, _DAY, _YEAR = r"(?P<name>[^\W\d_]{3,9})\.?", r"(?P<day>00?)(?:st|nd|rd|th|\.)?", r"(?P<year>0000|00)"
_DATES = (
    r"(?P<year>0000)[-/.](?P<month>00?)[-/.](?P<day>00?)",
    rf"(?P<first>00?)[-/.] ?(?P<second>00?)[-/.] ?{_YEAR}",
    rf"{_DAY}[-/ ]?{_NAME}[-/, ]{{0,2}}{_YEAR}",
    rf"{_NAME}[-/ ]{_DAY},?[-/ ]{_YEAR}",
    r"(?P<year>0000)(?P<month>00)(?P<day>00)",
)
_CLOCK = (
    r"(?P<hour>00?)(?:{colon}(?P<minute>00)(?:{colon}(?P<seconds>00)(?:[.,](?P<fraction>0{{1,9}}))?)?"
    r"|(?= ?[ap]\.?m))(?: ?(?P<half>[ap])\.?m\b\.?)?"
    r"(?: ?(?:(?:utc|gmt)?(?P<sign>[-+−])(?P<zone_hour>00?)(?::?(?P<zone_minute>00))?(?: ?[(\[a-z].*)?"
    r"|[(\[]?(?P<zone>[a-z][a-z_/-]*)[)\]]?))?"
)
_LAYOUTS = [
    *(rf"{_WEEKDAY}{date}(?:(?:,? +(?:at |- )?|[t_:]){_CLOCK.format(colon='[:.h]')})?" for date in _DATES),
    rf"{_DATES[-1]}[t _]?{_CLOCK.format(colon='')}",
    _CLOCK.format(colon="[:h]"),
]
_FIELDS = ("year", "month", "day", "first", "second", "hour", "minute", "seconds", "zone_hour", "zone_minute")


@dataclass(frozen=True, eq=False)
class Stamps:
    """One entry for each text, NaN where it lacks that part or cannot be read.

    Attributes:
        first, second: the day and the month, of a date that does not show which is which.
        clock: seconds since midnight.
        offset: seconds ahead of UTC.
        zone: a label such as "CET", where there is no offset.
    """

    year: Array
    month: Array
    day: Array
    first: Array
    second: Array
    clock: Array
    offset: Array
    zone: NDArray[np.object_]


def read_stamps(texts: Sequence[str]) -> Stamps:
    chars = np.array([text if len(text) <= _MAX_LENGTH else "?" for text in texts] or ["?"])[: len(texts)]
    points = chars.view(np.uint32).reshape(len(texts), chars.itemsize // 4)
    shapes = np.where((points >= ord("0")) & (points <= ord("9")), np.uint32(ord("0")), points)
    members: dict[str, list[int]] = {}
    for position, shape in enumerate(shapes.view(chars.dtype).ravel().tolist()):
        members.setdefault(shape, []).append(position)
    parts = np.full((7, len(texts)), np.nan)
    zone = np.full(len(texts), "", dtype=object)
    for shape, rows in list(members.items())[:_MAX_LAYOUTS]:
        if match := next(filter(None, (re.fullmatch(layout, shape, re.I) for layout in _LAYOUTS)), None):
            parts[:, rows] = _parts(match, points[rows])
            zone[rows] = match["zone"] or ""
    year, month, day, first, second, clock, offset = parts
    return Stamps(year, month, day, first, second, clock, offset, zone)


def _parts(match: re.Match[str], points: NDArray[np.uint32]) -> Array:
    groups = match.groupdict()

    def number(field: str) -> Array:
        if not groups.get(field):
            return np.full(len(points), np.nan)
        start, end = match.span(field)
        return (points[:, start:end] - float(ord("0"))) @ 10.0 ** np.arange(end - start)[::-1]

    year, month, day, first, second, hour, minute, seconds, zone_hour, zone_minute = map(number, _FIELDS)
    is_valid = ~((hour > 24) | (minute > 59) | (seconds > 60) | (zone_hour > 14) | (zone_minute > 59))
    if name := groups.get("name"):
        month[:] = _MONTH_NUMBERS.get(name.lower(), 0)
        is_valid &= month > 0
    if half := groups["half"]:
        is_valid &= (hour <= 12) | (half in "pP")
        hour = hour % 12 + 12 * (half in "pP")
    clock = 3600 * hour + 60 * np.nan_to_num(minute) + np.nan_to_num(seconds)
    if fraction := groups["fraction"]:
        clock += number("fraction") / 10 ** len(fraction)
    offset = (1 if groups["sign"] == "+" else -1) * (3600 * zone_hour + 60 * np.nan_to_num(zone_minute))
    return np.where(is_valid & ~(clock > 86400), [year, month, day, first, second, clock, offset], np.nan)
