"""What the data do show, whether or not they show links."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ctdash.figures.findings import course_figure, rhythm_figure, together_network
from ctdash.fitting.findings import Findings
from ctdash.model import Model
from ctdash.model.series import Series
from ctdash.web.widgets import box, card, chart, legend, named, network, table
from ctdash.wording.findings import (
    KEY,
    findings_columns,
    findings_sentences,
    rhythm_caption,
    together_sentence,
)


def cards(
    found: Findings, model: Model, series: Series, tools: Sequence[Component | None]
) -> list[Component]:
    unit = series.time_unit
    columns = findings_columns(found, unit)
    rows = [
        [named(name, k), *(cells[k] for cells in columns.values())] for k, name in enumerate(found.variables)
    ]
    courses = [
        html.Div(
            [named(name, k), chart(f"course-{k}", course_figure(found, series, k), f"The course of {name}")]
        )
        for k, name in enumerate(found.variables)
    ]
    pair = []
    if found.day:
        pair.append(
            card(
                "Daily rhythm",
                rhythm_caption(found, series),
                chart("rhythm", rhythm_figure(found, series), "The daily rhythm"),
                legend("rhythm-legend", found.variables),
                className="medium",
            )
        )
    if model.size > 1:
        keys = {"raises": "together", "lowers": "opposite", "doubtful": "pale: could be zero"}
        pair.append(
            card(
                "What moves together",
                together_sentence(found),
                network("together", together_network(found, model), "Partial correlations within a report"),
                html.Div(
                    [html.Span(text, className=f"key {look}") for look, text in keys.items()],
                    className="legend",
                ),
                className="medium",
            )
        )
    return [
        card(
            "What these data show" + " of the typical person" * (len(series.persons) > 1),
            None,
            html.P(" ".join(findings_sentences(found, unit)), id="findings-lead", className="lead"),
            table(["", *columns], rows, id="findings", className="words compact"),
            html.P(KEY, className="caption"),
            tools=tools,
        ),
        card(
            "Level over time",
            "Dots are the reports. The line is the level around which they move, with its 95% band.",
            box("courses", *courses, className="courses"),
        ),
        *[html.Div(pair, className="columns")] * bool(pair),
    ]
