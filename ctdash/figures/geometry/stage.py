"""The geometry in a network's description: its nodes, the least box that holds them, and its arrows' curves.

In a box of at least `least`, position (1, 1) lies `reach` or more pixels from the middle, and nothing overlaps.
For a smaller box, the whole picture is scaled down.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ctdash.figures.charts import untyped
from ctdash.figures.geometry.names import short_names, text_width
from ctdash.figures.geometry.places import MOST_ON_A_RING, Place, around, arranged, least_reach
from ctdash.figures.geometry.routes import routes
from ctdash.figures.geometry.shapes import Stage
from ctdash.figures.theme import variable_colour
from ctdash.model import Model

_TINT = 0.16  # The share of a variable's colour in its node.
_TIP = 0.3  # Of a hexagon, as a share of its height.
EDGE_ROOM = 4
_WIDEST_SPREAD = 0.62  # From the middle to a side, as a share of the box's height.
_LOOP_HALF_WIDTH = 19
_LOOP_NUMBER_GAP = 7  # From a self-loop's line to the middle of its number.
LOOP_SWEEP = 55  # Degrees between a self-loop's two ends, seen from the node's centre.
_MOST_IN_CORNERS = 4
_MOST_NUMBERED = 30
_TAG_WIDTH = 2.7
# Up to this many nodes: the font size, and the width of a line in font sizes.
_TEXT_SIZES = ((_MOST_IN_CORNERS, (11.5, 8.2)), (6, (10.5, 8)), (8, (10, 8)), (MOST_ON_A_RING, (10, 6.2)))


def staged(model: Model, shape: str, numbers: bool, loops: bool, homes: Sequence[Place]) -> dict[str, Any]:
    """The nodes and their self-loops.

    A self-loop is two Bézier curves. Their control points lie `loop_control` pixels from the node's centre, and
    they join halfway between those.
    """
    p = model.size
    homes = homes if len(homes) == p else arranged(model.drift)
    labels, look = _labels(model.variables)
    size = complex(look["width"], look["height"])
    # How far a self-loop stands out from its node, and the room that it takes with its number.
    if not loops:
        loop, room = 0, EDGE_ROOM
    elif p <= _MOST_IN_CORNERS:
        loop, room = 28, 46
    else:
        loop, room = 22, 35
    if p <= _MOST_IN_CORNERS:
        gap = complex(104, 108) if numbers else complex(56, 76)
        reach = complex((size + gap).real / 2, (size + gap).imag / 2 if p > 2 else 12)
    elif p <= MOST_ON_A_RING:
        reach = least_reach(homes, size + complex(10, loop + 4 if loops else 8), 72 if loops else 100)
    else:
        reach = least_reach(homes, size + 3 + 3j, 108)
    places = around(
        homes,
        [profile.position for profile in model.profiles],
        complex(size.real / reach.real, size.imag / max(reach.imag, 70)),
    )
    tip = round(_TIP * size.imag, 1) if shape == "hexagon" else 0.0
    return {
        "nodes": [
            {
                "name": name,
                "label": label,
                "colour": variable_colour(k),
                "position": place,
                "loop_side": 1 if place[1] > 0.01 else -1,
            }
            for k, (name, label, place) in enumerate(zip(model.variables, labels, places, strict=True))
        ],
        "node": look | {"shape": shape, "tip": tip},
        "loop": loop,
        "loop_control": (size.imag / 2 + loop) / math.cos(math.radians(LOOP_SWEEP / 2)),
        "loop_number_gap": _LOOP_NUMBER_GAP,
        "room": room,
        "spread": _WIDEST_SPREAD,
        "reach": [reach.real, reach.imag],
    }


def node_look(labels: Sequence[str], font: float) -> dict[str, float]:
    """Just large enough for every label."""
    lines = 1 + max(label.count("\n") for label in labels)
    width = max(5 * font, font * max(map(text_width, labels)) + 14)
    return {"width": round(width), "height": round(font * (2.2 + 0.5 * lines)), "font": font, "tint": _TINT}


def stage_of(drawn: dict[str, Any], reach: complex) -> Stage:
    """In pixels from the middle of the nodes, with position (1, 1) at `reach`."""
    half = complex(drawn["node"]["width"], drawn["node"]["height"]) / 2
    centres = tuple(to_pixels(node["position"], reach) for node in drawn["nodes"])
    loops = []
    if drawn["loop"]:
        number_room = _LOOP_NUMBER_GAP if drawn["numbers"] else 0
        loop = complex(_LOOP_HALF_WIDTH, drawn["loop"] / 2 + number_room)
        for centre, node in zip(centres, drawn["nodes"], strict=True):
            loops.append((centre + 1j * node["loop_side"] * (half + loop).imag, loop))
    sources = []
    if "outside" in drawn:
        outside = drawn["outside"]
        tags_end = -(reach + half).real - outside["gutter"] + outside["node"]["width"]
        sources = [complex(tags_end, tag["y"] * reach.imag) for tag in outside["nodes"]]
    bounds = reach + half + complex(EDGE_ROOM, drawn["room"])
    return Stage(centres, half, drawn["node"]["tip"], bounds, tuple(loops), tuple(sources))


def to_pixels(position: Sequence[float], reach: complex) -> complex:
    return complex(position[0] * reach.real, position[1] * reach.imag)


def with_routes(drawn: dict[str, Any]) -> dict[str, Any]:
    """With `least`, and by cell the `bends` and `number_places` of the arrows of all frames.

    A bend is a curve's control point: a position, and then pixels to the arrow's right. A number's place is a
    share of the curve, and by how many pixels the curve is shorter than the way between its nodes.
    """
    nodes = drawn["nodes"]
    outside = drawn.get("outside", {"arrows": [], "gutter": 0})
    p = len(nodes)
    across, down = drawn["reach"]
    # A node may have been dragged out of the row that two nodes stand in.
    if any(node["position"][1] for node in nodes):
        down = max(down, 70)
    reach = complex(across, down)
    stage = stage_of(drawn, reach)

    cells = np.unique(untyped(drawn["cells"])[untyped(drawn["values"]) != 0]).tolist()
    inner = [(cell % p, cell // p) for cell in cells if cell % p != cell // p]
    outer = [(p + arrow["node"], arrow["outcome"]) for arrow in outside["arrows"]]
    found = routes(stage, (*inner, *outer), drawn["numbers"])

    def position(pixels: complex) -> Place:
        return round(pixels.real / reach.real, 3), round(pixels.imag / reach.imag, 3)

    # A bend around other nodes must grow with the box. One that only parts two arrows need not.
    bends_grow = p > _MOST_IN_CORNERS
    bends = {str(cell): (*nodes[cell % p]["position"], 0.0) for cell in cells}
    number_places = {}
    for (cause, outcome), route in zip(inner, found, strict=False):
        cell = str(outcome * p + cause)
        if bends_grow:
            bends[cell] = (*position(route.control), 0)
        else:
            on_the_way = stage.nodes[cause] + route.along * (stage.nodes[outcome] - stage.nodes[cause])
            bends[cell] = (*position(on_the_way), route.aside)
        number_places[cell] = round(route.number_at, 2), round(route.hidden)
    routed = drawn | {
        "least": [math.ceil(2 * stage.bounds.real + outside["gutter"]), math.ceil(2 * stage.bounds.imag)],
        "bends": bends,
        "bends_grow": bends_grow,
        "number_places": number_places,
    }
    if stage.sources:
        arrows = [
            arrow | {"via": position(route.control) if route.aside else None}
            for arrow, route in zip(outside["arrows"], found[len(inner) :], strict=True)
        ]
        routed["outside"] = outside | {"arrows": arrows}
    return routed


def _labels(names: Sequence[str]) -> tuple[list[str], dict[str, float]]:
    """Among many nodes, long names give way to numbers, and then those go too."""
    for most, (font, width) in _TEXT_SIZES:
        if len(names) <= most:
            labels = short_names(names, width, lines=2)
            return labels, node_look(labels, font)
    if len(names) > _MOST_NUMBERED:
        return [""] * len(names), {"width": 13, "height": 12, "font": 7, "tint": _TINT}
    fit = max(map(text_width, names)) <= _TAG_WIDTH
    labels = list(names) if fit else [str(k + 1) for k in range(len(names))]
    width = round(9.5 * max(map(text_width, labels)) + 9)
    return labels, {"width": width, "height": 18, "font": 9.5, "tint": _TINT}
