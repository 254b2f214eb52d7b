"""`ctdash pool`: a meta-analysis of models from separate samples."""

from __future__ import annotations

import argparse
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ctdash.analysis.bands import percentiles
from ctdash.cli import options
from ctdash.cli.group_output import variation_document, variation_texts
from ctdash.cli.output import check_output, print_json, say_written, table, wrapped, write_unless_input
from ctdash.exports.model_file import model_json
from ctdash.fitting import api
from ctdash.model.time_units import unit_name
from ctdash.wording.group import studies_answers

if TYPE_CHECKING:
    from ctdash.fitting.pooling.studies import PooledModels


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.description = (
        "Pool models of the same variables from separate samples. The options for reading apply to all; "
        "--time-unit only to a model that names none."
    )
    add = parser.add_argument
    add("files", metavar="FILE", nargs="+", help="two or more models, each with draws or a covariance")
    options.add_reading_options(parser)
    add("--seed", type=int, default=0, help="the same seed gives the same draws (default: 0)")
    add("--output", metavar="MODEL", type=Path, help="the model file of the typical study")
    add("--json", action="store_true", help="print one JSON object")


def run(arguments: argparse.Namespace) -> None:
    inputs = {f"one of the models, “{file}”": file for file in arguments.files}
    if arguments.output:
        check_output(arguments.output, inputs)
    models = [options.one_of_several(arguments, file, f"“{file}”") for file in arguments.files]
    if len({model.name for model in models}) < len(models):
        models = [replace(model, name=file) for model, file in zip(models, arguments.files, strict=True)]
    pooled = api.pool(models, arguments.seed)
    if arguments.json:
        print_json(_document(pooled, arguments.files))
    else:
        print(_text(pooled))
    if arguments.output:
        write_unless_input(arguments.output, model_json(pooled.model).encode(), inputs)
        say_written(str(arguments.output), arguments.json)


def _document(pooled: PooledModels, files: list[str]) -> dict[str, Any]:
    model = pooled.model
    assert model.draws is not None
    band = percentiles(model.draws)
    return {
        **{name: getattr(model, name) for name in ("name", "variables", "time_unit", "chance_of_links")},
        "chance_of_shared_links": pooled.chance_of_shared_links,
        "caveats": model.caveats,
        "drift": model.drift.tolist(),
        "band": {"lower": band.lower.tolist(), "upper": band.upper.tolist()},
        "variation": variation_document(pooled.variation, "studies"),
        "studies": [
            {"file": file, "name": study.name, "drift": study.drift.tolist()}
            for file, study in zip(files, pooled.studies, strict=True)
        ],
        "notes": pooled.notes,
    }


def _text(pooled: PooledModels) -> str:
    title = f"The typical study's drift, per {unit_name(pooled.model.time_unit)[:-1]}"
    rows = pooled.to_frame()[["from", "to", "drift", "drift_lower", "drift_upper"]].to_numpy().tolist()
    parts = [
        wrapped(pooled.model.origin),
        *(f"{question}\n{wrapped(answer, '  ')}" for question, answer in studies_answers(pooled).items()),
        *map(wrapped, pooled.model.caveats),
        table(title, ["From", "To", "Drift", "2.5%", "97.5%"], rows),
        variation_texts(pooled.variation, "studies")[-1],
        "\n".join(map(wrapped, pooled.notes)),
    ]
    return "\n\n".join(parts)
