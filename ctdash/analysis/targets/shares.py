"""How often each variable is someone's best target for a brief push."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from ctdash.analysis.targets.benefits import Goal, benefit, leaders, mean_lagged
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.analysis.transition import chunks
from ctdash.model import Array, DataFrame
from ctdash.model.display import Tabular
from ctdash.tidy import tidy_frame


@dataclass(frozen=True, eq=False, repr=False)
class TargetShares(Tabular):
    """For a group of persons.

    Attributes:
        chances: [person, variable], that it is that person's best target. In the rest, nothing helps.
        leader: the variable that is best for the most persons in 80% of the draws, if there is one.
    """

    variables: tuple[str, ...]
    horizon: float
    chances: Array
    leader: str | None

    @property
    def shares(self) -> Array:
        """[variable], the expected share of persons whose best target it is."""
        return self.chances.mean(axis=0)

    @property
    def clear(self) -> np.ndarray:
        """[variable], for how many persons it is clearly the best."""
        return (self.chances >= CLEAR_SHARE).sum(axis=0)

    def to_frame(self) -> DataFrame:
        return tidy_frame({"variable": self.variables}, {"share": self.shares, "clear": self.clear})


def target_shares(
    variables: tuple[str, ...],
    draws: Array,
    spreads: Array,
    horizon: float,
    better: Collection[str] = (),
    chance_of_links: float = 1.0,
) -> TargetShares:
    """From `draws` [person, draw, outcome, cause] and `spreads` [person, variable].

    Each draw is scored as `targets` scores a pulse on the overall burden. Higher is better for those in `better`.
    """
    p = len(variables)
    signs, scores = np.array([-1.0 if name in better else 1.0 for name in variables]), []
    goal = Goal(horizon, signs, np.ones(p, bool), np.ones(p))
    for part in chunks(len(draws), 4 * draws[0].size):
        in_spreads = draws[part] * (spreads[part, None, None, :] / spreads[part, None, :, None])
        scores.append(
            benefit(mean_lagged(goal.aligned(in_spreads), horizon).mT, ~np.eye(p, dtype=bool), goal)
        )
    score = np.concatenate(scores)
    won = leaders(score, score > 0)
    wins = won / np.maximum(won.sum(axis=-1, keepdims=True), 1)
    counts = wins.sum(axis=0)
    ahead = leaders(counts, counts > 0)
    leads = chance_of_links * (ahead & (ahead.sum(axis=1, keepdims=True) == 1)).mean(axis=0)
    leader = variables[leads.argmax()] if leads.max() >= CLEAR_SHARE else None
    return TargetShares(variables, horizon, chance_of_links * wins.mean(axis=1), leader)
