"""Intervene: which target, how, when, and how sure."""

from dash import html
from dash.development.base_component import Component

from ctdash.exports.report import report_on
from ctdash.model import InputError
from ctdash.web.backend import jobs
from ctdash.web.components.files import File
from ctdash.web.components.widgets import Panels, button, by_id, message, switch
from ctdash.web.pages.intervene import goal, levers, mediation, ranking, scenario_editor, scenarios
from ctdash.web.pages.intervene.view import InterveneView, Section
from ctdash.web.protocol.actions import Download, action, file_name
from ctdash.web.protocol.tab import Tab, whole_model

_SECTIONS = {"targets": ranking, "scenarios": scenarios, "mediation": mediation}
_TITLES = {"targets": "What to work on", "scenarios": "Try a scenario", "mediation": "Trace a path"}


@action()
def show_section(tab: Tab, value: Section) -> Tab:
    return tab.changing(InterveneView, section=value, traced=_has_traced(tab))


@action(errors_at="report")
def save_report(tab: Tab) -> Tab | Download:
    if not goal.is_confirmed(tab.model):
        raise InputError(
            "The report ranks the targets. First confirm what higher means, under “What to work on”."
        )
    return report_file(tab).save(tab, "report")


def report_file(tab: Tab) -> File:
    model = jobs.Deferred(whole_model, (tab.model, tab.uncertainty))
    question = mediation.question(tab) if _has_traced(tab) else goal.question(tab)
    return File("The report", file_name(tab, "-report.html"), report_on, (model, question))


def panels(tab: Tab) -> Panels:
    sections = switch("Section", _TITLES, tab.view.of(InterveneView).section, show_section(), id="sections")
    return by_id(sections, *_SECTIONS[tab.view.of(InterveneView).section].panels(tab))


def layout(tab: Tab, panels: Panels) -> Component:
    bar = html.Div(
        [panels["sections"], button("Printable report", save_report(), id="report")], className="card-head"
    )
    return html.Div(
        [bar, message("report"), _SECTIONS[tab.view.of(InterveneView).section].layout(panels)],
        className="page",
    )


def _has_traced(tab: Tab) -> bool:
    view = tab.view.of(InterveneView)
    return view.traced or view.section == "mediation"


ACTIONS = (
    show_section,
    save_report,
    *goal.ACTIONS,
    *ranking.ACTIONS,
    *levers.ACTIONS,
    *scenario_editor.ACTIONS,
    *scenarios.ACTIONS,
    *mediation.ACTIONS,
)
