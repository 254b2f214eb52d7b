"""A meta-analysis: the typical study, and how the studies differ."""

from collections.abc import Sequence
from dataclasses import replace

from ctdash.analysis.bands import drift_intervals
from ctdash.fitting.pooling.studies import PooledModels
from ctdash.model import Model
from ctdash.model.time_units import unit_name
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.fits.variation import variation_numbers, variation_table
from ctdash.results.table import Table, matrix_table
from ctdash.wording.group import studies_answers


def describe_studies(pooled: PooledModels, files: Sequence[str]) -> Description:
    """`files` are where the studies came from, in their order."""
    model = pooled.model
    parts: list[Part] = [
        Text([model.origin]),
        *(Text([answer], question) for question, answer in studies_answers(pooled).items()),
        Text(model.caveats),
        drift_table(model),
        variation_table(model, pooled.variation, "studies"),
        Text(pooled.notes),
    ]
    numbers = {
        **fields_of(model, "name", "variables", "time_unit", "chance_of_links"),
        "chance_of_shared_links": pooled.chance_of_shared_links,
        **fields_of(model, "caveats", "drift"),
        "band": drift_intervals(model),
        "variation": variation_numbers(pooled.variation, "studies"),
        "studies": [
            {"file": file, **fields_of(study, "name", "drift")}
            for file, study in zip(files, pooled.studies, strict=True)
        ],
        "notes": pooled.notes,
    }
    return Description(parts, numbers)


def drift_table(typical: Model) -> Table:
    table = matrix_table("Pooled drift", typical.variables, typical.drift, drift_intervals(typical))
    return replace(
        table, caption=f"Of the typical study, per {unit_name(typical.time_unit)[:-1]}, with 95% intervals."
    )
