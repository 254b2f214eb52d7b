"""How well a diary study would find a model's effects and its best targets."""

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.fitting.planning.study import CELL_FIELDS, StudyPlan
from ctdash.model import Array, Model
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.table import Table, estimate_columns
from ctdash.wording.planning import plan_sentences

_CAPTION = (
    "The interval holds 95% of the studies’ estimates. "
    "“Found” is how often an effect’s own 95% interval would exclude zero, with the right sign."
)


def describe_study_plan(model: Model, plan: StudyPlan) -> Description:
    sentences = plan_sentences(plan)
    parts: list[Part] = [
        Text(sentences, f"{model.name}: a planned study"),
        recovery_table(plan),
        Text([*plan.notes, *model.caveats], "Keep in mind"),
    ]
    numbers = {
        **fields_of(model, "name", "caveats"),
        **fields_of(plan, "design", "variables", "time_unit", "refits", "n_failed", "rows"),
        **fields_of(plan, "horizon", "outcome", "true_best", "true_tied"),
        **fields_of(plan, "hit_rate", "clear_rate", "wrong_rate", "links_rate", "notes"),
        **fields_of(plan, *CELL_FIELDS),
        "sentences": sentences,
    }
    return Description(parts, numbers)


def recovery_table(plan: StudyPlan) -> Table:
    """Each effect, the strongest first. One that is not there cannot be found."""
    strongest_first = np.argsort(-np.abs(plan.truth), axis=None, kind="stable")
    outcomes, causes = np.unravel_index(strongest_first, plan.truth.shape)

    def listed(matrix: Array) -> Array:
        return matrix[outcomes, causes]

    names = plan.variables
    estimates = Band(listed(plan.lower), listed(plan.upper))
    columns = {
        "effect": [
            f"{names[cause]} → {names[outcome]}" for cause, outcome in zip(causes, outcomes, strict=True)
        ],
        "truth": listed(plan.truth),
        **estimate_columns("mean", listed(plan.truth + plan.bias), estimates),
        "bias": listed(plan.bias),
        "sd": listed(plan.sd),
        "coverage": listed(plan.coverage),
        "power": listed(np.where(plan.truth != 0, plan.power, np.nan)),
    }
    headings = {
        "effect": "Effect",
        "truth": f"True, per {plan.time_unit[:-1]}",
        "mean": "Mean estimate",
        "bias": "Bias",
        "sd": "SD",
        "coverage": "Coverage",
        "power": "Found",
    }
    return Table(
        "Each effect",
        columns,
        headings,
        _CAPTION,
        shares=["coverage", "power"],
        rounded_by={"bias": estimates, "sd": estimates},
    )
