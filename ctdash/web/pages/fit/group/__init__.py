"""Many persons: what they show together, how they differ, and each one's own model."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.fitting.result import Fit
from ctdash.fitting.shown.group import Group
from ctdash.model.numbers import counted
from ctdash.web.components.widgets import card, paragraphs
from ctdash.web.pages.fit.group import contrasts, networks, persons, targets
from ctdash.web.protocol.tab import Tab
from ctdash.wording.group import steady_sentences, variation_sentences


def cards(tab: Tab, fit: Fit, group: Group, tools: Sequence[Component]) -> list[Any]:
    return [
        *contrasts.cards(fit),
        _answer(fit, group, tools),
        networks.card_of(fit, group),
        persons.curves(tab, fit, group),
        html.Div(
            [*targets.cards(tab, fit, group), persons.card_of(tab, fit, group)], className="columns wide"
        ),
    ]


def _answer(fit: Fit, group: Group, tools: Sequence[Component]) -> Component:
    assert fit.verdict is not None
    typical = fit.verdict.links.text if fit.model.size > 1 else " ".join(fit.model.findings)
    notes = steady_sentences(group)
    if group.contrasts:
        notes.insert(0, "This is beyond what the comparisons above explain.")
    return card(
        f"What these {counted(len(group.persons), 'person')} show",
        None,
        html.P([html.B("The typical person. "), typical], id="links", className="lead"),
        html.P(
            [html.B("Do they differ? "), " ".join(variation_sentences(group.variation))],
            id="differ",
            className="lead",
        ),
        *paragraphs(notes, "caption"),
        tools=tools,
    )


ACTIONS = (*contrasts.ACTIONS, *persons.ACTIONS, *targets.ACTIONS)
