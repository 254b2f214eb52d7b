"""The search for the set that best separates two variables."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from math import comb, log

import numpy as np

from ctdash.discovery.inputs import SearchOptions
from ctdash.discovery.search.batches import Indices, batches, groups
from ctdash.discovery.search.independence import Tests
from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_CONDITIONING_SETS

Pair = tuple[int, int]
# Marks an empty place in a row of variables.
NOBODY = -1


def separating_sets(
    tests: Tests, neighbours: Sequence[set[int]], pairs: Iterable[Pair], options: SearchOptions
) -> dict[Pair, tuple[int, ...] | None]:
    """Each pair's set with the largest p, among the neighbours of either end; None if none separates it."""
    pairs = list(pairs)
    if not pairs:
        return {}
    x, y = np.array(pairs, dtype=np.intp).T
    strongest = [_by_association(tests, node, near) for node, near in enumerate(neighbours)]
    best = marginal_log_p(tests, x, y)
    best_sets: list[list[int]] = [[] for _ in pairs]
    for end, other in ((x, y), (y, x)):
        pools = pools_of(strongest, end, other, options.max_members)
        log_p, sets = best_separation(tests, end, other, pools, options.max_conditioning, enough=0.0)
        for k in np.flatnonzero(log_p > best):
            best[k], best_sets[k] = log_p[k], sets[k][sets[k] != NOBODY].tolist()
    return {
        pair: tuple(sorted(members)) if log_p_value > log(options.level) else None
        for pair, members, log_p_value in zip(pairs, best_sets, best, strict=True)
    }


def marginal_log_p(tests: Tests, x: Indices, y: Indices) -> Array:
    return tests.log_p_values(x, y, np.empty((len(x), 0), dtype=np.intp))


def pools_of(strongest: list[list[int]], ends: Indices, others: Indices, cap: int | None) -> Indices:
    """[pair, member]: each end's first neighbours, without the pair's other end."""
    width = max((len(strongest[end]) for end in set(ends.tolist())), default=0)
    width = width if cap is None else min(width, int(cap))
    pools = np.full((len(ends), width), NOBODY)
    for pool, end, other in zip(pools, ends.tolist(), others.tolist(), strict=True):
        members = [member for member in strongest[end][: width + 1] if member != other][:width]
        pool[: len(members)] = members
    return pools


def best_separation(
    tests: Tests,
    x: Indices,
    y: Indices,
    pools: Indices,
    max_size: int | None,
    enough: float,
    n_tried: int = 0,
) -> tuple[Array, Indices]:
    """Each pair's largest log p over the non-empty subsets of its row of `pools`, and that subset.

    Small sets come first, and a pair is left alone once its log p reaches `enough`. Sets that lie within
    the first `n_tried` places of the pool are skipped.
    """
    largest = pools.shape[1] if max_size is None else min(pools.shape[1], int(max_size))
    best = np.full(len(x), -np.inf)
    best_sets = np.full((len(x), largest), NOBODY)
    filled = pools != NOBODY
    packed = np.take_along_axis(pools, np.argsort(~filled, axis=1, kind="stable"), axis=1)
    shapes = np.vstack([filled.sum(axis=1), filled[:, :n_tried].sum(axis=1)])
    for (length, tried), pairs in groups(shapes):
        for size in range(1, min(length, largest) + 1):
            subsets = _new_subsets(length, tried, size)
            if not len(subsets):
                break
            pairs = pairs[best[pairs] < enough]
            for batch in batches(pairs, len(subsets)):
                sets = packed[batch][:, subsets]
                each = np.repeat(batch, len(subsets))
                log_p = tests.log_p_values(x[each], y[each], sets.reshape(-1, size))
                log_p = log_p.reshape(len(batch), -1)
                better = np.flatnonzero(log_p.max(axis=1) > best[batch])
                winner = log_p[better].argmax(axis=1)
                best[batch[better]] = log_p[better, winner]
                best_sets[batch[better], :size] = sets[better, winner]
            if not len(pairs):
                break
    return best, best_sets


@lru_cache(maxsize=512)
def _new_subsets(length: int, tried: int, size: int) -> Indices:
    if comb(length, size) - comb(tried, size) > MAX_CONDITIONING_SETS:
        raise InputError(
            f"A variable has so many neighbours that one link would take over {MAX_CONDITIONING_SETS:,} "
            "tests. Lower the cap on conditioning sets, or on members."
        )
    subsets = [(*rest, last) for last in range(tried, length) for rest in combinations(range(last), size - 1)]
    return np.array(subsets, dtype=np.intp).reshape(-1, size)


def _by_association(tests: Tests, node: int, near: set[int]) -> list[int]:
    members = np.array(sorted(near), dtype=np.intp)
    log_p = marginal_log_p(tests, np.full(len(members), node), members)
    return members[np.argsort(log_p, kind="stable")].tolist()
