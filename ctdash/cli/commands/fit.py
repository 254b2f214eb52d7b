"""`ctdash fit`: from a data file to a model, or to one for each person or part."""

from __future__ import annotations

import argparse
import shlex
from dataclasses import fields
from pathlib import Path
from typing import Any

from ctdash.cli.fit_files import add_file_options, check_files, save_fit, save_fits
from ctdash.cli.fit_options import add_fit_options, keywords_from
from ctdash.cli.layout import show
from ctdash.cli.output import progress_bar
from ctdash.fitting import api
from ctdash.model import DataFrame, InputError
from ctdash.readers.data import DataChoices, propose, split_series, to_series
from ctdash.readers.data.proposal import named_unit
from ctdash.readers.data.tables.files import data_table
from ctdash.results.fits.fit import describe_fit
from ctdash.results.fits.several import describe_fits

_MOST_PROPOSED = 8


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="DATA", type=Path, help="a CSV, Excel, SPSS, Stata or R file")
    add_fit_options(parser)
    several = parser.add_argument_group("several fits").add_mutually_exclusive_group()
    several.add_argument(
        "--each", action="store_true", help="one model for each person, each standardised by itself"
    )
    several.add_argument(
        "--split", metavar="COL", help="one model for each value of this column, all on one scale"
    )
    results = parser.add_argument_group("results")
    add = results.add_argument
    add(
        "--check-error",
        action="store_true",
        help="with ml: fit again, to see whether measurement error changes the picture",
    )
    add_file_options(results)
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    check_files(arguments)
    frame = data_table(arguments.file, arguments.sheet)
    keywords = keywords_from(arguments, list(map(str, frame.columns)))
    _require_columns(frame, keywords)
    if not arguments.json:
        print(_understood(frame, keywords, arguments.split), flush=True)
    keywords["thorough"] = arguments.check_error
    if arguments.each or arguments.split is not None:
        _run_several(frame, keywords, arguments)
        return
    with progress_bar("Fitting") as progress:
        fit = api.fit(frame, progress=progress, **keywords)
    show(describe_fit(fit), arguments.json)
    save_fit(fit, arguments)


def _run_several(frame: DataFrame, keywords: dict[str, Any], arguments: argparse.Namespace) -> None:
    with progress_bar("Fitting") as progress:
        if arguments.each:
            fits = api.fit_each(frame, progress=progress, **keywords)
        else:
            fits = api.fit_split(frame, by=arguments.split, progress=progress, **keywords)
    if not fits.fits:
        name, why = next(iter(fits.failures.items()))
        raise InputError(
            f"None of the {len(fits.failures):,} models could be fitted. The first, {name}: {why}"
        )
    show(describe_fits(fits), arguments.json)
    save_fits(fits, arguments)


def _understood(frame: DataFrame, keywords: dict[str, Any], split: str | None) -> str:
    """Said before the wait, so that a wrong column shows at once."""
    names = {field.name for field in fields(DataChoices)} - {"schedule"}
    choices = DataChoices(**{name: keywords[name] for name in names & keywords.keys()})
    if split is None:
        parts = [to_series(frame, choices)]
        lines = [f"Read as {parts[0].summary}."]
    else:
        parts = list(split_series(frame, choices, split).values())
        lines = [f"Read as {part.summary}, where {part.name}." for part in parts]
    if parts[0].time_unit is None and (unit := named_unit(choices.time)):
        lines[-1] += f" The times have no unit. If they are {unit}, add --time-unit {unit}."
    return "\n".join(lines)


def _require_columns(frame: DataFrame, keywords: dict[str, Any]) -> None:
    needed = ("variables",) if keywords["row_order"] else ("time", "variables")
    missing = [name for name in needed if not keywords[name]]
    if not missing:
        return
    proposal = propose(frame)
    proposed = {name: getattr(proposal, name)[:_MOST_PROPOSED] for name in missing}
    if proposal.id and not keywords["id"]:
        proposed["id"] = (proposal.id,)
    if "time" in missing and proposal.time_unit and not keywords["time_unit"]:
        proposed["time-unit"] = (proposal.time_unit,)
    flags = [f"--{name} {shlex.quote(','.join(names))}" for name, names in proposed.items() if names]
    options = " and ".join(f"--{name}" for name in missing)
    sentences = [f"Name the columns with {options}."]
    if "time" in missing and not proposal.time:
        sentences.append("No column looks like a time: --row-order counts the rows as equal steps instead.")
        flags.insert(0, "--row-order")
    if flags:
        sentences.append(f"For this file, try: {' '.join(flags)}")
    raise InputError(" ".join(sentences))
