"""Every result as a tidy table. An effect runs from the variable in `from` to the one in `to`."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ctdash.exports import input_tables as inputs
from ctdash.exports import intervention_tables as interventions
from ctdash.exports import network_tables as networks
from ctdash.exports.table_parts import add_note, notes_of
from ctdash.model import DataFrame, InputError, Model
from ctdash.parallel import Progress, reporting
from ctdash.results.question import EffectPath, Question, Variable

__all__ = ["TABLES", "Question", "all_tables", "table", "table_titles", "tables"]


@dataclass(frozen=True)
class TableKind:
    title: str
    build: Callable[[Model, Question], DataFrame]
    meaning: str
    needs: tuple[str, ...] = ()


_INPUT, _LEVER = "model with an outside influence", "model with an event or a condition"

TABLES = {
    "drift": TableKind("Drift", networks.drift_table, "The effect of “from” on the rate of change of “to”."),
    "variables": TableKind(
        "Variables",
        networks.variables_table,
        "What is known or assumed of each. A scale score is mean + sd × state.",
    ),
    "time-scales": TableKind(
        "Time scales", networks.time_scales_table, "The drift's eigenvalues, slowest first. inf means never."
    ),
    "lagged": TableKind(
        "Lagged effects", networks.lagged_table, "The change in “to”, dt after “from” rises by 1."
    ),
    "peaks": TableKind(
        "Peaks",
        networks.peaks_table,
        "When each lagged effect is largest. Empty if it is always 0, or is still growing at searched_until.",
    ),
    "sign-changes": TableKind(
        "Sign changes",
        networks.sign_changes_table,
        "Each dt at which a lagged effect changes sign, for the estimate.",
    ),
    "centrality": TableKind(
        "Centrality",
        networks.centrality_table,
        "Total (tec) and indirect (iec) effect centrality; and, in the discrete-time network at dt, "
        "one-step (ei1) and two-step (ei2) expected influence and betweenness.",
    ),
    "path": TableKind(
        "Chosen path",
        networks.path_table,
        "The effect of “from” on “to”. The direct part remains when the variables in “through” are held.",
        ("path",),
    ),
    "targets": TableKind(
        "Targets",
        interventions.targets_table,
        "score is the mean benefit over the horizon, in usual spreads. probability is the share of draws "
        "in which the target is best. best marks the estimate's highest score, and advised that the evidence "
        "carries it. second_gain is what the best second target adds to the best one.",
        ("horizon",),
    ),
    "pairs": TableKind(
        "Best pairs",
        interventions.pairs_table,
        "The two targets that do most together, for the estimate, however unsure it is. No row where no pair helps.",
        ("horizon",),
    ),
    "trajectories": TableKind(
        "Scenario trajectories",
        interventions.trajectories_table,
        "state is the deviation from equilibrium, and baseline the same after doing nothing. "
        "Columns with _score are on the variable's own scale.",
        ("scenario",),
    ),
    "summaries": TableKind(
        "Scenario summaries",
        interventions.summaries_table,
        "peak, cumulative and recovery_time describe the change from doing nothing, in the model's units. "
        "inf means not by “until”. equilibrium is where the variable ends, and empty if it does not settle.",
        ("scenario",),
    ),
    "inputs": TableKind(
        "Outside influences",
        inputs.inputs_table,
        "effect is in scale points for one unit of the input: an event's jump, or the shift of the level. "
        "amount is its usual one. A single effect is a finding only where overall_p is below 0.05.",
        (_INPUT,),
    ),
    "input-effects": TableKind(
        "Influences over time",
        inputs.input_effects_table,
        "The change in each variable, in scale points, dt after the usual amount of the input begins.",
        (_INPUT,),
    ),
    "levers": TableKind(
        "Events and conditions ranked",
        inputs.levers_table,
        "score is the mean benefit of amount over the horizon, in usual spreads: to all variables (overall), or to "
        "those that an assigned exercise does not aim at (others). probability is the share of draws in which "
        "it helps most.",
        (_LEVER, "horizon"),
    ),
}


def table_titles(model: Model, question: Question) -> dict[str, str]:
    """The key and title of each table that applies. Nothing is computed."""
    return {key: each.title for key, each in TABLES.items() if not _lacking(each, model, question)}


def _lacking(kind: TableKind, model: Model, question: Question) -> list[str]:
    given: dict[str, object] = {
        "path": question.path,
        "horizon": question.horizon,
        "scenario": model.scenarios,
    }
    given |= {_INPUT: model.inputs, _LEVER: model.levers}
    return [need for need in kind.needs if not given[need]]


def table(key: str, model: Model, question: Question) -> DataFrame:
    """`attrs["notes"]` says what the columns mean, and what could not be computed."""
    if key not in TABLES:
        raise InputError(f"There is no table “{key}”. Choose from: {', '.join(TABLES)}.")
    if lacking := _lacking(TABLES[key], model, question):
        raise InputError(f"The table “{key}” needs a {lacking[0]}. Give one, or choose another table.")
    frame = TABLES[key].build(model, question.about(model))
    notes, frame.attrs = notes_of(frame), {}
    for note in (TABLES[key].meaning, *notes):
        add_note(frame, note)
    return frame


def all_tables(
    model: Model, question: Question, progress: Progress | None = None
) -> tuple[dict[str, DataFrame], list[str]]:
    """The tables that can be computed, by key; and a sentence on each one that cannot."""
    question, frames, failures = question.about(model), {}, []
    for key, title in reporting(table_titles(model, question).items(), progress):
        try:
            frames[key] = table(key, model, question)
        except InputError as error:
            failures.append(f"The table “{title}” is left out. {error}")
    return frames, failures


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
    """
    frames, failures = all_tables(model, Question(dts, horizon, outcome, until, path))
    for failure in failures:
        warnings.warn(failure, stacklevel=2)
    return frames
