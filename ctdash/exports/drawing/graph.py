"""A causal network, with a key. A point is x + iy, and y points down."""

from typing import Any

import numpy as np
from matplotlib.patches import Circle

from ctdash.exports.drawing.marks import SAMPLES, Stroke, add_label
from ctdash.exports.drawing.picture import Picture
from ctdash.exports.writing import xml_text
from ctdash.figures.graph import FONT_SIZE, LINK_WIDTH, LOOKS, NO_MODULE
from ctdash.figures.network_style import DASHES
from ctdash.figures.theme import MUTED

_MARGIN = complex(64, 56)
_STROKES = {
    "supported": Stroke(MUTED, LINK_WIDTH),
    "heuristic": Stroke(MUTED, LINK_WIDTH, DASHES, "hollow"),
    "undirected": Stroke(MUTED, LINK_WIDTH, (1.5, 3), "none"),
}


def draw(graph: dict[str, Any], least_width: float, lead: str) -> Picture:
    """`graph` is what `figures.graph.graph` gives, with an optional `note`. It takes the room that it needs."""
    nodes, links, half = graph["nodes"], graph["links"], complex(*graph["reach"])
    width, height = max(2 * (half + _MARGIN).real, least_width), 2 * (half + _MARGIN).imag
    centres = [
        complex(width / 2 + x * half.real, height / 2 + y * half.imag)
        for x, y in (node["position"] for node in nodes)
    ]
    picture = Picture(width, height, "A causal network: each arrow points from a cause to its effect")
    sheet, pairs = picture.add_sheet(), {(source, target) for source, target, _ in links}
    for source, target, look in links:
        along = centres[target] - centres[source]
        along /= abs(along) or 1
        aside = 4j * along if (target, source) in pairs else 0
        start = centres[source] + aside + along * nodes[source]["size"] / 2
        tip = centres[target] + aside - along * (nodes[target]["size"] / 2 + 1.5)
        _STROKES[look].draw(sheet, np.linspace(start, tip, int(abs(tip - start)) + 2), f"{source}-{target}")
    backing = {"boxstyle": "round,pad=0.05", "facecolor": "white", "alpha": 0.8, "linewidth": 0}
    for k, (node, centre) in enumerate(zip(nodes, centres, strict=True)):
        look = {"facecolor": node["colour"], "gid": f"node-{k + 1}", "zorder": 3}
        sheet.add_artist(Circle((centre.real, centre.imag), node["size"] / 2, **look))
        beside = complex(node["label_x"], node["label_y"])
        add_label(sheet, xml_text(node["label"]).split("\n"), centre + beside, FONT_SIZE, bbox=backing)
    has_modules = any(node["colour"] != NO_MODULE for node in nodes)
    colours = "Colours are modules; grey nodes are in none." if has_modules else ""
    picture.add_note(lead, graph.get("note", ""), "Larger nodes have more links.", colours)
    used = {look for *_, look in links}
    # Plain arrows alone need no key, and may have been given rather than learned.
    key = [(_STROKES[look], LOOKS[look]) for look in LOOKS if look in used and used != {"supported"}]
    picture.add_legend(key, handler_map=SAMPLES)
    return picture
