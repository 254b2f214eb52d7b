"""A meta-analysis: the models of several studies, pooled into one."""

from dataclasses import replace
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component
from pydantic import NonNegativeInt

from ctdash.analysis.bands import drift_intervals
from ctdash.exports.model_file import model_json
from ctdash.exports.spreadsheets import table_csv
from ctdash.figures.networks import ct_network
from ctdash.fitting.pooling.studies import PooledModels, pool_models
from ctdash.model import InputError, Model
from ctdash.model.numbers import counted
from ctdash.parallel import Progress
from ctdash.readers import read_bytes
from ctdash.results.fits.studies import drift_table
from ctdash.web.backend.cache import cached, keep_part, load_part
from ctdash.web.backend.faults import for_page
from ctdash.web.backend.jobs import Running, job
from ctdash.web.components import members
from ctdash.web.components.widgets import (
    Panels,
    box,
    button,
    by_id,
    card,
    folded,
    grid,
    message,
    network,
    node_key,
    paragraphs,
    upload,
)
from ctdash.web.pages.compare.view import MOST_STUDIES, CompareView
from ctdash.web.protocol.actions import Download, action, uploaded_part
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import DataFile
from ctdash.wording.effects import strongest_effect_sentence
from ctdash.wording.group import studies_answers

_WELCOME = (
    "Add the models of two or more separate samples with the same variables. Each needs draws or a covariance, "
    "as a saved fit has. The studies may have used different intervals."
)
_CHECK_FIRST = "Check it first: open it with “Open…” at the top, and then add it as the current model."


@action(errors_at="studies")
def show_pooling(tab: Tab, value: bool) -> Tab:
    return tab.changing(CompareView, pooling=value)


@action(errors_at="studies")
def add_study(tab: Tab, filename: str) -> Tab:
    return _adding(tab, DataFile(part=uploaded_part(), name=filename))


@action(errors_at="studies")
def add_current_study(tab: Tab) -> Tab:
    return _adding(tab, DataFile(part=keep_part(model_json(tab.whole_model()).encode()), name=tab.model.name))


@action(errors_at="studies")
def remove_study(tab: Tab, part: str) -> Tab:
    return tab.changing(CompareView, studies=[each for each in _files(tab) if each.part != part])


@action(errors_at="studies")
def show_studies_effect(tab: Tab, value: tuple[NonNegativeInt, NonNegativeInt]) -> Tab:
    return tab.changing(CompareView, effect=value)


@action(errors_at="studies")
def open_pooled(tab: Tab) -> Tab:
    return tab.opening(_finished(tab).model).viewing(page="explore")


@action(errors_at="studies")
def save_pooled(tab: Tab) -> Download:
    return Download("pooled.csv", table_csv(_finished(tab).to_frame()))


def panels(tab: Tab) -> Panels:
    return by_id(_form(tab), box("pooled", *_results(tab), className="page"))


def _form(tab: Tab) -> Component:
    lines: list[Any] = []
    for file in _files(tab):
        found = _model(file)
        remove = button("×", remove_study(part=file.part), "quiet", f"Remove {file.name}")
        about = "not used" if isinstance(found, str) else counted(found.size, "variable")
        line = [html.B(file.name), html.Span(about, className="caption"), remove]
        lines.append(html.Div(line, className="step chosen-line"))
        lines += paragraphs([found], "caveat") if isinstance(found, str) else []
    sources = [
        upload(
            "add-studies",
            "Add model files…",
            add_study(),
            multiple=True,
            zone="#pooled",
            className="" if lines else "primary",
        ),
        button("Add the current model", add_current_study(), id="add-current-study"),
    ]
    back = button("Compare two instead", show_pooling(value=False), id="stop-pooling")
    head = html.Div([html.H2("Studies"), back], className="card-head")
    return box(
        "studies", head, *lines, html.Div(sources, className="tools"), message("studies"), className="card"
    )


def _results(tab: Tab) -> list[Component]:
    try:
        found = _pooled(tab)
    except InputError as error:
        return [
            card("Pool several studies", None, html.P(for_page(error), id="pool-problem", className="lead"))
        ]
    if isinstance(found, Running):
        return [card("Pooling…", None)]
    model, intervals = found.model, drift_intervals(found.model)
    answers = studies_answers(found) | {"The typical study.": strongest_effect_sentence(model, intervals)}
    lines = [html.P([html.B(f"{head} "), text], className="lead") for head, text in answers.items()]
    answer = card(
        f"What these {len(found.studies)} studies show",
        None,
        html.Div(lines, id="pooled-answer", className="stack"),
        *paragraphs(model.caveats, "caveat"),
        folded("What was assumed and converted", *paragraphs(found.notes, "caption"), id="pooled-notes"),
        tools=[
            button("Explore it", open_pooled(), "primary", id="open-pooled"),
            button("Table (CSV)", save_pooled(), id="save-pooled"),
        ],
    )
    drift = drift_table(model)
    pair = [
        card(
            "The pooled network",
            "Direct effects, from moment to moment. Pale arrows could be zero.",
            network("pooled-network", ct_network(model, intervals=intervals), "The pooled network"),
            node_key("pooled-key", model.variables),
            className="medium",
        ),
        card(
            drift.title,
            drift.caption,
            grid("pooled-grid", model.variables, model.drift, intervals=intervals),
        ),
    ]
    names, drifts = [each.name for each in found.studies], np.array([each.drift for each in found.studies])
    studies = members.Members(model, names, drifts, found.variation, "study", "studies")
    effect = tab.view.of(CompareView).effect
    return [
        answer,
        html.Div(pair, className="columns wide"),
        members.cards(studies, effect, show_studies_effect),
    ]


def _adding(tab: Tab, file: DataFile) -> Tab:
    """A file that cannot be used is listed too, with the reason, so that it is not lost among several."""
    files = [each for each in _files(tab) if each.part != file.part]
    if len(files) == MOST_STUDIES:
        raise InputError(
            f"The page pools at most {MOST_STUDIES} models. For more, use the command “ctdash pool”."
        )
    return tab.changing(CompareView, studies=[*files, file])


def _files(tab: Tab) -> tuple[DataFile, ...]:
    return tab.view.of(CompareView).studies


def _model(file: DataFile) -> Model | str:
    """Or why it cannot be used."""
    try:
        return cached(_read, file)
    except InputError as error:
        return for_page(error)


def _read(file: DataFile) -> Model:
    reading = read_bytes(load_part(file.part), file.name)
    # A direction or a sheet is never guessed.
    if not (reading.model or reading.is_drift) or len(reading.sheets) > 1:
        raise InputError(_CHECK_FIRST)
    model = reading.to_model()
    if model.draws is None and model.covariance is None:
        raise InputError("It has no draws or covariance of its estimates, so its weight is not known.")
    return model


def _models(tab: Tab) -> list[Model]:
    usable = [(file, model) for file in _files(tab) if isinstance(model := _model(file), Model)]
    if len({model.name for _, model in usable}) == len(usable):
        return [model for _, model in usable]
    return [replace(model, name=file.name[:60] or model.name) for file, model in usable]


def _pooled(tab: Tab) -> PooledModels | Running:
    if len(models := _models(tab)) < 2:
        raise InputError(_WELCOME)
    return job("pool", _pool, models)


def _pool(models: list[Model], progress: Progress) -> PooledModels:
    return pool_models(models)


def _finished(tab: Tab) -> PooledModels:
    if isinstance(found := _pooled(tab), Running):
        raise InputError("The models are not pooled yet.")
    return found


ACTIONS = (
    show_pooling,
    add_study,
    add_current_study,
    remove_study,
    show_studies_effect,
    open_pooled,
    save_pooled,
)
