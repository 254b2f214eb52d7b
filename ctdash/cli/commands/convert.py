"""`ctdash convert`: any readable model as a model file or a matrix, in other units if asked."""

import argparse
from pathlib import Path

from ctdash.analysis.rescaling import convert_time, standardize
from ctdash.cli import options, sharing
from ctdash.cli.output import write_output
from ctdash.exports.matrix import matrix_csv
from ctdash.exports.model_file import model_json
from ctdash.exports.sharing import shareable
from ctdash.model import InputError
from ctdash.model.time_units import unit_name


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    parser.add_argument(
        "--output", type=Path, required=True, help="X.json for the whole model, or X.csv for its drift only"
    )
    parser.add_argument("--to-unit", metavar="UNIT", help="convert it to this unit of time")
    parser.add_argument("--standardize", action="store_true", help="put each variable in units of its SD")
    parser.add_argument("--share", action="store_true", help="leave out its file name, ids and dates")
    sharing.add_option(parser)


def run(arguments: argparse.Namespace) -> None:
    suffix = arguments.output.suffix.lower()
    if suffix not in (".json", ".csv"):
        raise InputError("--output must end in .json (the whole model) or .csv (the drift matrix only).")
    if arguments.keep_names and not arguments.share:
        raise InputError("--keep-names is for a model to share. Add --share, or drop it.")
    model = options.model_from(arguments)
    if arguments.to_unit is not None:
        if model.time_unit is None:
            raise InputError(
                "The model's time unit is not known. Give it with --time-unit, beside --to-unit."
            )
        model = convert_time(model, arguments.to_unit)
    if arguments.standardize:
        model = standardize(model)
    saved = shareable(model, arguments.keep_names) if arguments.share else model
    content = model_json(saved).encode() if suffix == ".json" else matrix_csv(saved).encode("utf-8-sig")
    write_output(arguments.output, content, [arguments.file])
    if suffix == ".csv":
        print(f"It holds only the drift matrix, per {unit_name(model.time_unit)[:-1]}.")
    if arguments.share:
        sharing.say_what_stays(model, arguments.keep_names)
        return
    for caveat in model.caveats:
        print(caveat)
