"""What a column of a result's `to_frame()` is called on an axis: its heading in the tables, with its time unit."""

from typing import Any

from ctdash.analysis.dynamics import Dynamics
from ctdash.analysis.interventions import ScenarioBands, SummaryBands, Trajectories
from ctdash.analysis.landmarks import Landmarks
from ctdash.analysis.scenarios.summary import Summary
from ctdash.analysis.targets.levers import Levers
from ctdash.analysis.targets.rankings import Targets
from ctdash.fitting.shown.findings import Findings
from ctdash.model.time_units import unit_name
from ctdash.results.advice import rankings, scenarios
from ctdash.results.advice.path import PARTS
from ctdash.results.of_model import findings, landmarks, time_scales
from ctdash.results.statistics import STATISTICS

EFFECT = "Effect of a rise by 1"

# One key can mean two things, as `peak` does, so a result's own headings come first.
_OWN_HEADINGS = {
    Dynamics: time_scales.HEADINGS,
    Landmarks: landmarks.HEADINGS,
    Findings: findings.HEADINGS,
    **dict.fromkeys((Targets, Levers), rankings.HEADINGS),
    **dict.fromkeys((Trajectories, ScenarioBands, Summary, SummaryBands), scenarios.HEADINGS),
}
_NAMES = {
    **{statistic.key: statistic.name for statistic in STATISTICS},
    **{part: f"{part} {EFFECT}".capitalize() for part in PARTS},
    "lagged": EFFECT,
    "half_life": time_scales.HEADINGS["half_life"],
    "se": "Standard error",
    "sd": "SD",
    "aic": "AIC",
    "bic": "BIC",
    "minus2ll": "−2 log-likelihood",
}
_TIMES = ("half_life", "half_life_before", "period", "peak_dt", "peak_time", "recovery_time")
_RATES = ("drift", "real", "imaginary", "rate", "alias", "truth", "bias")


def axis_title(result: Any, column: str) -> str:
    """A column without a heading is named by its key, in words."""
    names = _NAMES | _OWN_HEADINGS.get(type(result), {})
    name, unit = names.get(column, column.replace("_", " ").capitalize()), unit_name(time_unit_of(result))
    if column in _TIMES:
        return f"{name}, in {unit}"
    if column in _RATES:
        return f"{name}, per {unit[:-1]}"
    if column == "cumulative" and isinstance(result, Summary | SummaryBands):
        return f"{name}, in units × {unit}"
    return name


def time_unit_of(result: Any) -> str | None:
    """Its own, or that of the part that it keeps of what it was found from."""
    owners: list[Any] = [result, *(getattr(result, part, None) for part in ("model", "series", "split"))]
    return next((owner.time_unit for owner in owners if hasattr(owner, "time_unit")), None)
