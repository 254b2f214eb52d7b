"""What each scenario does, side by side."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.scenarios.schedule import levers_of
from ctdash.figures.charts import Figure, noted, on_one_scale
from ctdash.figures.curves import MOST_VARIABLE_CURVES
from ctdash.model import TooLargeError
from ctdash.model.scales import has_scores
from ctdash.model.scenario import Scenario
from ctdash.model.time_units import unit_name
from ctdash.results.advice.scenarios import Story, scenario_doubt, story
from ctdash.results.rounding import Cell
from ctdash.results.table import Table
from ctdash.web.backend.cache import cached
from ctdash.web.components.interval import parse_range
from ctdash.web.components.selection import select
from ctdash.web.components.uncertainty import bare_model, draws_note, from_draws
from ctdash.web.components.widgets import (
    Panels,
    Widget,
    box,
    button,
    chart,
    exact,
    field,
    legend,
    menu,
    message,
    named,
    paragraphs,
    table,
)
from ctdash.web.pages.intervene import goal, scenario_editor
from ctdash.web.pages.intervene.view import InterveneView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.scenarios import (
    fluctuation_sentence,
    lever_warnings,
    scenario_warning,
    start_sentence,
)


@action(errors_at="scenario-view")
def set_until(tab: Tab, value: str) -> Tab:
    until = parse_range(value, "The end of the charts", tab)
    return tab.changing(InterveneView, until=until)


@action(errors_at="scenario-view")
def show_fluctuation(tab: Tab, value: int) -> Tab:
    return tab.changing(InterveneView, fluctuating=None if value < 0 else tab.model.index(value))


def panels(tab: Tab) -> list[Component]:
    model, view, selection = tab.model, tab.view.of(InterveneView), tab.view.selection
    if not model.scenarios:
        return [scenario_editor.panel(tab)]
    end, bare = goal.question(tab).end_of(model, model.scenarios), bare_model(model)
    fluctuating = None if model.diffusion is None else view.fluctuating
    emphasised = selection if len(selection) == 1 else ()
    outcomes: list[Story | str] = []
    for scenario in model.scenarios:
        try:
            doubt = from_draws(tab, scenario_doubt, Scenario(scenario.interventions, scenario.present), end)
            outcomes.append(cached(story, bare, scenario, end, doubt, emphasised, fluctuating))
        except TooLargeError as error:
            outcomes.append(str(error))
    figures = iter(on_one_scale([outcome.figure for outcome in outcomes if isinstance(outcome, Story)]))
    cards = [
        _card(tab, k, outcome, next(figures) if isinstance(outcome, Story) else None)
        for k, outcome in enumerate(outcomes)
    ]
    return [scenario_editor.panel(tab), _settings(tab, end, fluctuating), *cards]


def layout(panels: Panels) -> Component:
    cards = html.Div(
        [panel for id, panel in panels.items() if id.startswith("outcome-")], className="columns scenarios"
    )
    return html.Div(
        [panels["editor"], html.Div([panels.get("scenario-view"), cards], className="page")],
        className="split",
    )


def _card(tab: Tab, position: int, outcome: Story | str, figure: Figure | None) -> Component:
    name, is_open = tab.model.scenarios[position].name, position == scenario_editor.open_position(tab)
    edit = (
        html.Small("being edited")
        if is_open
        else button("Edit", scenario_editor.edit_scenario(value=position))
    )
    body: list[Any] = [html.P(outcome, className="caveat")] if isinstance(outcome, str) else []
    if isinstance(outcome, Story) and figure is not None:
        body = [
            chart(
                f"trajectories-{position}",
                noted(figure, *outcome.steps),
                f"All variables under {name}",
                on_select=select(),
            ),
            html.P(" ".join(outcome.steps), className="caption"),
            *paragraphs([*outcome.warnings, *_lever_warnings(tab, position)], "caveat"),
            *paragraphs(outcome.sentences),
            _summary(outcome.summary, f"summary-{position}"),
        ]
    head = html.Div([html.H2(name), edit], className="card-head")
    return box(
        f"outcome-{position}", head, *body, className="card scenario open" if is_open else "card scenario"
    )


def _summary(summary: Table, id: str) -> Component:
    """Scenarios stand side by side, so each interval goes below its number."""
    names, *columns = summary.shown()
    rows = [
        [named(name.value, k), *(_stacked(column.cells[k]) for column in columns)]
        for k, name in enumerate(names.cells)
    ]
    return table(["", *(column.heading for column in columns)], rows, id=id, className="summary")


def _stacked(cell: Cell) -> Widget | str:
    return Widget("WithInterval", text=cell.value, interval=cell.interval) if cell.interval else cell.value


def _lever_warnings(tab: Tab, position: int) -> list[str]:
    scenario = tab.model.scenarios[position]
    if not levers_of(tab.model, scenario):
        return []
    found = from_draws(tab, lever_warnings, scenario)
    return lever_warnings(tab.model, scenario) if found is None else found


def _settings(tab: Tab, end: float, fluctuating: int | None) -> Component:
    model = tab.model
    until = field(
        "Show up to",
        exact(tab.view.of(InterveneView).until),
        set_until(),
        "number",
        id="until",
        placeholder=exact(end),
    )
    controls: list[Any] = ["Show up to", until, unit_name(model.time_unit)]
    drawn = has_scores(model) or any(scenario.present for scenario in model.scenarios)
    keys = {"indirect": "doing nothing"} if drawn else {"flat": "doing nothing: all stay at 0"}
    if tab.uncertainty:
        keys["band"] = "95% band: how well the model is known"
    if model.diffusion is not None:
        options = {-1: "none", **dict(enumerate(model.variables))}
        chosen = menu(
            "Ordinary ups and downs of",
            options,
            -1 if fluctuating is None else fluctuating,
            show_fluctuation(),
            id="fluctuating",
        )
        controls += [html.Span("Ordinary ups and downs of", className="apart"), chosen]
        keys["outline"] = "ordinary ups and downs: 95% of moments, even if the model is exact"
    notes = [draws_note(tab)]
    if tab.uncertainty:
        notes.append("In the tables, 95% intervals stand below the numbers.")
    if fluctuating is not None:
        notes.append(fluctuation_sentence(model))
    if model.size > MOST_VARIABLE_CURVES:
        notes.append(f"Charts show the {MOST_VARIABLE_CURVES} variables that move most.")
    return box(
        "scenario-view",
        html.Div(controls, className="tools"),
        message("scenario-view"),
        legend("legend", model.variables, tab.view.selection, select()),
        html.Div(
            [html.Span(meaning, className=f"key {look}") for look, meaning in keys.items()],
            className="legend",
        ),
        *paragraphs([start_sentence(model, model.scenarios)]),
        *paragraphs([" ".join(filter(None, notes))], "caption"),
        *paragraphs([scenario_warning(model), *model.caveats], "caveat"),
        className="card",
    )


ACTIONS = (set_until, show_fluctuation)
