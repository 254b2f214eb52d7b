"""What the user says about a data table."""

from dataclasses import dataclass
from typing import Literal

from ctdash.model import InputError

DateOrder = Literal["day-first", "month-first"]


class AmbiguousDatesError(InputError):
    """The dates can be read day first or month first, so `DataChoices.dates` must say which."""


@dataclass(frozen=True)
class DataChoices:
    """Plain values, so that `DataChoices(**json.loads(...))` restores them. Column names match in any case.

    Attributes:
        time: one column of timestamps, epoch seconds or milliseconds, or plain numbers; or two columns,
            of date and time of day, or of day and beep numbers.
        variables: the columns to fit.
        id: the column that tells persons apart.
        dates: how to read 03/04/2024.
        time_unit: what timestamps are converted to (hours by default); the label of plain numbers.
        beep_hours: the hours between beeps, for day and beep numbers.
        missing: codes for a missing value, besides the usual ones.
        since, until: the first and last date or number to keep.
        where, keep: a column, and the values in it whose rows are kept.
        keep_odd: True uses every repeated answer, stray date and mistyped score; row numbers use those.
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

    def __post_init__(self) -> None:
        for field in ("time", "variables", "missing", "keep"):
            vars(self)[field] = _texts(getattr(self, field))
        for field in ("id", "dates", "time_unit", "since", "until", "where"):
            value = getattr(self, field)
            vars(self)[field] = None if value is None else str(value).strip() or None
        if not isinstance(self.keep_odd, bool):
            vars(self)["keep_odd"] = _texts(self.keep_odd) or False
        if self.dates not in (None, "day-first", "month-first"):
            raise InputError("The order of dates must be “day-first” or “month-first”.")


def _texts(value: object) -> tuple[str, ...]:
    if value is None:
        return ()
    if isinstance(value, str) or not hasattr(value, "__iter__"):
        return (str(value),)
    return tuple(map(str, value))
