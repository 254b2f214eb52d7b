"""The events and conditions, ranked by their benefit."""

from dataclasses import replace

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.targets.levers import LeverRanking, Levers, lever_scenario, levers
from ctdash.model import InputError
from ctdash.results.advice.rankings import RankingCard, lever_cards
from ctdash.web.backend.cache import cached
from ctdash.web.components.uncertainty import from_draws
from ctdash.web.components.widgets import box, button, paragraphs
from ctdash.web.pages.intervene import goal
from ctdash.web.pages.intervene.scenario_editor import with_new_scenario
from ctdash.web.pages.intervene.scores import ranking_parts
from ctdash.web.pages.intervene.view import InterveneView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab


@action(errors_at="report")
def try_lever(tab: Tab, name: str) -> Tab:
    ranking = _estimate(tab).overall
    if name not in ranking.names:
        raise InputError("That event or condition is no longer in the model.")
    scenario = lever_scenario(ranking, ranking.names.index(name))
    return with_new_scenario(tab, scenario).changing(InterveneView, section="scenarios")


def ranked(tab: Tab, without_draws: str) -> Levers | None:
    """None without events or conditions. `without_draws` stands in for advice until the draws are weighed."""
    if not tab.model.levers:
        return None
    found = from_draws(tab, levers, goal.horizon(tab), goal.outcome_name(tab))
    if found is None and tab.uncertainty:
        return replace(_estimate(tab), no_advice=without_draws)
    return found or _estimate(tab)


def panel(found: Levers) -> Component:
    return box(
        "levers",
        *(_ranking(card, found.rankings[card.kind]) for card in lever_cards(found)),
        className="columns",
    )


def _estimate(tab: Tab) -> Levers:
    return cached(levers, tab.model, goal.horizon(tab), goal.outcome_name(tab))


def _ranking(card: RankingCard, ranking: LeverRanking) -> Component:
    best = ranking.names[card.order[0]]
    look = "caption" if all(each.assigned for each in ranking.inputs) else "caveat"
    parts = [*ranking_parts(card, ranking), *paragraphs([" ".join(card.sentences)], look)]
    if card.has_advice:
        parts.append(button(f"Try “{best}”", try_lever(name=best), "last", id=f"try-{card.kind}"))
    return html.Div(parts, className="card")


ACTIONS = (try_lever,)
