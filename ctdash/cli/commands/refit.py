"""`ctdash refit`: fit a longer export as a model was fitted, and say what changed."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctdash.cli.fit_output import fit_document
from ctdash.cli.output import (
    check_output,
    finite_or_none,
    print_json,
    progress_bar,
    say_written,
    table,
    wrapped,
    write_unless_input,
)
from ctdash.exports.model_file import model_json
from ctdash.fitting import api
from ctdash.model import InputError
from ctdash.readers import read_model

if TYPE_CHECKING:
    from ctdash.fitting.follow_up.expectation import Expectation
    from ctdash.fitting.follow_up.refit import Refit


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="the model file of an earlier fit")
    add("file", metavar="DATA", type=Path, help="the longer export")
    add("--sheet", metavar="NAME", help="the sheet, or R object, to read")
    add(
        "--same-diary",
        action="store_true",
        help="DATA is the same person's, though it has corrections or only the new days",
    )
    add("--scenario", metavar="NAME", help="compare the new reports with this scenario of MODEL")
    add(
        "--schedule", metavar="FILE", type=Path, help="an experiment's exercises, instead of any earlier ones"
    )
    add(
        "--output",
        metavar="NEW",
        type=Path,
        help="the new model file, with the names, goals and scenarios of MODEL",
    )
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    from ctdash.fitting.follow_up.refit import scenario_named

    inputs = {
        "the earlier model": arguments.model,
        "the data file": arguments.file,
        "the schedule": arguments.schedule,
    }
    if arguments.output:
        check_output(arguments.output, inputs)
    model = read_model(arguments.model)
    if arguments.scenario is not None:
        scenario_named(model, arguments.scenario)  # A slip should cost no waiting.
    more = {"schedule": arguments.schedule} if arguments.schedule else {}
    with progress_bar("Fitting") as progress:
        found = api.refit(
            model,
            arguments.file,
            same_diary=arguments.same_diary,
            progress=progress,
            sheet=arguments.sheet,
            **more,
        )
    notes, expected = list(found.notes), None
    try:
        expected = found.expected(arguments.scenario) if found.new_rows else None
    except InputError as error:  # The new fit is still of use.
        notes.append(str(error))
    if arguments.json:
        print_json(_document(found, expected, notes))
    else:
        print(_text(found, expected, notes))
    if arguments.output:
        write_unless_input(arguments.output, model_json(found.model).encode(), inputs)
        say_written(str(arguments.output), arguments.json)


def _document(found: Refit, expected: Expectation | None, notes: list[str]) -> dict[str, Any]:
    return {
        "name": found.model.name,
        "rows": len(found.series.times),
        "new_rows": found.new_rows,
        "changes": found.changes,
        "notes": notes,
        "variables": [
            {key: value if isinstance(value, str) else finite_or_none(value) for key, value in row.items()}
            for row in found.to_frame().to_dict("records")
        ],
        "expected": expected
        and {
            "scenario": expected.scenario,
            "variables": expected.series.variables,
            "share_inside": expected.share_inside,
            "inside": list(map(finite_or_none, expected.inside)),
            "difference": list(map(finite_or_none, expected.difference)),
            "sentences": expected.sentences,
        },
        "fit": fit_document(found.fit),
    }


def _text(found: Refit, expected: Expectation | None, notes: list[str]) -> str:
    doubts = [*found.model.caveats, *notes, found.caveat]
    parts = [
        "\n".join(
            [found.model.name, *map(wrapped, found.changes), *(wrapped(text, "Note: ") for text in doubts)]
        ),
        table(
            f"Latest levels, and half-lives in {found.model.time_unit or 'time units'}",
            ["variable", "level before", "level now", "half-life before", "half-life now"],
            found.to_frame()[
                ["variable", "level_before", "level", "half_life_before", "half_life"]
            ].to_numpy(),
        ),
    ]
    if expected:
        rows = zip(expected.series.variables, expected.inside, expected.difference, strict=True)
        header = ["variable", "share in the band", "reported − expected"]
        parts.append(table(wrapped(" ".join(expected.sentences)), header, rows))
    return "\n\n".join(parts)
