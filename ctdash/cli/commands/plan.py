"""`ctdash plan`: how well a diary study would find the model's effects and its best targets."""

import argparse

from ctdash.cli import options
from ctdash.cli.layout import show
from ctdash.cli.output import progress_bar
from ctdash.fitting.planning.study import plan_study
from ctdash.model.time_units import parse_duration
from ctdash.results.planning.study import describe_study_plan


def add_options(parser: argparse.ArgumentParser) -> None:
    options.add_model_options(parser)
    options.add_design_options(parser)
    parser.add_argument(
        "--refits", metavar="N", type=int, default=100, help="studies to simulate (default: 100)"
    )
    parser.add_argument(
        "--method", choices=("bayes", "ml"), default="bayes", help="of the refits (default: bayes)"
    )
    options.add_goal_options(parser, required=False)
    parser.add_argument("--json", action="store_true", help="print JSON at full precision")


def run(arguments: argparse.Namespace) -> None:
    model = options.with_profiles(options.model_from(arguments), arguments)
    study = options.design_from(arguments)
    typed = arguments.horizon
    horizon = None if typed is None else parse_duration(typed, "--horizon", model.time_unit or "hours")
    with progress_bar("Refitting") as progress:
        plan = plan_study(
            model,
            study,
            arguments.refits,
            horizon,
            arguments.outcome,
            arguments.seed,
            progress,
            method=arguments.method,
        )
    show(describe_study_plan(model, plan), arguments.json)
