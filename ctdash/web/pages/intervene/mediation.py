"""How much of one effect runs through chosen mediators."""

from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import effect_bands
from ctdash.analysis.effects import effects, mediated_pair
from ctdash.figures.networks import path_network
from ctdash.results.advice.path import path_figure
from ctdash.results.question import Question
from ctdash.web.components import interval
from ctdash.web.components.effect_tiles import effect_sentence, effect_tiles
from ctdash.web.components.selection import move_node
from ctdash.web.components.uncertainty import arrow_key, cell_intervals, chart_notes, from_draws
from ctdash.web.components.widgets import (
    Panels,
    box,
    card,
    chart,
    check,
    labelled,
    menu,
    message,
    network,
    paragraphs,
)
from ctdash.web.pages.intervene import goal
from ctdash.web.pages.intervene.view import InterveneView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.frames import timeline
from ctdash.web.protocol.tab import Tab
from ctdash.wording.effects import part_meanings, points_sentence
from ctdash.wording.uncertainty import WHAT_IF


@action(errors_at="mediation")
def set_cause(tab: Tab, value: int) -> Tab:
    return _between(tab, value, chosen_path(tab)[1])


@action(errors_at="mediation")
def set_effect(tab: Tab, value: int) -> Tab:
    return _between(tab, chosen_path(tab)[0], value)


@action(errors_at="mediation")
def set_mediator(tab: Tab, variable: int, value: bool) -> Tab:
    held = set(chosen_path(tab)[2])
    return tab.changing(InterveneView, mediators=sorted(held | {variable} if value else held - {variable}))


@action(errors_at="mediation")
def tap_path(tab: Tab, value: tuple[int, ...]) -> Tab:
    """An arrow becomes the effect; a node joins or leaves the mediators."""
    if len(value) == 2:
        return _between(tab, *value)
    return tab.changing(InterveneView, mediators=sorted(set(chosen_path(tab)[2]) ^ set(value)))


def panels(tab: Tab) -> list[Component]:
    model, times = tab.model, timeline(tab.model, tab.view)
    cause, outcome, held = chosen_path(tab)
    split = effects(model, times.dts, cause, outcome, held)
    bands = from_draws(tab, effect_bands, times.dts, cause, outcome, held)
    names = dict(enumerate(model.variables))
    boxes = [
        check(name, k in held, set_mediator(variable=k), showLabel=True)
        for k, name in names.items()
        if k not in (cause, outcome)
    ]
    paths = path_network(model, cause, outcome, held, cell_intervals(tab))
    return [
        box(
            "path",
            html.H2("The effect"),
            labelled("of", menu("Cause", names, cause, set_cause(), id="cause")),
            labelled("on", menu("Outcome", names, outcome, set_effect(), id="effect")),
            labelled("through", html.Div(boxes or "There is no other variable.", className="tools")),
            message("mediation"),
            effect_sentence(model, split, bands),
            effect_tiles(model, split, bands, part_meanings(split)),
            *paragraphs([points_sentence(model, cause, outcome), *chart_notes(tab)], "caption"),
            *paragraphs([*model.caveats, WHAT_IF if model.edited else ""], "caveat"),
            className="card",
        ),
        network(
            "path-network",
            paths,
            "The paths of the effect",
            tap_path(),
            move_node(),
        ),
        box("path-key", *arrow_key("through a mediator", paths), className="legend"),
        chart(
            "path-curves",
            path_figure(model, split, bands, times.end),
            "Total, direct and indirect effect over Δt",
            cursor=True,
        ),
        interval.panel(tab, times),
    ]


def layout(panels: Panels) -> Component:
    paths = card(
        "Its paths",
        "Faded arrows carry none of it. Click a node to make it a mediator.",
        panels["path-network"],
        panels["path-key"],
        className="tall",
    )
    curves = card(
        "Over time",
        "Total (solid), direct (dashed) and indirect (dotted).",
        panels["path-curves"],
        className="tall",
    )
    results = html.Div([html.Div([paths, curves], className="columns"), panels["interval"]], className="page")
    return html.Div([panels["path"], results], className="split")


def question(tab: Tab) -> Question:
    """The goal's question, with the path and the slider's intervals."""
    names, (cause, outcome, held) = tab.model.variables, chosen_path(tab)
    path = (names[cause], names[outcome], tuple(names[k] for k in held))
    return replace(goal.question(tab), dts=timeline(tab.model, tab.view).dts, path=path, dt=tab.view.dt)


def chosen_path(tab: Tab) -> tuple[int, int, list[int]]:
    selection, chosen = tab.view.selection, tab.view.of(InterveneView).mediators
    cause, outcome = (selection[0], selection[1]) if len(selection) == 2 else mediated_pair(tab.model.drift)
    others = [k for k in range(tab.model.size) if k not in (cause, outcome)]
    return cause, outcome, [k for k in others if chosen is None or k in chosen]


def _between(tab: Tab, cause: int, outcome: int) -> Tab:
    return tab.viewing(selection=(cause, outcome), own_effects=cause == outcome)


ACTIONS = (set_cause, set_effect, set_mediator, tap_path)
