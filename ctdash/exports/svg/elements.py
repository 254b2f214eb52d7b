"""The parts that static charts and networks share. ElementTree does the escaping."""

import unicodedata
from collections.abc import Sequence
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from ctdash.figures.network_style import DASHES
from ctdash.figures.theme import INK

DASHED = " ".join(map(str, DASHES))
# Drawing programs do not know the page's system fonts, and these three have the same widths.
_FONT = "Helvetica, Arial, Liberation Sans, sans-serif"


def drawing(label: str) -> Element:
    root = Element("svg", {"xmlns": "http://www.w3.org/2000/svg", "role": "img", "aria-label": label})
    root.attrib.update({"font-family": _FONT, "font-size": "11", "fill": INK})
    add(root, "rect", width="100%", height="100%", fill="white")
    return root


def finished(root: Element, width: float, height: float) -> str:
    root.attrib.update(width=f"{width:g}", height=f"{height:g}", viewBox=f"0 0 {width:g} {height:g}")
    return ElementTree.tostring(root, encoding="unicode")


def add(parent: Element, tag: str, text: str | None = None, **attributes: Any) -> Element:
    """`stroke_width` becomes `stroke-width` and `class_` becomes `class`. None leaves an attribute out."""
    written = {
        name.rstrip("_").replace("_", "-"): f"{value:.5g}" if isinstance(value, float) else str(value)
        for name, value in attributes.items()
        if value is not None
    }
    element = ElementTree.SubElement(parent, tag, written)
    element.text = text
    return element


def paint(kind: str, colour: str) -> dict[str, str]:
    """A "fill" or "stroke". SVG 1.1 has no rgba(), and drawing programs paint it black."""
    if not colour.startswith("rgba("):
        return {kind: colour}
    channels, alpha = colour.removeprefix("rgba(").removesuffix(")").rsplit(",", 1)
    return {kind: f"rgb({channels})", f"{kind}_opacity": alpha.strip()}


def as_points(points: Sequence[complex] | np.ndarray) -> str:
    """A point is x + iy."""
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)


def text_width(text: str, size: float = 11) -> float:
    """An estimate, since only the viewer knows the font."""
    return size * sum(map(_letter_width, text))


def wrapped(text: str, width: float, size: float = 11) -> list[str]:
    """Lines of at most `width` pixels, broken after a space, hyphen or underscore where there is one."""
    lines, line = [], ""
    for letter in text:
        if line and letter != " " and text_width(line + letter, size) > width:
            cut = max(map(line.rfind, " -_")) + 1 or len(line)
            lines.append(line[:cut].rstrip())
            line = line[cut:]
        line += letter
    return [*lines, line] if line else lines


def add_lines(
    parent: Element, lines: Sequence[str], x: float, y: float, size: float = 11, **style: Any
) -> None:
    """`y` is the baseline of the first line."""
    for number, line in enumerate(lines):
        add(parent, "text", line, x=x, y=y + 1.15 * size * number, font_size=size, **style)


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in "WF" or letter in "MWm→…":
        return 1.0
    return 0.3 if letter in " .,:;'()fijlrt" else 0.72 if letter.isupper() or letter == "w" else 0.57
