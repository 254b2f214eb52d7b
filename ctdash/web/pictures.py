"""A chart or network of the page, drawn again as SVG."""

from collections.abc import Iterator
from typing import Any

from ctdash.exports.svg_chart import chart_svg
from ctdash.exports.svg_network import network_svg
from ctdash.model import InputError
from ctdash.web.widgets import Panels


def picture_svg(panels: Panels, id: str, dt: float) -> str:
    for widget in _descendants(list(panels.values())):
        if getattr(widget, "id", None) == id and hasattr(widget, "figure"):
            return chart_svg(widget.figure, note=widget.figure["layout"].get("meta", {}).get("note", ""))
        if getattr(widget, "id", None) == id and hasattr(widget, "network"):
            return network_svg(widget.network, dt)
    raise InputError("That picture is no longer on the page.")


def _descendants(children: Any) -> Iterator[Any]:
    for child in children if isinstance(children, list) else [children]:
        yield child
        yield from _descendants(getattr(child, "children", []))
