"""Options that several commands share, and their values."""

import argparse
from dataclasses import replace

from ctdash.examples import EXAMPLES, example
from ctdash.model import InputError, Model
from ctdash.model.limits import MAX_LISTED_INTERVALS
from ctdash.model.numbers import parse_number
from ctdash.model.time_units import SECONDS_IN
from ctdash.readers import read_model
from ctdash.readers.models.additions import KINDS, ORDERS
from ctdash.readers.models.files import with_files

_EXAMPLE = "example:"
_ADDITIONS = (*KINDS, "covariance_order")


def add_model_options(parser: argparse.ArgumentParser, required: bool = True) -> None:
    parser.add_argument(
        "file",
        metavar="FILE",
        nargs=None if required else "?",
        help=f"a matrix with outcomes in rows and predictors in columns, "
        f"or {_EXAMPLE}KEY ({', '.join(EXAMPLES)})",
    )
    group = parser.add_argument_group("reading FILE")
    group.add_argument("--lagged", metavar="INTERVAL", help="it is a lagged matrix at this interval")
    group.add_argument("--drift", action="store_true", help="it is a drift matrix, even if it looks lagged")
    group.add_argument("--transpose", action="store_true", help="its rows are the predictors")
    group.add_argument("--sheet", metavar="NAME", help="the sheet, or R object, to read")
    group.add_argument("--time-unit", metavar="UNIT", help=f"its unit of time: {', '.join(SECONDS_IN)}")
    group = parser.add_argument_group("adding from a second file")
    group.add_argument("--diffusion", metavar="FILE", help="the diffusion covariance, Q")
    group.add_argument("--covariance", metavar="FILE", help="the covariance of the drift's estimates")
    group.add_argument("--covariance-order", choices=ORDERS, help="how it takes the cells, if unlabelled")
    group.add_argument("--draws", metavar="FILE", help="draws of the drift matrix")


def model_from(arguments: argparse.Namespace) -> Model:
    lagged = None if arguments.lagged is None else parse_number(arguments.lagged, "--lagged")
    additions = {name: getattr(arguments, name) for name in _ADDITIONS}
    if not arguments.file.startswith(_EXAMPLE):
        return read_model(
            arguments.file,
            lagged,
            arguments.drift,
            arguments.transpose,
            time_unit=arguments.time_unit,
            sheet=arguments.sheet,
            **additions,
        )
    if lagged is not None or arguments.transpose:
        raise InputError("An example is a drift matrix with outcomes in rows. Drop --lagged and --transpose.")
    if arguments.sheet is not None:
        raise InputError("An example has no sheets. Drop --sheet.")
    model = with_files(example(arguments.file.removeprefix(_EXAMPLE)), **additions)
    return replace(model, time_unit=arguments.time_unit or model.time_unit)


def optional_model_from(arguments: argparse.Namespace) -> Model | None:
    if arguments.file is not None:
        return model_from(arguments)
    if arguments.lagged is not None or arguments.drift or arguments.transpose or arguments.time_unit:
        raise InputError("--lagged, --drift, --transpose and --time-unit describe a file. Give the file too.")
    if arguments.sheet is not None:
        raise InputError("--sheet names a part of a file. Give the file too.")
    if any(getattr(arguments, name) is not None for name in _ADDITIONS):
        raise InputError("--diffusion, --covariance and --draws add to a model. Give the model's file too.")
    return None


def intervals_from(lists: list[str]) -> list[float]:
    """The values of every `--dt 0.5,1`, in the order given."""
    typed = ",".join(lists).split(",")
    if len(typed) > MAX_LISTED_INTERVALS:
        raise InputError(f"Give at most {MAX_LISTED_INTERVALS:,} values in --dt, not {len(typed):,}.")
    return [parse_number(text, f"Value {number} of --dt") for number, text in enumerate(typed, 1)]


def names_from(model: Model, lists: list[str]) -> list[str]:
    """The names in every `A,B`. A name that holds a comma is given by itself."""
    parts = ([text] if text in model.variables else text.split(",") for text in lists)
    return [name for part in parts for name in part if name.strip()]


def setting_from(model: Model, text: str, option: str) -> tuple[str, float]:
    """The variable and value in `NAME=VALUE`. A name alone has the value 1."""
    name, value = (text, "1") if text in model.variables or "=" not in text else text.rsplit("=", 1)
    return model.variables[model.index(name)], parse_number(value, f"The value of {option}")
