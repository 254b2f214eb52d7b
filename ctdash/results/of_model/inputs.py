"""What events, conditions and phases do, at once and over time."""

from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.dynamics import curve_grid
from ctdash.analysis.inputs import InputEffects, input_band, input_effects, input_p
from ctdash.figures.inputs import input_figure
from ctdash.model import Model, TooLargeError
from ctdash.model.edits import WITHOUT_DRAWS
from ctdash.model.inputs import Input
from ctdash.model.numbers import format_number
from ctdash.results.description import Description, Text, fields_of
from ctdash.results.of_model.result import Described, Figure, ModelResult, Need, numbers_by_interval
from ctdash.results.question import Question
from ctdash.results.table import Table, estimate_columns, label_columns
from ctdash.wording.inputs import input_sentences, response_caption

_HAS_INPUTS = Need("model with an outside influence", lambda model, question: model.inputs)


def sizes_table(model: Model) -> Table:
    inputs = model.inputs
    bands = [input_band(each) for each in inputs]
    band = Band(np.array([each.lower for each in bands]), np.array([each.upper for each in bands]))
    columns = label_columns({"input": [each.name for each in inputs], "variable": model.variables})
    columns |= estimate_columns("effect", [each.effect for each in inputs], band)
    columns |= estimate_columns("se", [each.se for each in inputs])
    for name in ("kind", "reference", "assigned", "amount"):
        columns[name] = np.repeat([getattr(each, name) for each in inputs], model.size)
    columns["overall_p"] = np.repeat([input_p(model, each) for each in inputs], model.size)
    headings = {
        "input": "Influence",
        "kind": "Kind",
        "reference": "Against",
        "variable": "Variable",
        "effect": "Effect",
    }
    caption = (
        "In scale points for one unit: an event's jump, a condition's shift, or a phase's jump net of trend."
    )
    return Table(INPUTS.title, columns, headings, caption, input_sentences(model))


def _sizes_printed(model: Model, question: Question) -> Description:
    sentences = input_sentences(model)
    numbers = {"inputs": [_numbers(model, each) for each in model.inputs], "input_sentences": sentences}
    return Description([Text(sentences, INPUTS.title)], numbers)


def _numbers(model: Model, input: Input) -> dict[str, Any]:
    return {
        **input.description,
        **fields_of(input, "reference", "amount", "latest", "dynamics_p", "effect"),
        **fields_of(input_band(input), "lower", "upper"),
        "overall_p": input_p(model, input),
    }


def _courses_table(model: Model, question: Question) -> Table:
    found = input_effects(model, question.dts)
    names = [each.name for each in model.inputs]
    columns = label_columns({"dt": found.dts, "input": names, "variable": model.variables})
    columns |= estimate_columns("effect", found.effect, found.band)
    headings = {"input": "Influence", "variable": "Variable", "effect": "Effect"}
    caption = "In scale points, so long after the usual amount of the influence begins."
    return Table(INPUT_EFFECTS.title, columns, headings, caption)


def _courses_printed(model: Model, question: Question) -> Description:
    try:
        found = input_effects(model, question.dts)
    except TooLargeError:  # The estimate is still worth printing.
        found = input_effects(replace(model, covariance=None, **WITHOUT_DRAWS), question.dts)
    rows = [{"effect": effect} for effect in found.effect]
    if found.band:
        rows = [row | fields_of(found.band[k], "lower", "upper") for k, row in enumerate(rows)]
    # A phase with means has a table of its own.
    tables = [_course_of_one(found, k) for k, each in enumerate(model.inputs) if not each.means]
    return Description(tables, numbers_by_interval(len(rows), {"inputs": rows}))


def _course_of_one(found: InputEffects, position: int) -> Table:
    input = found.inputs[position]
    # A phase does not unfold over time.
    rows = slice(1) if input.kind == "phase" else slice(None)
    columns = label_columns({"dt": found.dts[rows], "variable": found.variables})
    band = found.band[rows, position] if found.band else None
    columns |= estimate_columns("effect", found.effect[rows, position], band)
    headings = {"dt": "Δt", "variable": "Variable", "effect": "Effect"}
    if input.kind == "phase":
        del headings["dt"]
    name = f"{format_number(input.amount)} of {input.name}" if input.numeric else input.name
    return Table(f"Effect of {name} ({input.kind}), in scale points", columns, headings)


def _figure(model: Model, question: Question, input: Input) -> Described:
    found = input_effects(model, curve_grid(model, max(question.dts)))
    return Described(input_figure(found, model.inputs.index(input)), response_caption(input))


INPUTS: ModelResult = ModelResult(
    key="inputs",
    title="Outside influences",
    meaning="effect is in scale points for one unit of the input: an event's jump, or the shift of the level. "
    "amount is its usual one. A single effect is a finding only where overall_p is below 0.05.",
    table=lambda model, question: sizes_table(model),
    printed=_sizes_printed,
    needs=[_HAS_INPUTS],
)
INPUT_EFFECTS: ModelResult = ModelResult(
    key="input-effects",
    title="Influences over time",
    meaning="The change in each variable, in scale points, dt after the usual amount of the input begins.",
    table=_courses_table,
    printed=_courses_printed,
    figures=[Figure("input", _figure, for_each=lambda model: model.inputs)],
    needs=[_HAS_INPUTS],
)
