"""The course of each of a model's scenarios, and its summary."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ctdash.analysis.bands import Band, has_bands
from ctdash.analysis.interventions import ScenarioBands, intervene, scenario_bands, summary_bands
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.analysis.scenarios.summary import MEASURES, summarize
from ctdash.figures.curves import trajectory_figure
from ctdash.model import Array, DataFrame, Model, TooLargeError
from ctdash.model.scales import has_scores, origins_and_units, to_scores
from ctdash.model.scenario import Scenario
from ctdash.results.advice.scenarios import summary_table
from ctdash.results.of_model.result import Described, Figure, ModelResult, Need, band_or_note
from ctdash.results.question import Question
from ctdash.results.table import Table
from ctdash.wording.scenarios import describe_scenario, off_scale_warnings, scenario_warning, start_sentence

_HAS_SCENARIOS = Need("scenario", lambda model, question: model.scenarios)
_SUFFIXES = ("", "_lower", "_upper")


@dataclass(frozen=True)
class _OfScenario:
    frame: DataFrame
    notes: list[str]
    read_as: list[Table]


def _joined(
    title: str, model: Model, question: Question, build: Callable[[Model, Scenario, float], _OfScenario]
) -> Table:
    """The rows of every scenario that can be computed."""
    import pandas as pd

    end = question.end_of(model, model.scenarios)
    frames, notes, read_as = [], [], []
    for number, scenario in enumerate(model.scenarios, 1):
        try:
            found = build(model, scenario, end)
        except TooLargeError as error:
            notes.append(f"“{scenario.name}” is left out. {error}")
            continue
        # Two scenarios can have the same name.
        found.frame.insert(0, "number", number)
        found.frame.insert(1, "scenario", scenario.name)
        frames.append(found.frame)
        notes += [f"“{scenario.name}”: {note}" for note in found.notes]
        read_as += found.read_as
    if not frames:
        raise TooLargeError(notes[0])
    notes = [start_sentence(model, model.scenarios), scenario_warning(model), *notes]
    columns = dict(pd.concat(frames, ignore_index=True).items())
    return Table(title, columns, notes=list(filter(None, notes)), read_as=read_as)


def _trajectories(model: Model, scenario: Scenario, end: float) -> _OfScenario:
    """People read these as figures."""
    notes: list[str] = []
    paths = intervene(model, scenario_grid(model, scenario, end), scenario)
    frame = paths.to_frame().rename(columns={"dt": "time"})
    if has_bands(model):
        band = band_or_note(lambda: _bands(model, paths.dts, scenario).state, (len(frame),), "state", notes)
        _add_band(frame, "state", band)
    _add_scores(model, frame, "state")
    _add_scores(model, frame, "baseline")
    return _OfScenario(frame, [*notes, *off_scale_warnings(model, paths)], [])


def _summary(model: Model, scenario: Scenario, end: float) -> _OfScenario:
    notes: list[str] = []
    summary = summarize(model, scenario, end)
    equilibrium = intervene(model, 0, scenario).equilibrium
    frame = summary.to_frame()
    frame.insert(1, "until", end)
    frame["equilibrium"] = np.nan if equilibrium is None else equilibrium
    intervals = None
    if has_bands(model):
        unknown = Band(*np.full((2, model.size), np.nan))
        try:
            intervals = summary_bands(model, scenario, end)
        except TooLargeError as error:
            notes.append(f"No intervals for {', '.join(MEASURES)}. {error}")
        for name in MEASURES:
            _add_band(frame, name, getattr(intervals, name) if intervals else unknown)
        settled = None if equilibrium is None else _equilibrium_band(model, scenario, notes)
        _add_band(frame, "equilibrium", settled or unknown)
    _add_scores(model, frame, "equilibrium")
    if has_scores(model):
        _, points_per_unit = origins_and_units(model)
        for suffix in _SUFFIXES:
            if f"peak{suffix}" in frame:
                frame[f"peak_points{suffix}"] = frame[f"peak{suffix}"] * points_per_unit
    table = summary_table(model, summary, intervals)
    caption = " ".join([*describe_scenario(model, scenario), table.caption])
    return _OfScenario(
        frame, notes, [replace(table, title=f"{scenario.name}. {table.title}", caption=caption)]
    )


def _equilibrium_band(model: Model, scenario: Scenario, notes: list[str]) -> Band | None:
    try:
        found = _bands(model, np.zeros(1), scenario)
    except TooLargeError as error:
        notes.append(f"No intervals for equilibrium. {error}")
        return None
    if found.n_stable < found.n_draws:
        notes.append(f"The intervals are over the {found.n_stable:,} of {found.n_draws:,} draws that settle.")
    return found.equilibrium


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
    table=lambda model, question: _joined(TRAJECTORIES.title, model, question, _trajectories),
    figures=[Figure("scenario", _figure, for_each=lambda model: model.scenarios, only_in_bundle=True)],
    needs=[_HAS_SCENARIOS],
)
SUMMARIES: ModelResult = ModelResult(
    key="summaries",
    title="Scenario summaries",
    meaning="peak, cumulative and recovery_time describe the change from doing nothing, in the model's units. "
    "inf means not by “until”. equilibrium is where the variable ends, and empty if it does not settle.",
    table=lambda model, question: _joined(SUMMARIES.title, model, question, _summary),
    needs=[_HAS_SCENARIOS],
)
