"""The tables about outside influences."""

import numpy as np

from ctdash.analysis.inputs import input_band, input_effects, input_p
from ctdash.analysis.targets.levers import levers
from ctdash.exports.table_parts import add_note
from ctdash.model import DataFrame, Model
from ctdash.results.question import Question
from ctdash.tidy import tidy_frame
from ctdash.wording.inputs import cause_sentences, input_sentences
from ctdash.wording.levers import headline


def inputs_table(model: Model, question: Question) -> DataFrame:
    inputs, bands = model.inputs, list(map(input_band, model.inputs))
    about = {
        name: [getattr(each, name) for each in inputs] for name in ("kind", "reference", "assigned", "amount")
    } | {"overall_p": [input_p(model, each) for each in inputs]}
    effects = {
        "effect": [each.effect for each in inputs],
        "effect_lower": [band.lower for band in bands],
        "effect_upper": [band.upper for band in bands],
        "se": [each.se for each in inputs],
    }
    frame = tidy_frame(
        {"input": [each.name for each in inputs], "variable": model.variables},
        effects | {name: np.repeat(values, model.size) for name, values in about.items()},
    )
    for sentence in input_sentences(model):
        add_note(frame, sentence)
    return frame


def input_effects_table(model: Model, question: Question) -> DataFrame:
    return input_effects(model, question.dts).to_frame()


def levers_table(model: Model, question: Question) -> DataFrame:
    assert question.horizon is not None
    found = levers(model, question.horizon, question.outcome)
    frame = found.to_frame()
    frame.insert(1, "horizon", question.horizon)
    for sentence in (headline(found), *cause_sentences(model.levers)):
        add_note(frame, sentence)
    return frame
