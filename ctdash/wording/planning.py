"""What a planned study would find, in plain words."""

import math

import numpy as np

from ctdash.fitting.planning.study import StudyPlan
from ctdash.model.numbers import counted, format_number, listed, percent
from ctdash.model.time_units import format_duration
from ctdash.wording.targets import TITLES

_ENOUGH_POWER = 0.8
_LOW_COVERAGE = 0.9


def plan_sentences(plan: StudyPlan) -> list[str]:
    """The findings. `plan.notes` holds what they assume."""
    sentences = [_size(plan), _failures(plan)]
    if plan.refits - plan.n_failed < 2:
        return [*sentences, "That is too few usable fits to judge. Add days, or prompts a day."]
    sentences += [_links(plan), _power(plan), _precision(plan), _coverage(plan)]
    sentences += [*(_target(plan, kind) for kind in plan.hit_rate), _basis(plan)]
    return list(filter(None, sentences))


def _size(plan: StudyPlan) -> str:
    design = plan.design
    who = f", in each of {design.persons:,} persons" if design.persons > 1 else ""
    return (
        f"With {counted(design.prompts, 'prompt')} a day for {counted(design.days, 'day')}{who}, "
        f"a study has about {counted(round(plan.rows), 'answered prompt')}."
    )


def _failures(plan: StudyPlan) -> str:
    if not plan.n_failed:
        return ""
    return (
        f"{plan.n_failed:,} of the {plan.refits:,} simulated studies gave no usable fit. "
        "Such a study counts as finding nothing, and is left out of the precision."
    )


def _links(plan: StudyPlan) -> str:
    if len(plan.variables) == 1:
        return ""
    return f"{percent(plan.links_rate).capitalize()} of the studies find links."


def _power(plan: StudyPlan) -> str:
    real = np.argwhere((plan.truth != 0) & ~np.eye(len(plan.truth), dtype=bool))
    if not len(real):
        return "The model has no effects between variables to find."
    powers = plan.power[tuple(real.T)]
    outcome, cause = real[np.argmin(powers)]
    hardest, share = f"{plan.variables[cause]} → {plan.variables[outcome]}", percent(powers.min())
    if len(real) == 1:
        return f"The one effect between variables, {hardest}, is found in {share} of the studies."
    enough = int((powers >= _ENOUGH_POWER).sum())
    return (
        f"Of the {len(real)} effects between variables, {enough or 'none'} {'are' if enough > 1 else 'is'} "
        f"found in at least {percent(_ENOUGH_POWER)} of the studies. "
        f"The hardest to find is {hardest}, in {share}."
    )


def _precision(plan: StudyPlan) -> str:
    typical = format_number(float(np.median(np.hypot(plan.bias, plan.sd))), 2)
    links = plan.truth * (1 - np.eye(len(plan.truth)))
    sentence = f"Per {plan.time_unit[:-1]}, a typical estimate misses the truth by {typical}"
    if links.any():
        sentence += f", and the strongest true link is {format_number(float(np.abs(links).max()), 2)}"
    return f"{sentence}."


def _coverage(plan: StudyPlan) -> str:
    share = float(plan.coverage.mean())
    sentence = f"On average, {percent(share)} of the 95% intervals hold the true effect."
    if share < _LOW_COVERAGE:
        sentence += " That is too seldom: such a study would overstate its certainty."
    return sentence


def _target(plan: StudyPlan, kind: str) -> str:
    best = plan.true_best[kind]
    tied = plan.true_tied[kind]
    share = percent(plan.hit_rate[kind])
    clear = percent(plan.clear_rate[kind])
    wrong = percent(plan.wrong_rate[kind])
    if best is None:
        return f"{TITLES[kind]}: no target helps, and {share} of the studies advise none."
    truth = f"{listed(list(tied), 4)} tie as best. One" if tied else f"the best target is {best}. It"
    return f"{TITLES[kind]}: {truth} leads in {share} of the studies, and is the clear winner in {clear}; {wrong} advise another."


def _basis(plan: StudyPlan) -> str:
    # The 95% margin of a share of one half, which is the least certain.
    margin = math.ceil(98 / math.sqrt(plan.refits))
    goal = f" for {plan.outcome}" if plan.outcome else ""
    return (
        f"Targets are ranked{goal} over {format_duration(plan.horizon, plan.time_unit)}. With "
        f"{plan.refits:,} simulated studies, a share can be off by up to about {margin} percentage points."
    )
