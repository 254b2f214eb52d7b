"""What the user says about a data table."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, get_args

import numpy as np

from ctdash.model import InputError
from ctdash.model.numbers import to_number, typed_number
from ctdash.model.series import DailyRow, Ends
from ctdash.readers.data.cells import as_label, label_key
from ctdash.readers.data.frames import quoted
from ctdash.readers.formats.table import one_line

DateOrder = Literal["day-first", "month-first"]
ScheduleEntry = tuple[str, str, str, str]


class AmbiguousDatesError(InputError):
    """The dates can be read day first or month first, so `DataChoices.dates` must say which."""


class UnorderedAnswersError(InputError):
    """A `column` has answers in words, so `DataChoices.answers` must order them. `order` is a proposal."""

    column: str
    order: tuple[str, ...]


class DayPartsError(InputError):
    """The times are `parts` of the day, so `DataChoices.day_parts` must say when each is."""

    parts: tuple[str, ...]


class SeveralPersonsError(InputError):
    """A `column` seems to tell persons apart, so `DataChoices.id` or `one_person` must say if it does.

    `time` are the time columns if it tells a day's reports apart instead, and empty if it cannot.
    """

    column: str
    time: tuple[str, ...]


@dataclass(frozen=True)
class DataChoices:
    """Plain values, so that `DataChoices(**json.loads(...))` restores them.

    `ctdash.fit` explains each field. What it takes as a dict by name is kept here as (name, value) pairs.
    """

    time: tuple[str, ...] = ()
    variables: tuple[str, ...] = ()
    id: str | None = None
    dates: DateOrder | None = None
    time_unit: str | None = None
    beep_hours: float | None = None
    missing: tuple[str, ...] = ()
    since: str | None = None
    until: str | None = None
    where: str | None = None
    keep: tuple[str, ...] = ()
    keep_odd: bool | tuple[str, ...] = False
    scales: tuple[tuple[str, Ends | None], ...] = ()
    merge: tuple[tuple[str, tuple[str, ...]], ...] = ()
    predictors: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    events: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    assigned: tuple[str, ...] = ()
    phase: str | None = None
    phase_starts: tuple[str, ...] = ()
    schedule: tuple[ScheduleEntry, ...] = ()
    row_order: bool = False
    period: str | None = None
    time_zone: str | None = None
    id_case: Literal["same", "different"] | None = None
    answers: tuple[tuple[str, ...], ...] = ()
    rename: tuple[tuple[str, str], ...] = ()
    daily: tuple[tuple[str, DailyRow], ...] = ()
    day_parts: tuple[tuple[str, str], ...] = ()
    one_person: bool = False

    def __post_init__(self) -> None:
        of_inputs = ("events", "conditions", "assigned", "phase_starts")
        for field in ("time", "variables", "missing", "keep", "predictors", "categorical", *of_inputs):
            vars(self)[field] = _texts(getattr(self, field))
        for field in (
            "id",
            "dates",
            "time_unit",
            "since",
            "until",
            "where",
            "phase",
            "period",
            "time_zone",
            "id_case",
        ):
            value = getattr(self, field)
            vars(self)[field] = None if value is None else str(value).strip() or None
        is_all_or_none = isinstance(self.keep_odd, bool | np.bool_)
        vars(self)["keep_odd"] = bool(self.keep_odd) if is_all_or_none else _texts(self.keep_odd) or False
        scales = _named(self.scales, 'scales={"worry": (0, 100)}')
        merge = _named(self.merge, 'merge={"Low mood": ["down", "-cheerful"]}')
        rename = _new_names(self.rename)
        parts = _named(self.day_parts, 'day_parts={"morning": "8:30"}')
        vars(self)["day_parts"] = tuple((part, as_label(hour)) for part, hour in parts)
        columns = {new.casefold(): old for old, new in rename}
        vars(self)["variables"] = tuple(columns.get(name.casefold(), name) for name in self.variables)
        listed = {name.strip().casefold() for name in self.variables}
        placed = {name.strip().casefold() for name in (*self.predictors, *self.input_columns)}
        coded = (name for name in self.categorical if name.strip().casefold() not in placed)
        vars(self).update(
            predictors=(*self.predictors, *coded),
            schedule=_schedule(self.schedule),
            rename=rename,
            answers=_orders(self.answers),
            scales=tuple((columns.get(name.casefold(), name), as_ends(ends, name)) for name, ends in scales),
            daily=tuple((columns.get(name.casefold(), name), row) for name, row in _daily(self.daily)),
            merge=tuple((name, _texts(items)) for name, items in merge),
            variables=(*self.variables, *(name for name, _ in merge if name.casefold() not in listed)),
        )
        if self.dates not in (None, "day-first", "month-first"):
            raise InputError("The order of dates must be “day-first” or “month-first”.")
        if self.id_case not in (None, "same", "different"):
            raise InputError("Ids that differ only in their capitals are the “same” or “different”.")

    def name_of(self, variable: str) -> str:
        """What the model calls it."""
        return next((new for old, new in self.rename if old.casefold() == variable.casefold()), variable)

    @property
    def input_columns(self) -> tuple[str, ...]:
        """Those that hold outside influences."""
        named = (*self.events, *self.conditions, *self.assigned, self.phase)
        return tuple(dict.fromkeys(name for name in named if name is not None))

    @property
    def has_inputs(self) -> bool:
        return bool(self.input_columns or self.phase_starts or self.schedule)

    def without_inputs(self) -> "DataChoices":
        coded = tuple(name for name in self.categorical if name not in self.input_columns)
        none: dict[str, Any] = dict.fromkeys(
            ("events", "conditions", "assigned", "phase_starts", "schedule"), ()
        )
        return replace(self, **none, phase=None, categorical=coded)

    def keeps(self, row: str) -> bool:
        """Whether this row is used even if it is odd."""
        return self.keep_odd if isinstance(self.keep_odd, bool) else row in self.keep_odd


def as_ends(ends: Any, name: str) -> Ends | None:
    """From two numbers, or from text such as "0:100", "-3 to 3", "1-7" or "none"."""
    if ends is None or (isinstance(ends, str) and ends.strip().lower() == "none"):
        return None
    what, pair = f"The scale of {quoted(name)}", _texts(ends)
    if isinstance(ends, str):
        pair = tuple(re.split(r":|\.{2,}|…|to|(?<=\d) ?[-–]", ends[:100], maxsplit=1))
    if len(pair) != 2 or None in map(to_number, pair):
        raise InputError(f"{what} needs its lowest and its highest score, such as 0 to 100, or “none”.")
    low, high = (typed_number(end, what, pair) for end in pair)
    if low >= high:
        raise InputError(f"{what} must go up. Give the lowest score first, and then the highest.")
    return low, high


def signed_item(text: str, columns: Iterable[str]) -> tuple[str, bool]:
    """The column that an item of a merged score names, and whether it is reversed."""
    text = text.strip()
    if text.startswith(("-", "−")) and text.casefold() not in map(str.casefold, columns):
        return text[1:].strip(), True
    return text, False


def _named(given: Any, example: str) -> list[tuple[str, Any]]:
    entries = given.items() if isinstance(given, Mapping) else given or ()
    entries = list(entries) if isinstance(entries, Iterable) else [entries]
    if not all(isinstance(entry, tuple | list) and len(entry) == 2 for entry in entries):
        raise InputError(f"Give a dict by name, such as {example}.")
    pairs = [(one_line(str(name)), value) for name, value in entries]
    seen: set[str] = set()
    for name, _ in pairs:
        if not name:
            raise InputError("A merged score or a scale has no name. Give it one.")
        if name.casefold() in seen:
            raise InputError(f"The name {quoted(name)} is given twice. Use each name once.")
        seen.add(name.casefold())
    return pairs


def _new_names(given: Any) -> tuple[tuple[str, str], ...]:
    pairs = [(old, one_line(str(new))) for old, new in _named(given, 'rename={"pieker": "Worry"}')]
    names = [name for pair in pairs for name in set(map(str.casefold, pair))]
    if "" in names or len(set(names)) < len(names):
        raise InputError("Each variable needs a name of its own. Give it one that no other has, or had.")
    return tuple(pairs)


def _daily(given: Any) -> list[tuple[str, Any]]:
    pairs = _named(given, 'daily={"stress": "last"}')
    for name, row in pairs:
        if row not in get_args(DailyRow):
            raise InputError(f"Say at which of a day’s reports {quoted(name)} is asked: first, last or all.")
    return pairs


def _orders(given: Any) -> tuple[tuple[str, ...], ...]:
    scales = list(given) if isinstance(given, tuple | list) else [] if given is None else [given]
    if scales and all(isinstance(each, str) for each in scales):
        scales = [scales]
    orders = tuple(tuple(map(one_line, _texts(each))) for each in scales)
    if any(not 2 <= len(order) == len(set(map(label_key, order))) for order in orders):
        raise InputError("List the answers of a scale from lowest to highest: at least two, and each once.")
    return orders


def _schedule(given: Any) -> tuple[ScheduleEntry, ...]:
    entries = () if given is None else given
    if not isinstance(entries, tuple | list) or not all(
        isinstance(entry, tuple | list) and 2 <= len(entry) <= 4 for entry in entries
    ):
        raise InputError(
            "A schedule is a list of (time, exercise, target, person). Read one with read_schedule."
        )
    padded = (["" if cell is None else as_label(cell) for cell in (*entry, "", "")] for entry in entries)
    return tuple((time, exercise, target, person) for time, exercise, target, person, *_ in padded)


def _texts(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        return (str(value),)
    return tuple(map(str, value))
