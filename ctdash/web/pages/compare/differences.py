"""Where two models differ: networks, curves and a table. Differences are current minus reference."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.analysis.comparison import Comparison, compare
from ctdash.exports.spreadsheets import table_csv
from ctdash.figures.comparison import centrality_overlay, difference_networks, effect_overlay
from ctdash.figures.networks import doubt_key
from ctdash.model import Array, InputError, Model
from ctdash.results.comparison import drift_table, levels_table
from ctdash.results.differences import Effects, Headings
from ctdash.results.statistics import BY_KEY
from ctdash.results.table import Table
from ctdash.web.backend import jobs
from ctdash.web.backend.cache import cached, later
from ctdash.web.components import interval
from ctdash.web.components.estimates import estimate_table
from ctdash.web.components.selection import move_node, select
from ctdash.web.components.uncertainty import bare_model
from ctdash.web.components.widgets import (
    Panels,
    at_dt,
    box,
    button,
    card,
    chart,
    legend,
    network,
    paragraphs,
    progress,
    switch,
)
from ctdash.web.pages.compare.view import CompareView
from ctdash.web.pages.explore.centrality import show_measure
from ctdash.web.pages.explore.view import ExploreView, Measure
from ctdash.web.protocol.actions import Download, action
from ctdash.web.protocol.frames import timeline
from ctdash.web.protocol.tab import Tab, whole_model
from ctdash.wording.comparison import comparison_sentences
from ctdash.wording.effects import effect_axis, rate_unit

_MOST_ROWS = 150
# Variables up to which the intervals take a moment, and up to which the page computes them at all.
_MOST_QUICK, _MOST_WITH_INTERVALS = 10, 50
_HEADINGS = Headings("Ref.", "Current", "Change")


@action(errors_at="models")
def save_differences(tab: Tab) -> Download:
    if (reference := tab.whole_reference()) is None:
        raise InputError("Choose a reference first.")
    frame = compare(reference, tab.whole_model(), [0]).to_frame()
    return Download("differences.csv", table_csv(frame[frame["dt"].isna()].drop(columns="dt")))


@action(errors_at="models")
def want_intervals(tab: Tab, value: bool) -> Tab:
    jobs.cancel("comparison")
    return tab.changing(CompareView, cancelled=() if value else (tab.reference_uncertainty, tab.uncertainty))


def panels(tab: Tab, reference: Model) -> list[Component]:
    model, view, times = tab.model, tab.view, timeline(tab.model, tab.view)
    found, waiting = _comparison(tab, reference, times.dts)
    shared = [model.index(name) for name in found.variables]
    cells = found.ranked_cells()[:_MOST_ROWS]
    chosen = [shared.index(k) for k in view.selection] if set(view.selection) <= set(shared) else []
    cause, outcome = chosen if len(chosen) == 2 else cells[0]
    measure: Measure = "iec" if view.of(ExploreView).measure == "iec" else "tec"
    drift, lagged = difference_networks(model, found, view.selection)
    effect = f"{found.variables[cause]} → {found.variables[outcome]}"
    keys = {"raises": "higher in the current model", "lowers": "lower"}
    keys |= doubt_key(drift, lagged, pale="could be no difference")
    caveats = [f"{each.name}: {caveat}" for each in (model, reference) for caveat in each.caveats]
    save = button("CSV", save_differences(), id="save-differences", title="All levels and direct effects")
    return [
        box(
            "changes",
            html.Div([html.H2("What changed?"), save], className="card-head"),
            *paragraphs(comparison_sentences(found)),
            *paragraphs(found.notes, "caption"),
            *waiting,
            *paragraphs(list(dict.fromkeys(caveats)), "caveat"),
            *_levels_table(found),
            html.P(
                f"{_table_caption(found)} They are in {rate_unit(model)}.",
                id="differences-caption",
                className="caption",
            ),
            _table(found, cells, shared),
            className="card detail",
        ),
        network(
            "drift-difference",
            drift,
            "Drift of the current model minus that of the reference",
            select(),
            move_node(),
        ),
        network(
            "lagged-difference",
            lagged,
            "Lagged effects of the current model minus those of the reference",
            select(),
            move_node(),
        ),
        box(
            "difference-key",
            *(html.Span(words, className=f"key {look}") for look, words in keys.items()),
            className="legend",
        ),
        at_dt(times.dts, interval.in_words(tab, times), id="dt-words"),
        interval.panel(tab, times),
        box("effect-name", effect),
        chart(
            "effect-overlay",
            effect_overlay(model, found, cause, outcome, effect_axis(model)),
            f"{effect} in both models",
            cursor=True,
        ),
        chart(
            "centrality-overlay",
            centrality_overlay(model, found, measure, BY_KEY[measure].axis(model), chosen[:1]),
            "Centrality in both models",
            True,
            select(),
        ),
        switch("Measure", {"tec": "TEC", "iec": "IEC"}, measure, show_measure(), id="measure"),
        legend("legend", model.variables, view.selection, select()),
    ]


def layout(panels: Panels) -> Component:
    networks = [
        card(
            "Difference in direct effects",
            "The current drift minus the reference’s.",
            panels["drift-difference"],
        ),
        card(
            ["Difference in effects after ", panels["dt-words"]],
            "The same for the lagged effects.",
            panels["lagged-difference"],
        ),
        panels["difference-key"],
    ]
    curves = [
        card(
            panels["effect-name"],
            "Current (solid), reference (dashed), difference (grey).",
            panels["effect-overlay"],
        ),
        card(
            "Centrality",
            "Select a variable to see its difference.",
            panels["centrality-overlay"],
            tools=[panels["measure"]],
        ),
        panels["legend"],
    ]
    side = html.Div([panels["models"], panels["changes"]], className="side")
    rows = [
        html.Div(networks, className="card pair"),
        panels["interval"],
        html.Div(curves, className="card pair"),
    ]
    return html.Div([side, *rows], className="explore")


def _comparison(tab: Tab, reference: Model, dts: Array) -> tuple[Comparison, list[Component]]:
    """And the controls for intervals that are not there yet."""
    models, parts = (
        [bare_model(reference), bare_model(tab.model)],
        [tab.reference_uncertainty, tab.uncertainty],
    )
    if not any(parts):
        return cached(compare, models[0], models[1], dts), []
    size, why, controls = max(each.size for each in models), "Computing the 95% intervals…", list[Component]()
    if size > _MOST_WITH_INTERVALS:
        why = f"The page uses draws for up to {_MOST_WITH_INTERVALS} variables. For intervals, save the CSV."
    elif size <= _MOST_QUICK:
        if found := later(_with_intervals, models, parts, dts):
            return found, []
    elif tab.view.of(CompareView).cancelled == tuple(parts):
        why = "There are no intervals, since their computation was cancelled."
        controls = [button("Compute the intervals", want_intervals(value=True), id="want-intervals")]
    else:
        whole = (jobs.Deferred(whole_model, pair) for pair in zip(models, parts, strict=True))
        result = jobs.job("comparison", compare, *whole, dts, wait=False)
        if not isinstance(result, jobs.Running):
            return result, []
        controls = [progress(result, want_intervals(value=False))]
    # Standard errors do not stand in for draws, which may be paired.
    first, second = (replace(each, drift_se=None) for each in models)
    found = cached(compare, first, second, dts)
    return replace(found, notes=(*found.notes[:-1], why)), controls


def _with_intervals(models: list[Model], parts: list[str | None], dts: Array) -> Comparison:
    first, second = map(whole_model, models, parts)
    return compare(first, second, dts)


def _table_caption(found: Comparison) -> str:
    count, clear = found.drift.difference.size, int(found.drift.is_clear.sum())
    order = "by the size of the change"
    if clear:
        order = f"first the {clear:,} whose interval excludes zero, then {order}"
    if count <= _MOST_ROWS:
        return f"All direct effects, {order}."
    return f"{_MOST_ROWS} of {count:,} direct effects, {order}. The CSV has all."


def _levels_table(found: Comparison) -> list[Component]:
    if found.levels is None:
        return []
    described = levels_table(found, _HEADINGS)
    return [_compact(described, described.title, found.variables, "level-differences")]


def _table(found: Comparison, cells: list[tuple[int, int]], shared: list[int]) -> Component:
    described = drift_table(found, _HEADINGS, Effects(*np.transpose(cells)))
    labels = [
        button(name, select(value=[shared[cause], shared[outcome]]), "quiet", name)
        for name, (cause, outcome) in zip(described.columns["effect"], cells, strict=True)
    ]
    return _compact(described, "Direct effect", labels, "differences")


def _compact(described: Table, corner: str, labels: Sequence[Any], id: str) -> Component:
    return estimate_table(described, corner, labels, interval_heading="95%", id=id, className="compact")


ACTIONS = (save_differences, want_intervals)
