"""The options that say what counts as better."""

import argparse

from ctdash.analysis.targets.rankings import spreads_of
from ctdash.cli import options
from ctdash.model import InputError, Model
from ctdash.model.edits import with_profile


def add_goal_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument("--horizon", metavar="H", required=required, help="how far to look ahead")
    parser.add_argument("--outcome", metavar="NAME", help="the one variable to improve (default: all)")
    group = parser.add_argument_group("the variables (each option repeats; by default higher is worse)")
    for option, metavar, meaning in (
        ("--better", "NAME", "higher is better"),
        ("--neither", "NAME", "higher is neither better nor worse"),
        ("--fixed", "NAME", "it cannot be changed"),
        ("--weight", "NAME=W", "how much it counts (default: 1)"),
        ("--spread", "NAME=S", "its usual spread, if the model gives none (default: 1)"),
    ):
        group.add_argument(option, metavar=metavar, action="append", default=[], help=meaning)


def with_profiles(model: Model, arguments: argparse.Namespace) -> Model:
    better, neither, fixed = (
        {model.index(name) for name in options.names_from(model, names)}
        for names in (arguments.better, arguments.neither, arguments.fixed)
    )
    for k in better & neither:
        raise InputError(f"{model.variables[k]} is in both --better and --neither. Choose one.")
    if arguments.spread and spreads_of(model)[1] == "model":
        raise InputError("This model gives its own spreads, from its diffusion. Drop --spread.")
    if arguments.weight and arguments.outcome is not None:
        raise InputError("With --outcome only that variable counts. Drop --weight or --outcome.")
    for k in better | neither:
        model = with_profile(model, k, valence="better" if k in better else "neither")
    for k in fixed:
        model = with_profile(model, k, changeable=False)
    for field in ("weight", "spread"):
        for text in getattr(arguments, field):
            model = _with_setting(model, field, text)
    return model


def _with_setting(model: Model, field: str, text: str) -> Model:
    if "=" not in text or text in model.variables:
        raise InputError(f"--{field} needs a name and a value, such as “{model.variables[0]}=2”.")
    name, value = options.setting_from(model, text, f"--{field}")
    try:
        return with_profile(model, name, **{field: value})
    except InputError as error:
        raise InputError(f"--{field} of {name}: {error}") from None
