"""The Δt control: a slider over precomputed frames, a typed value, and the range."""

from dash.development.base_component import Component

from ctdash.model import InputError
from ctdash.model.time_units import format_duration, parse_duration, unit_name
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
    return tab.viewing(end=parse_range(value, "The end of the range", tab))


def parse_range(text: str, what: str, tab: Tab) -> float | None:
    """A typed length of time; blank follows the model's own time scales."""
    if not text.strip():
        return None
    end = parse_duration(text, what, tab.model.time_unit)
    if end < _SHORTEST_RANGE:
        raise InputError(f"{what} must be above 0. Leave it blank to follow the model.")
    return end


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
    return [format_duration(dt, tab.model.time_unit, 4) for dt in times.dts.tolist()]


ACTIONS = (set_dt, set_range)
