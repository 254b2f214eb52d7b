"""Editing scenarios. Values are typed as scale scores where the model has them."""

from dataclasses import replace
from itertools import count
from math import inf
from typing import Any, Literal

from dash import html
from dash.development.base_component import Component

from ctdash.analysis.scenarios.schedule import as_scenario, from_latest, starts_from_latest
from ctdash.analysis.targets.levers import lever_step
from ctdash.model import InputError, Model
from ctdash.model.numbers import format_number, typed_number
from ctdash.model.scales import has_scores, origins_and_units, score_unit
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.time_units import parse_duration, unit_name
from ctdash.web.components.widgets import box, button, exact, field, labelled, menu, message, named, table
from ctdash.web.pages.intervene.view import InterveneView
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.tab import Tab

Kind = Literal["pulse", "press", "event", "condition"]
Setting = Literal["kind", "variable", "size", "start", "duration", "count", "every"]

_KINDS = {"pulse": "Push (pulse)", "press": "Hold (press)", "event": "Event", "condition": "Condition"}
_ADDERS = {"pulse": "+ Push", "press": "+ Hold", "event": "+ Event", "condition": "+ Condition"}
_LEVER_UNITS = " Events and conditions keep the units of their column, where 1 is yes and 0 is no."


@action(errors_at="scenario")
def add_scenario(tab: Tab) -> Tab:
    return with_new_scenario(tab, Scenario((Pulse(tab.model.variables[0], -1),)))


@action(errors_at="scenario")
def copy_scenario(tab: Tab) -> Tab:
    return with_new_scenario(tab, _open(tab))


@action(errors_at="scenario")
def remove_scenario(tab: Tab) -> Tab:
    return _replacing(tab)


@action(errors_at="scenario")
def edit_scenario(tab: Tab, value: int) -> Tab:
    return tab.changing(InterveneView, scenario=value)


@action(errors_at="scenario")
def name_scenario(tab: Tab, value: str) -> Tab:
    return _replacing(tab, replace(_open(tab), name=value))


@action(errors_at="scenario")
def add_step(tab: Tab, kind: Kind) -> Tab:
    """On a variable or a lever that the scenario leaves alone, or else after the last step."""
    scenario, names = _open(tab), _required_names(tab.model, kind)
    steps = scenario.interventions
    # The categories of one column take turns.
    columns = {each.name: each.column for each in tab.model.levers if each.kind == "condition"}
    busy = {
        name: max(
            (
                step.times[-1] + 1 if isinstance(step, Pulse) else step.end
                for step in steps
                if columns.get(step.variable, step.variable) == columns.get(name, name)
            ),
            default=0.0,
        )
        for name in names
    }
    used = {step.variable for step in steps}
    name = min(names, key=lambda name: (busy[name] == inf, busy[name] > 0, name in used))
    start = 0.0 if busy[name] == inf else busy[name]
    step = _new_step(tab.model, kind, name, start)
    return _replacing(tab, replace(scenario, interventions=(*steps, step)))


@action(errors_at="scenario")
def remove_step(tab: Tab, step: int) -> Tab:
    scenario = _open(tab)
    kept = tuple(other for k, other in enumerate(scenario.interventions) if k != step)
    return _replacing(tab, replace(scenario, interventions=kept))


@action(errors_at="scenario")
def set_step(tab: Tab, step: int, setting: Setting, value: str) -> Tab:
    scenario = _open(tab)
    steps = (
        _changed(tab.model, old, setting, value) if k == step else old
        for k, old in enumerate(scenario.interventions)
    )
    return _replacing(tab, replace(scenario, interventions=tuple(steps)))


@action(errors_at="scenario")
def set_present(tab: Tab, variable: int, value: str) -> Tab:
    model, scenario = tab.model, _open(tab)
    name = model.variables[model.index(variable)]
    present = {other: state for other, state in scenario.present if other != name}
    if value.strip():
        origin, unit = _scale(model, name)
        present[name] = (typed_number(value, f"The present value of {name}") - origin) / unit
    return _replacing(tab, replace(scenario, present=tuple(present.items())))


@action(errors_at="scenario")
def start_from_latest(tab: Tab, used: bool) -> Tab:
    scenario = _open(tab)
    return _replacing(tab, from_latest(tab.model, scenario) if used else replace(scenario, present=()))


def with_new_scenario(tab: Tab, scenario: Scenario) -> Tab:
    scenarios = tab.model.scenarios
    names = (scenario.name if number == 1 else f"{scenario.name} {number}" for number in count(1))
    name = next(name for name in names if all(name != other.name for other in scenarios))
    model = replace(tab.model, scenarios=(*scenarios, replace(scenario, name=name)))
    return tab.editing(model).changing(InterveneView, scenario=len(scenarios))


def open_position(tab: Tab) -> int:
    return min(tab.view.of(InterveneView).scenario, len(tab.model.scenarios) - 1)


def panel(tab: Tab) -> Component:
    model = tab.model
    new = button("+ New", add_scenario(), "" if model.scenarios else "primary", id="add-scenario")
    if not model.scenarios:
        head = html.Div([html.H2("Scenarios"), new], className="card-head")
        hint = "Push a variable once or repeatedly, or hold it for a while, and see what the others do."
        if model.levers:
            hint += " Events and conditions can be scheduled too."
        return box("editor", head, html.P(hint, className="hint"), message("scenario"), className="card")
    scenario = _open(tab)
    tools = [new, button("Copy", copy_scenario()), button("Delete", remove_scenario())]
    adders = [button(_ADDERS[kind], add_step(kind=kind), id=f"add-{kind}") for kind in _kinds(model)]
    units = "Values are differences from the usual level, which is 0."
    if has_scores(model):
        units = "Values are scale scores."
    if model.levers:
        units += _LEVER_UNITS
    return box(
        "editor",
        html.Div([html.H2("Scenario"), html.Div(tools, className="tools")], className="card-head"),
        field("Scenario name", scenario.name, name_scenario(), id="scenario-name"),
        *(_step_form(model, step, k) for k, step in enumerate(scenario.interventions)),
        message("scenario"),
        html.Div(adders, className="tools"),
        _present_form(model, scenario),
        html.P(units, className="caption"),
        className="card",
    )


def _step_form(model: Model, step: Pulse | Press, position: int) -> Component:
    def entry(setting: Setting, label: str, value: float | None, placeholder: str = "") -> Component:
        call = set_step(step=position, setting=setting)
        return field(
            label,
            exact(value, 4 if setting == "size" and has_scores(model) else 12),
            call,
            "number",
            id=f"step-{position}-{setting}",
            placeholder=placeholder,
        )

    def choice(setting: Setting, label: str, options: dict[str, str], value: str) -> Component:
        return menu(
            label, options, value, set_step(step=position, setting=setting), id=f"step-{position}-{setting}"
        )

    origin, unit = _scale(model, step.variable)
    time, lever, kind = unit_name(model.time_unit), model.input_named(step.variable), _kind_of(model, step)
    if isinstance(step, Pulse):
        counted_in = [f"{score_unit(model)}s"] if score_unit(model) and not lever else []
        size = labelled("size" if lever else "by", entry("size", "Size", step.size * unit), *counted_in)
        every = ["every", entry("every", "Time between repeats", step.every), time] if step.count > 1 else []
        length = labelled("times", entry("count", "Number of times", step.count), *every)
    else:
        size = labelled(
            "at",
            entry("size", "Level", origin + step.size * unit),
            *([f"now {format_number(origin, 2 + lever.numeric)}"] if lever else []),
        )
        length = labelled("for", entry("duration", "Duration", step.duration, "no end"), time)
    head = [
        choice("kind", "Kind", {each: _KINDS[each] for each in _kinds(model)}, kind),
        choice(
            "variable",
            _KINDS[kind] if lever else "Variable",
            {name: name for name in _names(model, kind)},
            step.variable,
        ),
        button("×", remove_step(step=position), "quiet", "Remove this step"),
    ]
    start = labelled("start", entry("start", "Start", step.start), f"{time} from now")
    return html.Div([html.Div(head, className="step-head"), size, start, length], className="step")


def _present_form(model: Model, scenario: Scenario) -> Component:
    present, (origins, units) = dict(scenario.present), origins_and_units(model)
    rows = [
        [
            named(name, k),
            field(
                f"Present value of {name}",
                exact(origins[k] + units[k] * present[name], 4 if model.latest is not None else 10)
                if name in present
                else "",
                set_present(variable=k),
                "number",
                placeholder=exact(origins[k], 3),
            ),
        ]
        for k, name in enumerate(model.variables)
    ]
    start = "the typed present state" if present else f"the {'latest' if model.levels_at else 'usual'} levels"
    tools = []
    if model.latest is not None:
        is_used = starts_from_latest(model, scenario)
        start, label = ("the latest reports", "Clear") if is_used else (start, "Use the latest reports")
        hint = "Where things stood at the last report, without its momentary part"
        use = button(
            label, start_from_latest(used=not is_used), title=None if is_used else hint, id="from-latest"
        )
        tools = [html.Div(use)]
    return html.Details(
        [html.Summary(f"Starts from {start}"), *tools, table(["", "Now"], rows, className="form")],
        id="present",
        disable_n_clicks=True,
    )


def _changed(model: Model, step: Pulse | Press, setting: Setting, value: str) -> Pulse | Press:
    typed: Any = value
    if setting == "kind":
        names = _required_names(model, value)
        if step.variable in names:
            return (Pulse if value in ("pulse", "event") else Press)(step.variable, step.size, step.start)
        return _new_step(model, value, names[0], step.start)
    if not hasattr(step, setting):
        raise InputError(f"This step has no {setting}.")
    if setting == "variable" and (lever := model.input_named(value)):
        typed = lever.name
        step = replace(step, size=lever_step(lever).size)
    elif setting == "variable":
        # A push stays as many points as it was; a hold stays as far from the usual level.
        typed = model.variables[model.index(value)]
        step = replace(step, size=step.size * _scale(model, step.variable)[1] / _scale(model, typed)[1])
    elif setting == "size":
        origin, unit = _scale(model, step.variable)
        size = typed_number(value, "The size")
        if isinstance(step, Press):
            size -= origin
        typed = size / unit
    elif setting == "count" and isinstance(step, Pulse):
        typed = typed_number(value, "The number of times")
        step = replace(step, every=step.every or 1.0)
    elif setting == "duration" and value.strip().lower() in ("", "no end"):
        typed = None
    else:
        typed = parse_duration(
            value, "The time between repeats" if setting == "every" else f"The {setting}", model.time_unit
        )
    return replace(step, **{setting: typed})


def _new_step(model: Model, kind: str, name: str, start: float) -> Pulse | Press:
    if lever := model.input_named(name):
        return replace(lever_step(lever), start=start)
    return (Pulse if kind == "pulse" else Press)(name, -1, start)


def _kind_of(model: Model, step: Pulse | Press) -> str:
    lever = model.input_named(step.variable)
    return lever.kind if lever else "pulse" if isinstance(step, Pulse) else "press"


def _kinds(model: Model) -> list[str]:
    return [kind for kind in _KINDS if _names(model, kind)]


def _names(model: Model, kind: str) -> list[str]:
    """What a step of this kind can act on."""
    if kind in ("pulse", "press"):
        return list(model.variables)
    return [each.name for each in model.levers if each.kind == kind]


def _required_names(model: Model, kind: str) -> list[str]:
    if names := _names(model, kind):
        return names
    raise InputError("This model has nothing of that kind. Name events and conditions when you fit it.")


def _scale(model: Model, variable: str) -> tuple[float, float]:
    if lever := model.input_named(variable):
        return (lever.latest if lever.kind == "condition" else 0.0), 1.0
    origins, units = origins_and_units(model)
    return float(origins[model.index(variable)]), float(units[model.index(variable)])


def _open(tab: Tab) -> Scenario:
    if not tab.model.scenarios:
        raise InputError("There is no scenario yet. Add one first.")
    return tab.model.scenarios[open_position(tab)]


def _replacing(tab: Tab, *replacement: Scenario) -> Tab:
    scenarios, position = list(tab.model.scenarios), open_position(tab)
    scenarios[position : position + 1] = [as_scenario(tab.model, each) for each in replacement]
    return tab.editing(replace(tab.model, scenarios=tuple(scenarios)))


ACTIONS = (
    add_scenario,
    copy_scenario,
    remove_scenario,
    edit_scenario,
    name_scenario,
    add_step,
    remove_step,
    set_step,
    set_present,
    start_from_latest,
)
