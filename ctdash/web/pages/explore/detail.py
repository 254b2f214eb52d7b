"""What the selected effect or variable means."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import Band, effect_bands
from ctdash.analysis.effects import PathEffects, effects, strongest_pair
from ctdash.analysis.interventions import press_response, pulse_response, scenario_bands, summary_bands
from ctdash.analysis.landmarks import landmarks
from ctdash.figures.charts import noted
from ctdash.figures.curves import variable_figure
from ctdash.model import InputError, Model, TooLargeError
from ctdash.model.scales import state_unit
from ctdash.model.scenario import Press, Pulse
from ctdash.web.backend.cache import cached_if_large
from ctdash.web.components.effect_tiles import effect_sentence, effect_tiles
from ctdash.web.components.selection import select
from ctdash.web.components.uncertainty import cell_intervals, from_draws
from ctdash.web.components.widgets import box, button, chart, message
from ctdash.web.pages.explore import inputs
from ctdash.web.protocol.frames import Frames
from ctdash.web.protocol.tab import Tab
from ctdash.wording.effects import drift_sentence, in_units, landmark_sentence, one_unit, press_sentence

_HINT = "Select a cell, an arrow or a curve for its effect, or a node to see what pushing or holding it does."


def panel(tab: Tab, times: Frames, split: PathEffects | None) -> Component:
    model, selection = tab.model, tab.view.selection
    if (position := inputs.chosen(tab)) is not None:
        head, *rest = inputs.detail(tab, times, position)
        return box("detail", head, message("selection"), *rest, className="card detail")
    title = " → ".join(model.variables[k] for k in selection) or "Look closer"
    cause, outcome = strongest_pair(model.drift)
    if split:
        body = _effect(tab, times, split, *selection)
    elif selection:
        responses = [_response(tab, times, selection[0], kind) for kind in ("pulse", "press")]
        body = [html.Div(responses[: model.size], className="responses")]
    elif cause != outcome and model.drift[outcome, cause]:
        title += f": {model.variables[cause]} → {model.variables[outcome]}"
        hint = html.P(f"This is the strongest direct effect. {_HINT}", className="caption")
        body = [*_effect(tab, times, effects(model, times.dts, cause, outcome), cause, outcome), hint]
    else:
        body = [html.P(_HINT, className="hint")]
    clear = button("Clear", select(value=[]), "quiet", "Clear the selection") if selection else None
    head = html.Div([html.H2(title), clear], className="card-head")
    return box("detail", head, message("selection"), *body, className="card detail")


def _effect(tab: Tab, times: Frames, split: PathEffects, cause: int, outcome: int) -> list[Any]:
    model = tab.model
    bands = from_draws(tab, effect_bands, times.dts, cause, outcome)
    # The effects of one cause are the changes after a pulse on it.
    pulsed = from_draws(tab, summary_bands, Pulse(model.variables[cause], 1), times.end)
    peak_times = pulsed.peak_time[outcome] if pulsed else None
    curve = bands.total if bands else None
    meanings = ("the discrete-time arrow", "with all other variables held", "through the other variables")
    return [
        effect_sentence(model, split, bands),
        effect_tiles(model, split, bands, meanings),
        html.P(
            [html.B("From moment to moment: "), drift_sentence(model, cause, outcome, cell_intervals(tab))]
        ),
        html.P(
            cached_if_large(
                model.size, _landmarks_in_words, model, times.end, cause, outcome, peak_times, curve
            )
        ),
    ]


def _landmarks_in_words(
    model: Model, end: float, cause: int, outcome: int, times: Band | None, curve: Band | None
) -> str:
    try:
        return landmark_sentence(
            model, landmarks(model, end, [(cause, outcome)]).of(cause, outcome), end, times, curve
        )
    except InputError as error:
        return str(error)


def _response(tab: Tab, times: Frames, variable: int, kind: str) -> Component:
    model = tab.model
    held = kind == "press"
    bands = from_draws(
        tab, scenario_bands, times.dts, (Press if held else Pulse)(model.variables[variable], 1)
    )
    meaning = f"raised by {one_unit(model)} " + (
        "and held. The others follow." if held else "once, then left alone."
    )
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
        in_units("Change", model),
        x_title="Time",
        omitted=[variable] if held else [],
        band=bands.state if bands else None,
    )
    figure = noted(figure, f"{model.variables[variable]} is {meaning}")
    drawn = chart(f"{kind}-curves", figure, f"The variables after a {kind}", cursor=True, on_select=select())
    return html.Div(
        [
            title,
            drawn,
            html.P(
                f"{press_sentence(response, variable, state_unit(model))} {note}" if held else note,
                className="caption",
            ),
        ]
    )
