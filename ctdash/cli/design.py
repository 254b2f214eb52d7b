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
}


def add_design_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("the study")
    for field in fields(Design):
        metavar, meaning = _HELP[field.name]
        group.add_argument(
            _option(field.name),
            metavar=metavar,
            default=field.default,
            help=f"{meaning} (default: %(default)g)",
        )
    group.add_argument("--seed", type=int, default=0, help="the same seed gives the same data (default: 0)")


def design_from(arguments: argparse.Namespace) -> Design:
    values: dict[str, Any] = {name: parse_number(getattr(arguments, name), _option(name)) for name in _HELP}
    return Design(**values)


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")
