"""The continuous-time network beside the discrete-time one."""

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.transition import lagged
from ctdash.figures.networks import Network, ct_network, dt_network
from ctdash.model import Array, Model
from ctdash.web.cache import cached
from ctdash.web.interval import in_words
from ctdash.web.selection import arrange_nodes, move_node, select
from ctdash.web.tab import Tab
from ctdash.web.timeline import Timeline
from ctdash.web.widgets import Panels, at_dt, box, button, card, network


def panels(tab: Tab, times: Timeline) -> list[Component]:
    model, selection = tab.model, tab.view.selection
    moved = any(profile.position for profile in model.profiles)
    return [
        network("ct-network", ct_network(model, selection), "Continuous-time network", select(), move_node()),
        network(
            "dt-network",
            cached(_frames, model, times.dts, selection),
            "Discrete-time network",
            select(),
            move_node(),
        ),
        at_dt(times.dts, in_words(tab, times), id="dt-words"),
        box("arrange", button("Reset layout", arrange_nodes(), "quiet") if moved else None),
    ]


def layout(panels: Panels) -> Component:
    key = [
        html.Span("raises", className="key raises"),
        html.Span("lowers", className="key lowers"),
        html.Span(
            "only in the discrete-time network: no direct effect lies behind it", className="key marked"
        ),
    ]
    return html.Div(
        [
            card(
                "Continuous-time network",
                "The mechanism: direct effects, from moment to moment.",
                panels["ct-network"],
                tools=[panels["arrange"]],
            ),
            card(
                ["Discrete-time network after ", panels["dt-words"]],
                "What a study that measures this far apart would find.",
                panels["dt-network"],
            ),
            html.Div(key, className="legend"),
        ],
        className="card pair networks",
    )


def _frames(model: Model, dts: Array, selection: tuple[int, ...]) -> Network:
    return dt_network(model, dts, lagged(model.drift, dts), selection)
