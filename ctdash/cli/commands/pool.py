"""`ctdash pool`: a meta-analysis of models from separate samples."""

import argparse
from dataclasses import replace
from pathlib import Path

from ctdash.cli import options
from ctdash.cli.layout import show
from ctdash.cli.output import check_output, say_written, write_unless_input
from ctdash.exports.model_file import model_json
from ctdash.fitting import api
from ctdash.results.fits.studies import describe_studies


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Pool models of the same variables from separate samples. The options for reading apply to all; "
        "--time-unit only to a model that names none."
    )
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="two or more models, each with draws or a covariance")
    options.add_reading_options(parser)
    add("--seed", type=int, default=0, help="the same seed gives the same draws (default: 0)")
    add("--output", metavar="MODEL", type=Path, help="the model file of the typical study")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    inputs = {f"one of the models, “{file}”": file for file in arguments.files}
    if arguments.output:
        check_output(arguments.output, inputs)
    models = [options.one_of_several(arguments, file, f"“{file}”") for file in arguments.files]
    if len({model.name for model in models}) < len(models):
        models = [replace(model, name=file) for model, file in zip(models, arguments.files, strict=True)]
    pooled = api.pool(models, arguments.seed)
    show(describe_studies(pooled, arguments.files), arguments.json)
    if arguments.output:
        write_unless_input(arguments.output, model_json(pooled.model).encode(), inputs)
        say_written(str(arguments.output), arguments.json)
