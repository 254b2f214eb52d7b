"""How long a randomised schedule of exercises takes to tell which helps most."""

from dataclasses import asdict
from typing import Any

from ctdash.fitting.planning.experiment import ExperimentPlan
from ctdash.model import Model
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.table import Table
from ctdash.wording import experiment as words


def describe_experiment_plan(
    model: Model, plan: ExperimentPlan, momentary_setting: str, analysis: str
) -> Description:
    """`momentary_setting` and `analysis`, the last step, are in the words of the interface."""
    findings = [words.experiment_headline(plan), *words.experiment_sentences(plan)]
    parts: list[Part] = [
        Text([*findings, words.too_hopeful(plan, momentary_setting)], f"{model.name}: a planned experiment"),
        chances_table(plan),
        Text([words.schedule_sentence(plan), *words.experiment_steps(plan), analysis], "How to run it"),
        Text([words.experiment_basis(plan), *plan.notes, *model.caveats], "Keep in mind"),
    ]
    numbers = {
        **fields_of(model, "name", "caveats"),
        **fields_of(plan, "design", "time_unit", "slots", "horizon", "outcome"),
        **fields_of(plan, "chance_of_help", "truths", "notes"),
        "exercises": _exercises(plan),
        "schedule": plan.schedule.to_frame().to_dict("records"),
        "days": plan.days,
        **{key: fields_of(way, "right", "wrong", "days_needed") for key, way in plan.ways.items()},
        "sentences": findings,
    }
    return Description(parts, numbers)


def chances_table(plan: ExperimentPlan) -> Table:
    """One row for each of `plan.days`."""
    chances = {}
    headings = {"days": "Days"}
    for key, way in plan.ways.items():
        for answer, values in (("right", way.right), ("wrong", way.wrong)):
            chances[f"{key}_{answer}"] = values
            headings[f"{key}_{answer}"] = f"{key.capitalize()}: {answer}"
    return Table(
        "The chance of a clear answer", {"days": plan.days, **chances}, headings, chances=list(chances)
    )


def _exercises(plan: ExperimentPlan) -> list[dict[str, Any]]:
    rows = zip(plan.schedule.exercises, plan.schedule.changes, plan.chance_best, strict=True)
    return [asdict(exercise) | {"change": change, "chance_best": best} for exercise, change, best in rows]
