"""A new fit beside the model that it follows."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from ctdash.analysis.rescaling import convert_time, rescale
from ctdash.analysis.scenarios.levered import points_per_unit
from ctdash.analysis.scenarios.schedule import as_scenario, from_latest, starts_from_latest
from ctdash.fitting.follow_up.changes import change_sentences, level_and_lingering
from ctdash.fitting.follow_up.continuity import Continuity, new_reports, own_series
from ctdash.fitting.follow_up.expectation import Expectation, expectation
from ctdash.fitting.follow_up.recipes import recipe_of
from ctdash.fitting.result import Fit
from ctdash.model import DataFrame, InputError, Model
from ctdash.model.display import Tabular
from ctdash.model.edits import with_name
from ctdash.model.numbers import counted, listed
from ctdash.model.scales import has_scores, origins_and_units
from ctdash.model.scenario import Press, Scenario
from ctdash.model.series import Series
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class Refit(Tabular):
    """The two fits mostly share their earlier reports, so their difference is described, and never tested.

    Attributes:
        fit: the new one. Unless the model is one person's out of a pooled fit, `fit.model` is `model`.
        model: the new one, with the names, valences, weights, positions and scenarios of the earlier.
        earlier: the model that was followed, in the time unit of the new one.
        series: the reports behind `model`.
        new_rows: how many of them are new.
        changes: sentences on what changed.
        notes: sentences on what was done differently, or could not be kept.
        continuity: whether the file has the "same" earlier reports, "alike" ones, "other" ones, or "none".
    """

    fit: Fit
    model: Model
    earlier: Model
    series: Series
    new_rows: int
    changes: tuple[str, ...]
    notes: tuple[str, ...]
    continuity: Continuity

    @property
    def caveat(self) -> str:
        """Why `changes` are no test."""
        if len(self.series.times) == self.new_rows:
            return (
                "These differences are no test of a change. That takes phases, in a file with both periods."
            )
        overlap = "share the earlier reports" if self.continuity == "same" else "overlap in time"
        return f"The two fits {overlap}, so these are updates, and no test of a change. That takes phases."

    def expected(self, scenario: Scenario | str | None = None) -> Expectation:
        """The new reports against what the earlier model expected, under a scenario or the name of one of its own."""
        if isinstance(scenario, str):
            scenario = scenario_named(self.earlier, scenario)
        if len(self.series.persons) > 1:
            raise InputError("A group has no latest reports to start from. Follow up one person’s model.")
        return expectation(self.earlier, self.series, self.new_rows, scenario)

    def to_frame(self) -> DataFrame:
        """Each variable's latest level and half-life, before and now."""
        names, columns = level_and_lingering(self.earlier, self.model)
        return tidy_frame({"variable": names}, columns)


def followed(earlier: Model, fit: Fit, series: Series, found: Continuity, own: Model | None = None) -> Refit:
    """`fit` is of `series`, and has its recipe. `own` is the person's model, where `earlier` was one person's."""
    recipe, series, fresh = recipe_of(earlier), own_series(earlier, fit.usable(series)), own or fit.model
    if earlier.time_unit and fresh.time_unit:
        earlier = convert_time(earlier, fresh.time_unit)
    model, lost = carried_over(earlier, fresh)
    new_rows = new_reports(earlier, series)
    notes = [*_notes(earlier, fit, series, new_rows, found), *lost]
    if recipe.person is not None:
        notes.append(
            f"All {counted(fit.n_persons, 'person')} were fitted again, and this is person {recipe.person}."
            if fit.n_persons > 1
            else "This file holds only this person, so the new model no longer borrows from the others."
        )
    return Refit(
        fit if own else replace(fit, model=model),
        model,
        earlier,
        series,
        new_rows,
        tuple(change_sentences(earlier, model, series, new_rows)),
        tuple(notes),
        found,
    )


def carried_over(earlier: Model, model: Model) -> tuple[Model, list[str]]:
    """`model` with what the user gave `earlier`, and sentences on what had no place. Both have one time unit."""
    sources = dict(zip(recipe_of(earlier).sources, range(earlier.size), strict=True))
    pairs = {k: sources[name] for k, name in enumerate(model.variables) if name in sources}
    model = _renamed(model, {k: earlier.variables[old] for k, old in pairs.items()})
    model = _with_earlier_targets(model, earlier)
    ratios, units = np.ones(earlier.size), points_per_unit(model)
    for k, old in pairs.items():
        ratios[old] = units[k] / points_per_unit(earlier)[old]
    earlier, profiles = rescale(earlier, ratios), list(model.profiles)
    for k, old in pairs.items():
        given = {
            name: getattr(earlier.profiles[old], name)
            for name in ("valence", "weight", "changeable", "position", "spread")
        }
        profiles[k] = replace(profiles[k], **given)
    names = {earlier.variables[old]: model.variables[k] for k, old in pairs.items()}
    names |= {each.name: each.name for each in model.levers if earlier.input_named(each.name)}
    moves = {
        each.name: each.latest - now.latest
        for each in earlier.levers
        if each.kind == "condition" and (now := model.input_named(each.name))
    }
    if has_scores(earlier) and has_scores(model):
        before, after = origins_and_units(earlier)[0], origins_and_units(model)[0]
        moves |= {earlier.variables[old]: (before[old] - after[k]) / units[k] for k, old in pairs.items()}
    kept, lost = [], []
    for scenario in earlier.scenarios:
        used = {*dict(scenario.present), *(step.variable for step in scenario.interventions)}
        try:
            own = as_scenario(model, _as_typed(scenario, moves).renamed(names.get))
            moves_on = model.latest is not None and starts_from_latest(earlier, scenario)
            kept.append(from_latest(model, own) if moves_on else own)
        except InputError as error:
            lost.append(f"The scenario “{scenario.name}” could not be kept. {error}")
            continue
        if absent := sorted(used - names.keys()):
            lost.append(f"The scenario “{scenario.name}” lost {listed(absent)}, which the new fit lacks.")
    return replace(model, name=earlier.name, profiles=tuple(profiles), scenarios=tuple(kept)), lost


def _with_earlier_targets(model: Model, earlier: Model) -> Model:
    """A schedule still names its targets as they were called when it was made."""
    inputs = []
    for each in model.inputs:
        old = earlier.input_named(each.name)
        is_lost = each.target and each.target not in model.variables
        inputs.append(replace(each, target=old.target) if old and is_lost else each)
    return replace(model, inputs=tuple(inputs))


def _as_typed(scenario: Scenario, moves: dict[str, float]) -> Scenario:
    """Holds, conditions and present values count from levels that a refit moves. `moves` are the old minus the new."""
    steps = (
        replace(step, size=step.size + moves.get(step.variable, 0)) if isinstance(step, Press) else step
        for step in scenario.interventions
    )
    present = ((name, value + moves.get(name, 0)) for name, value in scenario.present)
    return Scenario(tuple(steps), tuple(present), scenario.name)


def _renamed(model: Model, names: dict[int, str]) -> Model:
    """By way of other names, since two variables may have swapped theirs."""
    changed, fitted = {k: name for k, name in names.items() if name != model.variables[k]}, model.variables
    for k in changed:
        model = with_name(model, k, f"⟨{k}⟩")
    for k, name in changed.items():
        for candidate in (name, fitted[k]):
            with suppress(InputError):  # A newly chosen column may have that name.
                model = with_name(model, k, candidate)
                break
    return model


def _notes(earlier: Model, fit: Fit, series: Series, new_rows: int, found: Continuity) -> list[str]:
    recipe, notes = recipe_of(earlier), []
    now = recipe_of(fit.model).choices
    if (until := recipe.choices.get("until")) and until != now.get("until"):
        notes.append(f"The earlier fit ended at {until}. That end was lifted, so that the new reports count.")
    if where := now.get("keep") and now.get("where") != now.get("id") and now.get("where"):
        notes.append(f"Only the rows with {listed(now['keep'])} in “{where}” are used.")
    if not (old_rows := len(series.times) - new_rows):
        notes.append(
            f"This file has none of the {counted(recipe.rows, 'earlier report')}, so the new model rests on the "
            "later ones alone."
        )
    elif found == "other":
        notes.append(
            "The earlier reports differ from those that were fitted. You said that it is the same diary."
        )
    elif found == "alike":
        notes.append(
            "The earlier reports could not be checked one by one. Nothing in the model contradicts them, "
            "but make sure that this is the same person’s diary."
        )
    if old_rows and old_rows != recipe.rows:
        notes.append(
            f"The earlier fit used {counted(recipe.rows, 'report')}, and this one {old_rows:,} up to then."
        )
    had_phases, has_phases = (
        any(one.kind == "phase" for one in each.inputs) for each in (earlier, fit.model)
    )
    if had_phases and not has_phases:
        notes.append("This fit has no phases. To compare them, it needs the reports of each.")
    if earlier.edited:
        notes.append("The earlier model was edited by hand. The new effects come from the data alone.")
    return notes


def scenario_named(model: Model, name: str) -> Scenario:
    for scenario in model.scenarios:
        if scenario.name.casefold() == name.strip().casefold():
            return scenario
    names = [f"“{scenario.name}”" for scenario in model.scenarios]
    fix = f"Choose from {listed(names)}." if names else "It has none."
    raise InputError(f"The model has no scenario “{name[:60]}”. {fix}")
