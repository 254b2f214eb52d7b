"""Which variable to work on, in a clinician's words."""

import numpy as np

from ctdash.analysis.targets import DESTABILISES, HARMS, STAYS_UNSTABLE, Ranking, Targets
from ctdash.model.numbers import format_number
from ctdash.model.time_units import format_duration
from ctdash.wording.effects import listed
from ctdash.wording.uncertainty import percent

TITLES = {"pulse": "A brief push", "press": "Lower and hold", "hold": "Hold at its usual level"}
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
_VERBS = {1: "raise", -1: "lower"}
_PURPOSES = {
    "pulse": "for a brief push",
    "press": "for a lasting change",
    "hold": "to keep setbacks from spreading",
}


def headline(targets: Targets) -> str:
    """The answer to "what should we work on?"."""
    helpful = [ranking for ranking in targets.rankings.values() if ranking.best]
    if not helpful:
        return f"No single target helps {_beneficiary(targets)} within {_horizon(targets)}."
    purposes: dict[str, list[str]] = {}
    for ranking in helpful:
        if ranking.clear is not False:
            purposes.setdefault(_best_action(targets, ranking), []).append(_PURPOSES[ranking.kind])
    if not purposes:
        names = list(dict.fromkeys(name for ranking in helpful for name in _contenders(targets, ranking)))
        return f"No clear winner. {listed(names, 4)} {'are' if names[1:] else 'is'} worth a look."
    sentences = [f"{_opening(' or '.join(why))}, {action}." for action, why in purposes.items()]
    if unclear := [_PURPOSES[ranking.kind] for ranking in helpful if ranking.clear is False]:
        sentences.append(f"{_opening(' or '.join(unclear))}, there is no clear winner.")
    return " ".join(sentences)


def answer(targets: Targets, kind: str) -> str:
    ranking = targets.rankings[kind]
    if ranking.best is None:
        return "Nothing helps"
    return "No clear winner" if ranking.clear is False else _opening(_best_action(targets, ranking))


def ranking_sentences(targets: Targets, kind: str) -> list[str]:
    ranking = targets.rankings[kind]
    about_best = (_certainty, _own_change, _worsened) if ranking.best else ()
    return list(filter(None, (say(targets, ranking) for say in (*about_best, _ruled_out, _pair))))


def reason(ranking: Ranking, target: int) -> str:
    """Why a target is ruled out; empty if it is not."""
    if ranking.reason[target] != HARMS:
        return ranking.reason[target]
    doing = {-1: "lowering", 0: "holding", 1: "raising"}[int(ranking.direction[target])]
    unsure = ranking.score_band is not None and ranking.score_band.holds_zero[target]
    return f"{doing} it {'may harm' if unsure else 'harms'}"


def disagreement(targets: Targets) -> str:
    """Why the three questions have different answers in this model, or "" if they do not."""
    pulse, press, hold = targets.rankings.values()
    push = press if press.best else pulse
    sentences = []
    if pulse.best and not _agree(pulse, press):
        sentences.append(_pulse_against_press(targets))
    elif press.best and not pulse.best:
        sentences.append(f"No brief push helps, but keeping {press.best} improved does.")
    if not _agree(push, hold):
        sentences += _push_against_hold(targets, push)
    return " ".join(sentences)


def assumed(targets: Targets) -> list[str]:
    """The valences, the weights and the spreads, in that order."""
    return [_valences(targets), _weights(targets), _spreads(targets)]


def _best_action(targets: Targets, ranking: Ranking) -> str:
    best = ranking.order[0]
    return _action(targets.variables[best], int(ranking.direction[best]))


def _action(name: str, direction: int) -> str:
    return f"{_VERBS[direction]} {name}" if direction else f"keep {name} steady"


def _contenders(targets: Targets, ranking: Ranking) -> list[str]:
    if ranking.tied or ranking.probability is None:
        return list(ranking.tied)
    rivals = [k for k in ranking.order[1:] if ranking.eligible[k] and ranking.probability[k] >= 0.1]
    return [targets.variables[k] for k in (ranking.order[0], *rivals)]


def _certainty(targets: Targets, ranking: Ranking) -> str:
    if ranking.tied:
        return f"{listed(list(ranking.tied))} do equally well."
    if ranking.probability is None:
        return ""
    chance = percent(ranking.probability[ranking.order[0]])
    if ranking.clear:
        return f"The chance that {ranking.best} is the best target is {chance}."
    return f"{ranking.best} leads, but the chance that it is the best target is only {chance}."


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
        return "On average, nothing gets worse."
    return f"But {listed(worse, 4)} would {'suffer more from setbacks' if ranking.kind == 'hold' else 'get worse'}."


def _ruled_out(targets: Targets, ranking: Ranking) -> str:
    reason = DESTABILISES if targets.stable else STAYS_UNSTABLE
    names = [name for name, why in zip(targets.variables, ranking.reason, strict=True) if why == reason]
    if not names:
        return ""
    return f"{listed(names, 4)} {'are' if names[1:] else 'is'} ruled out: holding {'any one' if names[1:] else 'it'} alone {reason}."


def _pair(targets: Targets, ranking: Ranking) -> str:
    if ranking.pair is None or ranking.pair_direction is None or ranking.pair_score is None:
        return (
            "In no pair does each of the two add to the other."
            if ranking.best and len(targets.variables) > 2
            else ""
        )
    (first, second), (one, other) = ranking.pair, ranking.pair_direction
    both = (
        _action(f"{first} and {second}", one)
        if one == other
        else f"{_action(first, one)} and {_action(second, other)}"
    )
    sentence = f"The best pair, by what {targets.outcome + ' gains' if targets.outcome else 'the others gain'}: {both}."
    if ranking.best and ranking.pair_score <= ranking.score[ranking.order[0]]:
        return f"No pair does better than {ranking.best} alone; the nearest is to {both}."
    return sentence


def _agree(one: Ranking, other: Ranking) -> bool:
    first, second = (set(ranking.tied or [ranking.best]) for ranking in (one, other))
    return not first.isdisjoint(second)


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
        if hold.score[driver] < 0:
            why = f"it also acts as a brake on the others, and holding it steady takes that brake off (score {_score(hold, driver)})"
        elif hold.score[driver] == 0:
            why = "on balance it passes on no setbacks, so keeping it steady blocks nothing"
        elif hold.eligible[driver]:
            why = f"it passes on less of the others' setbacks (score {_score(hold, driver)})"
        else:
            why = f"keeping it steady {_drawback(hold, driver)}"
        sentences.append(f"Changing {push.best} helps {_beneficiary(targets)} most, but {why}.")
    if hold.best and len(hold.tied) < 2:
        sentences.append(
            f"Of the possible targets, {hold.best} passes on setbacks most (score {_score(hold, hold.order[0])})."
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
    return f"Usual spreads, {source}: {_values(targets, targets.spreads)}.{unknown}"


def _values(targets: Targets, values: np.ndarray) -> str:
    return ", ".join(
        f"{name} {format_number(value)}" for name, value in zip(targets.variables, values, strict=True)
    )


def _score(ranking: Ranking, target: int) -> str:
    return format_number(ranking.score[target], 2)


def _beneficiary(targets: Targets) -> str:
    return targets.outcome or "the others"


def _horizon(targets: Targets) -> str:
    return format_duration(targets.horizon, targets.time_unit)


def _opening(words: str) -> str:
    """`str.capitalize` would lower the capitals in a name."""
    return words[:1].upper() + words[1:]
