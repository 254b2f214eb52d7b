"""The posterior, as a mixture of normal approximations: one for each choice among the blocks' priors.

For each strength of the links, the likelihood is expanded to second order at the posterior's mode. Under
normal priors, that gives every choice's evidence and posterior in closed form.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ctdash.analysis.dynamics import is_stable
from ctdash.fitting.engine.blocks.process import Correlations, Links
from ctdash.fitting.engine.information import information
from ctdash.fitting.engine.layout import Block, Layout
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.engine.search import Point, descend
from ctdash.model import Array

# In −2 log density: the fall still expected where a search stops, and a choice's lag past which it is dropped.
_TOLERANCE, _HOPELESS = 0.005, 14
_MOST_ROUNDS = 3
_FEWEST_TRIED = 100

Choice = tuple[tuple[float, float], ...]


@dataclass(frozen=True, eq=False)
class Posterior:
    """Attributes:
    estimate: the posterior mean.
    draws: [draw, parameter], all stable.
    unlinked: the mean of the model without links.
    chances: that each kind of block is not left out.
    """

    estimate: Array
    draws: Array
    unlinked: Array
    chances: dict[type[Block], float]
    converged: bool


@dataclass(frozen=True, eq=False)
class _Normal:
    """The posterior under one choice. `cost` is −2 log of its evidence times its chance beforehand."""

    choice: Choice
    sds: Array
    mean: Array
    root: Array
    cost: float
    converged: bool

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        from scipy.linalg import solve_triangular

        draws = np.tile(self.mean, (count, 1))
        noise = rng.standard_normal((len(self.root), count))
        draws[:, self.sds > 0] += solve_triangular(self.root, noise, lower=True, trans="T").T
        return draws


@dataclass(frozen=True, eq=False)
class _Expansion:
    """−2LL(x) ≈ value + gradient·δ + δ·information·δ, with δ = x − at."""

    at: Array
    value: float
    gradient: Array
    information: Array
    converged: bool

    def under(self, layout: Layout, choice: Choice) -> _Normal:
        from scipy.linalg import cho_solve, cholesky

        sds = np.repeat([sd for sd, _ in choice], [block.size for block in layout.blocks])
        used, pulled = sds > 0, self.information @ self.at
        precision = self.information[np.ix_(used, used)] + np.diag(sds[used] ** -2)
        root, linear = cholesky(precision, lower=True, check_finite=False), (pulled - self.gradient / 2)[used]
        mean = np.zeros(len(sds))
        mean[used] = cho_solve((root, True), linear, check_finite=False)
        cost = self.value + self.at @ (pulled - self.gradient) - linear @ mean[used]
        cost += 2 * np.log(np.diag(root) * sds[used]).sum() - 2 * sum(math.log(chance) for _, chance in choice)
        return _Normal(choice, sds, mean, root, float(cost), self.converged)


def posterior(problem: Problem, start: Array, count: int, seed: int, tick: Callable[[], None]) -> Posterior:
    layout, normals = problem.layout, []
    links = list(layout.places).index(Links)
    expansion, unlinked = _expand(problem, start, False, tick), start
    choice = tuple(block.prior[len(block.prior) // 2] for block in layout.blocks)
    for strength in layout.blocks[links].prior:
        priors = [(strength,) if type(block) is Links else block.prior for block in layout.blocks]
        best = expansion.under(layout, (*choice[:links], strength, *choice[links + 1 :]))
        for _ in range(_MOST_ROUNDS):
            choice, expansion = best.choice, _at_mode(problem, best, expansion.at, tick)
            found = _plausible([expansion.under(layout, each) for each in product(*priors)])
            best = min(found, key=lambda normal: normal.cost)
            if any(each.choice == choice and each.cost < best.cost + 4 for each in found):
                break
        unlinked = unlinked if strength[0] else _mean(found, _weights(found))
        normals, choice = _plausible(normals + found), best.choice
        if best not in normals:
            break
    return _drawn(layout, normals, unlinked, count, np.random.default_rng(seed))


def _expand(problem: Problem, vector: Array, converged: bool, tick: Callable[[], None]) -> _Expansion:
    return _Expansion(vector, *problem(vector), information(problem, vector, tick), converged)


def _at_mode(problem: Problem, guess: _Normal, fallback: Array, tick: Callable[[], None]) -> _Expansion:
    from scipy.linalg import cho_solve

    used = guess.sds > 0
    precisions = guess.sds[used] ** -2

    def whole(values: Array) -> Array:
        vector = np.zeros(len(used))
        vector[used] = values
        return vector

    def objective(values: Array) -> tuple[float, Array]:
        tick()
        value, gradient = problem(whole(values))
        return value + precisions @ values**2, gradient[used] + 2 * precisions * values

    inverse = cho_solve((guess.root, True), np.eye(len(precisions))) / 2
    starts = (Point(each[used], *objective(each[used]), inverse) for each in (guess.mean, fallback))
    mode = descend(objective, min(starts, key=lambda point: point.value), _TOLERANCE)
    return _expand(problem, whole(mode.vector), mode.expected_fall < 1, tick)


def _plausible(normals: list[_Normal]) -> list[_Normal]:
    least = min(normal.cost for normal in normals)
    return [normal for normal in normals if normal.cost < least + _HOPELESS]


def _weights(normals: list[_Normal]) -> Array:
    costs = np.array([normal.cost for normal in normals])
    weights = np.exp((costs.min() - costs) / 2)
    return weights / weights.sum()


def _mean(normals: list[_Normal], weights: Array) -> Array:
    return weights @ np.array([normal.mean for normal in normals])


def _are_stable(layout: Layout, vectors: Array) -> NDArray[np.bool_]:
    return is_stable(layout.parts(vectors, before=Correlations)["drift"])


def _drawn(
    layout: Layout, normals: list[_Normal], unlinked: Array, count: int, rng: np.random.Generator
) -> Posterior:
    """The prior holds stable drifts only, so each choice counts by its share of those."""
    weights = _weights(normals)
    pools = [normal.draw(math.ceil(2 * count * w) + 1, rng) for normal, w in zip(normals, weights, strict=True)]
    masks = [_are_stable(layout, pool) for pool in pools]
    weights = weights * [mask.mean() for mask in masks]
    weights /= weights.sum()
    pools = [pool[mask] for pool, mask in zip(pools, masks, strict=True)]
    counts = np.diff(np.rint(np.cumsum(weights) * count), prepend=0).astype(int)
    draws = np.concatenate([np.resize(pool, (n, layout.size)) for pool, n in zip(pools, counts, strict=True)])
    estimate = draws.mean(axis=0)
    best = normals[int(weights.argmax())]
    if not _are_stable(layout, estimate):
        estimate = best.mean
    chances = {
        type(block): float(weights @ [normal.choice[k][0] > 0 for normal in normals])
        for k, block in enumerate(layout.blocks)
    }
    return Posterior(estimate, rng.permutation(draws), unlinked, chances, best.converged)
