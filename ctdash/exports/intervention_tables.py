"""The tables about interventions: targets and scenarios."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.interventions import ScenarioBands, intervene, scenario_bands, summary_bands
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.analysis.scenarios.summary import MEASURES, summarize
from ctdash.analysis.targets.rankings import Targets, targets
from ctdash.exports.table_parts import add_note, has_bands, notes_of, try_bands
from ctdash.model import DataFrame, Model, TooLargeError
from ctdash.model.edits import WITHOUT_DRAWS
from ctdash.model.scales import has_scores, origins_and_units, to_scores
from ctdash.model.scenario import Scenario
from ctdash.results.question import Question
from ctdash.wording.scenarios import off_scale_warnings, scenario_warning, start_sentence
from ctdash.wording.targets import headline
from ctdash.wording.uncertainty import why_no_advice

_MOVES = {1: "raise", -1: "lower", 0: "hold"}


def targets_table(model: Model, question: Question) -> DataFrame:
    assert question.horizon is not None
    found = targets(model, question.horizon, question.outcome)
    frame = found.to_frame()
    add_note(frame, headline(found))
    frame["direction"] = frame["direction"].map(_MOVES)
    frame.insert(1, "horizon", question.horizon)
    first = [
        name
        for name in ("kind", "horizon", "variable", "score", "score_lower", "score_upper")
        if name in frame
    ]
    return frame[[*first, *frame.columns.drop(first)]]


def pairs_table(model: Model, question: Question) -> DataFrame:
    import pandas as pd

    rows = [
        (
            kind,
            question.horizon,
            *found.pair,
            *(_MOVES[way] for way in found.pair_direction),
            found.pair_score,
        )
        for kind, found in estimated_targets(model, question).rankings.items()
        if found.pair and found.pair_direction
    ]
    columns = ["kind", "horizon", "first", "second", "first_direction", "second_direction", "score"]
    frame = pd.DataFrame(rows, columns=columns)
    if why := why_no_advice(model):
        add_note(frame, why)
    return frame


def estimated_targets(model: Model, question: Question) -> Targets:
    """The rankings without their probabilities, which take most of the time."""
    assert question.horizon is not None
    return targets(replace(model, covariance=None, **WITHOUT_DRAWS), question.horizon, question.outcome)


def trajectories_table(model: Model, question: Question) -> DataFrame:
    return _for_each_scenario(model, question, _trajectories)


def summaries_table(model: Model, question: Question) -> DataFrame:
    return _for_each_scenario(model, question, _summary)


def _for_each_scenario(
    model: Model, question: Question, build: Callable[[Model, Scenario, float], DataFrame]
) -> DataFrame:
    import pandas as pd

    end = question.end_of(model, model.scenarios)
    frames, notes = [], []
    for number, scenario in enumerate(model.scenarios, 1):
        try:
            frame = build(model, scenario, end)
        except TooLargeError as error:
            notes.append(f"“{scenario.name}” is left out. {error}")
            continue
        notes += [f"“{scenario.name}”: {note}" for note in notes_of(frame)]
        # Two scenarios can have the same name.
        frame.insert(0, "number", number)
        frame.insert(1, "scenario", scenario.name)
        frames.append(frame)
    if not frames:
        raise TooLargeError(notes[0])
    joined = pd.concat(frames, ignore_index=True)
    joined.attrs = {
        "notes": [*filter(None, [start_sentence(model, model.scenarios), scenario_warning(model)]), *notes]
    }
    return joined


def _trajectories(model: Model, scenario: Scenario, end: float) -> DataFrame:
    paths = intervene(model, scenario_grid(model, scenario, end), scenario)
    frame = paths.to_frame().rename(columns={"dt": "time"})
    if has_bands(model):
        try_bands(frame, ["state"], lambda: [_bands(model, paths.dts, scenario).state])
    _add_scores(model, frame, ["state", "baseline"])
    for warning in off_scale_warnings(model, paths):
        add_note(frame, warning)
    return frame


def _summary(model: Model, scenario: Scenario, end: float) -> DataFrame:
    def settled() -> list[Band]:
        found = _bands(model, np.zeros(1), scenario)
        if found.n_stable < found.n_draws:
            add_note(
                frame,
                f"The intervals are over the {found.n_stable:,} of {found.n_draws:,} draws that settle.",
            )
        return [found.equilibrium or unknown]

    def measured() -> list[Band]:
        found = summary_bands(model, scenario, end)
        return [getattr(found, name) for name in MEASURES]

    unknown = Band(*np.full((2, model.size), np.nan))
    frame, equilibrium = summarize(model, scenario, end).to_frame(), intervene(model, 0, scenario).equilibrium
    frame.insert(1, "until", end)
    frame["equilibrium"] = np.nan if equilibrium is None else equilibrium
    if has_bands(model):
        try_bands(frame, list(MEASURES), measured)
        try_bands(frame, ["equilibrium"], lambda: [unknown] if equilibrium is None else settled())
    _add_scores(model, frame, ["equilibrium"])
    if has_scores(model):
        for side in ("", "_lower", "_upper") if has_bands(model) else ("",):
            frame[f"peak_points{side}"] = frame[f"peak{side}"] * origins_and_units(model)[1]
    return frame


def _bands(model: Model, times: np.ndarray, scenario: Scenario) -> ScenarioBands:
    found = scenario_bands(model, times, scenario)
    assert found is not None
    return found


def _add_scores(model: Model, frame: DataFrame, states: list[str]) -> None:
    """The columns of states again as scale scores. The rows must cycle through the variables."""
    if not has_scores(model):
        return
    for name in states:
        for end in ("", "_lower", "_upper"):
            if name + end in frame:
                values = frame[name + end].to_numpy().reshape(-1, model.size)
                frame[f"{name}_score{end}"] = to_scores(model, values).ravel()
