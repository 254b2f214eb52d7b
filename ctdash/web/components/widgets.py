"""The components in assets/widgets, and the few pieces of layout that every panel uses."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from ctdash.analysis.bands import Band
from ctdash.figures.charts import Figure, typed
from ctdash.figures.geometry.names import short_names
from ctdash.figures.network_style import STYLESHEET
from ctdash.figures.networks import MOST_NAMED_NODES, Network
from ctdash.figures.theme import variable_colour
from ctdash.model import Array
from ctdash.model.limits import MAX_UPLOAD_BYTES
from ctdash.model.numbers import format_cells, format_interval
from ctdash.results.rounding import number_cells
from ctdash.results.table import Table
from ctdash.web.backend.running import Running

Call = dict[str, Any]
Panels = dict[str, Component]

_NUMBER_AND_WORD = re.compile(r"\d [A-Za-z]")
_CHIP_WIDTH = 11.6  # Of a legend's names, in font sizes.


class Widget(Component):
    """A Dash component drawn by the function of the same name on `window.ctdash`."""

    _namespace = "ctdash"

    def __init__(self, kind: str, **props: Any) -> None:
        self._type, self._prop_names, self._valid_wildcard_attributes = kind, list(props), []
        vars(self).update(props)

    def to_plotly_json(self) -> dict[str, Any]:
        """As Dash's, without its search for wildcard props."""
        props = {name: getattr(self, name) for name in self._prop_names}
        return {"props": props, "type": self._type, "namespace": self._namespace}


class _Html(Widget):
    """One of Dash's `html`, without the checks that make those slow to build."""

    _namespace = "dash_html_components"


def keeping_units(children: Any) -> Any:
    """An element's children, in which no line will break between a number and the word after it."""
    if isinstance(children, list):
        return [keeping_units(child) for child in children]
    has_unit = isinstance(children, str) and _NUMBER_AND_WORD.search(children)
    return Widget("Text", text=children) if has_unit else children


def by_id(*panels: Component) -> Panels:
    """Panels are the components that are sent again when they change."""
    return {panel.id: panel for panel in panels}  # type: ignore[attr-defined]


def box(id: str, *children: Any, className: str = "") -> Component:
    return _Html("Div", children=list(children), id=id, className=className, disable_n_clicks=True)


def card(
    title: Any, caption: Any, *children: Any, tools: Sequence[Any] = (), className: str = ""
) -> Component:
    head = html.Div([html.H2(title), html.Div(list(tools), className="tools")], className="card-head")
    lead = [html.Div(caption, className="caption")] if caption is not None else []
    return html.Section([head, *lead, *children], className=f"card {className}")


def button(label: str, call: Call, className: str = "", title: str | None = None, **props: Any) -> Widget:
    return Widget("Button", label=label, action=call, className=className, title=title, **props)


def field(label: str, value: str, call: Call, className: str = "", **props: Any) -> Widget:
    """A text input that sends `value` on Enter, or when it loses the focus."""
    return Widget("Field", label=label, value=value, action=call, className=className, **props)


def menu(label: str, options: Mapping[Any, str], value: Any, call: Call, **props: Any) -> Widget:
    return Widget("Menu", label=label, options=list(options.items()), value=value, action=call, **props)


def switch(label: str, options: Mapping[Any, str], value: Any, call: Call, **props: Any) -> Widget:
    """A row of buttons of which one is on."""
    return Widget("Switch", label=label, options=list(options.items()), value=value, action=call, **props)


def check(label: str, value: bool, call: Call, **props: Any) -> Widget:
    return Widget("Check", label=label, value=value, action=call, **props)


def table(head: Sequence[str], rows: Sequence[Sequence[Any]], **props: Any) -> Widget:
    """Cells are text or widgets, and the first of a row is its heading."""
    return Widget("Table", head=list(head), rows=[list(row) for row in rows], **props)


def result_table(described: Table, most_rows: int | None = None, **props: Any) -> Widget:
    """The columns that people read, rounded as in every other output."""
    columns = described.shown()
    cells = [[cell.text for cell in column.cells[:most_rows]] for column in columns]
    return table([column.full_heading for column in columns], list(zip(*cells, strict=True)), **props)


def named(name: str, position: int) -> Widget:
    """A variable's name behind its colour."""
    return Widget("Name", name=name, colour=variable_colour(position))


def bars(values: Array, band: Band | None, variables: Iterable[int], texts: Iterable[str]) -> list[Widget]:
    """Cells on one scale that holds 0, each in the colour of its variable, with its interval as a whisker."""
    ends = np.array([values, band.lower, band.upper] if band else [values])
    low, high = ends.min(initial=0), ends.max(initial=0)
    zero, shares = (((each - low) / (high - low or 1)).round(3).tolist() for each in (np.zeros(()), ends.T))
    return [
        Widget(
            "Bar",
            zero=zero,
            value=share,
            interval=interval or None,
            colour=variable_colour(k),
            text=text,
        )
        for text, (share, *interval), k in zip(texts, shares, variables, strict=True)
    ]


def keys(looks: Mapping[str, str]) -> Component:
    """What each look of a line means."""
    return html.Div(
        [html.Span(text, className=f"key {look}") for look, text in looks.items()], className="legend"
    )


def folded(summary: str, *children: Any, id: str, in_use: bool = False) -> Component:
    if in_use:
        summary += " (in use)"
    body = html.Div(list(children), className="stack")
    return html.Details([html.Summary(summary), body], id=id, disable_n_clicks=True)


def progress(job: Running, cancel: Call) -> Widget:
    queue = f"Waiting for the server: number {job.place} in the queue." if job.place else None
    return Widget("Progress", share=round(job.share, 2), queue=queue, onCancel=cancel)


def paragraphs(texts: Sequence[str], className: str = "") -> list[Component]:
    return [html.P(text, className=className) for text in texts if text]


def upload(id: str, label: str, call: Call, **props: Any) -> Widget:
    """A button that sends a file as a part, with its `filename`."""
    return Widget("Upload", id=id, label=label, action=call, limit=MAX_UPLOAD_BYTES, **props)


def labelled(label: str, *controls: Any) -> Component:
    return html.Div([html.Span(label), *controls], className="labelled")


def message(at: str) -> Widget:
    """Where the errors of actions with this `errors_at` appear."""
    return Widget("Message", at=at)


def at_dt(dts: Array, entries: Sequence[str] | Array, **props: Any) -> Widget:
    """The text or number that belongs to the slider's Δt, looked up in the browser."""
    return Widget(
        "AtDt", dts=typed(dts), entries=entries if isinstance(entries, list) else typed(entries), **props
    )


def chart(
    id: str,
    figure: Figure,
    label: str,
    cursor: bool = False,
    on_select: Call | None = None,
    selection: Sequence[int] = (),
    frames: dict[str, Any] | None = None,
) -> Widget:
    """A grid or a heatmap outlines its `selection`. With `frames`, a heatmap follows the slider."""
    return Widget(
        "Chart",
        id=id,
        figure=figure,
        label=label,
        cursor=cursor,
        onSelect=on_select,
        selection=list(selection),
        frames=frames,
    )


def network(
    id: str,
    drawn: Network,
    label: str,
    on_select: Call | None = None,
    on_move: Call | None = None,
    on_input: Call | None = None,
) -> Widget:
    return Widget(
        "Network",
        id=id,
        network=drawn,
        label=label,
        stylesheet=STYLESHEET,
        onSelect=on_select,
        onMove=on_move,
        onInput=on_input,
    )


def legend(
    id: str, names: Sequence[str], selected: Sequence[int] = (), on_select: Call | None = None
) -> Widget:
    if len(names) > MOST_NAMED_NODES:
        shortened = short_names(names, _CHIP_WIDTH - 1.6)  # The number needs room too.
        labels = [f"{number} {short}" for number, short in enumerate(shortened, 1)]
    else:
        labels = list(short_names(names, _CHIP_WIDTH))
    entries = [[labels[k], variable_colour(k), name] for k, name in enumerate(names)]
    return Widget("Legend", id=id, entries=entries, selected=list(selected), onSelect=on_select)


def node_key(id: str, names: Sequence[str]) -> Widget | None:
    """For a network whose nodes are too small for their names."""
    return legend(id, names) if len(names) > MOST_NAMED_NODES else None


def exact(value: float | None, digits: int = 12) -> str:
    """A number for an input: all its digits, and no needless ones."""
    return "" if value is None else f"{value + 0.0:.{digits}g}"


def grid(
    id: str,
    names: Sequence[str],
    values: Array,
    selection: Sequence[int] = (),
    intervals: Band | None = None,
    **actions: Any,
) -> Widget:
    """The drift matrix: columns are "from", rows are "to". Without actions, it is read-only."""
    if intervals and not actions:
        rows = [number_cells(row, intervals[outcome]) for outcome, row in enumerate(values)]
        texts = [[cell.value for cell in row] for row in rows]
    else:
        texts = format_cells(values.tolist())
    return Widget(
        "Grid",
        id=id,
        names=list(names),
        colours=[variable_colour(k) for k in range(len(names))],
        values=values.tolist(),
        texts=texts,
        scale=float(np.abs(values).max()) or 1.0,
        selection=list(selection),
        intervals=intervals and _interval_texts(intervals),
        **actions,
    )


def _interval_texts(cells: Band) -> list[list[str]]:
    rows = np.stack([cells.lower, cells.upper], axis=-1).tolist()
    return [["fixed" if low == high else format_interval(low, high) for low, high in row] for row in rows]
