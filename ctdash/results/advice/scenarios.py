"""What a scenario of pulses, presses, events and conditions does."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.interventions import (
    ScenarioBands,
    SummaryBands,
    Trajectories,
    fluctuation,
    intervene,
    scenario_bands,
    summary_bands,
)
from ctdash.analysis.scenarios.grid import scenario_grid
from ctdash.analysis.scenarios.summary import MEASURES, Summary, summarize
from ctdash.figures.charts import Figure
from ctdash.figures.curves import trajectory_figure
from ctdash.model import Array, Model
from ctdash.model.scales import has_scores, origins_and_units, score_unit, state_unit
from ctdash.model.scenario import Scenario
from ctdash.model.time_units import format_duration, unit_name
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.rounding import MISSING, Cell
from ctdash.results.table import Table, estimate_columns, label_columns
from ctdash.wording import scenarios as words
from ctdash.wording.uncertainty import time_span

ScenarioDoubt = tuple[ScenarioBands, SummaryBands]

HEADINGS = {
    "state": "Deviation",
    "baseline": "After doing nothing",
    "peak": "Peak change",
    "peak_time": "Peak after",
    "cumulative": "Cumulative",
    "recovery_time": "Worn off after",
}
_TIMES = ("peak_time", "recovery_time")


@dataclass(frozen=True)
class Story:
    """One scenario, for an output that can draw it."""

    steps: list[str]
    figure: Figure
    sentences: list[str]
    warnings: list[str]
    summary: Table


def scenario_doubt(model: Model, scenario: Scenario, end: float) -> ScenarioDoubt | None:
    """The slow part of a story. None without draws."""
    paths = scenario_bands(model, scenario_grid(model, scenario, end), scenario)
    summary = summary_bands(model, scenario, end)
    return (paths, summary) if paths and summary else None


def story(
    model: Model,
    scenario: Scenario,
    end: float,
    doubt: ScenarioDoubt | None,
    emphasised: Sequence[int] = (),
    fluctuating: int | None = None,
) -> Story:
    bands, intervals = doubt or (None, None)
    dts = scenario_grid(model, scenario, end)
    paths = intervene(model, dts, scenario)
    summary = summarize(model, scenario, end)
    sds = None if fluctuating is None else fluctuation(model, dts, scenario)
    outline = None if fluctuating is None or sds is None else (fluctuating, sds)
    return Story(
        steps=words.describe_scenario(model, scenario),
        figure=trajectory_figure(model, paths, bands.state if bands else None, emphasised, outline),
        sentences=words.scenario_sentences(model, scenario, paths, summary, bands, intervals),
        warnings=words.off_scale_warnings(model, paths),
        summary=summary_table(model, summary, intervals),
    )


def describe_intervention(
    model: Model, scenario: Scenario, times: Sequence[float], end: float
) -> Description:
    """The state at these `times`, in place of a chart, and the summary up to `end`."""
    dts, rows = np.unique(times, return_inverse=True)
    paths = intervene(model, dts, scenario)
    summary = summarize(model, scenario, end)
    bands = scenario_bands(model, dts, scenario)
    intervals = summary_bands(model, scenario, end)
    sds = fluctuation(model, dts, scenario)

    steps = [words.describe_step(model, step) for step in scenario.interventions]
    sentences = words.scenario_sentences(model, scenario, paths, summary, bands, intervals)
    warnings = _warnings(model, scenario, end)
    present = words.present_sentence(model, scenario)
    notes = [words.start_sentence(model, [scenario]), words.fluctuation_sentence(model)]
    title = f"{model.name} (times in {unit_name(model.time_unit)})"
    parts: list[Part] = [
        Text([present, *steps, *sentences], title),
        Text(warnings, "Warnings"),
        *_in_halves(summary_table(model, summary, intervals)),
        trajectory_table(model, paths, bands, sds, rows),
    ]
    if paths.equilibrium is not None:
        parts.append(equilibrium_table(model, paths.equilibrium, bands.equilibrium if bands else None))
    parts.append(Text([*notes, *model.caveats], "Keep in mind"))

    numbers = {
        **fields_of(model, "name", "caveats", "time_unit", "variables"),
        "steps": steps,
        **fields_of(paths, "stable", "equilibrium", "unstable_presses"),
        "equilibrium_band": bands.equilibrium if bands else None,
        "n_draws": bands.n_draws if bands else 0,
        "n_stable": bands.n_stable if bands else 0,
        "at": [_numbers_at(row, paths, bands, sds) for row in rows],
        "summary": {"until": summary.end, **fields_of(summary, *MEASURES)},
        "summary_band": intervals and _summary_ends(intervals),
        "sentences": sentences,
        "warnings": warnings,
        "notes": list(filter(None, [present, *notes])),
    }
    return Description(parts, numbers)


def summary_table(model: Model, summary: Summary, intervals: SummaryBands | None = None) -> Table:
    """The change of each variable relative to doing nothing; in scale points where the model has them."""
    points = origins_and_units(model)[1]
    columns: dict[str, Any] = {"variable": model.variables}
    for measure in MEASURES:
        band = getattr(intervals, measure) if intervals else None
        for name, values in estimate_columns(measure, getattr(summary, measure), band).items():
            columns[name] = values if measure in _TIMES else values * points
    unit = score_unit(model) or "unit"
    headings = {
        "variable": "",
        "peak": f"{HEADINGS['peak']}, in {unit}s",
        "peak_time": HEADINGS["peak_time"],
        "cumulative": f"{HEADINGS['cumulative']}, in {unit}s × {unit_name(model.time_unit)}",
        "recovery_time": HEADINGS["recovery_time"],
    }
    title = f"Change relative to doing nothing, within {format_duration(summary.end, model.time_unit)}"
    caption = "A change has worn off once it stays within 10% of its peak."
    worded = {measure: _time_cells(model, summary, intervals, measure) for measure in _TIMES}
    return Table(title, columns, headings, caption, worded=worded)


def trajectory_table(
    model: Model, paths: Trajectories, bands: ScenarioBands | None, sds: Array | None, rows: np.ndarray
) -> Table:
    """Each variable at the times that `rows` picks from `paths.dts`."""
    band = Band(bands.state.lower[rows].T, bands.state.upper[rows].T) if bands else None
    columns = label_columns({"variable": model.variables, "time": paths.dts[rows]})
    columns |= estimate_columns("state", paths.state[rows].T, band)
    if paths.baseline.any():
        columns |= estimate_columns("baseline", paths.baseline[rows].T)
    if sds is not None:
        columns |= estimate_columns("fluctuation", sds[rows].T)
    headings = {
        "variable": "",
        "time": "Time",
        "state": HEADINGS["state"],
        "baseline": HEADINGS["baseline"],
        "fluctuation": "Ordinary fluctuation (SD)",
    }
    caption = [f"Like the values of the options, these are in {_state_units(model)}."]
    if has_scores(model):
        caption.append("The sentences give scale scores.")
    if bands:
        caption.append("The 95% band is how well the model is known.")
    exact_times = [Cell(f"{time:.10g}") for time in columns["time"]]
    return Table(
        "Deviations from the usual level", columns, headings, " ".join(caption), worded={"time": exact_times}
    )


def equilibrium_table(model: Model, equilibrium: Array, band: Band | None) -> Table:
    columns = {"variable": model.variables, **estimate_columns("equilibrium", equilibrium, band)}
    return Table("In the end", columns, {"variable": "", "equilibrium": "Deviation"})


def _in_halves(summary: Table) -> list[Table]:
    """With its intervals beside its numbers, the summary is too wide for one table."""
    if "peak_lower" not in summary.columns:
        return [summary]
    first = summary.showing("variable", "peak", "peak_time")
    second = summary.showing("variable", "cumulative", "recovery_time")
    return [replace(first, caption=""), replace(second, title="The same, continued")]


def _state_units(model: Model) -> str:
    return f"{state_unit(model)}s" if state_unit(model) else "the model's units"


def _time_cells(model: Model, summary: Summary, intervals: SummaryBands | None, measure: str) -> list[Cell]:
    """A variable that never moves has no times."""
    cells = []
    for k, time in enumerate(getattr(summary, measure)):
        band = getattr(intervals, measure)[k] if intervals else None
        cells.append(
            _time_cell(time, band, summary.end, model.time_unit) if summary.peak[k] else Cell(MISSING)
        )
    return cells


def _time_cell(time: float, band: Band | None, end: float, unit: str | None) -> Cell:
    value = "still there"
    if math.isfinite(time):
        value = format_duration(time, unit, digits=2 if band else 3)
    if band is None or not math.isfinite(band.lower):
        return Cell(value)
    span = time_span(band, end, unit)
    return Cell(value) if span == value else Cell(value, span=span)


def _warnings(model: Model, scenario: Scenario, end: float) -> list[str]:
    warnings = [words.scenario_warning(model)]
    if has_scores(model):
        # Over the whole range: a score can leave its scale between the times that are listed.
        whole = intervene(model, scenario_grid(model, scenario, end), scenario)
        warnings += words.off_scale_warnings(model, whole)
    warnings += words.lever_warnings(model, scenario)
    return list(filter(None, warnings))


def _numbers_at(
    row: int, paths: Trajectories, bands: ScenarioBands | None, sds: Array | None
) -> dict[str, Any]:
    return {
        "dt": paths.dts[row],
        "state": paths.state[row],
        "baseline": paths.baseline[row],
        "band": bands.state[row] if bands else None,
        "fluctuation": None if sds is None else sds[row],
    }


def _summary_ends(intervals: SummaryBands) -> dict[str, Any]:
    bands = fields_of(intervals, *MEASURES)
    return {
        "lower": {measure: band.lower for measure, band in bands.items()},
        "upper": {measure: band.upper for measure, band in bands.items()},
    }
