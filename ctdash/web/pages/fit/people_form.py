"""What is known beforehand: predictors that describe the persons, or a cohort for one person."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.fitting.engine.cohorts import cohort_units
from ctdash.model import InputError
from ctdash.model.numbers import counted
from ctdash.readers.cohorts import cohort_in
from ctdash.web.backend.cache import load_part
from ctdash.web.components.widgets import button, labelled, menu, message, upload
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import (
    choices_of,
    choosing,
    choosing_data,
    columns_of,
    parts_of,
    person_columns,
    takes_cohort,
    takes_predictors,
)
from ctdash.web.protocol.actions import action, uploaded_part
from ctdash.web.protocol.tab import Tab

_KINDS = {False: "as a number", True: "as groups"}


@action(errors_at="model")
def add_predictor(tab: Tab, value: str) -> Tab:
    return choosing_data(tab, predictors=(*_without(tab.view.of(FitView).choices.predictors, value), value))


@action(errors_at="model")
def remove_predictor(tab: Tab, name: str) -> Tab:
    choices = tab.view.of(FitView).choices
    return choosing_data(
        tab, predictors=_without(choices.predictors, name), categorical=_without(choices.categorical, name)
    )


@action(errors_at="model")
def set_predictor_kind(tab: Tab, name: str, value: bool) -> Tab:
    categorical = _without(tab.view.of(FitView).choices.categorical, name)
    if value:
        categorical += (name,)
    return choosing_data(tab, categorical=categorical)


@action(errors_at="cohort")
def open_cohort(tab: Tab, filename: str) -> Tab:
    try:
        return choosing(tab, cohort=cohort_in(load_part(uploaded_part())))
    except InputError as error:
        raise InputError(f"{filename} cannot be used. {error}") from None


@action(errors_at="cohort")
def remove_cohort(tab: Tab) -> Tab:
    return choosing(tab, cohort=None)


@action(errors_at="cohort")
def use_cohort_items(tab: Tab) -> Tab:
    return choosing_data(tab, variables=_cohort_items(tab) or tab.view.of(FitView).choices.variables)


def sections(tab: Tab) -> list[Any]:
    if takes_cohort(tab):
        return _cohort(tab)
    return _predictors(tab) if takes_predictors(tab) else []


def _predictors(tab: Tab) -> list[Any]:
    work, choices = tab.view.of(FitView), choices_of(tab)
    assert work.file and choices.id
    columns = {column.name: column for column in columns_of(work.file)[0]}
    split = work.split if work.mode == "split" else None
    taken = {*choices.predictors, *choices.variables, *choices.time, *choices.input_columns, split}
    free = {name: name for name in person_columns(work.file, choices.id, split) if name not in taken}
    lines: list[Component] = []
    for name in filter(columns.__contains__, choices.predictors):
        count, kind = len(columns[name].levels), set_predictor_kind(name=name)
        how: Any = html.Span(counted(count, "group") if count else "", className="caption")
        if columns[name].numeric and count != 2:
            how = menu(f"Use {name}", _KINDS, name in choices.categorical, kind)
        remove = button("×", remove_predictor(name=name), "quiet", f"Remove {name}")
        lines.append(html.Div([html.B(name), how, remove], className="step chosen-line"))
    if not free and not lines:
        return []
    adding = menu("Add a column", free, None, add_predictor(), id="add-predictor") if free else None
    hint = html.P("Something that describes a person, such as arm, diagnosis or age.", className="caption")
    return [labelled("Compare by", adding), *(lines or [hint])]


def _cohort(tab: Tab) -> list[Any]:
    cohort = tab.view.of(FitView).cohort
    if cohort is None:
        hint = "Optional. Start from what similar patients showed, so that a short diary says more."
        opener = upload("open-cohort", "Open a cohort…", open_cohort())
        return [labelled("Cohort", opener), html.P(hint, className="caption"), message("cohort")]
    line = [
        html.B(f"Cohort: {cohort.name}"),
        html.Span(counted(cohort.persons, "person"), className="caption"),
        button("×", remove_cohort(), "quiet", "Remove the cohort", id="remove-cohort"),
    ]
    return [html.Div(line, id="cohort", className="step chosen-line"), *_misfit(tab), message("cohort")]


def _misfit(tab: Tab) -> list[Component]:
    """Said before the fit, beside the cohort."""
    work = tab.view.of(FitView)
    assert work.cohort is not None
    try:
        series = parts_of(tab)[0]
    except InputError:
        return []  # The preview says why.
    try:
        cohort_units(work.cohort, series)
    except InputError as error:
        items = _cohort_items(tab)
        problem = html.P(str(error), id="cohort-problem", className="caveat")
        if items and set(items) != set(work.choices.variables):
            return [problem, button("Use the cohort’s items", use_cohort_items(), id="cohort-items")]
        return [problem]
    return []


def _cohort_items(tab: Tab) -> tuple[str, ...]:
    """As this file spells them; none unless it has them all."""
    work = tab.view.of(FitView)
    if not work.file or not work.cohort:
        return ()
    known = [*(column.name for column in columns_of(work.file)[0]), *dict(work.choices.merge)]
    spelled = {name.casefold(): name for name in known}
    items = tuple(spelled.get(name.casefold(), "") for name in work.cohort.variables)
    return items if all(items) else ()


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


ACTIONS = (add_predictor, remove_predictor, set_predictor_kind, open_cohort, remove_cohort, use_cohort_items)
