"""How often each variable is someone's best target, and the goal that this assumes."""

from dataclasses import replace
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.analysis.targets.shares import target_shares
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.group import Group
from ctdash.model import Model
from ctdash.model.numbers import percent
from ctdash.model.time_units import unit_name
from ctdash.web.backend.cache import cached
from ctdash.web.components.interval import parse_range
from ctdash.web.components.widgets import bars, button, card, exact, field, menu, message, named, table
from ctdash.web.pages.fit.fits import finished_fit
from ctdash.web.pages.fit.handing_over import is_current, opening_fit
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.intervene.view import InterveneView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.group import shares_sentence

_TITLE = "Whose best target is it?"
_NO_LINKS = "These data do not show that any variable acts on another, so they point to no target."


@action(errors_at="shares")
def set_higher_is(tab: Tab, name: str, value: Literal["worse", "better"]) -> Tab:
    better = [other for other in tab.view.of(FitView).better if other != name]
    if value == "better":
        better.append(name)
    return tab.changing(FitView, better=tuple(better), new_goal=True)


@action(errors_at="shares")
def confirm_higher_is(tab: Tab) -> Tab:
    return tab.changing(FitView, confirmed=finished_fit(tab).model.variables, new_goal=True)


@action(errors_at="shares")
def set_shares_horizon(tab: Tab, value: str) -> Tab:
    fitted = replace(tab, model=finished_fit(tab).model)  # Its time unit reads "2 days".
    return tab.changing(FitView, horizon=parse_range(value, "The horizon", fitted), new_goal=True)


def opening_with_goal(tab: Tab, model: Model) -> Tab:
    """Intervene need not ask again what was confirmed here."""
    work, opened = tab.view.of(FitView), opening_fit(tab, model)
    if not _is_confirmed(work, opened.model) or (is_current(tab, model) and not work.new_goal):
        return opened
    profiles = tuple(
        replace(profile, valence="better" if name in work.better else "worse")
        for name, profile in zip(opened.model.variables, opened.model.profiles, strict=True)
    )
    opened = replace(opened, model=replace(opened.model, profiles=profiles)).changing(FitView, new_goal=False)
    if opened.model.time_unit != model.time_unit:
        return opened
    return opened.changing(InterveneView, horizon=work.horizon or natural_range(finished_fit(tab).model))


def cards(tab: Tab, fit: Fit, group: Group) -> list[Component]:
    work, model = tab.view.of(FitView), fit.model
    if model.size == 1:
        return []
    # A person has links if the group does, or if persons differ in them. Two doubts must not add up to advice.
    typical, varying = model.chance_of_links or 0, group.variation.chances.get("links", 0)
    linked = 1 - (1 - typical) * (1 - varying)
    if max(typical, varying) < CLEAR_SHARE or (fit.verdict and fit.verdict.suits == "bad") or model.no_advice:
        return [
            card(_TITLE, None, html.P(model.no_advice or _NO_LINKS, id="shares-answer", className="lead"))
        ]
    rows: list[list[Any]] = [
        [
            named(name, k),
            menu(
                f"Higher {name} is",
                {"worse": "worse", "better": "better"},
                "better" if name in work.better else "worse",
                set_higher_is(name=name),
            ),
        ]
        for k, name in enumerate(model.variables)
    ]
    if not _is_confirmed(work, model):
        return [
            card(
                _TITLE,
                "First say which way is better for each variable.",
                table(["", "Higher is"], rows, id="shares", className="compact scrolling"),
                message("shares"),
                button(
                    "These are right: count the targets",
                    confirm_higher_is(),
                    "primary last",
                    id="count-targets",
                ),
            )
        ]
    horizon = work.horizon or natural_range(model)
    found = cached(target_shares, model.variables, group.draws, group.spreads, horizon, work.better, linked)
    drawn = bars(found.shares, None, range(model.size), map(percent, found.shares.tolist()))
    ahead = field(
        "Horizon",
        exact(work.horizon),
        set_shares_horizon(),
        "number",
        id="shares-horizon",
        placeholder=exact(horizon),
    )
    return [
        card(
            _TITLE,
            None,
            html.P(shares_sentence(found), id="shares-answer", className="lead"),
            table(
                ["", "Higher is", "Best for", "Clear for"],
                [[*row, bar, f"{count:,}"] for row, bar, count in zip(rows, drawn, found.clear, strict=True)],
                id="shares",
                className="compact with-bars scrolling",
            ),
            html.P(
                [
                    "The goal: one brief push on a variable helps the others most, all counting alike, over the next ",
                    ahead,
                    f" {unit_name(model.time_unit)}. It is a hypothesis to test, not a prescription.",
                ],
                className="caption",
            ),
            message("shares"),
        )
    ]


def _is_confirmed(work: FitView, model: Model) -> bool:
    return set(model.variables) <= set(work.confirmed)


ACTIONS = (set_higher_is, confirm_higher_is, set_shares_horizon)
