"""The frame that every dialog shares."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.web.components.widgets import Widget, button, message
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import Dialog


@action(errors_at="dialog")
def show_dialog(tab: Tab, value: Dialog | None) -> Tab:
    return tab.viewing(dialog=value, preview=None)


def dialog_box(title: str, *children: Any, confirm: Component | None = None) -> Component:
    close = show_dialog(value=None)
    buttons = html.Div(
        [button("Close" if confirm is None else "Cancel", close), confirm], className="buttons"
    )
    return Widget(
        "Dialog", label=title, onClose=close, children=[html.H2(title), *children, message("dialog"), buttons]
    )


def option(control: Any, explanation: str) -> Component:
    return html.Div([control, html.P(explanation, className="caption")], className="option")


ACTIONS = (show_dialog,)
