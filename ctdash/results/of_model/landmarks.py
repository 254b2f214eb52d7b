"""When each lagged effect peaks, and when it changes sign."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band, curve_bands, has_bands, required_draws
from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.landmarks import Landmark, Landmarks, landmarks, peak_time_band
from ctdash.analysis.transition import lagged
from ctdash.model import Array, Model, TooLargeError
from ctdash.model.limits import MAX_PEAK_BAND_CELLS
from ctdash.model.numbers import format_number, listed
from ctdash.model.time_units import format_duration, unit_name
from ctdash.results.description import Description, Text
from ctdash.results.of_model.result import ModelResult, band_or_note
from ctdash.results.question import Question
from ctdash.results.table import Table, estimate_columns, label_columns

HEADINGS = {"from": "From", "to": "To", "peak_dt": "Δt of the peak", "peak": "Effect", "course": "Course"}
_ON_INTERVALS = (
    "The interval of peak is that of the effect at peak_dt. That of peak_dt ends at searched_until at most."
)


def _search(model: Model, question: Question) -> Landmarks:
    """A few short Δt say nothing about where to look for peaks, so by default the natural range is searched."""
    end = question.peaks_until
    return landmarks(model, max(natural_range(model), *question.dts) if end is None else end)


def _peaks(found: Landmarks, with_effect_band: bool) -> Table:
    model, marks, notes = found.model, list(found.by_pair.values()), list[str]()
    times = np.array([mark.peak_dt for mark in marks], float)
    time_band = effect_band = None
    if has_bands(model):
        time_band = band_or_note(partial(_time_band, found, times), times.shape, "peak_dt", notes)
        if with_effect_band:
            notes.insert(0, _ON_INTERVALS)
            effect_band = band_or_note(partial(_effect_band, model, times), times.shape, "peak", notes)
    columns = {
        **label_columns({"from": model.variables, "to": model.variables}),
        **estimate_columns("peak_dt", times, time_band),
        **estimate_columns("peak", np.array([mark.peak for mark in marks], float), effect_band),
        "growing": [mark.growing for mark in marks],
        "searched_until": np.full(len(marks), found.end),
    }
    caption = (
        f"Times are in {unit_name(model.time_unit)}. "
        "A dash: the effect is always 0, or had not peaked within the range searched."
    )
    return Table(PEAKS.title, columns, HEADINGS, caption, notes)


def _time_band(found: Landmarks, times: Array) -> Band:
    """`times` runs by cause, then outcome, and is NaN for an effect without a peak."""
    band = peak_time_band(found.model, found.end)
    ends = [band.lower.T.ravel(), band.upper.T.ravel()]
    return Band(*np.where(np.isnan(times), np.nan, ends))


def _effect_band(model: Model, times: Array) -> Band:
    draws, ends = required_draws(model), np.full((2, len(times)), np.nan)
    rows = np.flatnonzero(np.isfinite(times))
    dts, places = np.unique(times[rows], return_inverse=True)
    if len(dts) * draws.size > MAX_PEAK_BAND_CELLS:
        raise TooLargeError("There are too many peaks and draws. See the intervals of the lagged effects.")
    if rows.size:
        causes, outcomes = np.divmod(rows, model.size)
        band = curve_bands(lagged, draws, dts)[places, outcomes, causes]
        ends[:, rows] = band.lower, band.upper
    return Band(*ends)


def _peaks_table(model: Model, question: Question) -> Table:
    return _peaks(_search(model, question), with_effect_band=True)


def _printed(model: Model, question: Question) -> Description:
    found = _search(model, question)
    table = _peaks(found, with_effect_band=False)
    rows: list[dict[str, Any]] = []
    for row, ((cause, outcome), mark) in enumerate(found.by_pair.items()):
        rows.append({"cause": cause, "outcome": outcome, **asdict(mark)})
        if has_bands(model) and not np.isnan(table.columns["peak_dt_lower"][row]):
            ends = table.columns["peak_dt_lower"][row], table.columns["peak_dt_upper"][row]
            rows[-1]["peak_dt_band"] = Band(*ends)
    shown = replace(
        table,
        title=f"Peaks and sign changes up to Δt = {format_duration(found.end, model.time_unit)}",
        columns={**table.columns, "course": [_course(mark) for mark in found.by_pair.values()]},
    )
    return Description([shown, Text(table.notes)], {"until": found.end, "landmarks": rows})


def _course(mark: Landmark) -> str:
    phrases = []
    if mark.sign_changes:
        phrases.append(f"changes sign at {listed([format_number(dt) for dt in mark.sign_changes])}")
    if mark.peak is None:
        phrases.append("largest at the end" if mark.growing else "no effect")
    return "; ".join(phrases) or "keeps its sign"


def _sign_changes_table(model: Model, question: Question) -> Table:
    found = _search(model, question)
    changes = [(*pair, dt) for pair, mark in found.by_pair.items() for dt in mark.sign_changes]
    columns = {
        "from": np.array([cause for cause, _, _ in changes], str),
        "to": np.array([outcome for _, outcome, _ in changes], str),
        "dt": np.array([dt for _, _, dt in changes], float),
        "searched_until": np.full(len(changes), found.end),
    }
    caption = f"For the estimate, up to Δt = {format_duration(found.end, model.time_unit)}."
    headings = {"from": "From", "to": "To", "dt": f"Δt, in {unit_name(model.time_unit)}"}
    return Table(SIGN_CHANGES.title, columns, headings, caption)


PEAKS: ModelResult = ModelResult(
    key="peaks",
    title="Peaks",
    meaning="When each lagged effect is largest. Empty if it is always 0, or is still growing at searched_until.",
    table=_peaks_table,
    printed=_printed,
)
SIGN_CHANGES: ModelResult = ModelResult(
    key="sign-changes",
    title="Sign changes",
    meaning="Each dt at which a lagged effect changes sign, for the estimate.",
    table=_sign_changes_table,
)
