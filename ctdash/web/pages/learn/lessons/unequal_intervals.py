"""Voelkle and Oud's simulation: a new panel, fitted four ways."""

import numpy as np
from dash.development.base_component import Component

from ctdash.analysis.effects import lagged_effects
from ctdash.figures.lessons.change import four_ways_figure
from ctdash.lessons.change_scores import change_parameters, convert_parameters
from ctdash.lessons.unequal_intervals import PUBLISHED_INTERVALS, FourFits, draw_panel, fit_four_ways
from ctdash.model import Array, Model
from ctdash.web.backend.cache import cached
from ctdash.web.components.widgets import card, chart, legend, table
from ctdash.web.pages.learn.lesson import Choice, Lesson, Prediction, Setup, Slider
from ctdash.web.pages.learn.lessons.change_scores import SOURCE

_DESIGNS = {
    "waves": "1, 2, 3, 1, 4, 2, 3, 1, 2, 1",
    "persons": "Each their own, 1 to 4",
    "equal": "All equal to 1",
}
_CONTROLS = (
    Choice("design", "Intervals", _DESIGNS),
    Slider("drift", "True auto-effect", -0.4, -1, -0.1, 0.05),
    Slider("persons", "Persons", 500, 50, 1000, 50),
    Slider("sample", "Sample number", 1, 1, 50, 1),
)
_HEAD = ("", "Effect", "Standard error", "Error variance", "Left after 1", "−2LL", "Above the best")


def _model(drift: float = -0.4) -> Model:
    return Model([[drift]], ["X"], [[1]], name="Unequal intervals")


def _fits(design: str, drift: float, persons: int, seed: int) -> FourFits:
    intervals = np.ones(len(PUBLISHED_INTERVALS)) if design == "equal" else PUBLISHED_INTERVALS
    panel = draw_panel(
        _model(drift),
        intervals,
        persons,
        seed,
        individual=design == "persons",
        start_mean=2,
        start_covariance=2,
    )
    return fit_four_ways(panel)


def _fixed(value: float | Array | None, decimals: int = 3) -> str:
    return "" if value is None else f"{np.asarray(value).item():,.{decimals}f}".replace("-", "−")


def _rows(found: FourFits, truth: Model) -> list[list[str]]:
    best = min(fit.minus2ll for fit in found.fits.values())
    left = lagged_effects(truth, 1).lagged
    rows = [["Truth", _fixed(truth.drift), "", _fixed(truth.diffusion), _fixed(left), "", ""]]
    stepped = convert_parameters(
        change_parameters(truth.drift, error_covariance=truth.diffusion), "change score", 1
    )
    rows.append(
        [
            "Truth, as a change score",
            _fixed(stepped.effects),
            "",
            _fixed(stepped.error_covariance),
            _fixed(left),
            "",
            "",
        ]
    )
    for way, fit in found.fits.items():
        estimates = (fit.model.drift, fit.model.drift_se, fit.model.diffusion, found.lagged(way, 1))
        name = way.capitalize() + ("" if fit.converged else " (not converged)")
        rows.append([name, *map(_fixed, estimates), _fixed(fit.minus2ll, 2), _fixed(fit.minus2ll - best, 2)])
    return rows


def _draw(setup: Setup) -> list[Component]:
    truth = _model(setup["drift"])
    persons = round(setup["persons"])
    found = cached(_fits, setup["design"], setup["drift"], persons, round(setup["sample"]))
    figure = four_ways_figure(found, lagged_effects(truth, np.linspace(0, 4.2, 85)))
    rounded = ""
    if setup["design"] == "persons":
        rounded = " Phantom variables need whole steps, so their intervals are rounded."
    return [
        card(
            "What each fit believes about time",
            "The broad grey curve is the truth.",
            chart("four-ways", figure, "The lagged effect that each fit expects"),
            legend("ways-legend", [way.capitalize() for way in found.fits]),
        ),
        card(
            f"Four fits to {persons:,} persons, each measured {len(PUBLISHED_INTERVALS) + 1} times",
            "The first three give a change score’s proportion and error, the last an auto-effect and a "
            f"diffusion. Each has four parameters, so a lower −2LL is a better fit.{rounded}",
            table(_HEAD, _rows(found, truth), id="four-fits"),
        ),
    ]


LESSON = Lesson(
    key="unequal-intervals",
    title="3c. Four ways with unequal intervals",
    question="What if the waves are unevenly spaced?",
    paragraphs=(
        "Each move of a control draws a new panel from a known process, and fits it four times by maximum "
        "likelihood.",
        "Ignoring time treats every interval as 1. Definition variables stretch one straight change over the "
        "whole interval. Phantom variables put an unmeasured wave at every whole unit of time. Continuous "
        "time follows the process through each interval as it is.",
        "On whole-number intervals, phantom variables and continuous time are one model in two notations: "
        "their effects differ, but their −2LL is the same.",
    ),
    prediction=Prediction(
        "Give each person their own intervals, anywhere from 1 to 4. Which way now fits best?",
        ("Definition variables", "Phantom variables and continuous time still tie", "Continuous time alone"),
        2,
        "No common grid holds everybody’s times, so phantom variables must round them, and lose a little. "
        "Definition variables use the exact times, but still draw a line where the process curves.",
    ),
    formulas=(
        (r"\varphi = 1 + a_{*}", "Ignoring time: the share φ of a rise that is left at the next wave."),
        (r"\varphi = 1 + a_{*} \Delta t", "Definition variables, with one error variance for all intervals."),
        (
            r"\varphi = (1 + a_{*})^{\Delta t}",
            "Phantom variables, for whole Δt. Each step adds its own error.",
        ),
        (r"\varphi = e^{a \Delta t}", "Continuous time."),
    ),
    source=f"{SOURCE}, Examples 2 and 3.",
    model=_model,
    controls=lambda _: _CONTROLS,
    draw=_draw,
    explored=lambda setup: _model(setup["drift"]),
)
