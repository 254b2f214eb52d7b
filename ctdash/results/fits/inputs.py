"""What the phases, events and conditions of a fit did."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ctdash.analysis.bands import CLEAR_P
from ctdash.analysis.inputs import input_band
from ctdash.model import Model
from ctdash.model.inputs import Input
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.fits.contrast import describe_contrast
from ctdash.results.of_model.inputs import sizes_table
from ctdash.results.of_model.phases import phase_table
from ctdash.wording.inputs import input_sentences, means_caption

if TYPE_CHECKING:
    from ctdash.fitting.result import Fit


def describe_inputs(fit: Fit) -> Description:
    model = fit.model
    if not model.inputs:
        return Description([])
    phases = tuple(each for each in model.inputs if each.kind == "phase")
    parts: list[Part] = [_answers("Phases", model, phases)]
    means = [phase_table(model.variables, each) for each in phases if each.means]
    if means:
        parts += [*means, Text([means_caption(model)])]
    # Among several contrasts one is easily clear by chance, so single effects wait for the answer on all.
    limit = CLEAR_P / max(len(fit.contrasts), 1)
    for contrast in fit.contrasts:
        if contrast.dynamics_p is not None and contrast.dynamics_p < limit:
            parts += describe_contrast(contrast).parts
    parts += [_answers("Events and conditions", model, model.levers), sizes_table(model)]
    return Description(parts, {each.name: _numbers(each) for each in model.inputs})


def _answers(title: str, model: Model, inputs: tuple[Input, ...]) -> Text:
    if not inputs:
        return Text([])
    return Text(input_sentences(replace(model, inputs=inputs)), title)


def _numbers(input: Input) -> dict[str, Any]:
    return {
        **fields_of(input, "kind", "column", "numeric", "amount", "assigned", "target", "reference"),
        **fields_of(input, "note", "means_p", "effect"),
        **fields_of(input_band(input), "lower", "upper"),
        "means": input.means and [means and means._asdict() for means in input.means],
    }
