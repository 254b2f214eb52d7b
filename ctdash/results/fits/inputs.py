"""What the phases, events and conditions of a fit did."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ctdash.analysis.bands import CLEAR_P, Band
from ctdash.analysis.inputs import input_band
from ctdash.fitting.phases import phase_title
from ctdash.model import Model
from ctdash.model.inputs import Input
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.fits.contrast import describe_contrast
from ctdash.results.of_model.inputs import sizes_table
from ctdash.results.table import Table, estimate_columns
from ctdash.wording.inputs import input_sentences, mean_heading, means_caption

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


def phase_table(variables: Sequence[str], phase: Input) -> Table:
    """The jump is the only number of a phase without means."""
    columns: dict[str, Any] = {"variable": variables}
    rounded_by = {}
    if phase.means:
        reference, own, lower, upper = np.array([each or np.full(4, np.nan) for each in phase.means]).T
        band = Band(lower, upper)
        columns |= {"reference": reference, "own": own}
        columns |= estimate_columns("difference", own - reference, band)
        rounded_by = {"reference": band, "own": band}
    columns |= estimate_columns("jump", phase.effect, input_band(phase))
    headings = {
        "variable": "Variable",
        "reference": mean_heading(phase, phase.reference),
        "own": mean_heading(phase, phase.name),
        "difference": "Difference",
        "jump": "Jump at the start, net of trend",
    }
    return Table(phase_title(phase), columns, headings, rounded_by=rounded_by)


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
