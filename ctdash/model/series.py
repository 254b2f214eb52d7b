"""Repeated measurements of one person or several, ready to be fitted."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ctdash.model.arrays import Array, as_array
from ctdash.model.errors import InputError
from ctdash.model.inputs import Exposure
from ctdash.model.model import as_names
from ctdash.model.numbers import counted, format_number
from ctdash.model.time_units import SECONDS_IN, as_time_unit, format_duration
from ctdash.model.written import Written

Ends = tuple[float, float]
OddKind = Literal["repeat", "date", "score"]
DailyRow = Literal["first", "last", "all"]
MOST_ODD_NAMED = 20


def format_ends(ends: Ends | None) -> str:
    return " to ".join(format_number(end, 6) for end in ends) if ends else "none"


@dataclass(frozen=True)
class Odd:
    """A repeated answer, a stray date or a mistyped score.

    Attributes:
        row: as the file counts it; for a user's own data frame, its index.
        finding: a sentence that names the row and its value.
        kept: whether the user chose to use it all the same.
        person: the id of the person whose row it is.
    """

    kind: OddKind
    row: int | str
    finding: str
    kept: bool = False
    person: str = ""

    @property
    def note(self) -> str:
        what = "score" if self.kind == "score" else "row"
        return f"{self.finding} The {what} was {'kept, as asked' if self.kept else 'left out'}."


def odd_notes(odd: Sequence[Odd]) -> tuple[str, ...]:
    notes, rest = tuple(one.note for one in odd[:MOST_ODD_NAMED]), odd[MOST_ODD_NAMED:]
    if not rest:
        return notes
    kept = sum(one.kept for one in rest)
    return (*notes, f"Further odd rows or scores: {len(rest) - kept:,} left out, and {kept:,} kept.")


@dataclass(frozen=True, eq=False)
class Predictor:
    """Something that holds for a person as a whole, such as their arm or their age.

    Attributes:
        values: [person], NaN where the person has none; if categorical, the position in `categories`.
        categories: empty if it is numeric. A subset of the persons keeps them all, also those it lacks.
        scale: the mean and the SD of the whole study, if these persons are a part of it.
    """

    name: str
    values: Array
    categories: tuple[str, ...] = ()
    scale: tuple[float, float] | None = None

    def __post_init__(self) -> None:
        values, categories = as_array(self.values, f"The predictor “{self.name}”"), tuple(self.categories)
        known = values[~np.isnan(values)]
        if np.isinf(known).any() or (categories and not np.isin(known, range(len(categories))).all()):
            raise InputError(f"The predictor “{self.name}” takes finite numbers, or positions of categories.")
        vars(self).update(values=values, categories=categories)


@dataclass(frozen=True, eq=False)
class Series:
    """Rows are sorted by person, then strictly by time, and each has at least one value.

    Attributes:
        times: [row]. Plain numbers stay as they are; timestamps count from the first one in the data.
        values: [row, variable], NaN where one is missing.
        person: [row], the position in `persons`.
        persons: their ids; one empty id for data without a person column.
        left_out: (reason, number of rows), for the rows of the file that are not here.
        notes: sentences on how the file was read.
        name: of the data.
        zero: where time 0 lies, so that `times + zero` agrees between two exports of one diary.
        dates: [row], the local date and clock time, where the file has dates.
        scale_ends: [variable], the lowest and highest possible score; None where it is no rating.
        odd: the odd rows that were found, whether left out or kept. `notes` names them too.
        item_ends: (name, ends) of the columns that were read only to be merged into a variable.
        date_order: how dates such as 03/04/2024 were read.
        predictors: what is known of each person as a whole.
        exposures: the outside influences.
        unusable: (id, reason) of the persons in the file who have no rows here.
        by_row_order: whether the times are only the rows' places in the file.
        period: the column in each of whose values the file's times start again.
        written: the answers as the file has them, for a fingerprint. A subset of the rows has none.
        pause: the shortest time that was put between two periods.
        daily: (name, which of a day's rows has its answer), for the variables that are asked once a day.
        counts_days: whether `times + zero` counts from the midnight of day number 0.
    """

    variables: tuple[str, ...]
    times: Array
    values: Array
    person: NDArray[np.intp]
    persons: tuple[str, ...] = ("",)
    time_unit: str | None = None
    left_out: tuple[tuple[str, int], ...] = ()
    notes: tuple[str, ...] = ()
    name: str = "Data"
    zero: float = 0.0
    dates: NDArray[np.datetime64] | None = None
    scale_ends: tuple[Ends | None, ...] = ()
    odd: tuple[Odd, ...] = ()
    item_ends: tuple[tuple[str, Ends | None], ...] = ()
    date_order: Literal["day-first", "month-first"] | None = None
    predictors: tuple[Predictor, ...] = ()
    unusable: tuple[tuple[str, str], ...] = ()
    exposures: tuple[Exposure, ...] = ()
    by_row_order: bool = False
    period: str | None = None
    pause: float = np.inf
    daily: tuple[tuple[str, DailyRow], ...] = ()
    written: Written | None = None
    counts_days: bool = False

    def __post_init__(self) -> None:
        times, values = as_array(self.times, "The times"), as_array(self.values, "The values")
        person = np.asarray(self.person, dtype=np.intp)
        if values.ndim != 2 or not times.shape == person.shape == values.shape[:1] or not len(times):
            raise InputError(
                "A series needs one time, one person and one row of values for each measurement."
            )
        if not np.isfinite(times).all() or np.isinf(values).any() or np.isnan(values).all(axis=1).any():
            raise InputError("Each row of a series needs a time and at least one finite value.")
        step = np.diff(person)
        in_order = ((step == 1) | ((step == 0) & (np.diff(times) > 0))).all()
        if not in_order or person[0] != 0 or person[-1] != len(self.persons) - 1:
            raise InputError("A series must be sorted by person, and then strictly by time.")
        names, unit = as_names(self.variables, values.shape[1]), as_time_unit(self.time_unit)
        vars(self).update(times=times, values=values, person=person, variables=names, time_unit=unit)
        dates = None if self.dates is None else np.asarray(self.dates, dtype="datetime64[s]")
        ends = tuple(pair and (float(pair[0]), float(pair[1])) for pair in self.scale_ends)
        if (dates is not None and dates.shape != times.shape) or len(ends) not in (0, len(names)):
            raise InputError("A series takes one date for each row, and one scale for each variable.")
        if any(predictor.values.shape != (len(self.persons),) for predictor in self.predictors):
            raise InputError("A predictor takes one value for each person of the series.")
        vars(self).update(dates=dates, scale_ends=ends or (None,) * len(names))

    @property
    def is_first(self) -> NDArray[np.bool_]:
        """Which rows are a person's first."""
        return np.diff(self.person, prepend=-1) != 0

    @property
    def intervals(self) -> Array:
        """Between each person's successive rows of one period, unless no period has two."""
        gaps = np.diff(self.times)[~self.is_first[1:]]
        return within if len(within := gaps[gaps < self.pause]) else gaps

    @property
    def summary(self) -> str:
        """Such as "8 persons, 14 days, about 4 reports a day". Counts that vary are averaged."""
        persons, days = counted(len(self.persons), "person"), self._days()
        if days is not None:
            is_new_day = self.is_first | (np.diff(days, prepend=days[0]) != 0)
            a_day = np.bincount(np.cumsum(is_new_day) - 1)
            steps = np.diff(days)[~self.is_first[1:]]
            if len(steps) and np.median(steps) <= 1:
                n_days = np.bincount(self.person[is_new_day])
                return f"{persons}, {_usual(n_days, 'day')}, {_usual(a_day, 'report')} a day"
        reports = _usual(np.bincount(self.person), "report") + (" each" if len(self.persons) > 1 else "")
        if self.by_row_order or not self.intervals.size:
            return f"{persons}, {reports}"
        interval = format_duration(float(np.median(self.intervals)), self.time_unit, 2)
        return f"{persons}, {reports}, {'typically ' if np.ptp(self.intervals) else ''}{interval} apart"

    def _days(self) -> Array | None:
        """[row], the number of the day, if the times tell where a day begins."""
        if self.dates is not None:
            return self.dates.astype("datetime64[D]").astype(float)
        if self.counts_days or (self.time_unit == "days" and not self.by_row_order):
            in_days = (self.times + self.zero) * SECONDS_IN[self.time_unit or "hours"] / SECONDS_IN["days"]
            return np.floor(in_days.round(6))
        return None

    @property
    def other_notes(self) -> tuple[str, ...]:
        """Those that are not about odd rows."""
        on_odd = odd_notes(self.odd)
        return tuple(note for note in self.notes if note not in on_odd)

    def rows(self, kept: Any, **changes: Any) -> "Series":
        """The rows that a mask or a slice selects."""
        present, person = np.unique(self.person[kept], return_inverse=True)
        persons = tuple(self.persons[k] for k in present)
        dates = None if self.dates is None else self.dates[kept]
        sliced: dict[str, Any] = {"times": self.times[kept], "values": self.values[kept], "dates": dates}
        predictors = tuple(replace(one, values=one.values[present]) for one in self.predictors)
        exposures = tuple(_of_persons(one, present) for one in self.exposures)
        sliced |= {"person": person, "persons": persons, "predictors": predictors, "exposures": exposures}
        return replace(self, written=None, **sliced | changes)

    def each_person(self) -> Iterable["Series"]:
        """Each with the notes on their own odd rows only."""
        bounds = [*np.flatnonzero(self.is_first), len(self.times)]
        notes = self.other_notes
        odd_of: dict[str, list[Odd]] = {}
        for odd in self.odd:
            odd_of.setdefault(odd.person, []).append(odd)
        for k, id in enumerate(self.persons):
            yield self.rows(
                slice(*bounds[k : k + 2]),
                left_out=(),
                unusable=(),
                predictors=(),
                name=id or self.name,
                notes=(*odd_notes(odd_of.get(id, ())), *notes),
                odd=tuple(odd_of.get(id, ())),
            )


def _usual(counts: NDArray[np.intp], noun: str) -> str:
    text = counted(round(counts.mean()), noun)
    return f"about {text}" if np.ptp(counts) else text


def _of_persons(exposure: Exposure, present: NDArray[np.intp]) -> Exposure:
    kept = np.isin(exposure.person, present)
    person = np.searchsorted(present, exposure.person[kept])
    return replace(exposure, person=person, times=exposure.times[kept], values=exposure.values[kept])
