"""The printable report: one HTML file without scripts, to go through with a patient."""

from __future__ import annotations

from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.bands import drift_intervals, effect_bands, has_bands
from ctdash.analysis.dynamics import curve_grid, dynamics, first_interval, natural_range
from ctdash.analysis.effects import effects
from ctdash.analysis.inputs import input_effects
from ctdash.analysis.targets.levers import Levers, lever_scenario, levers
from ctdash.analysis.targets.rankings import Targets, best_scenario, targets
from ctdash.exports.drawing import chart_svg, network_svg
from ctdash.figures.charts import on_one_scale
from ctdash.figures.curves import MOST_VARIABLE_CURVES
from ctdash.figures.inputs import input_figure
from ctdash.figures.networks import MOST_NODES_WITH_LOOPS
from ctdash.figures.theme import variable_colour
from ctdash.model import InputError, Model, TooLargeError
from ctdash.model.arrays import as_finite
from ctdash.model.inputs import Input
from ctdash.model.scenario import Scenario
from ctdash.model.time_units import format_duration
from ctdash.parallel import Progress, part_of, reporting
from ctdash.results.advice import rankings
from ctdash.results.advice.path import path_figure, path_rows
from ctdash.results.advice.scenarios import Story, scenario_doubt, story
from ctdash.results.of_model.centrality import report_table
from ctdash.results.of_model.drift import mechanism
from ctdash.results.of_model.phases import phase_table
from ctdash.results.question import EffectPath, Question
from ctdash.results.table import Table
from ctdash.wording import levers as lever_words
from ctdash.wording.effects import dynamics_sentence, lagged_sentences, points_sentence, rate_unit
from ctdash.wording.inputs import (
    input_headline,
    input_notes,
    input_paragraphs,
    means_caption,
    response_caption,
)
from ctdash.wording.scenarios import (
    lever_warnings,
    scenario_warning,
    start_sentence,
)
from ctdash.wording.uncertainty import ASSUMPTIONS, WHAT_IF, links_sentence
from ctdash.wording.variables import column_meanings, variable_columns

if TYPE_CHECKING:
    from jinja2 import Template

_MOST_ROWS = 12
_MOST_INPUT_CHARTS = 6


def report(
    model: Model,
    horizon: float,
    outcome: str | int | None = None,
    until: float | None = None,
    path: EffectPath | None = None,
    dt: float | None = None,
) -> str:
    """The network, the targets over `horizon`, the scenarios and the assumptions, as HTML. Save it as UTF-8.

    What phases, events and conditions do comes first, led by an experiment's answer. A model without scenarios
    gets the best lever, the best brief push and the best lasting change, where these are clear. Scenarios are
    followed up to `until`, or else until they have played out. A `path` is (cause, outcome, mediators), whose
    effect after `dt` is split into a direct and an indirect part. Mediators None: all other variables.
    """
    if (path is None) != (dt is None):
        raise InputError("A path is traced at one interval. Give both the path and its dt, or neither.")
    at = float(as_finite(dt or 0, "The path's dt", ()))
    dts = np.union1d(curve_grid(model, max(natural_range(model), at)), at)
    return report_on(model, Question(dts, horizon, outcome, until, path, at))


def report_on(model: Model, question: Question, progress: Progress | None = None) -> str:
    assert question.horizon is not None
    found = targets(model, question.horizon, question.outcome)
    outside = levers(model, question.horizon, question.outcome) if model.levers else None
    scenarios = model.scenarios or _advised_scenarios(found, outside)
    end = question.end_of(model, scenarios)
    stories = [_story(model, scenario, end) for scenario in reporting(scenarios, part_of(progress, 0.3, 0.9))]
    figures = iter(on_one_scale([told.figure for told in stories if isinstance(told, Story)]))
    return _template().render(
        model=model,
        found=found,
        answer=rankings.answer(model, found, outside),
        horizon=format_duration(found.horizon, model.time_unit),
        end=format_duration(end, model.time_unit),
        input_headline=lever_words.experiment_answer(outside) or input_headline(model),
        answers=input_paragraphs(model),
        input_notes=input_notes(model.inputs),
        phase_tables=[_phase_columns(model, each) for each in model.inputs if each.means],
        means_caption=means_caption(model),
        input_charts=_input_charts(model),
        lever_cards=rankings.lever_cards(outside),
        target_cards=[rankings.target_card(found, kind) for kind in found.rankings],
        most_rows=_MOST_ROWS,
        network=network_svg(
            mechanism(model),
            width=540 if model.inputs else 430,
            height=290 if max(model.size, len(model.inputs)) <= 4 else 370,
        ),
        arrow_unit=rate_unit(model),
        has_loops=model.size <= MOST_NODES_WITH_LOOPS,
        has_intervals=drift_intervals(model) is not None,
        dynamics=dynamics_sentence(dynamics(model), model.time_unit),
        links=links_sentence(model),
        columns=variable_columns(model),
        meanings=column_meanings(model),
        colour=variable_colour,
        start=start_sentence(model, scenarios),
        warning=scenario_warning(model),
        stories=[
            (scenario.name, told, chart_svg(next(figures), 290, 220) if isinstance(told, Story) else None)
            for scenario, told in zip(scenarios, stories, strict=True)
        ],
        path=_path(model, question),
        statistics=_statistics(model, question),
        most_curves=MOST_VARIABLE_CURVES,
        assumptions=ASSUMPTIONS,
    )


@cache
def _template() -> Template:
    from jinja2 import Environment, PackageLoader, StrictUndefined  # Imported late: it is slow.

    loader = PackageLoader("ctdash.exports", "templates")
    pages = Environment(
        loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    return pages.get_template("report.html")


def _phase_columns(model: Model, phase: Input) -> dict[str, list[str]]:
    _, *columns = phase_table(model.variables, phase).shown()
    return {column.heading: [cell.phrase for cell in column.cells] for column in columns}


def _advised_scenarios(found: Targets, outside: Levers | None) -> list[Scenario]:
    rankings = reversed(outside.rankings.values()) if outside else ()
    tried = dict.fromkeys(lever_scenario(each, each.order[0]) for each in rankings if each.advised)
    return [
        *tried,
        *(best_scenario(found, kind) for kind in ("pulse", "press") if found.rankings[kind].advised),
    ]


def _input_charts(model: Model) -> list[tuple[str, str]]:
    """The caption and the chart of the first few inputs, phases first."""
    if not model.inputs:
        return []
    found = input_effects(model, curve_grid(model, natural_range(model)))
    phases_first = sorted(range(len(model.inputs)), key=lambda k: model.inputs[k].kind != "phase")
    order = phases_first[:_MOST_INPUT_CHARTS]
    figures = [input_figure(found, k) for k in order]
    phases = sum(model.inputs[k].kind == "phase" for k in order)
    figures[:phases] = on_one_scale(figures[:phases])
    return [
        (response_caption(model.inputs[k]), chart_svg(figure, 330, 175))
        for k, figure in zip(order, figures, strict=True)
    ]


def _path(model: Model, question: Question) -> dict[str, Any] | str:
    """Or else why it cannot be computed; empty if none was asked for."""
    if question.path is None or question.dt is None:
        return ""
    try:
        split = effects(model, question.dts, *question.path)
        bands = effect_bands(model, question.dts, *question.path) if has_bands(model) else None
    except TooLargeError as error:
        return f"The path cannot be traced. {error}"
    at = int(np.abs(split.dts - question.dt).argmin())
    return {
        "title": f"The effect of {split.cause} on {split.outcome}",
        "sentence": lagged_sentences(model, split, bands.total if bands else None)[at],
        "after": format_duration(split.dts[at], model.time_unit),
        "rows": path_rows(model, split, bands, at),
        "chart": chart_svg(path_figure(model, split, bands, split.dts[-1]), 330, 200),
        "points": points_sentence(model, model.index(split.cause), model.index(split.outcome)),
        "warning": WHAT_IF if model.edited else "",
    }


def _statistics(model: Model, question: Question) -> Table | None:
    """At the path's Δt, or else at the one that Explore starts with."""
    try:
        return report_table(model, question.dt or first_interval(natural_range(model)))
    except TooLargeError:
        return None


def _story(model: Model, scenario: Scenario, end: float) -> Story | str:
    """Or else why it cannot be computed."""
    try:
        told = story(model, scenario, end, scenario_doubt(model, scenario, end))
    except TooLargeError as error:
        return str(error)
    return replace(told, warnings=[*told.warnings, *lever_warnings(model, scenario)])
