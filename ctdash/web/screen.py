"""What is on the screen: the header, a dialog and one page. Hidden pages compute nothing."""

from dash import html
from dash.development.base_component import Component

from ctdash.web import header, history, interval, opening, selection
from ctdash.web.pages import explore, intervene
from ctdash.web.tab import Tab
from ctdash.web.widgets import Panels, Widget, box, by_id, message

PAGES = {"explore": explore, "intervene": intervene}
ACTIONS = {
    action.name: action
    for owner in (header, history, interval, opening, selection, *PAGES.values())
    for action in owner.ACTIONS
}


def layout(exchange_url: str) -> Component:
    """The empty frame, which the first exchange fills."""
    return html.Div(
        [
            html.Header(box("header", className="header")),
            message("page"),
            html.Main(html.P("Loading…", className="loading"), id="page", disable_n_clicks=True),
            box("dialog"),
            Widget("Exchange", url=exchange_url),
        ],
        className="app",
    )


def frame_panels(tab: Tab) -> Panels:
    return by_id(header.panel(tab), opening.panel(tab))


def page_panels(tab: Tab) -> Panels:
    return PAGES[tab.view.page].panels(tab)


def page_layout(tab: Tab, panels: Panels) -> Component:
    return PAGES[tab.view.page].layout(tab, panels)
