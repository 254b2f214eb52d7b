"""Links that get their directions step by step, never in a cycle and never against time."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ctdash.model.network import Orientation

Pair = tuple[int, int]


class Link(NamedTuple):
    source: int
    target: int
    oriented_by: Orientation
    p: float


def unordered(a: int, b: int) -> Pair:
    return (a, b) if a < b else (b, a)


class Arrows:
    """A partly directed graph. `how` maps each (source, target) to the step that directed it."""

    def __init__(self, links: Iterable[Link], epoques: Sequence[int | None]) -> None:
        self.epoques = epoques
        self.neighbours: list[set[int]] = [set() for _ in epoques]
        self.parents: list[set[int]] = [set() for _ in epoques]
        self.how: dict[Pair, Orientation] = {}
        self.p: dict[Pair, float] = {}
        for source, target, how, p in links:
            self.neighbours[source].add(target)
            self.neighbours[target].add(source)
            self.p[unordered(source, target)] = p
            if how != "unknown":
                self._point(source, target, how)
        for a, b in self.open_arrows():
            first, second = epoques[a], epoques[b]
            if first is not None and second is not None and first < second:
                self._point(a, b, "epoque")

    def is_open(self, a: int, b: int) -> bool:
        return b in self.neighbours[a] and a not in self.parents[b] and b not in self.parents[a]

    def open_arrows(self) -> list[Pair]:
        """Both directions of each link that has none yet."""
        return [arrow for a, b in self.p if self.is_open(a, b) for arrow in ((a, b), (b, a))]

    def admit(self, proposed: Iterable[Pair], how: Orientation) -> bool:
        """Add arrows all at once, so that their order cannot matter. Returns whether any was added.

        Arrows that contradict each other, close a cycle or open a path back in time are all left out.
        """
        wanted = {arrow for arrow in proposed if self.is_open(*arrow)}
        agreed = [(a, b) for a, b in wanted if (b, a) not in wanted]
        if not agreed:
            return False
        loop = self._loops(agreed)
        safe = [(a, b) for a, b in agreed if loop[a] != loop[b]]
        for a, b in safe:
            self._point(a, b, how)
        return bool(safe)

    def links(self) -> list[Link]:
        arrows = (((b, a) if (b, a) in self.how else (a, b), p) for (a, b), p in self.p.items())
        return sorted(Link(*arrow, self.how.get(arrow, "unknown"), p) for arrow, p in arrows)

    def _point(self, source: int, target: int, how: Orientation) -> None:
        self.how[source, target] = how
        self.parents[target].add(source)

    def _loops(self, more: list[Pair]) -> list[int]:
        """A label for each node, shared by those on a common cycle.

        An extra node between each époque and the next makes a path back in time a cycle too.
        """
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import connected_components

        times = sorted({epoque for epoque in self.epoques if epoque is not None})
        start = {epoque: len(self.epoques) + place for place, epoque in enumerate(times)}
        arrows = [*self.how, *more]
        for node, epoque in enumerate(self.epoques):
            if epoque is not None:
                arrows += [(start[epoque], node), (node, start[epoque] + 1)]
        size = len(self.epoques) + len(times) + 1
        graph = csr_array((np.ones(len(arrows)), tuple(np.array(arrows).T)), shape=(size, size))
        return list(connected_components(graph, connection="strong")[1])
