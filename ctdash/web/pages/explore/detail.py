"""What the selected effect or variable means."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.effects import effects
from ctdash.analysis.interventions import press_response, pulse_response
from ctdash.analysis.landmarks import landmarks
from ctdash.figures.curves import variable_figure
from ctdash.model import InputError, Model, TooLargeError
from ctdash.web.cache import cached
from ctdash.web.selection import select
from ctdash.web.tab import Tab
from ctdash.web.timeline import Timeline
from ctdash.web.widgets import at_dt, box, button, chart, message
from ctdash.wording.effects import drift_sentence, lagged_sentence, landmark_sentence, press_sentence

_HINTS = (
    "Select a cell, an arrow or a curve to see what that effect means, and how much of it is direct.",
    "Select a node to see what pushing it once, or holding it, does over time.",
    "Drop your own matrix anywhere on the page to open it.",
)


def panel(tab: Tab, times: Timeline) -> Component:
    model, selection = tab.model, tab.view.selection
    title = " → ".join(model.variables[k] for k in selection) or "Look closer"
    if len(selection) == 2:
        body = _effect(model, times, *selection)
    elif selection:
        responses = [_response(model, times, selection[0], kind) for kind in ("pulse", "press")]
        body = [html.Div(responses[: model.size], className="responses")]
    else:
        body = [html.P(hint, className="hint") for hint in _HINTS]
    clear = button("Clear", select(value=[]), "quiet", "Clear the selection") if selection else None
    head = html.Div([html.H2(title), clear], className="card-head")
    return box("detail", head, message("selection"), *body, className="card detail")


def _effect(model: Model, times: Timeline, cause: int, outcome: int) -> list[Any]:
    split = effects(model, times.dts, cause, outcome)
    sentences = [
        lagged_sentence(model, cause, outcome, dt, total)
        for dt, total in zip(times.dts.tolist(), split.total.tolist(), strict=True)
    ]
    parts = (
        ("total", split.total, "what the discrete-time arrow shows"),
        ("direct", split.direct, "with all other variables held"),
        ("indirect", split.indirect, "through the other variables"),
    )
    tiles = [
        html.Div(
            [
                html.Span(part.title(), className=f"key {part}"),
                at_dt(times.dts, values, id=f"effect-{part}"),
                html.Small(meaning),
            ],
            className="tile",
        )
        for part, values, meaning in parts
    ]
    return [
        html.P(at_dt(times.dts, sentences, id="effect-sentence"), className="lead"),
        html.Div(tiles, className="tiles"),
        html.P([html.B("From moment to moment: "), drift_sentence(model, cause, outcome)]),
        html.P(cached(_landmarks_in_words, model, times.end, cause, outcome)),
    ]


def _landmarks_in_words(model: Model, end: float, cause: int, outcome: int) -> str:
    try:
        return landmark_sentence(
            landmarks(model, end, [(cause, outcome)]).of(cause, outcome), model.time_unit
        )
    except InputError as error:
        return str(error)


def _response(model: Model, times: Timeline, variable: int, kind: str) -> Component:
    held = kind == "press"
    meaning = "raised by 1 and held. The others follow." if held else "raised by 1 once, then left alone."
    title = html.P([html.B(f"{kind.title()}: "), meaning])
    try:
        response = (press_response if held else pulse_response)(model, times.dts, variable)
    except TooLargeError:
        return html.Div(
            [title, html.P("The system then grows too fast to draw over this range.", className="caveat")]
        )
    figure, note = variable_figure(
        model.variables,
        times.dts,
        response.state,
        model.time_unit,
        "Change",
        x_title="Time",
        omitted=[variable] * held,
    )
    drawn = chart(f"{kind}-curves", figure, f"The variables after a {kind}", cursor=True, on_select=select())
    return html.Div(
        [
            title,
            drawn,
            html.P(f"{press_sentence(response, variable)} {note}" if held else note, className="caption"),
        ]
    )
