"""The targets, ranked for each of the three interventions."""

from dataclasses import replace
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.targets.rankings import (
    Targets,
    best_scenario,
    carries_advice,
    discrete_picks,
    targets,
)
from ctdash.model import InputError, Model
from ctdash.results.advice import rankings
from ctdash.web.backend.cache import cached
from ctdash.web.components import interval
from ctdash.web.components.uncertainty import MOST_VARIABLES_WITH_BANDS, from_draws
from ctdash.web.components.widgets import Panels, at_dt, box, button, paragraphs
from ctdash.web.pages.intervene import goal, levers
from ctdash.web.pages.intervene.scenario_editor import with_new_scenario
from ctdash.web.pages.intervene.scores import ranking_parts
from ctdash.web.pages.intervene.view import InterveneView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.frames import Frames, timeline
from ctdash.web.protocol.tab import Tab
from ctdash.wording.targets import MEASURES, ON_THE_PICKS, picked

_KINDS = ("pulse", "press", "hold")
_CONFIRM = (
    "Check what a higher score means for each variable: worse (a symptom), better (such as sleep quality), "
    "or neither. A wrong answer reverses the advice, so nothing is ranked until you confirm."
)
_WAITING = "Computing how sure this is…"
_TOO_MANY = (
    f"The page weighs the draws of up to {MOST_VARIABLES_WITH_BANDS} variables, so it names no target. "
    "The printable report weighs them all."
)


@action(errors_at="report")
def try_target(tab: Tab, kind: Literal["pulse", "press"], both: bool = False) -> Tab:
    scenario = best_scenario(_estimate(tab, tab.model), kind, both)
    return with_new_scenario(tab, scenario).changing(InterveneView, section="scenarios")


def panels(tab: Tab) -> list[Component]:
    try:
        if not goal.is_confirmed(tab.model):
            raise InputError(_CONFIRM)
        return [goal.panel(tab), *_results(tab)]
    except InputError as error:
        reason = html.P(str(error), className="lead")
        return [
            goal.panel(tab),
            box("unranked", html.H2("What should we work on?"), reason, className="card"),
        ]


def _results(tab: Tab) -> list[Component]:
    model = tab.model
    without_draws = _TOO_MANY if model.size > MOST_VARIABLES_WITH_BANDS else _WAITING
    if tab.uncertainty and carries_advice(model):
        # Until the draws are in, nobody knows whether the best target is a clear one.
        model = replace(model, no_advice=without_draws)
    estimate = _estimate(tab, model)
    found = from_draws(tab, targets, estimate.horizon, goal.outcome_name(tab)) or estimate
    outside = levers.ranked(tab, without_draws)
    answer = rankings.answer(tab.model, found, outside, tab.uncertainty is not None)
    notes = box(
        "ranking-notes",
        *paragraphs([answer.disagreement]),
        html.P(answer.benefit, className="caption"),
        className="card",
    )
    results = [_answer(tab, answer), *(_ranking(found, kind) for kind in _KINDS), notes]
    if outside:
        results.append(levers.panel(outside))
    if found.in_doubt:
        # The discrete-time picks would be the only names on the page, and be taken for advice.
        return results
    times = timeline(tab.model, tab.view)
    return [*results, _discrete(tab, times), interval.panel(tab, times)]


def layout(panels: Panels) -> Component:
    if "unranked" in panels:
        return html.Div([panels["goal"], panels["unranked"]], className="split")
    rankings = html.Div([panels[f"{kind}-ranking"] for kind in _KINDS], className="columns")
    discrete = [panels[id] for id in ("discrete", "interval") if id in panels]
    results = html.Div(
        [panels["answer"], panels.get("levers"), rankings, panels["ranking-notes"], *discrete],
        className="page",
    )
    return html.Div([panels["goal"], results], className="split")


def _estimate(tab: Tab, model: Model) -> Targets:
    return cached(targets, model, goal.horizon(tab), goal.outcome_name(tab))


def _answer(tab: Tab, answer: rankings.Answer) -> Component:
    return box(
        "answer",
        html.H2("What should we work on?"),
        html.P(answer.headline, id="headline", className="headline"),
        *paragraphs(answer.further, "lead"),
        *paragraphs(tab.model.caveats, "caveat"),
        html.P(" ".join(answer.doubts), className="caption"),
        html.Details(
            [
                html.Summary("What this rests on"),
                *paragraphs([*answer.assumed, " ".join(answer.origin)], "caption"),
            ]
        ),
        className="card",
    )


def _ranking(found: Targets, kind: str) -> Component:
    card, ranking = rankings.target_card(found, kind), found.rankings[kind]
    if found.no_advice == _WAITING:
        card = replace(card, answer="…")
    buttons = []
    if kind != "hold" and ranking.advised:
        buttons.append(button(f"Try it on {ranking.advised}", try_target(kind=kind), id=f"try-{kind}"))
    if kind != "hold" and ranking.second_advised:
        buttons.append(button("Try both", try_target(kind=kind, both=True), id=f"try-{kind}-both"))
    return box(
        f"{kind}-ranking",
        *ranking_parts(card, ranking),
        *paragraphs(card.sentences),
        html.Div(buttons, className="tries") if buttons else None,
        className="card",
    )


def _discrete(tab: Tab, times: Frames) -> Component:
    picks = cached(discrete_picks, tab.model, times.dts)
    tiles = [
        html.Div(
            [
                html.Small(title),
                at_dt(times.dts, [picked(names, 3) for names in picks[key]], id=f"pick-{key}"),
            ],
            className="tile words",
        )
        for key, title in MEASURES.items()
    ]
    title: list[Any] = [
        "What a discrete-time network would pick, measured every ",
        at_dt(times.dts, interval.in_words(tab, times)),
    ]
    return box(
        "discrete",
        html.H2(title),
        html.P(ON_THE_PICKS, className="caption"),
        html.Div(tiles, className="tiles"),
        className="card",
    )


ACTIONS = (try_target,)
