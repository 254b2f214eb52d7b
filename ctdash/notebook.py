"""The pictures and tables behind `plot()` and a notebook's display, which `model/display.py` declares."""

from __future__ import annotations

import html
from functools import partial, singledispatch
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.comparison import Comparison
from ctdash.analysis.dynamics import dynamics, first_interval, natural_range
from ctdash.analysis.effects import LaggedEffects, PathEffects
from ctdash.analysis.targets.rankings import Targets
from ctdash.discovery.discover import Discovery
from ctdash.discovery.structure.modules import find_modules
from ctdash.discovery.structure.properties import Properties
from ctdash.discovery.structure.robustness import WeakPoints
from ctdash.exports.pictures import AT_ONE_INTERVAL, drawn, picture
from ctdash.figures.charts import axis, chart
from ctdash.figures.comparison import difference_networks
from ctdash.figures.curves import held_note, split_traces
from ctdash.figures.effect_matrix import grid_figure, heatmap_figure
from ctdash.figures.experiment import chances_figure
from ctdash.figures.graph import graph
from ctdash.figures.graph_charts import path_length_figure, removal_figure
from ctdash.figures.table import table_figure
from ctdash.figures.theme import variable_colour
from ctdash.fitting.follow_up.lingering import Lingering
from ctdash.fitting.planning.experiment import ExperimentPlan
from ctdash.fitting.result import Fit, Parameters
from ctdash.lessons.studies import IntervalStudies
from ctdash.model import DataFrame, Model
from ctdash.model.display import Arrows
from ctdash.model.network import Network
from ctdash.model.numbers import format_number
from ctdash.model.time_units import unit_name
from ctdash.results.axis_titles import EFFECT, axis_title, time_unit_of
from ctdash.results.catalogue import table
from ctdash.results.of_model.result import Described
from ctdash.results.question import Question
from ctdash.results.rounding import MISSING, number_cells
from ctdash.wording.effects import dynamics_sentence
from ctdash.wording.targets import benefit_sentence
from ctdash.wording.uncertainty import links_sentence, origin_text

if TYPE_CHECKING:
    from ctdash.exports.drawing.picture import Picture

_MOST_ROWS = 20


def plot_model(owner: Any, key: str, dt: float | None, input: str | None, arrows: Arrows) -> Picture:
    """Of a model or a fit."""
    model = owner.model if isinstance(owner, Fit) else owner
    if dt is None:
        end = natural_range(model)
        dt = first_interval(end) if key in AT_ONE_INTERVAL else end
    return picture(key, model, dt, input, arrows)


def plot_result(result: Any, column: str | None) -> Picture:
    described = _main_picture(result) if column is None else _column_picture(result, column)
    return drawn(described)


def _column_picture(result: Any, column: str | None) -> Described:
    frame = result.to_frame()
    if isinstance(result, Parameters):
        frame = frame.rename(columns={"lower": "estimate_lower", "upper": "estimate_upper"})
    if isinstance(result, Lingering):  # Each window at its middle report.
        frame = frame.drop(columns=["window", "start", "end"])
        frame["time"] = result.elapsed[:, 1].repeat(len(result.variables))
    if isinstance(result, IntervalStudies):
        frame = frame.rename(columns={"interval": "dt"}).sort_values("dt", kind="stable")
    figure = table_figure(frame, column, time_unit_of(result), partial(axis_title, result))
    return Described(figure, benefit_sentence(result) if isinstance(result, Targets) else "")


@singledispatch
def _main_picture(result: Any) -> Described:
    return _column_picture(result, None)


@_main_picture.register
def _of_lagged(found: LaggedEffects) -> Described:
    if len(found.dts) == 1:
        return Described(heatmap_figure(found, found.time_unit, found.dts[0])[0])
    if len(found.variables) == 1:
        return _column_picture(found, None)
    return Described(grid_figure(found, found.time_unit)[0])


@_main_picture.register
def _of_path(found: PathEffects) -> Described:
    if len(found.dts) == 1:
        return Described(_column_picture(found, None).figure, held_note(found))
    x_axis = axis(f"Δt ({unit_name(found.time_unit)})")
    return Described(chart(split_traces(found, variable_colour(0)), x_axis, axis(EFFECT)), held_note(found))


@_main_picture.register
def _of_comparison(found: Comparison) -> Described:
    network, _ = difference_networks(Model(found.drift.second, found.variables), found)
    per = unit_name(found.time_unit)[:-1]
    return Described(network, f"Differences in drift, per {per}: the second model minus the first.")


_main_picture.register(Network, lambda network: Described(graph(network, find_modules(network))))
_main_picture.register(Discovery, lambda found: _main_picture(found.network))
_main_picture.register(Properties, lambda found: Described(path_length_figure(found)))
_main_picture.register(WeakPoints, lambda found: Described(removal_figure(found)))
_main_picture.register(ExperimentPlan, lambda plan: Described(chances_figure(plan)))


def as_html(result: Any) -> str:
    """What must be said beside a result, and the start and end of its table."""
    model = result.model if isinstance(result, Fit) else result
    if isinstance(model, Model):
        title, frame = f"{type(result).__name__}: {model.name}", table("drift", model, Question()).to_frame()
        notes = [
            origin_text(model),
            dynamics_sentence(dynamics(model), model.time_unit),
            links_sentence(model),
            *model.caveats,
        ]
    else:
        title, frame, notes = type(result).__name__, result.to_frame(), list(getattr(result, "notes", ()))
    said = "".join(
        f"<p>{html.escape(note)}</p>" for note in [*notes, getattr(model, "no_advice", "")] if note
    )
    rows = _rounded(frame).to_html(
        index=False,
        max_rows=_MOST_ROWS,
        float_format=format_number,
        na_rep=MISSING,
        show_dimensions="truncate",
    )
    # The classes keep Jupyter from reading a name with $ in it as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{html.escape(title)}</b>{said}{rows}</div>'


def _rounded(frame: DataFrame) -> DataFrame:
    """With each estimate and the ends of its interval as text, rounded by that interval."""
    rounded = frame.copy()
    # Only the first and last rows are displayed, and there can be a million.
    places = np.arange(len(frame))
    rows = np.union1d(places[:_MOST_ROWS], places[-_MOST_ROWS:])
    part = frame.iloc[rows]
    for stem in (name.removesuffix("lower") for name in frame if name.endswith("lower")):
        # A fit's parameters have a bare `lower` and `upper`, and bands have no estimate.
        names = [stem.removesuffix("_") or "estimate", f"{stem}lower", f"{stem}upper"]
        band = Band(*part[names[1:]].to_numpy(float).T)
        for name in frame.columns.intersection(names):
            texts = np.full(len(frame), "", object)
            texts[rows] = [cell.value for cell in number_cells(part[name].to_numpy(float), band)]
            rounded[name] = texts
    return rounded
