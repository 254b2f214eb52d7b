"""One fit: what it shows, whether it can be trusted, its estimates, and how it compares with the data."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import drift_intervals
from ctdash.exports.spreadsheets import table_csv
from ctdash.figures.networks import ct_network, doubt_sentence, var_network
from ctdash.figures.series import correlation_figure
from ctdash.fitting.checks.held_out import forecast_check
from ctdash.fitting.lagged_data import lagged_correlations, var1
from ctdash.fitting.result import Fit
from ctdash.fitting.shown.verdict import Verdict
from ctdash.model import InputError
from ctdash.model.numbers import counted
from ctdash.model.series import Series
from ctdash.model.time_units import format_duration
from ctdash.results.fits.fit import criteria_sentence, drift_table
from ctdash.results.fits.verdict import forecasts_table
from ctdash.web.backend.cache import cached
from ctdash.web.backend.faults import for_page
from ctdash.web.backend.jobs import Running
from ctdash.web.components.widgets import (
    button,
    card,
    chart,
    folded,
    grid,
    legend,
    menu,
    message,
    network,
    node_key,
    paragraphs,
    progress,
    result_table,
)
from ctdash.web.pages.fit import findings, group
from ctdash.web.pages.fit.fits import finished_fit, one_fit
from ctdash.web.pages.fit.follow_up import changes, lingering
from ctdash.web.pages.fit.group.persons import left_out
from ctdash.web.pages.fit.group.targets import opening_with_goal
from ctdash.web.pages.fit.influences import answers
from ctdash.web.pages.fit.model_form import cancel_fit
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import inputs_problem, series_of
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import Page
from ctdash.wording.group import own_share_sentence

LEVELS = {
    "unchecked": ("Not checked", ""),
    "good": ("Looks sound", "stable"),
    "caution": ("Use with care", "neutral"),
    "bad": ("Do not rely on it", "unstable"),
}
SAYS_LITTLE = ("These data say little", "neutral")


@action(errors_at="result")
def use_fit(tab: Tab, page: Page) -> Tab:
    refit = changes.refit_of(tab, fit := finished_fit(tab))
    return (changes.opening(tab, refit) if refit else opening_with_goal(tab, fit.model)).viewing(page=page)


@action(errors_at="result")
def save_estimates(tab: Tab) -> Download:
    return Download("estimates.csv", table_csv(finished_fit(tab).parameters.to_frame()))


@action(errors_at="result")
def show_correlations_of(tab: Tab, value: int) -> Tab:
    return tab.changing(FitView, correlated=value)


def cards(tab: Tab) -> list[Component]:
    if problem := inputs_problem(tab):
        return [failure(InputError(problem))]
    try:
        series = series_of(tab)
    except InputError:
        return []  # The preview says why.
    try:
        fit = one_fit(tab)
    except InputError as error:
        return [failure(error)]
    if isinstance(fit, Running):
        return [card("Fitting…", None, progress(fit, cancel_fit()))]
    assert fit.verdict is not None
    series = fit.usable(series)
    is_bad, uses = fit.verdict.suits == "bad", _uses(fit.verdict)
    # What an unsuitable model seems to show must not come before the warning.
    leads = fit.findings is not None and not is_bad
    tools = [*_at_a_glance(fit.verdict), *uses] if leads else []
    suitability = _suitability(fit.verdict, () if leads else uses)
    # The first answer takes the tools.
    first = answers.experiment_cards(changes.with_goals(tab, fit), tools)
    if changes.asks_anew(tab, fit):
        first += [*answers.cards(fit, [] if first else tools), *changes.cards(tab, fit, [])]
    else:
        first += changes.cards(tab, fit, [] if first else tools)
        first += answers.cards(fit, [] if first else tools)
    tools = [] if first else tools
    if fit.group and fit.findings:
        shown = [
            *first,
            *group.cards(tab, fit, fit.group, tools),
            *left_out(fit),
            *findings.cards(fit.findings, fit.model, series, (), together=False),
        ]
        main = [*shown, suitability] if leads else [suitability, *shown]
    else:
        shown = findings.cards(fit.findings, fit.model, series, tools) if fit.findings else []
        shown = [*first, *_borrowed(fit), *shown, *lingering.cards(tab, fit, series)]
        judged = [*_links(fit, fit.verdict), suitability]
        main = [*shown, *judged] if leads else [*judged[::-1], *shown]
        main += [*left_out(fit), _networks(fit, series)]
    return [
        message("result"),
        *main,
        html.Div([_estimates(fit), _correlations(tab, fit, series)], className="columns"),
    ]


def failure(error: InputError) -> Component:
    return card(
        "No model could be fitted", None, html.P(for_page(error), id="fit-problem", className="caveat lead")
    )


def _badge(words: str, look: str) -> Component:
    return html.Span(words, className=f"badge {look}")


def _borrowed(fit: Fit) -> list[Component]:
    if not fit.own_share or not (cohort := fit.options.cohort):
        return []
    return [
        card(
            "This diary, and the cohort",
            None,
            html.P(own_share_sentence(fit.own_share), id="own-share", className="lead"),
            html.P(
                f"The cohort is “{cohort.name}”, with {counted(cohort.persons, 'person')}. "
                "What comes from it holds only as far as this person is like them.",
                className="caption",
            ),
        )
    ]


def _uses(verdict: Verdict) -> list[Component]:
    if verdict.suits == "bad":
        return [button("Explore it anyway", use_fit(page="explore"), id="use-fit")]
    return [
        button("Explore it", use_fit(page="explore"), "primary", id="use-fit"),
        button("Targets and report", use_fit(page="intervene"), id="use-fit-intervene"),
    ]


def _at_a_glance(verdict: Verdict) -> list[Component]:
    """The two answers that stand in full further down."""
    links = {"good": ("Links found", "stable"), "caution": ("No clear links", "neutral")}.get(
        verdict.links.level
    )
    return [_badge(*each) for each in (links, LEVELS[verdict.suits]) if each]


def _links(fit: Fit, verdict: Verdict) -> list[Component]:
    check, held_out = verdict.links, fit.held_out
    if check.level == "unchecked":
        return []
    badge = _badge(*SAYS_LITTLE) if verdict.says_little else _badge("Links found", "stable")
    forecasts: list[Component] = []
    if held_out:
        described = forecasts_table(held_out)
        forecasts = [
            html.P(forecast_check(held_out, fit.model.size).text, id="forecasts"),
            folded(
                described.title,
                result_table(described, id="held-out"),
                html.P(described.caption, className="caption"),
                id="forecast-numbers",
            ),
        ]
    lead = html.P([badge, check.text], id="links", className="lead")
    before = (
        "Before any data, the chance is about even: more with two variables, and less with many."
        if fit.chance_of_links
        else None
    )
    return [card("Do the variables act on each other?", before, lead, *forecasts)]


def _suitability(verdict: Verdict, tools: Sequence[Component]) -> Component:
    checks = [
        html.P([_badge(check.title, LEVELS[check.level][1]), check.text])
        for check in verdict.checks
        if check.about == "suits"
    ]
    return card(
        "Does the model suit these data?",
        None,
        html.P([_badge(*LEVELS[verdict.suits]), verdict.suitability], id="verdict", className="lead"),
        folded("The checks", *checks, id="checks"),
        html.P(
            "The other pages go on showing the model in the header until you open this one.",
            className="caption",
        ),
        tools=tools,
    )


def _networks(fit: Fit, series: Series) -> Component:
    model = fit.model
    drawn = ct_network(model, intervals=drift_intervals(model))
    continuous = network("fitted-network", drawn, "Fitted continuous-time network")
    try:
        var = cached(var1, series, fit)
        median, ordinary = format_duration(var.interval, model.time_unit, 2), var_network(model, var.lagged)
        caption = f"It treats every interval as equal; the median is {median}. {doubt_sentence(ordinary)}"
        discrete: Any = network("var-network", ordinary, "Discrete-time VAR(1) network")
    except InputError as error:
        caption, discrete = for_page(error), None
    pair = [
        card(
            "Continuous-time network",
            f"Direct effects, from moment to moment. {doubt_sentence(drawn)}",
            continuous,
            node_key("fitted-key", model.variables),
            className="medium",
        ),
        card("The ordinary VAR(1) network", caption, discrete, className="medium"),
    ]
    return html.Div(pair, className="columns")


def _estimates(fit: Fit) -> Component:
    model = fit.model
    described = drift_table(fit)
    return card(
        described.title,
        described.caption,
        grid("fitted-grid", model.variables, model.drift, intervals=drift_intervals(model)),
        html.P(criteria_sentence(fit), id="criteria") if fit.method == "ml" else None,
        *paragraphs([fit.start_note], "caption"),
        tools=[
            button(
                "All estimates (CSV)",
                save_estimates(),
                id="save-estimates",
                title="With their standard errors",
            )
        ],
    )


def _correlations(tab: Tab, fit: Fit, series: Series) -> Component:
    cause = tab.view.of(FitView).correlated % len(series.variables)
    title = "Model against data"
    try:
        figure = correlation_figure(cached(lagged_correlations, fit, series), cause, series.time_unit)
    except InputError as error:
        return card(title, for_page(error))
    return card(
        title,
        f"How {series.variables[cause]} correlates with each variable later: observed (dots), and by the model (lines).",
        chart("correlations", figure, "Observed and implied lagged correlations"),
        legend("correlations-legend", series.variables),
        tools=[
            menu(
                "Variable", dict(enumerate(series.variables)), cause, show_correlations_of(), id="correlated"
            )
        ],
        className="medium",
    )


ACTIONS = (use_fit, save_estimates, show_correlations_of, *changes.ACTIONS, *lingering.ACTIONS)
