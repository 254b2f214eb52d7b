"""`ctdash experiment`: a randomised schedule of exercises, and how long it takes to tell which helps most."""

import argparse
from pathlib import Path

from ctdash.analysis.sampling import simulate
from ctdash.analysis.scenarios.exercises import SLOTS, Exercise
from ctdash.cli import options
from ctdash.cli.layout import show
from ctdash.cli.output import check_output, progress_bar, say_written, write_unless_input
from ctdash.exports.schedule import schedule_calendar, schedule_csv
from ctdash.exports.spreadsheets import table_csv
from ctdash.fitting.planning.experiment import plan_experiment
from ctdash.model import InputError, Model
from ctdash.model.time_units import parse_duration
from ctdash.results.planning.experiment import describe_experiment_plan

_FILES = {
    "schedule": (".csv", "write the schedule, for “ctdash fit --schedule”"),
    "calendar": (".ics", "write it as a calendar with reminders"),
    "simulate": (".csv", "write one diary that is simulated under it"),
}


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    group = parser.add_argument_group("the experiment")
    group.add_argument(
        "--try",
        dest="tried",
        metavar="NAME=POINTS",
        action="append",
        required=True,
        help="a target, and by how many scale points an exercise should improve it; up to three",
    )
    group.add_argument("--name", action="append", default=[], help="of each exercise, in the same order")
    group.add_argument(
        "--slots",
        metavar="N",
        type=int,
        default=SLOTS,
        help=f"a day, for an exercise or rest (default: {SLOTS})",
    )
    group.add_argument("--start", metavar="YYYY-MM-DD", help="the first day (default: tomorrow)")
    for name, (ending, meaning) in _FILES.items():
        group.add_argument(f"--{name}", metavar=f"X{ending}", type=Path, help=meaning)
    options.add_design_options(parser)
    options.add_goal_options(parser, required=False)
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")


def run(arguments: argparse.Namespace) -> None:
    model = options.with_profiles(options.model_from(arguments), arguments)
    design = options.design_from(arguments)
    paths = _paths(arguments)
    typed = arguments.horizon
    horizon = None if typed is None else parse_duration(typed, "--horizon", model.time_unit or "hours")
    with progress_bar("Simulating") as progress:
        plan = plan_experiment(
            model,
            _exercises(model, arguments),
            design,
            horizon,
            arguments.outcome,
            arguments.slots,
            arguments.start,
            arguments.seed,
            progress,
        )
    analysis = _analysis_step(paths.get("schedule"))
    show(describe_experiment_plan(model, plan, "--momentary to about 0.4", analysis), arguments.json)
    contents = {
        "schedule": lambda: schedule_csv(plan.schedule),
        "calendar": lambda: schedule_calendar(plan.schedule),
        "simulate": lambda: table_csv(simulate(model, design, arguments.seed, schedule=plan.schedule)),
    }
    for name, path in paths.items():
        write_unless_input(path, contents[name](), {}, f"--{name}")
        say_written(str(path), arguments.json)


def _exercises(model: Model, arguments: argparse.Namespace) -> list[Exercise]:
    if any("=" not in text or text in model.variables for text in arguments.tried):
        raise InputError(f"--try needs a target and a number of points, such as “{model.variables[0]}=10”.")
    names = arguments.name or [""] * len(arguments.tried)
    if len(names) != len(arguments.tried):
        raise InputError("Give one --name for each --try, or none.")
    return [
        Exercise(*options.setting_from(model, text, "--try"), name)
        for text, name in zip(arguments.tried, names, strict=True)
    ]


def _paths(arguments: argparse.Namespace) -> dict[str, Path]:
    paths = {name: path for name in _FILES if (path := getattr(arguments, name))}
    taken = {
        f"the file of --{name}": getattr(arguments, name) for name in ("diffusion", "covariance", "draws")
    }
    taken["the model's own file"] = arguments.file
    for name, path in paths.items():
        if path.suffix.lower() != _FILES[name][0]:
            raise InputError(f"--{name} must end in {_FILES[name][0]}.")
        check_output(path, taken, f"--{name}")
        taken[f"the file of --{name}"] = path
    return paths


def _analysis_step(schedule: Path | None) -> str:
    step = (
        f"Then add “--schedule {schedule or 'X.csv'}” to “ctdash fit” on the diary, "
        "and run “ctdash targets” on its model."
    )
    return step if schedule else f"Save the schedule with --schedule X.csv. {step}"
