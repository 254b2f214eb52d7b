"""Opening a file. A preview shows what was read before it replaces the model."""

from typing import Any, Literal

from dash import html
from dash.development.base_component import Component
from flask import g

from ctdash.model import InputError, Model
from ctdash.model.numbers import parse_number
from ctdash.model.time_units import SECONDS_IN, unit_name
from ctdash.readers import Reading, read_bytes
from ctdash.web.actions import action
from ctdash.web.cache import cached, keep_part, load_part
from ctdash.web.drift_grid import grid
from ctdash.web.tab import Tab
from ctdash.web.view import Preview
from ctdash.web.widgets import Widget, box, button, exact, field, labelled, menu, message, switch
from ctdash.wording.effects import strongest_effect_sentence


@action(errors_at="page")
def open_file(tab: Tab, filename: str) -> Tab:
    return previewing(tab, load_part(g.sent_parts[0]), filename)


@action(errors_at="preview")
def set_preview_direction(tab: Tab, value: bool) -> Tab:
    return _answering(tab, transpose=value)


@action(errors_at="preview")
def set_preview_kind(tab: Tab, value: Literal["drift", "lagged"]) -> Tab:
    return _answering(tab, kind=value)


@action(errors_at="preview")
def set_preview_interval(tab: Tab, value: str) -> Tab:
    interval = parse_number(value, "The interval")
    if interval <= 0:
        raise InputError("The interval must be above 0: it is the time between two measurements.")
    return _answering(tab, interval=interval)


@action(errors_at="preview")
def set_preview_unit(tab: Tab, value: str) -> Tab:
    return _answering(tab, time_unit=value or None)


@action(errors_at="preview")
def accept_preview(tab: Tab) -> Tab:
    return tab if tab.view.preview is None else Tab.open(_model(tab.view.preview), tab.view.page)


@action(errors_at="preview")
def close_preview(tab: Tab) -> Tab:
    return tab.viewing(preview=None)


def previewing(tab: Tab, content: bytes, filename: str) -> Tab:
    preview = Preview(part=keep_part(content), filename=filename)
    kind = None if _reading(preview).looks_lagged else "drift"
    return tab.viewing(preview=preview.model_copy(update={"kind": kind}))


def panel(tab: Tab) -> Component:
    preview = tab.view.preview
    if preview is None:
        return box("dialog")
    as_read = _reading(preview).to_model(drift=True, transpose=preview.transpose)
    try:
        model = _model(preview)
        verdict = [html.P(strongest_effect_sentence(model), id="preview-sentence", className="lead")]
        verdict += [html.P(caveat, className="caveat") for caveat in model.caveats]
    except InputError as error:
        model, verdict = None, [html.P(str(error), id="preview-question", className="caveat lead")]
    body = [
        html.H2(f"Check {preview.filename or 'your matrix'} before you use it"),
        grid("preview-grid", as_read.variables, as_read.drift),
        html.Div(verdict, className="stack"),
        *_controls(preview),
        message("preview"),
        html.Div(
            [
                button("Cancel", close_preview()),
                button("Use this model", accept_preview(), "primary", id="accept", disabled=model is None),
            ],
            className="buttons",
        ),
    ]
    return box("dialog", Widget("Dialog", label="Preview", onClose=close_preview(), children=body))


def _controls(preview: Preview) -> list[Component]:
    directions = {False: "outcomes (ctsem, OpenMx)", True: "causes (qgraph)"}
    kinds = {"drift": "a drift matrix", "lagged": "lagged (VAR) effects"}
    units = {"": "not stated"} | {unit: unit for unit in SECONDS_IN}
    interval = [
        "measured every",
        field("Interval", exact(preview.interval), set_preview_interval(), "number", id="preview-interval"),
        unit_name(preview.time_unit),
    ]
    return [
        labelled(
            "The file’s rows are", switch("Direction", directions, preview.transpose, set_preview_direction())
        ),
        labelled(
            "The numbers are",
            switch("Kind of matrix", kinds, preview.kind, set_preview_kind()),
            *(interval if preview.kind == "lagged" else []),
        ),
        labelled(
            "Time unit",
            menu("Time unit", units, preview.time_unit or "", set_preview_unit(), id="preview-unit"),
        ),
    ]


def _answering(tab: Tab, **answers: Any) -> Tab:
    preview = tab.view.preview
    return tab.viewing(preview=preview and {**dict(preview), **answers})


def _reading(preview: Preview) -> Reading:
    return cached(_read_part, preview.part, preview.filename)


def _read_part(part: str, filename: str) -> Reading:
    return read_bytes(load_part(part), filename)


def _model(preview: Preview) -> Model:
    if preview.kind is None:
        raise InputError(
            "These numbers look like lagged (VAR) effects, not like a drift matrix. Choose below which they are."
        )
    if preview.kind == "lagged" and preview.interval is None:
        raise InputError("Type the time between two measurements below.")
    lagged = preview.interval if preview.kind == "lagged" else None
    return _reading(preview).to_model(lagged, lagged is None, preview.transpose, preview.time_unit)


ACTIONS = (
    open_file,
    set_preview_direction,
    set_preview_kind,
    set_preview_interval,
    set_preview_unit,
    accept_preview,
    close_preview,
)
