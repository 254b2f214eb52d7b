"""Each person of a pooled fit: their curve, their model, and the files about them."""

from typing import Annotated, Literal

from dash import html
from dash.development.base_component import Component
from pydantic import Field, NonNegativeInt

from ctdash.exports.model_file import cohort_json
from ctdash.exports.spreadsheets import table_csv
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.group import Group
from ctdash.model import InputError
from ctdash.model.numbers import counted
from ctdash.model.saved.cohort import NO_COHORT
from ctdash.results.fits.group import person_table
from ctdash.results.rounding import MISSING
from ctdash.web.components import members
from ctdash.web.components.estimates import named_variables
from ctdash.web.components.widgets import (
    button,
    card,
    folded,
    menu,
    message,
    paragraphs,
    table,
)
from ctdash.web.pages.fit.fits import finished_fit, own_model
from ctdash.web.pages.fit.group.targets import opening_with_goal
from ctdash.web.pages.fit.view import FitView
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.group import unusable_sentences

_COHORT = "A cohort holds only the group’s averages and spreads. Open it beside a new patient’s diary, as a head start."


@action(errors_at="persons")
def choose_person(
    tab: Tab, value: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1, max_length=1)]
) -> Tab:
    """`value` is [position], as a click on a curve sends it."""
    return tab.changing(FitView, person=value[0])


@action(errors_at="persons")
def show_persons_effect(tab: Tab, value: tuple[NonNegativeInt, NonNegativeInt]) -> Tab:
    return tab.changing(FitView, effect=value)


@action(errors_at="persons")
def open_person(tab: Tab, page: Literal["explore", "intervene"]) -> Tab:
    group = _group(tab)
    return opening_with_goal(tab, own_model(tab, group.persons[_chosen(tab, group)])).viewing(page=page)


@action(errors_at="persons")
def save_persons(tab: Tab) -> Download:
    return Download("persons.csv", table_csv(_group(tab).to_frame()))


@action(errors_at="persons")
def save_cohort(tab: Tab) -> Download:
    if (cohort := _group(tab).cohort) is None:
        raise InputError(NO_COHORT)
    return Download("cohort.json", cohort_json(cohort).encode())


def curves(tab: Tab, fit: Fit, group: Group) -> Component:
    names = [f"Person {id}" for id in group.persons]
    everyone = members.Members(fit.model, names, group.drifts, group.variation, "person", "persons")
    effect = tab.view.of(FitView).effect
    return members.cards(everyone, effect, show_persons_effect, _chosen(tab, group), choose_person())


def card_of(tab: Tab, fit: Fit, group: Group) -> Component:
    k = _chosen(tab, group)
    options = {(k,): f"{id} ({counted(int(group.rows[k]), 'report')})" for k, id in enumerate(group.persons)}
    choice = [
        menu("Person", options, (k,), choose_person(), id="person"),
        button("Explore", open_person(page="explore"), "primary", id="open-person"),
        button("Targets and report", open_person(page="intervene"), id="open-person-intervene"),
    ]
    files = [
        button("All persons (CSV)", save_persons(), id="save-persons"),
        button("Save as a cohort", save_cohort(), id="save-cohort", disabled=group.cohort is None),
    ]
    return card(
        "One person",
        "Choose here, or click a curve. Each has a model of their own, which borrows from the group.",
        html.Div(choice, className="tools"),
        _levels(group, k),
        message("persons"),
        html.Div(files, className="tools last"),
        html.P(_COHORT if group.cohort else NO_COHORT, className="caption"),
    )


def left_out(*fits: Fit) -> list[Component]:
    """Nothing if all were used."""
    lines, rows = [], []
    for fit in fits:
        prefix = f"{fit.model.name}: " if len(fits) > 1 else ""
        lines += [prefix + line for line in unusable_sentences(fit.unusable)]
        rows += [[prefix + id, f"has {reason}"] for id, reason in fit.unusable.items()]
    if not rows:
        return []
    everyone = folded(
        "All of them", table(["Person", "Why"], rows, className="words short"), id="all-left-out"
    )
    shown = html.Div(paragraphs(lines), id="left-out")
    return [card("Who could not be used", None, shown, everyone if len(rows) > 3 else None)]


def _levels(group: Group, person: int) -> Component:
    described = person_table(group, person)
    _, own, everyone = described.shown()
    rows = [
        [name, "not answered" if level.value == MISSING else level.value, average.value]
        for name, level, average in zip(
            named_variables(group.variables), own.cells, everyone.cells, strict=True
        )
    ]
    head = [described.title, own.heading, everyone.heading]
    return table(head, rows, id="person-levels", className="compact scrolling")


def _chosen(tab: Tab, group: Group) -> int:
    return tab.view.of(FitView).person % len(group.persons)


def _group(tab: Tab) -> Group:
    if (group := finished_fit(tab).group) is None:
        raise InputError("These persons have no models of their own. Fit the group, and each person in it.")
    return group


ACTIONS = (choose_person, show_persons_effect, open_person, save_persons, save_cohort)
