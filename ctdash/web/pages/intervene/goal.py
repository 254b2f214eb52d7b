"""What counts as better: the goal, the horizon, and each variable's valence, weight and spread."""

from dataclasses import replace
from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.targets.rankings import spreads_of
from ctdash.model import Model
from ctdash.model.edits import with_profile
from ctdash.model.numbers import format_number, typed_number
from ctdash.model.profile import Valence
from ctdash.model.scales import origins_and_units, score_unit
from ctdash.model.time_units import unit_name
from ctdash.results.question import Question
from ctdash.web.components.interval import parse_range
from ctdash.web.components.widgets import (
    box,
    button,
    check,
    exact,
    field,
    labelled,
    menu,
    message,
    named,
    table,
)
from ctdash.web.pages.intervene.view import InterveneView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab

_VALENCES = {"worse": "worse", "better": "better", "neither": "neither"}
_SPREADS = {
    "model": "A spread is how far a variable usually strays, leaving out any momentary part. These come from the model, so the ranking does not depend on the scales.",
    "given": "A spread is how far a variable usually strays (its SD). The model cannot tell, so the grey values are assumed. Type them if the scales differ.",
}


@action(errors_at="goal")
def set_outcome(tab: Tab, value: int) -> Tab:
    return tab.changing(InterveneView, outcome=None if value < 0 else tab.model.index(value))


@action(errors_at="goal")
def set_horizon(tab: Tab, value: str) -> Tab:
    horizon = parse_range(value, "The horizon", tab)
    return tab.changing(InterveneView, horizon=horizon)


@action(errors_at="goal")
def set_valence(tab: Tab, variable: int, value: Valence) -> Tab:
    return tab.editing(with_profile(tab.model, variable, valence=value))


@action(errors_at="goal")
def set_weight(tab: Tab, variable: int, value: str) -> Tab:
    return tab.editing(with_profile(tab.model, variable, weight=typed_number(value, "The weight")))


@action(errors_at="goal")
def set_changeable(tab: Tab, variable: int, value: bool) -> Tab:
    return tab.editing(with_profile(tab.model, variable, changeable=value))


@action(errors_at="goal")
def set_spread(tab: Tab, variable: int, value: str) -> Tab:
    unit = origins_and_units(tab.model)[1][tab.model.index(variable)]
    spread = float(typed_number(value, "The spread") / unit) if value.strip() else None
    return tab.editing(with_profile(tab.model, variable, spread=spread))


@action(errors_at="goal")
def confirm_valences(tab: Tab) -> Tab:
    profiles = tuple(replace(profile, valence=profile.valence or "worse") for profile in tab.model.profiles)
    return tab.editing(replace(tab.model, profiles=profiles))


def is_confirmed(model: Model) -> bool:
    return all(profile.valence for profile in model.profiles)


def horizon(tab: Tab) -> float:
    return tab.view.of(InterveneView).horizon or natural_range(tab.model)


def outcome_name(tab: Tab) -> str | None:
    outcome = tab.view.of(InterveneView).outcome
    return None if outcome is None else tab.model.variables[tab.model.index(outcome)]


def question(tab: Tab) -> Question:
    """What the page asks, and so what the report and the tables answer. No target is ranked before it is confirmed."""
    ranked = horizon(tab) if is_confirmed(tab.model) else None
    return Question(horizon=ranked, outcome=outcome_name(tab), until=tab.view.of(InterveneView).until)


def panel(tab: Tab) -> Component:
    model, view = tab.model, tab.view.of(InterveneView)
    goals = {-1: "the overall burden", **dict(enumerate(model.variables))}
    spreads, source = spreads_of(model)
    rows = [_row(model, k, spreads[k] if source == "model" else None) for k in range(model.size)]
    spread = f"Spread, in {score_unit(model)}s" if score_unit(model) else "Spread"
    confirm = button("These are right: rank the targets", confirm_valences(), "primary", id="confirm")
    return box(
        "goal",
        html.H2("Goal"),
        labelled(
            "Improve",
            menu("Goal", goals, -1 if view.outcome is None else view.outcome, set_outcome(), id="outcome"),
        ),
        labelled(
            "over the next",
            field(
                "Horizon",
                exact(view.horizon),
                set_horizon(),
                "number",
                id="horizon",
                placeholder=exact(horizon(tab)),
            ),
            unit_name(model.time_unit),
        ),
        table(["", "Higher is", "Weight", "Can be changed", spread], rows, id="profiles", className="form"),
        message("goal"),
        None if is_confirmed(model) else confirm,
        html.P(_SPREADS["model" if source == "model" else "given"], className="caption"),
        className="card",
    )


def _row(model: Model, k: int, own_spread: float | None) -> list[Any]:
    name, profile, unit = model.variables[k], model.profiles[k], origins_and_units(model)[1][k]
    spread = field(
        f"Spread of {name}",
        exact(profile.spread and profile.spread * unit),
        set_spread(variable=k),
        "number",
        placeholder=exact(unit, 3),
    )
    return [
        named(name, k),
        menu(f"Higher {name} is", _VALENCES, profile.valence or "worse", set_valence(variable=k)),
        field(f"Weight of {name}", exact(profile.weight), set_weight(variable=k), "number"),
        check(f"{name} can be changed", profile.changeable, set_changeable(variable=k)),
        spread if own_spread is None else format_number(own_spread * unit),
    ]


ACTIONS = (set_outcome, set_horizon, set_valence, set_weight, set_changeable, set_spread, confirm_valences)
