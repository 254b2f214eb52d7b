"""What was read: the rows used, the series and its intervals."""

import re

from dash import html
from dash.development.base_component import Component

from ctdash.figures.curves import MOST_VARIABLE_CURVES
from ctdash.figures.series import interval_histogram, series_figure
from ctdash.fitting.several import usable_parts
from ctdash.model import InputError
from ctdash.model.series import Series
from ctdash.readers.data import AmbiguousDatesError
from ctdash.readers.data.choices import DayPartsError, SeveralPersonsError, UnorderedAnswersError
from ctdash.readers.data.codes import DoubtfulCodesError
from ctdash.readers.data.frames import quoted
from ctdash.web.backend.cache import cached
from ctdash.web.backend.faults import for_page
from ctdash.web.components.widgets import button, card, chart, labelled, legend, paragraphs
from ctdash.web.pages.fit import odd_rows, words_form
from ctdash.web.pages.fit.data_form import (
    beeps_field,
    codes_field,
    dates_menu,
    day_part_fields,
    id_case_menu,
    row_order_button,
    set_data_choice,
    set_one_person,
    set_time_columns,
)
from ctdash.web.pages.fit.influences.form import is_picking, toggle_phase_start
from ctdash.web.pages.fit.model_form import set_split_column
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import groups_of, options_of, parts_of, without_inputs
from ctdash.web.protocol.tab import Tab
from ctdash.wording.series import intervals_sentence, parts_sentence, rows_sentence

_WELCOME = (
    "Open the export of a diary app, or panel data: one row for each report, with its time and its scores.",
    "ctdash fits the model at each row’s own interval, says how far you can trust it, and hands it to Explore and Intervene. "
    "The data stay on this computer, or on the server that runs ctdash.",
)


def cards(tab: Tab) -> list[Component]:
    if tab.view.of(FitView).file is None:
        return [
            card(
                "From reports to a model",
                None,
                html.P(_WELCOME[0], className="lead"),
                html.P(_WELCOME[1], className="hint"),
            )
        ]
    try:
        parts = _parts(tab)
    except AmbiguousDatesError:
        order = labelled("Dates", dates_menu(tab.view.of(FitView).choices, "ask-dates"))
        return [_question("These dates can be read with the day or the month first. Which is it?", order)]
    except UnorderedAnswersError as error:
        return [words_form.question(tab, error)]
    except DoubtfulCodesError as error:
        return [odd_rows.codes_question(error)]
    except SeveralPersonsError as error:
        return [_question(f"Does the column {quoted(error.column)} tell persons apart?", _whose(error))]
    except DayPartsError as error:
        fields = day_part_fields(tab.view.of(FitView).choices, error.parts)
        return [_question("At about what time was each of these reports made?", *fields)]
    except InputError as error:
        # The control that the message asks for, which is otherwise folded away.
        controls = {"--beep-hours": beeps_field, "--missing": codes_field, "--id-case": id_case_menu}
        asked = [
            control(tab.view.of(FitView).choices, f"ask{option[1:]}")
            for option, control in controls.items()
            if option in str(error)
        ]
        if "--row-order" in str(error):
            asked.append(row_order_button())
        if column := re.search("Split by “(.+?)”", str(error), re.IGNORECASE):
            buttons = [_split_button(column[1], "primary")]
            if "--period" in str(error):
                call = set_data_choice(name="period", value=column[1])
                buttons.append(button("Make it the period", call, id="ask-period"))
            asked.append(html.Div(buttons, className="tools answering"))
        problem = html.P(for_page(error), id="data-problem", className="caveat lead")
        return [card("The data cannot be used yet", None, problem, *asked)]
    series = parts[0]
    whose = f" of person {series.persons[0]}" if len(series.persons) > 1 else ""
    picking = is_picking(tab)
    counts_days = len(tab.view.of(FitView).choices.time) > 1
    figure = cached(series_figure, series, picking, counts_days)
    caption = "Each variable in its own lane, from its lowest to its highest score."
    if picking:
        caption = f"Click where a new phase begins. Click its line to remove it. {caption}"
    if len(series.variables) > MOST_VARIABLE_CURVES:
        caption += f" The first {MOST_VARIABLE_CURVES} are drawn."
    pictures = [
        card(
            f"The series{whose}",
            caption,
            chart("series", figure, "The series", on_select=toggle_phase_start() if picking else None),
            legend("legend", series.variables[:MOST_VARIABLE_CURVES]),
            className="medium",
        ),
        card(
            "Time between reports",
            intervals_sentence(series),
            chart("intervals", cached(interval_histogram, series), "Histogram of the intervals"),
            className="medium",
        ),
    ]
    if len(parts) > 1:
        rows_used = [f"{part.name}: {rows_sentence(part)}" for part in parts]
    else:
        rows_used = [rows_sentence(series)]
    used = card(
        "What was read",
        None,
        html.Div(
            [html.P(_understood(part, len(parts) > 1), className="lead") for part in parts], id="understood"
        ),
        html.Div(paragraphs(rows_used), id="rows-used"),
        html.Div(paragraphs(_who_is_compared(tab)), id="who-is-compared"),
        *paragraphs(list(dict.fromkeys(note for part in parts for note in part.other_notes)), "caption"),
        html.Div(_split_button(series.period, ""))
        if series.period and not tab.view.of(FitView).has_several_fits
        else None,
    )
    return [pictures[0], used, pictures[1]] if picking else [used, html.Div(pictures, className="columns")]


def needs_the_user(tab: Tab) -> bool:
    """Whether the cards ask a question, or wait for a click on the chart."""
    try:
        _parts(tab)
    except InputError:
        return True
    return is_picking(tab)


def _understood(series: Series, is_part: bool) -> str:
    return f"{series.name}: {series.summary}." if is_part else f"{series.summary}."


def _who_is_compared(tab: Tab) -> list[str]:
    """A split can use fewer persons than the file holds."""
    work = tab.view.of(FitView)
    if work.mode != "split" or not work.choices.id:
        return []
    try:
        parts = usable_parts(groups_of(tab), options_of(tab))
    except InputError:
        return []  # The form or the result says why.
    return [parts_sentence(list(parts.values()))]


def _question(text: str, *answers: Component) -> Component:
    return card("One question", None, html.P(text, id="data-problem", className="lead"), *answers)


def _whose(asked: SeveralPersonsError) -> Component:
    answers = [
        button(
            "Yes, it is the person", set_data_choice(name="id", value=asked.column), "primary", id="ask-id"
        ),
        button("No, all rows are one person’s", set_one_person(), id="ask-one-person"),
    ]
    if asked.time:
        call = set_time_columns(names=list(asked.time))
        answers.insert(1, button("No, it is part of the time", call, id="ask-time"))
    return html.Div(answers, className="tools answering")


def _split_button(column: str, look: str) -> Component:
    return button(f"Split by {column}", set_split_column(value=column), look, id="ask-split")


def _parts(tab: Tab) -> list[Series]:
    """A refusal of the events or the phases stands in the form, and the reports stay in view to mend it by."""
    try:
        return parts_of(tab)
    except InputError:
        return parts_of(without_inputs(tab))
