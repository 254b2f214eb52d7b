"""`ctdash refit`: fit a longer export as a model was fitted, and say what changed."""

import argparse
from pathlib import Path

from ctdash.cli.layout import show
from ctdash.cli.output import check_output, progress_bar, say_written, write_unless_input
from ctdash.exports.model_file import model_json
from ctdash.fitting import api
from ctdash.readers import read_model
from ctdash.results.fits.refit import describe_refit


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="the model file of an earlier fit")
    add("file", metavar="DATA", type=Path, help="the longer export")
    add("--sheet", metavar="NAME", help="the sheet, or R object, to read")
    add(
        "--same-diary",
        action="store_true",
        help="DATA is the same person's, though it has corrections or only the new days",
    )
    add("--scenario", metavar="NAME", help="compare the new reports with this scenario of MODEL")
    add(
        "--schedule", metavar="FILE", type=Path, help="an experiment's exercises, instead of any earlier ones"
    )
    add(
        "--output",
        metavar="NEW",
        type=Path,
        help="the new model file, with the names, goals and scenarios of MODEL",
    )
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from ctdash.fitting.follow_up.refit import scenario_named

    inputs = {
        "the earlier model": arguments.model,
        "the data file": arguments.file,
        "the schedule": arguments.schedule,
    }
    if arguments.output:
        check_output(arguments.output, inputs)
    model = read_model(arguments.model)
    if arguments.scenario is not None:
        scenario_named(model, arguments.scenario)  # A slip should cost no waiting.
    more = {"schedule": arguments.schedule} if arguments.schedule else {}
    with progress_bar("Fitting") as progress:
        found = api.refit(
            model,
            arguments.file,
            same_diary=arguments.same_diary,
            progress=progress,
            sheet=arguments.sheet,
            **more,
        )
    show(describe_refit(found, arguments.scenario), arguments.json)
    if arguments.output:
        write_unless_input(arguments.output, model_json(found.model).encode(), inputs)
        say_written(str(arguments.output), arguments.json)
