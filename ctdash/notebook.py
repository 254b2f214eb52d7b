"""Results in a notebook: `plot()`, a table for display, and a short `repr`.

Results lie in layers below the drawing, and cannot import it. So `ctdash/__init__.py` has `equip` add these
methods from above, to the model and to every dataclass that has `to_frame`.
"""

from __future__ import annotations

import html
import reprlib
import sys
from dataclasses import fields, is_dataclass
from functools import singledispatch
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.comparison import Comparison
from ctdash.analysis.dynamics import dynamics, first_interval, natural_range
from ctdash.analysis.effects import LaggedEffects, PathEffects
from ctdash.discovery.discover import Discovery
from ctdash.discovery.structure.modules import find_modules
from ctdash.discovery.structure.properties import Properties
from ctdash.discovery.structure.robustness import WeakPoints
from ctdash.exports.pictures import AT_ONE_INTERVAL, Described, describe
from ctdash.exports.tables import table
from ctdash.figures.charts import axis, chart
from ctdash.figures.comparison import difference_networks
from ctdash.figures.curves import held_note, split_traces
from ctdash.figures.effect_matrix import grid_figure, heatmap_figure
from ctdash.figures.experiment import chances_figure
from ctdash.figures.graph import graph
from ctdash.figures.graph_charts import path_length_figure, removal_figure
from ctdash.figures.networks import Arrows
from ctdash.figures.table import table_figure
from ctdash.figures.theme import variable_colour
from ctdash.fitting.planning.experiment import ExperimentPlan
from ctdash.fitting.result import Fit
from ctdash.model import Model
from ctdash.model.network import Network
from ctdash.results.question import Question
from ctdash.wording.effects import dynamics_sentence
from ctdash.wording.uncertainty import links_sentence, origin_text

if TYPE_CHECKING:
    from ctdash.exports.drawing.picture import Picture

_MOST_FIELDS, _MOST_ROWS = 8, 20


def equip() -> None:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("ctdash.")]
    kinds = {kind for module in modules for kind in vars(module).values() if isinstance(kind, type)}
    for kind in {Model, *(kind for kind in kinds if is_dataclass(kind) and hasattr(kind, "to_frame"))}:
        for name, method in {"plot": plot, "_repr_html_": as_html, "__repr__": short}.items():
            setattr(kind, name, method)


def plot(result: Any, *what: Any, **options: Any) -> Picture:
    """A matplotlib figure, which a notebook shows and `savefig` saves.

    A model or a fit takes a picture's key, `dt`, `input` and `arrows`. Most other results take the column of
    `to_frame()` to draw.
    """
    return _described(result, *what, **options).drawn()


@singledispatch
def _described(result: Any, column: str | None = None) -> Described:
    return Described(table_figure(result.to_frame(), column, getattr(result, "time_unit", None)))


@_described.register
def _of_model(
    model: Model,
    key: str = "ct-network",
    dt: float | None = None,
    input: str | None = None,
    arrows: Arrows = "strongest",
) -> Described:
    if dt is None:
        dt = first_interval(natural_range(model)) if key in AT_ONE_INTERVAL else natural_range(model)
    return describe(key, model, dt, input, arrows)


@_described.register
def _of_lagged(found: LaggedEffects) -> Described:
    if len(found.dts) == 1:
        return Described(heatmap_figure(found, None, found.dts[0])[0])
    if len(found.variables) == 1:
        return Described(table_figure(found.to_frame(), None, None))
    return Described(grid_figure(found, None)[0])


@_described.register
def _of_path(found: PathEffects) -> Described:
    figure = chart(split_traces(found, variable_colour(0)), axis("Δt"), axis("Effect of a rise by 1"))
    return Described(
        figure if len(found.dts) > 1 else table_figure(found.to_frame(), None, None), held_note(found)
    )


@_described.register
def _of_comparison(found: Comparison) -> Described:
    drawn, _ = difference_networks(Model(found.drift.second, found.variables), found)
    return Described(drawn, "Differences in drift: the second model minus the first.")


_described.register(Fit, lambda fit, *what, **options: _described(fit.model, *what, **options))
_described.register(Network, lambda network: Described(graph(network, find_modules(network))))
_described.register(Discovery, lambda found: _described(found.network))
_described.register(Properties, lambda found: Described(path_length_figure(found)))
_described.register(WeakPoints, lambda found: Described(removal_figure(found)))
_described.register(ExperimentPlan, lambda plan: Described(chances_figure(plan)))


def as_html(result: Any) -> str:
    """What must be said beside a result, and the start and end of its table."""
    model = result.model if isinstance(result, Fit) else result
    if isinstance(model, Model):
        title, frame = f"{type(result).__name__}: {model.name}", table("drift", model, Question())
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
    rows = frame.to_html(
        index=False, max_rows=_MOST_ROWS, float_format="{:.3g}".format, show_dimensions="truncate"
    )
    # The classes keep Jupyter from reading a name with $ in it as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><b>{html.escape(title)}</b>{said}{rows}</div>'


def short(result: Any) -> str:
    """The first few fields that are set, with arrays by their shape."""
    texts = {field.name: _brief(getattr(result, field.name)) for field in fields(result) if field.repr}
    given = [f"{name}={text}" for name, text in texts.items() if text not in ("None", "''", "()")]
    return f"{type(result).__name__}({', '.join(given[:_MOST_FIELDS] + ['…'] * (len(given) > _MOST_FIELDS))})"


def _brief(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return f"<{'×'.join(map(str, value.shape))} array>"
    if isinstance(value, float):
        return f"{value:.6g}"
    items = value if isinstance(value, tuple) else [value]
    is_plain = all(isinstance(item, str | int | float | None) for item in items)
    return reprlib.repr(value) if is_plain else f"<{type(value).__name__}>"
