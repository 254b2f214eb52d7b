"""`ctdash compare`: how a second model differs from a first."""

import argparse
from itertools import product
from typing import Any

import numpy as np

from ctdash.analysis.comparison import Comparison, compare
from ctdash.cli import options
from ctdash.cli.commands.analyze import default_intervals
from ctdash.cli.difference_output import difference_document, difference_table
from ctdash.cli.output import print_json
from ctdash.model import Model
from ctdash.model.time_units import format_duration, unit_name
from ctdash.wording.comparison import comparison_sentences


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
    asked = (
        options.intervals_from(arguments.dt, second.time_unit) if arguments.dt else default_intervals(second)
    )
    dts, order = np.unique(asked, return_inverse=True)
    found, models = compare(first, second, dts), {"first": first, "second": second}
    if arguments.json:
        print_json(_document(models, found, order.tolist()))
    else:
        print(_text(models, found, order.tolist()))


def _document(models: dict[str, Model], found: Comparison, order: list[int]) -> dict[str, Any]:
    curves = {"lagged": found.lagged, "tec": found.tec, "iec": found.iec}
    return {
        **{which: {"name": model.name, "caveats": model.caveats} for which, model in models.items()},
        "variables": found.variables,
        "only_first": found.only_first,
        "only_second": found.only_second,
        "time_unit": found.time_unit,
        "notes": found.notes,
        "sentences": comparison_sentences(found),
        "levels_p": found.levels_p,
        "dynamics_p": found.dynamics_p,
        "levels": found.levels and difference_document(found.levels),
        "drift": difference_document(found.drift),
        "at": [
            {"dt": float(found.dts[row])}
            | {name: difference_document(curve[row]) for name, curve in curves.items()}
            for row in order
        ],
    }


def _text(models: dict[str, Model], found: Comparison, order: list[int]) -> str:
    names = found.variables
    heading = [
        line for which, model in models.items() for line in (f"{which.title()}: {model.name}", *model.caveats)
    ]
    parts = ["\n".join(heading), "\n".join(comparison_sentences(found)), "\n".join(found.notes)]
    if found.levels:
        parts.append(difference_table("Levels, in scores", names, found.levels))
    parts.append(difference_table(f"Drift, per {unit_name(found.time_unit)[:-1]}", names, found.drift))
    curves = {"Lagged effects": found.lagged, "TEC": found.tec, "IEC": found.iec}
    for row, (title, curve) in product(order, curves.items()):
        parts.append(
            difference_table(
                f"{title} after {format_duration(found.dts[row], found.time_unit)}", names, curve[row]
            )
        )
    return "\n\n".join(parts)
