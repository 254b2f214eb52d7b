"""What a diary shows, as a model keeps it: each variable's estimates, and sentences on them all."""

from dataclasses import replace

import numpy as np

from ctdash.analysis.bands import Estimated
from ctdash.analysis.inputs import makes_a_difference
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.fitting.shown.findings import Findings
from ctdash.fitting.shown.verdict import named
from ctdash.model import Model
from ctdash.model.estimates import Estimate, Estimates
from ctdash.model.numbers import percent
from ctdash.model.time_units import format_duration


def with_account(model: Model, found: Findings) -> Model:
    """The findings stay with the model, so that its report can tell them without the data."""
    unit = model.time_unit
    is_moved = any(makes_a_difference(model, each) for each in model.inputs if each.kind != "event")
    changed = ~found.change.holds_zero & (found.changes or is_moved)
    sentences = [_course(found, changed, is_moved), _lingering(found, unit), _rhythm(found)]
    if model.size > 1:
        sentences.append(_together(found))
    profiles = tuple(
        replace(profile, estimates=_estimates(found, changed, k)) for k, profile in enumerate(model.profiles)
    )
    return replace(model, findings=tuple(filter(None, sentences)), profiles=profiles)


def _estimates(found: Findings, changed: np.ndarray, k: int) -> Estimates:
    def own(each: Estimated) -> Estimate | None:
        numbers = each.value[k], each.lower[k], each.upper[k]
        return Estimate(*numbers) if np.isfinite(numbers).all() else None

    looked_for_change = found.changes is not None or changed.any()
    rhythmic = bool(has_rhythm(found)[k])
    has_peak_hour = rhythmic and found.has_clock and np.isfinite(found.peak[k])
    return Estimates(
        level=own(found.level),
        change=own(found.change) if looked_for_change else None,
        changed=bool(changed[k]),
        half_life=own(found.half_life),
        momentary=None if _is_exact(found) else own(found.momentary),
        swing=own(found.swing) if found.day else None,
        rhythmic=rhythmic,
        peak_hour=float(24 * found.peak[k] % 24) if has_peak_hour else None,
    )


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
