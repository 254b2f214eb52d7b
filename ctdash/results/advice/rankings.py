"""What to work on: the variables, and the events and conditions, ranked by their benefit."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ctdash.analysis.targets.levers import LeverRanking, Levers
from ctdash.analysis.targets.rankings import FIXED, IS_OUTCOME, NO_LINKS, Ranking, Targets, carries_advice
from ctdash.figures.theme import NEUTRAL, variable_colour
from ctdash.model import Model
from ctdash.model.time_units import format_duration
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.rounding import Cell
from ctdash.results.table import Table, estimate_columns
from ctdash.wording import levers as lever_words
from ctdash.wording import targets as target_words
from ctdash.wording.inputs import cause_sentences
from ctdash.wording.uncertainty import (
    ASSUMPTIONS,
    cautions,
    draws_sentence,
    links_sentence,
    origin_sentences,
)

MOVES = {1: "raise", -1: "lower", 0: "hold"}
HEADINGS = {
    "name": "Target",
    "move": "Move",
    "score": "Benefit, in spreads",
    "probability": "Chance best",
    "own_change": "Own change, in spreads",
    "reason": "",
}


@dataclass(frozen=True)
class Answer:
    """To "what should we work on?". `further` answers it for what the headline is not about."""

    headline: str
    further: list[str]
    disagreement: str
    benefit: str
    doubts: list[str]
    assumed: list[str]
    origin: list[str]


@dataclass(frozen=True)
class Row:
    """The candidate at `position` in its ranking's arrays."""

    position: int
    name: str
    colour: str
    reason: str
    score: Cell
    chance: str
    is_advised: bool


@dataclass(frozen=True)
class RankingCard:
    """One ranking, best first.

    Attributes:
        is_sure: False if the answer is in doubt, or only a what-if.
        has_advice: whether the first row is advised.
        order: the position of each row in the ranking's arrays.
        colours: by that position.
    """

    kind: str
    title: str
    meaning: str
    answer: str
    is_sure: bool
    has_advice: bool
    table: Table
    order: list[int]
    colours: list[str]
    sentences: list[str]

    @property
    def has_chances(self) -> bool:
        return "probability" in self.table.columns

    @property
    def head(self) -> list[str]:
        """For a narrow card, which has room for the name, the score and the chance."""
        head = ["", HEADINGS["score"]]
        if self.has_chances:
            head.append(HEADINGS["probability"])
        return head

    def rows(self) -> list[Row]:
        scores = self.table.cells("score")
        chances = self.table.cells("probability") if self.has_chances else None
        return [
            Row(
                position=position,
                name=self.table.columns["name"][row],
                colour=self.colours[position],
                reason=self.table.columns["reason"][row],
                score=scores[row],
                chance=chances[row].value if chances else "",
                is_advised=self.has_advice and row == 0,
            )
            for row, position in enumerate(self.order)
        ]

    def as_table(self) -> Table:
        """The whole card, for an output that only has tables and sentences."""
        title = f"{self.title.removesuffix('?')}: {self.answer}"
        return replace(self.table, title=title, caption=" ".join([self.meaning, *self.sentences]))


def describe_targets(model: Model, found: Targets, outside: Levers | None) -> Description:
    said = answer(model, found, outside)
    horizon = format_duration(found.horizon, model.time_unit)
    cards = [*lever_cards(outside), *(target_card(found, kind) for kind in found.rankings)]
    parts: list[Part] = [
        Text([said.headline, *said.further], f"{model.name}: targets over {horizon}"),
        Text([*said.assumed, said.benefit], "Assumed"),
        *(card.as_table() for card in cards),
        Text([said.disagreement], "Why the answers differ"),
    ]
    if found.picks and not found.in_doubt:
        parts.append(picks_table(found))
    parts.append(Text([*model.caveats, *said.doubts, *ASSUMPTIONS], "Keep in mind"))
    return Description(parts, _numbers(model, found, outside))


def answer(model: Model, found: Targets, outside: Levers | None, has_draws: bool = False) -> Answer:
    """`has_draws`: they are kept apart from the model."""
    headline, *further = lever_words.headlines(found, outside)
    doubts = []
    if carries_advice(model) or model.no_advice:  # Otherwise the headline gives the chance of links.
        doubts.append(links_sentence(found))
    if found.n_draws:
        doubts.append(draws_sentence(found.n_draws, found.unstable_share))
    doubts += cautions(model, has_draws)
    return Answer(
        headline=headline,
        further=further,
        disagreement=target_words.disagreement(found),
        benefit=target_words.benefit_sentence(found),
        doubts=list(filter(None, doubts)),
        assumed=target_words.assumed(found),
        origin=origin_sentences(model),
    )


def target_card(found: Targets, kind: str) -> RankingCard:
    ranking = found.rankings[kind]
    return RankingCard(
        kind=kind,
        title=target_words.TITLES[kind],
        meaning=target_words.MEANINGS[kind],
        answer=target_words.answer(found, kind),
        is_sure=not (ranking.in_doubt or ranking.tied or found.edited),
        has_advice=bool(ranking.advised) and not ranking.tied,
        table=target_table(found, kind),
        order=list(ranking.order),
        colours=[variable_colour(k) for k in range(len(found.variables))],
        sentences=target_words.ranking_sentences(found, kind),
    )


def lever_cards(found: Levers | None) -> list[RankingCard]:
    return [_lever_card(found, kind) for kind in reversed(found.rankings)] if found else []


def target_table(found: Targets, kind: str) -> Table:
    ranking = found.rankings[kind]
    columns = {
        "name": found.variables,
        "move": [MOVES[direction] for direction in ranking.direction],
        **_score_columns(found, kind),
        "own_change": ranking.own_change,
        "reason": [target_words.reason(ranking, k) for k in range(len(found.variables))],
    }
    if "probability" in columns:
        is_ruled_out = np.isin(ranking.reason, [FIXED, IS_OUTCOME])
        columns["probability"] = np.where(is_ruled_out, np.nan, columns["probability"])
    return Table(target_words.TITLES[kind], _best_first(columns, ranking), HEADINGS, chances=["probability"])


def lever_table(found: Levers, kind: str) -> Table:
    ranking = found.rankings[kind]
    positions = range(len(ranking.inputs))
    columns = {
        "name": [lever_words.label(ranking, k) for k in positions],
        **_score_columns(found, kind),
        "reason": [lever_words.reason(ranking, k) for k in positions],
    }
    headings = HEADINGS | {"name": "Input"}
    return Table(lever_words.TITLES[kind], _best_first(columns, ranking), headings, chances=["probability"])


def picks_table(found: Targets) -> Table:
    picks = found.picks or {}
    columns = {
        "measure": [target_words.MEASURES[key] for key in picks],
        "first": [target_words.picked(names, len(found.variables)) for names in picks.values()],
    }
    return Table(
        f"What discrete-time measures would pick at Δt = {found.dt:.10g}",
        columns,
        {"measure": "Measure", "first": "First"},
        target_words.ON_THE_PICKS,
    )


def _lever_card(found: Levers, kind: str) -> RankingCard:
    ranking = found.rankings[kind]
    has_advice = bool(ranking.advised) and not found.no_advice
    return RankingCard(
        kind=kind,
        title=lever_words.TITLES[kind],
        meaning=lever_words.meaning(found, kind),
        answer=lever_words.answer(found, kind),
        is_sure=has_advice and not found.edited,
        has_advice=has_advice,
        table=lever_table(found, kind),
        order=ranking.order,
        colours=[NEUTRAL for _ in ranking.inputs],
        sentences=cause_sentences(ranking.inputs),
    )


def _score_columns(found: Targets | Levers, kind: str) -> dict[str, Any]:
    """An unsound fit gets no chances."""
    ranking = found.rankings[kind]
    columns = estimate_columns("score", ranking.score, ranking.score_band)
    if ranking.probability is not None and found.no_advice in ("", NO_LINKS):
        columns["probability"] = ranking.probability
    return columns


def _best_first(columns: dict[str, Any], ranking: Ranking | LeverRanking) -> dict[str, list[Any]]:
    order = ranking.order
    return {name: [values[k] for k in order] for name, values in columns.items()}


def _numbers(model: Model, found: Targets, outside: Levers | None) -> dict[str, Any]:
    return {
        **fields_of(model, "name", "caveats", "time_unit"),
        **fields_of(found, "variables", "horizon", "outcome"),
        **fields_of(found, "valences", "weights", "spreads", "spread_source"),
        **fields_of(found, "stable", "n_draws", "unstable_share", "chance_of_links", "no_advice", "edited"),
        **{kind: _ranking_numbers(ranking) for kind, ranking in found.rankings.items()},
        "discrete": {"dt": found.dt, **(found.picks or {})},
        "headline": target_words.headline(found),
        "assumed": target_words.assumed(found),
        "cautions": cautions(model),
        "levers": outside and _lever_numbers(model, outside),
    }


def _ranking_numbers(ranking: Ranking) -> dict[str, Any]:
    return {
        **fields_of(ranking, "score", "best", "tied", "reason", "order"),
        **fields_of(ranking, "pair", "pair_direction", "pair_score"),
        **fields_of(ranking, "second", "second_direction", "second_gain", "second_advised"),
        **fields_of(ranking, "advised", "in_doubt", "contenders", "clear"),
        **fields_of(ranking, "direction", "eligible", "own_change", "improvement"),
        **fields_of(ranking, "probability", "score_band", "improvement_band", "second_band"),
    }


def _lever_numbers(model: Model, found: Levers) -> dict[str, Any]:
    names = ("names", "order", "best", "clear", "advised", "amount", "score", "probability", "score_band")
    return {
        "overall": fields_of(found.overall, *names),
        "others": found.others and fields_of(found.others, *names),
        "headline": lever_words.headline(found),
        "cautions": cause_sentences(model.levers),
    }
