"""The undirected links: each variable's parents and children, joined local-to-global."""

from dataclasses import dataclass
from functools import partial
from math import comb, log

import numpy as np
from numpy.typing import NDArray

from ctdash.discovery.inputs import SearchOptions, WideData
from ctdash.discovery.search.batches import Indices, batches
from ctdash.discovery.search.hiton import Candidates, parents_and_children
from ctdash.discovery.search.independence import Tests, tests_for
from ctdash.discovery.search.separation import best_separation, marginal_log_p, pools_of
from ctdash.model import Array
from ctdash.parallel import Progress, map_in_parallel

# A link that only one end kept is dropped if the other end separates it this clearly.
_CLEARLY_SEPARATED = 0.3
# Larger jobs make larger batches; smaller ones report progress, and can be cancelled, sooner.
_USUAL_JOBS = 64
_CANDIDATES_PER_JOB = (1_000, 20_000)
_MARGINAL_SHARE = 0.1


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Variables are positions in the data's names.

    Attributes:
        links: [link, (i, j)] with i < j, sorted.
        p_values: each link's largest p at each end that kept it, and then the smaller of those.
        capped: the variables that had more members than `max_members`.
        size_capped: the variables that kept enough members for a set larger than `max_conditioning`.
    """

    links: Indices
    p_values: Array
    capped: tuple[int, ...]
    size_capped: tuple[int, ...]


def learn_skeleton(
    data: WideData, options: SearchOptions, progress: Progress | None = None, tests: Tests | None = None
) -> Skeleton:
    report = progress or (lambda share: None)
    size = len(data.names)
    if size < 2:
        return Skeleton(np.empty((0, 2), dtype=np.intp), np.empty(0), (), ())
    tests = tests or tests_for(data)
    associated = _associated(tests, size, options.level, lambda share: report(share * _MARGINAL_SHARE))
    results = map_in_parallel(
        partial(parents_and_children, tests, options),
        _jobs(associated),
        lambda share: report(_MARGINAL_SHARE + share * (1 - _MARGINAL_SHARE)),
    )
    kept = _together([members for members, _ in results])
    links, one_sided = _join(kept, size)
    chosen = ~one_sided if options.both_ends else np.ones(len(one_sided), dtype=bool)
    if options.fdr is not None:
        chosen[chosen] = _discoveries(links.log_p[chosen], comb(size, 2), options.fdr)
    links, one_sided = links.take(np.flatnonzero(chosen)), one_sided[chosen]
    links = links.take(np.flatnonzero(~_refuted(tests, links, one_sided, size, options)))
    return Skeleton(
        np.sort(np.column_stack([links.targets, links.variables]), axis=1),
        np.exp(links.log_p),
        tuple(int(target) for _, capped in results for target in capped),
        _size_capped(kept, options),
    )


def _associated(tests: Tests, size: int, level: float, progress: Progress) -> Candidates:
    """Both directions of each pair that is dependent given nothing."""
    found = []
    for firsts in batches(np.arange(size), size):
        row, y = np.nonzero(firsts[:, None] < np.arange(size))
        x = firsts[row]
        log_p = marginal_log_p(tests, x, y)
        dependent = np.flatnonzero(log_p < log(level))
        found += [Candidates(x, y, log_p).take(dependent), Candidates(y, x, log_p).take(dependent)]
        progress((firsts[-1] + 1) / size)
    return _together(found)


def _together(parts: list[Candidates]) -> Candidates:
    return Candidates(
        np.concatenate([part.targets for part in parts]),
        np.concatenate([part.variables for part in parts]),
        np.concatenate([part.log_p for part in parts]),
    )


def _jobs(candidates: Candidates) -> list[Candidates]:
    """Runs of whole targets, with about as many candidates in each."""
    order = np.argsort(candidates.targets, kind="stable")
    targets = candidates.targets[order]
    step = int(np.clip(len(order) // _USUAL_JOBS, *_CANDIDATES_PER_JOB))
    cuts = np.unique(np.searchsorted(targets, targets[step::step]))
    return [candidates.take(job) for job in np.split(order, cuts)]


def _join(kept: Candidates, size: int) -> tuple[Candidates, NDArray[np.bool_]]:
    """Each link once, from the end with the smaller p; and whether only that end kept it."""
    pair = np.minimum(kept.targets, kept.variables) * size + np.maximum(kept.targets, kept.variables)
    order = np.lexsort((kept.log_p, pair))
    _, first, ends = np.unique(pair[order], return_index=True, return_counts=True)
    return kept.take(order[first]), ends == 1


def _discoveries(log_p: Array, n_tests: int, rate: float) -> NDArray[np.bool_]:
    """Benjamini-Hochberg, where the tests that are not listed have failed."""
    ordered = np.sort(log_p)
    passing = ordered[ordered <= np.log(rate * np.arange(1, len(ordered) + 1) / n_tests)]
    return log_p <= passing[-1] if len(passing) else np.zeros(len(log_p), dtype=bool)


def _refuted(
    tests: Tests, links: Candidates, one_sided: NDArray[np.bool_], size: int, options: SearchOptions
) -> NDArray[np.bool_]:
    """The one-sided links that the other end's strongest neighbours clearly separate."""
    strongest: list[list[int]] = [[] for _ in range(size)]
    ranked = links.take(np.argsort(links.log_p, kind="stable"))
    for first, second in zip(ranked.targets.tolist(), ranked.variables.tolist(), strict=True):
        strongest[first].append(second)
        strongest[second].append(first)
    keeper, other = links.targets[one_sided], links.variables[one_sided]
    pools = pools_of(strongest, other, keeper, options.max_members)
    clearly = log(max(_CLEARLY_SEPARATED, options.level))
    log_p, _ = best_separation(tests, other, keeper, pools, options.max_conditioning, clearly)
    refuted = np.zeros(len(one_sided), dtype=bool)
    refuted[one_sided] = log_p > clearly
    return refuted


def _size_capped(kept: Candidates, options: SearchOptions) -> tuple[int, ...]:
    if options.max_conditioning is None:
        return ()
    others = np.bincount(kept.targets) - 1
    if options.max_members is not None:
        others = np.minimum(others, options.max_members)
    return tuple(np.flatnonzero(others > options.max_conditioning).tolist())
