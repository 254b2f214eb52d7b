"""`ctdash compare`: how a second model differs from a first."""

import argparse

import numpy as np

from ctdash.analysis.comparison import compare
from ctdash.cli import options
from ctdash.cli.commands.analyze import default_intervals
from ctdash.cli.layout import show
from ctdash.results.comparison import describe_comparison


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Print FILE − FIRST. The options for reading apply to both; "
        "--time-unit only to a model that names none."
    )
    parser.add_argument("first", metavar="FIRST", help="the model to compare with, given like FILE")
    options.add_model_options(parser)
    parser.add_argument(
        "--dt",
        metavar="A,B",
        action="append",
        help="intervals, in FILE's time unit (default: three that suit it)",
    )
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")


def run(arguments: argparse.Namespace) -> None:
    first = options.one_of_several(arguments, arguments.first, "The first model")
    second = options.one_of_several(arguments, arguments.file, "The second model")
    if arguments.dt:
        asked = options.intervals_from(arguments.dt, second.time_unit)
    else:
        asked = default_intervals(second)
    dts, order = np.unique(asked, return_inverse=True)
    show(describe_comparison(first, second, compare(first, second, dts), order.tolist()), arguments.json)
