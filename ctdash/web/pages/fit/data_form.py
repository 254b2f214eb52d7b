"""Which file, columns and rows are fitted."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any, Literal
from zoneinfo import available_timezones

from dash import html
from dash.development.base_component import Component

from ctdash.examples import EXAMPLE_DATA_NAME, example_data
from ctdash.model import InputError
from ctdash.model.numbers import listed
from ctdash.model.time_units import SECONDS_IN, parse_duration
from ctdash.readers.data import Column, DataChoices, propose
from ctdash.readers.data.proposal import all_items, named_unit
from ctdash.readers.data.times.within_day import time_of_day
from ctdash.web.backend.cache import digest, keep_part
from ctdash.web.components.widgets import (
    Widget,
    button,
    card,
    check,
    exact,
    field,
    folded,
    labelled,
    menu,
    message,
    paragraphs,
    upload,
)
from ctdash.web.pages.fit import odd_rows, scores_form, words_form
from ctdash.web.pages.fit.influences import form as influences
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import choosing, choosing_data, columns_of, frame_of, without_fit
from ctdash.web.protocol.actions import action, uploaded_part
from ctdash.web.protocol.tab import Tab
from ctdash.web.protocol.view import DataFile

TextChoice = Literal["id", "dates", "time_unit", "since", "until", "where", "period", "time_zone", "id_case"]

_DATES = {"": "tell from the dates", "day-first": "day first (31/12)", "month-first": "month first (12/31)"}
ID_CASES = {"": "ask, if there are any", "same": "are the same person", "different": "are different persons"}
_OF_ONE_FILE = {
    "since": "date range",
    "until": "date range",
    "where": "row filter",
    "keep": "row filter",
    "keep_odd": "kept odd rows",
    "id_case": "answer about ids",
    "one_person": "answer about persons",
    "day_parts": "times of the parts of the day",
    "dates": "order of day and month",
    "time_zone": "time zone",
    "answers": "order of answers",
}
_ROW_ORDER = " rows"  # No column's name starts with a space.
_REGIONS = ("Africa", "America", "Asia", "Atlantic", "Australia", "Europe", "Indian", "Pacific")


@action(errors_at="data")
def open_data(tab: Tab, filename: str) -> Tab:
    return _opening(tab, DataFile(part=uploaded_part(), name=filename or "Pasted data"))


@action(errors_at="data")
def open_example_data(tab: Tab) -> Tab:
    return _opening(tab, DataFile(part=keep_part(example_data()), name=EXAMPLE_DATA_NAME))


@action(errors_at="data")
def set_data_sheet(tab: Tab, value: str) -> Tab:
    file = tab.view.of(FitView).file
    return tab if file is None else _opening(tab, file.model_copy(update={"sheet": value}))


@action(errors_at="data")
def set_time_column(tab: Tab, position: Literal[0, 1, 2], value: str) -> Tab:
    if value == _ROW_ORDER:
        return _with_time(tab, (), row_order=True)
    time = [*tab.view.of(FitView).choices.time, "", "", ""][:3]
    time[position] = value
    return _with_time(tab, tuple(dict.fromkeys(filter(None, time))))


@action(errors_at="data")
def set_data_choice(tab: Tab, name: TextChoice, value: str) -> Tab:
    return choosing_data(
        tab, **{name: value if value.strip() else None}, **({"keep": ()} if name == "where" else {})
    )


@action(errors_at="data")
def set_time_columns(tab: Tab, names: list[str]) -> Tab:
    return _with_time(tab, tuple(names))


@action(errors_at="data")
def set_one_person(tab: Tab) -> Tab:
    return choosing_data(tab, one_person=True)


@action(errors_at="data")
def set_day_part(tab: Tab, part: str, value: str) -> Tab:
    if value.strip():
        time_of_day(value.strip(), part)  # A slip is named at once, and the question stays.
    hours = dict(tab.view.of(FitView).choices.day_parts) | {part: value.strip()}
    return choosing_data(tab, day_parts={name: hour for name, hour in hours.items() if hour})


@action(errors_at="data")
def set_beep_hours(tab: Tab, value: str) -> Tab:
    return choosing_data(
        tab, beep_hours=parse_duration(value, "The time between beeps", "hours") if value.strip() else None
    )


@action(errors_at="data")
def set_missing_codes(tab: Tab, value: str) -> Tab:
    return choosing_data(tab, missing=typed_codes(value))


@action(errors_at="data")
def tick_data_choice(tab: Tab, name: Literal["variables", "keep"], item: str, value: bool) -> Tab:
    others = tuple(other for other in getattr(tab.view.of(FitView).choices, name) if other != item)
    return choosing_data(tab, **{name: (*others, item) if value else others})


@action(errors_at="data")
def tick_all_variables(tab: Tab, ticked: bool) -> Tab:
    """Merged scores stay, and their items are not added beside them."""
    file, choices = tab.view.of(FitView).file, tab.view.of(FitView).choices
    if file is None or not ticked:
        return choosing_data(tab, variables=())
    taken = {*scores_form.merged_items(tab), *choices.input_columns}
    items = [name for name in all_items(frame_of(file), choices) if name not in taken]
    return choosing_data(tab, variables=tuple(dict.fromkeys([*choices.variables, *items])))


def cards(tab: Tab) -> list[Component]:
    file = tab.view.of(FitView).file
    choices = tab.view.of(FitView).choices
    tools = [
        upload("open-data", "Open data…", open_data(), className="" if file else "primary"),
        button("Example", open_example_data(), id="example-data"),
    ]
    if file is None:
        return [
            card(
                "Data",
                "CSV, Excel, SPSS, Stata or R. Drop the file anywhere on this page.",
                message("data"),
                tools=tools,
            )
        ]
    try:
        found, sheets = columns_of(file)
    except InputError as error:
        return [card("Data", str(error), message("data"), tools=tools)]
    sheet = menu(
        "Table",
        sheets,
        frame_of(file).attrs.get("sheet") or "",
        set_data_sheet(),
        id="data-sheet",
    )
    return [
        card(
            "Data",
            None,
            message("data"),
            html.Div(file.name, className="caption"),
            labelled("Table", sheet) if len(sheets) > 1 else None,
            *_column_choices(found, choices),
            *words_form.sections(tab, found),
            *scores_form.sections(tab, found),
            influences.section(tab, found),
            folded(
                "Dates, beeps and missing values", *_reading_choices(found, choices), id="reading-choices"
            ),
            folded(
                "Use only some rows",
                *_row_choices(found, choices),
                id="row-choices",
                in_use=bool(choices.since or choices.until or choices.keep),
            ),
            tools=tools,
        )
    ]


def dates_menu(choices: DataChoices, id: str) -> Component:
    return menu("Dates", _DATES, choices.dates or "", set_data_choice(name="dates"), id=id)


def row_order_button() -> Component:
    call = set_time_column(position=0, value=_ROW_ORDER)
    return html.Div(button("Count the rows as equal steps", call, id="ask-row-order"))


def id_case_menu(choices: DataChoices, id: str) -> Component:
    call = set_data_choice(name="id_case")
    return labelled("P1 and p1", menu("Ids like P1 and p1", ID_CASES, choices.id_case or "", call, id=id))


def typed_codes(text: str) -> tuple[str, ...]:
    return tuple(code.strip() for code in text.replace(";", ",").split(",") if code.strip())


def beeps_field(choices: DataChoices, id: str) -> Component:
    beeps = field("Hours between beeps", exact(choices.beep_hours), set_beep_hours(), "number", id=id)
    return labelled("Beeps every", beeps, "hours (for day and beep numbers)")


def day_part_fields(choices: DataChoices, parts: Iterable[str]) -> list[Component]:
    hours = dict(choices.day_parts)
    return [
        labelled(
            part,
            field(f"Time of {part}", hours.get(part, ""), set_day_part(part=part), placeholder="hour:minute"),
        )
        for part in parts
    ]


def codes_field(choices: DataChoices, id: str) -> Component:
    codes = field(
        "Missing codes", ", ".join(choices.missing), set_missing_codes(), id=id, placeholder="such as 0, -1"
    )
    return labelled("Missing codes", codes)


def _with_time(tab: Tab, time: tuple[str, ...], row_order: bool = False) -> Tab:
    """A unit that came from the name of the last time column goes with it."""
    choices = tab.view.of(FitView).choices
    unit = None if choices.time_unit == named_unit(choices.time) else choices.time_unit
    return choosing_data(tab, time=time, time_unit=unit, row_order=row_order)


def _column_choices(found: list[Column], choices: DataChoices) -> list[Component | None]:
    names = {column.name: column.name for column in found}
    first, second, third = [*choices.time, "", "", ""][:3]
    constant = [column.name for column in found if column.numeric and len(column.levels) == 1]
    items = [
        check(
            column.name,
            column.name in choices.variables,
            tick_data_choice(name="variables", item=column.name),
            showLabel=True,
        )
        for column in found
        if column.name in choices.variables
        or (
            (column.numeric or column.worded)
            and column.name not in (*choices.time, choices.id, *choices.input_columns)
        )
    ]
    controls: list[Component | None] = [
        labelled(
            "Time",
            menu(
                "Time column",
                {"": "choose…", **names, _ROW_ORDER: "row order"},
                _ROW_ORDER if choices.row_order else first,
                set_time_column(position=0),
                id="time-column",
            ),
            "with",
            menu(
                "Second time column",
                {"": "nothing else", **names},
                second,
                set_time_column(position=1),
                id="time-column-2",
            ),
        ),
        labelled(
            "Minutes",
            menu(
                "Minute column", {"": "none", **names}, third, set_time_column(position=2), id="time-column-3"
            ),
        )
        if third
        else None,
        labelled(
            "Person",
            menu(
                "Person column",
                {"": "one person", **names},
                choices.id or "",
                set_data_choice(name="id"),
                id="id-column",
            ),
        ),
        labelled(
            "Variables",
            html.Span(f"{len(choices.variables)} chosen", id="variable-count", disable_n_clicks=True),
            button(
                "All",
                tick_all_variables(ticked=True),
                title="Every column that looks like an item",
                id="all-variables",
            ),
            button("None", tick_all_variables(ticked=False), id="no-variables"),
        ),
        html.B(
            ", ".join(map(choices.name_of, choices.variables)) or "none yet",
            id="chosen-variables",
            disable_n_clicks=True,
        ),
        Widget("Checks", id="variables", label="Variables", checks=items),
    ]
    if constant:
        controls += paragraphs([f"Cannot be fitted, because they never vary: {listed(constant)}."], "caption")
    return controls


@cache
def _zones() -> dict[str, str]:
    zones = sorted(zone for zone in available_timezones() if zone.startswith(_REGIONS))
    return {"": "as in the file"} | {zone: zone.replace("_", " ") for zone in zones}


def _reading_choices(found: list[Column], choices: DataChoices) -> list[Component]:
    units = {"": "hours, if timestamps"} | {unit: unit for unit in SECONDS_IN}
    periods = {"": "tell from the data"} | {each.name: each.name for each in found if len(each.levels) > 1}
    zone = choices.time_zone or ""
    period = choices.period or ""
    controls = [
        labelled("Dates", dates_menu(choices, "dates")),
        labelled(
            "Time unit",
            menu(
                "Time unit of the data",
                units,
                choices.time_unit or "",
                set_data_choice(name="time_unit"),
                id="data-unit",
            ),
        ),
        labelled(
            "Time zone", menu("Time zone", _zones(), zone, set_data_choice(name="time_zone"), id="time-zone")
        ),
        beeps_field(choices, "beep-hours"),
        *day_part_fields(choices, dict(choices.day_parts)),
        labelled(
            "Period",
            menu("Period column", periods, period, set_data_choice(name="period"), id="period"),
        ),
    ]
    if choices.id_case:
        controls.append(id_case_menu(choices, "id-case"))
    return [*controls, codes_field(choices, "missing")]


def _row_choices(found: list[Column], choices: DataChoices) -> list[Any]:
    levels = {column.name: column.levels for column in found if len(column.levels) > 1}
    ends = [
        labelled(
            label,
            field(
                label,
                getattr(choices, name) or "",
                set_data_choice(name=name),
                id=f"rows-{name}",
                placeholder="2024-12-31, or a time",
            ),
        )
        for name, label in (("since", "From"), ("until", "Up to"))
    ]
    where = menu(
        "Only rows by",
        {"": "any row"} | {name: name for name in levels},
        choices.where or "",
        set_data_choice(name="where"),
        id="where",
    )
    values = [
        check(level, level in choices.keep, tick_data_choice(name="keep", item=level), showLabel=True)
        for level in levels.get(choices.where or "", ())
    ]
    return [
        *ends,
        labelled("Where", where),
        Widget("Checks", id="keep", label="Values to keep", checks=values) if values else None,
    ]


def _opening(tab: Tab, file: DataFile) -> Tab:
    """A file with the same columns keeps the choices about columns. It may be another patient's, so no others.

    “Refit as before” brings those back.
    """
    work = tab.view.of(FitView)
    if work.file and (work.file.part, work.file.sheet) == (file.part, file.sheet):
        return choosing(tab, file=file, section="data")
    columns = digest(repr(tuple(column.name for column in columns_of(file)[0])).encode())
    lost = ["fit"] if work.fitted else []
    fresh = ["picking", "followed", "afresh", "baseline", "pair", "person"]
    fresh += ["better", "confirmed", "horizon", "new_goal"]
    if tab.reference is not None:
        lost.append("reference in Compare")
        tab = tab.without_reference()
    if work.columns == columns:
        choices = replace(work.choices.without_inputs(), **_defaults(DataChoices(), _OF_ONE_FILE))
        lost += [words for name, words in _OF_ONE_FILE.items() if getattr(work.choices, name)]
        if work.choices.has_inputs:
            lost.append("events, conditions or phases")
        if work.options.zeros:
            lost.append("effects fixed at zero")
        tab = choosing(tab, choices=choices, options=replace(work.options, zeros=()))
    else:
        fresh += ["mode", "split", "effect"]
        if work.file:
            lost.append("choices")
        options = replace(work.options, zeros=(), origin=None, traits=None, start=None)
        tab = choosing(tab, choices=propose(frame_of(file)), options=options)
    tab = choosing(
        without_fit(tab), **_defaults(FitView(), fresh), file=file, columns=columns, section="data"
    )
    if not lost:
        return tab
    return tab.saying(
        f"This file starts without the last one’s {listed(list(dict.fromkeys(lost)), len(lost))}."
    )


def _defaults(blank: DataChoices | FitView, names: Iterable[str]) -> dict[str, Any]:
    return {name: getattr(blank, name) for name in names}


ACTIONS = (
    open_data,
    open_example_data,
    set_data_sheet,
    set_time_column,
    set_data_choice,
    set_time_columns,
    set_one_person,
    set_day_part,
    set_beep_hours,
    set_missing_codes,
    tick_data_choice,
    tick_all_variables,
    *scores_form.ACTIONS,
    *words_form.ACTIONS,
    *influences.ACTIONS,
    *odd_rows.ACTIONS,
)
