"""Opening a file. A preview shows what was read before it replaces the model."""

from dataclasses import replace
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from ctdash.model import InputError, Model
from ctdash.model.numbers import listed, plural, to_number
from ctdash.model.time_units import SECONDS_IN, parse_duration, readable_unit, unit_name
from ctdash.readers import Reading, read_bytes
from ctdash.web.backend.cache import cached, keep_part, load_part
from ctdash.web.components.dialog import dialog_box, option, show_dialog
from ctdash.web.components.widgets import Widget, button, field, grid, labelled, menu, paragraphs, switch
from ctdash.web.protocol.actions import action, uploaded_part
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import Preview, Role
from ctdash.wording.effects import strongest_effect_sentence

_LONGEST_EDITED = 200_000  # Characters. The box's text travels with every request.


@action()
def open_file(tab: Tab, filename: str, role: Role = "model") -> Tab:
    """What is pasted on the page comes as a file without a name."""
    content = load_part(uploaded_part())
    if not filename and role == "model":
        return previewing_text(tab, content.decode(errors="replace"))
    try:
        return previewing(tab, content, filename, role)
    except InputError as error:
        raise InputError(f"{filename or 'What you pasted'} cannot be opened. {error}") from None


@action(errors_at="dialog")
def open_text(tab: Tab, value: str) -> Tab:
    if not value.strip():
        raise InputError("The box is empty. Paste a table into it, or choose a file.")
    return previewing_text(tab, value)


@action(errors_at="dialog")
def set_preview_sheet(tab: Tab, value: str) -> Tab:
    preview = tab.view.preview
    return tab if preview is None else _asking(tab, preview.model_copy(update={"sheet": value}))


@action(errors_at="dialog")
def set_preview_direction(tab: Tab, value: bool) -> Tab:
    return _answering(tab, transpose=value)


@action(errors_at="dialog")
def set_preview_kind(tab: Tab, value: Literal["drift", "lagged"]) -> Tab:
    return _answering(tab, kind=value)


@action(errors_at="dialog")
def set_preview_interval(tab: Tab, value: str) -> Tab:
    preview = tab.view.preview
    unit = (preview.time_unit if preview else None) or readable_unit(value, "The interval")
    if parse_duration(value, "The interval", unit) <= 0:
        raise InputError("The interval must be above 0: it is the time between two measurements.")
    return _answering(tab, interval=value.strip(), time_unit=unit)


@action(errors_at="dialog")
def set_preview_unit(tab: Tab, value: str) -> Tab:
    interval = tab.view.preview.interval if tab.view.preview else ""
    return _answering(tab, time_unit=value or readable_unit(interval, "The interval", "hours"))


@action(errors_at="dialog")
def accept_preview(tab: Tab) -> Tab:
    preview = tab.view.preview
    if preview is None:
        return tab
    return (tab.opening if preview.role == "model" else tab.comparing)(_model(preview))


def previewing(tab: Tab, content: bytes, filename: str, role: Role = "model") -> Tab:
    return _asking(tab, Preview(part=keep_part(content), filename=filename, role=role))


def previewing_text(tab: Tab, text: str) -> Tab:
    """Text that is refused goes to the box of Open…, where it can be corrected."""
    if len(text) > _LONGEST_EDITED:
        return previewing(tab.viewing(pasted=""), text.encode(), "")
    kept = tab.viewing(pasted=text)
    return (
        kept.viewing(dialog="open", preview=None)
        if cached(_fault, text)
        else previewing(kept, text.encode(), "")
    )


def paste_dialog(tab: Tab) -> Component:
    text = tab.view.pasted
    return dialog_box(
        "Open a model",
        option(
            Widget("Chooser", id="choose-file", label="Choose a file…", upload="open"),
            "A matrix, another tool’s results or a saved model. Diaries open on the Fit page.",
        ),
        Widget(
            "TextBox",
            id="pasted",
            label="Or paste a table from an article, a spreadsheet or R",
            value=text,
            fault=text and cached(_fault, text),
            action=open_text(),
        ),
        confirm=html.Button("Read the table", id="read-pasted", form="pasted-form", className="primary"),
    )


def _fault(text: str) -> str:
    try:
        _as_read(read_bytes(text.encode()))
    except InputError as error:
        return str(error)
    return ""


def _as_read(reading: Reading) -> Model:
    return reading.model or replace(reading, direction_doubt="").to_model(drift=True)


def dialog(tab: Tab) -> Component:
    preview = tab.view.preview
    assert preview is not None
    reading = _reading(preview)
    as_read = _as_read(reading)
    try:
        model = _model(preview)
        sentence = strongest_effect_sentence(model)
        if preview.kind == "lagged":
            sentence = f"The lagged effects above convert to a drift matrix. {sentence}"
        verdict: list[Component] = [html.P(sentence, id="preview-sentence", className="lead")]
        verdict += paragraphs(model.caveats, "caveat")
    except InputError as error:
        model = None
        verdict = [html.P(str(error), id="preview-question", className="caveat lead")]
    sheets = {sheet: sheet for sheet in reading.sheets}
    accept = "Use this model" if preview.role == "model" else "Compare with this model"
    return dialog_box(
        f"Check {preview.filename or 'your matrix'} before you use it",
        html.P(_contents(reading, as_read), id="preview-contents", className="caption"),
        html.Div(button("Correct the text…", show_dialog(value="open"), id="correct-text"))
        if tab.view.pasted and not preview.filename
        else None,
        labelled("Sheet", menu("Sheet", sheets, reading.sheet, set_preview_sheet(), id="preview-sheet"))
        if len(sheets) > 1
        else None,
        grid("preview-grid", as_read.variables, as_read.drift),
        html.Div(verdict, className="stack"),
        *(_controls(preview) if reading.model is None else []),
        confirm=button(accept, accept_preview(), "primary", id="accept", disabled=model is None),
    )


def _contents(reading: Reading, model: Model) -> str:
    extras = {
        "standard errors": model.drift_se,
        "a diffusion": model.diffusion,
        "a residual covariance": reading.residual,
        "the covariance of the estimates": model.covariance,
        f"{0 if model.draws is None else len(model.draws):,} draws": model.draws,
    }
    found = listed(
        [
            f"{model.size} {plural('variable', model.size)}",
            *(words for words, value in extras.items() if value is not None),
        ]
    )
    return f"Read as {reading.format}, with {found}. {reading.block}".strip()


def _asking(tab: Tab, preview: Preview) -> Tab:
    """Start from what the file itself says; ask only what it leaves in doubt."""
    reading = _as_in_file(preview)
    answers: dict[str, Any] = {
        "kind": "lagged" if reading.is_lagged else None if reading.looks_lagged else "drift",
        "transpose": None if reading.direction_doubt else bool(reading.rows_are_predictors),
    }
    answers["time_unit"] = reading.time_unit or preview.time_unit
    return tab.viewing(preview=preview.model_copy(update=answers), dialog=None)


def _controls(preview: Preview) -> list[Component]:
    reading = _as_in_file(preview)
    label = "The file’s rows are"
    directions = {False: "outcomes (ctsem, OpenMx)", True: "causes (qgraph)"}
    is_stated = reading.rows_are_predictors is not None or reading.is_drift or "edge" in reading.format
    if is_stated and not reading.direction_doubt:
        stated = bool(reading.rows_are_predictors)
        label = "Direction"
        directions = {stated: "as the file states", not stated: "reversed"}
    kinds = {"drift": "a drift matrix", "lagged": "lagged (VAR) effects"}
    units = {"": "not stated"} | {unit: unit for unit in SECONDS_IN}
    interval = [
        field(
            "Interval",
            preview.interval,
            set_preview_interval(),
            id="preview-interval",
            placeholder="e.g. 90 min",
        ),
        None if preview.interval and to_number(preview.interval) is None else unit_name(preview.time_unit),
    ]
    controls = [
        labelled(label, switch("Direction", directions, preview.transpose, set_preview_direction())),
        labelled("The numbers are", switch("Kind of matrix", kinds, preview.kind, set_preview_kind())),
    ]
    if preview.kind == "lagged":
        controls.append(labelled("Measured every", *interval))
    unit_menu = menu("Time unit", units, preview.time_unit or "", set_preview_unit(), id="preview-unit")
    return [*controls, labelled("Time unit", unit_menu)]


def _answering(tab: Tab, **answers: Any) -> Tab:
    preview = tab.view.preview
    return tab.viewing(preview=preview and {**dict(preview), **answers})


def _reading(preview: Preview) -> Reading:
    """In the direction that the user chose."""
    return replace(_as_in_file(preview), rows_are_predictors=preview.transpose, direction_doubt="")


def _as_in_file(preview: Preview) -> Reading:
    return cached(_read_part, preview.part, preview.filename, preview.sheet)


def _read_part(part: str, filename: str, sheet: str | None) -> Reading:
    return read_bytes(load_part(part), filename, sheet)


def _model(preview: Preview) -> Model:
    if preview.transpose is None:
        raise InputError(f"{_as_in_file(preview).direction_doubt} Choose below what the rows are.")
    if preview.kind is None:
        raise InputError(
            "These numbers look like lagged (VAR) effects, not like a drift matrix. Choose below which they are."
        )
    if preview.kind == "lagged" and not preview.interval:
        raise InputError("Type the time between two measurements below.")
    lagged = preview.interval if preview.kind == "lagged" else None
    reading = _reading(preview)
    return reading.model or reading.to_model(lagged, lagged is None, time_unit=preview.time_unit)


ACTIONS = (
    open_file,
    open_text,
    set_preview_direction,
    set_preview_kind,
    set_preview_interval,
    set_preview_unit,
    accept_preview,
    set_preview_sheet,
)
