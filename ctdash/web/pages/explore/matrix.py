"""The editable drift matrix, with a line on its stability and its origin."""

from itertools import chain

import numpy as np
from dash import html
from dash.development.base_component import Component
from pydantic import NonNegativeInt

from ctdash.analysis.dynamics import dynamics
from ctdash.analysis.transition import lagged
from ctdash.model import InputError, TooLargeError, edits
from ctdash.model.numbers import to_number, typed_number
from ctdash.model.time_units import SECONDS_IN
from ctdash.readers import read_bytes, read_cells
from ctdash.web.components.dialog import show_dialog
from ctdash.web.components.interval import converted, relabelled
from ctdash.web.components.opening import previewing_text
from ctdash.web.components.selection import select
from ctdash.web.components.uncertainty import cell_intervals, chart_notes
from ctdash.web.components.widgets import Panels, Widget, box, button, card, grid, menu, message, paragraphs
from ctdash.web.pages.explore.networks import keeping_layout
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.effects import dynamics_sentence

_KINDS = {"stable": "Stable", "neutral": "Not stable", "unstable": "Unstable"}


@action(errors_at="grid")
def set_cell(tab: Tab, row: NonNegativeInt, column: NonNegativeInt, value: str) -> Tab:
    edited = _with_block(tab, row, column, [[value]])
    return edited.viewing(selection=(column, row), own_effects=row == column)


@action(errors_at="grid")
def paste_block(tab: Tab, row: NonNegativeInt, column: NonNegativeInt, value: str) -> Tab:
    """An article's table, or a whole matrix that is too big for the grid or looks lagged, opens like a file."""
    block, p = read_cells(value), tab.model.size
    words = sum(to_number(cell) is None for cell in chain(*block) if cell.strip())
    if len(block) > 1 and words:
        opened = previewing_text(tab, value)
        # One stray word among numbers is a fault of that cell, which the grid names.
        if opened.view.preview or words > 1:
            return opened
    whole = not words and (row, column) == (0, 0) and len(block) > 1 and len(block) == len(block[0]) >= p
    if whole and (len(block) > p or read_bytes(value.encode()).looks_lagged):
        return previewing_text(tab, value)
    return _with_block(tab, row, column, block)


@action(errors_at="grid")
def add_variable(tab: Tab) -> Tab:
    return tab.editing(edits.with_variable_added(tab.model))


@action(errors_at="grid")
def remove_variable(tab: Tab, variable: int) -> Tab:
    return tab.editing(edits.without_variable(tab.model, variable))


@action(errors_at="grid")
def rename_variable(tab: Tab, variable: int, value: str) -> Tab:
    return tab.editing(edits.with_name(tab.model, variable, value))


@action(errors_at="grid")
def set_time_unit(tab: Tab, value: str) -> Tab:
    """A stated unit is part of what the model says, so only numbers without one are labelled."""
    return converted(tab, value) if value and tab.model.time_unit else relabelled(tab, value)


def panels(tab: Tab) -> list[Component]:
    model = tab.model
    found = dynamics(model)
    units = {unit: f"per {unit[:-1]}" for unit in SECONDS_IN}
    units = units | {"": "wrong unit?"} if model.time_unit else {"": "unit not stated"} | units
    summary = "Edited, so now a what-if. It started as…" if model.edited else "Where this model comes from"
    return [
        grid(
            "drift-grid",
            model.variables,
            model.drift,
            tab.view.selection,
            cell_intervals(tab),
            onSelect=select(),
            onEdit=set_cell(),
            onPaste=paste_block(),
            onRename=rename_variable(),
            onRemove=remove_variable(),
        ),
        menu("Time unit", units, model.time_unit or "", set_time_unit(), id="time-unit"),
        box(
            "stability",
            html.Span(_KINDS[found.kind], className=f"badge {found.kind}"),
            dynamics_sentence(found, model.time_unit),
        ),
        box(
            "origin",
            *paragraphs(chart_notes(tab)),
            *(html.P(caveat, className="caveat") for caveat in model.caveats),
            html.Details([html.Summary(summary), html.P(model.origin)]) if model.origin else None,
        ),
    ]


def layout(panels: Panels) -> Component:
    return card(
        "Drift matrix",
        "How fast each column’s variable changes each row’s. Click a cell to type or paste.",
        panels["drift-grid"],
        message("grid"),
        Widget("Notice"),
        panels["stability"],
        panels["origin"],
        tools=[
            panels["time-unit"],
            button("+ Add", add_variable(), id="add-variable", title="Add a variable"),
            button(
                "More…",
                show_dialog(value="tools"),
                id="more",
                title="Convert the time unit, standardise, or add a diffusion or uncertainty",
            ),
        ],
        className="matrix",
    )


def _with_block(tab: Tab, row: int, column: int, block: list[list[str]]) -> Tab:
    tab, model = keeping_layout(tab), tab.model
    height, width = len(block), max(map(len, block), default=0)
    if row + height > model.size or column + width > model.size:
        raise InputError(
            f"A block of {height} × {width} does not fit here. Start higher or further left, or add variables."
        )
    drift = np.array(model.drift)
    for outcome, cells in enumerate(block, row):
        for cause, text in enumerate(cells, column):
            drift[outcome, cause] = typed_number(
                text, f"{model.variables[cause]} → {model.variables[outcome]}", chain(*block)
            )
    try:
        lagged(drift, np.array([tab.view.end or tab.view.dt]))
    except TooLargeError:
        raise InputError(
            "With that change the effects overflow: they grow too large to compute at the Δt shown. "
            "Check the number, or first shorten Δt and its range."
        ) from None
    return tab.editing(edits.with_drift(model, drift))


ACTIONS = (set_cell, paste_block, add_variable, remove_variable, rename_variable, set_time_unit)
