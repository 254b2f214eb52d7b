"""Where a model's nodes go, from −1 to 1 both ways, and how much room that takes."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np

from ctdash.figures.geometry import springs
from ctdash.figures.geometry.springs import Points
from ctdash.model import Array

Place = tuple[float, float]
Links = tuple[tuple[int, int, int], ...]  # Two variables, and a weight.

MOST_IN_GIVEN_ORDER, MOST_ON_A_RING = 5, 12
_ASPECT = 1.4
_GRID = (np.linspace(-1, 1, 9)[:, None] + 1j * np.linspace(-1, 1, 9)).ravel()


def arranged(drift: Array) -> tuple[Place, ...]:
    """Strongly linked variables lie close: side by side on a ring, or among many, drawn together by springs."""
    p = len(drift)
    return _arranged(p, _strong_links(drift) if p > MOST_IN_GIVEN_ORDER else ())


def as_points(places: Sequence[Place]) -> Points:
    return np.array([complex(*place) for place in places])


def around(homes: Sequence[Place], pinned: Sequence[Place | None], size: complex) -> list[Place]:
    """Pinned nodes stay. A node of this `size` that one would cover moves, if it can to the place left free."""
    if not any(pinned):
        return list(homes)
    # A model file may pin nodes beyond ±1. Then all pins move inwards together.
    far_x, far_y = np.abs([pin for pin in pinned if pin]).max(axis=0, initial=1).tolist()
    places = [
        (pin[0] / far_x, pin[1] / far_y) if pin else home for pin, home in zip(pinned, homes, strict=True)
    ]
    spare = np.r_[as_points([home for pin, home in zip(pinned, homes, strict=True) if pin]), _GRID]
    for k in (k for k, pin in enumerate(pinned) if not pin):
        options = np.r_[complex(*places[k]), spare]
        apart = options[:, None] - np.delete(as_points(places), k)
        clearance = np.maximum(np.abs(apart.real) / size.real, np.abs(apart.imag) / size.imag).min(axis=1)
        best = options[clearance.clip(max=1).argmax()]
        places[k] = float(best.real), float(best.imag)
    return places


def least_reach(homes: Sequence[Place], room: complex, floor: float) -> complex:
    """The pixels from the middle to (1, 1) that give each node its `room`; downwards, at least `floor`."""
    points = as_points(homes)
    apart = (points[:, None] - points)[np.triu_indices(len(points), 1)]
    shares = np.maximum(_ASPECT * np.abs(apart.real) / room.real, np.abs(apart.imag) / room.imag)
    # Nodes that lie on each other cannot be parted, and must not shrink the picture to nothing.
    return complex(_ASPECT, 1) * math.ceil(np.clip(1 / shares.min(initial=1).clip(1e-9), floor, 3 * floor))


def _strong_links(drift: Array) -> Links:
    """With coarse weights, so that a slightly different model mostly gets the same layout."""
    p = len(drift)
    first, second = np.triu_indices(p, 1)
    sizes = np.maximum(np.abs(drift), np.abs(drift.T))[first, second]
    kept = np.argsort(-sizes, kind="stable")[: min(3 * p // 2, np.count_nonzero(sizes))]
    if not len(kept):
        return ()
    usual = sizes[kept[min(p, len(kept)) // 2]]
    kept = np.sort(kept[sizes[kept] > usual / 4.5])
    if p > MOST_ON_A_RING:
        kept = np.union1d(kept, _backbone(p, sizes))
    weights = np.where((sizes[kept] > usual / 2.2) & (p <= MOST_ON_A_RING), 3, 1)
    return tuple(zip(first[kept].tolist(), second[kept].tolist(), weights.tolist(), strict=True))


def _backbone(p: int, sizes: Array) -> np.ndarray:
    """The strongest pairs that join all variables, so that groups lie beside those that they are nearest to."""
    from scipy.sparse.csgraph import minimum_spanning_tree

    lengths, pairs = np.zeros((p, p)), np.triu_indices(p, 1)
    lengths[pairs] = 2 - sizes / sizes.max()
    return np.flatnonzero(minimum_spanning_tree(lengths).toarray()[pairs])


@lru_cache(64)
def _arranged(p: int, links: Links) -> tuple[Place, ...]:
    table = np.array(links, dtype=np.intp).reshape(-1, 3)
    if p > MOST_ON_A_RING:
        places = springs.positions(p, table[:, :2], 0.41 * math.sqrt(p) * complex(_ASPECT, 1))
    else:
        places = _ring(p)[_seats(p, table)]
    return tuple((x, y) for x, y in (places.round(4) + 0.0).tolist())


def _ring(p: int) -> Array:
    """Clockwise, from the top."""
    first = -math.pi / 2 - (math.pi / p if p in (2, 4) else 0)
    angles = first + 2 * math.pi * np.arange(p) / p
    if p > 6:
        # Nodes are wide, so they need more room at the top and the bottom.
        angles -= 0.11 * np.sin(2 * angles)
    circle = np.column_stack([np.cos(angles), np.sin(angles)]).round(12)
    low, high = circle.min(axis=0), circle.max(axis=0)
    return np.asarray((2 * circle - low - high) / np.where(high > low, high - low, 1))


def _seats(p: int, links: np.ndarray) -> np.ndarray:
    """Each variable's seat on the ring, so that links are short. The given order wins a tie."""
    given = np.arange(p)
    if not len(links):
        return given
    moves = [given]
    for low, high in combinations(range(p), 2):
        part = given[low : high + 1]
        changes = part[::-1], np.roll(part, 1), np.roll(part, -1), np.r_[high, part[1:-1], low]
        moves += [np.r_[given[:low], change, given[high + 1 :]] for change in changes]
    table, found = np.array(moves), []
    for seats in (given, *(_walk(p, links, start) for start in range(0, p, 2))):
        while True:
            options = table[:, seats]
            steps = np.abs(options[:, links[:, 0]] - options[:, links[:, 1]])
            lengths = np.minimum(steps, p - steps) @ links[:, 2]
            if not lengths.argmin():
                break
            seats = options[lengths.argmin()]
        found.append((lengths[0], seats))
    seats = min(found, key=lambda each: each[0])[1]
    seats = (seats - seats[0]) % p
    return np.asarray(seats if seats[1] <= p / 2 else -seats % p)


def _walk(p: int, links: np.ndarray, start: int) -> np.ndarray:
    """Seats to start a search from: next comes the variable most tied to those just seated."""
    ties = np.zeros((p, p))
    ties[links[:, 0], links[:, 1]] = ties[links[:, 1], links[:, 0]] = links[:, 2]
    order, pull = [start], np.zeros(p)
    while len(order) < p:
        pull = pull / 2 + ties[order[-1]]
        pull[order] = -np.inf
        order.append(int(pull.argmax()))
    return np.argsort(order)
