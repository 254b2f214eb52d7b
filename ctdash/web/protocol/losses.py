"""What a change of the model takes away, in words."""

from ctdash.model import Model
from ctdash.model.numbers import counted, listed

_PARTS = {
    "drift_se": "the standard errors",
    "lagged_se": "the standard errors",
    "chance_of_links": "the chance of links",
    "diffusion": "the diffusion",
    "momentary": "the momentary part",
    "latest": "the latest state",
    "recipe": "the recipe for a refit",
}


def dropped_sentence(before: Model, after: Model, drops_uncertainty: bool) -> str:
    """Empty if the edit cost nothing but what the user typed over."""
    lost = ["the uncertainty (draws or covariance)"] if drops_uncertainty else []
    lost += dict.fromkeys(
        words
        for name, words in _PARTS.items()
        if getattr(before, name) is not None and getattr(after, name) is None
    )
    if after.size < before.size and _steps(after) < _steps(before):
        lost.append(f"{counted(_steps(before) - _steps(after), 'step')} of your scenarios")
    return f"This edit dropped {listed(lost, len(lost))}." if lost else ""


def replaced_sentence(before: Model, after: Model) -> str:
    work = {
        "edits": before.edited,
        "goals": _has_goals(before) and not _has_goals(after),
        "scenarios": any(scenario not in after.scenarios for scenario in before.scenarios),
    }
    lost = listed([words for words, is_lost in work.items() if is_lost])
    name = "the earlier model" if before.name == after.name else f"“{before.name}”"
    if lost:
        return f"This model replaced {name}, with its {lost}."
    return f"This model replaced {name}."


def _steps(model: Model) -> int:
    return sum(len(scenario.interventions) for scenario in model.scenarios)


def _has_goals(model: Model) -> bool:
    return any(profile.valence for profile in model.profiles)
