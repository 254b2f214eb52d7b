"""What an effect means, and how disturbances fade, in words."""

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.dynamics import Dynamics
from ctdash.analysis.effects import PathEffects, strongest_pair
from ctdash.analysis.interventions import Trajectories
from ctdash.analysis.landmarks import Landmark
from ctdash.model import Model
from ctdash.model.numbers import format_interval, format_number, format_within, listed, with_unit
from ctdash.model.scales import has_scores, origins_and_units, state_unit
from ctdash.model.time_units import format_duration, format_durations, unit_name
from ctdash.wording.uncertainty import change_in_words, duration_span, time_span


def drift_sentence(model: Model, cause: int, outcome: int, intervals: Band | None = None) -> str:
    """One cell of the drift matrix."""
    rate, source, target = model.drift[outcome, cause], model.variables[cause], model.variables[outcome]
    if rate == 0:
        return f"{source} has no direct effect on {'itself' if cause == outcome else target}."
    number = format_number(rate)
    if intervals is not None:
        number = format_within(rate, intervals.lower[outcome, cause], intervals.upper[outcome, cause])
    size = f"{'+' if rate > 0 else ''}{number} per {unit_name(model.time_unit)[:-1]}"
    if intervals is not None:
        size += (
            f"; 95%: {format_interval(intervals.lower[outcome, cause], intervals.upper[outcome, cause])}"
            + (", so it could be zero" if intervals.holds_zero[outcome, cause] else "")
        )
    size = f"({size})"
    if cause == outcome:
        return f"By itself, a change in {source} {'fades' if rate < 0 else 'grows'} {size}."
    verb = "raise" if rate > 0 else "lower"
    unsure = intervals is not None and intervals.holds_zero[outcome, cause]
    return f"{source} {f'may {verb}' if unsure else f'{verb}s'} {target} {size}."


def strongest_effect_sentence(model: Model, intervals: Band | None = None) -> str:
    cause, outcome = strongest_pair(model.drift)
    if cause == outcome or model.drift[outcome, cause] == 0:
        return "No variable affects another."
    return f"The strongest effect: {drift_sentence(model, cause, outcome, intervals)}"


def lagged_sentences(model: Model, split: PathEffects, band: Band | None = None) -> list[str]:
    """The total effect at each Δt. Where its `band` holds zero, they give it no direction."""
    unclear = np.zeros(len(split.dts), bool) if band is None else band.holds_zero & (band.lower < band.upper)
    subject = "it" if split.cause == split.outcome else split.outcome
    opening, unit = f"If {split.cause} rises by {one_unit(model)},", state_unit(model)
    dts, sentences = tuple(split.dts.tolist()), []
    durations = format_durations(dts, model.time_unit)
    for dt, duration, total, is_unclear in zip(dts, durations, split.total.tolist(), unclear, strict=True):
        change = change_in_words(total, unit) if total else "unchanged"
        state = "could be higher or lower" if is_unclear else f"is {change}"
        later = f"after {duration}" if dt else "at that moment"
        sentences.append(f"{opening} {subject} {state} {later}.")
    return sentences


def part_meanings(split: PathEffects) -> tuple[str, str, str]:
    """Of the total, the direct and the indirect effect."""
    mediators = listed(list(split.mediators), 3) or "nothing"
    return "with nothing held", f"with {mediators} held", f"through {mediators}"


def one_unit(model: Model) -> str:
    return with_unit("1", state_unit(model))


def in_units(title: str, model: Model) -> str:
    """For an axis or a heading over values in the model's own units."""
    return f"{title}, in {state_unit(model)}s" if state_unit(model) else title


def rate_unit(model: Model) -> str:
    """Of the drift, such as "SDs per hour, for a rise by 1 SD"."""
    return f"{state_unit(model) or 'unit'}s per {unit_name(model.time_unit)[:-1]}, for a rise by {one_unit(model)}"


def effect_axis(model: Model) -> str:
    return in_units(f"Effect of a rise by {one_unit(model)}", model)


def points_sentence(model: Model, cause: int, outcome: int) -> str:
    """Empty unless the model's units are SDs of known scales."""
    if not (has_scores(model) and state_unit(model) == "SD"):
        return ""
    points = origins_and_units(model)[1]
    sizes = [
        f"{with_unit(format_number(points[k], 2), 'point')} of {model.variables[k]}"
        for k in dict.fromkeys((cause, outcome))
    ]
    return f"One SD is {listed(sizes)}."


def landmark_sentence(
    model: Model, landmark: Landmark, end: float, times: Band | None = None, curve: Band | None = None
) -> str:
    """`times` is the 95% interval of the time of the peak, which was sought up to `end`; `curve` is the effect's band."""
    parts = []
    unit = model.time_unit
    clear_sides = [True, True] if curve is None else [(curve.lower > 0).any(), (curve.upper < 0).any()]
    if not any(clear_sides):
        if not landmark.peak:
            return ""
        return "This effect could be zero at every Δt shown, so it has no clear peak."
    if landmark.peak_dt and landmark.peak:
        doubt = f" (95% interval {time_span(times, end, unit)})" if times else ""
        size = with_unit(format_number(landmark.peak, 2, True), state_unit(model))
        parts.append(f"Strongest after {format_duration(landmark.peak_dt, unit, 2)}{doubt}, at {size}.")
    if landmark.sign_changes:
        when = listed([format_duration(dt, unit, 2) for dt in landmark.sign_changes], 4)
        parts.append(f"{'Changes' if all(clear_sides) else 'May change'} sign after {when}.")
    return " ".join(parts)


def press_sentence(response: Trajectories, pressed: int, unit: str) -> str:
    """Where the other variables end up while one is held."""
    if response.equilibrium is None:
        return "While it is held, the other variables never settle: the system is unstable."
    levels = response.equilibrium
    moved = [k for k in np.argsort(-np.abs(levels)) if k != pressed and abs(levels[k]) > 1e-12]
    if not moved:
        return "While it is held, the other variables end at their usual levels."
    ends = [
        f"{response.variables[k]} at {with_unit(format_number(levels[k], 2, signed=True), unit)}"
        for k in moved
    ]
    return f"While it is held, the others settle: {listed(ends, 4)}."


def dynamics_sentence(found: Dynamics, unit: str | None) -> str:
    def span(values: np.ndarray) -> str:
        return duration_span(values.min(), values.max(), unit)

    if found.kind == "stable":
        sentence = f"Disturbances fade, with a half-life of {span(found.half_lives)}."
    elif found.kind == "neutral":
        sentence = "Some disturbances never fade, so there is no usual level to return to."
    else:
        sentence = f"Some disturbances grow, doubling every {format_duration(found.doubling_time, unit, 2)}."
    # A swing that has all but faded by its first turn cannot be seen.
    periods = found.periods[found.periods < 8 * found.half_lives]
    return f"{sentence} They swing up and down every {span(periods)}." if periods.size else sentence
