"""A scenario and what comes of it, in words; in scale scores where the model has them."""

import math
from collections.abc import Iterable

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.dynamics import dynamics
from ctdash.analysis.inputs import is_shown
from ctdash.analysis.interventions import ScenarioBands, SummaryBands, Trajectories
from ctdash.analysis.scenarios.schedule import (
    ScenarioLike,
    as_scenario,
    condition_steps,
    levers_of,
    starts_from_latest,
)
from ctdash.analysis.scenarios.summary import Summary
from ctdash.analysis.targets.rankings import carries_advice
from ctdash.model import Model
from ctdash.model.inputs import Input
from ctdash.model.numbers import format_number, listed, percent, with_unit
from ctdash.model.scales import has_scores, off_scale, origins_and_units, score_unit, to_scores
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.time_units import format_duration
from ctdash.wording.inputs import cause_sentences
from ctdash.wording.uncertainty import WHAT_IF, change_in_words, why_no_advice

_NAMED = 3


def start_sentence(model: Model, scenarios: Iterable[Scenario]) -> str:
    """Empty unless the levels changed over the data."""
    if not model.levels_at:
        return ""
    opening = f"Scenarios start from the latest level, {model.levels_at}"
    if any(scenario.present for scenario in scenarios):
        return f"{opening}, except where a present value is given."
    return f"{opening}."


def scenario_warning(model: Model) -> str:
    """Empty if the model carries advice, and was not edited."""
    if why := why_no_advice(model):
        return f"{why} A scenario only shows what would follow if the estimate were right."
    return WHAT_IF if model.edited else ""


def fluctuation_sentence(model: Model) -> str:
    """Empty unless the model has both a diffusion and a momentary part."""
    if model.diffusion is None or model.momentary is None or not model.momentary.any():
        return ""
    return "Ordinary ups and downs leave out the momentary part, so single answers scatter more widely."


def lever_warnings(model: Model, scenario: Scenario) -> list[str]:
    """On the events and conditions that it schedules: which go beyond the data, or are not known to be causes."""
    levers = levers_of(model, scenario)
    unclear = listed([f"“{each.name}”" for each in levers if not is_shown(model, each)])
    beyond = [
        f"“{lever.name}” was only ever between {' and '.join(map(format_number, lever.extremes))} in the data, "
        f"so they cannot say what {format_number(value)} does."
        for lever, _, value in condition_steps(model, scenario)
        if lever.numeric
        and lever.extremes
        and not lever.extremes[0] - 1e-9 <= value <= lever.extremes[1] + 1e-9
    ]
    warnings = list(dict.fromkeys(beyond))
    if unclear:
        warnings.append(
            f"An effect of {unclear} is neither shown nor ruled out, so this is only a best guess."
        )
    return warnings + cause_sentences(each for each in levers if not each.assigned)


def describe_scenario(model: Model, scenario: Scenario) -> list[str]:
    """Any present state, and then the steps."""
    return [
        *filter(None, [present_sentence(model, scenario)]),
        *(describe_step(model, step) for step in scenario.interventions),
    ]


def present_sentence(model: Model, scenario: Scenario) -> str:
    if not scenario.present:
        return ""
    values = [f"{name} at {_level(model, model.index(name), state)}" for name, state in scenario.present]
    source = "the latest reports: " if starts_from_latest(model, scenario) else ""
    rest = ""
    if len(values) < model.size:
        rest = f", with the rest at their {'latest' if model.levels_at else 'usual'} levels"
    return f"Start from {source}{listed(values, len(values))}{rest}."


def describe_step(model: Model, step: Pulse | Press) -> str:
    lever, unit = model.input_named(step.variable), model.time_unit
    push = _lever_action(lever, step.size) if lever else _action(model, step)
    start = format_duration(step.start, unit)
    if isinstance(step, Press):
        when = f"from {start}" if step.start else "from now"
        length = "on" if step.duration is None else f"for {format_duration(step.duration, unit)}"
        return f"{push} {when} {length}."
    if step.count == 1 or step.every is None:
        return f"{push} once, {f'after {start}' if step.start else 'now'}."
    first = f"after {start}" if step.start else "now"
    return f"{push}, {step.count:,} times, {format_duration(step.every, unit)} apart, starting {first}."


def _action(model: Model, step: Pulse | Press) -> str:
    k = model.index(step.variable)
    if isinstance(step, Press):
        return (
            f"Hold {model.variables[k]} at {_level(model, k, step.size) if step.size else 'its usual level'}"
        )
    return f"{'Lower' if step.size < 0 else 'Raise'} {model.variables[k]} by {_amount(model, k, step.size)}"


def _lever_action(lever: Input, size: float) -> str:
    if lever.kind == "event":
        amount = f" (amount {format_number(size)})" if lever.numeric or size != 1 else ""
        return f"“{lever.name}”{amount} occurs"
    level = round(lever.latest + size, 12)
    if lever.numeric:
        return f"Keep “{lever.name}” at {format_number(level)} (at present {format_number(lever.latest)})"
    return f"“{lever.name}” applies {percent(level)} of the time (at present {percent(lever.latest)})"


def scenario_sentences(
    model: Model,
    scenario: ScenarioLike,
    trajectories: Trajectories,
    summary: Summary,
    bands: ScenarioBands | None = None,
    intervals: SummaryBands | None = None,
) -> list[str]:
    """The largest knock-on changes, where it all ends, and how many draws agree that it ends."""
    plan = as_scenario(model, scenario)
    sentences = [
        _knock_on(model, plan, summary, intervals),
        _passing_instability(model, trajectories),
        _ending(model, plan, trajectories, bands),
    ]
    if bands is not None and (_lasting(plan) or bands.n_stable < bands.n_draws):
        basis = "; the intervals rest on those" if trajectories.stable and _lasting(plan) else ""
        partly = basis if 0 < bands.n_stable < bands.n_draws else ""
        sentences.append(f"The system settles in {bands.n_stable:,} of {bands.n_draws:,} draws{partly}.")
    return [sentence for sentence in sentences if sentence]


def off_scale_warnings(model: Model, trajectories: Trajectories) -> list[str]:
    """One for each variable that leaves its scale, on the way or at the new equilibrium."""
    ends = [] if trajectories.equilibrium is None else [trajectories.equilibrium]
    scores = to_scores(model, np.vstack([trajectories.state, *ends]))
    beyond, warnings = off_scale(model, scores), []
    for k in np.flatnonzero(beyond.any(axis=0)):
        profile, outside, extremes = model.profiles[k], scores[beyond[:, k], k], []
        if profile.minimum is not None and outside.min() < profile.minimum:
            extremes.append(f"falls to {_past(outside.min(), profile.minimum, 'below its minimum')}")
        if profile.maximum is not None and outside.max() > profile.maximum:
            extremes.append(f"rises to {_past(outside.max(), profile.maximum, 'above its maximum')}")
        warnings.append(
            f"{model.variables[k]} {', and '.join(extremes)}. The model does not hold off the scale."
        )
    return warnings


def _knock_on(model: Model, scenario: Scenario, summary: Summary, intervals: SummaryBands | None) -> str:
    steps, span = scenario.interventions, format_duration(summary.end, model.time_unit)
    if not steps:
        return "Nothing is done in this scenario."
    if not summary.peak.any():
        return f"Within {span}, this is no different from doing nothing."
    targets = {model.index(step.variable) for step in steps if step.variable in model.variables}
    others = set(range(model.size)) - targets or targets
    # An event or a condition needs no link to move a variable.
    if not carries_advice(model) and others != targets and not levers_of(model, scenario):
        return "These data do not show that any other variable would change."
    sizes = np.abs(summary.peak) * origins_and_units(model)[1]
    moved = [int(k) for k in np.argsort(-sizes, kind="stable") if k in others and sizes[k]]
    if not moved:
        return f"Within {span}, no other variable changes."
    unclear = [k for k in moved if intervals and intervals.peak.holds_zero[k]]
    changes = [_peak(model, summary, intervals, k) for k in moved if k not in unclear][:_NAMED]
    names = listed([model.variables[k] for k in unclear], _NAMED + 1)
    sentences = []
    if changes:
        sentences.append(f"Compared with doing nothing, {listed(changes)}.")
    if unclear:
        sentences.append(f"It is not clear whether {names} would rise or fall.")
    return " ".join(sentences)


def _peak(model: Model, summary: Summary, intervals: SummaryBands | None, k: int) -> str:
    points, when = origins_and_units(model)[1][k], _when(model, summary, k)
    band = Band(intervals.peak.lower[k] * points, intervals.peak.upper[k] * points) if intervals else None
    change = change_in_words(summary.peak[k] * points, score_unit(model), band)
    return f"{model.variables[k]} is up to {change} {when if band else f'({when})'}"


def _when(model: Model, summary: Summary, k: int) -> str:
    time = summary.peak_time[k]
    if time == summary.end:
        return f"by {format_duration(time, model.time_unit)}"
    return f"after {format_duration(time, model.time_unit, 2)}" if time else "at once"


def _passing_instability(model: Model, trajectories: Trajectories) -> str:
    """Only where the system is stable in the end; otherwise that is the thing to say."""
    if not (trajectories.stable and trajectories.unstable_presses):
        return ""
    held = listed([" with ".join(names) for names in trajectories.unstable_presses], _NAMED)
    verb = "makes" if dynamics(model).stable else "leaves"
    return f"Holding {held} {verb} the system unstable for as long as that lasts."


def _ending(model: Model, scenario: Scenario, trajectories: Trajectories, bands: ScenarioBands | None) -> str:
    lasting, levels = _lasting(scenario), trajectories.equilibrium
    held = [k for k, name in enumerate(model.variables) if name in lasting]
    names = listed([model.variables[k] for k in held])
    if levels is None and not held:
        return "The system is not stable, so it need not return to its usual levels."
    if levels is None:
        verb = "makes" if dynamics(model).stable else "leaves"
        return f"Holding {names} {verb} the system unstable: the other variables do not settle."
    if not lasting:
        return "In the end, every variable is back at its usual level."
    if len(held) == model.size:
        return "In the end, every variable stays where it is held."
    sizes = np.abs(levels) * origins_and_units(model)[1]
    moved = [int(k) for k in np.argsort(-sizes, kind="stable") if k not in held and sizes[k]]
    kept = listed([f"“{each.name}”" for each in model.levers if each.name in lasting])
    causes = []
    if held:
        causes.append(f"{names} held")
    if kept:
        causes.append(f"{kept} kept so")
    opening = f"With {' and '.join(causes)}, the {'others' if held else 'variables'} settle"
    if not moved:
        return f"{opening} at their usual levels."
    ends = [
        f"{model.variables[k]} at {_level(model, k, levels[k])}{_context(model, k, bands)}" for k in moved
    ]
    return f"{opening}: {listed(ends, _NAMED + 1)}."


def _context(model: Model, k: int, bands: ScenarioBands | None) -> str:
    notes = [f"usually {_level(model, k, 0)}"] if has_scores(model) else []
    if bands is not None and bands.equilibrium is not None:
        lower, upper = (
            _level(model, k, end[k]) for end in (bands.equilibrium.lower, bands.equilibrium.upper)
        )
        notes.append(f"95% interval {lower} to {upper}")
    return f" ({'; '.join(notes)})" if notes else ""


def _lasting(scenario: Scenario) -> set[str]:
    """The variables that are held for good, and the conditions that last."""
    return {
        step.variable for step in scenario.interventions if isinstance(step, Press) and math.isinf(step.end)
    }


def _level(model: Model, k: int, state: float) -> str:
    origins, units = origins_and_units(model)
    number = format_number(origins[k] + units[k] * state, signed=not has_scores(model))
    return number if has_scores(model) else with_unit(number, score_unit(model))


def _amount(model: Model, k: int, change: float) -> str:
    return with_unit(format_number(abs(change) * origins_and_units(model)[1][k]), score_unit(model))


def _past(score: float, limit: float, side: str) -> str:
    """With enough digits to tell the score from the limit."""
    digits = next((n for n in range(3, 15) if format_number(score, n) != format_number(limit, n)), 15)
    return f"{format_number(score, digits)}, {side} of {format_number(limit, 6)}"
