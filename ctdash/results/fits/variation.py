"""How much the members of a group differ, be they persons or studies."""

from typing import Any

import numpy as np

from ctdash.analysis.bands import drift_intervals
from ctdash.fitting.shown.group import Variation
from ctdash.model import Model
from ctdash.model.time_units import unit_name
from ctdash.results.differences import Effects
from ctdash.results.table import Table, estimate_columns
from ctdash.wording.group import variation_sentences


def variation_numbers(variation: Variation, members: str) -> dict[str, Any]:
    return {
        "sentences": variation_sentences(variation, members),
        "chances": variation.chances,
        "drift": variation.drift,
    }


def most_varied_first(variation: Variation) -> Effects:
    sds = variation.drift
    order = np.lexsort((-sds.upper.ravel(), -sds.value.ravel()))
    outcomes, causes = np.divmod(order, len(variation.variables))
    return Effects(causes, outcomes)


def variation_table(typical: Model, variation: Variation, members: str) -> Table:
    """Its rows are those of `most_varied_first`."""
    effects = most_varied_first(variation)
    cells = (effects.outcomes, effects.causes)
    intervals = drift_intervals(typical)
    return Table(
        f"How much the {members} differ",
        {
            "effect": effects.names(variation.variables),
            "typical": typical.drift[cells],
            **estimate_columns("sd", variation.drift.value[cells], variation.drift[cells]),
        },
        {"effect": "Direct effect", "typical": "Typical", "sd": f"SD over {members}"},
        caption=f"Per {unit_name(typical.time_unit)[:-1]}. "
        f"About two thirds of the {members} lie within one SD of the typical effect.",
        rounded_by={"typical": intervals[cells]} if intervals else {},
    )
