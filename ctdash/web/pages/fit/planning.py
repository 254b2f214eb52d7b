"""Plan a study: simulate the current model under a schedule, and refit to see what would be found."""

from dataclasses import replace
from typing import Literal

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.sampling import simulate
from ctdash.exports.spreadsheets import table_csv
from ctdash.fitting.planning.study import plan_study
from ctdash.model import InputError
from ctdash.model.design import SHARES
from ctdash.model.numbers import format_number, percent, typed_number
from ctdash.results.planning.study import recovery_table
from ctdash.web.backend import jobs
from ctdash.web.backend.cache import result_key
from ctdash.web.components.uncertainty import bare_model
from ctdash.web.components.widgets import (
    button,
    card,
    exact,
    field,
    labelled,
    message,
    paragraphs,
    progress,
    result_table,
)
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.intervene import goal
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.planning import plan_sentences
from ctdash.wording.targets import TITLES

Setting = Literal[
    "days", "prompts", "first_hour", "last_hour", "jitter", "compliance", "persons", "momentary"
]

# Label, what follows the field, and what the typed number is divided by.
_SETTINGS: dict[Setting, tuple[str, str, int]] = {
    "days": ("Days", "", 1),
    "prompts": ("Prompts a day", "", 1),
    "first_hour": ("From", "o’clock", 1),
    "last_hour": ("Until", "o’clock; none at night", 1),
    "jitter": ("Jitter", "% of each prompt’s slot", 100),
    "compliance": ("Answered", "% of the prompts", 100),
    "persons": ("Persons", "", 1),
    "momentary": ("Momentary", "% of the variance; blank: the model’s own", 100),
}
_MOST_ROWS = 100


@action(errors_at="plan")
def set_design(tab: Tab, name: Setting, value: str) -> Tab:
    label, _, divisor = _SETTINGS[name]
    changes: dict = {name: None}
    if value.strip() or name != "momentary":
        number = typed_number(value.removesuffix("%"), label) / divisor
        if name in SHARES:
            _require_percent(name, number)
        changes[name] = int(number) if number.is_integer() else number
    return _stopped(tab).changing(FitView, design=replace(tab.view.of(FitView).design, **changes))


@action(errors_at="plan")
def set_refits(tab: Tab, value: str) -> Tab:
    refits = typed_number(value, "The number of studies")
    if not refits.is_integer():
        raise InputError("The number of studies must be a whole number.")
    return _stopped(tab).changing(FitView, refits=int(refits))


@action(errors_at="plan")
def save_simulation(tab: Tab) -> Download:
    return Download.of(tab, "-simulated.csv", table_csv(simulate(tab.model, tab.view.of(FitView).design)))


@action(errors_at="plan")
def start_plan(tab: Tab) -> Tab:
    return tab.changing(FitView, planned=_subject(tab))


@action(errors_at="plan")
def cancel_plan(tab: Tab) -> Tab:
    return _stopped(tab)


def design_field(tab: Tab, name: Setting) -> Component:
    (label, after, divisor), value = _SETTINGS[name], getattr(tab.view.of(FitView).design, name)
    typed = field(
        label, exact(value and value * divisor), set_design(name=name), "number", id=f"design-{name}"
    )
    return labelled(label, typed, after)


def form(tab: Tab) -> list[Component]:
    work = tab.view.of(FitView)
    fields = [design_field(tab, name) for name in _SETTINGS]
    buttons = [
        button("Try this schedule", start_plan(), "primary", id="plan"),
        button("Download one data set", save_simulation(), id="save-simulation"),
    ]
    refits = labelled(
        "Simulate",
        field("Number of studies", str(work.refits), set_refits(), "number", id="refits"),
        "studies",
    )
    return [
        card(
            "Schedule",
            f"Data are simulated exactly from the current model, {tab.model.name}.",
            *fields,
            refits,
            message("plan"),
            html.Div(buttons, className="tools"),
        )
    ]


def results(tab: Tab) -> list[Component]:
    work, title = tab.view.of(FitView), "What would this study find?"
    if work.planned != _subject(tab):
        hint = "ctdash runs the study many times on simulated data. It shows how precisely the effects would be found, and how often the right target."
        return [card(title, None, html.P(hint, className="lead"))]
    try:
        plan = jobs.job(
            "plan",
            plan_study,
            bare_model(tab.model),
            work.design,
            work.refits,
            goal.horizon(tab),
            goal.outcome_name(tab),
        )
    except InputError as error:
        return [card(title, None, html.P(str(error), id="plan-problem", className="caveat lead"))]
    if isinstance(plan, jobs.Running):
        return [card("Simulating and refitting…", None, progress(plan, cancel_plan()))]
    effects = recovery_table(plan).showing("effect", "truth", "mean", "power")
    tiles = [
        html.Div(
            [
                html.Small(TITLES[kind]),
                html.Span(
                    percent((plan.clear_rate if best else plan.hit_rate)[kind]),
                    id=f"hit-{kind}",
                    className="at-dt",
                ),
                html.Small(f"name {best} as the clear winner" if best else "advise none, as nothing helps"),
            ],
            className="tile",
        )
        for kind, best in plan.true_best.items()
    ]
    return [
        card(
            title,
            None,
            html.Div(tiles, className="tiles"),
            *paragraphs(plan_sentences(plan)),
            *paragraphs(plan.notes, "caption"),
        ),
        card(effects.title, effects.caption, result_table(effects, _MOST_ROWS, id="plan-effects")),
    ]


def _require_percent(name: Setting, share: float) -> None:
    """`Design` would answer in shares. A share that is typed here would quietly count for a hundredth."""
    label = _SETTINGS[name][0]
    typed = format_number(100 * share, 6)
    lowest = 1 if name == "compliance" else 0
    if 0 < share < 0.01:
        raise InputError(
            f"“{label}” is in percent. For {format_number(1e4 * share, 6)}%, type that and not {typed}."
        )
    if not lowest <= 100 * share <= 100 * SHARES[name]:
        raise InputError(f"“{label}” must be between {lowest}% and {SHARES[name]:.0%}, not {typed}%.")


def _subject(tab: Tab) -> str:
    """Names the model and the goal, so that a plan is not run again unasked when they change."""
    return result_key(plan_study, bare_model(tab.model), goal.horizon(tab), goal.outcome_name(tab))[-32:]


def _stopped(tab: Tab) -> Tab:
    jobs.cancel("plan")
    return tab.changing(FitView, planned=None)


ACTIONS = (set_design, set_refits, save_simulation, start_plan, cancel_plan)
