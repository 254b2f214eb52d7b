"""Every result of a model. An effect runs from the variable in `from` to the one in `to`."""

import warnings
from dataclasses import replace
from typing import Any

from ctdash.model import DataFrame, InputError, Model
from ctdash.parallel import Progress, reporting
from ctdash.results.of_model.centrality import CENTRALITY
from ctdash.results.of_model.drift import DRIFT
from ctdash.results.of_model.findings import FINDINGS
from ctdash.results.of_model.inputs import INPUT_EFFECTS, INPUTS
from ctdash.results.of_model.lagged import LAGGED
from ctdash.results.of_model.landmarks import PEAKS, SIGN_CHANGES
from ctdash.results.of_model.path import PATH
from ctdash.results.of_model.phases import PHASES
from ctdash.results.of_model.rankings import LEVERS, PAIRS, TARGETS
from ctdash.results.of_model.result import ModelResult
from ctdash.results.of_model.scenarios import SUMMARIES, TRAJECTORIES
from ctdash.results.of_model.time_scales import TIME_SCALES
from ctdash.results.of_model.variables import VARIABLES
from ctdash.results.question import EffectPath, Question, Variable
from ctdash.results.table import Table

_IN_ORDER = (
    DRIFT,
    VARIABLES,
    FINDINGS,
    TIME_SCALES,
    LAGGED,
    PEAKS,
    SIGN_CHANGES,
    CENTRALITY,
    PATH,
    TARGETS,
    PAIRS,
    TRAJECTORIES,
    SUMMARIES,
    INPUTS,
    PHASES,
    INPUT_EFFECTS,
    LEVERS,
)
RESULTS = {result.key: result for result in _IN_ORDER}


def results_of(model: Model, question: Question) -> list[ModelResult]:
    """Those that apply. Nothing is computed."""
    return [result for result in RESULTS.values() if not result.lacks(model, question)]


def table(key: str, model: Model, question: Question) -> Table:
    """Its notes say what the columns mean, and what could not be computed."""
    if key not in RESULTS:
        raise InputError(f"There is no table “{key}”. Choose from: {', '.join(RESULTS)}.")
    result = RESULTS[key]
    if lacking := result.lacks(model, question):
        raise InputError(f"The table “{key}” needs a {lacking[0]}. Give one, or choose another table.")
    found = result.table(model, question.about(model))
    return replace(found, notes=[result.meaning, *found.notes])


def all_tables(
    model: Model, question: Question, progress: Progress | None = None
) -> tuple[dict[str, Table], list[str]]:
    """The tables that can be computed, by key; and a sentence on each one that cannot."""
    question = question.about(model)
    found, failures = {}, []
    for result in reporting(results_of(model, question), progress):
        try:
            found[result.key] = table(result.key, model, question)
        except InputError as error:
            failures.append(f"The table “{result.title}” is left out. {error}")
    return found, failures


def tables(
    model: Model,
    dts: Any,
    horizon: float | None = None,
    outcome: Variable | None = None,
    until: float | None = None,
    path: EffectPath | None = None,
) -> dict[str, DataFrame]:
    """Every table that applies, by key. One that cannot be computed is left out, with a warning.

    `horizon` adds the targets, for all variables or one `outcome`. `until` ends the model's scenarios.
    `path` is (cause, outcome, mediators), with None for all other variables as mediators.
    Each table's `attrs["notes"]` says what its columns mean.
    """
    found, failures = all_tables(model, Question(dts, horizon, outcome, until, path))
    for failure in failures:
        warnings.warn(failure, stacklevel=2)
    return {key: each.to_frame() for key, each in found.items()}
