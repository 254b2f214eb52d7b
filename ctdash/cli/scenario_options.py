"""A scenario as command-line options."""

import argparse

from ctdash.cli.options import setting_from
from ctdash.model import InputError, Model
from ctdash.model.numbers import parse_number
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.time_units import parse_duration


def add_scenario_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the scenario (each repeats; VALUE is a deviation from equilibrium)")
    for option, metavar, meaning in (
        (
            "--pulse",
            "NAME=VALUE[@START][xCOUNT/EVERY]",
            "add VALUE; Stress=-1@2x3/24 does so at 2, 26 and 50",
        ),
        ("--press", "NAME=VALUE[@START][:DURATION]", "hold at VALUE; Stress=-1@2:6 does so from 2 to 8"),
        ("--present", "NAME=VALUE", "start from VALUE (default: 0)"),
    ):
        group.add_argument(option, metavar=metavar, action="append", default=[], help=meaning)


def scenario_from(model: Model, arguments: argparse.Namespace) -> Scenario:
    present = [setting_from(model, text, "--present") for text in arguments.present]
    if len(dict(present)) < len(present):
        raise InputError("--present names a variable twice. Give each one value.")
    pulses = [_pulse(model, text) for text in arguments.pulse]
    presses = [_press(model, text) for text in arguments.press]
    return Scenario((*pulses, *presses), tuple(present))


def _pulse(model: Model, text: str) -> Pulse:
    variable, size, start, repeats = _parts(model, text, "--pulse", "x")
    if repeats is None:
        return Pulse(variable, size, start)
    count, slash, every = repeats.partition("/")
    if not slash:
        raise InputError(f"--pulse on {variable}: write repeats as xCOUNT/EVERY, such as x3/24.")
    times = parse_number(count, "The count of --pulse")
    gap = parse_duration(every, "The time between repeats of --pulse", model.time_unit)
    return Pulse(variable, size, start, times, gap)  # type: ignore[arg-type]  # Pulse refuses a fraction.


def _press(model: Model, text: str) -> Press:
    variable, size, start, length = _parts(model, text, "--press", ":")
    if length is None:
        return Press(variable, size, start)
    return Press(variable, size, start, parse_duration(length, "The duration of --press", model.time_unit))


def _parts(model: Model, text: str, option: str, mark: str) -> tuple[str, float, float, str | None]:
    """The variable, value and start, and what follows `mark`. A name may hold any character."""
    name, equals, rest = text.rpartition("=")
    if not equals or text in model.variables:
        return *setting_from(model, text, option), 0.0, None
    rest, marked, tail = rest.partition(mark)
    value, at, typed_start = rest.partition("@")
    start = parse_duration(typed_start, f"The start of {option}", model.time_unit) if at else 0.0
    return *setting_from(model, f"{name}={value}", option), start, tail if marked else None
