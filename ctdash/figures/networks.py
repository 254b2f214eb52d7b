"""Networks: nodes, and the arrows to show at each Δt."""

import math
import textwrap
from collections.abc import Sequence
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.effects import absent_links, path_cells
from ctdash.figures.charts import typed
from ctdash.figures.theme import variable_colour
from ctdash.model import Array, Model

Network = dict[str, Any]

MOST_ARROWS = 30
MOST_NODES_WITH_LOOPS = 8
MOST_NODES_WITH_NUMBERS = 4
MOST_NAMED_NODES = 12
# Up to this many nodes: width, height, font size, letters in a line, lines.
_NODE_SIZES = (
    (4, (108, 46, 11.5, 13, 2)),
    (6, (94, 40, 10.5, 11, 2)),
    (MOST_NAMED_NODES, (72, 34, 10, 10, 2)),
    (30, (23, 18, 9, 3, 1)),
    (math.inf, (13, 12, 7, 0, 1)),
)


def ct_network(model: Model, selection: Sequence[int] = (), intervals: Band | None = None) -> Network:
    return network(model, model.drift[None], np.zeros(1), "hexagon", selection, intervals)


def path_network(
    model: Model, cause: int, outcome: int, held: Sequence[int], intervals: Band | None = None
) -> Network:
    """Arrows that carry the effect are lit, and those that need a mediator are marked too."""
    direct, indirect = path_cells(model.drift, cause, outcome, held)
    drawn = network(
        model, model.drift[None], np.zeros(1), "hexagon", (cause, outcome), intervals, first=direct | indirect
    )
    return {
        **drawn,
        "lit": np.flatnonzero(direct | indirect).tolist(),
        "marked": np.flatnonzero(indirect).tolist(),
    }


def dt_network(
    model: Model, dts: Array, lagged: Array, selection: Sequence[int] = (), band: Band | None = None
) -> Network:
    """Arrows between variables that the drift matrix lacks are marked."""
    return {
        **network(model, lagged, dts, "round-rectangle", selection, band),
        "marked": np.flatnonzero(absent_links(model.drift)).tolist(),
    }


def var_network(model: Model, lagged: Array) -> Network:
    """One lagged matrix, on the nodes of `model`."""
    return network(model, lagged[None], np.zeros(1), "round-rectangle")


def network(
    model: Model,
    weights: Array,
    dts: Array,
    shape: str,
    selection: Sequence[int] = (),
    band: Band | None = None,
    first: np.ndarray | None = None,
) -> Network:
    """One frame per Δt of `weights[dt, outcome, cause]`. A cell's number is outcome·p + cause.

    Each frame keeps its strongest arrows, and first those that are selected. One scale serves all frames.
    """
    p = model.size
    loops = np.eye(p, dtype=bool).ravel()
    weights = weights.reshape(len(dts), p * p)
    priority = np.abs(weights)
    priority[:, loops] = np.inf if p <= MOST_NODES_WITH_LOOPS else -1
    if len(selection) == 1:
        first = np.tile(np.arange(p) == selection[0], p)
    if first is not None:
        priority += ((priority > 0) & first.ravel()) * np.abs(weights).max(axis=1, keepdims=True)
    if len(selection) == 2:
        priority[:, selection[1] * p + selection[0]] = np.inf
    per_frame = min(p * p, MOST_ARROWS + p if p <= MOST_NODES_WITH_LOOPS else MOST_ARROWS)
    cells = np.sort(np.argpartition(-priority, per_frame - 1, axis=1)[:, :per_frame], axis=1)
    values = np.take_along_axis(weights, cells, axis=1)
    values[np.take_along_axis(priority, cells, axis=1) < 0] = 0
    doubtful = (
        np.zeros_like(cells)
        if band is None
        else np.take_along_axis(band.holds_zero.reshape(weights.shape), cells, axis=1)
    )
    width, height, font, letters, lines = next(size for most, size in _NODE_SIZES if p <= most)
    return {
        "nodes": [
            {
                "name": name,
                "label": _label(name, k + 1, letters, lines),
                "colour": variable_colour(k),
                "position": position,
            }
            for k, (name, position) in enumerate(zip(model.variables, positions(model), strict=True))
        ],
        "node": {"shape": shape, "width": width, "height": height, "font": font},
        "dts": typed(dts),
        "cells": typed(cells, "u2"),
        "values": typed(values),
        "doubtful": typed(doubtful, "u1"),
        # Where all arrows could be zero, the hidden self-loops keep them from being drawn at full width.
        "scale": float(np.abs(weights if doubtful.all(where=values != 0) else values).max()) or 1.0,
        "widest": 7 if p <= 6 else 4.5,
        "numbers": p <= MOST_NODES_WITH_NUMBERS,
        "loops": p <= MOST_NODES_WITH_LOOPS,
        "selection": list(selection),
        "marked": [],
        "note": _hidden(p, int(np.count_nonzero(weights[:, ~loops], axis=1).max())),
    }


def positions(model: Model) -> list[tuple[float, float]]:
    """Where the user left each node, or else its place on a circle, clockwise; y points down."""
    p = model.size
    if p == 1:
        return [model.profiles[0].position or (0.0, 0.0)]
    first = -math.pi / 2 - (math.pi / p if p in (2, 4) else 0)
    angles = first + 2 * math.pi * np.arange(p) / p
    if 6 < p <= 12:
        angles -= 0.11 * np.sin(
            2 * angles
        )  # Nodes are wide, so they need more room at the top and the bottom.
    circle = np.column_stack([np.cos(angles), np.sin(angles)]).round(12)
    low, high = circle.min(axis=0), circle.max(axis=0)
    filled = (2 * circle - low - high) / np.where(high > low, high - low, 1)
    return [
        profile.position or (x, y) for profile, (x, y) in zip(model.profiles, filled.tolist(), strict=True)
    ]


def _label(name: str, number: int, letters: int, lines: int) -> str:
    """Shortened in the middle, because similar names mostly differ at their end. Small nodes are numbered."""
    if not letters:
        return ""
    wrapped = textwrap.wrap(
        name.replace("_", "_ ") if len(name) > letters else name, letters + 3, break_long_words=False
    )
    wrapped = [part.replace("_ ", "_") for part in wrapped]
    if lines == 1:
        return name if len(name) <= letters else str(number)
    kept = wrapped if len(wrapped) <= lines else [wrapped[0], "…" + wrapped[-1]]
    return "\n".join(
        part if len(part) <= letters + 3 else f"{part[: letters - 3]}…{part[-4:]}" for part in kept
    )


def _hidden(p: int, arrows: int) -> str:
    if arrows <= MOST_ARROWS:
        return "Self-loops are hidden." if p > MOST_NODES_WITH_LOOPS else ""
    loops = " and self-loops" if p > MOST_NODES_WITH_LOOPS else ""
    return f"Weak arrows{loops} are hidden: {MOST_ARROWS} of {arrows:,} shown."
