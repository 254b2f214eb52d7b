"""Plan an experiment: a randomised schedule of exercises, and how long it takes to tell which helps most."""

from dataclasses import replace
from typing import Literal

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.sampling import simulate
from ctdash.analysis.scenarios import exercises
from ctdash.analysis.scenarios.exercises import Exercise, ExerciseSchedule
from ctdash.analysis.targets.rankings import spreads_of
from ctdash.exports.schedule import schedule_calendar, schedule_csv
from ctdash.exports.spreadsheets import table_csv
from ctdash.figures.experiment import chances_figure
from ctdash.fitting.planning.experiment import ExperimentPlan, plan_experiment, require_readable
from ctdash.model import InputError, Model
from ctdash.model.design import Design, as_seed
from ctdash.model.numbers import chance, typed_number
from ctdash.model.scales import has_scores, origins_and_units
from ctdash.parallel import Progress
from ctdash.web.backend import jobs
from ctdash.web.backend.cache import result_key
from ctdash.web.components.uncertainty import bare_model
from ctdash.web.components.widgets import (
    button,
    card,
    chart,
    exact,
    field,
    folded,
    keys,
    labelled,
    menu,
    message,
    paragraphs,
    progress,
)
from ctdash.web.pages.fit.planning import design_field
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.intervene import goal
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab, whole_model
from ctdash.wording import experiment as words

_TITLE = "How long would it take to tell?"
_HINT = (
    "A diary alone seldom shows which target is best. Trying exercises at random moments tests it directly. "
    "ctdash makes the schedule, and estimates how many days it takes to tell which exercise helps the other "
    "variables most."
)
_ANALYSIS = (
    "Then open the diary under “Fit your data”, and the schedule under “Events, conditions and phases”. "
    "Fit, and read the answer on Intervene."
)
_KEYS = {"raises": "with the experiment", "plain": "observing alone", "indirect": "dotted: clear but wrong"}


@action(errors_at="exercises")
def add_exercise(tab: Tab) -> Tab:
    tried = _tried(tab)
    return _trying(tab, [*tried, *(_usual(tab.model, name) for name in _untried(tab.model, tried)[:1])])


@action(errors_at="exercises")
def remove_exercise(tab: Tab, position: int) -> Tab:
    return _trying(tab, [each for k, each in enumerate(_tried(tab)) if k != position])


@action(errors_at="exercises")
def set_exercise(tab: Tab, position: int, part: Literal["target", "points", "name"], value: str) -> Tab:
    def changed(each: Exercise) -> Exercise:
        if part == "target":
            return replace(_usual(tab.model, value), name=each.name)
        if part == "name":
            return replace(each, name=value.strip())
        return replace(each, points=typed_number(value, "The expected change"))

    return _trying(tab, [changed(each) if k == position else each for k, each in enumerate(_tried(tab))])


@action(errors_at="plan")
def set_schedule(tab: Tab, part: Literal["slots", "first_day", "shuffle"], value: str) -> Tab:
    if part == "slots":
        return tab.changing(FitView, slots=exercises.as_slots(typed_number(value, "The number of slots")))
    if part == "shuffle":
        return tab.changing(FitView, shuffle=as_seed(typed_number(value, "The seed")))
    return tab.changing(FitView, first_day=exercises.as_start(value.strip() or None).isoformat())


@action(errors_at="plan")
def start_experiment(tab: Tab) -> Tab:
    # The day is fixed now, so that files saved on either side of midnight agree.
    return tab.changing(FitView, planned=_subject(tab), first_day=_schedule(tab).start.isoformat())


@action(errors_at="plan")
def cancel_experiment(tab: Tab) -> Tab:
    jobs.cancel("plan")
    return tab.changing(FitView, planned=None)


@action(errors_at="experiment-files")
def save_experiment(tab: Tab, what: Literal["schedule", "calendar", "diary"]) -> Download:
    schedule = _schedule(tab)
    if what == "schedule":
        return Download.of(tab, "-schedule.csv", schedule_csv(schedule))
    if what == "calendar":
        return Download.of(tab, "-schedule.ics", schedule_calendar(schedule))
    diary = simulate(tab.model, _design(tab), tab.view.of(FitView).shuffle, schedule=schedule)
    return Download.of(tab, "-simulated-experiment.csv", table_csv(diary))


def form(tab: Tab) -> list[Component]:
    work, tried = tab.view.of(FitView), _tried(tab)
    rows = [_exercise(tab.model, tried, k) for k in range(len(tried))]
    if len(tried) < exercises.MOST_EXERCISES and _untried(tab.model, tried):
        rows.append(html.Div(button("Add an exercise", add_exercise(), id="add-exercise")))

    def setting(label: str, part: str, value: object, look: str, after: str) -> Component:
        return labelled(label, field(label, str(value), set_schedule(part=part), look, id=part), after)

    more = [
        design_field(tab, name) for name in ("first_hour", "last_hour", "compliance", "jitter", "momentary")
    ]
    return [
        card(
            "What to try",
            "Each exercise aims at one target. Say how far it should move it.",
            *rows,
            message("exercises"),
        ),
        card(
            "Schedule",
            None,
            setting("First day", "first_day", exercises.as_start(work.first_day), "", ""),
            design_field(tab, "days"),
            setting("Slots a day", "slots", work.slots, "number", "for an exercise or rest"),
            design_field(tab, "prompts"),
            folded(
                "More options",
                *more,
                setting("Seed", "shuffle", work.shuffle, "number", "another gives another order"),
                id="experiment-options",
            ),
            message("plan"),
            html.Div(button("Plan this experiment", start_experiment(), "primary", id="plan-experiment")),
        ),
    ]


def results(tab: Tab) -> list[Component]:
    if tab.view.of(FitView).planned != _subject(tab):
        return [card(_TITLE, None, html.P(_HINT, className="lead"))]
    try:
        model = jobs.Deferred(whole_model, (bare_model(tab.model), tab.uncertainty))
        plan = jobs.job("plan", _planned, model, *_question(tab))
        if isinstance(plan, jobs.Running):
            return [card("Simulating…", None, progress(plan, cancel_experiment()))]
        plan = replace(plan, model_name=tab.model.name, schedule=_schedule(tab))
    except InputError as error:
        return [card(_TITLE, None, html.P(str(error), id="plan-problem", className="caveat lead"))]
    return [_answer(plan), _how_to(plan)]


def _answer(plan: ExperimentPlan) -> Component:
    tiles = [
        html.Div(
            [
                html.Small(f"{words.WAYS[key]}, after {plan.design.days:,} days"),
                html.Span(chance(way.right[plan.planned]), id=f"right-{key}", className="at-dt"),
                html.Small(f"clear and right; {chance(way.wrong[plan.planned])} clear but wrong"),
            ],
            className="tile",
        )
        for key, way in plan.ways.items()
    ]
    curves = chart("chances", chances_figure(plan), "The chance of a clear answer against the number of days")
    return card(
        _TITLE,
        None,
        html.P(words.experiment_headline(plan), id="experiment-answer", className="headline"),
        *paragraphs(words.experiment_sentences(plan)),
        *paragraphs([words.too_hopeful(plan, "“Momentary” to about 40%, under “More options”")], "caveat"),
        html.Div(curves, className="tall-chart"),
        keys(_KEYS),
        html.Div(tiles, className="tiles"),
        html.P(words.experiment_basis(plan), id="experiment-basis", className="caption"),
        folded("What this assumes", *paragraphs(plan.notes, "caption"), id="experiment-notes"),
    )


def _how_to(plan: ExperimentPlan) -> Component:
    files = [
        button("Download the schedule", save_experiment(what="schedule"), "primary", id="save-schedule"),
        button("Download the calendar", save_experiment(what="calendar"), id="save-calendar"),
        button("Simulate a diary to practise on", save_experiment(what="diary"), "quiet", id="save-diary"),
    ]
    return card(
        "How to run it",
        None,
        html.P(words.schedule_sentence(plan), id="schedule-sentence"),
        html.Ol([html.Li(step) for step in (*words.experiment_steps(plan), _ANALYSIS)], className="stages"),
        html.Div(files, className="tools"),
        message("experiment-files"),
    )


def _exercise(model: Model, tried: list[Exercise], k: int) -> Component:
    each, free = tried[k], _untried(model, tried)
    names = {name: name for name in model.variables if name in (each.target, *free)}
    verb = {"better": "Raises by", "neither": "Moves by"}.get(
        model.profiles[model.index(each.target)].valence or "", "Lowers by"
    )
    target = menu("Target", names, each.target, set_exercise(position=k, part="target"), id=f"target-{k}")
    remove = button("Remove", remove_exercise(position=k), "quiet", id=f"remove-exercise-{k}")
    points = field(
        verb, exact(each.points), set_exercise(position=k, part="points"), "number", id=f"points-{k}"
    )
    name = field(
        "Name of the exercise",
        each.name,
        set_exercise(position=k, part="name"),
        id=f"exercise-{k}",
        placeholder="such as “Short walk”",
    )
    return html.Div(
        [
            labelled("Target", target, remove if len(tried) > 1 else None),
            labelled(verb, points, "points" if has_scores(model) else "units"),
            labelled("Name", name),
        ],
        className="step exercise",
    )


def _tried(tab: Tab) -> list[Exercise]:
    """The choices outlast the model, so those that it lacks are left out. At first, one is suggested."""
    kept = [each for each in tab.view.of(FitView).exercises if each.target in tab.model.variables]
    return kept or [_usual(tab.model, (_untried(tab.model, []) or tab.model.variables)[0])]


def _untried(model: Model, tried: list[Exercise]) -> list[str]:
    taken = {each.target for each in tried}
    pairs = zip(model.variables, model.profiles, strict=True)
    return [name for name, profile in pairs if profile.changeable and name not in taken]


def _usual(model: Model, target: str) -> Exercise:
    """It moves its target by about one spread."""
    points = (spreads_of(model)[0] * origins_and_units(model)[1])[model.index(target)]
    return Exercise(target, float(f"{points:.2g}"))


def _trying(tab: Tab, tried: list[Exercise]) -> Tab:
    require_readable(checked := exercises.as_exercises(tab.model, tried))
    # A name that was not typed stays blank, so that it follows the target.
    kept = [replace(each, name=typed.name and each.name) for each, typed in zip(checked, tried, strict=True)]
    return tab.changing(FitView, exercises=tuple(kept))


def _design(tab: Tab) -> Design:
    return replace(tab.view.of(FitView).design, persons=1)


def _schedule(tab: Tab) -> ExerciseSchedule:
    work = tab.view.of(FitView)
    return exercises.random_schedule(
        tab.model, _tried(tab), _design(tab), work.slots, work.first_day, work.shuffle
    )


def _question(tab: Tab) -> tuple:
    """All that the chances depend on beside the model: not the names, the first day or the order."""
    sizes = tuple((each.target, each.points) for each in _tried(tab))
    return sizes, _design(tab), goal.horizon(tab), goal.outcome_name(tab), tab.view.of(FitView).slots


def _planned(
    model: Model,
    sizes: tuple[tuple[str, float], ...],
    design: Design,
    horizon: float,
    outcome: str | None,
    slots: int,
    progress: Progress,
) -> ExperimentPlan:
    return plan_experiment(model, dict(sizes), design, horizon, outcome, slots, progress=progress)


def _subject(tab: Tab) -> str:
    """Names the question, so that a plan is not run again unasked when it changes."""
    return result_key(_planned, bare_model(tab.model), tab.uncertainty, _question(tab))[-32:]


ACTIONS = (
    add_exercise,
    remove_exercise,
    set_exercise,
    set_schedule,
    start_experiment,
    cancel_experiment,
    save_experiment,
)
