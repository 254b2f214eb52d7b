"""Files that can take a while. A job makes them, behind a dialog with its progress and Cancel."""

from typing import Literal

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.comparison import compare
from ctdash.exports.paper.bundle import bundle
from ctdash.exports.spreadsheets import model_workbook, table_csv
from ctdash.model import InputError, Model
from ctdash.parallel import Progress
from ctdash.results.catalogue import table
from ctdash.results.question import Question
from ctdash.web.backend import jobs
from ctdash.web.backend.faults import for_page
from ctdash.web.components.dialog import dialog_box
from ctdash.web.components.files import File
from ctdash.web.components.widgets import Widget, paragraphs, progress
from ctdash.web.pages.explore.view import ExploreView
from ctdash.web.pages.intervene import report_file
from ctdash.web.pages.intervene.mediation import question
from ctdash.web.protocol.actions import Download, action, file_name
from ctdash.web.protocol.tab import Tab, whole_model

COMPARISON = "comparison"
_ON_THE_BUNDLE = (
    "It uses the time interval, the arrows and the goal that you chose on the pages.",
    "It holds no rows of data. Check the names in it before you publish.",
)


@action(errors_at="dialog")
def save_results(tab: Tab, value: str) -> Tab | Download:
    """`value` is "bundle", "workbook", or the key of a table."""
    return _file(tab, value).save(tab, value)


@action(errors_at="dialog")
def save_made(tab: Tab) -> Download:
    file = _file(tab, tab.view.making)
    if isinstance(content := file.job(), jobs.Running):
        raise InputError("The file is not ready yet.")
    return file.download(content)


@action(errors_at="dialog")
def stop_making(tab: Tab, then: Literal["save"] | None) -> Tab:
    jobs.cancel("file")
    return tab.viewing(dialog=then)


def dialog(tab: Tab) -> Component:
    file = _file(tab, tab.view.making)
    try:
        content = file.job()
    except InputError as error:
        return dialog_box(file.title, html.P(for_page(error), className="caveat"))
    if isinstance(content, jobs.Running):
        cancel = stop_making(then=None if tab.view.making == "report" else "save")
        waiting = [html.H2(file.title), html.P("Making the file…"), progress(content, cancel)]
        return Widget("Dialog", label=file.title, onClose=stop_making(then=None), children=waiting)
    return dialog_box(
        file.title,
        html.P("The file is ready."),
        *paragraphs(file.notes, "caption"),
        Widget("SaveAtOnce", id="save-again", label="Save it again", action=save_made()),
    )


def _file(tab: Tab, kind: str) -> File:
    model = jobs.Deferred(whole_model, (tab.model, tab.uncertainty))
    reference = tab.reference and jobs.Deferred(whole_model, (tab.reference, tab.reference_uncertainty))
    if kind == "bundle":
        arrows = tab.view.of(ExploreView).arrows
        if arrows == "clear" and tab.uncertainty is None and tab.model.drift_se is None:
            arrows = "strongest"  # As the page shows.
        # Its name leaves out the model's, which may be that of a patient's file.
        asked = (model, question(tab), tab.view.dt or None, arrows, tab.view.keep_names)
        return File("For a paper", "ctdash-paper.zip", bundle, asked, _ON_THE_BUNDLE, is_slow=True)
    if kind == "report":
        return report_file(tab)
    if kind == "workbook":
        return File("All tables", file_name(tab, ".xlsx"), model_workbook, (model, question(tab), reference))
    return File("One table", file_name(tab, f"-{kind}.csv"), _csv, (kind, model, question(tab), reference))


def _csv(
    key: str, model: Model, asked: Question, reference: Model | None, progress: Progress | None = None
) -> bytes:
    if key == COMPARISON and reference is not None:
        return table_csv(compare(reference, model, asked.dts, progress).to_frame())
    return table_csv(table(key, model, asked).to_frame())


ACTIONS = (save_results, save_made, stop_making)
