"""A network as a static SVG, drawn without a browser. A point is x + iy, and y points down."""

import re
from dataclasses import dataclass
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from ctdash.exports.svg.elements import (
    add,
    add_lines,
    as_points,
    drawing,
    finished,
    text_width,
    untyped,
    wrapped,
)
from ctdash.figures.networks import Network
from ctdash.figures.theme import HIGHLIGHT, MUTED, NEGATIVE, POSITIVE
from ctdash.model.numbers import format_number

_LOOP_ROOM = 46
_HEXAGON_TIP = 0.3  # Of the node's height.
_ALONG = np.linspace(0, 1, 400)


@dataclass(frozen=True)
class _Layout:
    centres: np.ndarray
    middle: complex
    width: float
    height: float
    tip: float

    def covers(self, node: int, points: np.ndarray, margin: float) -> np.ndarray:
        x, y = np.abs((points - self.centres[node]).real), np.abs((points - self.centres[node]).imag)
        return (y < self.height / 2 + margin) & (x < self.width / 2 + margin - 2 * self.tip * y / self.height)


def network_svg(network: Network, dt: float = 0.0, width: int = 520, height: int = 420) -> str:
    """The frame nearest `dt`. The note, and a key to names too long for their nodes, add to `height`."""
    layout = _layout(network, width, height)
    directed = not network.get("undirected")
    root = drawing("A network" + ": each arrow points from a cause to its outcome" * directed)
    arrows, numbers = add(root, "g"), add(root, "g", text_anchor="middle")
    p = len(network["nodes"])
    for cell, weight, doubtful in _frame(network, dt):
        outcome, cause = divmod(cell, p)
        curve = _loop(layout, cause) if cause == outcome else _arc(layout, cause, outcome)
        curve = curve[~layout.covers(cause, curve, 0) & ~layout.covers(outcome, curve, 2.5)]
        if len(curve) < 2:  # One node was dragged over the other.
            continue
        thickness = 1 + (network["widest"] - 1) * abs(weight) / network["scale"]
        _draw_arrow(arrows, curve, weight, thickness, doubtful, cell in network["marked"], directed)
        if network["numbers"]:
            _draw_number(numbers, weight, _number_place(layout, curve, cause, outcome))
    key = [
        _draw_node(root, layout, k, node, network["node"]["font"]) for k, node in enumerate(network["nodes"])
    ]
    below = wrapped("; ".join(filter(None, key)), width - 16) + wrapped(network["note"], width - 16)
    add_lines(root, below, 8, height + 12, fill=MUTED)
    return finished(root, width, height + (13 * len(below) + 5 if below else 0))


def _frame(network: Network, dt: float) -> list[tuple[int, float, bool]]:
    dts = untyped(network["dts"])
    nearest = np.abs(dts - dt).argmin()
    cells, values = untyped(network["cells"]), untyped(network["values"])
    doubtful = untyped(network.get("doubtful") or np.zeros(len(cells))) > 0
    columns = (column.reshape(len(dts), -1)[nearest].tolist() for column in (cells, values, doubtful))
    return [arrow for arrow in zip(*columns, strict=True) if arrow[1]]


def _layout(network: Network, width: float, height: float) -> _Layout:
    node = network["node"]
    x, y = np.array([each["position"] for each in network["nodes"]]).T
    across = min(width / 2 - node["width"] / 2 - 6, 0.62 * height)
    down = height / 2 - node["height"] / 2 - (_LOOP_ROOM if network["loops"] else 4)
    middle = complex(width / 2, height / 2)
    # A dragged node may lie beyond ±1.
    centres = middle + across * x / max(1, *np.abs(x)) + 1j * down * y / max(1, *np.abs(y))
    tip = _HEXAGON_TIP * node["height"] if node["shape"] == "hexagon" else 0
    return _Layout(centres, middle, node["width"], node["height"], tip)


def _arc(layout: _Layout, cause: int, outcome: int) -> np.ndarray:
    """Opposite arrows bow apart. Among many nodes they bow inwards too, so that none runs behind a third."""
    start, end = layout.centres[[cause, outcome]]
    sideways = 1j * (end - start) / (abs(end - start) or 1)
    inwards = ((layout.middle - start) * sideways.conjugate()).real
    bow = 12 + 0.75 * inwards if len(layout.centres) > 6 else 26
    return start + _ALONG * (end - start) + 2 * _ALONG * (1 - _ALONG) * bow * sideways


def _outwards(layout: _Layout, node: int) -> complex:
    return 1j if layout.centres[node].imag > layout.middle.imag + 1 else -1j


def _loop(layout: _Layout, node: int) -> np.ndarray:
    circle = 11 - 17 * np.exp(2j * np.pi * _ALONG)
    return layout.centres[node] + _outwards(layout, node) * (layout.height / 2 + circle)


def _number_place(layout: _Layout, curve: np.ndarray, cause: int, outcome: int) -> complex:
    """Near the cause, because numbers at the middle collide where arrows cross."""
    if cause == outcome:
        return curve[len(curve) // 2] + 11 * _outwards(layout, cause)
    return curve[int(0.27 * len(curve))]


def _draw_arrow(
    parent: Element,
    curve: np.ndarray,
    weight: float,
    thickness: float,
    doubtful: bool,
    marked: bool,
    directed: bool,
) -> None:
    colour, tip = POSITIVE if weight > 0 else NEGATIVE, curve[-1]
    long_enough = np.flatnonzero(np.abs(curve - tip) >= (7 + 1.1 * thickness) * directed)
    neck = long_enough[-1] if len(long_enough) else 0
    wing = 0.55j * (tip - curve[neck])
    shaft = as_points(curve[np.linspace(0, neck, 24).astype(int)])
    if marked:
        halo = {"stroke": HIGHLIGHT, "stroke_width": thickness + 6, "opacity": 0.38}
        add(
            parent, "polyline", None, points=as_points([*curve[::8], tip]), fill="none", class_="halo", **halo
        )
    arrow = add(parent, "g", class_="arrow", stroke=colour, opacity=0.45 if doubtful else None)
    add(
        arrow,
        "polyline",
        points=shaft,
        fill="none",
        stroke_width=thickness,
        stroke_dasharray="7 4" if weight < 0 else None,
    )
    if directed:
        head = as_points([tip, curve[neck] + wing, curve[neck] - wing])
        add(arrow, "polygon", points=head, fill="white" if doubtful else colour, stroke_width=1.3)


def _draw_number(parent: Element, weight: float, at: complex) -> None:
    text = format_number(weight, 3 if abs(weight) >= 1 else 2)
    width = text_width(text) + 3
    add(
        parent,
        "rect",
        x=at.real - width / 2,
        y=at.imag - 6,
        width=width,
        height=12,
        rx=3,
        fill="white",
        opacity=0.9,
    )
    add(parent, "text", text, x=at.real, y=at.imag + 4)


def _draw_node(root: Element, layout: _Layout, k: int, node: dict[str, Any], font: float) -> str:
    """Returns its entry in the key, if its full name does not fit."""
    group = add(root, "g", class_="node", text_anchor="middle")
    centre, half = layout.centres[k], complex(layout.width, layout.height) / 2
    corner, colour = half - layout.tip, node["colour"]
    for style in (
        {"fill": "white"},
        {"fill": colour, "fill_opacity": 0.16, "stroke": colour, "stroke_width": 1.6},
    ):
        if layout.tip:
            side = np.array([corner.conjugate(), half.real, corner])
            add(group, "polygon", None, points=as_points(centre + np.r_[side, -side]), **style)
        else:
            box = {
                "x": (centre - half).real,
                "y": (centre - half).imag,
                "width": layout.width,
                "height": layout.height,
            }
            add(group, "rect", None, rx=min(7, layout.height / 4), **box, **style)
    whole = _fitted(node["name"], layout, font)
    lines, size = (
        whole or _fitted(f"{k + 1}: {node['name'][:12].rstrip()}…", layout, font) or ([str(k + 1)], font)
    )
    add_lines(group, lines, centre.real, centre.imag + size * (0.35 - 0.575 * (len(lines) - 1)), size)
    return "" if whole else f"{k + 1}: {node['name']}"


def _fitted(text: str, layout: _Layout, font: float) -> tuple[list[str], float] | None:
    """The lines and font size at which text fits in a node, with its words whole."""
    sizes = (font, 0.92 * font, 0.84 * font)
    tries = [(wrapped(text, layout.width - layout.tip - 6, size), size) for size in sizes]
    fits = [(lines, size) for lines, size in tries if 1.15 * size * len(lines) <= layout.height - 4]
    words = re.findall(r"[^ _-]+", text)
    return next((fit for fit in fits if re.findall(r"[^ _-]+", " ".join(fit[0])) == words), None)
