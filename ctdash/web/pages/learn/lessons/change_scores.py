"""One process as drift, autoregression and change scores, with any number open to editing."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.analysis.conversions import aliasing_caveats
from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.transition import lagged
from ctdash.figures.lessons.change import chord_figure
from ctdash.lessons.change_scores import (
    CONTINUOUS,
    FORMS,
    PARTS,
    SYMMETRIC_PARTS,
    ChangeParameters,
    change_parameters,
    change_score_steps,
    convert_parameters,
)
from ctdash.model import InputError, Model
from ctdash.model.numbers import format_number, typed_number
from ctdash.model.time_units import format_duration, unit_name
from ctdash.web.backend.cache import cached
from ctdash.web.components.widgets import card, chart, exact, field, paragraphs, table
from ctdash.web.pages.learn.lesson import Choice, Control, Lesson, Prediction, Setup, Slider
from ctdash.web.pages.learn.view import LearnView, setting
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab

SOURCE = "Voelkle and Oud, “Relating Latent Change Score and Continuous Time Models”"

_EXAMPLES = {
    1: change_parameters(
        -0.41,
        intercept=1,
        error_covariance=1,
        trait_covariance=0.5,
        start_by_trait_covariance=0.2,
        variables="X",
    ),
    2: change_parameters(
        [[-0.40, 0.11], [0.17, -0.56]],
        intercept=[1, 0.5],
        error_covariance=[[0.99, 0.48], [0.48, 1.91]],
        trait_covariance=[[0.5, 0.1], [0.1, 0.3]],
        start_by_trait_covariance=[[0.2, 0.05], [0, 0.1]],
        variables=["X", "Y"],
    ),
}
_MODEL = Model(_EXAMPLES[1].effects, ["X"], _EXAMPLES[1].error_covariance, name="Change scores")
_SIZE = Choice("size", "Variables", {1: "One", 2: "Two"})
_INTERVAL = Slider("dt", "Interval between waves", 1, 0.1, 6, 0.1)
_HEAD = ("", "Continuous time", "Autoregressive", "Change score")


@action(errors_at="lesson")
def set_change_parameter(tab: Tab, form: str, cell: int, value: str) -> Tab:
    """Whichever column is edited, the process is kept in continuous time, so that it outlasts the interval."""
    values = tab.view.of(LearnView).values
    dt = _INTERVAL.read(values.get("dt"))
    shown = convert_parameters(_edited(values), form, dt)
    if not 0 <= cell < len(shown.cells()):
        raise InputError("This number is no longer in the table. Reload the page.")
    number = typed_number(value, _label(shown.variables, *shown.cells()[cell]))
    process = convert_parameters(_with_numbers(shown, {cell: number}), CONTINUOUS)
    numbers = {
        _key(process, k): float(getattr(process, part)[place])
        for k, (part, place) in enumerate(process.cells())
    }
    return setting(tab, **numbers)


def _key(parameters: ChangeParameters, cell: int) -> str:
    return f"number-{len(parameters.variables)}-{cell}"


def _edited(values: Mapping[str, Any]) -> ChangeParameters:
    example = _EXAMPLES[_SIZE.read(values.get("size"))]
    typed = {k: values.get(_key(example, k)) for k in range(len(example.cells()))}
    return _with_numbers(
        example, {k: number for k, number in typed.items() if isinstance(number, int | float)}
    )


def _with_numbers(given: ChangeParameters, numbers: Mapping[int, float]) -> ChangeParameters:
    parts, cells = {part: getattr(given, part).copy() for part in PARTS}, given.cells()
    for cell, number in numbers.items():
        part, place = cells[cell]
        parts[part][place] = parts[part][place[::-1] if part in SYMMETRIC_PARTS else place] = number
    return change_parameters(form=given.form, dt=given.dt, variables=given.variables, **parts)


def _label(names: tuple[str, ...], part: str, place: tuple[int, ...]) -> str:
    row, column = names[place[0]], names[place[-1]]
    if part in SYMMETRIC_PARTS:
        what = part.removesuffix("_covariance").capitalize()
        return f"{what} variance, {row}" if row == column else f"{what} covariance, {row} and {column}"
    return {
        "effects": f"Effect {column} → {row}",
        "intercept": f"Intercept, {row}",
        "start_by_trait_covariance": f"Start of {row} with trait of {column}",
    }[part]


def _controls(model: Model) -> list[Control]:
    if model is _MODEL:
        return [_INTERVAL, _SIZE]
    end, names = cached(natural_range, model), dict(enumerate(model.variables))
    return [
        Slider("dt", _INTERVAL.label, end / 5, end / 50, end, end / 50, unit_name(model.time_unit)),
        Choice("cause", "Effect of", names),
        Choice("outcome", "On", names),
    ]


def _draw(setup: Setup) -> list[Component]:
    model, dt = setup.model, setup["dt"]
    if model is _MODEL:
        process = _edited(setup.values)
        end = _INTERVAL.high
        pair = (len(process.variables) - 1, 0)
    else:
        process = change_parameters(model.drift, error_covariance=model.diffusion, variables=model.variables)
        end = cached(natural_range, model)
        pair = (setup["outcome"], setup["cause"])
    forms = [convert_parameters(process, form, dt) for form in FORMS]
    _, step, change = forms
    dts = np.linspace(0, end, 121)
    at = (slice(None), *pair)
    straight = change_score_steps(change.effects, change.error_covariance, dts)[0]
    met = (dt, float(step.effects[pair]))
    figure = chord_figure(dts, lagged(process.effects, dts)[at], straight[at], met, model.time_unit)
    picture = card(
        _label(process.variables, "effects", pair),
        "The curve is the process, and the dot the lagged effect that a study finds. "
        "The change score is the slope of the dashed line through it.",
        chart("chord", figure, "The lagged effect against the interval"),
    )
    if model is _MODEL:
        rows = _open_rows(forms)
        caption = "Type over any number, and the other columns follow."
    else:
        rows = _pair_rows(forms, pair, model)
        caption = "Intercepts and traits are left out."
        if model.diffusion is None:
            caption += " So are errors, as your model has no diffusion."
    numbers = card(
        f"The same process, at {format_duration(dt, model.time_unit)}",
        caption,
        table(_HEAD, rows, id="conversions", className="compact" if model is _MODEL else ""),
        *paragraphs(
            aliasing_caveats(step.effects, dt, model.time_unit) if model is _MODEL else (), "caption"
        ),
    )
    return [html.Div([picture, numbers], className="columns")]


def _open_rows(forms: list[ChangeParameters]) -> list[list[Any]]:
    rows = []
    for cell, (part, place) in enumerate(forms[0].cells()):
        label = _label(forms[0].variables, part, place)
        fields = [
            field(
                f"{label}, {each.form}",
                exact(round(getattr(each, part)[place], 12), 3),
                set_change_parameter(form=each.form, cell=cell),
                "number",
                id=f"number-{cell}-{column}",
            )
            for column, each in enumerate(forms)
        ]
        rows.append([label, *fields])
    return rows


def _pair_rows(forms: list[ChangeParameters], pair: tuple[int, int], model: Model) -> list[list[Any]]:
    parts = ["effects"] if model.diffusion is None else ["effects", "error_covariance"]
    return [
        [_label(model.variables, part, place), *(format_number(getattr(each, part)[place]) for each in forms)]
        for part, place in forms[0].cells()
        if part in parts and set(place) <= set(pair)
    ]


def _explored(setup: Setup) -> Model:
    if setup.model is not _MODEL:
        return setup.model
    process = _edited(setup.values)
    return Model(process.effects, process.variables, process.error_covariance, name=_MODEL.name)


LESSON = Lesson(
    key="change-scores",
    title="3a. Change scores",
    question="Is a change score a rate of change?",
    paragraphs=(
        "A latent change score model predicts the change from one wave to the next, divided by the interval. "
        "An autoregressive model predicts the next score itself. A continuous-time model predicts the rate "
        "of change at each instant.",
        "At one fixed interval all three describe the same data, and their parameters convert into each "
        "other. But a change score draws a straight line where the process follows a curve, so only the "
        "continuous-time numbers carry over to a study with another interval.",
        "A trait is a person’s own addition to the intercept. The examples’ effects and errors are the "
        "paper’s; their intercepts and traits are made up.",
    ),
    prediction=Prediction(
        "With waves 1 apart, the change score’s proportion for X is −0.34. What does a study of the same "
        "process find with waves 4 apart?",
        ("−0.34 again", "About −0.20", "About −1.35"),
        1,
        "Most of the change happens early, yet it is divided by the whole interval. Only as the interval "
        "shrinks does the proportion approach the auto-effect, −0.41.",
    ),
    formulas=(
        (
            r"\Phi = e^{A \Delta t} = I + A_{*} \Delta t",
            "The lagged matrix, from the drift and from the proportions.",
        ),
        (
            r"H S = \Delta t \, S_{*}, \quad H = \int_0^{\Delta t} e^{A s} ds",
            "What an intercept or a trait S adds over one interval.",
        ),
        (
            r"H \Phi_S H^{T} = \Delta t^2 \, \Phi_{S*}, \quad \Phi_{IS} H^{T} = \Delta t \, \Phi_{IS*}",
            "The covariance of the traits, and of the start with the traits.",
        ),
        (
            r"Q_{*} = \int_0^{\Delta t} e^{A s} Q e^{A^{T} s} ds",
            "The error of one interval, from the diffusion.",
        ),
    ),
    source=f"{SOURCE}, Tables 1, 2 and 4.",
    model=lambda: _MODEL,
    controls=_controls,
    draw=_draw,
    on_own_model=True,
    explored=_explored,
    actions=(set_change_parameter,),
)
