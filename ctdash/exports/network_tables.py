"""The tables about the network: its effects, time scales and centrality."""

import numpy as np

from ctdash.analysis.bands import (
    Band,
    bands,
    centrality_bands,
    curve_bands,
    drift_intervals,
    effect_bands,
    lagged_bands,
    required_draws,
)
from ctdash.analysis.centrality import centrality, total_effect_sum
from ctdash.analysis.discrete import betweenness, discrete_centrality, expected_influence_2
from ctdash.analysis.dynamics import dynamics, natural_range
from ctdash.analysis.effects import effects, lagged_effects
from ctdash.analysis.landmarks import landmarks, peak_time_band
from ctdash.analysis.stationary import momentary_share
from ctdash.analysis.targets.rankings import spreads_of
from ctdash.analysis.transition import lagged
from ctdash.exports.table_parts import add_band, add_note, by_cause, has_bands, try_bands
from ctdash.model import Array, DataFrame, InputError, Model, TooLargeError
from ctdash.model.limits import MAX_PEAK_BAND_CELLS, MAX_TABLE_ROWS
from ctdash.results.question import Question
from ctdash.tidy import tidy_frame


def drift_table(model: Model, _: Question) -> DataFrame:
    frame = tidy_frame({"from": model.variables, "to": model.variables}, {"drift": model.drift.T})
    if (intervals := drift_intervals(model)) is not None:
        add_band(frame, "drift", by_cause(intervals))
    if model.drift_se is not None:
        frame["drift_se"] = model.drift_se.T.ravel()
    return frame


def variables_table(model: Model, _: Question) -> DataFrame:
    frame = tidy_frame(
        {"variable": model.variables}, {"higher_is": [p.valence or "worse" for p in model.profiles]}
    )
    frame["confirmed"] = [profile.valence is not None for profile in model.profiles]
    for field in ("weight", "changeable"):
        frame[field] = [getattr(profile, field) for profile in model.profiles]
    frame["spread"], source = spreads_of(model)
    frame["spread_source"] = [
        "assumed" if source == "user" and profile.spread is None else source for profile in model.profiles
    ]
    for field in ("mean", "sd", "minimum", "maximum"):
        frame[field] = np.array([getattr(profile, field) for profile in model.profiles], float)
    if model.levels_at:
        add_note(frame, f"mean is the latest level, {model.levels_at}.")
    if model.momentary is not None and model.diffusion is not None:
        frame["momentary_share"] = momentary_share(model.drift, model.diffusion, model.momentary)
        add_note(frame, "momentary_share is the share of an answer's variance that does not carry over.")
    return frame


def time_scales_table(model: Model, _: Question) -> DataFrame:
    def real_parts(draws: Array) -> Array:
        return np.sort(np.linalg.eigvals(draws).real)[:, ::-1]

    frame = dynamics(model).to_frame()
    if has_bands(model):
        real = bands(real_parts, required_draws(model))
        ends = np.array([real.lower, real.upper])
        add_band(frame, "real", real)
        with np.errstate(divide="ignore", over="ignore"):
            add_band(frame, "half_life", Band(*np.where(ends < 0, np.log(2) / -ends, np.inf)))
        add_note(frame, "In each draw the modes are numbered anew, slowest first. Periods have no intervals.")
    return frame


def lagged_table(model: Model, question: Question) -> DataFrame:
    if (rows := len(question.dts) * model.drift.size) > MAX_TABLE_ROWS:
        raise InputError(f"The table would have {rows:,} rows, over {MAX_TABLE_ROWS:,}. Choose fewer Δt.")
    frame = lagged_effects(model, question.dts).to_frame()
    if has_bands(model):
        try_bands(frame, ["lagged"], lambda: [by_cause(lagged_bands(model, question.dts))])
    return frame


def peaks_table(model: Model, question: Question) -> DataFrame:
    def times() -> list[Band]:
        band = by_cause(peak_time_band(model, frame["searched_until"].iloc[0]))
        return [Band(*np.where(frame["peak_dt"].isna(), np.nan, [band.lower.ravel(), band.upper.ravel()]))]

    frame = _landmarks_frame(model, question).drop(columns="sign_changes")
    if has_bands(model):
        add_note(
            frame,
            "The interval of peak is that of the effect at peak_dt. That of peak_dt ends at searched_until at most.",
        )
        try_bands(frame, ["peak_dt"], times)
        try_bands(frame, ["peak"], lambda: [_band_at_peaks(model, frame["peak_dt"].to_numpy())])
    return frame


def sign_changes_table(model: Model, question: Question) -> DataFrame:
    frame = _landmarks_frame(model, question).rename(columns={"sign_changes": "dt"})
    frame = frame[["from", "to", "dt", "searched_until"]].explode("dt").dropna(ignore_index=True)
    return frame.astype({"dt": float})


def centrality_table(model: Model, question: Question) -> DataFrame:
    def continuous() -> list[Band]:
        found = centrality_bands(model, dts)
        return [found.tec, found.iec]

    def discrete() -> list[Band]:
        found = curve_bands(_discrete_measures, required_draws(model), dts)
        return [found[:, 0], found[:, 1], found[:, 2]]

    dts = np.array(question.dts)
    frame = centrality(model, dts).to_frame()
    frame = frame.join(discrete_centrality(model, dts).to_frame().drop(columns=["dt", "variable"]))
    if has_bands(model):
        try_bands(frame, ["tec", "iec"], continuous)
        try_bands(frame, ["ei1", "ei2", "betweenness"], discrete)
    return frame


def path_table(model: Model, question: Question) -> DataFrame:
    def parts() -> list[Band]:
        found = effect_bands(model, split.dts, split.cause, split.outcome, split.mediators)
        return [found.total, found.direct, found.indirect]

    assert question.path is not None
    split = effects(model, question.dts, *question.path)
    frame = split.to_frame()
    frame.insert(2, "through", "; ".join(split.mediators))
    if has_bands(model):
        try_bands(frame, ["total", "direct", "indirect"], parts)
    return frame


def _landmarks_frame(model: Model, question: Question) -> DataFrame:
    """A few short Δt say nothing about where to look for peaks, so the natural range is always searched."""
    end = max(natural_range(model), *question.dts)
    return landmarks(model, end).to_frame().assign(searched_until=end)


def _band_at_peaks(model: Model, times: Array) -> Band:
    """`times` runs by cause, then outcome, and is NaN for an effect without a peak."""
    draws, ends = required_draws(model), np.full((2, len(times)), np.nan)
    rows = np.flatnonzero(np.isfinite(times))
    if len(np.unique(times[rows])) * draws.size > MAX_PEAK_BAND_CELLS:
        raise TooLargeError("There are too many peaks and draws. See the intervals of the lagged effects.")
    if rows.size:
        dts, places = np.unique(times[rows], return_inverse=True)
        causes, outcomes = np.divmod(rows, model.size)
        found = curve_bands(lagged, draws, dts)[places, outcomes, causes]
        ends[:, rows] = found.lower, found.upper
    return Band(*ends)


@np.errstate(over="ignore", invalid="ignore")
def _discrete_measures(draws: Array, dts: Array) -> Array:
    phi = lagged(draws, dts)
    return np.stack([total_effect_sum(phi), expected_influence_2(phi), betweenness(phi)], -2)
