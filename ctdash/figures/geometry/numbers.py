"""Where on its arrow each number stands. A point is x + iy in pixels, and so is a size."""

import numpy as np

from ctdash.figures.geometry.shapes import Stage, is_within, travelled
from ctdash.figures.geometry.springs import Points
from ctdash.model import Array

NUMBER_SIZE = complex(38, 16)  # Of the widest on the page.
USUAL_SHARE = 0.29  # Near the cause, since arrows cross in the middle.
_SHARES = np.linspace(0.14, 0.74, 21)
_HEAD_POINTS = np.array([4, 13])  # Pixels before an arrow's end.
_HEAD_MARGIN = 5 + 5j
_ROUNDS = 4


def number_shares(stage: Stage, curves: Points, numbered: np.ndarray, sizes: Points) -> Array:
    """For each of the `numbered` curves, the share of its length at which a number of that size stands.

    Numbers keep clear of each other, of nodes and of heads, and lie over as little of other arrows as can be.
    """
    count = len(numbered)
    distances = travelled(curves)
    lengths = distances[:, -1]

    def at(k: int, pixels: Array) -> Points:
        return np.asarray(np.interp(pixels, distances[k], curves[k]))

    spots = np.array([at(k, _SHARES * lengths[k]) for k in numbered])  # [number, option]
    heads = np.concatenate([at(k, length - _HEAD_POINTS) for k, length in enumerate(lengths)])
    halves = sizes[:, None, None] / 2
    on_heads = is_within(spots[..., None] - heads, halves + _HEAD_MARGIN).sum(axis=-1)
    on_nodes = is_within(spots[..., None] - np.array(stage.nodes), halves + stage.half).sum(axis=-1)
    on_arrows = is_within(spots[..., None, None] - curves, halves[..., None] + 1j).mean(axis=-1) * lengths
    on_arrows[np.arange(count), :, numbered] = 0
    costs = 3 * np.abs(_SHARES - USUAL_SHARE) + 20 * (on_heads + on_nodes) + 0.08 * on_arrows.sum(axis=-1)

    # In turn, each number takes its best place, given those of the others.
    chosen = costs.argmin(axis=1)
    everyone = np.arange(count)
    rooms = (sizes[:, None] + sizes) / 2
    np.fill_diagonal(rooms, 0)  # A number is never in its own way.
    for _ in range(_ROUNDS):
        for k, room in enumerate(rooms):
            apart = spots[k, :, None] - spots[everyone, chosen]
            overlap = (room.real - np.abs(apart.real)).clip(0) * (room.imag - np.abs(apart.imag)).clip(0)
            chosen[k] = (costs[k] + (10 * (overlap > 0) + overlap / 5).sum(axis=1)).argmin()
    return np.asarray(_SHARES[chosen])


def are_clear(stage: Stage, spots: Points, sizes: Points, tips: Points) -> bool:
    """Whether no number hides another, a node, or one of the arrows' `tips`."""
    halves = sizes[:, None] / 2
    on_numbers = is_within(spots[:, None] - spots, halves + halves.T)
    np.fill_diagonal(on_numbers, False)
    on_nodes = is_within(spots[:, None] - np.array(stage.nodes), halves + stage.half)
    on_tips = is_within(spots[:, None] - tips, halves + _HEAD_MARGIN)
    return not (on_numbers.any() or on_nodes.any() or on_tips.any())


def along(curve: Points, shares: Array | float) -> Points:
    """The points at these shares of a curve's length."""
    distances = travelled(curve)
    return np.asarray(np.interp(shares * distances[-1], distances, curve))
