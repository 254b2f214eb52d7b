"""Which columns are events, conditions or phases, the dates at which phases begin, and a schedule."""

from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from ctdash.model import InputError
from ctdash.model.numbers import counted, listed
from ctdash.readers.data import Column, DataChoices, read_schedule
from ctdash.web.backend.cache import load_part
from ctdash.web.components.widgets import button, check, field, folded, labelled, menu, message, upload
from ctdash.web.pages.fit.scores_form import merged_items
from ctdash.web.pages.fit.view import FitView
from ctdash.web.pages.fit.work import choosing_data, inputs_problem
from ctdash.web.protocol.actions import action, uploaded_part
from ctdash.web.protocol.tab import Tab

Role = Literal["events", "conditions"]

_ROLES: dict[Role, tuple[str, str, str]] = {
    "events": (
        "Events",
        "Something that happens, such as a walk.",
        "A blank cell means that it did not occur.",
    ),
    "conditions": (
        "Conditions",
        "Something that lasts, such as a dose.",
        "A blank cell means: as at the row before.",
    ),
}
_KINDS = {False: "as an amount", True: "as categories"}


@action(errors_at="inputs")
def add_input(tab: Tab, role: Role, value: str) -> Tab:
    changes = _freeing(tab, value)
    return choosing_data(tab, **changes | {role: (*changes[role], value)})


@action(errors_at="inputs")
def remove_input(tab: Tab, name: str) -> Tab:
    return choosing_data(tab, **_freeing(tab, name))


@action(errors_at="inputs")
def mark_input(tab: Tab, name: str, mark: Literal["assigned", "categorical"], value: bool) -> Tab:
    marked = _without(getattr(tab.view.of(FitView).choices, mark), name)
    if value:
        marked += (name,)
    return choosing_data(tab, **{mark: marked})


@action(errors_at="inputs")
def set_phases(tab: Tab, value: bool | str) -> Tab:
    """A column; True for dates, and False for no phases."""
    old = tab.view.of(FitView).choices.phase
    tab = choosing_data(tab, **_freeing(tab, old)) if old else tab
    changes = _freeing(tab, value) | {"phase": value} if isinstance(value, str) else {}
    return choosing_data(tab, **changes, phase_starts=()).changing(FitView, picking=value is True)


@action(errors_at="inputs")
def add_phase_start(tab: Tab, value: str) -> Tab:
    starts = tab.view.of(FitView).choices.phase_starts
    return _starting(tab, (*_without(starts, value.strip()), value.strip())) if value.strip() else tab


@action(errors_at="inputs")
def toggle_phase_start(tab: Tab, value: str) -> Tab:
    starts = tab.view.of(FitView).choices.phase_starts
    return _starting(tab, _without(starts, value) if value in starts else (*starts, value))


@action(errors_at="inputs")
def open_schedule(tab: Tab, filename: str) -> Tab:
    try:
        return choosing_data(tab, schedule=read_schedule(load_part(uploaded_part())))
    except InputError as error:
        raise InputError(f"{filename} cannot be used. {error}") from None


@action(errors_at="inputs")
def remove_schedule(tab: Tab) -> Tab:
    return choosing_data(tab, schedule=())


def is_picking(tab: Tab) -> bool:
    work = tab.view.of(FitView)
    return work.picking or bool(work.choices.phase_starts)


def section(tab: Tab, found: list[Column]) -> Component:
    choices = tab.view.of(FitView).choices
    taken = {*choices.time, choices.id, *choices.input_columns, *merged_items(tab)}
    columns = {column.name: column for column in found}
    # Text with too many different values, such as a remark, cannot be one.
    free = [each for each in found if each.name not in taken and (each.numeric or each.levels)]
    parts: list[Any] = []
    for role, (label, meaning, blank) in _ROLES.items():
        options = {each.name: each.name for each in free}
        adding = menu("Add a column", options, None, add_input(role=role), id=f"add-{role}")
        lines = [_line(columns.get(name) or Column(name, False), choices) for name in getattr(choices, role)]
        parts += [labelled(label, adding), *lines, html.P(blank if lines else meaning, className="caption")]
    problem = inputs_problem(tab)
    return html.Div(
        [
            folded(
                "Events, conditions and phases",
                *parts,
                *_phases(tab, free),
                *_schedule(choices),
                id="input-choices",
                in_use=choices.has_inputs,
            ),
            html.P(problem, id="inputs-problem", className="caveat", role="alert") if problem else None,
            message("inputs"),
        ],
        className="stack inputs-form",
    )


def _line(column: Column, choices: DataChoices) -> Component:
    name = column.name
    assigned = check(
        "assigned at random", name in choices.assigned, mark_input(name=name, mark="assigned"), showLabel=True
    )
    kind = menu(f"Use {name}", _KINDS, name in choices.categorical, mark_input(name=name, mark="categorical"))
    could_be_codes = column.numeric and (len(column.levels) > 2 or name in choices.categorical)
    return html.Div(
        [
            html.B(name),
            button("×", remove_input(name=name), "quiet", f"Remove {name}"),
            html.Div([kind if could_be_codes else None, assigned], className="tools"),
        ],
        className="step input-line",
    )


def _phases(tab: Tab, free: list[Column]) -> list[Any]:
    choices = tab.view.of(FitView).choices
    names = [*filter(None, [choices.phase]), *(each.name for each in free if len(each.levels) > 1)]
    # The two ways that are no column are not text, so that no column's name can stand for them.
    options: dict[Any, str] = {False: "none", True: "by dates"} | {name: f"by {name}" for name in names}
    choice = labelled(
        "Phases", menu("Phases", options, choices.phase or is_picking(tab), set_phases(), id="phases")
    )
    if not is_picking(tab):
        hint = (
            "A blank cell means: as at the row before."
            if choices.phase
            else "Such as before and during a treatment."
        )
        return [choice, html.P(hint, className="caption")]
    starts = [
        button(f"{start}  ×", toggle_phase_start(value=start), "clipped", f"Remove {start}")
        for start in choices.phase_starts
    ]
    typed = field(
        "Start of a phase", "", add_phase_start(), id="phase-start", placeholder="2024-12-31, or a time"
    )
    return [
        choice,
        labelled("One begins", typed),
        html.Div(starts, id="phase-starts", className="tools") if starts else None,
        html.P("Type when a new phase begins, or click on the chart of the reports.", className="caption"),
    ]


def _schedule(choices: DataChoices) -> list[Any]:
    if not choices.schedule:
        opener = upload("open-schedule", "Open a schedule…", open_schedule())
        hint = "The exercises of a planned experiment. They join the diary by their times."
        return [labelled("Schedule", opener), html.P(hint, className="caption")]
    exercises = list(dict.fromkeys(entry[1] for entry in choices.schedule))
    line = [
        html.B(f"Schedule: {listed(exercises)}"),
        html.Span(counted(len(choices.schedule), "time"), className="caption"),
        button("×", remove_schedule(), "quiet", "Remove the schedule", id="remove-schedule"),
    ]
    return [html.Div(line, id="diary-schedule", className="step chosen-line")]


def _starting(tab: Tab, starts: tuple[str, ...]) -> Tab:
    return choosing_data(tab, phase=None, phase_starts=tuple(sorted(starts))).changing(FitView, picking=True)


def _freeing(tab: Tab, name: str) -> dict[str, Any]:
    """The changes that leave a column without a role. A dose may have been proposed as a variable."""
    choices = tab.view.of(FitView).choices
    roles = ("variables", "predictors", "categorical", "events", "conditions", "assigned")
    return {role: _without(getattr(choices, role), name) for role in roles} | (
        {"phase": None} if choices.phase == name else {}
    )


def _without(names: tuple[str, ...], name: str) -> tuple[str, ...]:
    return tuple(other for other in names if other != name)


ACTIONS = (
    add_input,
    remove_input,
    mark_input,
    set_phases,
    add_phase_start,
    toggle_phase_start,
    open_schedule,
    remove_schedule,
)
