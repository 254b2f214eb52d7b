"""What a diary shows about each variable, in a clinician's words."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ctdash.analysis.bands import Estimated
from ctdash.analysis.inputs import makes_a_difference
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.fitting.shown.findings import Findings
from ctdash.fitting.shown.verdict import named
from ctdash.model import Model
from ctdash.model.numbers import format_number, percent
from ctdash.model.time_units import format_duration

_UNCLEAR = "none clear"


def with_account(model: Model, found: Findings) -> Model:
    """The words stay with the model, so that its report can tell them without the data."""
    unit = model.time_unit
    is_moved = any(makes_a_difference(model, each) for each in model.inputs if each.kind != "event")
    changed = ~found.change.holds_zero & (found.changes or is_moved)
    columns = _columns(found, changed, unit)
    sentences = [_course(found, changed, is_moved), _lingering(found, unit), _rhythm(found)]
    if model.size > 1:
        sentences.append(_together(found))
    profiles = tuple(
        replace(profile, findings=tuple((head, cells[k]) for head, cells in columns.items()))
        for k, profile in enumerate(model.profiles)
    )
    return replace(model, findings=tuple(filter(None, sentences)), profiles=profiles)


def _columns(found: Findings, changed: np.ndarray, unit: str | None) -> dict[str, list[str]]:
    """A cell for each variable under each head."""
    swings = has_rhythm(found)

    def each(estimated: Estimated, say: Callable[[float], str], flags: np.ndarray | bool = True) -> list[str]:
        ends = zip(
            *np.broadcast_arrays(flags, estimated.value, estimated.lower, estimated.upper), strict=True
        )
        return [
            f"{say(mid)} ({say(low)} to {say(high)})" if flag else _UNCLEAR for flag, mid, low, high in ends
        ]

    columns = {
        "Latest level": each(found.level, score_text),
        "Change": each(found.change, lambda change: format_number(change, 2, signed=True), changed),
        "Lingers": each(found.half_life, lambda time: format_duration(time, unit, 2)),
        "Momentary": each(found.momentary, lambda share: f"{share:.0%}"),
    }
    if found.changes is None and not changed.any():
        del columns["Change"]
    if _is_exact(found):
        del columns["Momentary"]
    if found.day:
        peaks = found.phases[found.rhythm.value.argmax(axis=0)]
        columns["Daily rhythm"] = [
            f"swings by {format_number(swing, 2)}" + f", highest at {clock_time(peak)}" * found.has_clock
            if flag
            else _UNCLEAR
            for flag, swing, peak in zip(swings, found.swing.value, peaks, strict=True)
        ]
    return columns


def _together(found: Findings) -> str:
    strengths = np.tril(np.abs(found.together.value) * ~found.together.holds_zero)
    if not strengths.any():
        return "No two variables clearly move together, once the others are allowed for."
    later, first = np.unravel_index(strengths.argmax(), strengths.shape)
    value = found.together.value[later, first]
    how = "together" if value > 0 else "in opposite ways"
    return f"Of all pairs, {found.variables[first]} and {found.variables[later]} move {how} most."


def has_rhythm(found: Findings) -> np.ndarray:
    return (~found.rhythm.holds_zero).any(axis=0) & np.array(found.chance_of_rhythm >= CLEAR_SHARE)


def clock_time(phase: float) -> str:
    return f"{round(24 * phase) % 24:02}:00"


def score_text(value: float) -> str:
    return format_number(value, 3) if abs(value) < 1000 else f"{value:,.0f}".replace("-", "−")


def _course(found: Findings, changed: np.ndarray, is_moved: bool) -> str:
    """`is_moved`: whether a phase or a condition clearly goes with other levels."""
    moves = [
        f"{names} {verb}"
        for verb, sign in (("fell", -1), ("rose", 1))
        if (names := named(found.variables, changed & (np.sign(found.change.value) == sign)))
    ]
    if moves:
        return f"From the first report to the last, {'; '.join(moves)}."
    if names := named(found.variables, found.course.lower.max(axis=0) > found.course.upper.min(axis=0)):
        return f"The level of {names} moved up and down, but no level clearly ended elsewhere than it began."
    if found.changes is None:
        return "There are too few reports to look for a change of level."
    if is_moved:
        return "No level clearly ended elsewhere than it began."
    return "No level clearly changed."


def _lingering(found: Findings, unit: str | None) -> str:
    if not found.lingers:
        return "The ups and downs could all be momentary: these data do not show that anything lingers."
    time = format_duration(float(np.median(found.half_life.value)), unit, 2)
    if _is_exact(found):
        return f"Typically, the ups and downs fade by half in about {time}."
    share = percent(float(np.median(found.momentary.value)))
    return (
        f"Typically, {share} of the ups and downs is momentary, and the rest fades by half in about {time}."
    )


def _is_exact(found: Findings) -> bool:
    """Whether the model has no momentary part."""
    return bool(found.momentary.upper.max() < 1e-4)


def _rhythm(found: Findings) -> str:
    names = named(found.variables, has_rhythm(found))
    return names and f"There is a daily rhythm in {names}."
