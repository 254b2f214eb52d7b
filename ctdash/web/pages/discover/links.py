"""Step 1: the network, how each link was oriented, and what was left out."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from ctdash.exports.graphml import graphml
from ctdash.exports.spreadsheets import table_csv
from ctdash.figures.graph import GRAPH_STYLESHEET, LOOKS, graph
from ctdash.model.network import Network
from ctdash.model.numbers import listed
from ctdash.results.causal_network import links_table, removed_table, set_aside_table
from ctdash.web.backend import jobs
from ctdash.web.backend.cache import cached
from ctdash.web.components.widgets import (
    Widget,
    button,
    card,
    folded,
    labelled,
    menu,
    message,
    paragraphs,
    progress,
    result_table,
)
from ctdash.web.pages.discover.view import DiscoverView
from ctdash.web.pages.discover.work import discovery_of, modules_of, network_of, stability_of
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.discovery import network_sentence, reopened_sentence

RESAMPLES = 100
_MOST_ROWS = 300


@action(errors_at="links")
def set_boundary_outcome(tab: Tab, value: str) -> Tab:
    return tab.changing(DiscoverView, outcome=value or None, part="")


@action(errors_at="links")
def resample(tab: Tab, value: bool) -> Tab:
    jobs.cancel("stability")
    return tab.changing(DiscoverView, resamples=RESAMPLES if value else 0)


@action(errors_at="links")
def save_links(tab: Tab) -> Download:
    return Download("links.csv", table_csv(_links(tab)))


@action(errors_at="links")
def save_graphml(tab: Tab) -> Download:
    network = network_of(tab)
    return Download("network.graphml", graphml(network, _links(tab), modules_of(network)))


def cards(tab: Tab) -> list[Component]:
    network = network_of(tab)
    exports = [
        button("Links (CSV)", save_links(), id="save-links"),
        button("GraphML", save_graphml(), id="save-graphml"),
    ]
    picture = card(
        "The causal network",
        f"{network_sentence(network)} Colours are modules. Scroll to zoom; click a node for its neighbours.",
        *paragraphs(search_notes(tab), "caveat"),
        *graph_view("causal-network", network),
        message("links"),
        tools=exports,
    )
    return [
        picture,
        html.Div(
            [_link_card(tab), *([] if tab.view.of(DiscoverView).edges else [_search_card(tab)])],
            className="columns",
        ),
    ]


def search_notes(tab: Tab) -> list[str]:
    """They hold for every step, since each rests on this network."""
    if tab.view.of(DiscoverView).edges:
        return [reopened_sentence(network_of(tab))]
    found = discovery_of(tab)
    aside = f"Set aside: {listed([column for column, _ in found.set_aside])}." if found.set_aside else ""
    return [*found.notes, aside]


def graph_view(
    id: str, network: Network, note: str = "", removal: dict[str, Any] | None = None
) -> list[Component]:
    """`note` goes below a saved picture."""
    drawn = cached(graph, network, modules_of(network)) | {"note": note}
    key = [
        html.Span(meaning, className=f"key {look}")
        for look, meaning in LOOKS.items()
        if any(link[2] == look for link in drawn["links"])
    ]
    view = Widget(
        "Graph", id=id, graph=drawn, label="The causal network", stylesheet=GRAPH_STYLESHEET, removal=removal
    )
    return [view, html.Div(key if len(key) > 1 else [], className="legend")]


def _links(tab: Tab) -> pd.DataFrame:
    if tab.view.of(DiscoverView).edges:
        return network_of(tab).to_frame()
    stability = stability_of(tab)
    return stability if isinstance(stability, pd.DataFrame) else discovery_of(tab).links


def _link_card(tab: Tab) -> Component:
    links = _links(tab)
    learned = not tab.view.of(DiscoverView).edges
    shown = links_table(links.head(_MOST_ROWS)).showing("link", "oriented_by", "stability")
    running = stability_of(tab) if learned else None
    ask = button(
        "How stable?",
        resample(value=True),
        id="resample",
        title=f"Search again in {RESAMPLES} bootstrap samples",
    )
    return card(
        "Links",
        f"The first {_MOST_ROWS} of {len(links):,}; the CSV has all." if len(links) > _MOST_ROWS else None,
        progress(running, resample(value=False)) if isinstance(running, jobs.Running) else None,
        result_table(shown, id="links", className="words"),
        tools=[ask] if learned and running is None else [],
    )


def _search_card(tab: Tab) -> Component:
    found, outcome = discovery_of(tab), tab.view.of(DiscoverView).outcome
    outcomes = menu(
        "Outcome",
        {"": "choose…"} | {name: name for name in found.network.nodes},
        outcome or "",
        set_boundary_outcome(),
        id="boundary-outcome",
    )
    boundary = (
        None
        if outcome is None
        else listed(list(found.markov_boundary(outcome)), 60) or "Nothing in these data tells about it."
    )
    left_out = {"set-aside": set_aside_table(found), "removed": removed_table(found)}
    lists = [
        folded(f"{table.title} ({len(table):,})", result_table(table, _MOST_ROWS, className="words"), id=id)
        for id, table in left_out.items()
        if len(table)
    ]
    return card(
        "Markov boundary",
        "The few variables that hold all that the data say about an outcome: its causes, its effects, and their other causes.",
        labelled("Outcome", outcomes),
        boundary and html.P(boundary, id="boundary", className="lead"),
        *lists,
    )


ACTIONS = (set_boundary_outcome, resample, save_links, save_graphml)
