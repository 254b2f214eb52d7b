"""Steps 2 and 3: the properties and the weak points of the network, or of a part of it."""

from dash import html
from dash.development.base_component import Component

from ctdash.discovery.structure.properties import Properties, network_properties
from ctdash.discovery.structure.robustness import WeakPoints, weak_points
from ctdash.exports.spreadsheets import workbook
from ctdash.figures.charts import noted
from ctdash.figures.graph_charts import degree_figure, path_length_figure, removal_figure
from ctdash.model import DataFrame
from ctdash.model.network import Network
from ctdash.results.causal_network import central_table, modules_table, properties_table
from ctdash.web.components.widgets import button, card, chart, menu, message, paragraphs, result_table
from ctdash.web.pages.discover.links import graph_view, search_notes
from ctdash.web.pages.discover.view import DiscoverView
from ctdash.web.pages.discover.work import discovery_of, finished, modules_of, network_of, table_of
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab
from ctdash.wording import discovery as words
from ctdash.wording.discovery import ASSUMPTIONS

_MOST_ROWS = 100
_MOST_NAMED = 14


@action(errors_at="structure")
def choose_part(tab: Tab, value: str) -> Tab:
    return tab.changing(DiscoverView, part=value)


@action(errors_at="structure")
def save_properties(tab: Tab) -> Download:
    network = _chosen(tab)
    frames = {**_properties(network).to_frames(), "Modules": modules_of(network).to_frame()}
    return _workbook(tab, "properties", frames)


@action(errors_at="structure")
def save_weak_points(tab: Tab) -> Download:
    return _workbook(tab, "weak-points", _weak_points(_chosen(tab)).to_frames())


def property_cards(tab: Tab) -> list[Component]:
    network, part = _chosen(tab), _part_note(tab)
    found, modules = _properties(network), modules_of(network)
    charts = [
        card(
            "Shortest paths",
            words.PATHS_CAPTION,
            chart("path-lengths", noted(path_length_figure(found), part), "Lengths of the shortest paths"),
            className="medium",
        ),
        card(
            "Degrees",
            words.DEGREES_CAPTION,
            chart("degrees", noted(degree_figure(found), part), "In- and out-degrees"),
            className="medium",
        ),
    ]
    compared = properties_table(found)
    members = modules_table(network, modules, _MOST_NAMED)
    return [
        card(
            compared.title,
            None,
            html.P(words.verdict_sentence(found), id="structure-verdict", className="lead"),
            *paragraphs([part, *search_notes(tab)], "caveat"),
            result_table(compared, id="properties"),
            *paragraphs([compared.caption, *words.property_sentences(found)], "caption"),
            message("structure"),
            tools=[_part_menu(tab), button("Tables (Excel)", save_properties(), id="save-properties")],
        ),
        html.Div(charts, className="columns"),
        card(
            f"Modules: {len(modules.members):,}",
            "Tightly linked groups, by ClusterONE. They may overlap; grey nodes are in none.",
            *graph_view("module-network", network, part),
            result_table(members, _MOST_ROWS, id="modules", className="words"),
        ),
    ]


def weak_point_cards(tab: Tab) -> list[Component]:
    network, part = _chosen(tab), _part_note(tab)
    found = _weak_points(network)
    removal = {"order": found.order.tolist(), "sentences": words.removal_sentences(found)}
    central = central_table(found)
    pair = [
        card(
            "The largest connected part",
            words.REMOVAL_CAPTION,
            chart(
                "removal", noted(removal_figure(found), part), "The largest component as nodes are removed"
            ),
            className="medium",
        ),
        card(
            central.title,
            central.caption,
            result_table(central, _MOST_ROWS, id="central", className="short"),
        ),
    ]
    return [
        card(
            "Where the network breaks",
            "Drag the slider to remove nodes, each time the one with the highest betweenness.",
            html.P(words.weak_points_sentence(found), id="weak-verdict", className="lead"),
            *paragraphs([part, *search_notes(tab)], "caveat"),
            *graph_view("falling-network", network, part, removal),
            message("structure"),
            tools=[_part_menu(tab), button("Tables (Excel)", save_weak_points(), id="save-weak-points")],
        ),
        html.Div(pair, className="columns"),
    ]


def _parts(tab: Tab) -> dict[str, tuple[str, ...]]:
    """The sub-networks on offer, by their names."""
    work, network = tab.view.of(DiscoverView), network_of(tab)
    parts: dict[str, tuple[str, ...]] = {}
    if work.outcome and not work.edges:
        parts[f"{work.outcome} and its Markov boundary"] = (
            work.outcome,
            *discovery_of(tab).markov_boundary(work.outcome),
        )
    epoques = dict(zip(network.nodes, network.epoques or (), strict=False))
    for epoque in sorted({epoque for epoque in epoques.values() if epoque is not None}):
        parts[f"époque {epoque}"] = tuple(node for node, own in epoques.items() if own == epoque)
        parts[f"up to époque {epoque}"] = tuple(
            node for node, own in epoques.items() if own is not None and own <= epoque
        )
    constructs: dict[str, list[str]] = {}
    for entry in table_of(tab).entries if work.file else ():
        if entry.construct and entry.name in network.nodes:
            constructs.setdefault(entry.construct, []).append(entry.name)
    parts |= {f"construct {construct}": tuple(names) for construct, names in constructs.items()}
    for number, members in enumerate(modules_of(network).members[:_MOST_ROWS], 1):
        parts[f"module {number}"] = tuple(network.nodes[k] for k in members)
    return {name: nodes for name, nodes in parts.items() if 2 < len(nodes) < len(network.nodes)}


def _chosen(tab: Tab) -> Network:
    network, part = network_of(tab), tab.view.of(DiscoverView).part
    return network.subnetwork(_parts(tab).get(part, network.nodes)) if part else network


def _part_note(tab: Tab) -> str:
    """Empty for the whole network."""
    part, whole = _chosen(tab), network_of(tab)
    is_whole = len(part.nodes) == len(whole.nodes)
    return "" if is_whole else words.part_sentence(tab.view.of(DiscoverView).part, part, whole)


def _workbook(tab: Tab, name: str, frames: dict[str, DataFrame]) -> Download:
    part = _part_note(tab)
    notes = list(filter(None, [part, *search_notes(tab), *ASSUMPTIONS]))
    filename = f"{name}-of-a-part.xlsx" if part else f"{name}.xlsx"
    return Download(filename, workbook(frames, notes))


def _part_menu(tab: Tab) -> Component:
    return menu(
        "Part of the network",
        {"": "the whole network"} | {name: name for name in _parts(tab)},
        tab.view.of(DiscoverView).part,
        choose_part(),
        id="part",
    )


def _properties(network: Network) -> Properties:
    return finished("properties", "Drawing random networks…", network_properties, network)


def _weak_points(network: Network) -> WeakPoints:
    return finished("weak-points", "Removing nodes…", weak_points, network)


ACTIONS = (choose_part, save_properties, save_weak_points)
