"""The Variable Table, to check and edit."""

from typing import Any, get_args

from dash.development.base_component import Component

from ctdash.exports.spreadsheets import table_csv
from ctdash.model import InputError
from ctdash.model.numbers import typed_number
from ctdash.model.variable_table import VariableEntry, VariableType
from ctdash.web.components.widgets import button, card, field, menu, message, paragraphs, table
from ctdash.web.pages.discover.view import DiscoverView, EntryField
from ctdash.web.pages.discover.work import choosing, table_of, warnings_of
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab

_MOST_ROWS = 60
_CAPTION = (
    "An époque is a number for when a variable was measured: links point from earlier to later. "
    "A parent is the scale or total that a variable is part of."
)


@action(errors_at="variables")
def edit_variable(tab: Tab, name: str, setting: EntryField, value: str) -> Tab:
    typed: Any = value.strip() or ("" if setting == "construct" else None)
    if setting == "epoque" and typed is not None:
        typed = typed_number(typed, f"The époque of {name}")
        if not typed.is_integer():
            raise InputError(f"The époque of {name} must be a whole number, such as 1 for the earliest.")
        typed = int(typed)
    edits = tab.view.of(DiscoverView).edits
    edited = choosing(tab, edits={**edits, name: {**edits.get(name, {}), setting: typed}})
    table_of(edited)
    return edited


@action(errors_at="variables")
def reset_variable_table(tab: Tab) -> Tab:
    return choosing(tab, table=None, edits={})


@action(errors_at="variables")
def search_variables(tab: Tab, value: str) -> Tab:
    return tab.changing(DiscoverView, search=value)


@action(errors_at="variables")
def save_variable_table(tab: Tab) -> Download:
    return Download("variable-table.csv", table_csv(table_of(tab).to_frame()))


def cards(tab: Tab) -> list[Component]:
    work, entries = tab.view.of(DiscoverView), table_of(tab).entries
    found = [
        entry for entry in entries if work.search.casefold() in f"{entry.name} {entry.construct}".casefold()
    ]
    more = f"The first {_MOST_ROWS} of {len(found):,} are shown. Search for others, or download the table, edit it and open it again."
    tools = [
        field(
            "Search the variables",
            work.search,
            search_variables(),
            id="variable-search",
            placeholder="Search, then Enter",
        ),
        button("Download", save_variable_table(), id="save-variable-table"),
    ]
    edited = sum(entry.name in work.edits for entry in entries)
    if work.table or edited:
        about = "Go back to the table that the data suggest"
        tools.append(button("Reset", reset_variable_table(), id="reset-variable-table", title=about))
    source = f"as in {work.table.name}" if work.table else "as proposed from the data"
    title = f"{len(entries):,} variables, {source}"
    if edited:
        title += f", {edited:,} changed by you"
    return [
        card(
            title,
            _CAPTION,
            message("variables"),
            *paragraphs(warnings_of(tab), "caveat"),
            table(
                ["Variable", "Type", "Construct", "Époque", "Parent"],
                list(map(_row, found[:_MOST_ROWS])),
                id="variable-table",
                className="words long",
            ),
            *paragraphs([more] if len(found) > _MOST_ROWS else [], "caption"),
            tools=tools,
        )
    ]


def _row(entry: VariableEntry) -> list[Any]:
    def text(setting: EntryField, className: str = "") -> Component:
        value = getattr(entry, setting)
        return field(
            f"{setting} of {entry.name}",
            "" if value is None else str(value),
            edit_variable(name=entry.name, setting=setting),
            className,
        )

    kinds = {kind: kind for kind in get_args(VariableType)}
    kind = menu(f"type of {entry.name}", kinds, entry.type, edit_variable(name=entry.name, setting="type"))
    return [entry.name, kind, text("construct"), text("epoque", "number"), text("parent")]


ACTIONS = (edit_variable, reset_variable_table, search_variables, save_variable_table)
