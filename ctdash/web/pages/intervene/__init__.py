"""Intervene: which target, how, when, and how sure."""

from dash import html
from dash.development.base_component import Component

from ctdash.exports.report import report_on
from ctdash.model import InputError
from ctdash.results.question import Question
from ctdash.web.components.uncertainty import takes_a_while
from ctdash.web.components.widgets import Panels, button, by_id, message, switch
from ctdash.web.pages.intervene import goal, levers, mediation, ranking, scenario_editor, scenarios
from ctdash.web.pages.intervene.view import InterveneView, Section
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab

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
    if takes_a_while(tab):
        return tab.viewing(dialog="making", making="report")
    page = report_on(tab.whole_model(), report_question(tab))
    return Download.of(tab, "-report.html", page.encode())


def report_question(tab: Tab) -> Question:
    return (mediation if _has_traced(tab) else goal).question(tab)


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
