"""The options of `ctdash fit`, as the keywords of `ctdash.fit`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ctdash.model import InputError
from ctdash.model.numbers import typed_number
from ctdash.model.time_units import SECONDS_IN, parse_duration
from ctdash.readers.data import DataChoices

_AS_TYPED = (
    *("id", "dates", "time_unit", "missing", "since", "until", "where", "keep"),
    *("traits", "start", "measurement_error", "dynamic_error", "intercept", "trend", "standardize"),
    *("method", "seed", "shared", "cohort", "phase", "schedule"),
    *("row_order", "period", "time_zone", "id_case", "one_person"),
)


def add_fit_options(parser: argparse.ArgumentParser) -> None:
    repeated: dict[str, Any] = {"action": "append", "default": []}
    add = parser.add_argument_group("reading DATA").add_argument
    add(
        "--time",
        metavar="COL[,COL]",
        help="one column; or the date and the time, or day and beep",
        **repeated,
    )
    add(
        "--variables",
        metavar="A,B",
        help="the columns to fit; repeats, so give a name that holds a comma by itself",
        **repeated,
    )
    add("--id", metavar="COL", help="the column that tells persons apart")
    add("--id-case", choices=("same", "different"), help="whether ids such as P1 and p1 are one person")
    add("--one-person", action="store_true", help="all rows are one person's, whatever a column suggests")
    add("--row-order", action="store_true", help="without a time column: the rows count as equal steps")
    add("--period", metavar="COL", help="a column in each of whose values the days start again")
    add("--time-zone", metavar="ZONE", help="of the local clock, such as Europe/Amsterdam")
    add("--answers", metavar='"LOW < … < HIGH"', help="the order of answers in words; repeats", **repeated)
    add("--rename", metavar="COL=NAME", help="what the model calls a variable; repeats", **repeated)
    add("--sheet", metavar="NAME", help="the sheet, or R object, to read")
    add("--dates", choices=("day-first", "month-first"), help="how to read 03/04/2024")
    add(
        "--time-unit",
        metavar="UNIT",
        help=f"what timestamps become (default: hours), or the label of plain numbers: {', '.join(SECONDS_IN)}",
    )
    add("--beep-hours", metavar="H", help="the hours between beeps, for day and beep numbers")
    add("--day-parts", metavar="PART=TIME,…", help="such as morning=8:30,evening=20; repeats", **repeated)
    add(
        "--missing",
        metavar="CODE",
        help="another code for a missing value; COL=CODE holds for one column; repeats",
        **repeated,
    )
    add("--since", metavar="TIME", help="the first date or number to keep")
    add("--until", metavar="TIME", help="the last date or number to keep")
    add("--where", metavar="COL", help="keep only rows with a --keep value in this column")
    add("--keep", metavar="VALUE", help="a value of --where to keep; repeats", **repeated)
    add(
        "--scale",
        metavar="NAME=0:100",
        help="a variable's lowest and highest score, or none if it is no rating; repeats",
        **repeated,
    )
    add(
        "--daily",
        metavar="NAME=last",
        help="when a daily item is asked: first, last or all; repeats",
        **repeated,
    )
    add("--merge", metavar="NAME=A,B,-C", help="a mean of items; a minus reverses one; repeats", **repeated)
    add(
        "--keep-odd",
        metavar="ROW",
        nargs="?",
        const="",
        help="use repeated answers, stray dates and mistyped scores: all, or this row's; put it after DATA; repeats",
        **repeated,
    )

    add = parser.add_argument_group("the model").add_argument
    add(
        "--method",
        choices=("bayes", "ml"),
        help="priors and a momentary part, or maximum likelihood (default: bayes, unless an option needs ml)",
    )
    add("--seed", type=int, default=0, help="the same seed gives the same draws (default: 0)")
    add("--standardize", action="store_true", help="fit z-scores, by each variable's sample mean and SD")
    add(
        "--traits",
        action=argparse.BooleanOptionalAction,
        help="persons differ in their equilibrium, as with a random intercept; on with --id",
    )
    add(
        "--start",
        choices=("stationary", "free"),
        help="the distribution of each person's first state; by default stationary for few persons, "
        "and otherwise as the data suggest",
    )
    add(
        "--measurement-error",
        action="store_true",
        help="with ml: each variable has an independent measurement error",
    )
    add(
        "--no-dynamic-error",
        action="store_false",
        dest="dynamic_error",
        help="with ml: fix the diffusion at 0",
    )
    add(
        "--origin",
        metavar="TIME",
        help="with ml: a time, such as an age, at which everyone's first state is defined",
    )
    add("--no-intercept", action="store_false", dest="intercept", help="with ml: fix the intercept at 0")
    add("--zero", metavar="CAUSE:OUTCOME", help="fix this effect at 0; repeats", **repeated)
    add(
        "--trend",
        action="store_true",
        help="each level also changes linearly with time; by default as far as the data support it",
    )

    add = parser.add_argument_group("outside influences").add_argument
    add("--event", metavar="COL[,COL]", help="something that happens, such as a walk; repeats", **repeated)
    add("--condition", metavar="COL[,COL]", help="something that lasts, such as a dose; repeats", **repeated)
    add("--assigned", metavar="COL[,COL]", help="assigned at random; by itself an event; repeats", **repeated)
    add("--phase", metavar="COL", help="a column that marks phases, such as baseline and treatment")
    add("--phase-start", metavar="DATE", help="a date or number at which a phase begins; repeats", **repeated)
    add("--schedule", metavar="FILE", type=Path, help="an experiment's exercises, joined by their times")

    add = parser.add_argument_group("several persons").add_argument
    add(
        "--shared",
        action=argparse.BooleanOptionalAction,
        help="all persons share one drift and noise; by default each has their own, if the data allow it. "
        "--no-shared pools even a short panel, and stops if it cannot",
    )
    add(
        "--predictor",
        metavar="COL[,COL]",
        help="has one value for each person, and may explain how they differ; repeats",
        **repeated,
    )
    add(
        "--categorical",
        metavar="COL[,COL]",
        help="an event, condition or else predictor whose numbers are codes; repeats",
        **repeated,
    )
    add(
        "--cohort",
        metavar="FILE",
        type=Path,
        help="a saved group, as the prior for one person, or with --each for each",
    )


def keywords_from(arguments: argparse.Namespace, columns: Sequence[str]) -> dict[str, Any]:
    merge = [_merge(text, columns) for text in arguments.merge]
    typed = _names(arguments.variables, [*columns, *dict(merge)])
    rename = tuple(_named(text, "--rename takes COL=NAME, such as pieker=Worry") for text in arguments.rename)
    chosen = DataChoices(variables=tuple(typed), merge=tuple(merge), rename=rename)
    return {
        **{name: getattr(arguments, name) for name in _AS_TYPED},
        "time": _names(arguments.time, columns),
        "variables": list(chosen.variables),
        "rename": rename,
        "answers": list(map(_answers, arguments.answers)),
        "predictors": _names(arguments.predictor, columns),
        "categorical": _names(arguments.categorical, columns),
        "events": _names(arguments.event, columns),
        "conditions": _names(arguments.condition, columns),
        "assigned": _names(arguments.assigned, columns),
        "phase_starts": arguments.phase_start,
        "merge": merge,
        "scales": [
            _named(text, "--scale takes NAME=LOWEST:HIGHEST, such as worry=0:100") for text in arguments.scale
        ],
        "daily": [_named(text, "--daily takes NAME=first, last or all") for text in arguments.daily],
        "day_parts": [
            _named(text, "--day-parts takes PART=TIME, such as morning=8:30,evening=20")
            for text in _names(arguments.day_parts, ())
        ],
        "keep_odd": _kept_rows(arguments.keep_odd),
        "beep_hours": parse_duration(arguments.beep_hours, "--beep-hours", "hours")
        if arguments.beep_hours
        else None,
        "origin": _number(arguments.origin, "--origin"),
        "zeros": tuple(_pair(text, [*map(chosen.name_of, chosen.variables)]) for text in arguments.zero),
    }


def _names(lists: list[str], columns: Sequence[str]) -> list[str]:
    """A name that holds a comma is given by itself."""
    parts = ([text] if text in columns else text.split(",") for text in lists)
    return [name.strip() for part in parts for name in part if name.strip()]


def _merge(text: str, columns: Sequence[str]) -> tuple[str, tuple[str, ...]]:
    name, _, items = text.partition("=")
    if not name.strip() or not items.strip():
        raise InputError(
            f"--merge takes NAME=ITEM,ITEM, such as “Low mood=down,-cheerful”; not “{text[:60]}”."
        )
    return name.strip(), tuple(_names([items], columns))


def _named(text: str, usage: str) -> tuple[str, str]:
    name, _, value = text.rpartition("=")
    if not name.strip():
        raise InputError(f"{usage}; not “{text[:60]}”.")
    return name, value


def _answers(text: str) -> list[str]:
    """An answer may hold a comma, or start with <."""
    return text.split(next((mark for mark in (" < ", ",") if mark in text), "<"))


def _kept_rows(texts: list[str]) -> bool | list[str]:
    rows = _names(texts, ())
    if wrong := [row for row in rows if not row.isdecimal()]:
        raise InputError(f"--keep-odd takes a row's number, or nothing for all rows; not “{wrong[0][:60]}”.")
    return "" in texts or rows


def _number(text: str | None, option: str) -> float | None:
    return None if text is None else typed_number(text, option)


def _pair(text: str, variables: Sequence[str]) -> tuple[str, str]:
    """The names may hold colons themselves."""
    known = {name.casefold(): name for name in variables}
    for at in (at for at, char in enumerate(text) if char == ":"):
        cause, outcome = text[:at].strip().casefold(), text[at + 1 :].strip().casefold()
        if cause in known and outcome in known:
            return known[cause], known[outcome]
    raise InputError(f"--zero takes CAUSE:OUTCOME, two of {', '.join(variables)}; not “{text[:60]}”.")
