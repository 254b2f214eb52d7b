"""What a refit changed, and the new reports against what the earlier model expected."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component
from pydantic import NonNegativeInt

from ctdash.exports.spreadsheets import table_csv
from ctdash.figures.follow_up import expectation_figure
from ctdash.fitting.follow_up.continuity import own_series
from ctdash.fitting.follow_up.expectation import Expectation
from ctdash.fitting.follow_up.recipes import recipe_of
from ctdash.fitting.follow_up.refit import Refit, followed
from ctdash.fitting.result import Fit
from ctdash.model import InputError, Model
from ctdash.model.numbers import percent
from ctdash.web.backend.cache import cached
from ctdash.web.backend.faults import for_page
from ctdash.web.components.widgets import box, button, card, chart, labelled, menu, named, paragraphs
from ctdash.web.pages.fit.fits import finished_fit, own_model
from ctdash.web.pages.fit.follow_up.earlier import afresh_button, earlier_of, is_open, keeping
from ctdash.web.pages.fit.handing_over import opening_fit
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import as_fitted, series_of
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab

_TITLE = "The new reports, and what was expected"


@action(errors_at="result")
def set_expected(tab: Tab, value: NonNegativeInt) -> Tab:
    """0 is going on as before, and the scenarios follow."""
    return tab.changing(FitView, expected=value - 1 if value else None)


@action(errors_at="result")
def save_expected(tab: Tab) -> Download:
    if (found := refit_of(tab, finished_fit(tab))) is None:
        raise InputError("This fit follows no earlier model.")
    return Download("expected.csv", table_csv(_expected(found, _position(tab, found)).to_frame()))


def refit_of(tab: Tab, fit: Fit) -> Refit | None:
    if (earlier := earlier_of(as_fitted(tab))) is None:
        return None
    series, person = series_of(as_fitted(tab)), recipe_of(earlier.model).person
    own_series(earlier.model, fit.usable(series))
    own = own_model(tab, person) if person and fit.group else None
    return cached(followed, earlier.model, fit, series, earlier.continuity, own)


def asks_anew(tab: Tab, fit: Fit) -> bool:
    """Whether an event or a phase was added to the follow-up, whose answer then comes first."""
    earlier = earlier_of(as_fitted(tab))
    return bool(earlier and any(not earlier.model.input_named(each.name) for each in fit.model.inputs))


def with_goals(tab: Tab, fit: Fit) -> Model:
    """The fit's model, with the goals of the one that it follows."""
    try:
        found = refit_of(tab, fit)
    except InputError:  # Its card says why.
        return fit.model
    return found.fit.model if found else fit.model


def opening(tab: Tab, found: Refit) -> Tab:
    work = tab.view.of(FitView)
    if not (work.followed and is_open(tab)):
        return opening_fit(tab, found.model)
    opened = opening_fit(keeping(tab, work.followed.vouched), found.model)
    return opened.changing(FitView, **{name: getattr(work, name) for name in work.of_one_model})


def cards(tab: Tab, fit: Fit, tools: Sequence[Component]) -> list[Component]:
    try:
        found = refit_of(tab, fit)
    except InputError as error:
        problem = html.P(for_page(error), id="refit-problem", className="caveat")
        return [card("Follow-up", None, problem, tools=[afresh_button()])]
    if found is None:
        return []
    first, *others = found.changes
    kept = f"The names, goals and scenarios of “{found.earlier.name}” carry over."
    changes = card(
        "What changed since the last fit",
        None,
        html.P(first, id="refit-reports", className="lead"),
        html.Ul([html.Li(text) for text in others], id="refit-changes", className="changes"),
        *paragraphs(found.notes, "caveat"),
        html.P(found.caveat, className="caption"),
        html.Div([html.Span(kept, id="refit-kept", className="caption"), afresh_button()], className="tools"),
        tools=tools,
    )
    return [changes, _chart(tab, found)] if found.new_rows and len(found.series.persons) == 1 else [changes]


def _chart(tab: Tab, found: Refit) -> Component:
    position, scenarios = _position(tab, found), found.earlier.scenarios
    options = dict(enumerate(["going on as before", *(each.name for each in scenarios)]))
    choice = menu("Scenario", options, 0 if position is None else position + 1, set_expected(), id="expected")
    tools = [labelled("Expected from", choice)] if scenarios else []
    try:
        expected = _expected(found, position)
    except InputError as error:
        return card(_TITLE, for_page(error), tools=tools)
    names, charts = found.model.variables, []
    for k, name in enumerate(expected.series.variables):
        colour, share = names.index(name) if name in names else k, expected.inside[k]
        inside = html.Span(
            f"{percent(share)} in the band" if share >= 0 else "no reports", className="caption"
        )
        drawn = chart(
            f"expected-{k}", expectation_figure(expected, k, colour), f"{name}: reported and expected"
        )
        charts.append(html.Div([html.Div([named(name, colour), inside], className="course-head"), drawn]))
    caption = (
        "Dots are the new reports. The line is what the earlier model expected, from the last report that it saw"
        + (", at which the scenario starts" if position is not None else "")
        + (", given the events and conditions reported since" if found.earlier.levers else "")
        + ". The band should hold 95% of single reports. It leaves out any daily rhythm."
    )
    return card(
        _TITLE,
        None,
        html.P(" ".join(expected.sentences), id="expected-answer", className="lead"),
        box("expected-courses", *charts, className="courses roomy"),
        html.P(caption, className="caption"),
        tools=[*tools, button("CSV", save_expected(), id="save-expected")],
    )


def _position(tab: Tab, found: Refit) -> int | None:
    position = tab.view.of(FitView).expected
    return position if position is not None and position < len(found.earlier.scenarios) else None


def _expected(found: Refit, position: int | None) -> Expectation:
    return found.expected(None if position is None else found.earlier.scenarios[position])


ACTIONS = (set_expected, save_expected)
