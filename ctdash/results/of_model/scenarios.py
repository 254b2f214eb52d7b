"""The course of each of a model's scenarios, and its summary."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band, has_bands
from ctdash.analysis.interventions import ScenarioBands, intervene, scenario_bands, summary_bands
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.analysis.scenarios.summary import MEASURES, summarize
from ctdash.figures.curves import trajectory_figure
from ctdash.model import Array, DataFrame, Model, TooLargeError
from ctdash.model.scales import has_scores, origins_and_units, to_scores
from ctdash.model.scenario import Scenario
from ctdash.model.time_units import unit_name
from ctdash.results.of_model.result import Described, Figure, ModelResult, Need, band_or_note
from ctdash.results.question import Question
from ctdash.results.table import Table
from ctdash.wording.scenarios import describe_scenario, off_scale_warnings, scenario_warning, start_sentence

_HAS_SCENARIOS = Need("scenario", lambda model, question: model.scenarios)
_SUFFIXES = ("", "_lower", "_upper")


def _trajectories_table(model: Model, question: Question) -> Table:
    columns, notes = _for_each_scenario(model, question, _trajectories)
    # No headings: a paper shows these as figures.
    return Table(TRAJECTORIES.title, columns, headings={}, notes=notes)


def _summaries_table(model: Model, question: Question) -> Table:
    columns, notes = _for_each_scenario(model, question, _summary)
    headings = {
        "scenario": "Scenario",
        "variable": "Variable",
        "peak": "Peak",
        "peak_time": "Time of peak",
        "cumulative": "Cumulative",
    }
    caption = f"Changes from doing nothing, in the model's units. Times are in {unit_name(model.time_unit)}."
    return Table(SUMMARIES.title, columns, headings, caption, notes)


def _for_each_scenario(
    model: Model, question: Question, build: Callable[[Model, Scenario, float, list[str]], DataFrame]
) -> tuple[dict[Any, Any], list[str]]:
    """The columns of all scenarios, and the notes. `build` adds to the list of notes that it is given."""
    import pandas as pd

    end = question.end_of(model, model.scenarios)
    frames, notes = [], []
    for number, scenario in enumerate(model.scenarios, 1):
        own_notes: list[str] = []
        try:
            frame = build(model, scenario, end, own_notes)
        except TooLargeError as error:
            notes.append(f"“{scenario.name}” is left out. {error}")
            continue
        notes += [f"“{scenario.name}”: {note}" for note in own_notes]
        # Two scenarios can have the same name.
        frame.insert(0, "number", number)
        frame.insert(1, "scenario", scenario.name)
        frames.append(frame)
    if not frames:
        raise TooLargeError(notes[0])
    notes = [start_sentence(model, model.scenarios), scenario_warning(model), *notes]
    return dict(pd.concat(frames, ignore_index=True).items()), list(filter(None, notes))


def _trajectories(model: Model, scenario: Scenario, end: float, notes: list[str]) -> DataFrame:
    paths = intervene(model, scenario_grid(model, scenario, end), scenario)
    frame = paths.to_frame().rename(columns={"dt": "time"})
    if has_bands(model):
        band = band_or_note(lambda: _bands(model, paths.dts, scenario).state, (len(frame),), "state", notes)
        _add_band(frame, "state", band)
    _add_scores(model, frame, "state")
    _add_scores(model, frame, "baseline")
    notes += off_scale_warnings(model, paths)
    return frame


def _summary(model: Model, scenario: Scenario, end: float, notes: list[str]) -> DataFrame:
    def measured() -> Band:
        found = summary_bands(model, scenario, end)
        bands = [getattr(found, name) for name in MEASURES]
        return Band(np.array([band.lower for band in bands]), np.array([band.upper for band in bands]))

    def settled() -> Band:
        unknown = Band(*np.full((2, model.size), np.nan))
        if equilibrium is None:
            return unknown
        found = _bands(model, np.zeros(1), scenario)
        if found.n_stable < found.n_draws:
            notes.append(
                f"The intervals are over the {found.n_stable:,} of {found.n_draws:,} draws that settle."
            )
        return found.equilibrium or unknown

    frame = summarize(model, scenario, end).to_frame()
    equilibrium = intervene(model, 0, scenario).equilibrium
    frame.insert(1, "until", end)
    frame["equilibrium"] = np.nan if equilibrium is None else equilibrium
    if has_bands(model):
        band = band_or_note(measured, (len(MEASURES), model.size), ", ".join(MEASURES), notes)
        for k, name in enumerate(MEASURES):
            _add_band(frame, name, band[k])
        _add_band(frame, "equilibrium", band_or_note(settled, (model.size,), "equilibrium", notes))
    _add_scores(model, frame, "equilibrium")
    if has_scores(model):
        _, points_per_unit = origins_and_units(model)
        for suffix in _SUFFIXES:
            if f"peak{suffix}" in frame:
                frame[f"peak_points{suffix}"] = frame[f"peak{suffix}"] * points_per_unit
    return frame


def _bands(model: Model, times: Array, scenario: Scenario) -> ScenarioBands:
    found = scenario_bands(model, times, scenario)
    assert found is not None
    return found


def _add_band(frame: DataFrame, column: str, band: Band) -> None:
    """Right after the column. Raveled, the band must run as the rows do."""
    for offset, (name, values) in enumerate(band.columns(column).items(), 1):
        frame.insert(list(frame.columns).index(column) + offset, name, np.ravel(values))


def _add_scores(model: Model, frame: DataFrame, state: str) -> None:
    """A column of states again as scale scores. The rows must cycle through the variables."""
    if not has_scores(model):
        return
    for suffix in _SUFFIXES:
        if state + suffix in frame:
            values = frame[state + suffix].to_numpy().reshape(-1, model.size)
            frame[f"{state}_score{suffix}"] = to_scores(model, values).ravel()


def _figure(model: Model, question: Question, scenario: Scenario) -> Described:
    dts = scenario_grid(model, scenario, question.end_of(model, model.scenarios))
    bands = scenario_bands(model, dts, scenario)
    figure = trajectory_figure(model, intervene(model, dts, scenario), bands.state if bands else None)
    return Described(figure, " ".join([f"{scenario.name}.", *describe_scenario(model, scenario)]))


TRAJECTORIES: ModelResult = ModelResult(
    key="trajectories",
    title="Scenario trajectories",
    meaning="state is the deviation from equilibrium, and baseline the same after doing nothing. "
    "Columns with _score are on the variable's own scale.",
    table=_trajectories_table,
    figures=[Figure("scenario", _figure, for_each=lambda model: model.scenarios, only_in_bundle=True)],
    needs=[_HAS_SCENARIOS],
)
SUMMARIES: ModelResult = ModelResult(
    key="summaries",
    title="Scenario summaries",
    meaning="peak, cumulative and recovery_time describe the change from doing nothing, in the model's units. "
    "inf means not by “until”. equilibrium is where the variable ends, and empty if it does not settle.",
    table=_summaries_table,
    needs=[_HAS_SCENARIOS],
)
