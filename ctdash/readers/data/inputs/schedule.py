"""A schedule of exercises, joined to a diary by time."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.inputs import Exposure, Influence
from ctdash.model.limits import MAX_CATEGORIES
from ctdash.readers.data.cells import Mask, is_missing, label_key
from ctdash.readers.data.choices import DataChoices, DateOrder, ScheduleEntry
from ctdash.readers.data.frames import listed, quoted
from ctdash.readers.data.groups import Positions
from ctdash.readers.data.inputs.columns import NOTHING
from ctdash.readers.data.inputs.phases import moment_name
from ctdash.readers.data.inputs.timeline import Entries, Timeline
from ctdash.readers.data.times.columns import Times, read_times, time_kind

_EVERYONE = -1


def is_rest(exercise: str) -> bool:
    return is_missing(exercise) or label_key(exercise) in ("rest", *NOTHING)


@dataclass(frozen=True, eq=False)
class Schedule:
    """`planned` and `exercise` are [entry]. `entries_of` has each person's own, and those for everyone."""

    line: Timeline
    exercises: list[Influence]
    planned: Times
    exercise: Positions
    entries_of: dict[int, list[int]]

    def exposures(self, own: Mask, present: Positions) -> list[Exposure]:
        parts = []
        for person, rows in self.line.each_person(own):
            entries, moments = self._placed(person, rows)
            times = self.line.times.values[rows]
            # An exercise shortly before the first report still acts on it.
            is_near = (moments >= times[0] - np.diff(times).max(initial=0)) & (moments <= times[-1])
            parts.append((person, moments[is_near], self.exercise[entries[is_near]].astype(float)))
        joined = Entries.joined(parts)
        return [joined.indicator(k).exposure(what, present) for k, what in enumerate(self.exercises)]

    def require_overlap(self, wanted: Mask) -> None:
        times = self.line.times
        for person, rows in self.line.each_person(wanted):
            moments, (first, last) = self._placed(person, rows)[1], times.values[rows[[0, -1]]]
            if ((moments >= first) & (moments <= last)).any():
                return
        if len(rows := self.line.among(wanted)):
            whose = "" if _EVERYONE in self.entries_of else " of its person"
            raise InputError(
                f"No scheduled time falls within the diary{whose}. The schedule runs "
                f"{self._span(self.planned.shown)}, and the diary {self._span(times.shown[rows])}. "
                "Check that they belong together."
            )

    def _span(self, shown: Array) -> str:
        first, last = (moment_name(end, self.planned.has_dates) for end in (shown.min(), shown.max()))
        return f"from {first} to {last}"

    def _placed(self, person: int, rows: Positions) -> tuple[Positions, Array]:
        """A person's entries in order, and their times on the diary's clock."""
        times, planned = self.line.times, self.planned
        entries = np.array([k for who in (_EVERYONE, person) for k in self.entries_of.get(who, ())], np.intp)
        if times.has_zone and planned.has_zone and planned.seconds is not None:
            moments = times.counted(planned.seconds[entries])
        else:
            moments = times.at(planned.shown[entries], rows)
        order = np.argsort(moments, kind="stable")
        return entries[order], moments[order]


def join_schedule(line: Timeline, choices: DataChoices, fitted: Sequence[str], notes: list[str]) -> Schedule:
    entries = [entry for entry in choices.schedule if not is_rest(entry[1])]
    if not entries:
        raise InputError("The schedule has only rest, and no exercise. Leave it out.")
    times = line.times
    # Under the first name, numbers of the right size are a spreadsheet's dates.
    name = "timestamp" if times.has_dates else "time"
    planned = planned_times([entry[0] for entry in entries], name, times.order or choices.dates)
    if planned.has_dates != times.has_dates:
        has = ("dates", "plain numbers") if planned.has_dates else ("plain numbers", "dates")
        raise InputError(
            f"The schedule’s times are {has[0]}, but the diary’s are {has[1]}. Write both in the same way."
        )
    if times.is_utc and not planned.has_zone:
        notes.append(
            "The diary’s times are in UTC, so the schedule’s were read as UTC too. "
            "If they are by another clock, add its offset, as in 2024-03-31T14:30+02:00."
        )
    exercises, exercise = _exercises(entries, fitted, notes)
    return Schedule(line, exercises, planned, exercise, _by_person(entries, line, choices, notes))


def planned_times(
    texts: Sequence[str], name: str, order: DateOrder | None, rows: Sequence[object] = ()
) -> Times:
    """`name` is that of their column, and `rows` name the entries in a message."""
    import pandas as pd

    frame = pd.DataFrame({name: texts}, index=list(rows) or range(1, len(texts) + 1))
    try:
        if time_kind(frame[name]) == "clock":
            raise InputError("There are times of day, but no dates. Write them as 2024-03-31 14:30.")
        times = read_times(frame, DataChoices(time=(name,), dates=order), [])
        if (is_blank := np.isnan(times.values)).any():
            raise InputError(
                f"Row {frame.index[int(is_blank.argmax())]} has an exercise, but no time. Add it."
            )
    except InputError as error:
        # Missing-value codes are the diary's, and do not apply here.
        raise type(error)(f"In the schedule: {str(error).split(', or list it as')[0].rstrip('.')}.") from None
    return times


def _exercises(
    entries: list[ScheduleEntry], fitted: Sequence[str], notes: list[str]
) -> tuple[list[Influence], Positions]:
    names, targets = dict[str, str](), dict[str, dict[str, str]]()
    for name, target in dict.fromkeys(entry[1:3] for entry in entries):
        names.setdefault(key := label_key(name), name)
        targets.setdefault(key, {}).update({label_key(target): target} if target else {})
    if len(names) > MAX_CATEGORIES:
        raise InputError(
            f"The schedule has {len(names):,} exercises. Merge them into at most {MAX_CATEGORIES}."
        )
    variables, found = {label_key(name): name for name in fitted}, []
    for key, name in names.items():
        aims = list(targets[key].values())
        if len(aims) > 1:
            raise InputError(
                f"In the schedule, {quoted(name)} has the targets {listed(aims)}. "
                "Give each exercise one target."
            )
        target = variables.get(label_key(aims[0]), aims[0]) if aims else ""
        if target and target not in fitted:
            notes.append(
                f"{quoted(name)} aims at {quoted(target)}, which is not among the chosen columns. "
                "A refit finds it if you gave a variable that name."
            )
        found.append(Influence(name=name, kind="event", column=name, assigned=True, target=target))
    position = {key: k for k, key in enumerate(names)}
    return found, np.array([position[label_key(entry[1])] for entry in entries], dtype=np.intp)


def _by_person(
    entries: list[ScheduleEntry], line: Timeline, choices: DataChoices, notes: list[str]
) -> dict[int, list[int]]:
    ids = [id for id in dict.fromkeys(entry[3] for entry in entries) if id]
    if choices.id is None:
        if len(ids) > 1:
            raise InputError(
                f"The schedule is for several persons: {listed(ids)}. Choose the person column "
                "(--id; in Python, id=), or keep only this person’s rows of the schedule."
            )
        return {_EVERYONE: list(range(len(entries)))}
    exact = {text: k for k, text in enumerate(line.persons.texts)} | {"": _EVERYONE}
    loose = {label_key(text): k for text, k in exact.items()}
    person = {id: exact.get(id, loose.get(label_key(id))) for id in ("", *ids)}
    if unknown := [id for id in ids if person[id] is None]:
        notes.append(f"The schedule names persons who are not in the diary: {listed(unknown)}.")
    found: dict[int, list[int]] = {}
    for k, entry in enumerate(entries):
        if (who := person[entry[3]]) is not None:
            found.setdefault(who, []).append(k)
    return found
