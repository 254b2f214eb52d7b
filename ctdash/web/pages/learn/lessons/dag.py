"""The mechanism beside the DAG of its measurements."""

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.analysis.dynamics import is_stable, natural_range
from ctdash.examples.mechanisms import integrating_chain
from ctdash.figures.lessons.dag import MOST_CURVES_OF_A_KIND, dag_figure, wave_figure
from ctdash.figures.networks import ct_network, known
from ctdash.lessons.dag import MeasurementDag, measurement_dag, wave_arrows
from ctdash.lessons.measurements import When
from ctdash.model import InputError, Model
from ctdash.model.numbers import format_number
from ctdash.web.backend.cache import cached
from ctdash.web.components.widgets import card, chart, network, paragraphs, table
from ctdash.web.pages.learn.lesson import Choice, Control, Lesson, Prediction, Setup, Slider

_MOST_PROCESSES = 12
_STEPS = 100
_NONE = -1
_CHAIN_TIMES = (2, 5, 5, 10)
_ARROW_KEY = {"raises": "positive", "lowers": "negative", "marked": "false"}


def _end(model: Model) -> float:
    return _CHAIN_TIMES[-1] if model is integrating_chain() else cached(natural_range, model) / 2


def _controls(model: Model) -> list[Control]:
    end, names = _end(model), model.variables[:_MOST_PROCESSES]
    step = float(f"{end / _STEPS:.12g}")

    def slider(name: str, label: str, time: float) -> Slider:
        return Slider(name, label, float(f"{round(time / step) * step:.12g}"), 0, end, step)

    spread = np.linspace(0, end, len(names) + 1)[1:].tolist()
    times = _CHAIN_TIMES if model is integrating_chain() else spread
    processes = {_NONE: "None", **dict(enumerate(names))}
    return [
        *(slider(f"time-{k}", f"Measure {name} at", times[k]) for k, name in enumerate(names)),
        Choice("unmeasured", "Leave unmeasured", processes),
        Choice("twice", "Measure twice", processes),
        slider("again", "The second time at", 0.8 * end),
    ]


def _measurements(setup: Setup) -> list[When]:
    size, twice = setup.model.size, setup["twice"]
    if size > _MOST_PROCESSES:
        raise InputError(f"This lesson draws at most {_MOST_PROCESSES} processes. Use a smaller model.")
    if twice == setup["unmeasured"] != _NONE:
        raise InputError("A process cannot be both unmeasured and measured twice. Choose two different ones.")
    once: list[When] = [(k, setup[f"time-{k}"]) for k in range(size) if k != setup["unmeasured"]]
    if not once:
        raise InputError("That leaves nothing to measure. Keep at least one process.")
    return once if twice == _NONE else [*once, (twice, setup["again"])]


def _draw(setup: Setup) -> list[Component]:
    model = setup.model
    stable = is_stable(model.drift)
    dag = measurement_dag(model, _measurements(setup), None if stable else np.zeros_like(model.drift))
    mechanism = card(
        "The mechanism",
        "The local independence graph: which process acts on which, at every moment. "
        + ("People start in its stationary spread." if stable else "Everyone starts at 0."),
        network("dag-mechanism", known(ct_network(model)), "The local independence graph"),
    )
    return [
        html.Div([mechanism, _dag_card(model, dag)], className="columns"),
        _arrows_card(dag),
        _waves_card(model),
    ]


def _dag_card(model: Model, dag: MeasurementDag) -> Component:
    figure, note = dag_figure(model, dag, _end(model))
    false = sum(arrow.false for arrow in dag.arrows)
    key = [html.Span(meaning, className=f"key {look}") for look, meaning in _ARROW_KEY.items()]
    return card(
        "The DAG of the measurements",
        [
            html.B(f"False arrows: {false} of {len(dag.arrows)}.", id="dag-count"),
            " Wider arrows have larger partial correlations. A path through an unmeasured process counts as false too.",
        ],
        chart("dag-measurements", figure, "The measurements over time, and the arrows between them"),
        html.Div(key, className="legend"),
        *paragraphs([note], "caption note"),
    )


def _arrows_card(dag: MeasurementDag) -> Component:
    rows = [
        [
            str(arrow),
            format_number(arrow.coefficient, 4),
            format_number(arrow.partial_correlation),
            "No" if arrow.false else "Yes",
        ]
        for arrow in dag.arrows
    ]
    tied = len({each.time for each in dag.measurements}) < len(dag.measurements)
    caption = "Each measurement is regressed on all those before it."
    if tied:
        caption += (
            " Time cannot order those taken together: the one upstream, or else listed first, goes first."
        )
    return card(
        "What an endless sample would find",
        caption,
        table(["Arrow", "Coefficient", "Partial correlation", "In the mechanism"], rows, id="dag-arrows"),
    )


def _waves_card(model: Model) -> Component:
    found = wave_arrows(model, np.linspace(0, 0.3 * _end(model), 61))
    caption = (
        "If every process is measured in every wave, false arrows (yellow) vanish as the gaps near 0, "
        "and the mechanism's own (grey) remain."
        if found.false.any()
        else "If every process is measured in every wave, this model has no false arrows: "
        "whatever a process reaches, it also acts on directly."
    )
    if model.size > 4:
        caption += f" At most the {MOST_CURVES_OF_A_KIND} strongest of each kind are shown."
    figure = wave_figure(found, model.time_unit)
    return card(
        "Measuring more densely",
        caption,
        chart("dag-waves", figure, "Arrows against the time between waves"),
    )


LESSON = Lesson(
    key="dag",
    title="4a. Can we believe the DAG?",
    question="Do the arrows between measurements show the mechanism?",
    paragraphs=(
        "A mechanism links processes that run all the time. A study sees each at a moment or two, and draws "
        "a directed acyclic graph (DAG) of those measurements.",
        "In the chain, each process drives only the next. But one measurement cannot stand for a whole "
        "history, so holding it fixed does not block the path. X2 seems to act directly on X4, and X1 seems "
        "to lower X4, which it can only raise.",
        "These numbers are exact, so a larger sample would not help. Measuring every process at short gaps does, as the last chart shows.",
    ),
    prediction=Prediction(
        "In the chain as it opens, X1 seems to lower X4. What becomes of that arrow if X2 is not measured?",
        ("It disappears", "It stays negative", "It turns positive"),
        2,
        "Its coefficient goes from −2.54 to 19.6. The mechanism has no such arrow in either case: "
        "even its sign depends on what else was measured.",
    ),
    formulas=(
        (
            r"\operatorname{Cov}(Y(t), Y(s)) = \Phi(t-s)\,V(s)",
            "The covariance of the processes at a time t with those at an earlier time s.",
        ),
        (
            r"V(s) = \Phi(s)\,V(0)\,\Phi(s)^{T} + Q(s)",
            "What is left of the spread at the start, plus the random input since.",
        ),
        (
            r"b = \operatorname{Cov}(X)^{-1} \operatorname{Cov}(X, y)",
            "The coefficients of the arrows into a measurement y, from all earlier measurements X.",
        ),
    ),
    source="Aalen and others, “Can we believe the DAGs?”, sections 4.3, 5 and 6.2.",
    model=integrating_chain,
    controls=_controls,
    draw=_draw,
    on_own_model=True,
)
