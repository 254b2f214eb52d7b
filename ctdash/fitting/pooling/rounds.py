"""Replacing each person's likelihood by a normal one, in turns with solving for the group.

Its slope and its curvature are averages over draws from the person's posterior, which is variational inference.
Those at the peak would not do: the peak fits a person's level and slow change too well, which makes all rates too fast.
"""

from collections.abc import Callable, Iterator, Sequence
from copy import copy, deepcopy
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from ctdash.fitting.engine.blocks import course, levels, process
from ctdash.fitting.engine.layout import Block, Layout
from ctdash.fitting.engine.models import LEAST_PERSONAL_ERROR
from ctdash.fitting.engine.persons import Persons
from ctdash.fitting.engine.posterior.information import information_of_each
from ctdash.fitting.engine.posterior.mixture import made_stable
from ctdash.fitting.engine.problem import Problem
from ctdash.fitting.engine.starts import Sample
from ctdash.fitting.pooling.draws import LEVELS, LINKS, RATES, TREND, UNSHRUNK, unshrunk
from ctdash.fitting.pooling.hierarchy import Evidence, Prior, Solution, times
from ctdash.model import Array
from ctdash.parallel import Progress, map_in_parallel, part_of


class Kind(NamedTuple):
    """Beforehand: the SD of the group's values, and the usual SD between persons. And the method's own error in the former."""

    name: str
    sd: float
    spread: float
    error: float = 0.0


KINDS: dict[type[Block], Kind] = {
    process.Rates: Kind(RATES, 1.5, 0.35, 0.12),
    process.Links: Kind(LINKS, 1.0, 0.2, 0.05),
    process.Correlations: Kind("correlations", 1.5, 0.4),
    process.Shares: Kind("shares", 1.0, 0.3),
    process.Spreads: Kind("spreads", 0.7, 0.2),
    levels.Level: Kind(LEVELS, 3.0, 1.0),
    course.Trend: Kind(TREND, 0.4, 0.15),
    course.Wandering: Kind("bends", 0.3, 0.25),
    course.Rhythm: Kind("rhythm", 0.3, 0.1),
    course.Passing: Kind("passing", 0.3, 0.1),
    course.Inputs: Kind("inputs", 1.5, 0.2),
}
# In each round, the weights of the new slopes and of the new curvatures. The late ones average out the draws' noise.
_TRUNK = [(0.7, 1), *[(0.7, 0.6)] * 3, *[(0.7, 0.4), (0.7, 0)] * 2]
_BRANCH = [*[(0.7, 0.4), (0.7, 0)] * 5, (0.4, 0.3), (0.3, 0), (0.25, 0), (0.2, 0)]
# With fewer, the priors hold the rates, and the intervals are wide enough as they are.
_ROWS_TO_FORK = 3000
# In standard errors of each rate.
_TILT = 0.25
# A branch is too short to give way in full. On real halves, what it shows beyond the usual was this share of it.
_USUAL_LOOSENESS, _SHOWN, _MOST_LOOSENESS = 1.1, 0.4, 4.0
_ROUNDS_BEFORE_SPREADS, _SPREAD_WEIGHT, _LAST_SPREAD_STEPS = 2, 0.7, 3
_LONGEST_STEP = 0.7
# A change in a person's slopes is cut to this many times the median one, unless it calls for a step of fewer posterior SDs.
_OVER_MEDIAN, _ALWAYS_TAKEN = 2.0, 0.35
# Times the usual spread. Answers that pile up at a floor would drive those of the process on until the draws break down.
_WIDEST = 4.0
_TYPICAL_SHARE = 0.4


class Solved(NamedTuple):
    """`looseness` [variable] is how many times further the typical `log_rates` [parameter, variable] give way than C says."""

    solution: Solution
    converged: bool
    log_rates: Array
    looseness: Array


def solve_group(problem: Problem, design: Array, progress: Progress | None) -> Solved:
    """Real answers have floors, and more than one pace. The rates then follow the data further than any curvature shows.

    So the search of a large study forks: one branch is pulled towards faster rates, and one towards slower.
    """
    search, rates = _Search(problem, design), problem.layout.block(process.Rates)
    log_rates = np.zeros((problem.layout.size, rates.size - 1))
    log_rates[: rates.size] = rates.numbers(np.eye(rates.size)) - rates.centre
    sides = (1, -1) if len(problem.values) >= _ROWS_TO_FORK else (0,)
    work = np.cumsum([0, _work(_TRUNK), *[_work(_BRANCH)] * len(sides), _work([(0, 1)])])
    first, *shares, last = (part_of(progress, *ends) for ends in pairwise((work / work[-1]).tolist()))

    def responses(solution: Solution) -> Array:
        return log_rates.T @ solution.covariance[: len(log_rates), : len(log_rates)] @ log_rates

    tilt, ends = _TILT / np.sqrt(responses(search.run(_TRUNK, first)).diagonal()), []
    for side, share in zip(sides, shares, strict=True):
        end = (search.forked() if side > 0 else search).run(_BRANCH, share, side * log_rates @ tilt)
        ends.append((end.coefficients, end.members, np.log(end.spreads)))
    coefficients, members, log_spreads = (np.mean(each, axis=0) for each in zip(*ends, strict=True))
    spreads = np.exp(log_spreads)

    # The likelihood has a bent ridge, which a curvature averaged over draws takes to be shorter than it is.
    for batch, curvature in search.by_batch(_curvature, made_stable(problem.layout, members), last):
        search.information[batch] = curvature
    slopes = (members - design @ coefficients) / spreads**2
    evidence = Evidence(search.information, slopes + times(search.information, members))
    _add_steady_levels(evidence, problem)
    # With the rates settled, how much the levels and trends differ can be estimated without harm to them.
    spreads = np.where(np.isin(search.prior.families, [*UNSHRUNK]), search.prior.spreads, spreads)
    for _ in range(_LAST_SPREAD_STEPS):
        spreads = Solution(evidence, search.prior, spreads).better_spreads()
    solution = Solution(evidence, search.prior, spreads)
    shown = (ends[0][0] - ends[-1][0])[0] @ log_rates / np.abs(2 * responses(solution) @ tilt)
    looseness = 1 + ((shown + shown.mean()) / 2 - _USUAL_LOOSENESS) / _SHOWN
    return Solved(solution, search.converged, log_rates, looseness.clip(1, _MOST_LOOSENESS))


def _add_steady_levels(evidence: Evidence, problem: Problem) -> None:
    """The likelihood sets those answers aside, but they count towards the group's level."""
    persons, items = np.nonzero(problem.steady)
    places = problem.layout.places[levels.Level].start + items
    precisions = problem.moments.counts[persons, items] / LEAST_PERSONAL_ERROR**2
    evidence.information[persons, places, places] = precisions
    evidence.pulls[persons, places] = precisions * problem.moments.means[persons, items]


def _work(weights: Sequence[tuple[float, float]]) -> int:
    """A curvature takes about twice as long as the slopes."""
    return sum(1 + 2 * (weight > 0) for _, weight in weights)


class _Search:
    """Each person's vector, and the slopes and the information of their normal likelihood there."""

    def __init__(self, problem: Problem, design: Array) -> None:
        self._layout, self._batches = problem.layout, problem.batches(np.arange(len(design)))
        self._vectors, self._rounds, self.converged = _start(problem), 0, False
        self.prior, self.rng = _prior(problem.layout, design, self._vectors), np.random.default_rng(0)
        self.information = np.zeros((*self._vectors.shape, problem.layout.size), np.float32)
        self._spreads, self._roots = unshrunk(self.prior, self.prior.spreads), self.information
        # Slopes that balance the prior's, so that the first round moves only by its weight.
        self._slopes = (self._vectors - self._vectors.mean(axis=0)) / self._spreads**2

    def forked(self) -> Self:
        """A copy that will draw the same noise. A round replaces all other arrays."""
        branch = copy(self)
        branch.rng, branch.information = deepcopy(self.rng), self.information.copy()
        return branch

    def run(
        self, weights: Sequence[tuple[float, float]], progress: Progress | None, tilt: Array | float = 0.0
    ) -> Solution:
        for done, each in enumerate(weights):
            ends = (_work(weights[:count]) / _work(weights) for count in (done, done + 1))
            solution = self._round(*each, tilt, part_of(progress, *ends))
        return solution

    def by_batch(
        self, work: Callable, vectors: Array, progress: Progress | None
    ) -> Iterator[tuple[list[int], Any]]:
        items = [(persons, vectors[..., list(batch), :]) for batch, persons in self._batches.items()]
        return zip(
            map(list, self._batches),
            map_in_parallel(partial(work, self._layout), items, progress),
            strict=True,
        )

    def _round(
        self, weight: float, curvature_weight: float, tilt: Array | float, progress: Progress | None
    ) -> Solution:
        layout, vectors, information = self._layout, self._vectors, self.information
        # Opposite draws cancel most of each other's noise.
        away = times(self._roots.mT, self.rng.standard_normal(vectors.shape))
        drawn, changes = (
            np.array([made_stable(layout, vectors + side * away) for side in (1, -1)]),
            -self._slopes,
        )
        for batch, (slope, curvature) in self.by_batch(
            partial(_expanded, curvature_weight > 0), drawn, progress
        ):
            changes[batch] += slope
            if curvature_weight:
                information[batch] += curvature_weight * (curvature - information[batch])
        slopes = self._slopes + weight * (_tamed(changes, self._roots) if self._rounds else changes)
        solution = Solution(
            Evidence(information, slopes + times(information, vectors)), self.prior, self._spreads, tilt
        )
        if self._rounds >= _ROUNDS_BEFORE_SPREADS:
            better = self._spreads * (solution.better_spreads() / self._spreads) ** _SPREAD_WEIGHT
            self._spreads = unshrunk(self.prior, better)
        steps = solution.members - vectors
        longest = np.abs(steps[:, : layout.places[levels.Level].start]).max(axis=1, keepdims=True)
        self._vectors = made_stable(layout, vectors + steps / np.maximum(longest / _LONGEST_STEP, 1))
        self._slopes, self._roots = (
            solution.evidence.pulls - times(information, self._vectors),
            solution.roots,
        )
        self._rounds, self.converged = self._rounds + 1, bool(np.median(longest) < 2 * _LONGEST_STEP)
        return solution


def _tamed(changes: Array, roots: np.ndarray) -> Array:
    """A draw that leaves no room for a person's odd report has a huge slope, which would throw the whole group."""
    sizes = np.linalg.norm(times(roots, changes), axis=1, keepdims=True)
    most = max(_OVER_MEDIAN * np.median(sizes), _ALWAYS_TAKEN * np.sqrt(changes.shape[1]))
    return changes / np.maximum(sizes / most, 1)


def _expanded(curved: bool, layout: Layout, item: tuple[Persons, Array]) -> tuple[Array, np.ndarray]:
    """The slope of each one's log likelihood on average over the draws [draw, person, parameter], and a curvature."""
    persons, drawn = item
    slopes = -np.mean([persons.likelihood(layout, vectors)[1] for vectors in drawn], axis=0) / 2
    return slopes, information_of_each(layout, persons, drawn[0]) if curved else np.zeros(1, np.float32)


def _curvature(layout: Layout, item: tuple[Persons, Array]) -> np.ndarray:
    return information_of_each(layout, *item)


def _start(problem: Problem) -> Array:
    """[person, parameter]: everyone's rough rate and correlations, with each person's own levels and SDs."""
    series, places, sample = problem.series, problem.layout.places, Sample(problem)
    shared = sample.vector(sample.rate(_TYPICAL_SHARE), _TYPICAL_SHARE, np.zeros(sample.within.shape))
    vectors, (counts, means, sds) = np.tile(shared, (len(series.persons), 1)), problem.moments
    vectors[:, places[levels.Level]] = means
    log_sds = np.log((counts * sds**2 + 2) / (counts + 1)) / 2
    vectors[:, places[process.Spreads]] = np.where(problem.steady, 0, log_sds)
    return vectors


def _kinds(block: Block, p: int) -> list[Kind]:
    if isinstance(block, process.Together):
        # The group's own values need no ties.
        size, error = Kind("spreads, all", 0.01, 0.15), Kind("shares, alone", 0.01, 0.3)
        return [
            size,
            *[error] * p,
            Kind("rates, all, same input", 0.01, 0.12),
            *[Kind("rates, same input", 0.01, 0.2)] * p,
        ]
    kind = KINDS[type(block)]
    if isinstance(block, process.Rates | process.Shares):
        return [Kind(f"{kind.name}, all", kind.sd, kind.spread * block.own / block.shared), *[kind] * p]
    if isinstance(block, course.Inputs):
        return [kind._replace(name=f"{kind.name}, {k}") for k in range(block.count) for _ in range(p)]
    if isinstance(block, course.SlowChange):
        return [kind._replace(name=f"{kind.name}, main"), *[kind] * (p - 1)] * block.count
    return [kind] * block.size


def _prior(layout: Layout, design: Array, start: Array) -> Prior:
    rows = [
        kind
        for block in layout.blocks
        if block.size
        for kind in _kinds(block, layout.block(levels.Level).size)
    ]
    kinds, sds, spreads, errors = map(np.array, zip(*rows, strict=True))
    scales = np.where(kinds == LINKS, layout.block(process.Links).thinning, 1)
    # Levels count in SDs within persons, and can differ by any number of those.
    scales[kinds == LEVELS] = np.maximum(start[:, kinds == LEVELS].std(axis=0), 0.5)
    widest = np.where(
        np.arange(layout.size) < layout.places[process.Spreads].start, _WIDEST * spreads, np.inf
    )
    return Prior(design, sds * scales, spreads * scales, kinds, widest, errors * scales)
