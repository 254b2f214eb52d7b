"""Each variable's level, scale, half-life and momentary share, as the cells of a table."""

import math

from ctdash.analysis.dynamics import own_half_lives
from ctdash.analysis.stationary import momentary_share
from ctdash.model import Model
from ctdash.model.numbers import format_number, percent
from ctdash.model.profile import Profile
from ctdash.model.scales import has_scores
from ctdash.model.time_units import format_duration

_UNKNOWN = "–"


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
    cells = [dict(profile.findings or ()) for profile in model.profiles]
    return {head: [each.get(head, _UNKNOWN) for each in cells] for found in cells for head in found}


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


def _scale(profile: Profile) -> str:
    low, high = (None if end is None else format_number(end, 6) for end in (profile.minimum, profile.maximum))
    if low and high:
        return f"{low} to {high}"
    return f"from {low}" if low else f"up to {high}" if high else _UNKNOWN
