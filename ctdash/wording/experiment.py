"""What a planned experiment would tell, and how to run it, in plain words."""

from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.fitting.planning.experiment import ENOUGH_CHANCE, Chances, ExperimentPlan
from ctdash.model.numbers import chance, counted, format_number, listed, percent
from ctdash.model.time_units import format_duration

WAYS = {"experiment": "With the experiment", "observing": "By observing alone"}
_NO_MOMENTARY = "This promises too much: the simulated answers hold no passing noise."
_UNLIKELY, _SURE = 0.1, 0.95


def days_text(plan: ExperimentPlan, way: Chances) -> str:
    """Such as "about 45 days", no more exact than it is known."""
    days = way.days_needed
    if days is None:
        return f"more than {plan.days[-1]:,} days"
    if days <= plan.days[0]:
        return f"{counted(days, 'day')} or less"
    step = 1 if days < 20 else 5 if days < 100 else 10
    return f"about {min(-(-days // step) * step, plan.days[-1]):,} days"


def experiment_headline(plan: ExperimentPlan) -> str:
    one, helped = len(plan.schedule.exercises) == 1, _helped(plan)
    if not can_help(plan):
        subject = "this exercise" if one else "any of these exercises"
        odds = f"The chance that {subject} helps {helped} is only {chance(plan.chance_of_help)}"
        fact = f"The model gives no reason to think that {subject} helps {helped}"
        return f"{odds if plan.chance_of_help else fact}, so more days would hardly find a winner. Try another target."
    question = f"that the exercise helps {helped}" if one else f"which exercise helps {helped} most"
    opening = "It"
    if plan.chance_of_help < _SURE:
        opening = f"If {'the exercise' if one else 'any of the exercises'} helps {helped}, it"
        question = "that it does" if one else "which helps most"
    tried, watched = (days_text(plan, way) for way in plan.ways.values())
    verb = "also take" if tried == watched else "take"
    return f"{opening} takes {tried} to tell {question}. Observing alone would {verb} {watched}."


def can_help(plan: ExperimentPlan) -> bool:
    """Otherwise too few truths have a winner to say how long finding it takes."""
    return plan.chance_of_help >= _UNLIKELY


def experiment_sentences(plan: ExperimentPlan) -> list[str]:
    """What follows the headline. `plan.notes` holds what they assume."""
    right, wrong = plan.experiment.right[plan.planned], plan.experiment.wrong[plan.planned]
    sentences = [
        f"After {counted(plan.design.days, 'day')}, the chance of a clear and right answer is {chance(right)}, "
        f"and that of a clear but wrong one {chance(wrong)}. Otherwise the answer stays open."
    ]
    if can_help(plan) and plan.chance_of_help < _SURE:
        sentences.append(
            f"There may be nothing to find: the chance that no exercise helps {_helped(plan)} is "
            f"{chance(1 - plan.chance_of_help)}."
        )
    if can_help(plan) and plan.experiment.days_needed is None:
        sentences.append(
            "Stronger exercises, more slots or prompts a day, or fewer candidates may shorten it."
        )
    return sentences


def too_hopeful(plan: ExperimentPlan, setting: str = "momentary to about 0.4") -> str:
    """`setting` is in the words and the unit of the interface."""
    return "" if plan.has_momentary else f"{_NO_MOMENTARY} For a real diary, set {setting}."


def experiment_basis(plan: ExperimentPlan) -> str:
    source = (
        f"{plan.truths} draws of the model “{plan.model_name}”, so its doubt is allowed for"
        if plan.truths
        else f"the model “{plan.model_name}”, which has no draws and is taken to be exactly right"
    )
    return (
        f"Simulated from {source}. An answer is clear if one exercise helps most with a chance of "
        f"{percent(CLEAR_SHARE)}, over the {_horizon(plan)} after it. The days needed give an "
        f"{percent(ENOUGH_CHANCE)} chance of that, if one helps. The chances are approximate."
    )


def schedule_sentence(plan: ExperimentPlan) -> str:
    schedule = plan.schedule
    choices = []
    for exercise, change in zip(schedule.exercises, schedule.changes, strict=True):
        aim = format_number(change, signed=True)
        if exercise.target not in exercise.name:
            aim = f"{exercise.target} {aim}"
        choices.append(f"“{exercise.name}” ({aim})")
    times = listed([f"{at:%H:%M}" for at in schedule.moments[: plan.slots]], 12)
    return f"For {counted(plan.design.days, 'day')}, at {times}, chance decides between {listed([*choices, 'rest'])}."


def experiment_steps(plan: ExperimentPlan) -> list[str]:
    """All but the analysis, which differs between the page and the command line."""
    return [
        f"From {plan.schedule.start.day} {plan.schedule.start:%B %Y}, do each exercise when the calendar says "
        "so, however you feel, and do not swap them.",
        f"Answer the diary as usual, {counted(plan.design.prompts, 'time')} a day. Keep to the planned end: "
        "stopping at the first clear answer makes a wrong one likelier.",
    ]


def _helped(plan: ExperimentPlan) -> str:
    return plan.outcome or "the other variables"


def _horizon(plan: ExperimentPlan) -> str:
    return format_duration(plan.horizon, plan.time_unit)
