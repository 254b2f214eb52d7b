"""The header: the model's name, examples, open, save and undo."""

import re
from dataclasses import replace
from typing import get_args

from dash import html
from dash.development.base_component import Component

from ctdash.examples import EXAMPLES, example
from ctdash.exports.matrix import matrix_csv
from ctdash.web.actions import Download, action
from ctdash.web.opening import open_file
from ctdash.web.tab import Tab
from ctdash.web.view import Page
from ctdash.web.widgets import Widget, box, button, field, menu, switch, upload


@action(errors_at="page")
def open_example(tab: Tab, value: str) -> Tab:
    return Tab.open(example(value), tab.view.page)


@action(errors_at="page")
def name_model(tab: Tab, value: str) -> Tab:
    return tab.editing(replace(tab.model, name=value))


@action(errors_at="page")
def save_matrix(tab: Tab) -> Download:
    return Download(file_name(tab, "csv"), matrix_csv(tab.model).encode("utf-8-sig"))


@action(errors_at="page")
def show_page(tab: Tab, value: str) -> Tab:
    return tab.viewing(page=value if value in get_args(Page) else "explore")


def file_name(tab: Tab, extension: str) -> str:
    stem = re.sub(r"[^\w-]+", "-", tab.model.name).strip("-") or "model"
    return f"{stem}.{extension}"


def panel(tab: Tab) -> Component:
    return box(
        "header",
        html.H1("ctdash"),
        switch(
            "Page",
            {page: page.title() for page in get_args(Page)},
            tab.view.page,
            show_page(),
            id="pages",
            className="tabs",
        ),
        field("Model name", tab.model.name, name_model(), "model-name"),
        html.Div(
            [
                menu("Examples", EXAMPLES, None, open_example(), id="examples"),
                upload("open", "Open…", open_file(), anywhere=True),
                button("Save CSV", save_matrix(), id="save"),
                Widget("History"),
                Widget("Theme"),
            ],
            className="tools",
        ),
        className="header",
    )


ACTIONS = (open_example, name_model, save_matrix, show_page)
