"""The posterior, as a mixture of normal distributions: one for each choice among the blocks' priors.

The likelihood is far from quadratic in the links, so it is expanded anew for each of their strengths.
"""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.dynamics import is_stable
from ctdash.fitting.engine.blocks.course import Rhythm, Trend, Wandering
from ctdash.fitting.engine.blocks.process import Correlations, Links
from ctdash.fitting.engine.layout import Block, Layout
from ctdash.fitting.engine.posterior.expansion import Choice, Expansion, Normal, Tick
from ctdash.fitting.engine.posterior.sparse import stand_in
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.engine.steady import held_still
from ctdash.model import Array

# By how much a choice's cost may exceed the best one's: to serve for an expansion, and to count at all.
_NEAR, _HOPELESS = 4, 14
_MOST_ROUNDS = 3
# Long chains show the links' posterior to be wider than its curvature says: by 10% at 120 rows, and less with more.
_WIDER, _WIDEST = 1.2, 1.15
# A drift that is made stable stays so with rates that are slower by this share.
_MARGIN, _WEAKER = 0.02, 0.9


@dataclass(frozen=True, eq=False)
class Drawn:
    """A posterior, as far as a fit reports it.

    Attributes:
        draws: [draw, parameter], if there are links.
        mixed: the same with and without links, in random order.
        chance_of_change: that the levels have a trend or a bend.
        pairing: shared by the posteriors whose draws belong together.
    """

    estimate: Array
    draws: Array
    mixed: Array
    chance_of_links: float
    chance_of_change: float
    chance_of_rhythm: float
    converged: bool
    pairing: str = ""


@dataclass(frozen=True, eq=False)
class Mixture:
    """`draws` are stable and in random order. `cost` is −2 log of the evidence times the chance beforehand."""

    normals: list[Normal]
    weights: Array
    draws: Array
    cost: float

    @property
    def likeliest(self) -> Normal:
        return self.normals[int(self.weights.argmax())]


@dataclass(frozen=True, eq=False)
class Posterior:
    """With links and without. If there can be none, the two are the same and their chance is 0."""

    layout: Layout
    linked: Mixture
    unlinked: Mixture
    chance_of_links: float

    def drawn(self) -> Drawn:
        layout, linked, place = self.layout, self.linked.draws, self.layout.places[Links]
        mean = np.asarray(sum(chance * mixture.draws.mean(axis=0) for mixture, chance in self._weighted))
        count = round(len(linked) * self.chance_of_links)
        mixed = np.concatenate([linked[:count], self.unlinked.draws[: len(linked) - count]])
        # Those without links borrow some, so that weak evidence shrinks no band to 0.
        draws = mixed.copy()
        draws[:, place] = linked[:, place]
        draws = np.where(_are_stable(layout, draws)[:, None], draws, linked)
        order = np.random.default_rng(0).permutation(len(draws))
        return Drawn(
            estimate=mean if _are_stable(layout, mean) else self.linked.likeliest.mean,
            draws=draws[order],
            mixed=mixed[order],
            chance_of_links=self.chance_of_links,
            chance_of_change=self.chance_of(Trend, Wandering),
            chance_of_rhythm=self.chance_of(Rhythm),
            converged=self.linked.likeliest.converged and self.unlinked.likeliest.converged,
        )

    def chance_of(self, *kinds: type[Block]) -> float:
        """That any of these blocks is not left out."""
        asked = [k for k, kind in enumerate(self.layout.places) if kind in kinds]
        chances = (
            chance * weight
            for mixture, chance in self._weighted
            for normal, weight in zip(mixture.normals, mixture.weights, strict=True)
            if any(normal.choice[k][0] for k in asked)
        )
        return min(float(sum(chances)), 1.0)

    @property
    def _weighted(self) -> tuple[tuple[Mixture, float], ...]:
        return (self.linked, self.chance_of_links), (self.unlinked, 1 - self.chance_of_links)


def posterior(problem: Problem, start: Array, count: int, seed: int, tick: Tick) -> Posterior:
    layout, place = problem.layout, list(problem.layout.places).index(Links)
    none, *strengths = layout.blocks[place].prior

    expansion = Expansion.around(problem, start, tick)
    middling = tuple(none if type(b) is Links else b.prior[len(b.prior) // 2] for b in layout.blocks)
    expansion, plain = _settled(problem, expansion, _around(layout, expansion, middling)[0], tick)
    latest, linked = plain, list[Normal]()
    for strength in strengths:
        guess = expansion.under(layout, _changed(latest[0].choice, place, strength))
        if linked and guess.cost > linked[0].cost + _HOPELESS:
            break
        expansion, latest = _settled(problem, expansion, guess, tick)
        linked = _plausible(linked + latest)

    without = _mixture(problem, plain, count, seed)
    if not linked:
        return Posterior(layout, without, without, 0.0)
    mixture = _mixture(problem, linked, count, seed)
    chance = math.exp(-np.logaddexp(0, (mixture.cost - without.cost) / 2))
    return Posterior(layout, mixture, without, chance)


def _settled(
    problem: Problem, expansion: Expansion, guess: Normal, tick: Tick
) -> tuple[Expansion, list[Normal]]:
    """An expansion at the mode of a good choice with the links of `guess`, and all such choices' posteriors."""
    for _ in range(_MOST_ROUNDS):
        expansion = expansion.moved(problem, guess, tick)
        found = _around(problem.layout, expansion, guess.choice)
        found = _plausible(found + _sparse(problem.layout, expansion, found))
        near = [(each.choice, each.sparse) for each in found if each.cost < found[0].cost + _NEAR]
        if (guess.choice, guess.sparse) in near:
            break
        guess = found[0]
    return expansion, found


def _around(layout: Layout, expansion: Expansion, first: Choice) -> list[Normal]:
    """The plausible choices with the same links, found by changing one block at a time in the better ones."""
    found, expanded = {first: expansion.under(layout, first)}, set[Choice]()
    while True:
        best = _plausible(list(found.values()))
        waiting = [each.choice for each in best if each.cost < best[0].cost + _HOPELESS / 2]
        if (choice := next((each for each in waiting if each not in expanded), None)) is None:
            return best
        expanded.add(choice)
        for place, block in enumerate(layout.blocks):
            others = (_changed(choice, place, option) for option in block.prior if type(block) is not Links)
            found |= {other: expansion.under(layout, other) for other in others if other not in found}


def _changed(choice: Choice, place: int, option: tuple[float, float]) -> Choice:
    return (*choice[:place], option, *choice[place + 1 :])


def _sparse(layout: Layout, expansion: Expansion, dense: list[Normal]) -> list[Normal]:
    """The same choices with few strong links. The best one's stand-in for that prior serves them all."""
    links, place = layout.block(Links), layout.places[Links]
    if layout.known or not dense[0].sds[place].any():
        return []
    prior = stand_in(*dense[0].said_of(place), links.sparse_prior(dense[0].sds[place.start]))
    return [expansion.under(layout, each.choice, prior) for each in dense]


def _plausible(normals: list[Normal]) -> list[Normal]:
    """The best first."""
    normals = sorted(normals, key=lambda normal: normal.cost)
    return [normal for normal in normals if normal.cost < normals[0].cost + _HOPELESS]


def _are_stable(layout: Layout, vectors: Array) -> NDArray[np.bool_]:
    return is_stable(layout.parts(vectors, before=Correlations)["drift"])


def made_stable(layout: Layout, vectors: Array) -> Array:
    """With the links of each vector weakened, as far as it takes. Unlike leaving some out, that keeps their order."""
    vectors, doubtful = vectors.copy(), np.arange(len(vectors))
    while len(doubtful):
        drifts = layout.parts(vectors[doubtful], before=Correlations)["drift"]
        # Faster rates do not always steady a drift, so the one does not follow from the other.
        slower = drifts * (1 - _MARGIN * np.eye(drifts.shape[-1]))
        doubtful = doubtful[~(is_stable(drifts) & is_stable(slower))]
        vectors[doubtful, layout.places[Links]] *= _WEAKER
    return vectors


def with_steady_items(problem: Problem, vectors: Array, person: int = 0) -> Array:
    """That person's vectors, with their steady items held still. Without those links, the rest may need weakening."""
    steady, layout = problem.steady[person], problem.layout
    if not steady.any():
        return vectors
    held = held_still(layout, np.atleast_2d(vectors), steady, problem.moments.means[person])
    return made_stable(layout, held).reshape(vectors.shape)


def widening(rows: float) -> float:
    """The factor by which draws spread more than the curvature says."""
    return min(1 + _WIDER / math.sqrt(rows), _WIDEST)


def _mixture(problem: Problem, normals: list[Normal], count: int, seed: int) -> Mixture:
    """The prior holds stable drifts only, so each choice counts by its share of those."""
    weights = np.exp((normals[0].cost - np.array([normal.cost for normal in normals])) / 2)
    layout, width = problem.layout, widening(len(problem.values))
    pools, shares = [], []
    for normal, weight in zip(normals, weights / weights.sum(), strict=True):
        # Each choice has its own noise, so that a small change in the weights moves few draws.
        rng = np.random.default_rng(
            [seed, normal.sparse, *(round(1000 * min(sd, 9)) for sd, _ in normal.choice)]
        )
        pool = normal.draw(rng.normal(0, width, (math.ceil(2 * count * weight) + 2, layout.size)))
        pools.append(pool[stable := _are_stable(layout, pool)])
        shares.append(stable.mean())
    kept = weights * shares
    if not kept.any():
        raise np.linalg.LinAlgError("No draw is stable.")
    counts = np.diff(np.rint(np.cumsum(kept) / kept.sum() * count), prepend=0).astype(int)
    draws = np.concatenate([np.resize(pool, (n, layout.size)) for pool, n in zip(pools, counts, strict=True)])
    cost = normals[0].cost - 2 * math.log(kept.sum())
    return Mixture(normals, kept / kept.sum(), np.random.default_rng(seed).permutation(draws), cost)
