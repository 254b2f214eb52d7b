"""The options that describe a diary study."""

import argparse
from dataclasses import fields
from typing import Any

from ctdash.model.design import Design
from ctdash.model.numbers import parse_number

_HELP = {
    "days": ("N", "how many days"),
    "prompts": ("N", "prompts a day"),
    "first_hour": ("HOUR", "when the day's first slot starts"),
    "last_hour": ("HOUR", "when its last slot ends"),
    "jitter": ("SHARE", "of its slot, within which a prompt falls at random"),
    "compliance": ("SHARE", "of the prompts that are answered"),
    "persons": ("N", "how many persons"),
    "momentary": ("SHARE", "of each variable's variance that is momentary; about 0.4 in real diaries"),
}


def add_design_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the study")
    for field in fields(Design):
        metavar, meaning = _HELP[field.name]
        default = "the model's own, if any" if field.default is None else f"{field.default:g}"
        group.add_argument(
            _option(field.name),
            metavar=metavar,
            default=field.default,
            help=f"{meaning} (default: {default})",
        )
    group.add_argument("--seed", type=int, default=0, help="the same seed gives the same data (default: 0)")


def design_from(arguments: argparse.Namespace) -> Design:
    given = {name: value for name in _HELP if (value := getattr(arguments, name)) is not None}
    values: dict[str, Any] = {name: parse_number(value, _option(name)) for name, value in given.items()}
    return Design(**values)


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")
