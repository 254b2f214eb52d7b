"""How the members of a group differ, be they persons or studies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import drift_intervals, percentiles
from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.effects import strongest_pair
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.analysis.transition import trajectory
from ctdash.figures.charts import Figure
from ctdash.figures.members import MOST_MEMBER_CURVES, members_figure
from ctdash.figures.theme import variable_colour
from ctdash.fitting.shown.group import Variation
from ctdash.model import Array, Model
from ctdash.results.fits.variation import most_varied_first, variation_table
from ctdash.web.backend.cache import cached
from ctdash.web.components.estimates import estimate_table
from ctdash.web.components.widgets import (
    Call,
    button,
    card,
    chart,
    menu,
)
from ctdash.web.protocol.actions import Action

_CURVE_POINTS = 61
_IF_LINKED = "The band holds only if there are links, which these data do not show."


@dataclass(frozen=True, eq=False)
class Members:
    """`drifts` is [member, outcome, cause]; `one` and `many` are what a member is called."""

    typical: Model
    names: Sequence[str]
    drifts: Array
    variation: Variation
    one: str
    many: str


def cards(
    members: Members,
    effect: tuple[int, int] | None,
    show_effect: Action,
    chosen: int | None = None,
    choose: Call | None = None,
) -> Component:
    """`effect` is (cause, outcome), or None for the strongest; `show_effect` takes another as its `value`."""
    model = members.typical
    cause, outcome = effect if effect and max(effect) < model.size else _first_effect(model)
    curves = _curves(members, int(cause), int(outcome), show_effect, chosen, choose)
    return html.Div([curves, _variation(members, show_effect)], className="columns wide")


def _first_effect(model: Model) -> tuple[int, int]:
    """The strongest clear link, or else the strongest."""
    intervals = drift_intervals(model)
    clear = model.drift * (1 - np.eye(model.size)) * (~intervals.holds_zero if intervals else 1)
    return strongest_pair(clear if clear.any() else model.drift)


def _curves(
    members: Members, cause: int, outcome: int, show_effect: Action, chosen: int | None, choose: Call | None
) -> Component:
    model, count = members.typical, len(members.names)
    figure = cached(_figure, model, members.drifts, members.names, cause, outcome, chosen)
    names = list(enumerate(model.variables))
    # Each option is a whole effect, so that one action serves both menus and the table.
    ends: list[Any] = [
        menu(
            "From",
            {(k, outcome): name for k, name in names},
            (cause, outcome),
            show_effect(),
            id="curve-from",
        ),
        "→",
        menu("To", {(cause, k): name for k, name in names}, (cause, outcome), show_effect(), id="curve-to"),
    ]
    in_doubt = cause != outcome and model.chance_of_links is not None and model.chance_of_links < CLEAR_SHARE
    caption = f"Where a {members.one}’s data say little, the curve is drawn towards the others."
    if count > MOST_MEMBER_CURVES:
        caption += f" {MOST_MEMBER_CURVES} of {count:,} are drawn, from the lowest to the highest."
    keys = [
        html.Span(f"typical {members.one}", className="key own", style={"--colour": variable_colour(cause)}),
        html.Span("its 95% band", className="key band"),
        html.Span(f"each {members.one}", className="key flat"),
        None if chosen is None else html.Span(members.names[chosen], className="key chosen"),
    ]
    return card(
        f"One effect in each {members.one}",
        caption,
        html.Div(ends, className="effect-ends"),
        chart("member-curves", figure, f"The effect in each {members.one}", on_select=choose),
        html.Div(keys, className="legend"),
        html.P(_IF_LINKED, className="caveat") if in_doubt else None,
        className="curves-of-members",
    )


def _figure(
    model: Model, drifts: Array, names: Sequence[str], cause: int, outcome: int, chosen: int | None
) -> Figure:
    dts, push = np.linspace(0, natural_range(model), _CURVE_POINTS), np.eye(model.size)[cause]

    def effect(drift: Array) -> Array:
        return trajectory(drift, push, dts)[..., outcome]

    band = None if model.draws is None else percentiles(effect(model.draws))
    return members_figure(
        dts, model.time_unit, cause, effect(model.drift), band, effect(drifts), names, chosen
    )


def _variation(members: Members, show_effect: Action) -> Component:
    described = variation_table(members.typical, members.variation, members.many)
    effects = most_varied_first(members.variation)
    causes = effects.causes.tolist()
    rows = zip(described.columns["effect"], causes, effects.outcomes.tolist(), strict=True)
    labels = [
        button(name, show_effect(value=[cause, outcome]), "quiet", name) for name, cause, outcome in rows
    ]
    return card(
        described.title,
        described.caption,
        estimate_table(
            described,
            "Direct effect",
            labels,
            causes,
            id="variation",
            className="compact with-bars scrolling",
        ),
        html.P(
            "These intervals do not show whether they differ at all. That is answered above.",
            className="caption",
        ),
    )
