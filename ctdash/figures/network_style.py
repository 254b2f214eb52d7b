"""How networks look, and their Cytoscape stylesheet. The page replaces each var(--name) with its light or dark colour."""

from typing import Any

from ctdash.figures.geometry.stage import LOOP_SWEEP
from ctdash.figures.theme import FONT, HIGHLIGHT, NEGATIVE, POSITIVE

DASHES = (7, 4)
BORDER = 2
INPUT_OUTLINE = ((-1, -1), (0.78, -1), (1, 0), (0.78, 1), (-1, 1))  # A tag that points at the variables.
HALO_OPACITY = 0.38
DOUBTFUL_OPACITY = 0.4
UNTESTED_OPACITY = 0.76
NUMBER_BACKING = 0.9

_RULES: dict[str, dict[str, Any]] = {
    "node": {
        "shape": "data(shape)",
        "width": "data(width)",
        "height": "data(height)",
        "label": "data(label)",
        "font-size": "data(font)",
        "font-family": FONT,
        "color": "var(--ink)",
        "text-wrap": "wrap",
        "text-valign": "center",
        "background-color": "data(fill)",
        "border-color": "data(colour)",
        "border-width": BORDER,
        "overlay-opacity": 0,
    },
    "node[?tip]": {"shape": "polygon", "shape-polygon-points": "data(outline)"},
    "node[?outside]": {
        "shape-polygon-points": [end for corner in INPUT_OUTLINE for end in corner],
        "text-margin-x": -2,
    },
    "node[?selected]": {"border-width": 4},
    "edge": {
        "curve-style": "bezier",
        "width": "data(width)",
        "line-color": POSITIVE,
        "target-arrow-color": POSITIVE,
        "target-arrow-shape": "triangle",
        "arrow-scale": 1.05,
        "font-size": 11,
        "font-family": FONT,
        "color": "var(--ink)",
        "text-background-color": "var(--card)",
        "text-background-opacity": NUMBER_BACKING,
        "text-background-padding": 2,  # So that the line is not read as a minus sign.
        "text-events": "yes",
        "overlay-opacity": 0,
    },
    "edge:simple": {"source-label": "data(label)", "source-text-offset": "data(offset)"},
    "edge[?bow]": {
        "curve-style": "unbundled-bezier",
        "control-point-distances": "data(bow)",
        "control-point-weights": "data(along)",
        "edge-distances": "node-position",
    },
    "edge[?outside]": {"source-endpoint": "50% 0%", "arrow-scale": 0.9},
    "edge:loop": {
        "label": "data(label)",
        "loop-direction": "data(direction)",
        "loop-sweep": f"{LOOP_SWEEP}deg",
        "text-margin-y": "data(lift)",
        "control-point-step-size": "data(reach)",
    },
    "edge[weight < 0]": {
        "line-color": NEGATIVE,
        "target-arrow-color": NEGATIVE,
        "line-style": "dashed",
        "line-dash-pattern": DASHES,
    },
    "edge[?doubtful]": {
        "line-opacity": DOUBTFUL_OPACITY,
        "target-arrow-fill": "hollow",
        "font-style": "italic",
        "color": "var(--muted)",
    },
    "edge[?untested]": {
        "line-opacity": UNTESTED_OPACITY,
        "target-arrow-shape": "chevron",
        "arrow-scale": 1.3,
    },
    "edge[?undirected]": {"target-arrow-shape": "none"},
    "edge[?marked]": {
        "underlay-color": HIGHLIGHT,
        "underlay-opacity": HALO_OPACITY,
        "underlay-padding": "data(halo)",
    },
    "edge[?faded]": {"opacity": 0.28, "underlay-opacity": 0},
    "edge[?faded][?marked]": {"underlay-opacity": 0.14},
    "edge[?selected]": {"z-index": 2, "font-weight": "bold", "font-size": 13, "arrow-scale": 1.3},
}

STYLESHEET = [{"selector": selector, "style": style} for selector, style in _RULES.items()]
