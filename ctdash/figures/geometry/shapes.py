"""The outlines of nodes, and the curves between them. A point is x + iy in pixels, and y points down."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ctdash.figures.geometry.springs import Points
from ctdash.model import Array


@dataclass(frozen=True)
class Stage:
    """What arrows run between and around. They start at a node, or at one of `sources`, numbered after the nodes."""

    nodes: tuple[complex, ...]
    half: complex  # Of a node.
    tip: float  # How far a hexagon's corners lie inside its box.
    bounds: complex
    obstacles: tuple[tuple[complex, complex], ...] = ()  # The centre and the half of each.
    sources: tuple[complex, ...] = ()

    def end_at(self, node: int, controls: Points) -> Points:
        """Where curves with these control points meet a node's outline, or a source."""
        if node >= len(self.nodes):
            return np.full_like(controls, self.sources[node - len(self.nodes)])
        towards = controls - self.nodes[node]
        return np.asarray(self.nodes[node] + towards / self._remoteness(towards, 0).clip(1e-6))

    def covers(self, node: int, points: Points, margin: float) -> NDArray[np.bool_]:
        return self._remoteness(points - self.nodes[node], margin) < 1

    def _remoteness(self, offsets: Points, margin: float) -> Array:
        """0 at a node's centre, and 1 at `margin` beyond its outline."""
        down = np.abs(offsets.imag) / (self.half.imag + margin)
        across = (np.abs(offsets.real) + self.tip * down) / (self.half.real + margin)
        return np.asarray(np.maximum(across, down))


def bezier_weights(t: np.ndarray) -> np.ndarray:
    """A quadratic Bézier curve is (1 − t)²·tail + 2t(1 − t)·control + t²·head, for t from 0 to 1."""
    return np.array([(1 - t) ** 2, 2 * t * (1 - t), t**2])


def travelled(curves: Points) -> Array:
    """The length up to each point, along the last axis."""
    return np.asarray(np.abs(np.diff(curves, prepend=curves[..., :1])).cumsum(axis=-1))


def is_within(offsets: Points, half: complex | Points) -> NDArray[np.bool_]:
    """Whether each offset from the centre of a box lies in it."""
    return np.asarray((np.abs(offsets.real) < half.real) & (np.abs(offsets.imag) < half.imag))
