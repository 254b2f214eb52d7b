"""Which variable to work on, in a clinician's words."""

from collections.abc import Sequence

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.targets.rankings import (
    CLEAR_SHARE,
    DESTABILISES,
    HARMS,
    STAYS_UNSTABLE,
    Ranking,
    Targets,
    carries_advice,
)
from ctdash.model.numbers import chance, format_interval, format_number, format_within, listed, with_unit
from ctdash.model.time_units import format_duration
from ctdash.wording.uncertainty import change_in_words, why_no_advice

TITLES = {"pulse": "A brief push", "press": "A lasting change", "hold": "Hold at its usual level"}
MEANINGS = {
    "pulse": "Improve it once, then let go. How much do the others gain?",
    "press": "Improve it and keep it there. How much do the others gain?",
    "hold": "Keep it steady. How much less does a setback in one variable spread to the rest?",
}
MEASURES = {
    "ei1": "One-step expected influence",
    "ei2": "Two-step expected influence",
    "betweenness": "Betweenness",
}
ON_THE_PICKS = (
    "These usual measures are no advice: they change with the interval, and ignore the goal, "
    "the valences, the scales and the doubt."
)
NO_EVIDENCE = "A what-if, not evidence. "
_NOTABLE_HARM = 0.1  # As a share of the gain that the headline names.
_VERBS = {1: "raise", -1: "lower"}
_PURPOSES = {
    "pulse": "for a brief push",
    "press": "for a lasting change",
    "hold": "to keep setbacks from spreading",
}


def headline(targets: Targets) -> str:
    """The answer to "what should we work on?", with its doubt. It names no target that the evidence does not carry."""
    if len(targets.variables) == 1:
        return "A target is chosen by what it does for the others, so that takes at least two variables."
    if why := why_no_advice(targets):
        return why
    opening = NO_EVIDENCE if targets.edited else ""
    rankings = targets.rankings.values()
    # A lasting change comes first, as that is what a treatment aims at.
    for ranking in (targets.press, targets.pulse, targets.hold):
        if ranking.advised and not ranking.tied:
            return opening + _advice(targets, ranking)
    if unclear := [ranking for ranking in rankings if ranking.in_doubt or ranking.tied]:
        return opening + " ".join(["No clear winner.", *_narrowed(unclear)])
    opening += "Probably no" if any(map(_helps_in_some_draws, rankings)) else "No"
    return f"{opening} single target helps {_beneficiary(targets)} within {_horizon(targets)}."


def answer(targets: Targets, kind: str) -> str:
    words = _answer(targets, targets.rankings[kind])
    return f"What-if: {words}" if targets.edited else words


def _answer(targets: Targets, ranking: Ranking) -> str:
    if targets.no_advice:
        return "No advice"
    if ranking.in_doubt or ranking.tied:
        return "No clear winner"
    if ranking.best is None:
        return "Probably nothing helps" if _helps_in_some_draws(ranking) else "Nothing helps"
    return _opening(_best_action(targets, ranking))


def ranking_sentences(targets: Targets, kind: str) -> list[str]:
    ranking = targets.rankings[kind]
    if not carries_advice(targets):
        return []
    if ranking.advised and ranking.tied:
        parts = [_tie, _ruled_out]
    elif ranking.advised:
        parts = [_certainty, _own_change, _worsened, _ruled_out, _second]
    elif ranking.in_doubt:
        parts = [_doubt, _chance_of_nothing, _ruled_out]
    else:
        parts = [_chance_of_nothing, _ruled_out, _pair]
    return list(filter(None, (say(targets, ranking) for say in parts)))


def benefit_sentence(targets: Targets) -> str:
    gainer = targets.outcome or "the other variables together"
    return (
        f"Benefit is the gain to {gainer} from a move of one spread, averaged over {_horizon(targets)} and counted "
        "in spreads. A spread is how far a variable usually strays."
    )


def picked(names: Sequence[str], most: int) -> str:
    """What a discrete-time measure ranks first."""
    return listed(list(names), most) or "all tie"


def reason(ranking: Ranking, target: int) -> str:
    """Why a target is ruled out; empty if it is not."""
    if ranking.reason[target] != HARMS:
        return ranking.reason[target]
    doing = {-1: "lowering", 0: "holding", 1: "raising"}[int(ranking.direction[target])]
    unsure = ranking.in_doubt if ranking.score_band is None else ranking.score_band.holds_zero[target]
    if unsure and ranking.in_doubt:  # Where all is in doubt, the sign of the estimate is no warning.
        return ""
    return f"{doing} it {'may harm' if unsure else 'harms'}"


def disagreement(targets: Targets) -> str:
    """Why the three questions have different answers in this model, or "" if they are not known to."""
    pulse, press, hold = targets.rankings.values()
    push = press if press.advised else pulse
    sentences = []
    if _differ(pulse, press):
        lasting_only = f"No brief push helps, but keeping {press.best} improved does."
        sentences.append(_pulse_against_press(targets) if pulse.best else lasting_only)
    if _differ(push, hold):
        sentences += _push_against_hold(targets, push)
    return " ".join(sentences)


def assumed(targets: Targets) -> list[str]:
    """The valences, the weights and the spreads, in that order."""
    return [_valences(targets), _weights(targets), _spreads(targets)]


def _advice(targets: Targets, ranking: Ranking) -> str:
    best = ranking.order[0]
    action = _opening(_best_action(targets, ranking))
    doubt = _how_sure(targets, ranking)
    if ranking.kind == "hold":
        return f"{action}, at its usual level: that does most to keep setbacks from spreading, {doubt}."

    direction = int(ranking.direction[best])
    unit = targets.unit or "unit"
    move = abs(targets.move(best, direction))
    points = np.ones(len(targets.variables)) if targets.points is None else targets.points
    gains = np.nan_to_num(ranking.improvement[best])
    drawn = ranking.improvement_band

    def average(k: int) -> str:
        # From an improvement in spreads, for a move of one spread, to a change of score for this move.
        sign = 1 if targets.valences[k] == "better" else -1
        factor = sign * targets.spreads[k] * points[k] * move / targets.spreads[best]
        band = drawn and Band(*np.sort([drawn.lower[k] * factor, drawn.upper[k] * factor]))
        return f"{targets.variables[k]} would average {change_in_words(gains[k] * factor, unit, band)}"

    weighted = gains * targets.weights
    weighted[best] = -np.inf
    helped = int(weighted.argmax())
    size = with_unit(format_number(move * points[best], 2), unit)
    how = "and keep it there" if ranking.kind == "press" else "once"
    sentences = [f"{action} by {size} {how}: over the next {_horizon(targets)}, {average(helped)}, {doubt}."]

    clear_harms = gains if drawn is None else np.where(drawn.upper < 0, gains, 0)
    harmed = int(clear_harms.argmin())
    is_harm_clear = drawn is None or drawn.upper[harmed] < 0
    if is_harm_clear and -gains[harmed] > _NOTABLE_HARM * gains[helped]:
        sentences.append(f"The drawback: {average(harmed)}.")
    if targets.room[int(direction > 0), best] <= 0:
        sentences.append(f"But {ranking.best} is already at the end of its scale.")
    return " ".join(sentences)


def _how_sure(targets: Targets, ranking: Ranking) -> str:
    if ranking.probability is not None:
        return (
            f"with a chance of {chance(ranking.probability[ranking.order[0]])} that this is the best target"
        )
    if targets.edited:
        return "if the effects were as typed"
    return "though the model cannot say how sure that is"


def _best_action(targets: Targets, ranking: Ranking) -> str:
    best = ranking.order[0]
    return _action(targets.variables[best], int(ranking.direction[best]))


def _action(name: str, direction: int) -> str:
    return f"{_VERBS[direction]} {name}" if direction else f"keep {name} steady"


def _narrowed(unclear: list[Ranking]) -> list[str]:
    """A sentence for each set of contenders."""
    groups: dict[frozenset[str], list[Ranking]] = {}
    for ranking in unclear:
        if ranking.contenders:
            groups.setdefault(frozenset(ranking.contenders), []).append(ranking)
    sentences = []
    for group in groups.values():
        why, names = " or ".join(_PURPOSES[each.kind] for each in group), list(group[0].contenders)
        if group[0].in_doubt:
            sentences.append(f"{_opening(why)}, the choice narrows to {listed(names)}.")
        else:
            sentences.append(f"{_opening(why)}, {listed(names, 4)} do equally well.")
    return sentences or ["The evidence does not single out a target."]


def _helps_in_some_draws(ranking: Ranking) -> bool:
    return ranking.probability is not None and bool(ranking.probability.any())


def _tie(targets: Targets, ranking: Ranking) -> str:
    return f"{listed(list(ranking.tied))} do equally well."


def _certainty(targets: Targets, ranking: Ranking) -> str:
    if ranking.probability is None:
        return ""
    return f"The chance that {ranking.best} is the best target is {chance(ranking.probability[ranking.order[0]])}."


def _doubt(targets: Targets, ranking: Ranking) -> str:
    assert ranking.probability is not None
    if ranking.contenders:
        together = sum(ranking.probability[targets.variables.index(name)] for name in ranking.contenders)
        names = listed(list(ranking.contenders))
        return f"The chance that one of {names} is the best target is {chance(together)}."
    if ranking.probability.max() >= CLEAR_SHARE:
        return "The estimate and its draws disagree on the best target."
    return f"No target has a chance of {CLEAR_SHARE:.0%} of being the best."


def _chance_of_nothing(targets: Targets, ranking: Ranking) -> str:
    rest = 0.0 if ranking.probability is None else round(1 - ranking.probability.sum(), 12)
    return f"The chance that nothing helps is {chance(rest)}." if 0.1 <= rest < 1 else ""


def _own_change(targets: Targets, ranking: Ranking) -> str:
    if ranking.kind == "hold":
        return f"{ranking.best} itself stays at its usual level."
    change = ranking.own_change[ranking.order[0]]
    size = f"{format_number(abs(change), 2)} spread{'' if round(abs(change), 2) == 1 else 's'} {'higher' if change > 0 else 'lower'}"
    if ranking.kind == "press":
        return f"{ranking.best} itself is kept {size}."
    return f"{ranking.best} itself is on average {size} over {_horizon(targets)}."


def _worsened(targets: Targets, ranking: Ranking) -> str:
    changes = ranking.improvement[ranking.order[0]]
    worse = [targets.variables[k] for k in np.argsort(changes) if changes[k] < -1e-12]
    if not worse:
        return f"On average, nothing {'is expected to get' if targets.n_draws else 'gets'} worse."
    # This is the estimate's sign, which draws need not share.
    harm = "suffer more from setbacks" if ranking.kind == "hold" else "get worse"
    return f"But {listed(worse, 4)} {'might' if targets.n_draws else 'would'} {harm}."


def _ruled_out(targets: Targets, ranking: Ranking) -> str:
    reason = DESTABILISES if targets.stable else STAYS_UNSTABLE
    names = [name for name, why in zip(targets.variables, ranking.reason, strict=True) if why == reason]
    if not names:
        return ""
    return f"{listed(names, 4)} {'are' if names[1:] else 'is'} ruled out: holding {'any one' if names[1:] else 'it'} alone {reason}."


def _second(targets: Targets, ranking: Ranking) -> str:
    if not ranking.second_advised or ranking.second_direction is None or ranking.second_gain is None:
        if len(targets.variables) <= 2:
            return ""
        return f"No second target {'is known to add' if targets.n_draws else 'adds'} to it."
    band = ranking.second_band
    interval = f" (95% interval {format_interval(float(band.lower), float(band.upper))})" if band else ""
    return (
        f"As a second target, also {_action(ranking.second_advised, ranking.second_direction)}: that adds "
        f"{_spreads_gained(ranking.second_gain, band)}{interval} for {targets.outcome or 'the remaining variables'}."
    )


def _pair(targets: Targets, ranking: Ranking) -> str:
    """For where no single target helps."""
    if ranking.pair is None or ranking.pair_direction is None:
        return ""
    # A pair has no probability, so each of the two must be known to help by itself.
    members = [targets.variables.index(name) for name in ranking.pair]
    if ranking.score_band and not (ranking.score_band.lower[members] > 0).all():
        return ""
    (first, second), (one, other) = ranking.pair, ranking.pair_direction
    both = (
        _action(f"{first} and {second}", one)
        if one == other
        else f"{_action(first, one)} and {_action(second, other)}"
    )
    return f"Two targets together would help {_beneficiary(targets)}: {both}."


def _differ(one: Ranking, other: Ranking) -> bool:
    return one.best != other.best and not any(
        each.in_doubt or each.tied or (not each.best and _helps_in_some_draws(each)) for each in (one, other)
    )


def _pulse_against_press(targets: Targets) -> str:
    pulse, press = targets.pulse, targets.press
    brief, lasting = pulse.order[0], press.order[0]
    if not press.eligible[brief]:
        return f"A brief push on {pulse.best} helps most, but keeping it there {_drawback(press, brief)}."
    kept, kept_by_other = (pulse.own_change[k] * pulse.direction[k] for k in (lasting, brief))
    scores = f"{_score(press, lasting)} against {_score(press, brief)} for {pulse.best}"
    if kept < kept_by_other:
        return f"A push on {press.best} wears off sooner than one on {pulse.best}, so {press.best} leads only when it is kept there ({scores})."
    return f"A brief push on {pulse.best} helps most within {_horizon(targets)}, but the gains from {press.best} add up to more when it is kept there ({scores})."


def _push_against_hold(targets: Targets, push: Ranking) -> list[str]:
    hold, driver = targets.hold, push.order[0]
    sentences = []
    if push.best:
        if hold.score_band and hold.score_band.holds_zero[driver]:
            why = "it is not known to pass on setbacks"
        elif hold.score[driver] < 0:
            why = f"it also acts as a brake on the others, and holding it steady takes that brake off (benefit: {_score(hold, driver)})"
        elif hold.score[driver] == 0:
            why = "on balance it passes on no setbacks, so keeping it steady blocks nothing"
        elif hold.eligible[driver]:
            why = f"it passes on less of the others' setbacks (benefit: {_score(hold, driver)})"
        else:
            why = f"keeping it steady {_drawback(hold, driver)}"
        sentences.append(f"Changing {push.best} helps {_beneficiary(targets)} most, but {why}.")
    if hold.best:
        sentences.append(
            f"Of the possible targets, {hold.best} passes on setbacks most (benefit: {_score(hold, hold.order[0])})."
        )
    return sentences


def _drawback(ranking: Ranking, target: int) -> str:
    reason = ranking.reason[target]
    if reason not in (DESTABILISES, STAYS_UNSTABLE) and np.isnan(ranking.score[target]):
        return "has effects that are too large to compute"
    return reason if reason in (DESTABILISES, STAYS_UNSTABLE) or ranking.score[target] else "has no effect"


def _valences(targets: Targets) -> str:
    if len(set(targets.valences)) == 1:
        groups = {targets.valences[0]: "every variable"}
    else:
        groups = {
            valence: listed(
                [
                    name
                    for name, own in zip(targets.variables, targets.valences, strict=True)
                    if own == valence
                ],
                len(targets.variables),
            )
            for valence in dict.fromkeys(targets.valences)
        }
    words = {"worse": "worse", "better": "better", "neither": "neither better nor worse"}
    sentence = f"Higher is {'; '.join(f'{words[valence]} for {names}' for valence, names in groups.items())}."
    return (
        f"{sentence} Check this: a wrong direction reverses the advice." if targets.unconfirmed else sentence
    )


def _weights(targets: Targets) -> str:
    if targets.outcome:
        return f"Only {targets.outcome} counts."
    if not targets.weights.any():
        return "No variable counts: give one a weight, and say whether higher is worse or better."
    if len(set(targets.weights)) == 1:
        return "All variables count equally."
    return f"Weights: {_values(targets, targets.weights)}."


def _spreads(targets: Targets) -> str:
    if targets.spread_source == "assumed":
        return "Every variable's usual spread is taken as 1. If their scales differ, give the spreads."
    source = "from the model" if targets.spread_source == "model" else "as given"
    unknown = f" Taken as 1 for {listed(list(targets.unknown_spreads))}." if targets.unknown_spreads else ""
    if targets.points is None:
        return f"Usual spreads, {source}: {_values(targets, targets.spreads)}.{unknown}"
    guessed = f" Assumed for {listed(list(targets.unknown_spreads))}." if unknown else ""
    return f"Usual spreads in scale points, {source}: {_values(targets, targets.spreads * targets.points)}.{guessed}"


def _values(targets: Targets, values: np.ndarray) -> str:
    return ", ".join(
        f"{name} {format_number(value)}" for name, value in zip(targets.variables, values, strict=True)
    )


def _score(ranking: Ranking, target: int) -> str:
    band = ranking.score_band[target] if ranking.score_band else None
    return _spreads_gained(ranking.score[target], band)


def _spreads_gained(gain: float, band: Band | None) -> str:
    if not np.isfinite(gain):
        return "too large to compute"
    number = format_within(gain, float(band.lower), float(band.upper)) if band else format_number(gain, 2)
    return with_unit(number, "spread")


def _beneficiary(targets: Targets) -> str:
    return targets.outcome or "the others"


def _horizon(targets: Targets) -> str:
    return format_duration(targets.horizon, targets.time_unit)


def _opening(words: str) -> str:
    """`str.capitalize` would lower the capitals in a name."""
    return words[:1].upper() + words[1:]
