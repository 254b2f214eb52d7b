"""The plain means of each phase beside those of its reference, and the jump at its start."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.inputs import input_band
from ctdash.fitting.phases import phase_title
from ctdash.model import Model
from ctdash.model.inputs import Input
from ctdash.results.description import Description
from ctdash.results.of_model.result import ModelResult, Need
from ctdash.results.question import Question
from ctdash.results.table import Table, estimate_columns, label_columns
from ctdash.wording.inputs import mean_heading, means_caption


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


def _phases(model: Model, question: Question) -> list[Input]:
    return [each for each in model.inputs if each.means]


def _of_each(model: Model, question: Question) -> list[Table]:
    caption = f"In scale points. {means_caption(model)}"
    return [replace(phase_table(model.variables, each), caption=caption) for each in _phases(model, question)]


def _table(model: Model, question: Question) -> Table:
    phases, tables = _phases(model, question), _of_each(model, question)
    columns = label_columns({"phase": [each.name for each in phases], "variable": model.variables})
    columns["against"] = np.repeat([each.reference for each in phases], model.size)
    for name in tables[0].columns:
        columns[name] = np.concatenate([table.columns[name] for table in tables])
    return Table(PHASES.title, columns, notes=[means_caption(model)], read_as=tables)


PHASES: ModelResult = ModelResult(
    key="phases",
    title="Phases",
    meaning="own is the mean score in the phase, and reference that in the phase under “against”. "
    "jump is the sudden change at the phase's start, net of any slow change.",
    table=_table,
    printed=lambda model, question: Description(_of_each(model, question)),
    needs=[Need("model with the means of phases", _phases)],
)
