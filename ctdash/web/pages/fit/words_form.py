"""What the variables are called, and the order of answers that are words."""

from collections.abc import Sequence

from dash import html
from dash.development.base_component import Component

from ctdash.readers.data import Column, as_reports
from ctdash.readers.data.choices import UnorderedAnswersError
from ctdash.readers.data.frames import quoted
from ctdash.readers.data.shaping.answers import TIE, untied
from ctdash.readers.data.variables import select
from ctdash.web.components.widgets import button, card, field, folded, labelled, message, paragraphs
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import choosing_data, frame_of
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab


@action(errors_at="names")
def rename_column(tab: Tab, column: str, value: str) -> Tab:
    """A blank goes back to the column's own name."""
    work = tab.view.of(FitView)
    names = {**dict(work.choices.rename), column: value.strip() or column}
    tab = choosing_data(tab, rename={old: new for old, new in names.items() if old != new})
    if work.file:  # A name that is taken is refused beside its field.
        select(as_reports(frame_of(work.file)), tab.view.of(FitView).choices)
    return tab


@action(errors_at="data")
def draft_answers(tab: Tab, order: list[str]) -> Tab:
    return tab.changing(FitView, answers=tuple(order))


@action(errors_at="data")
def confirm_answers(tab: Tab, order: list[str]) -> Tab:
    """It takes the place of an order of only some of these answers."""
    others = (
        other for other in tab.view.of(FitView).choices.answers if not {*untied(other)} <= {*untied(order)}
    )
    return choosing_data(tab, answers=(*others, tuple(order)))


@action(errors_at="data")
def reorder_answers(tab: Tab, order: list[str]) -> Tab:
    others = tuple(other for other in tab.view.of(FitView).choices.answers if list(other) != order)
    return choosing_data(tab.changing(FitView, answers=tuple(order)), answers=others)


def question(tab: Tab, asked: UnorderedAnswersError) -> Component:
    draft = tab.view.of(FitView).answers
    order = list(draft if set(untied(draft)) == set(untied(asked.order)) else asked.order)
    lines = [
        html.Li([html.Span(text), _tie_button(order, k), *_movers(order, k)]) for k, text in enumerate(order)
    ]
    lead = f"The answers to {quoted(asked.column)} are words. Is this their order, from lowest to highest?"
    tools = [
        button("This order is right", confirm_answers(order=order), "primary", id="confirm-answers"),
        button("Reverse it", draft_answers(order=order[::-1]), id="reverse-answers"),
    ]
    return card(
        "One question",
        None,
        html.P(lead, id="data-problem", className="lead"),
        html.Ol(lines, id="answers"),
        *paragraphs(
            [
                "Each counts as its number, in every variable with these answers. “=” gives an answer the number of the one above."
            ],
            "caption",
        ),
        html.Div(tools, className="tools answering"),
    )


def sections(tab: Tab, found: list[Column]) -> list[Component]:
    choices = tab.view.of(FitView).choices
    headers = {column.name: column.header for column in found}
    names = [
        labelled(
            headers.get(name) or name,
            field(f"Name of {name}", choices.name_of(name), rename_column(column=name)),
        )
        for name in choices.variables
        if name not in dict(choices.merge)
    ]
    orders = [
        labelled(" < ".join(order), button("Change", reorder_answers(order=list(order))))
        for order in choices.answers
    ]
    folds = [
        folded(
            "Names of the variables", message("names"), html.Div(names, className="scales"), id="name-choices"
        )
    ]
    if orders:
        folds.append(folded("Answers in words", html.Div(orders, className="scales"), id="answer-choices"))
    return folds


def _tie_button(order: Sequence[str], k: int) -> Component:
    if len(answers := untied([order[k]])) > 1:
        apart = [*order[:k], *answers, *order[k + 1 :]]
        return button("≠", draft_answers(order=apart), "quiet", f"Score {quoted(order[k])} apart")
    if k == 0 or len(order) == 2:
        return html.Span()
    tied = [*order[: k - 1], order[k - 1] + TIE + order[k], *order[k + 1 :]]
    if untied(tied) != untied(order):  # Answers with their own numbers cannot be tied.
        return html.Span()
    return button("=", draft_answers(order=tied), "quiet", f"Score {quoted(order[k])} as the one above")


def _movers(order: Sequence[str], k: int) -> list[Component]:
    def swapped(other: int) -> list[str]:
        return [order[{k: other, other: k}.get(place, place)] for place in range(len(order))]

    return [
        button(arrow, draft_answers(order=swapped(other)), "quiet", f"Move {quoted(order[k])} {way}")
        if 0 <= other < len(order)
        else html.Span()
        for arrow, way, other in (("↑", "up", k - 1), ("↓", "down", k + 1))
    ]


ACTIONS = (rename_column, draft_answers, confirm_answers, reorder_answers)
