"""Networks: nodes, and the arrows to show at each Δt. The page and saved pictures both draw what is decided here.

Positions run from −1 to 1, since only the drawing knows the size of its box. Other lengths are in pixels.
"""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.analysis.effects import absent_links, path_cells
from ctdash.analysis.targets.rankings import CLEAR_SHARE
from ctdash.figures.charts import typed, untyped
from ctdash.figures.geometry.places import MOST_ON_A_RING, Place
from ctdash.figures.geometry.stage import staged, with_routes
from ctdash.model import Array, Model
from ctdash.model.display import Arrows

Network = dict[str, Any]

ARROWS: tuple[Arrows, ...] = get_args(Arrows)
MOST_ARROWS = 30  # Of the strongest.
MOST_NODES_WITH_LOOPS = 8
MOST_NODES_WITH_NUMBERS = 4
MOST_NAMED_NODES = MOST_ON_A_RING
_MOST_ARROWS_ON_REQUEST = 30 * 29
_HALO = 3
_WIDTH_STEP = 1 / 32  # So that an arrow's width travels in one byte.


def ct_network(
    model: Model,
    selection: Sequence[int] = (),
    intervals: Band | None = None,
    arrows: Arrows = "strongest",
    homes: Sequence[Place] = (),
) -> Network:
    band = _doubted(model, intervals)
    return network(
        model, model.drift[None], np.zeros(1), "hexagon", selection, band, arrows=arrows, homes=homes
    )


def path_network(
    model: Model, cause: int, outcome: int, held: Sequence[int], intervals: Band | None = None
) -> Network:
    """Arrows that carry the effect are lit, and those that need a mediator are marked too."""
    direct, indirect = path_cells(model.drift, cause, outcome, held)
    drawn = network(
        model,
        model.drift[None],
        np.zeros(1),
        "hexagon",
        (cause, outcome),
        _doubted(model, intervals),
        first=direct | indirect,
    )
    return {
        **drawn,
        "lit": np.flatnonzero(direct | indirect).tolist(),
        "marked": np.flatnonzero(indirect).tolist(),
    }


def dt_network(
    model: Model,
    dts: Array,
    lagged: Array,
    selection: Sequence[int] = (),
    band: Band | None = None,
    arrows: Arrows = "strongest",
    homes: Sequence[Place] = (),
) -> Network:
    """Arrows between variables that the drift matrix lacks are marked."""
    return {
        **network(
            model,
            lagged,
            dts,
            "round-rectangle",
            selection,
            _doubted(model, band),
            arrows=arrows,
            homes=homes,
        ),
        "marked": np.flatnonzero(absent_links(model.drift)).tolist(),
    }


def var_network(model: Model, lagged: Array, numbers: bool = True) -> Network:
    """One lagged matrix, on the nodes of `model`."""
    return network(model, lagged[None], np.zeros(1), "round-rectangle", numbers=numbers)


def known(drawn: Network) -> Network:
    """For a model that is the truth, as in a lesson. Otherwise an arrow without an interval says so."""
    return {**drawn, "untested": False}


def doubt_key(*networks: Network, pale: str = "could be zero") -> dict[str, str]:
    """The marks of doubt that these networks use, and what each means."""
    key = {}
    if any(not drawn["untested"] or "outside" in drawn for drawn in networks):
        key["doubtful"] = f"pale: {pale}"
    if any(drawn["untested"] for drawn in networks):
        key["untested"] = "open head: certainty unknown"
    return key


def doubt_sentence(drawn: Network) -> str:
    """For a picture that stands alone, and so names only the marks that it has."""
    outside = drawn.get("outside", {"arrows": []})["arrows"]
    has_pale = untyped(drawn["doubtful"])[untyped(drawn["values"]) != 0].any()
    key = doubt_key(drawn)
    if not has_pale and not any(arrow["doubtful"] for arrow in outside):
        key.pop("doubtful", None)
    return " ".join(f"{meaning.capitalize()}." for meaning in key.values())


def _doubted(model: Model, band: Band | None) -> Band | None:
    """A fit's bands hold if there are links. While that is in doubt, any link could be zero."""
    if band is None or model.chance_of_links is None or model.chance_of_links >= CLEAR_SHARE:
        return band
    own = np.eye(model.size)
    return Band(np.minimum(band.lower, band.lower * own), np.maximum(band.upper, band.upper * own))


def network(
    model: Model,
    weights: Array,
    dts: Array,
    shape: str,
    selection: Sequence[int] = (),
    band: Band | None = None,
    first: np.ndarray | None = None,
    undirected: bool = False,
    arrows: Arrows = "strongest",
    homes: Sequence[Place] = (),
    numbers: bool = True,
) -> Network:
    """One frame per Δt of `weights[dt, outcome, cause]`. A cell's number is outcome·p + cause.

    Each frame keeps the chosen `arrows`, and first those that are selected. One scale serves all frames.
    Without a band no arrow is known to be clear, so the strongest are shown instead.
    Nodes that the user has not placed stand at their `homes`, which by default follow the model's structure.
    """
    p = model.size
    loops = np.eye(p, dtype=bool).ravel()
    weights = weights.reshape(len(dts), p * p)
    untestable = arrows == "clear" and band is None
    arrows = "strongest" if untestable else arrows
    holds_zero = np.zeros(weights.shape, bool) if band is None else band.holds_zero.reshape(weights.shape)
    priority = np.abs(weights)
    priority[:, loops] = np.inf if p <= MOST_NODES_WITH_LOOPS else -1
    if arrows == "clear":
        priority[holds_zero] = -1
    if len(selection) == 1:
        first = np.tile(np.arange(p) == selection[0], p)
    if first is not None:
        priority += ((priority > 0) & first.ravel()) * np.abs(weights).max(axis=1, keepdims=True)
    if len(selection) == 2:
        priority[:, selection[1] * p + selection[0]] = np.inf
    most = strongest_count(p) if arrows == "strongest" else _MOST_ARROWS_ON_REQUEST
    if p <= MOST_NODES_WITH_LOOPS:
        most += p
    per_frame = max(1, min(most, int((priority >= 0).sum(axis=1).max())))
    cells = np.sort(np.argpartition(-priority, per_frame - 1, axis=1)[:, :per_frame], axis=1)
    values = np.take_along_axis(weights, cells, axis=1)
    values[np.take_along_axis(priority, cells, axis=1) < 0] = 0
    doubtful = np.take_along_axis(holds_zero, cells, axis=1)
    shown = np.count_nonzero(values * ~loops[cells], axis=1)
    present = np.count_nonzero(weights[:, ~loops], axis=1)
    # Where all arrows could be zero, the hidden self-loops keep them from being drawn at full width.
    scale = float(np.abs(weights if doubtful.all(where=values != 0) else values).max()) or 1.0
    numbers = numbers and p <= MOST_NODES_WITH_NUMBERS
    drawn = {
        **staged(model, shape, numbers, p <= MOST_NODES_WITH_LOOPS and not undirected, homes),
        "dts": typed(dts),
        "cells": typed(cells, "u2"),
        "values": typed(values),
        "doubtful": typed(doubtful, "u1"),
        "untested": band is None,
        **_widths(values, scale, p),
        "numbers": numbers,
        "undirected": undirected,
        "selection": list(selection),
        "marked": [],
        "halo": _HALO,
        "arrows": arrows,
        **_notes(p, shown, present, arrows, untestable),
    }
    return with_routes(drawn)


def strongest_count(p: int) -> int:
    """How many arrows between p variables are "the strongest": about three for each."""
    return min(MOST_ARROWS, max(20, 3 * p))


def equally_scaled(networks: Sequence[Network]) -> list[Network]:
    scale = max(each["scale"] for each in networks)
    return [each | _widths(untyped(each["values"]), scale, len(each["nodes"])) for each in networks]


def _widths(values: Array, scale: float, p: int) -> dict[str, Any]:
    widest = 7 if p <= MOST_NODES_WITH_NUMBERS else 4.5
    steps = np.rint((1 + (widest - 1) * np.abs(values) / scale) / _WIDTH_STEP)
    return {"scale": scale, "widths": typed(steps, "u1"), "width_step": _WIDTH_STEP}


def _notes(p: int, shown: Array, present: Array, arrows: Arrows, untestable: bool) -> dict[str, Any]:
    """What is hidden. Where that changes with Δt, `note` holds for all frames and `notes` has each frame's."""

    def note(count: int, total: int, about: str = "") -> str:
        hides_loops = p > MOST_NODES_WITH_LOOPS
        sentences = []
        if untestable:
            sentences.append("No intervals here.")
        if count != total or about:
            hidden = "Arrows that could be zero" if arrows == "clear" else "Weak arrows"
            if hides_loops:
                hidden += " and self-loops"
            sentences.append(f"{hidden} are hidden: {about}{count} of {total:,} shown.")
        elif hides_loops:
            sentences.append("Self-loops are hidden.")
        return " ".join(sentences)

    if arrows != "clear" or len(shown) == 1:
        return {"note": note(shown.max(), present.max())}
    counts, at = np.unique(np.column_stack([shown, present]), axis=0, return_inverse=True)
    return {
        "note": note(shown.max(), present.max(), "at most "),
        "notes": {"texts": [note(*pair) for pair in counts.tolist()], "at": at.ravel().tolist()},
    }
