"""A model's figures, chosen by key and drawn at any width."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ctdash.analysis.dynamics import natural_range
from ctdash.exports.drawing import DOUBLE_COLUMN, draw
from ctdash.figures.networks import Arrows
from ctdash.model import InputError, Model
from ctdash.model.inputs import Input
from ctdash.results.catalogue import RESULTS
from ctdash.results.of_model.result import Described
from ctdash.results.question import Question

if TYPE_CHECKING:
    from ctdash.exports.drawing.picture import Picture

PICTURES = {
    figure.key: figure
    for result in RESULTS.values()
    for figure in result.figures
    if not figure.only_in_bundle
}
AT_ONE_INTERVAL = [key for key, figure in PICTURES.items() if figure.at_one_interval]
USUAL_STEPS = 20


def picture(
    key: str,
    model: Model,
    dt: float,
    input: str | None = None,
    arrows: Arrows = "strongest",
    width: float = DOUBLE_COLUMN,
) -> Picture:
    """`dt` is the interval that is shown, or where curves end. `input` names one; by default the first."""
    if key not in PICTURES:
        raise InputError(f"There is no picture “{key}”. Choose from: {', '.join(PICTURES)}.")
    figure, question = PICTURES[key], Question(dt, dt=dt, arrows=arrows)
    if figure.for_each:
        return drawn(figure.describe(model, question, _chosen_input(model, input)), width)
    return drawn(figure.describe(model, question), width)


def drawn(described: Described, width: float = DOUBLE_COLUMN) -> Picture:
    return draw(described.figure, width, lead=described.lead)


def usual_intervals(model: Model) -> list[float]:
    return [float(f"{dt:.12g}") for dt in np.linspace(0, natural_range(model), USUAL_STEPS + 1)]


def _chosen_input(model: Model, name: str | None) -> Input:
    if not model.inputs:
        raise InputError("This model has no events, conditions or phases. Name some when you fit it.")
    chosen = model.inputs[0] if name is None else model.input_named(name)
    if chosen is None:
        names = ", ".join(each.name for each in model.inputs)
        raise InputError(f"There is no outside influence “{name}”. Choose from: {names}.")
    return chosen
