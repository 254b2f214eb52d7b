"""The header: the model's name, examples, open, save and undo."""

from dataclasses import replace
from typing import get_args

from dash import html
from dash.development.base_component import Component

from ctdash.examples import EXAMPLES, example
from ctdash.web.components.dialog import show_dialog
from ctdash.web.components.opening import open_file
from ctdash.web.components.widgets import Widget, box, button, field, menu, switch, upload
from ctdash.web.pages.discover.form import open_wide_data
from ctdash.web.pages.fit.data_form import open_data
from ctdash.web.pages.fit.follow_up.earlier import shows_another_diary
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import Page

# What a file that is dropped on a page is taken for; elsewhere, a model.
_DROPPED = {"fit": open_data, "discover": open_wide_data}


@action()
def open_example(tab: Tab, value: str) -> Tab:
    return tab.opening(example(value))


@action()
def name_model(tab: Tab, value: str) -> Tab:
    return tab.editing(replace(tab.model, name=value))


@action()
def show_page(tab: Tab, value: str) -> Tab:
    return tab.viewing(page=value if value in get_args(Page) else "explore", preview=None, dialog=None)


def panel(tab: Tab) -> Component:
    comparing = tab.reference is not None or tab.view.page == "compare"
    return box(
        "header",
        html.H1("ctdash"),
        switch(
            "Page",
            {page: page.title() for page in get_args(Page) if page != "compare" or comparing},
            tab.view.page,
            show_page(),
            id="pages",
            className="tabs",
        ),
        _name(tab),
        html.Div(
            [
                menu("Examples", EXAMPLES, None, open_example(), id="examples"),
                upload(
                    "open",
                    "Open…",
                    open_file(),
                    onClick=show_dialog(value="open"),
                    anywhere=_DROPPED.get(tab.view.page, open_file)(),
                ),
                None if comparing else button("Compare…", show_page(value="compare"), id="compare"),
                button("Save…", show_dialog(value="save"), id="save"),
                Widget("History"),
                Widget("Theme"),
            ],
            className="tools",
        ),
        className="header",
    )


def _name(tab: Tab) -> Component:
    """One patient's name must not stand above another's diary."""
    if shows_another_diary(tab):
        return html.Span(className="model-name")
    return field("Model name", tab.model.name, name_model(), "model-name")


ACTIONS = (open_example, name_model, show_page)
