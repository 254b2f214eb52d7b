"""Exercises that are assigned at random to a few slots a day, and what they do to the state."""

import datetime
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.transition import chunks, lagged
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.arrays import as_finite
from ctdash.model.design import Design, as_count, as_seed
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_NAME_LENGTH
from ctdash.model.scales import origins_and_units
from ctdash.model.time_units import SECONDS_IN

MOST_EXERCISES, MOST_SLOTS, SLOTS = 3, 12, 3
REST = -1
# With each choice only once in a block, the next slot could often be foretold.
_TIMES_IN_A_BLOCK = 2
_ROUND_SECONDS = 300
# An exercise comes early in its slot, so that prompts follow it before the night.
_PLACE_IN_A_SLOT = 0.25


@dataclass(frozen=True)
class Exercise:
    """Something to try. By default it is named after its target.

    Attributes:
        points: how far it is expected to move its target towards the better end, in scale points.
            For a target without a better end, a negative number lowers it.
    """

    target: str
    points: float
    name: str = ""


Candidates = Mapping[str, float] | Iterable[Exercise]


@dataclass(frozen=True, eq=False, repr=False)
class ExerciseSchedule(Tabular):
    """Which exercise to do in each slot.

    Attributes:
        changes: [exercise], the expected jump of its target, in scale points and with its sign.
        seconds: [slot], by the local clock from the midnight before `start`.
        assigned: [slot], the position of the exercise, or −1 for rest.
    """

    exercises: tuple[Exercise, ...]
    changes: Array
    start: datetime.date
    seconds: NDArray[np.int64]
    assigned: NDArray[np.intp]

    @property
    def moments(self) -> list[datetime.datetime]:
        return (np.datetime64(self.start, "s") + self.seconds).tolist()

    def jumps(self, model: Model) -> Array:
        """[exercise, variable], in the model's units."""
        aimed = np.eye(model.size)[[model.index(each.target) for each in self.exercises]]
        return aimed * self.changes[:, None] / origins_and_units(model)[1]

    def to_frame(self) -> DataFrame:
        """As `fit` takes it."""
        import pandas as pd  # Imported late: it would double the start-up time of the CLI.

        choices = [*((each.name, each.target) for each in self.exercises), ("rest", "")]
        rows = [(at.isoformat(), *choices[k]) for at, k in zip(self.moments, self.assigned, strict=True)]
        return pd.DataFrame(rows, columns=["timestamp", "exercise", "target"])


def random_schedule(
    model: Model,
    candidates: Candidates,
    design: Design,
    slots: int = SLOTS,
    start: datetime.date | str | None = None,
    seed: int = 0,
) -> ExerciseSchedule:
    """Permuted blocks of the exercises and rest, from `start` or tomorrow. More days only extend it."""
    exercises, slots = as_exercises(model, candidates), as_slots(slots)
    count, block = design.days * slots, block_length(len(exercises))
    if count < block:
        raise InputError(
            f"One round of the exercises and rest takes {block} slots, but there are only {count}. Add days."
        )
    length = 3600 * (design.last_hour - design.first_hour) / slots
    if length < 2 * _ROUND_SECONDS:
        raise InputError("A slot needs at least 10 minutes. Ask for fewer, or widen the hours.")
    of_day = 3600 * design.first_hour + length * (np.arange(slots) + _PLACE_IN_A_SLOT)
    seconds = (
        SECONDS_IN["days"] * np.arange(design.days)[:, None]
        + np.rint(of_day / _ROUND_SECONDS) * _ROUND_SECONDS
    )
    # A stream of its own, or a diary that is simulated with the same seed would depend on the order.
    order = np.random.default_rng([as_seed(seed), 1]).random((-(-count // block), block)).argsort(axis=1)
    lowered = [model.profiles[model.index(each.target)].valence in (None, "worse") for each in exercises]
    return ExerciseSchedule(
        exercises=exercises,
        changes=np.where(lowered, -1.0, 1.0) * [each.points for each in exercises],
        start=as_start(start),
        seconds=seconds.astype(np.int64).ravel(),
        assigned=order.ravel()[:count] % (len(exercises) + 1) + REST,
    )


def block_length(exercises: int) -> int:
    return _TIMES_IN_A_BLOCK * (exercises + 1)


def schedule_response(model: Model, schedule: ExerciseSchedule, seconds: NDArray[np.int64]) -> Array:
    """[moment, variable]: what all exercises up to each of `seconds` add to the state, Σ Φ(Δt)·jump."""
    moments, which = np.unique(np.concatenate([seconds, schedule.seconds]), return_inverse=True)
    states, state = np.zeros((len(moments), model.size)), np.zeros(model.size)
    states[which[len(seconds) :]] = np.vstack([schedule.jumps(model), state])[schedule.assigned]
    gaps = np.diff(moments, prepend=moments[0]) / SECONDS_IN[model.time_unit or "hours"]
    for part in chunks(len(gaps), model.size**2):
        dts, at = np.unique(gaps[part], return_inverse=True)
        for phi, row in zip(lagged(model.drift, dts)[at], states[part], strict=True):
            row += phi.dot(state)
            state = row
    return states[which[: len(seconds)]]


def as_exercises(model: Model, candidates: Candidates) -> tuple[Exercise, ...]:
    if isinstance(candidates, Mapping):
        candidates = [Exercise(*pair) for pair in candidates.items()]
    given = list(candidates)
    if not all(isinstance(each, Exercise) for each in given):
        raise InputError(f"Give each target with its expected change, as in {{'{model.variables[0]}': 10}}.")
    if not 1 <= len(given) <= MOST_EXERCISES:
        raise InputError(f"Choose 1 to {MOST_EXERCISES} targets to try, not {len(given)}.")
    found = tuple(_checked(model, each) for each in given)
    for k, each in enumerate(found):
        if each.target in (other.target for other in found[:k]):
            raise InputError(f"{each.target} is chosen twice. Give each exercise its own target.")
        taken = (*model.variables, *(other.name for other in found[:k]))
        if each.name.casefold() in map(str.casefold, taken):
            raise InputError(f"The name “{each.name}” is taken. Give the exercise another.")
    return found


def as_slots(slots: float) -> int:
    return as_count(slots, "The number of slots a day", 1, MOST_SLOTS)


def as_start(start: datetime.date | str | None) -> datetime.date:
    if start is None:
        return datetime.date.today() + datetime.timedelta(days=1)
    text = start.strftime("%Y-%m-%d") if isinstance(start, datetime.date) else str(start).strip()
    try:
        found = datetime.date.fromisoformat(text)
    except ValueError:
        raise InputError("Write the first day as year-month-day, such as 2027-03-31.") from None
    if not 1970 <= found.year <= 2200:
        raise InputError(f"The first day must lie between 1970 and 2200, not in {found.year}.")
    return found


def _checked(model: Model, exercise: Exercise) -> Exercise:
    k = model.index(exercise.target)
    target, profile = model.variables[k], model.profiles[k]
    points = float(as_finite(exercise.points, f"The expected change of {target}", ()))
    if not profile.changeable:
        raise InputError(f"{target} is marked as something that cannot be changed. Choose another target.")
    if not points or (points < 0 and profile.valence != "neither"):
        raise InputError(
            f"The expected change of {target} must be above 0. It counts towards the better end."
        )
    span = np.inf if profile.minimum is None or profile.maximum is None else profile.maximum - profile.minimum
    if abs(points) > span:
        raise InputError(f"The scale of {target} spans only {span:g} points. Expect a smaller change.")
    name = " ".join("".join(each if each.isprintable() else " " for each in str(exercise.name)).split())
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(f"An exercise's name can have at most {MAX_NAME_LENGTH} characters.")
    return replace(exercise, target=target, points=points, name=name or f"Exercise for {target}")
