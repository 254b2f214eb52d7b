"""Where the labels of a large network's round nodes go, in pixels."""

import numpy as np
from numpy.typing import NDArray

from ctdash.figures.geometry.springs import Points
from ctdash.model import Array

_SIDES = np.array([1j, -1j, 1, -1, 1 + 1j, -1 + 1j, 1 - 1j, -1 - 1j])  # The best first.
_HEAD = 11
_NEAR = 200
_ROUNDS = 2  # In the second, each label knows where all the others went.


def label_offsets(centres: Points, radii: Array, halves: Points, links: NDArray[np.intp]) -> Points:
    """From each node to its label: on the side where that hides no arrow's head, no node and no other label."""
    source, target = links.T
    backwards = np.exp(1j * np.angle(centres[source] - centres[target]))
    heads = centres[target] + backwards * (radii[target] + _HEAD / 2)
    shafts = np.r_[heads + 1.5 * _HEAD * backwards, centres[source] - backwards * (radii[source] + _HEAD)]
    # Where heads crowd a node from all sides, its label stands beyond them.
    sides, gaps = np.tile(_SIDES, 2), np.repeat([3, _HEAD + 4], len(_SIDES))
    options = (radii[:, None] + gaps) * sides / np.abs(sides)
    options += halves.real[:, None] * sides.real + 1j * halves.imag[:, None] * sides.imag

    n = len(centres)
    spots = np.r_[centres + options[:, 0], centres, heads, shafts]
    reach = np.r_[halves, radii * (1 + 1j), np.full(len(heads), 6 + 6j), np.zeros(len(shafts))]
    harm = np.repeat([40, 40, 100, 3], [n, n, len(heads), len(shafts)])
    for k in np.tile(np.arange(n), _ROUNDS).tolist():
        near = np.flatnonzero(np.abs(spots - centres[k]) < _NEAR)
        near = near[(near != k) & (near != n + k)]
        apart, room = (centres[k] + options[k])[:, None] - spots[near], reach[near] + halves[k]
        hides = (np.abs(apart.real) < room.real) & (np.abs(apart.imag) < room.imag)
        spots[k] = centres[k] + options[k, (hides @ harm[near] + np.arange(len(sides))).argmin()]
    return np.asarray(spots[:n] - centres)
