"""A model's network, with its values, a legend, and a key to the names that are too long for their nodes."""

import re
from dataclasses import replace
from string import ascii_uppercase
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyBboxPatch, Polygon

from ctdash.exports.drawing.marks import SAMPLES, Stroke, add_label, as_points
from ctdash.exports.drawing.picture import (
    LINE_HEIGHT,
    POINTS,
    SMALL_FONT,
    Picture,
    on_white,
    text_width,
    wrapped,
)
from ctdash.figures.geometry.box import Arrow, Boxed, frame_at, in_box
from ctdash.figures.network_style import (
    DASHES,
    DOUBTFUL_OPACITY,
    HALO_OPACITY,
    INPUT_OUTLINE,
    UNTESTED_OPACITY,
)
from ctdash.figures.networks import Network
from ctdash.figures.theme import HIGHLIGHT, MUTED, NEGATIVE, POSITIVE
from ctdash.model.numbers import format_decimals

_MOST_NUMBERS = 16
_SMALLEST_FONT = 9
_NARROW = 400
_GROWTH = 1.2  # Of all but the text, where there is room, so that more names fit whole.


def draw(network: Network, dt: float, width: float, height: float | None, lead: str, alone: bool) -> Picture:
    height = height or _height(network, width)
    frame = frame_at(network, dt)
    can_grow = alone and not network["numbers"] and width > _NARROW
    boxed = in_box(network, width, height, _GROWTH if can_grow else 1)
    arrows = boxed.arrows(frame)
    values = _value_spots(boxed, arrows)

    # Arrows may bow beyond the box, and a self-loop may have a value that the page does not show.
    heights = [0.0, height]
    for arrow in arrows:
        ys = boxed.on_sheet(arrow.curve).imag
        heights += [ys.min() - arrow.width, ys.max() + arrow.width]
    for spot in values.values():
        heights += [spot.imag - 0.8 * SMALL_FONT, spot.imag + 0.8 * SMALL_FONT]
    top, bottom = min(heights), max(heights)

    label = "A network"
    if not network["undirected"]:
        label += ": each arrow points from a cause to its outcome"
    picture = Picture(width, bottom - top, label)
    sheet = picture.add_sheet()
    sheet.set_ylim(bottom, top)
    for arrow in arrows:
        curve = boxed.on_sheet(arrow.curve)
        name = _name(arrow, network)
        if arrow.cell in network["marked"]:
            _halo(arrow.width + 2 * network["halo"]).draw(sheet, curve, f"halo-{name}")
        _stroke(arrow, network).draw(sheet, curve, name)
    backing = {"boxstyle": "round,pad=0.1", "facecolor": "white", "linewidth": 0}
    for arrow, spot in values.items():
        text = format_decimals(arrow.weight)
        add_label(sheet, [text], spot, SMALL_FONT, bbox=backing, gid=f"value-{_name(arrow, network)}")
    key = _draw_nodes(sheet, boxed)

    picture.add_note(*_sentences(network, frame, lead, alone))
    picture.add_note("; ".join(key))
    if alone:
        picture.add_legend(_legend(network, arrows, bool(values)), handler_map=SAMPLES)
    return picture


def _height(network: Network, width: float) -> float:
    is_one_row = all(abs(node["position"][1]) < 0.01 for node in network["nodes"])
    if is_one_row and "outside" not in network:
        return float(network["least"][1])
    if len(network["nodes"]) <= 4:
        return min(width, 420)
    return max(0.8 * width, 400)


def _name(arrow: Arrow, network: Network) -> str:
    """In the ids of an SVG file: "cause-outcome" by position, with an "i" before an outside influence's."""
    if arrow.cell is None:
        return f"i{arrow.cause - len(network['nodes'])}-{arrow.outcome}"
    return f"{arrow.cause}-{arrow.outcome}"


def _sentences(network: Network, frame: int, lead: str, alone: bool) -> list[str]:
    sentences = []
    if alone:
        sentences.append(lead)
    if alone and "outside" in network:
        sentences.append("Grey tags are outside influences, whose arrows have a scale of their own.")
    if "notes" in network:
        sentences.append(network["notes"]["texts"][network["notes"]["at"][frame]])
    else:
        sentences.append(network["note"])
    return sentences


def _stroke(arrow: Arrow, network: Network) -> Stroke:
    stroke = Stroke(POSITIVE, arrow.width) if arrow.weight > 0 else Stroke(NEGATIVE, arrow.width, DASHES)
    if network["untested"] and arrow.cell is not None:
        stroke = replace(stroke, head="open", opacity=UNTESTED_OPACITY)
    elif arrow.doubtful:
        stroke = replace(stroke, head="hollow", opacity=DOUBTFUL_OPACITY)
    return replace(stroke, head="none") if network["undirected"] else stroke


def _halo(width: float) -> Stroke:
    return Stroke(HIGHLIGHT, width, head="none", opacity=HALO_OPACITY)


def _value_spots(boxed: Boxed, arrows: list[Arrow]) -> dict[Arrow, complex]:
    """Where on the sheet the values stand. All arrows between variables have one, or none does."""
    valued = [arrow for arrow in arrows if arrow.cell is not None]
    if len(valued) > _MOST_NUMBERS:
        return {}
    sizes = {}
    for arrow in valued:
        size = complex(text_width(format_decimals(arrow.weight), SMALL_FONT) + 3, SMALL_FONT + 2)
        sizes[arrow] = size / boxed.zoom  # Text keeps its size, whatever the zoom.
    return {arrow: boxed.on_sheet(spot) for arrow, spot in boxed.number_spots(arrows, sizes).items()}


def _legend(network: Network, drawn: list[Arrow], has_numbers: bool) -> list[tuple[Any, str]]:
    """Only the marks that the picture has."""
    strokes = [_stroke(arrow, network) for arrow in drawn]
    plain, heads = Stroke(MUTED, 2, head="none"), {stroke.head for stroke in strokes}
    pale = replace(plain, head="none" if network["undirected"] else "hollow", opacity=DOUBTFUL_OPACITY)
    halo = "Through a mediator" if "lit" in network else "No direct effect lies behind it"
    entries = [
        (replace(plain, colour=POSITIVE), "Positive", any(arrow.weight > 0 for arrow in drawn)),
        (
            replace(plain, colour=NEGATIVE, pattern=DASHES),
            "Negative",
            any(arrow.weight < 0 for arrow in drawn),
        ),
        (pale, "Pale: could be zero", any(stroke.opacity == DOUBTFUL_OPACITY for stroke in strokes)),
        (replace(plain, head="open"), "Open head: certainty unknown", "open" in heads),
        (_halo(8), halo, any(arrow.cell in network["marked"] for arrow in drawn)),
    ]
    by_size = sorted(
        (arrow for arrow in drawn if arrow.cell is not None), key=lambda arrow: abs(arrow.weight)
    )
    ends = {format_decimals(abs(arrow.weight)): arrow.width for arrow in by_size[:1] + by_size[-1:]}
    entries += [
        (replace(plain, width=width), f"Size {text}", not has_numbers) for text, width in ends.items()
    ]
    return [(stroke, meaning) for stroke, meaning, is_used in entries if is_used]


def _draw_nodes(sheet: Axes, boxed: Boxed) -> list[str]:
    """Returns the key to the names that do not fit."""
    network = boxed.network
    key = []
    for k, (node, centre) in enumerate(zip(network["nodes"], boxed.stage.nodes, strict=True)):
        key.append(_draw_node(sheet, boxed, centre, str(k + 1), node, network["node"]))
    for k, source in enumerate(boxed.stage.sources):
        outside = network["outside"]
        centre = source - outside["node"]["width"] / 2
        key.append(_draw_node(sheet, boxed, centre, ascii_uppercase[k], outside["nodes"][k], outside["node"]))
    return [entry for entry in key if entry]


def _draw_node(
    sheet: Axes, boxed: Boxed, at: complex, number: str, node: dict[str, Any], look: dict[str, Any]
) -> str:
    """Returns its entry in the key, if its full name does not fit."""
    centre = boxed.on_sheet(at)
    size = boxed.zoom * complex(look["width"], look["height"])
    tip = boxed.zoom * look.get("tip", 0)
    half = size / 2
    tint = on_white(node["colour"], look["tint"])
    style = {"facecolor": tint, "edgecolor": node["colour"], "linewidth": 1.5 * POINTS, "zorder": 3}
    if "input" in node:
        corners = np.array([complex(x * half.real, y * half.imag) for x, y in INPUT_OUTLINE])
        patch: Any = Polygon(as_points(centre + corners), **style)
    elif tip:
        right_side = np.array([(half - tip).conjugate(), half.real, half - tip])
        patch = Polygon(as_points(centre + np.r_[right_side, -right_side]), **style)
    else:
        top_left = centre - half
        rounding = f"round,pad=0,rounding_size={min(7, size.imag / 4)}"
        patch = FancyBboxPatch((top_left.real, top_left.imag), size.real, size.imag, rounding, **style)
    sheet.add_artist(patch).set(gid=f"node-{number}", clip_on=False)

    name = node["name"]
    room = size - complex(tip + 4, 3)
    starts = [f"{number}: {name[:letters].rstrip()}…" for letters in (24, 18, 12, 8)]
    entry = f"{number}:\N{NO-BREAK SPACE}{name}"
    for text in (name, *starts):
        fitted = _fitted(text, room, look["font"])
        if fitted:
            lines, font = fitted
            add_label(sheet, lines, centre, font)
            return "" if text == name else entry
    add_label(sheet, [number], centre, look["font"])
    return entry


def _fitted(text: str, room: complex, font: float) -> tuple[list[str], float] | None:
    """The lines and font size at which text fits in a node. Words stay whole, in scripts that have spaces."""
    words = re.compile(r"[\u2e80-\uffff]|[^ _\-\u2e80-\uffff]+")
    smallest = min(font, _SMALLEST_FONT)
    for share in (1, 0.92, 0.84):
        size = max(share * font, smallest)
        lines = wrapped(text, room.real, size)
        has_whole_words = words.findall(" ".join(lines)) == words.findall(text)
        if has_whole_words and LINE_HEIGHT * size * len(lines) <= room.imag:
            return lines, size
    return None
