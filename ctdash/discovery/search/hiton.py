"""Semi-interleaved HITON-PC: the parents and children of each variable.

Many targets advance in step, one admission a round, so that their tests make large batches.
"""

from dataclasses import dataclass
from math import log

import numpy as np

from ctdash.discovery.inputs import SearchOptions
from ctdash.discovery.search.batches import Indices
from ctdash.discovery.search.independence import Tests
from ctdash.discovery.search.separation import NOBODY, best_separation
from ctdash.model import Array


@dataclass(frozen=True, eq=False)
class Candidates:
    """Possible neighbours of some targets, each with the largest log p that any test has given it."""

    targets: Indices
    variables: Indices
    log_p: Array

    def take(self, positions: Indices) -> "Candidates":
        return Candidates(self.targets[positions], self.variables[positions], self.log_p[positions])


def parents_and_children(
    tests: Tests, options: SearchOptions, candidates: Candidates
) -> tuple[Candidates, Indices]:
    """The candidates that no set separates from their target, and the targets that met the member cap."""
    search = _Search(tests, options, candidates)
    late = search.admit()
    search.eliminate()
    kept = np.flatnonzero(search.log_p < log(options.level))
    searched = Candidates(candidates.targets, candidates.variables, search.log_p)
    return searched.take(kept), np.unique(candidates.targets[late])


class _Search:
    """Works with positions in `candidates`."""

    def __init__(self, tests: Tests, options: SearchOptions, candidates: Candidates) -> None:
        self.tests, self.options, self.candidates = tests, options, candidates
        self.log_p = candidates.log_p.copy()
        targets, self.row = np.unique(candidates.targets, return_inverse=True)
        # [target, round]: the variable admitted, and for each round the candidates that it admitted.
        self.members = np.empty((len(targets), 0), dtype=np.intp)
        self.rounds: list[Indices] = []

    def admit(self) -> Indices:
        """Returns the candidates that came after the cap: they are kept, but never conditioned on."""
        waiting = np.arange(len(self.log_p))
        while len(waiting) and len(self.rounds) != self.options.max_members:
            keys = (self.candidates.variables[waiting], self.log_p[waiting], self.row[waiting])
            waiting = waiting[np.lexsort(keys)]
            is_best = np.diff(self.row[waiting], prepend=-1) != 0
            admitted, waiting = waiting[is_best], waiting[~is_best]
            newest = np.full(len(self.members), NOBODY)
            newest[self.row[admitted]] = self.candidates.variables[admitted]
            self.members = np.column_stack([self.members, newest])
            waiting = waiting[self._survive(waiting, self.members[self.row[waiting]], len(self.rounds))]
            self.rounds.append(admitted)
        return waiting

    def eliminate(self) -> None:
        """Test each member against the sets that hold a later one."""
        for place, admitted in enumerate(self.rounds):
            pools = self.members[self.row[admitted]]
            pools[:, place] = NOBODY
            dropped = admitted[~self._survive(admitted, pools, place)]
            self.members[self.row[dropped], place] = NOBODY

    def _survive(self, positions: Indices, pools: Indices, n_tried: int) -> np.ndarray:
        pairs, level = self.candidates.take(positions), log(self.options.level)
        log_p, _ = best_separation(
            self.tests, pairs.targets, pairs.variables, pools, self.options.max_conditioning, level, n_tried
        )
        self.log_p[positions] = np.maximum(self.log_p[positions], log_p)
        return self.log_p[positions] < level
