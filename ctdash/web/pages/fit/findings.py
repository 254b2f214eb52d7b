"""What the data do show, whether or not they show links."""

from collections.abc import Sequence

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.figures.findings import course_figure, rhythm_figure, undirected_network
from ctdash.fitting.shown.account import has_rhythm
from ctdash.fitting.shown.findings import Findings
from ctdash.model import Model
from ctdash.model.numbers import format_number
from ctdash.model.series import Series
from ctdash.results.fits.fit import findings_table
from ctdash.web.components.estimates import named_variables, phrase_table
from ctdash.web.components.widgets import box, card, chart, keys, named, network, node_key

_LINES = {"raises": "together", "lowers": "opposite", "doubtful": "pale: could be zero"}


def cards(
    found: Findings, model: Model, series: Series, tools: Sequence[Component], together: bool = True
) -> list[Component]:
    pair = [*_rhythm(found, series), *(_together(found, model) if together else [])]
    shown = [_table(model, series, tools), _courses(found, series)]
    if pair:
        shown.append(html.Div(pair, className="columns"))
    return shown


def _table(model: Model, series: Series, tools: Sequence[Component]) -> Component:
    described = findings_table(model, of_group=len(series.persons) > 1)
    return card(
        described.title,
        None,
        html.P(" ".join(model.findings), id="findings-lead", className="lead"),
        phrase_table(described, named_variables(model.variables), id="findings", className="words compact"),
        html.P(described.caption, className="caption"),
        tools=tools,
    )


def _courses(found: Findings, series: Series) -> Component:
    courses = [
        html.Div(
            [named(name, k), chart(f"course-{k}", course_figure(found, series, k), f"The course of {name}")]
        )
        for k, name in enumerate(found.variables)
    ]
    caption = "Dots are the reports. The line is the level around which they move, with its 95% band."
    if np.ptp(np.bincount(series.person)):
        caption += " It allows for who is missing at each time, so it can differ from the mean of those who answered."
    return card("Level over time", caption, box("courses", *courses, className="courses"))


def _rhythm(found: Findings, series: Series) -> list[Component]:
    if not (clear := has_rhythm(found)).any():
        return []
    caption = "How far a variable is above or below its level, with a 95% band. Only clear rhythms are drawn."
    if series.time_unit is None:
        caption += (
            f" A day is taken to last {format_number(found.day or 0)} time units, as the nights suggest."
        )
    key = html.Div([named(name, k) for k, name in enumerate(found.variables) if clear[k]], className="legend")
    return [
        card(
            "Daily rhythm",
            caption,
            chart("rhythm", rhythm_figure(found), "The daily rhythm"),
            key,
            className="medium",
        )
    ]


def _together(found: Findings, model: Model) -> list[Component]:
    if model.size == 1:
        return []
    return [
        card(
            "What moves together",
            "Within one report, once the others are allowed for (partial correlations). A line does not say which acts on which.",
            network(
                "together", undirected_network(found.together, model), "Partial correlations within a report"
            ),
            keys(_LINES),
            node_key("together-key", model.variables),
            className="medium",
        )
    ]
