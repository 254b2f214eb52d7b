"""How long it takes to tell which exercise helps the other variables most. docs/methods/planning.md derives it."""

import datetime
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ctdash.analysis.bands import drift_draws
from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.sampling import DEFAULT_DESIGN, assumptions, noise_of, require_simulable
from ctdash.analysis.scenarios.exercises import SLOTS, Candidates, Exercise, ExerciseSchedule, random_schedule
from ctdash.analysis.stationary import stationary_covariance
from ctdash.analysis.targets.benefits import Goal, benefit, leaders, mean_lagged
from ctdash.analysis.targets.rankings import goal_of
from ctdash.fitting.engine.blocks.course import Inputs
from ctdash.fitting.planning.answers import UNCLEAR, Case, clear_winners
from ctdash.fitting.planning.pilots import Pilots, pilots
from ctdash.fitting.planning.truths import possible_truths
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.design import Design
from ctdash.model.display import Tabular
from ctdash.model.limits import MAX_PLANNED_VARIABLES
from ctdash.parallel import Progress
from ctdash.tidy import tidy_frame

ENOUGH_CHANCE = 0.8
_LENGTHS = (7, 10, 14, 21, 30, 45, 60, 90, 120, 150, 180, 240, 300, 365)
_MOST_PROMPTS = 60
_DIARIES = 2000
# A truth costs about p⁴. Of one that is known, only the pilots differ.
_TRUTHS, _FEWEST_TRUTHS, _TRUTH_BUDGET, _KNOWN_TRUTHS = 100, 16, 100 * 6**4, 6
_TRUTHS_AT_ONCE = 40
# A short pilot understates the information a little.
_PILOT_ROWS, _KNOWN_PILOT_ROWS = 240, 640


@dataclass(frozen=True, eq=False)
class Chances:
    """Of a clear answer, for each length.

    Attributes:
        right: that the exercise which helps the others most is named as the clear winner.
        wrong: that another one is, or one is although none helps.
        days_needed: until `right` is 80%, given that one helps. None past the longest length.
    """

    right: Array
    wrong: Array
    days_needed: int | None


@dataclass(frozen=True, eq=False, repr=False)
class ExperimentPlan(Tabular):
    """A schedule of `design.days`, and what diaries of several lengths would tell.

    Attributes:
        model_name: of the model that was simulated from.
        days: the lengths, among them `design.days`.
        experiment, observing: for a new diary with the exercises, and without.
        chance_best: [exercise], that it does help the others most. In the rest, none helps them.
        truths: how many draws of the model were used; 0 if it has none.
        has_momentary: whether the simulated answers have a momentary part, as real ones do.
    """

    model_name: str
    time_unit: str
    design: Design
    slots: int
    horizon: float
    outcome: str | None
    schedule: ExerciseSchedule
    days: Array
    experiment: Chances
    observing: Chances
    chance_best: Array
    truths: int
    has_momentary: bool
    notes: tuple[str, ...]

    @property
    def chance_of_help(self) -> float:
        """That any of the exercises helps the others. No chance of a right answer can be higher."""
        return min(float(self.chance_best.sum()), 1.0)

    @property
    def planned(self) -> int:
        """The position of `design.days` in `days`."""
        return int(np.searchsorted(self.days, self.design.days))

    @property
    def ways(self) -> dict[str, Chances]:
        return {"experiment": self.experiment, "observing": self.observing}

    def to_frame(self) -> DataFrame:
        columns = {name: [getattr(each, name) for each in self.ways.values()] for name in ("right", "wrong")}
        return tidy_frame({"way": list(self.ways), "days": self.days}, columns)


def plan_experiment(
    model: Model,
    candidates: Candidates,
    design: Design = DEFAULT_DESIGN,
    horizon: float | None = None,
    outcome: str | int | None = None,
    slots: int = SLOTS,
    start: datetime.date | str | None = None,
    seed: int = 0,
    progress: Progress | None = None,
) -> ExperimentPlan:
    """A randomised schedule of exercises, and the days that it takes to tell which helps the other variables most.

    Args:
        candidates: such as {"Worry": 15}: how many scale points an exercise should improve each target by.
            An `Exercise` can also have a name.
        horizon, outcome: of the answer, which is that of `levers(...).others`; by default over `natural_range`.
        slots: a day, each for an exercise or rest.
        start, seed: the first day, by default tomorrow, and the random order. They only change the schedule.
    """
    schedule = random_schedule(model, candidates, design, slots, start, seed)
    _require_plannable(model, design)
    require_readable(schedule.exercises)
    goal = goal_of(model, natural_range(model) if horizon is None else horizon, outcome, ())
    _require_others(model, schedule, goal)
    has_draws = drift_draws(model) is not None
    count = max(min(_TRUTHS, _TRUTH_BUDGET // model.size**4), _FEWEST_TRUTHS) if has_draws else _KNOWN_TRUTHS
    truths, days = possible_truths(model, count, design.momentary), np.union1d(_LENGTHS, design.days)
    scores = [
        partial(benefits_to_others, truth, schedule, goal_of(truth, goal.horizon, outcome, ()))
        for truth in truths
    ]
    true = np.array(
        [score(truth.drift, schedule.jumps(model)) for score, truth in zip(scores, truths, strict=True)]
    )
    best, named = leaders(true, true > 0), np.zeros((2, count, len(days), _DIARIES // count), int)
    rows = _PILOT_ROWS if has_draws else _KNOWN_PILOT_ROWS
    rng, done = np.random.default_rng(0), 0
    for first in range(0, count, _TRUTHS_AT_ONCE):
        ways = pilots(truths[first : first + _TRUTHS_AT_ONCE], schedule, design, int(slots), rows, 2 * first)
        for winners, way in zip(named, ways, strict=True):
            for k, *information in way.information():
                case = _case(way, k, information, scores[first + k], schedule.jumps(model))
                winners[first + k] = clear_winners(
                    way.problem.layout, case, days, design.prompts * design.compliance, named.shape[-1], rng
                )
                done += 1
                if progress:
                    progress(done / (2 * count))
    return ExperimentPlan(
        model_name=model.name,
        time_unit=model.time_unit or "hours",
        design=design,
        slots=int(slots),
        horizon=goal.horizon,
        outcome=None if outcome is None else model.variables[model.index(outcome)],
        schedule=schedule,
        days=days,
        experiment=_chances(named[0], best, days),
        observing=_chances(named[1], best, days),
        chance_best=(best / np.maximum(best.sum(axis=1, keepdims=True), 1)).mean(axis=0),
        truths=count * has_draws,
        has_momentary=bool(np.any(truths[0].momentary)),
        notes=_notes(model, design),
    )


def benefits_to_others(
    model: Model, schedule: ExerciseSchedule, goal: Goal, drift: Array, jumps: Array
) -> Array:
    """As `levers` scores them, in the model's units: (..., p, p) and (..., exercise, p) → (..., exercise)."""
    gains = -(jumps * goal.scale) @ mean_lagged(goal.aligned(drift), goal.horizon).mT
    return benefit(gains, schedule.jumps(model) == 0, goal)


def _case(
    way: Pilots, k: int, information: list[Array], score: Callable[[Array, Array], Array], jumps: Array
) -> Case:
    """Observing cannot measure the jumps, so it takes them to be as expected."""
    layout = way.problem.layout

    def benefits(vectors: Array) -> Array:
        fields = layout.report(layout.parts(vectors), way.problem.units)
        return score(fields["drift"], fields["input_effects"] if Inputs in layout.places else jumps)

    return Case(way.vectors[2 * k], information[0], information[1], benefits)


def _chances(named: np.ndarray, best: np.ndarray, days: Array) -> Chances:
    """From the winners [truth, length, repeat], and which are truly best [truth, exercise]."""
    clear, is_best = named != UNCLEAR, best[np.arange(len(best))[:, None, None], named]
    right, wanted = (clear & is_best).mean(axis=(0, 2)), ENOUGH_CHANCE * best.any(axis=1).mean()
    needed = None
    if wanted and right[-1] >= wanted:
        k = np.flatnonzero(right < wanted).max(initial=-1) + 1
        around = slice(max(k - 1, 0), k + 1)
        needed = int(np.ceil(np.interp(wanted, right[around], days[around])))
    return Chances(right, (clear & ~is_best).mean(axis=(0, 2)), needed)


def require_readable(exercises: Sequence[Exercise]) -> None:
    """Otherwise the fault would only show when the finished diary is fitted."""
    from ctdash.readers.data.inputs.schedule import is_rest  # Imported late: it brings pandas.

    for each in exercises:
        if is_rest(each.name):
            raise InputError(f"In a schedule, “{each.name}” stands for rest. Give the exercise another name.")


def _require_plannable(model: Model, design: Design) -> None:
    require_simulable(model, design.total_prompts)
    if not 2 <= model.size <= MAX_PLANNED_VARIABLES:
        raise InputError(
            f"An experiment can be planned for 2 to {MAX_PLANNED_VARIABLES} variables, not {model.size}."
        )
    if design.persons > 1:
        raise InputError(
            "An experiment is planned for one person. Give each their own schedule, by its seed."
        )
    if design.prompts > _MOST_PROMPTS:
        raise InputError(f"An experiment can be planned with at most {_MOST_PROMPTS} prompts a day.")
    variances = np.diag(stationary_covariance(model.drift, noise_of(model, None)[0]))
    for k in np.flatnonzero(variances <= 0):
        raise InputError(f"{model.variables[k]} never varies in this model. Give it a positive diffusion.")


def _require_others(model: Model, schedule: ExerciseSchedule, goal: Goal) -> None:
    for each in schedule.exercises:
        if not np.delete(goal.weights, model.index(each.target)).any():
            raise InputError(
                f"No variable other than {each.target} counts in the goal, so there is nothing for its "
                "exercise to help. Choose another target, or another goal."
            )


def _notes(model: Model, design: Design) -> tuple[str, ...]:
    notes = [
        *assumptions(model, design),
        "Every exercise is taken to be done on time, and to move only its own target, by as much as expected.",
        "Both ways count a new diary alone. Observing is at its best here: no hidden cause misleads it, and "
        "it takes on trust that the exercises work. Only the experiment tests that.",
    ]
    if model.no_advice:
        notes.append(f"{model.no_advice} A plan that rests on it is a rough guess.")
    if any(profile.valence is None for profile in model.profiles):
        notes.append("Where a variable does not say whether higher is worse or better, it counts as worse.")
    return tuple(notes)
