"""The files that `ctdash fit` writes. They are checked before the fit, so that a slip costs no waiting."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable, Mapping
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING

from ctdash.cli.output import check_output, is_same_file, say_written, write_unless_input
from ctdash.exports.model_file import cohort_json, model_json
from ctdash.model import InputError, Model
from ctdash.model.numbers import counted
from ctdash.model.saved.cohort import NO_COHORT

if TYPE_CHECKING:
    from ctdash.fitting.result import Fit
    from ctdash.fitting.several import Fits


def add_file_options(group: argparse._ArgumentGroup) -> None:
    add = group.add_argument
    add(
        "--output",
        metavar="MODEL",
        type=Path,
        help="the model file; with --each or --split, a folder of fit-NAME.json",
    )
    add(
        "--persons",
        metavar="FOLDER",
        type=Path,
        help="each pooled person's model file, as person-ID.json; with --split, in folders fit-NAME",
    )
    add("--save-cohort", metavar="FILE", type=Path, help="the group as a prior for a new person")


def check_files(arguments: argparse.Namespace) -> None:
    paths = {
        "--output": arguments.output,
        "--persons": arguments.persons,
        "--save-cohort": arguments.save_cohort,
    }
    paths = {option: path for option, path in paths.items() if path is not None}
    for option, path in paths.items():
        if option != "--output":
            _check_pooling(option, arguments)
        is_folder = option == "--persons" or arguments.each or arguments.split is not None
        if is_folder and (path.is_file() or (path.suffix.lower() == ".json" and not path.is_dir())):
            when = "With --each or --split, " if option == "--output" else ""
            raise InputError(f"{when}{option} is a folder for the model files. Name a folder.")
        check_output(path, _inputs(arguments), option, is_folder)
    for (one, path), (other, same) in combinations(paths.items(), 2):
        if arguments.split is None and is_same_file(path, same):
            raise InputError(f"{one} and {other} have the same name. Give each its own.")


def _check_pooling(option: str, arguments: argparse.Namespace) -> None:
    """What the options alone rule out. The data may still lead to one shared model."""
    if arguments.id is None:
        raise InputError(f"{option} needs several persons. Name the column that tells them apart with --id.")
    against = {
        "--each": arguments.each,
        "--split": arguments.split is not None and option == "--save-cohort",
        "--cohort": arguments.cohort is not None,
        "--shared": arguments.shared,
        "--method ml": arguments.method == "ml",
        "--no-traits": arguments.traits is False,
        "--start free": arguments.start == "free",
        "--origin": arguments.origin is not None,
        "--no-dynamic-error": not arguments.dynamic_error,
        "--no-intercept": not arguments.intercept,
    }
    if other := next((name for name, is_given in against.items() if is_given), None):
        raise InputError(f"{option} needs one pooled fit, which {other} does not give. Drop one of the two.")
    if option == "--save-cohort" and arguments.zero:
        raise InputError(f"{NO_COHORT} Drop --zero or --save-cohort.")


def save_fit(fit: Fit, arguments: argparse.Namespace) -> None:
    if arguments.output:
        _save(model_json(fit.model), arguments.output, "--output", arguments)
    if arguments.persons:
        _save_persons(fit, arguments.persons, arguments)
    if arguments.save_cohort:
        _require_pooled(fit, "--save-cohort")
        if fit.group is None or fit.group.cohort is None:
            raise InputError(f"No cohort was saved. {NO_COHORT}")
        _save(cohort_json(fit.group.cohort), arguments.save_cohort, "--save-cohort", arguments)


def save_fits(fits: Fits, arguments: argparse.Namespace) -> None:
    if arguments.output:
        models = {name: fit.model for name, fit in fits.fits.items()}
        _save_models(models, "fit", arguments.output, "--output", arguments)
    if arguments.persons:
        for stem, fit in zip(_file_stems("fit", fits.fits), fits.fits.values(), strict=True):
            _save_persons(fit, arguments.persons / stem, arguments)


def _require_pooled(fit: Fit, option: str) -> None:
    if fit.group is None:
        why = "has only one person" if fit.n_persons == 1 else "shares one model. To pool, add --no-shared"
        raise InputError(f"{option} needs a pooled fit, but “{fit.model.name}” {why}.")


def _inputs(arguments: argparse.Namespace) -> dict[str, Path | None]:
    return {
        "the data file": arguments.file,
        "the cohort file": arguments.cohort,
        "the schedule": arguments.schedule,
    }


def _save(text: str, path: Path, option: str, arguments: argparse.Namespace) -> None:
    write_unless_input(path, text.encode(), _inputs(arguments), option)
    say_written(str(path), arguments.json)


def _save_persons(fit: Fit, folder: Path, arguments: argparse.Namespace) -> None:
    _require_pooled(fit, "--persons")
    _save_models(fit.persons, "person", folder, "--persons", arguments)


def _save_models(
    models: Mapping[str, Model], prefix: str, folder: Path, option: str, arguments: argparse.Namespace
) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make “{folder}”: {error.strerror}. Choose another {option}.") from None
    for stem, model in zip(_file_stems(prefix, models), models.values(), strict=True):
        write_unless_input(folder / f"{stem}.json", model_json(model).encode(), _inputs(arguments), option)
    say_written(f"{counted(len(models), 'model file')} in {folder}", arguments.json)


def _file_stems(prefix: str, names: Iterable[str]) -> Iterable[str]:
    """Safe on every system, and distinct even where letter case does not count."""
    taken: set[str] = set()
    for name in names:
        # The prefix also avoids the names that Windows reserves, such as CON.
        stem = plain = f"{prefix}-" + re.sub(r"[^\w.-]+", "_", name)[:50].rstrip(".")
        number = 1
        while stem.casefold() in taken:
            number += 1
            stem = f"{plain}-{number}"
        taken.add(stem.casefold())
        yield stem
