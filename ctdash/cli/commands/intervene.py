"""`ctdash intervene`: what a scenario of pulses, presses, events and conditions does."""

import argparse

from ctdash.analysis.dynamics import natural_range
from ctdash.analysis.scenarios.schedule import as_scenario, from_latest, schedule_for, size_for
from ctdash.cli import options
from ctdash.cli.layout import show
from ctdash.cli.options import setting_from
from ctdash.model import InputError, Model
from ctdash.model.numbers import typed_number
from ctdash.model.scenario import Press, Pulse, Scenario
from ctdash.model.time_units import parse_duration
from ctdash.results.advice.scenarios import describe_intervention


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    parser.add_argument("--dt", metavar="A,B", action="append", help="times, such as 1,2 (default: six)")
    parser.add_argument(
        "--until",
        metavar="END",
        help="summarise up to this time (default: the largest --dt, or the last event plus the natural range)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
    add_scenario_options(parser)


def run(arguments: argparse.Namespace) -> None:
    model = options.model_from(arguments)
    scenario = scenario_from(model, arguments)
    times, end = _times(model, scenario, arguments)
    show(describe_intervention(model, scenario, times, end), arguments.json)


def _times(model: Model, scenario: Scenario, arguments: argparse.Namespace) -> tuple[list[float], float]:
    """The times to print, and the end of the summary."""
    asked = options.intervals_from(arguments.dt, model.time_unit) if arguments.dt else []
    if arguments.until is not None:
        end = parse_duration(arguments.until, "--until", model.time_unit)
    elif asked and max(asked) > 0:
        end = max(asked)
    else:
        end = float(schedule_for(model, scenario).times[-1]) + natural_range(model)
    return asked or [float(f"{end * share:.6g}") for share in (0, 0.1, 0.25, 0.5, 0.75, 1)], end


def add_scenario_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the scenario (each repeats; VALUE is a deviation from equilibrium)")
    for option, metavar, meaning in (
        (
            "--pulse",
            "NAME=VALUE[@START][xCOUNT/EVERY]",
            "add VALUE; Stress=-1@2x3/24 does so at 2, 26 and 50. NAME may be an event, and VALUE its amount",
        ),
        (
            "--press",
            "NAME=VALUE[@START][:DURATION]",
            "hold at VALUE; Stress=-1@2:6 does so from 2 to 8. NAME may be a condition, and VALUE its new value",
        ),
        ("--present", "NAME=VALUE", "start from VALUE (default: 0)"),
    ):
        group.add_argument(option, metavar=metavar, action="append", default=[], help=meaning)
    group.add_argument(
        "--from-latest",
        action="store_true",
        help="start from the state at the last fitted report, except where --present gives a value",
    )


def scenario_from(model: Model, arguments: argparse.Namespace) -> Scenario:
    present = [setting_from(model, text, "--present") for text in arguments.present]
    if len(dict(present)) < len(present):
        raise InputError("--present names a variable twice. Give each one value.")
    pulses = [_pulse(model, text) for text in arguments.pulse]
    presses = [_press(model, text) for text in arguments.press]
    latest = from_latest(model, Scenario()).present if arguments.from_latest else ()
    return as_scenario(model, Scenario((*pulses, *presses), (*latest, *present)))


def _pulse(model: Model, text: str) -> Pulse:
    variable, size, start, repeats = _parts(model, text, "--pulse", "x")
    if repeats is None:
        return Pulse(variable, size, start)
    count, slash, every = repeats.partition("/")
    if not slash:
        raise InputError(f"--pulse on {variable}: write repeats as xCOUNT/EVERY, such as x3/24.")
    times = typed_number(count, "The count of --pulse")
    gap = parse_duration(every, "The time between repeats of --pulse", model.time_unit)
    return Pulse(variable, size, start, times, gap)  # type: ignore[arg-type]  # Pulse refuses a fraction.


def _press(model: Model, text: str) -> Press:
    variable, value, start, length = _parts(model, text, "--press", ":")
    size = size_for(model, variable, value)
    if length is None:
        return Press(variable, size, start)
    return Press(variable, size, start, parse_duration(length, "The duration of --press", model.time_unit))


def _parts(model: Model, text: str, option: str, mark: str) -> tuple[str, float, float, str | None]:
    """The variable, value and start, and what follows `mark`. A name may hold any character."""
    name, equals, rest = text.rpartition("=")
    if not equals or text in model.variables or model.input_named(text):
        return *setting_from(model, text, option, levers=True), 0.0, None
    rest, marked, tail = rest.partition(mark)
    value, at, typed_start = rest.partition("@")
    start = parse_duration(typed_start, f"The start of {option}", model.time_unit) if at else 0.0
    return *setting_from(model, f"{name}={value}", option, levers=True), start, tail if marked else None
