"""Each variable's level, scale, half-life and momentary share, as the cells of a table."""

import math
from collections.abc import Callable
from functools import partial

from ctdash.analysis.dynamics import own_half_lives
from ctdash.analysis.stationary import momentary_share
from ctdash.model import Model
from ctdash.model.estimates import Estimate
from ctdash.model.numbers import format_number, format_within, percent, signed_within
from ctdash.model.profile import Profile
from ctdash.model.scales import has_scores
from ctdash.model.time_units import clock_time, format_duration, format_duration_within

_UNKNOWN = "–"
UNCLEAR = "none clear"
_NOT_ESTIMATED = {"varied": _UNKNOWN, "steady": "did not vary", "missing": "not answered"}
_HEADS = ("Latest level", "Change", "Lingers", "Momentary", "Daily rhythm")


def variable_columns(model: Model) -> dict[str, list[str]]:
    """A cell for each variable under each head that applies. Empty without levels or a momentary part."""
    scales = list(map(_scale, model.profiles))
    scale = {"Scale": scales} if set(scales) != {_UNKNOWN} else {}
    if found := findings_columns(model):
        return scale | found
    if not has_scores(model) and model.momentary is None:
        return {}
    columns = (
        {"Level": [format_number(profile.mean or 0) for profile in model.profiles]}
        if has_scores(model)
        else {}
    )
    columns |= scale
    columns["Half-life"] = [
        format_duration(time, model.time_unit, 2) if math.isfinite(time) else _UNKNOWN
        for time in own_half_lives(model.drift)
    ]
    if model.momentary is not None and model.diffusion is not None:
        shares = momentary_share(model.drift, model.diffusion, model.momentary)
        columns["Momentary"] = [percent(share) if math.isfinite(share) else _UNKNOWN for share in shares]
    return columns


def findings_columns(model: Model) -> dict[str, list[str]]:
    """What the data behind a fit show about each variable, with intervals."""
    rows = [_cells(profile, model.time_unit) for profile in model.profiles]
    blanks = [_blank(profile) for profile in model.profiles]
    used = dict.fromkeys(head for row in rows for head in row)
    heads = [head for head in _HEADS if head in used] + [head for head in used if head not in _HEADS]
    return {head: [row.get(head, blank) for row, blank in zip(rows, blanks, strict=True)] for head in heads}


def column_meanings(model: Model) -> list[str]:
    """A sentence for each of `variable_columns` that needs one."""
    level = f"the latest one, {model.levels_at}" if model.levels_at else "the usual score"
    meanings = {
        "Level": f"The level is {level}.",
        "Latest level": f"Brackets hold 95% intervals. The level is {level}, in the scale's own points.",
        "Lingers": "A change lingers until it has faded by half.",
        "Half-life": "The half-life is the time in which a change fades by half, if the others stay put.",
        "Momentary": "Momentary is the share of the variation in the answers that is gone by the next prompt.",
    }
    return [meanings[head] for head in variable_columns(model) if head in meanings]


def _cells(profile: Profile, unit: str | None) -> dict[str, str]:
    found = profile.estimates
    if found is None:
        return dict(profile.findings or ())
    cells = {}
    if found.level:
        cells["Latest level"] = _with_interval(found.level, format_within)
    if found.change:
        cells["Change"] = _with_interval(found.change, signed_within) if found.changed else UNCLEAR
    if found.half_life:
        cells["Lingers"] = _with_interval(found.half_life, partial(format_duration_within, unit=unit))
    if found.momentary:
        cells["Momentary"] = _with_interval(found.momentary.times(100), _percentage)
    if found.swing:
        cells["Daily rhythm"] = _rhythm(found.swing, found.peak_hour) if found.rhythmic else UNCLEAR
    return cells


def _blank(profile: Profile) -> str:
    return _NOT_ESTIMATED[profile.estimates.answers] if profile.estimates else _UNKNOWN


def _with_interval(found: Estimate, say: Callable[[float, float, float], str]) -> str:
    value, lower, upper = (say(number, found.lower, found.upper) for number in found)
    return f"{value} ({lower} to {upper})"


def _percentage(value: float, lower: float, upper: float) -> str:
    return f"{format_within(value, lower, upper)}%"


def _rhythm(swing: Estimate, peak_hour: float | None) -> str:
    text = f"swings by {format_within(*swing)}"
    return text if peak_hour is None else f"{text}, highest at {clock_time(peak_hour)}"


def _scale(profile: Profile) -> str:
    low, high = (None if end is None else format_number(end, 6) for end in (profile.minimum, profile.maximum))
    if low and high:
        return f"{low} to {high}"
    return f"from {low}" if low else f"up to {high}" if high else _UNKNOWN
