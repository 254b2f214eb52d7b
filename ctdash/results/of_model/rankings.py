"""The ranked targets, their best pairs, and the ranked events and conditions."""

from dataclasses import replace

from ctdash.analysis.targets.levers import levers
from ctdash.analysis.targets.rankings import Targets, targets
from ctdash.model import Model
from ctdash.model.edits import WITHOUT_DRAWS
from ctdash.model.time_units import format_duration
from ctdash.results.advice.rankings import MOVES, RankingCard, lever_cards, target_card
from ctdash.results.of_model.result import HORIZON, ModelResult, Need
from ctdash.results.question import Question
from ctdash.results.table import Table
from ctdash.wording import levers as lever_words
from ctdash.wording import targets as target_words
from ctdash.wording.inputs import cause_sentences
from ctdash.wording.uncertainty import why_no_advice


def estimated_targets(model: Model, question: Question) -> Targets:
    """The rankings without their probabilities, which take most of the time."""
    assert question.horizon is not None
    return targets(replace(model, covariance=None, **WITHOUT_DRAWS), question.horizon, question.outcome)


def _targets_table(model: Model, question: Question) -> Table:
    assert question.horizon is not None
    found = targets(model, question.horizon, question.outcome)
    frame = found.to_frame().assign(horizon=question.horizon)
    frame["direction"] = frame["direction"].map(MOVES)
    leading = ["kind", "horizon", "variable", "score", "score_lower", "score_upper"]
    columns = {name: frame[name] for name in [*leading, *frame] if name in frame}
    cards = [target_card(found, kind) for kind in found.rankings]
    notes = [target_words.headline(found)]
    return Table(TARGETS.title, columns, notes=notes, read_as=_cards_in_print(cards, model, found.horizon))


def _pairs_table(model: Model, question: Question) -> Table:
    import pandas as pd

    names = ["kind", "horizon", "first", "second", "first_direction", "second_direction", "score"]
    rows = []
    for kind, ranking in estimated_targets(model, question).rankings.items():
        if ranking.pair and ranking.pair_direction:
            moves = [MOVES[direction] for direction in ranking.pair_direction]
            rows.append((kind, question.horizon, *ranking.pair, *moves, ranking.pair_score))
    columns = dict(pd.DataFrame(rows, columns=names).items())
    why = why_no_advice(model)
    # A pair comes without its doubt, so a paper should not print it.
    return Table(PAIRS.title, columns, notes=[why] if why else [], read_as=[])


def _levers_table(model: Model, question: Question) -> Table:
    assert question.horizon is not None
    found = levers(model, question.horizon, question.outcome)
    frame = found.to_frame()
    frame.insert(1, "horizon", question.horizon)
    notes = [lever_words.headline(found), *cause_sentences(model.levers)]
    cards = _cards_in_print(lever_cards(found), model, question.horizon)
    return Table(LEVERS.title, dict(frame.items()), notes=notes, read_as=cards)


def _cards_in_print(cards: list[RankingCard], model: Model, horizon: float) -> list[Table]:
    """In a paper, each stands without the page around it."""
    benefit = f"The benefit is the mean over {format_duration(horizon, model.time_unit)}."
    tables = [card.as_table() for card in cards]
    return [replace(table, caption=f"{benefit} {table.caption}") for table in tables]


TARGETS: ModelResult = ModelResult(
    key="targets",
    title="Targets",
    meaning="score is the mean benefit over the horizon, in usual spreads. probability is the share of draws "
    "in which the target is best. best marks the estimate's highest score, and advised that the evidence "
    "carries it. second_gain is what the best second target adds to the best one.",
    table=_targets_table,
    needs=[HORIZON],
)
PAIRS: ModelResult = ModelResult(
    key="pairs",
    title="Best pairs",
    meaning="The two targets that do most together, for the estimate, however unsure it is. "
    "No row where no pair helps.",
    table=_pairs_table,
    needs=[HORIZON],
)
LEVERS: ModelResult = ModelResult(
    key="levers",
    title="Events and conditions ranked",
    meaning="score is the mean benefit of amount over the horizon, in usual spreads: to all variables "
    "(overall), or to those that an assigned exercise does not aim at (others). probability is the share of "
    "draws in which it helps most.",
    table=_levers_table,
    needs=[Need("model with an event or a condition", lambda model, question: model.levers), HORIZON],
)
