"""`ctdash export`: the results as a workbook, a table, a script, a picture or a bundle for a paper."""

import argparse
from dataclasses import replace
from pathlib import Path

from ctdash.analysis.bands import drift_intervals
from ctdash.cli import options, sharing
from ctdash.cli.output import progress_bar, write_output
from ctdash.exports.drawing import FORMATS
from ctdash.exports.paper.bundle import bundle
from ctdash.exports.pictures import AT_ONE_INTERVAL, PICTURES, USUAL_STEPS, picture, usual_intervals
from ctdash.exports.script import python_script
from ctdash.exports.spreadsheets import model_workbook, table_csv
from ctdash.figures.networks import ARROWS, Arrows
from ctdash.model import InputError, Model
from ctdash.model.time_units import parse_duration
from ctdash.results.catalogue import RESULTS, table
from ctdash.results.question import Question

_PICTURE_KINDS = tuple(f".{format}" for format in FORMATS)
_KINDS = (".zip", ".xlsx", ".csv", ".py", *_PICTURE_KINDS)
_SHARED_KINDS = (".zip", ".py")
_GOAL = ("outcome", "better", "neither", "fixed", "weight", "spread")


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    parser.add_argument("--output", type=Path, required=True, help=f"the file to write: {', '.join(_KINDS)}")
    parser.add_argument("--table", metavar="KEY", choices=RESULTS, help=f"for .csv: {', '.join(RESULTS)}")
    parser.add_argument(
        "--picture", metavar="KEY", choices=PICTURES, help=f"for a picture: {', '.join(PICTURES)}"
    )
    parser.add_argument("--input", metavar="NAME", help="for --picture input: which one (default: the first)")
    parser.add_argument(
        "--arrows", choices=ARROWS, help="which a network shows; clear ones exclude zero (default: strongest)"
    )
    parser.add_argument(
        "--dt",
        metavar="LIST",
        action="append",
        help=f"such as 0.5,1,2 (default: {USUAL_STEPS} steps over the natural range); curves end at the largest",
    )
    options.add_path_options(parser)
    sharing.add_option(parser)
    parser.add_argument(
        "--until", metavar="T", help="the end of the model's scenarios (default: when they have played out)"
    )
    options.add_goal_options(parser, required=False)


def run(arguments: argparse.Namespace) -> None:
    kind = arguments.output.suffix.lower()
    _check_options(arguments, kind)
    model = options.with_profiles(options.model_from(arguments), arguments)
    notes: list[str] = []
    question = _question(model, arguments)
    if arguments.arrows == "clear" and drift_intervals(model) is None:
        raise InputError("--arrows clear needs intervals, and this model has none. Choose strongest or all.")
    arrows: Arrows = arguments.arrows or "strongest"
    if kind == ".zip":
        dt = next(filter(None, question.dts), 0.0) if arguments.dt else None
        if len(question.dts) == 1:
            question = replace(question, dts=usual_intervals(model))
        with progress_bar("Drawing") as progress:
            content = bundle(model, question, dt, arrows, arguments.keep_names, progress)
    elif kind == ".xlsx":
        content = model_workbook(model, question)
    elif kind == ".csv":
        found = table(arguments.table, model, question)
        content = table_csv(found.to_frame())
        notes += found.notes
    elif kind == ".py":
        content = python_script(model, question, keep_names=arguments.keep_names).encode()
    else:
        drawn = picture(arguments.picture, model, max(question.dts), arguments.input, arrows)
        content = drawn.content(kind[1:])
    write_output(arguments.output, content, [arguments.file])
    if kind in _SHARED_KINDS:
        sharing.say_what_stays(model, arguments.keep_names)
        return
    # A CSV file or a picture has no place for these.
    for note in (*notes, *model.caveats):
        print(note)


def _check_options(arguments: argparse.Namespace, kind: str) -> None:
    if kind not in _KINDS:
        raise InputError(f"--output must end in one of: {', '.join(_KINDS)}.")
    for option, kinds, keys in (("table", (".csv",), RESULTS), ("picture", _PICTURE_KINDS, PICTURES)):
        if kind in kinds and getattr(arguments, option) is None:
            raise InputError(
                f"A {kind} file holds one {option}. Add --{option} with one of: {', '.join(keys)}."
            )
        if kind not in kinds and getattr(arguments, option) is not None:
            raise InputError(f"--{option} is for a {' or '.join(kinds)} file. Drop it, or change --output.")
    if arguments.keep_names and kind not in _SHARED_KINDS:
        raise InputError(
            "--keep-names is for a bundle or a script. Other files always keep them, so drop it."
        )
    if arguments.input and arguments.picture != "input":
        raise InputError("--input chooses what --picture input shows. Add that, or drop --input.")
    if arguments.arrows and kind != ".zip" and arguments.picture not in ("ct-network", "dt-network"):
        raise InputError(
            "--arrows is for a bundle or a picture of a network. Choose one with --picture, or drop --arrows."
        )
    for option in _GOAL:
        if getattr(arguments, option) and arguments.horizon is None:
            raise InputError(f"--{option} is for the ranking of targets. Add --horizon.")
    for option in ("horizon", "path", "until"):
        if kind in _PICTURE_KINDS and getattr(arguments, option) is not None:
            raise InputError(f"--{option} does not change a picture. Drop it.")
    if arguments.picture in AT_ONE_INTERVAL and (not arguments.dt or "," in ",".join(arguments.dt)):
        raise InputError(f"A {arguments.picture} shows one interval. Give it, such as --dt 1.")


def _question(model: Model, arguments: argparse.Namespace) -> Question:
    def duration(option: str) -> float | None:
        text = getattr(arguments, option)
        return None if text is None else parse_duration(text, f"--{option}", model.time_unit)

    if arguments.until is not None and not model.scenarios:
        raise InputError("--until ends the model's scenarios, and it has none. Drop --until.")
    dts = options.intervals_from(arguments.dt, model.time_unit) if arguments.dt else usual_intervals(model)
    path = options.path_from(model, arguments)
    return Question(sorted(set(dts)), duration("horizon"), arguments.outcome, duration("until"), path)
