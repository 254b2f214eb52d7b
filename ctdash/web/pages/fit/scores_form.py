"""Items that are merged into a score, the ends of each scale, and items that are asked once a day."""

from collections.abc import Sequence
from typing import Any

from dash import html
from dash.development.base_component import Component

from ctdash.model import InputError
from ctdash.model.series import DailyRow, Ends, format_ends
from ctdash.readers.data import Column, DataChoices
from ctdash.readers.data.choices import as_ends, signed_item
from ctdash.readers.data.frames import quoted
from ctdash.readers.formats.table import one_line
from ctdash.web.components.widgets import button, check, field, folded, labelled, menu, message, paragraphs
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import choosing_data, columns_of, parts_of
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab

Items = dict[str, bool]  # By column, whether it is reversed.
_DAILY_ROWS = {"first": "the first", "last": "the last", "all": "every one"}


@action(errors_at="merge")
def add_score(tab: Tab, value: str) -> Tab:
    taken = {name.casefold() for name in (*_column_names(tab), *_scores(tab))}
    name = next(name for k in range(len(taken) + 1) if (name := f"Score {k + 1}").casefold() not in taken)
    return _with_items(tab, name, {value: False})


@action(errors_at="merge")
def add_score_item(tab: Tab, score: str, value: str) -> Tab:
    return _with_items(tab, score, {**_scores(tab).get(score, {}), value: False})


@action(errors_at="merge")
def reverse_score_item(tab: Tab, score: str, item: str, value: bool) -> Tab:
    items = _scores(tab).get(score, {})
    return _with_items(tab, score, {**items, item: value}) if item in items else tab


@action(errors_at="merge")
def remove_from_score(tab: Tab, score: str, item: str | None = None) -> Tab:
    """Without an item, the whole score goes."""
    items = _scores(tab).get(score, {})
    return _with_items(tab, score, {other: items[other] for other in items if item not in (None, other)})


@action(errors_at="merge")
def rename_score(tab: Tab, score: str, value: str) -> Tab:
    choices, name = tab.view.of(FitView).choices, one_line(value)
    if not name or name.casefold() in map(str.casefold, _column_names(tab)):
        raise InputError("A score needs a name that no column has. Type another.")

    def renamed(entries: Sequence[tuple[str, Any]]) -> list[tuple[str, Any]]:
        return [(name if old == score else old, entry) for old, entry in entries]

    variables = [name if old == score else old for old in choices.variables]
    return choosing_data(
        tab,
        variables=variables,
        merge=renamed(choices.merge),
        scales=renamed(choices.scales),
        daily=renamed(choices.daily),
    )


@action(errors_at="scales")
def set_scale(tab: Tab, value: str, name: str | None = None) -> Tab:
    """Without a name, of all variables. A blank goes back to the proposal."""
    choices = tab.view.of(FitView).choices
    names = _scaled_names(tab) if name is None else [name]
    scales = {other: ends for other, ends in choices.scales if other not in names}
    if value.strip():
        scales |= {other: as_ends(value, other) for other in names}
    return choosing_data(tab, scales=scales)


@action(errors_at="data")
def set_daily_row(tab: Tab, name: str, value: DailyRow) -> Tab:
    choices = tab.view.of(FitView).choices
    others = [entry for entry in choices.daily if choices.name_of(entry[0]) != name]
    return choosing_data(tab, daily=[*others, (name, value)])


def sections(tab: Tab, found: list[Column]) -> list[Component]:
    choices = tab.view.of(FitView).choices
    return [
        folded(
            "Merge items into a score",
            *_merge_editor(tab, found, choices),
            id="merge-choices",
            in_use=bool(choices.merge),
        ),
        folded("Ends of the scales", *_scale_editor(tab, choices), id="scale-choices"),
        *_daily_section(tab),
    ]


def _daily_section(tab: Tab) -> list[Component]:
    try:
        daily = {name: row for series in parts_of(tab) for name, row in series.daily}
    except InputError:
        return []  # The preview says why.
    if not daily:
        return []
    entries = [
        labelled(name, menu(f"When {name} is asked", _DAILY_ROWS, row, set_daily_row(name=name)))
        for name, row in daily.items()
    ]
    hint = paragraphs(["These stay the same all day. At which of a day’s reports are they asked?"], "caption")
    return [folded("Daily items", *hint, html.Div(entries, className="scales"), id="daily-choices")]


def _merge_editor(tab: Tab, found: list[Column], choices: DataChoices) -> list[Component]:
    taken = (*choices.time, choices.id)
    offered = [
        column.name for column in found if (column.numeric or column.worded) and column.name not in taken
    ]
    return [
        *paragraphs(["A score is the mean of its items. Reverse those that point the other way."], "caption"),
        message("merge"),
        *(_score_box(score, items, offered) for score, items in _scores(tab).items()),
        menu("New score from…", {name: name for name in offered}, None, add_score(), id="add-score"),
    ]


def _score_box(score: str, items: Items, offered: list[str]) -> Component:
    rest = {name: name for name in offered if name not in items}
    head = [
        field("Name of the score", score, rename_score(score=score)),
        menu("Add an item…", rest, None, add_score_item(score=score)),
        button("×", remove_from_score(score=score), "quiet", f"Remove {quoted(score)}"),
    ]
    rows = [
        [
            html.Span(item),
            check("reversed", is_reversed, reverse_score_item(score=score, item=item), showLabel=True),
            button("×", remove_from_score(score=score, item=item), "quiet", f"Take out {quoted(item)}"),
        ]
        for item, is_reversed in items.items()
    ]
    lines = [
        html.Div(cells, className="score-line", role="group", **{"aria-label": label})  # type: ignore[arg-type]
        for label, cells in zip((score, *items), (head, *rows), strict=True)
    ]
    return html.Div(lines, className="step score")


def _scale_editor(tab: Tab, choices: DataChoices) -> list[Component]:
    ends: dict[str, Ends | None] = dict(choices.scales)
    try:
        series = parts_of(tab)[0]
        ends |= [*zip(series.variables, series.scale_ends, strict=True), *series.item_ends]
    except InputError:
        pass  # The preview says why, and a stated scale can still be corrected.

    def entry(label: str, name: str | None) -> Component:
        text = format_ends(ends[name]) if name in ends else ""
        return labelled(
            label, field(f"Scale of {label}", text, set_scale(name=name), placeholder="such as 1 to 7")
        )

    names = _scaled_names(tab)
    entries = [entry(name, name) for name in names]
    if len(names) > 1:
        entries.insert(0, entry("all variables", None))
    hint = "The lowest and highest possible score, proposed from the data. Type “none” for what is no rating."
    return [*paragraphs([hint], "caption"), message("scales"), html.Div(entries, className="scales")]


def _column_names(tab: Tab) -> list[str]:
    file = tab.view.of(FitView).file
    return [column.name for column in columns_of(file)[0]] if file else []


def _scores(tab: Tab) -> dict[str, Items]:
    names = _column_names(tab)
    return {
        score: dict(signed_item(text, names) for text in items)
        for score, items in tab.view.of(FitView).choices.merge
    }


def merged_items(tab: Tab) -> list[str]:
    return [item for items in _scores(tab).values() for item in items]


def _scaled_names(tab: Tab) -> list[str]:
    return list(dict.fromkeys([*tab.view.of(FitView).choices.variables, *merged_items(tab)]))


def _with_items(tab: Tab, score: str, items: Items) -> Tab:
    """A new item is no longer fitted by itself, and a score without items goes."""
    choices = tab.view.of(FitView).choices
    scores = _scores(tab)
    gone = items.keys() - scores.get(score, {}) if items else {score}
    merge = {
        name: [f"−{item}" if is_reversed else item for item, is_reversed in parts.items()]
        for name, parts in {**scores, score: items}.items()
        if parts
    }
    return choosing_data(
        tab,
        merge=merge,
        variables=[name for name in choices.variables if name not in gone],
        scales=[entry for entry in choices.scales if items or entry[0] != score],
        daily=[entry for entry in choices.daily if items or entry[0] != score],
    )


ACTIONS = (
    add_score,
    add_score_item,
    reverse_score_item,
    remove_from_score,
    rename_score,
    set_scale,
    set_daily_row,
)
