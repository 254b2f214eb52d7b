"""The Save dialog: files for the user's own records, and those to share."""

from dash import html
from dash.development.base_component import Component

from ctdash.exports.matrix import matrix_csv
from ctdash.exports.model_file import model_json
from ctdash.exports.script import python_script
from ctdash.results.catalogue import results_of
from ctdash.web.components.dialog import dialog_box, option, show_dialog
from ctdash.web.components.widgets import Widget, button, menu
from ctdash.web.dialogs import sharing
from ctdash.web.dialogs.making import COMPARISON, save_results
from ctdash.web.pages.intervene.mediation import question
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab


@action(errors_at="dialog")
def save_model(tab: Tab) -> Download:
    return Download.of(tab, ".json", model_json(tab.whole_model()).encode())


@action(errors_at="dialog")
def save_matrix(tab: Tab) -> Download:
    return Download.of(tab, ".csv", matrix_csv(tab.model).encode("utf-8-sig"))


@action(errors_at="dialog")
def save_script(tab: Tab) -> Download:
    script = python_script(tab.whole_model(), question(tab), tab.whole_reference(), tab.view.keep_names)
    return Download("ctdash-script.py", script.encode())


def dialog(tab: Tab) -> Component:
    return dialog_box(
        "Save or share",
        html.H3("For your own records"),
        option(
            button("Model file", save_model(), "primary", id="save-model"),
            f"All of “{tab.model.name}”, with its dates and scenarios. ctdash opens it again.",
        ),
        option(
            button("Drift matrix (CSV)", save_matrix(), id="save-matrix"), "Only the matrix and its names."
        ),
        option(
            button("All tables (Excel)", save_results(value="workbook"), id="save-workbook"),
            "One sheet for each table, with intervals where the model has them.",
        ),
        option(
            menu("One table (CSV)", _titles(tab), None, save_results(), id="save-table"),
            "Tidy: one row for each value.",
        ),
        html.P("To save a chart or a network, point at it and choose SVG, PDF or PNG.", className="caption"),
        html.H3("To share"),
        option(
            button("Model to share", sharing.save_shared_model(), id="save-shared"),
            "The same numbers, as a model file for a colleague or an archive.",
        ),
        option(
            button("Link…", show_dialog(value="link"), id="share"),
            "Opens this model and this view. On Learn, it opens the lesson.",
        ),
        option(
            button("For a paper (zip)", save_results(value="bundle"), id="save-bundle"),
            "Figures, tables for Word and LaTeX, a methods paragraph and a script.",
        ),
        option(
            button("Python script", save_script(), id="save-script"), "Reproduces the numbers that you see."
        ),
        *sharing.what_is_shared(tab),
        html.H3("Your data"),
        option(
            Widget("Forget"),
            "Removes this tab's model, files and results, here and from the server, at once.",
        ),
    )


def _titles(tab: Tab) -> dict[str, str]:
    titles = {result.key: result.title for result in results_of(tab.model, question(tab))}
    return titles if tab.reference is None else {**titles, COMPARISON: "Comparison"}


ACTIONS = (save_model, save_matrix, save_script, *sharing.ACTIONS)
