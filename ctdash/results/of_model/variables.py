"""What is known or assumed of each variable."""

from typing import Any

import numpy as np

from ctdash.analysis.stationary import momentary_share
from ctdash.analysis.targets.rankings import spreads_of
from ctdash.model import Model
from ctdash.results.of_model.result import ModelResult
from ctdash.results.question import Question
from ctdash.results.table import Table

_HEADINGS = {
    "variable": "Variable",
    "higher_is": "Higher is",
    "weight": "Weight",
    "changeable": "Can be a target",
    "spread": "Usual spread",
}
_HEADINGS_IF_KNOWN = {"mean": "Level", "minimum": "Scale from", "maximum": "Scale to"}
_CAPTION = "What a ranking of targets assumes. Levels are in scale points, and spreads in the model's units."


def _table(model: Model, question: Question) -> Table:
    profiles, notes = model.profiles, []
    spreads, source = spreads_of(model)
    columns: dict[str, Any] = {
        "variable": model.variables,
        "higher_is": [each.valence or "worse" for each in profiles],
        "confirmed": [each.valence is not None for each in profiles],
        "weight": [each.weight for each in profiles],
        "changeable": [each.changeable for each in profiles],
        "spread": spreads,
        "spread_source": [
            "assumed" if source == "user" and each.spread is None else source for each in profiles
        ],
    }
    for name in ("mean", "sd", "minimum", "maximum"):
        columns[name] = np.array([getattr(each, name) for each in profiles], float)
    if model.levels_at:
        notes.append(f"mean is the latest level, {model.levels_at}.")
    if model.momentary is not None and model.diffusion is not None:
        columns["momentary_share"] = momentary_share(model.drift, model.diffusion, model.momentary)
        notes.append("momentary_share is the share of an answer's variance that does not carry over.")
    known = {name: head for name, head in _HEADINGS_IF_KNOWN.items() if np.isfinite(columns[name]).any()}
    return Table(VARIABLES.title, columns, _HEADINGS | known, _CAPTION, notes)


VARIABLES: ModelResult = ModelResult(
    key="variables",
    title="Variables",
    meaning="What is known or assumed of each. A scale score is mean + sd × state.",
    table=_table,
)
