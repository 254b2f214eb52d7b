"""Which event or condition does most good, by the same benefit as a target."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from ctdash.analysis.bands import Band, drift_draws
from ctdash.analysis.inputs import is_shown
from ctdash.analysis.scenarios.levered import with_lever_effects
from ctdash.analysis.targets.benefits import Goal, benefit, best_first, leaders, mean_lagged
from ctdash.analysis.targets.rankings import CLEAR_SHARE, NO_LINKS, Flags, goal_of, score_band
from ctdash.analysis.transition import chunks, require_finite
from ctdash.model import Array, DataFrame, InputError, Model
from ctdash.model.display import Tabular
from ctdash.model.inputs import Input
from ctdash.model.scenario import Press, Pulse, Scenario


@dataclass(frozen=True, eq=False)
class LeverRanking:
    """Arrays are indexed as `inputs`.

    Attributes:
        amount: an event's usual one, or a condition's change from its latest value: see `_change`. It is negative
            for a numeric condition that helps when it is lowered, and 0 for one that can go no further.
        score: the mean benefit over the horizon, in spreads.
        score_band: 95% of the draws' scores.
        probability: the share of draws in which each helps most. In the rest, none helps.
        best: the one that helps most in the estimate, if any does.
        clear: whether `best` wins in 80% of the draws. False for a tie, and if the fit gives `no_advice`;
            otherwise None without draws.
    """

    inputs: tuple[Input, ...]
    amount: Array
    score: Array
    score_band: Band | None
    probability: Array | None
    best: str | None
    clear: bool | None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(each.name for each in self.inputs)

    @property
    def order(self) -> list[int]:
        return best_first(self.score)

    @property
    def advised(self) -> str | None:
        """`best`, if the evidence carries it."""
        return None if self.clear is False else self.best

    def columns(self) -> dict[str, list[object]]:
        found = {"amount": self.amount, "score": self.score}
        if self.score_band and self.probability is not None:
            found |= self.score_band.columns("score") | {"probability": self.probability}
        return {
            "input": list(self.names),
            **{name: values.tolist() for name, values in found.items()},
            "advised": [name == self.advised for name in self.names],
        }


@dataclass(frozen=True, eq=False, repr=False)
class Levers(Tabular):
    """Two rankings.

    Attributes:
        overall: every event and condition, by its benefit to all variables. Its winner is clear only if
            the data also show that it does anything at all.
        others: the assigned exercises that have a target, each by its benefit to the other variables.
            None if there is no such exercise, or if the goal counts only the target of one.
        no_advice: the model's, unless its only reason is a lack of links.
        edited: the model's.
    """

    horizon: float
    time_unit: str | None
    outcome: str | None
    overall: LeverRanking
    others: LeverRanking | None
    no_advice: str
    edited: bool

    @property
    def rankings(self) -> dict[str, LeverRanking]:
        return {"overall": self.overall} | ({"others": self.others} if self.others else {})

    def to_frame(self) -> DataFrame:
        import pandas as pd  # Imported late: it would double the start-up time of the CLI.

        parts = [pd.DataFrame({"benefit": kind} | each.columns()) for kind, each in self.rankings.items()]
        return pd.concat(parts, ignore_index=True)


def levers(
    model: Model, horizon: float, outcome: str | int | None = None, better: Iterable[str | int] = ()
) -> Levers:
    """Rank the events and conditions by their mean benefit over [0, horizon], to all variables or one `outcome`.

    An event occurs once, and a condition lasts, within the values that the data had. The goal is that of `targets`.
    The chances do not depend on `chance_of_links`, since a jump needs no link.
    """
    inputs = model.levers
    if not inputs:
        raise InputError("This model has no events or conditions to rank. Name some when you fit it.")
    goal, draws = goal_of(model, horizon, outcome, better), drift_draws(model)
    gains = require_finite(
        _gains(with_lever_effects(model, inputs)[None], inputs, goal), np.array([goal.horizon]), 0
    )[0]
    drawn = None if draws is None else _gains(with_lever_effects(model, inputs, draws), inputs, goal)

    def ranking(rows: list[int], counted: Flags) -> LeverRanking:
        scores = None if drawn is None else benefit(drawn[:, rows], counted, goal)
        return _ranking(model, [inputs[k] for k in rows], benefit(gains[rows], counted, goal), scores)

    overall = ranking(list(range(len(inputs))), np.ones(model.size, bool))
    # With few rivals, and a direction that the estimate chose, noise alone would often win 80% of the draws.
    if overall.clear and not is_shown(model, inputs[overall.order[0]]):
        overall = replace(overall, clear=False)
    aimed = [k for k, each in enumerate(inputs) if each.assigned and each.target in model.variables]
    beside = np.array([[name != inputs[k].target for name in model.variables] for k in aimed])
    # An exercise that aims at all that counts would score 0, and hand the win to another.
    has_others = bool(aimed) and bool((beside * goal.weights).any(axis=1).all())
    return Levers(
        horizon=goal.horizon,
        time_unit=model.time_unit,
        outcome=None if outcome is None else model.variables[model.index(outcome)],
        overall=overall,
        others=ranking(aimed, beside) if has_others else None,
        no_advice=_no_advice(model),
        edited=model.edited,
    )


def lever_step(lever: Input, amount: float | None = None) -> Pulse | Press:
    """The event now, or the condition from now on: by default raised, or lowered if it is at its highest."""
    size = _change(lever, 1) or _change(lever, -1) if amount is None else amount
    return (Pulse if lever.kind == "event" else Press)(lever.name, size)


def lever_scenario(ranking: LeverRanking, position: int) -> Scenario:
    lever = ranking.inputs[position]
    return Scenario((lever_step(lever, float(ranking.amount[position])),), name=lever.name)


def _change(lever: Input, direction: int) -> float:
    """The usual amount up or down, as far as a condition stays within the values that were seen."""
    size = direction * lever.amount
    if lever.kind == "event":
        return size
    # Where they are not known: most conditions, such as a dose, cannot fall below 0.
    unknown = (0 if lever.latest > 0 else -np.inf, np.inf)
    low, high = (lever.extremes or unknown) if lever.numeric else (0, 1)
    return float(np.clip(size, min(low - lever.latest, 0), max(high - lever.latest, 0)))


def _no_advice(model: Model) -> str:
    return "" if model.no_advice == NO_LINKS else model.no_advice


@np.errstate(over="ignore", invalid="ignore")
def _gains(joined: Array, inputs: tuple[Input, ...], goal: Goal) -> Array:
    """The mean fall of each variable, in aligned units: (n, p, p + m) → (n, m, p)."""
    p = joined.shape[-2]
    effects = joined[..., p:] * np.outer(goal.scale, [each.amount for each in inputs])
    parts = chunks(len(joined), 4 * p * p)
    carried = np.concatenate(
        [mean_lagged(goal.aligned(joined[part, :, :p]), goal.horizon) @ effects[part] for part in parts]
    )
    return -np.where([each.kind == "event" for each in inputs], carried, effects - carried).mT


def _ranking(model: Model, inputs: list[Input], score: Array, drawn: Array | None) -> LeverRanking:
    """Every draw is scored with the estimate's directions: they are the advice being judged."""
    amount = np.array(
        [
            _change(each, -1 if each.kind == "condition" and each.numeric and gain < 0 else 1)
            for each, gain in zip(inputs, score, strict=True)
        ]
    )
    factor = amount / [each.amount for each in inputs]
    score = score * factor + 0.0
    first = np.flatnonzero(leaders(score, score > 0))
    band, probability, clear = None, None, False if len(first) > 1 else None
    if drawn is not None:
        drawn = drawn * factor + 0.0
        won = leaders(drawn, drawn > 0)
        band, probability = (
            score_band(drawn),
            (won / np.maximum(won.sum(axis=1, keepdims=True), 1)).mean(axis=0),
        )
        clear = bool(len(first) == 1 and probability[first[0]] >= CLEAR_SHARE)
    return LeverRanking(
        inputs=tuple(inputs),
        amount=amount,
        score=score,
        score_band=band,
        probability=probability,
        best=inputs[first[0]].name if len(first) else None,
        clear=False if _no_advice(model) else clear,
    )
