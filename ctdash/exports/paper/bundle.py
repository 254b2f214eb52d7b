"""What the bundle holds, and the zip file that holds it."""

import io
import os
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from ctdash.analysis.bands import drift_intervals
from ctdash.analysis.dynamics import first_interval, natural_range
from ctdash.exports.drawing import COLUMNS, FORMATS, PIXELS_PER_MM
from ctdash.exports.paper.methods import methods_markdown
from ctdash.exports.paper.rounded import MOST_ROWS, rounded_tables
from ctdash.exports.paper.typeset import latex_document, latex_table, word_document
from ctdash.exports.pictures import drawn, usual_intervals
from ctdash.exports.script import bundle_script
from ctdash.exports.sharing import shareable
from ctdash.exports.spreadsheets import model_notes, table_csv
from ctdash.exports.writing import write_whole
from ctdash.figures.networks import Arrows
from ctdash.model import InputError, Model, TooLargeError
from ctdash.model.arrays import as_finite
from ctdash.model.limits import MAX_MAGNITUDE
from ctdash.parallel import Progress
from ctdash.results.catalogue import all_tables, results_of
from ctdash.results.of_model.result import Described
from ctdash.results.question import EffectPath, Question, Variable

_README = f"""\
figures/single, figures/double   Each figure {COLUMNS["single"]} and {COLUMNS["double"]} mm wide, as SVG, PDF and 300 dpi PNG.
tables/tables.docx               Rounded tables for Word, of up to {MOST_ROWS:,} rows each.
tables/latex                     The same for LaTeX. tables.tex gathers them.
tables/full                      Every table at full precision. notes.txt explains the columns.
methods.md                       A methods paragraph. Fill in what it marks as "To complete".
reproduce.py                     Holds the model, and makes this bundle again.

It holds no rows of data. Check the names of variables and influences before you publish.
"""


def save_bundle(
    model: Model,
    file: str | os.PathLike[str],
    dt: float | None = None,
    *,
    dts: Any = None,
    arrows: Arrows = "strongest",
    horizon: float | None = None,
    outcome: Variable | None = None,
    until: float | None = None,
    path: EffectPath | None = None,
    keep_names: bool = False,
) -> None:
    """Write a zip file for a paper: figures, tables, a methods paragraph and a script that reproduces them.

    `dt` is the interval of the lagged network, the heatmap and the rounded tables. Full tables hold `dts` too, and
    curves end at the largest. `arrows` is "strongest", "all" or "clear". `keep_names` is as in `shareable`. The rest
    is as in `tables`.
    """
    question = Question(usual_intervals(model) if dts is None else dts, horizon, outcome, until, path)
    write_whole(file, bundle(model, question, dt, arrows, keep_names))


def bundle(
    model: Model,
    question: Question,
    dt: float | None,
    arrows: Arrows,
    keep_names: bool = False,
    progress: Progress | None = None,
) -> bytes:
    model, report = shareable(model, keep_names), progress or (lambda share: None)
    dt = (
        first_interval(natural_range(model))
        if dt is None
        else float(as_finite(dt, "Δt", (), MAX_MAGNITUDE**2))
    )
    if dt <= 0:
        raise InputError(f"The lagged network needs a Δt above 0, not {dt:g}. Give the interval to show.")
    if arrows == "clear" and drift_intervals(model) is None:
        raise InputError("Only a model with intervals has clear arrows. Choose strongest or all.")
    question = replace(question.about(model), dts=sorted({*question.dts, dt}), dt=dt, arrows=arrows)
    files: dict[str, bytes | str] = {}
    figures, missing = _figures(model, question), []
    for number, (name, described) in enumerate(figures.items()):
        report(0.8 * number / len(figures))
        try:
            files |= _figure_files(name, described())
        except TooLargeError as error:
            missing.append(f"The figure “{name}” is left out. {error}")
    report(0.8)
    tables, failures = _table_files(model, question, dt)
    texts = {
        "README.txt": "\n".join([_README, *missing, *failures]),
        "methods.md": methods_markdown(model, question, dt, arrows),
        "reproduce.py": bundle_script(model, question, dt, arrows, keep_names),
    }
    return _zipped({**texts, **files, **tables})


def _figures(model: Model, question: Question) -> dict[str, Callable[[], Described]]:
    """By the name of their files."""
    found: dict[str, Callable[[], Described]] = {}
    for result in results_of(model, question):
        for figure in result.figures:
            if figure.for_each:
                for number, each in enumerate(figure.for_each(model), 1):
                    found[f"{figure.key}-{number}"] = partial(figure.describe, model, question, each)
            elif model.size >= figure.fewest_variables:
                found[figure.key] = partial(figure.describe, model, question)
    return found


def _figure_files(name: str, described: Described) -> dict[str, bytes]:
    pictures = {column: drawn(described, width * PIXELS_PER_MM) for column, width in COLUMNS.items()}
    return {
        f"figures/{column}/{name}.{format}": picture.content(format)
        for column, picture in pictures.items()
        for format in FORMATS
    }


def _table_files(model: Model, question: Question, dt: float) -> tuple[dict[str, bytes | str], list[str]]:
    """And a sentence on each table that cannot be computed."""
    tables, failures = all_tables(model, question)
    rounded = rounded_tables(tables, model, dt)
    notes = [f"{key}.csv: {note}" for key, table in tables.items() for note in table.notes]
    with zipfile.ZipFile(
        io.BytesIO(word_document(rounded))
    ) as word:  # Packed again, to lose the time of writing.
        document = _zipped({name: word.read(name) for name in word.namelist()})
    return {
        "tables/tables.docx": document,
        "tables/latex/tables.tex": latex_document(rounded),
        **{f"tables/latex/{table.key}.tex": latex_table(table) for table in rounded},
        **{f"tables/full/{key}.csv": table_csv(table.to_frame()) for key, table in tables.items()},
        "tables/full/notes.txt": "\n".join([*model_notes(model, question), "", *notes, ""]),
    }, failures


def _zipped(files: Mapping[str, bytes | str]) -> bytes:
    """Without dates, so that the same files give the same bytes."""
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            data = content.encode(errors="replace") if isinstance(content, str) else content
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()
