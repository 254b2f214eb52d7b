"""A network's description as points in a box of known size, for a drawing that has no Cytoscape to trace it.

A point is x + iy in pixels from the middle of the nodes, and y points down.
"""

import cmath
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ctdash.figures.charts import untyped
from ctdash.figures.geometry.numbers import along, are_clear, number_shares
from ctdash.figures.geometry.shapes import Stage, bezier_weights
from ctdash.figures.geometry.springs import Points
from ctdash.figures.geometry.stage import LOOP_SWEEP, stage_of, to_pixels

_BEZIER = bezier_weights(np.linspace(0, 1, 200))
_HEAD_GAP = 2.5  # So that a head does not touch its node's border.


@dataclass(frozen=True, eq=False)
class Arrow:
    """`cause` and `outcome` are positions. An outside influence's comes after those of the variables."""

    cause: int
    outcome: int
    curve: Points
    weight: float
    width: float
    doubtful: bool
    cell: int | None = None  # None for an outside influence.


@dataclass(frozen=True, eq=False)
class Boxed:
    """A point z lies `middle + zoom·z` from the top left of the box."""

    network: dict[str, Any]
    zoom: float
    middle: complex
    reach: complex
    stage: Stage

    def on_sheet(self, points: Any) -> Any:
        return self.middle + self.zoom * points

    def arrows(self, frame: int) -> list[Arrow]:
        """From outline to outline. One that its own two nodes hide is left out."""
        network = self.network
        p = len(network["nodes"])
        frames = len(untyped(network["dts"]))
        columns = [
            untyped(network[key]).reshape(frames, -1)[frame].tolist()
            for key in ("cells", "values", "widths", "doubtful")
        ]
        found = []
        for cell, weight, width_steps, doubtful in zip(*columns, strict=True):
            if weight == 0:
                continue
            outcome, cause = divmod(cell, p)
            if cause == outcome:
                curve = self._self_loop(cause)
            else:
                *via, aside = network["bends"][str(cell)]
                way = self.stage.nodes[outcome] - self.stage.nodes[cause]
                to_the_right = 1j * way / (abs(way) or 1)
                curve = self._curve(cause, to_pixels(via, self.reach) + aside * to_the_right, outcome)
            width = width_steps * network["width_step"]
            found.append(Arrow(cause, outcome, curve, weight, width, bool(doubtful), cell))
        for each in network.get("outside", {}).get("arrows", []):
            cause = p + each["node"]
            outcome = each["outcome"]
            halfway = (self.stage.sources[each["node"]] + self.stage.nodes[outcome]) / 2
            control = to_pixels(each["via"], self.reach) if each["via"] else halfway
            curve = self._curve(cause, control, outcome)
            found.append(Arrow(cause, outcome, curve, each["weight"], each["width"], each["doubtful"]))
        return [arrow for arrow in found if len(arrow.curve) > 1]

    def number_spots(self, arrows: list[Arrow], sizes: dict[Arrow, complex]) -> dict[Arrow, complex]:
        """The middle of the number of each arrow in `sizes`.

        Where the page shows numbers, these are its places. Otherwise they are chosen by the same rule for this
        box, and there are none unless all are clear.
        """
        network = self.network
        loops = [arrow for arrow in sizes if arrow.cause == arrow.outcome]
        links = [arrow for arrow in sizes if arrow.cause != arrow.outcome]
        if network["numbers"] or not links:
            shares = [network["number_places"][str(arrow.cell)][0] for arrow in links]
        else:
            curves = np.array([along(arrow.curve, np.linspace(0, 1, 48)) for arrow in arrows])
            numbered = np.array([arrows.index(arrow) for arrow in links])
            link_sizes = np.array([sizes[arrow] for arrow in links])
            shares = number_shares(self.stage, curves, numbered, link_sizes).tolist()
        spots = {
            arrow: complex(along(arrow.curve, share)) for arrow, share in zip(links, shares, strict=True)
        }
        for arrow in loops:
            distance = self.stage.half.imag + network["loop"] + network["loop_number_gap"] + arrow.width / 2
            spots[arrow] = self.stage.nodes[arrow.cause] + distance * self._loop_direction(arrow.cause)
        if network["numbers"] or not spots:
            return spots
        tips = np.array([arrow.curve[-1] for arrow in arrows if not network["undirected"]])
        spot_sizes = np.array([sizes[arrow] for arrow in spots])
        return spots if are_clear(self.stage, np.array(list(spots.values())), spot_sizes, tips) else {}

    def _curve(self, cause: int, control: complex, outcome: int) -> Points:
        controls = np.array([control])
        corners = np.r_[self.stage.end_at(cause, controls), control, self.stage.end_at(outcome, controls)]
        return self._visible(corners @ _BEZIER, cause, outcome)

    def _self_loop(self, node: int) -> Points:
        """Clockwise."""
        outwards = self.network["loop_control"] * self._loop_direction(node)
        half_turn = cmath.rect(1, math.radians(LOOP_SWEEP / 2))
        controls = self.stage.nodes[node] + np.array([outwards / half_turn, outwards * half_turn])
        tail, head = self.stage.end_at(node, controls)
        joint = controls.mean()
        halves = np.array([[tail, controls[0], joint], [joint, controls[1], head]]) @ _BEZIER
        return self._visible(halves.ravel(), node, node)

    def _loop_direction(self, node: int) -> complex:
        return complex(0, self.network["nodes"][node]["loop_side"])

    def _visible(self, curve: Points, cause: int, outcome: int) -> Points:
        is_hidden = self.stage.covers(outcome, curve, _HEAD_GAP)
        if cause < len(self.stage.nodes):
            is_hidden |= self.stage.covers(cause, curve, 0)
        return curve[~is_hidden]


def in_box(network: dict[str, Any], width: float, height: float, most_zoom: float = 1) -> Boxed:
    """The nodes spread over a large box, and keep their size. In one that is too small, all is scaled down.

    Only the browser knows the size of the page's box, so `canvas` in assets/widgets/network.js does the same there.
    """
    least_width, least_height = network["least"]
    zoom = min(most_zoom, width / least_width, height / least_height)
    width /= zoom
    height /= zoom
    if "outside" in network:
        gutter = network["outside"]["gutter"]
        margin = network["outside"]["room"]
    else:
        gutter = 0
        margin = min(network["room"], width / 20)

    least_across = network["reach"][0]
    across = min((width - gutter - network["node"]["width"]) / 2 - margin, network["spread"] * height)
    if network["bends_grow"]:
        # Arrows that bow beyond the outer nodes need the margin to grow as they do.
        across = min(across, least_across * (width - gutter) / (least_width - gutter))
    across = max(across, least_across)
    down = (height - network["node"]["height"]) / 2 - network["room"]
    reach = complex(across, down)
    middle = zoom * complex(width + gutter, height) / 2
    return Boxed(network, zoom, middle, reach, stage_of(network, reach))


def frame_at(network: dict[str, Any], dt: float) -> int:
    return int(np.abs(untyped(network["dts"]) - dt).argmin())
