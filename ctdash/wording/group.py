"""What many persons or studies show together, in words."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.analysis.targets.shares import TargetShares
from ctdash.fitting.pooling.studies import PooledModels
from ctdash.fitting.shown.group import Group, Variation
from ctdash.model.numbers import chance, counted, listed, percent

_KINDS = {
    "levels": "their usual levels",
    "rates": "how fast a change fades",
    "links": "how the variables act on each other",
}


def variation_sentences(variation: Variation, members: str = "persons") -> list[str]:
    """In what the members clearly differ, and then in what they cannot be told apart."""
    kinds = [kind for kind in _kinds(variation.chances) if kind != "links" or len(variation.variables) > 1]
    clear = [kind for kind in kinds if variation.chances[kind] >= CLEAR_SHARE]
    unclear = [kind for kind in kinds if kind not in clear]

    def parts(chosen: list[str]) -> list[str]:
        return [
            f"in {_KINDS[kind]} (chance that they differ: {chance(variation.chances[kind])})"
            for kind in chosen
        ]

    lines = []
    if clear:
        chances = [chance(variation.chances[kind]) for kind in clear]
        if len(clear) == 1:
            sure = f"chance: {chances[0]}"
        elif len(set(chances)) == 1:
            sure = f"chance: {chances[0]} each"
        else:
            sure = f"chances: {listed(chances)}"
        lines.append(f"The {members} differ {listed([f'in {_KINDS[kind]}' for kind in clear])} ({sure}).")
    if unclear:
        lines.append(
            f"These data cannot tell the {members} apart {' or '.join(parts(unclear))}. "
            "That does not show that they are the same."
        )
    return lines


def studies_answers(pooled: PooledModels) -> dict[str, str]:
    """By their questions. Studies can each have links, and yet agree on none."""
    differ = " ".join(variation_sentences(pooled.variation, "studies"))
    if pooled.model.size == 1:
        return {"Do they agree?": differ}
    anywhere, shared = chance(pooled.model.chance_of_links or 0), chance(pooled.chance_of_shared_links)
    return {
        "Does any study show links?": f"The chance that a variable acts on another in at least one study is {anywhere}.",
        "Do they agree?": f"The chance that they have links in common is {shared}. {differ}",
    }


def own_share_sentence(own_share: Mapping[str, float]) -> str:
    """How much of a person's model is their own, where a cohort was the prior."""
    parts = [f"{percent(own_share[kind])} for {_KINDS[kind]}" for kind in _kinds(own_share)]
    return f"How much of this model comes from the person’s own diary: {listed(parts)}. The rest comes from the cohort."


def shares_sentence(found: TargetShares) -> str:
    """Which variable is most often the best target, if that is clear, and for how many their own is."""
    known, everyone = int(found.clear.sum()), counted(len(found.chances), "person")
    own = f"The best target is clear for {f'{known:,}' if known else 'none'} of the {everyone}."
    if found.leader is None:
        return f"No variable is clearly the best target more often than the others. {own}"
    share = percent(float(found.shares[found.variables.index(found.leader)]))
    return f"{found.leader} is most often the best target: for an estimated {share} of the persons. {own}"


def unusable_sentences(unusable: Mapping[str, str]) -> list[str]:
    """One for each reason, the most common first."""
    ids = defaultdict(list)
    for id, reason in unusable.items():
        ids[reason].append(id)
    return [
        f"Left out: {counted(len(these), 'person')} with {reason} ({listed(these, 10)})."
        for reason, these in sorted(ids.items(), key=lambda each: -len(each[1]))
    ]


def steady_sentences(group: Group) -> list[str]:
    """For each item, who never varied in it, and who never answered it."""
    ids, lines = np.array(group.persons), []
    for name, steady, levels in zip(group.variables, group.steady.T, group.levels.T, strict=True):
        if who := ids[steady].tolist():
            lines.append(
                f"“{name}” never or hardly varied in {counted(len(who), 'person')} ({listed(who, 10)}). "
                "Those answers count towards its level, but say nothing about its links."
            )
        if who := ids[np.isnan(levels)].tolist():
            lines.append(f"“{name}” was never answered by {counted(len(who), 'person')} ({listed(who, 10)}).")
    return lines


def _kinds(known: Mapping[str, float]) -> list[str]:
    return [kind for kind in _KINDS if kind in known]
