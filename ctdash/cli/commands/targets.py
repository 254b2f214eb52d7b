"""`ctdash targets`: which variable to work on."""

import argparse

from ctdash.analysis.targets.levers import levers
from ctdash.analysis.targets.rankings import targets
from ctdash.cli import options
from ctdash.cli.layout import show
from ctdash.model.time_units import parse_duration
from ctdash.results.advice.rankings import describe_targets


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    options.add_goal_options(parser)
    parser.add_argument("--dt", help="the interval for the discrete-time measures (default: half of H)")
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")


def run(arguments: argparse.Namespace) -> None:
    model = options.with_profiles(options.model_from(arguments), arguments)
    horizon = parse_duration(arguments.horizon, "--horizon", model.time_unit)
    dt = horizon / 2 if arguments.dt is None else parse_duration(arguments.dt, "--dt", model.time_unit)
    found = targets(model, horizon, arguments.outcome, dt=dt)
    outside = levers(model, horizon, arguments.outcome) if model.levers else None
    show(describe_targets(model, found, outside), arguments.json)
