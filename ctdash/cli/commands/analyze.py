"""`ctdash analyze`: what a model implies."""

import argparse
from dataclasses import replace

import numpy as np

from ctdash.analysis.dynamics import natural_range
from ctdash.cli import options
from ctdash.cli.layout import show
from ctdash.model import InputError, Model
from ctdash.model.time_units import parse_duration
from ctdash.results.description import Description
from ctdash.results.overview import STEPS, overview, response
from ctdash.results.question import EffectPath, Question


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    parser.add_argument(
        "--dt",
        metavar="A,B",
        action="append",
        help="intervals, such as 0.5,1 (default: a tenth, a quarter and half of the natural range)",
    )
    parser.add_argument(
        "--until",
        metavar="END",
        help="look for peaks and sign changes up to this interval (default: the natural range)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")
    path = parser.add_argument_group("one effect, split into a direct and an indirect part")
    path.add_argument("--cause", metavar="NAME", help="the variable that acts")
    path.add_argument("--outcome", metavar="NAME", help="the variable that it acts on")
    path.add_argument(
        "--mediators", metavar="A,B", action="append", help="held for the direct part (default: all others)"
    )
    response = parser.add_argument_group("trajectories, each by itself (default VALUE: 1)")
    response.add_argument(
        "--pulse", metavar="NAME[=VALUE]", action="append", help="add VALUE once, or have an event occur"
    )
    response.add_argument(
        "--press",
        metavar="NAME[=VALUE]",
        action="append",
        help="hold NAME, which may be a condition, at VALUE",
    )


def run(arguments: argparse.Namespace) -> None:
    model = options.model_from(arguments)
    asked = (
        options.intervals_from(arguments.dt, model.time_unit) if arguments.dt else default_intervals(model)
    )
    dts, order = np.unique(asked, return_inverse=True)
    end = natural_range(model)
    if arguments.until is not None:
        end = parse_duration(arguments.until, "--until", model.time_unit)
    question = Question(dts, path=_path(model, arguments), peaks_until=end)
    found = overview(model, question, _responses(model, question, arguments))
    as_asked = [found.numbers["at"][row] for row in order]
    show(replace(found, numbers={**found.numbers, "at": as_asked}), arguments.json)


def default_intervals(model: Model) -> list[float]:
    end = natural_range(model)
    return [float(f"{end / parts:.3g}") for parts in (10, 4, 2)]


def _path(model: Model, arguments: argparse.Namespace) -> EffectPath | None:
    if arguments.cause is None and arguments.outcome is None and arguments.mediators is None:
        return None
    if arguments.cause is None or arguments.outcome is None:
        raise InputError("To split an effect, give both --cause and --outcome.")
    mediators = None if arguments.mediators is None else options.names_from(model, arguments.mediators)
    return arguments.cause, arguments.outcome, mediators


def _responses(model: Model, question: Question, arguments: argparse.Namespace) -> list[Description]:
    found = []
    for kind in STEPS:
        settings = getattr(arguments, kind)
        if not settings:
            continue
        if len(settings) > 1:
            raise InputError(f"--{kind} follows one variable. Give it once.")
        variable, value = options.setting_from(model, settings[0], f"--{kind}", levers=True)
        found.append(response(model, question, kind, variable, value))
    return found
