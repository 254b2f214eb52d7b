"""Colours that read on both a light and a dark page."""

POSITIVE = "#dd6b20"
NEGATIVE = "#2f86d6"
NEUTRAL = "#85919d"
HIGHLIGHT = "#e9c400"
INK = "#1c2733"
MUTED = "#566372"
GRID_LINE = "rgba(133,145,157,0.18)"
FONT = "system-ui, -apple-system, Segoe UI, Roboto, Helvetica, Arial, sans-serif"

_VARIABLES = (
    "#0f9d8a", "#9467d8", "#d9a000", "#dc4f7f", "#4f9fe8", "#7aa52b",
    "#c9673a", "#6878a8", "#d36fd0", "#22b8cf", "#9b7d55", "#e5484d",
)  # fmt: skip


def variable_colour(position: int) -> str:
    return _VARIABLES[position % len(_VARIABLES)]


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
