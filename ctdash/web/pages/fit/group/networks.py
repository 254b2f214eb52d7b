"""The three networks of a group: over time, in the same moment, and between persons."""

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import drift_intervals
from ctdash.figures.findings import undirected_network
from ctdash.figures.networks import MOST_NODES_WITH_NUMBERS, ct_network, doubt_key
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.group import Group
from ctdash.web.components.widgets import card, keys, network, node_key

_KEYS = {"raises": "raises, or goes with", "lowers": "lowers, or goes against"}


def card_of(fit: Fit, group: Group) -> Component | None:
    model = fit.model
    if model.size == 1 or fit.findings is None:
        return None
    three = {
        "fitted-network": (
            "Over time",
            "What acts on what, in the typical person.",
            ct_network(model, intervals=drift_intervals(model)),
        ),
        "together": (
            "In the same moment",
            "What moves together within one report.",
            undirected_network(fit.findings.together, model),
        ),
        "between": (
            "Between persons",
            "Which usual levels go together.",
            undirected_network(group.between, model),
        ),
    }
    parts = [
        html.Div(
            [
                html.H3(title),
                html.P(caption, className="caption"),
                network(id, drawn, f"{title}: {caption}"[:-1]),
            ]
        )
        for id, (title, caption, drawn) in three.items()
    ]
    looks = ["three"]
    if model.size == 2:
        looks.append("low")
    if model.size > MOST_NODES_WITH_NUMBERS:
        looks.append("crowded")
    return card(
        "Three networks",
        "A line without an arrowhead allows for the other variables (a partial correlation), and does not say which acts on which.",
        html.Div(parts, className=" ".join(looks)),
        keys(_KEYS | doubt_key(*(drawn for *_, drawn in three.values()))),
        node_key("fitted-key", model.variables),
    )
