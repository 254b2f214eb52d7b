"""What is known or assumed of each variable."""

from typing import Any

import numpy as np

from ctdash.analysis.stationary import momentary_share
from ctdash.analysis.targets.rankings import spreads_of
from ctdash.model import Model
from ctdash.model.scales import has_scores, origins_and_units
from ctdash.results.of_model.result import ModelResult
from ctdash.results.question import Question
from ctdash.results.rounding import number_cells
from ctdash.results.table import Table

_HEADINGS = {
    "variable": "Variable",
    "higher_is": "Higher is",
    "weight": "Weight",
    "changeable": "Can be a target",
    "spread": "Usual spread",
}
_HEADINGS_IF_KNOWN = {"mean": "Level", "minimum": "Scale from", "maximum": "Scale to"}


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
    unit = (
        "Spreads and levels are in scale points."
        if has_scores(model)
        else "Spreads are in the model's units."
    )
    caption = f"What a ranking of targets assumes. {unit}"
    worded = {"spread": number_cells(spreads * origins_and_units(model)[1])}
    return Table(VARIABLES.title, columns, _HEADINGS | known, caption, notes, worded=worded)


VARIABLES: ModelResult = ModelResult(
    key="variables",
    title="Variables",
    meaning="What is known or assumed of each. A scale score is mean + sd × state. "
    "spread is in the model's units, so sd × spread is in scale points.",
    table=_table,
)
