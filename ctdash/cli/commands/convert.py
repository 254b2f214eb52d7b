"""`ctdash convert`: any readable model as a model file or a matrix, in other units if asked."""

import argparse
from pathlib import Path

from ctdash.analysis.rescaling import convert_time, standardize
from ctdash.cli import options
from ctdash.cli.output import write_output
from ctdash.exports.matrix import matrix_csv
from ctdash.exports.model_file import model_json
from ctdash.model import InputError
from ctdash.model.time_units import unit_name


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    parser.add_argument(
        "--output", type=Path, required=True, help="X.json for the whole model, or X.csv for its drift only"
    )
    parser.add_argument("--to-unit", metavar="UNIT", help="convert it to this unit of time")
    parser.add_argument("--standardize", action="store_true", help="put each variable in units of its SD")


def run(arguments: argparse.Namespace) -> None:
    suffix = arguments.output.suffix.lower()
    if suffix not in (".json", ".csv"):
        raise InputError("--output must end in .json (the whole model) or .csv (the drift matrix only).")
    model = options.model_from(arguments)
    if arguments.to_unit is not None:
        if model.time_unit is None:
            raise InputError(
                "The model's time unit is not known. Give it with --time-unit, beside --to-unit."
            )
        model = convert_time(model, arguments.to_unit)
    if arguments.standardize:
        model = standardize(model)
    content = model_json(model).encode() if suffix == ".json" else matrix_csv(model).encode("utf-8-sig")
    write_output(arguments.output, content, [arguments.file])
    if suffix == ".csv":
        print(f"It holds only the drift matrix, per {unit_name(model.time_unit)[:-1]}.")
    for caveat in model.caveats:
        print(caveat)
