"""A grid of small charts, placed by their axes' domains. Its annotations name the columns and the rows."""

from typing import Any

from ctdash.exports.drawing.picture import LINE_HEIGHT, POINTS, SMALL_FONT, Picture
from ctdash.exports.drawing.scales import TICK_ROOM, Labels, draw_shape, scale_of, set_up
from ctdash.exports.drawing.traces import as_text, draw_trace
from ctdash.figures.charts import Figure

_LINE, _EDGE = LINE_HEIGHT * SMALL_FONT, 4


def draw(figure: Figure, width: float, lead: str) -> Picture:
    layout, traces = figure["layout"], figure["data"]
    xs, ys = (
        {name: scale_of(layout, traces, name, 0) for name in names}
        for names in ([key.replace("axis", "") for key in layout if key.startswith(f"{k}axis")] for k in "xy")
    )
    columns, rows, (causes, outcomes), below = (
        [as_text(each["text"]) for each in layout["annotations"] if each.get("name") == name]
        for name in ("column", "row", "heading", None)
    )
    row_height = min(max(0.55 * width / len(ys), 44), 130)
    row_labels = Labels.wrapping(rows, max(0.18 * width, 84)).at_most(row_height)
    left = max(row_labels.width, Labels([[outcomes]]).width) + 3 * _EDGE
    wide = width - left - Labels([ys["y"].texts]).width - TICK_ROOM - _EDGE
    column_labels, footer = Labels.side_by_side(columns, wide / len(xs), 90), Labels.wrapping(below, wide)
    top, tall = column_labels.height + _LINE + 3 * _EDGE, row_height * len(ys)
    picture = Picture(width, top + tall + TICK_ROOM + _LINE + footer.height + 2 * _EDGE, " ".join(below))
    for row, (y_name, y) in enumerate(ys.items()):
        for column, (x_name, x) in enumerate(xs.items()):
            (start, end), (low, high) = x.layout["domain"], y.layout["domain"]
            axes = picture.add_box(
                left + wide * start, top + tall * (1 - high), wide * (end - start), tall * (high - low)
            )
            x_labels = Labels.wrapping(x.texts if row == len(ys) - 1 else [], width)
            y_labels = Labels.wrapping(y.texts if column == len(xs) - 1 else [], width)
            own = [trace for trace in traces if (trace["xaxis"], trace["yaxis"]) == (x_name, y_name)]
            set_up(axes, x, y, x_labels, y_labels, is_bare=not own)
            axes.set_frame_on(True)
            axes.spines[:].set(visible=True, color="#c3c9d0")
            for shape in (each for each in layout.get("shapes", ()) if own and each["xref"] == x_name):
                draw_shape(axes, shape)
            for trace in own:
                draw_trace(axes, trace)
    sheet = picture.add_sheet()

    def write(text: str, x: float, y: float, **look: Any) -> None:
        sheet.text(x, y, text, {"size": POINTS * SMALL_FONT, "ha": "center", "va": "bottom", **look})

    for text, x in zip(column_labels.texts, xs.values(), strict=True):
        write(
            text,
            left + wide * sum(x.layout["domain"]) / 2,
            top - _EDGE,
            rotation=90 * column_labels.is_turned,
        )
    for text, y in zip(row_labels.texts, ys.values(), strict=True):
        write(text, left - _EDGE, top + tall * (1 - sum(y.layout["domain"]) / 2), ha="right", va="center")
    write(causes, left + wide / 2, _EDGE, va="top", weight="bold")
    write(outcomes, left - _EDGE, top - _EDGE, ha="right", weight="bold")
    write("\n".join(footer.texts), left + wide / 2, top + tall + TICK_ROOM + _LINE + _EDGE, va="top")
    picture.add_note(lead, layout["meta"]["note"])
    return picture
