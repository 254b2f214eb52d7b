"""How far a result can be trusted, in words."""

import math

from ctdash.analysis.bands import Band
from ctdash.analysis.dynamics import dynamics
from ctdash.analysis.targets.rankings import NO_LINKS, Targets, carries_advice
from ctdash.model import Model
from ctdash.model.numbers import chance, format_number, format_within, percent, with_unit
from ctdash.model.time_units import format_duration

WHAT_IF = "This is a what-if, not evidence: the effects were changed by hand, so no data stand behind them."
ASSUMPTIONS = (
    "Effects are linear: twice the push gives twice the change, at any level.",
    "The system is stationary: the way the variables affect each other does not change, even in treatment.",
    "There is no unmeasured confounder: nothing outside the model drives two of its variables.",
    "The result is a hypothesis to test, not a prescription.",
)


def change_in_words(change: float, unit: str, band: Band | None = None) -> str:
    """Such as "0.5 points lower (95% interval 0.3 to 0.7)". An interval that holds 0 names both sides."""

    side = "higher" if change > 0 else "lower"
    if band is None or not math.isfinite(band.upper - band.lower):
        return f"{with_unit(format_number(abs(change), 2), unit)} {side}"
    low, high = float(band.lower), float(band.upper)

    def size(value: float) -> str:
        return format_within(abs(value), low, high)

    words = f"{with_unit(size(change), unit)} {side}"
    if low * change >= 0 and high * change >= 0:
        return f"{words} (95% interval {' to '.join(map(size, sorted([low, high], key=abs)))})"
    ends = (f"{size(end)} {'higher' if end > 0 else 'lower'}" for end in (low, high))
    return f"{words} (95% interval {' to '.join(ends)})"


def time_span(band: Band, end: float, unit: str | None) -> str:
    """An interval of times that were sought up to `end`."""
    if band.upper >= end:
        return f"{format_duration(min(float(band.lower), end), unit, 2)} or later"
    return duration_span(float(band.lower), float(band.upper), unit)


def duration_span(shortest: float, longest: float, unit: str | None) -> str:
    """Such as "2 to 3 h", or "40 min to 3 h"."""
    low, high = (format_duration(time, unit, 2) for time in (shortest, longest))
    (number, low_unit), high_unit = low.split(" ", 1), high.split(" ", 1)[1]
    same_unit = low_unit.removesuffix("s") == high_unit.removesuffix("s")
    return low if low == high else f"{number if same_unit else low} to {high}"


def origin_text(model: Model) -> str:
    """The origin of an edited model describes only what it was at first."""
    if model.edited and model.origin:
        return f"Changed by hand. It started as: {model.origin}"
    return model.origin


def origin_sentences(model: Model) -> list[str]:
    """Where the model comes from, and which part of the data file a fit used."""
    origin = origin_text(model) or "Its origin is not recorded."
    if model.recipe is None:
        return [origin]
    choices = model.recipe.choices
    filters = [
        f"{word} {choices[key]}" for key, word in (("since", "from"), ("until", "up to")) if choices.get(key)
    ]
    if isinstance(kept := choices.get("keep"), list) and kept:
        filters.append(f"in which {choices.get('where')} is {' or '.join(f'“{value}”' for value in kept)}")
    if not filters:
        return [origin, "No range of dates or selection of rows was set."]
    return [origin, f"Only the rows {' '.join(filters)} were used."]


def draws_sentence(n_draws: int, unstable_share: float | None) -> str:
    if not n_draws:
        return "This model does not say how certain its effects are, so there are no bands or probabilities."
    unstable = f"{percent(unstable_share).capitalize()} of them are" if unstable_share else "No draw is"
    return (
        f"The 95% bands come from {n_draws:,} plausible versions of the model (draws). {unstable} unstable."
    )


def links_sentence(source: Model | Targets) -> str:
    """Empty if the model does not say, or has one variable."""
    if source.chance_of_links is None or len(source.variables) == 1:
        return ""
    return f"The chance that any variable acts on another is {chance(source.chance_of_links)}."


def why_no_advice(source: Model | Targets) -> str:
    """Empty if the model carries advice."""
    if source.chance_of_links is None or source.no_advice or carries_advice(source):
        return source.no_advice
    return f"{NO_LINKS} The chance that any does is {chance(source.chance_of_links)}."


def cautions(model: Model, has_draws: bool = False) -> list[str]:
    """What to keep in mind beside a ranking, besides `model.caveats`. `has_draws`: they are kept elsewhere."""
    lines = []
    if model.edited:
        lines.append(WHAT_IF)
    if not dynamics(model).stable:
        lines.append("This system does not settle by itself, so the results depend strongly on the horizon.")
    if has_draws or model.draws is not None or model.covariance is not None:
        lines.append("The probabilities assume that the model is right. They cover only chance in the data.")
    else:
        lines.append("The ranking assumes that the model is right, and cannot say how sure it is.")
    if model.chance_of_links is not None and model.size > 1:
        lines.append(
            "The bands hold if there are links. The chances of being best leave room for there being none."
        )
    lines.append(
        "Holding a variable leans on the model most: it creates a situation that was never observed."
    )
    if model.level == "group":
        lines.append("This model describes a group. It does not describe any one patient.")
    elif model.level != "person":
        lines.append("If this model comes from a group, it does not describe any one patient.")
    return lines
