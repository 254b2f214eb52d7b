"""The Δt control: a slider over precomputed frames, a typed value, and the range."""

from dataclasses import replace

from dash.development.base_component import Component

from ctdash.analysis.rescaling import convert_time
from ctdash.model import InputError
from ctdash.model.edits import with_time_unit
from ctdash.model.time_units import SECONDS_IN, format_duration, format_durations, parse_duration, unit_name
from ctdash.web.components.widgets import Widget, exact
from ctdash.web.protocol.actions import action
from ctdash.web.protocol.frames import Frames, round_up
from ctdash.web.protocol.tab import Tab

_SHORTEST_RANGE = 1e-12


@action(errors_at="interval")
def set_dt(tab: Tab, value: str) -> Tab:
    dt = parse_duration(value, "Δt", tab.model.time_unit)
    end = tab.view.end
    return tab.viewing(dt=dt, end=end and max(end, round_up(dt)))


@action(errors_at="interval")
def set_range(tab: Tab, value: str) -> Tab:
    end = parse_range(value, "The end of the range", tab)
    return tab.viewing(end=end)


def parse_range(text: str, what: str, tab: Tab) -> float | None:
    """A typed length of time; blank follows the model's own time scales."""
    if not text.strip():
        return None
    end = parse_duration(text, what, tab.model.time_unit)
    if end < _SHORTEST_RANGE:
        raise InputError(f"{what} must be above 0. Leave it blank to follow the model.")
    return end


def converted(tab: Tab, unit: str) -> Tab:
    """The same process in another time unit. Every duration on the pages keeps its length."""
    old, model = tab.model.time_unit, convert_time(tab.whole_model(), unit)
    assert old and model.time_unit

    def moved(duration: float | None) -> float | None:
        return duration and duration * SECONDS_IN[old] / SECONDS_IN[model.time_unit or old]

    pages = {
        own.page: dict(own) | {name: moved(getattr(own, name)) for name in own.durations}
        for own in tab.view.pages()
    }
    revised = tab.revising(model).viewing(**pages, dt=moved(tab.view.dt), end=moved(tab.view.end))
    return revised.saying(
        f"Converted from {old} to {model.time_unit}. It is the same process, in other numbers."
    )


def relabelled(tab: Tab, unit: str) -> Tab:
    """The same numbers under another time unit, or under none."""
    before, model = tab.model, with_time_unit(tab.model, unit)
    if interval := model.lagged_interval:
        old, new = (f" at {format_duration(interval, each.time_unit)}." for each in (before, model))
        model = replace(model, origin=model.origin.replace(old, new))
    if model.time_unit:
        notice = f"Labelled as per {model.time_unit[:-1]}, with the same numbers. Choosing another unit converts them."
    else:
        notice = "The numbers have no time unit. Choose one to label them as they are."
    return tab.editing(model).saying(notice)


def panel(tab: Tab, times: Frames) -> Component:
    return Widget(
        "Interval",
        id="interval",
        end=times.end,
        step=times.step,
        unit=unit_name(tab.model.time_unit),
        chosenEnd=exact(tab.view.end),
        onDt=set_dt(),
        onRange=set_range(),
    )


def in_words(tab: Tab, times: Frames) -> list[str]:
    return list(format_durations(tuple(times.dts.tolist()), tab.model.time_unit, 4))


ACTIONS = (set_dt, set_range)
