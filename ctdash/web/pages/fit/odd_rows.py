"""Repeated answers, stray dates and mistyped scores, each with the choice to leave it out; and doubtful codes."""

from dash import html
from dash.development.base_component import Component

from ctdash.model import InputError
from ctdash.model.series import MOST_ODD_NAMED, Odd
from ctdash.readers.data.codes import DoubtfulCodesError
from ctdash.web.components.widgets import button, card, check, paragraphs
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import choosing_data, parts_of
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab
from ctdash.wording.series import odd_sentence


@action()
def leave_odd_row_out(tab: Tab, row: str, value: bool) -> Tab:
    kept = tab.view.of(FitView).choices.keep_odd
    if isinstance(kept, bool):
        kept = tuple(str(odd.row) for odd in _odd(tab)) if kept else ()
    others = tuple(other for other in kept if other != row)
    return choosing_data(tab, keep_odd=others if value else (*others, row))


@action()
def keep_odd_rows(tab: Tab, keep: bool) -> Tab:
    return choosing_data(tab, keep_odd=keep)


@action(errors_at="data")
def add_missing_codes(tab: Tab, codes: list[str]) -> Tab:
    return choosing_data(tab, missing=(*tab.view.of(FitView).choices.missing, *codes))


def codes_question(asked: DoubtfulCodesError) -> Component:
    are_several = len(asked.findings) > 1
    lead = "Do these numbers stand" if are_several else "Does this number stand"
    tools = [
        button(
            "Yes, no answer was given",
            add_missing_codes(codes=list(asked.codes)),
            "primary",
            id="codes-missing",
        ),
        button(
            "No, use as scores" if are_several else "No, use it as a score",
            add_missing_codes(codes=["NA"]),
            id="codes-real",
        ),
    ]
    return card(
        "One question",
        None,
        html.P(f"{lead} for a missing answer?", id="data-problem", className="lead"),
        *paragraphs(asked.findings),
        html.Div(tools, className="tools answering"),
    )


def cards(tab: Tab) -> list[Component]:
    try:
        found = _odd(tab)
    except InputError:
        return []  # The preview says why.
    if not found:
        return []
    lines = [
        html.Li(
            [
                html.Span(odd.finding),
                check("Leave it out", not odd.kept, leave_odd_row_out(row=str(odd.row)), showLabel=True),
            ]
        )
        for odd in found[:MOST_ODD_NAMED]
    ]
    tools = [button("Leave all out", keep_odd_rows(keep=False)), button("Keep all", keep_odd_rows(keep=True))]
    n_more = len(found) - len(lines)
    more = [f"And {n_more:,} more."] if n_more else []
    return [
        card(
            "Check these rows" if len(lines) > 1 else "Check this row",
            odd_sentence(found),
            html.Ul(lines, id="odd-rows"),
            *paragraphs(more, "caption"),
            tools=tools if len(lines) > 1 else (),
            className="odd-rows",
        )
    ]


def _odd(tab: Tab) -> list[Odd]:
    return list(dict.fromkeys(odd for series in parts_of(tab) for odd in series.odd))


ACTIONS = (leave_odd_row_out, keep_odd_rows, add_missing_codes)
