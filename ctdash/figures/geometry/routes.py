"""Curves for arrows, such that nothing hides anything else.

All is in pixels from the middle of the smallest box that a network is drawn in. A larger box only adds room.
"""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import numpy as np

from ctdash.figures.geometry.numbers import NUMBER_SIZE, USUAL_SHARE, number_shares
from ctdash.figures.geometry.shapes import Stage, bezier_weights, is_within, travelled
from ctdash.figures.geometry.springs import Points
from ctdash.model import Array

# Control points to try: a share of the way, and i times the pixels to the right. The fine ones find narrow gaps.
_BOWS = np.array([0, 12, -12, 24, -24, 38, -38, 56, -56, 80, -80, 110, -110, 150, -150])
_USUAL = (np.array([0.5, 0.25, 0.75]) + 1j * _BOWS[:, None]).ravel()
_FINE = (np.linspace(0, 1, 9) + 1j * np.arange(-240, 241, 6)[:, None]).ravel()
_MOST_NODES_FOR_FINE, _FINE_KEPT = 30, 120
_PAIRED_BOW = 24
_STEPS = np.linspace(0, 1, 48, dtype=np.float32)
_BEZIER = bezier_weights(_STEPS)
_CELL = 3  # Of the maps of what is already there.
_MARGIN, _SHORTEST, _HEAD = 4, 26, 14
_GRAZING, _HIDDEN = 7, 100  # The costs of passing close to a node, and behind it.


@dataclass(frozen=True)
class Route:
    """A quadratic Bézier curve, whose control point lies `along` the way and then `aside` pixels to the right."""

    along: float
    aside: float
    control: complex
    hidden: float  # How much shorter it is than the way between the nodes' centres.
    number_at: float  # A share of its length.


@dataclass(frozen=True)
class _Options:
    """The curves that one arrow could take, and what each costs if there is no other arrow."""

    tries: Points
    corners: Points  # [option, (tail, control point, head)]
    cells: np.ndarray  # [option, step]
    costs: Array


@lru_cache(64)
def routes(stage: Stage, arrows: tuple[tuple[int, int], ...], numbers: bool) -> tuple[Route, ...]:
    """For each (cause, outcome). Of many curves, each arrow takes the flattest that is clear."""
    if not arrows:
        return ()
    present = set(arrows)
    ends = np.array(arrows)
    options = [_options(stage, cause, outcome, (outcome, cause) in present) for cause, outcome in arrows]
    chosen = list(zip(options, _apart(options, ends, *_shape(stage)), strict=True))
    tries = np.array([own.tries[k] for own, k in chosen])
    corners = np.array([own.corners[k] for own, k in chosen])
    curves = corners @ _BEZIER
    centres = np.array(stage.nodes + stage.sources)
    hidden = np.abs(centres[ends[:, 1]] - centres[ends[:, 0]]) - travelled(curves)[:, -1]
    shares = np.full(len(arrows), USUAL_SHARE)
    between_nodes = np.flatnonzero(ends[:, 0] < len(stage.nodes))
    if numbers and len(between_nodes):
        sizes = np.full(len(between_nodes), NUMBER_SIZE)
        shares[between_nodes] = number_shares(stage, curves, between_nodes, sizes)
    columns = tries.real, tries.imag, corners[:, 1], hidden, shares
    return tuple(Route(*row) for row in zip(*(column.tolist() for column in columns), strict=True))


@lru_cache(2048)
def _options(stage: Stage, cause: int, outcome: int, is_paired: bool) -> _Options:
    found = _tried(stage, cause, outcome, is_paired, _USUAL)
    if np.count_nonzero(found.costs < _GRAZING) > 2 or len(stage.nodes) > _MOST_NODES_FOR_FINE:
        return found
    best = _tried(stage, cause, outcome, is_paired, _FINE).costs.argsort(kind="stable")[:_FINE_KEPT]
    return _tried(stage, cause, outcome, is_paired, _FINE[best])


def _tried(stage: Stage, cause: int, outcome: int, is_paired: bool, tries: Points) -> _Options:
    start, end = (stage.nodes + stage.sources)[cause], stage.nodes[outcome]
    way = end - start or 1
    is_inner = cause < len(stage.nodes)
    controls = start + way * (tries.real + 1j * tries.imag / abs(way))
    tails = stage.end_at(cause, controls)
    heads = stage.end_at(outcome, controls)
    corners = np.column_stack([tails, controls, heads]).astype(np.complex64)
    x, y = corners.real @ _BEZIER, corners.imag @ _BEZIER
    cells = _cells(stage, x, y)
    is_clipped = (np.abs(y).max(axis=1) > stage.bounds.imag - 2) | (x.max(axis=1) > stage.bounds.real - 2)
    is_clipped |= x.min(axis=1) < min(start.real, 2 - stage.bounds.real)
    met = _owners(stage).take(cells, axis=1)
    behind, beside = ((met >= 0) & (met != cause) & (met != outcome)).sum(axis=-1)
    rim = stage.half + _MARGIN * (1 + 1j)
    is_buried = is_within(controls - end, rim) | (is_inner & is_within(controls - start, rim))
    length = (np.abs(tails - controls) + np.abs(heads - controls) + np.abs(heads - tails)) / 2
    best_bow = _PAIRED_BOW if is_paired else 0
    costs = (
        np.abs(tries.imag - best_bow) / 25
        + np.abs(tries.imag) / abs(way)
        + 2 * np.abs(tries.real - 0.5)
        + 3 * (_SHORTEST - length).clip(0)
        + _GRAZING * ((beside > 0) + beside / 10)
        + _HIDDEN * ((behind > 0) + behind / 10 + 5 * is_buried + 2 * is_clipped)
    )
    return _Options(tries, corners, cells, costs)


def _shape(stage: Stage) -> tuple[int, int]:
    return int(2 * stage.bounds.real / _CELL) + 3, int(2 * stage.bounds.imag / _CELL) + 3


def _cells(stage: Stage, x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Positions in a raveled map, whose rim stands for all that is out of bounds."""
    columns, rows = _shape(stage)
    column = ((x + stage.bounds.real) / _CELL + 1).clip(0, columns - 1).astype(np.int32)
    row = ((y + stage.bounds.imag) / _CELL + 1).clip(0, rows - 1).astype(np.int32)
    return np.asarray(column * rows + row)


@lru_cache(16)
def _owners(stage: Stage) -> np.ndarray:
    """Two maps of which node is where, the second with a margin. −1 is free, and `nobody` is closed to all."""
    nobody, (columns, rows) = len(stage.nodes + stage.sources), _shape(stage)
    owners = np.full((2, columns, rows), -1, np.int16)
    boxes = [(nobody, *box) for box in stage.obstacles]
    boxes += [(k, centre, stage.half + 1 + 1j) for k, centre in enumerate(stage.nodes)]
    for (layer, margin), (owner, centre, half) in product(enumerate((0, _MARGIN * (1 + 1j))), boxes):
        corners = centre + np.array([-1, 1]) * (half + margin)
        (left, right), (top, bottom) = divmod(_cells(stage, corners.real, corners.imag), rows)
        owners[layer, left : right + 1, top : bottom + 1] = owner
    return owners.reshape(2, -1)


def _apart(options: list[_Options], nodes: np.ndarray, columns: int, rows: int) -> list[int]:
    """Each arrow's option, given those of the others: its head stands alone, and it runs along no other.

    `nodes` is indexed [arrow, (tail, head)].
    """
    chosen = [int(own.costs.argmin()) for own in options]
    ends = np.array([own.corners[k, ::2] for own, k in zip(options, chosen, strict=True)])
    ink, brush = np.zeros((columns + 1) * rows, np.int16), np.array([[0], [1], [-1], [rows], [-rows]])
    for own, k in zip(options, chosen, strict=True):
        ink[brush + own.cells[k]] += 1
    harm = np.array([[4, 8], [8, 90]])  # Of a tail or a head, on another's tail or head.
    unsettled = np.ones(len(options), bool)
    for _ in range(3 if len(options) <= 150 else 1):
        for arrow in np.flatnonzero(unsettled).tolist():
            own, is_shared = options[arrow], nodes == nodes[arrow, :, None, None]
            is_shared[:, arrow] = False
            end, other, its_end = is_shared.nonzero()
            closeness = np.maximum(1 - np.abs(own.corners[:, 2 * end] - ends[other, its_end]) / _HEAD, 0)
            ink[brush + own.cells[chosen[arrow]]] -= 1
            crossed = (ink.take(own.cells) > 0).sum(axis=1) / len(_STEPS)
            best = int((own.costs + closeness**2 @ harm[end, its_end] + 60 * crossed**4).argmin())
            ink[brush + own.cells[best]] += 1
            unsettled[other] |= best != chosen[arrow]
            unsettled[arrow], chosen[arrow], ends[arrow] = False, best, own.corners[best, ::2]
    return chosen
