"""Several fits, one for each person or group. Any of them opens, and two open in Compare."""

from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from ctdash.exports.spreadsheets import table_csv
from ctdash.fitting.result import Fit
from ctdash.model import InputError
from ctdash.results.fits.several import gist, only_says_little
from ctdash.web.backend.jobs import Running
from ctdash.web.components.widgets import Widget, button, card, menu, message, progress, table
from ctdash.web.pages.fit.fits import finished_fits, several_fits
from ctdash.web.pages.fit.group import contrasts
from ctdash.web.pages.fit.group.persons import left_out
from ctdash.web.pages.fit.handing_over import opening_fit
from ctdash.web.pages.fit.influences import answers
from ctdash.web.pages.fit.model_form import cancel_fit
from ctdash.web.pages.fit.result import LEVELS, SAYS_LITTLE, failure
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import inputs_problem, parts_of
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab


@action(errors_at="result")
def open_one_fit(tab: Tab, name: str) -> Tab:
    fit = finished_fits(tab).fits.get(name)
    return tab if fit is None else opening_fit(tab, fit.model).viewing(page="explore")


@action(errors_at="result")
def choose_compared(tab: Tab, position: Literal[0, 1], value: int) -> Tab:
    pair = list(tab.view.of(FitView).pair)
    pair[position] = value
    return tab.changing(FitView, pair=pair)


@action(errors_at="result")
def compare_fits(tab: Tab) -> Tab:
    fits = list(finished_fits(tab).fits.values())
    first, second = (fits[k % len(fits)].model for k in tab.view.of(FitView).pair)
    return contrasts.comparing(tab, first, second)


@action(errors_at="result")
def save_overview(tab: Tab) -> Download:
    return Download("fits.csv", table_csv(finished_fits(tab).to_frame()))


def cards(tab: Tab) -> list[Component]:
    work = tab.view.of(FitView)
    if problem := inputs_problem(tab):
        return [failure(InputError(problem))]
    try:
        parts_of(tab)
    except InputError:
        return []  # The preview says why.
    try:
        found = several_fits(tab)
    except InputError as error:
        return [failure(error)]
    if isinstance(found, Running):
        return [card("Fitting…", None, progress(found, cancel_fit()))]
    rows = [_row(name, fit) for name, fit in found.fits.items()]
    rows += [
        [name, "", Widget("Badge", text="Not fitted", look="unstable"), reason, ""]
        for name, reason in found.failures.items()
    ]
    names = dict(enumerate(found.fits))
    first, second = (
        menu(label, names, work.pair[k] % max(len(names), 1), choose_compared(position=k), id=f"compared-{k}")
        for k, label in enumerate(("First", "Second"))
    )
    compare: list[Any] = [
        button("Compare", compare_fits(), "primary", id="compare-fits"),
        first,
        "with",
        second,
    ]
    # A contrast's card opens its own two models.
    has_choice = len(names) > (2 if found.contrasts else 1)
    return [
        message("result"),
        *contrasts.cards(found),
        *answers.cards_of_several(found),
        card(
            f"{len(found.fits):,} of {len(rows):,} models fitted",
            "To see all that one of them shows, fit it alone, under “Use only some rows”.",
            html.Div(compare, className="tools") if has_choice else None,
            table(
                ["Person" if work.mode == "each" else work.split or "", "Rows", "Verdict", "", ""],
                rows,
                id="overview",
                className="words",
            ),
            tools=[button("Table (CSV)", save_overview(), id="save-overview")],
        ),
        *left_out(*found.fits.values()),
    ]


def _row(name: str, fit: Fit) -> list[Any]:
    assert fit.verdict is not None
    words, look = SAYS_LITTLE if only_says_little(fit) else LEVELS[fit.verdict.level]
    return [
        name,
        f"{fit.n_rows:,}",
        Widget("Badge", text=words, look=look, title=fit.verdict.summary),
        gist(fit),
        button("Open", open_one_fit(name=name), title=f"Open {name}"),
    ]


ACTIONS = (open_one_fit, choose_compared, compare_fits, save_overview)
