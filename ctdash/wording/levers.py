"""Which event, condition or exercise helps most, in a clinician's words."""

import numpy as np

from ctdash.analysis.targets.levers import LeverRanking, Levers
from ctdash.analysis.targets.rankings import CLEAR_SHARE, Targets
from ctdash.model.numbers import chance, format_number
from ctdash.model.time_units import format_duration
from ctdash.wording.targets import NO_EVIDENCE
from ctdash.wording.targets import headline as target_headline

TITLES = {"overall": "Events and conditions", "others": "Which exercise helps the others most?"}


def meaning(found: Levers, kind: str) -> str:
    if kind == "others":
        return f"Do it once. How much {_gainer(found, kind)} gain, apart from the variable that it aims at?"
    return f"An event occurs once, and a condition lasts. How much {_gainer(found, kind)} gain?"


def headline(found: Levers) -> str:
    """A sentence for each ranking. It names no winner that the evidence does not carry."""
    if found.no_advice:
        return found.no_advice
    return " ".join(_verdicts(found))


def headlines(targets: Targets, found: Levers | None) -> list[str]:
    """The answers for variables and for levers. What was tried at random comes before what was only observed."""
    if found is None or found.no_advice:
        return [target_headline(targets)]
    verdicts = _verdicts(found)
    if any(each.assigned for each in found.overall.inputs):
        return [*verdicts, f"As for working on a variable directly: {target_headline(targets)}"]
    return [target_headline(targets), *verdicts]


def experiment_answer(found: Levers | None) -> str:
    """The answer to the question that an experiment was run for. Empty without one, or without advice."""
    if found is None or found.no_advice or not any(each.assigned for each in found.overall.inputs):
        return ""
    return _verdicts(found)[0] if found.others or all(each.assigned for each in found.overall.inputs) else ""


def answer(found: Levers, kind: str) -> str:
    words = _answer(found, found.rankings[kind])
    return f"What-if: {words}" if found.edited else words


def _answer(found: Levers, ranking: LeverRanking) -> str:
    if found.no_advice:
        return "No advice"
    if ranking.advised:
        return label(ranking, ranking.order[0])
    if _none_helps(ranking):
        return "None helps" if ranking.probability is None else "Probably none helps"
    return "No clear winner" if ranking.inputs[1:] else "Not clear whether it helps"


def label(ranking: LeverRanking, k: int) -> str:
    """Its name, with the amount that is ranked. A category is compared with the present mix of them all."""
    lever, amount = ranking.inputs[k], ranking.amount[k]
    if not amount:
        return f"{lever.name}, already at its best"
    if lever.reference:
        return (
            f"{lever.name}, always"
            if lever.kind == "condition"
            else f"{lever.name} instead of {lever.reference}"
        )
    if not lever.numeric:
        return lever.name
    size = format_number(abs(amount))
    if lever.kind == "condition":
        return f"{lever.name}, {size} {'lower' if amount < 0 else 'higher'}"
    return f"{lever.name}, {size}"


def reason(ranking: LeverRanking, k: int) -> str:
    """A warning, only where the whole interval is one of harm."""
    highest = ranking.score[k] if ranking.score_band is None else ranking.score_band.upper[k]
    return "things get worse" if highest < 0 else ""


def _verdicts(found: Levers) -> list[str]:
    opening = NO_EVIDENCE if found.edited else ""
    return [opening + _verdict(found, kind) for kind in reversed(found.rankings)]


def _verdict(found: Levers, kind: str) -> str:
    ranking, span = found.rankings[kind], format_duration(found.horizon, found.time_unit)
    among = "exercises" if kind == "others" else "events and conditions"
    whom = found.outcome or ("the other variables" if kind == "others" else "overall")
    first = ranking.order[0]
    name = f"“{label(ranking, first)}”"
    alone = len(ranking.inputs) == 1
    odds = (
        ", if the model is right"
        if ranking.probability is None
        else f" (chance: {chance(ranking.probability[first])})"
    )
    if ranking.advised:
        is_assigned = ranking.inputs[first].assigned
        verb = "helps" if is_assigned else "seems to help"
        doubt = "" if is_assigned else ", but it was not assigned at random"
        if alone:
            return f"{name} {verb} {whom} within {span}{odds}{doubt}."
        most = "most overall" if whom == "overall" else f"{whom} most"
        return f"Of the {among}, {name} {verb} {most} within {span}{odds}{doubt}."
    if alone and not ranking.amount[first]:
        return f"“{ranking.inputs[first].name}” is already at the value in the data that helps most."
    if _none_helps(ranking):
        subject = f"{name} does not seem" if alone else f"None of the {among} seems"
        return f"{subject} to help {whom} within {span}."
    if alone or (ranking.probability is not None and ranking.probability[first] >= CLEAR_SHARE):
        leads = "" if alone else f", though it leads the {among}"
        return f"It is not clear whether {name} helps {whom} within {span}{leads}."
    most = "most overall" if whom == "overall" else f"{whom} most"
    return f"It is not clear which of the {among} helps {most}: none has a chance of {CLEAR_SHARE:.0%}."


def _none_helps(ranking: LeverRanking) -> bool:
    helps = 0.0 if ranking.probability is None else float(np.sum(ranking.probability))
    return ranking.best is None and helps <= 1 - CLEAR_SHARE


def _gainer(found: Levers, kind: str) -> str:
    return (
        f"does {found.outcome}"
        if found.outcome
        else f"do {'the others' if kind == 'others' else 'all variables'}"
    )
