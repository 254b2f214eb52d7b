"""Tables as CSV files and as an xlsx workbook. Text is never run as a formula."""

import io
import math
import re
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from ctdash.analysis.bands import drift_draws, unstable_share
from ctdash.analysis.comparison import compare
from ctdash.analysis.dynamics import dynamics
from ctdash.model import DataFrame, InputError, Model
from ctdash.model.time_units import format_duration
from ctdash.parallel import Progress, part_of
from ctdash.readers.models.names import as_text_cell
from ctdash.results.catalogue import all_tables
from ctdash.results.of_model.rankings import estimated_targets
from ctdash.results.question import Question
from ctdash.wording.effects import dynamics_sentence
from ctdash.wording.scenarios import describe_step
from ctdash.wording.targets import assumed
from ctdash.wording.uncertainty import ASSUMPTIONS, cautions, draws_sentence, links_sentence, origin_text

# Excel's own limits. One row holds the header.
_SHEET_ROWS, _SHEET_NAME = 2**20 - 1, 31
_NOT_IN_SHEET_NAMES = re.compile(r"[\[\]:*?/\\\x00-\x1f]")
# Excel shows no more of a cell than fits its highest row.
_NOTE_LETTERS = 2000


def table_csv(frame: DataFrame) -> bytes:
    """At full precision, in UTF-8 with the mark that Excel needs to recognise it."""
    safe = frame.rename(columns=_csv_cell)
    for position, dtype in enumerate(frame.dtypes):
        if dtype.kind not in "biuf":
            safe.isetitem(position, frame.iloc[:, position].map(_csv_cell))
    return safe.to_csv(index=False, lineterminator="\n").encode("utf-8-sig", "replace")


def workbook(frames: Mapping[str, DataFrame], notes: Sequence[str]) -> bytes:
    """A sheet of notes, with those in each frame's `attrs["notes"]`; then a sheet for each title."""
    from xlsxwriter import Workbook

    for title, frame in frames.items():
        if len(frame) > _SHEET_ROWS:
            raise InputError(_too_long(title, frame))
    file = io.BytesIO()
    # Otherwise the sheets pass through temporary files.
    with Workbook(file, {"in_memory": True}) as book:
        first, *sheets = map(book.add_worksheet, _sheet_names(["Notes", *frames]))
        own = [f"{title}: {note}" for title, frame in frames.items() for note in frame.attrs.get("notes", ())]
        first.set_column(0, 0, 120, book.add_format({"text_wrap": True, "valign": "top"}))
        parts = (part for note in (*notes, *own) for part in textwrap.wrap(note, _NOTE_LETTERS))
        for row, part in enumerate(parts):
            _write_text(first, row, 0, part)
        bold = book.add_format({"bold": True, "bottom": 1})
        for sheet, frame in zip(sheets, frames.values(), strict=True):
            sheet.set_row(0, None, bold)
            _write_frame(sheet, frame)
    return file.getvalue()


def model_workbook(
    model: Model, question: Question, reference: Model | None = None, progress: Progress | None = None
) -> bytes:
    """Every table that applies. The notes name those that overflow or are too long for a sheet."""
    found, failures = all_tables(model, question, part_of(progress, 0, 0.7))
    frames = {table.title: table.to_frame() for table in found.values()}
    if reference is not None:
        try:
            frames["Comparison"] = compare(
                reference, model, question.dts, part_of(progress, 0.7, 0.8)
            ).to_frame()
        except InputError as error:
            failures.append(f"The comparison is left out. {error}")
    for title in [title for title, frame in frames.items() if len(frame) > _SHEET_ROWS]:
        failures.append(_too_long(title, frames.pop(title)))
    return workbook(frames, [*model_notes(model, question), *failures])


def model_notes(model: Model, question: Question) -> list[str]:
    """What a reader of the tables must know about the model, and what the ranking assumed."""
    notes = [
        f"Model: {model.name}",
        model.origin and f"Origin: {origin_text(model)}",
        *model.caveats,
        model.no_advice,
        links_sentence(model),
        "The effects were changed by hand." if model.edited else "",
        f"Times are in {model.time_unit}."
        if model.time_unit
        else "Times are in the model's own, unnamed unit.",
        dynamics_sentence(dynamics(model), model.time_unit),
        "Each effect runs from the variable under “from” (the cause) to the one under “to” (the outcome).",
        _interval_note(model),
    ]
    if model.interval_range:
        shortest, longest = (format_duration(end, model.time_unit) for end in model.interval_range)
        notes.append(f"The data had intervals from {shortest} to {longest}. Other Δt are extrapolated.")
    for number, scenario in enumerate(model.scenarios, 1):
        present = [f"{name} starts {value:+g} from equilibrium" for name, value in scenario.present]
        steps = [describe_step(model, step).removesuffix(".") for step in scenario.interventions]
        notes.append(f"Scenario {number}, “{scenario.name}”: {'; '.join(present + steps) or 'do nothing'}.")
    if question.horizon is not None:
        notes.append(f"The targets are ranked over {format_duration(question.horizon, model.time_unit)}.")
        with suppress(InputError):  # Then there is no ranking, and `all_tables` says why.
            notes += assumed(estimated_targets(model, question))
        notes += cautions(model)
    if question.horizon is not None or model.scenarios:
        notes += ASSUMPTIONS
    return list(filter(None, notes))


def _interval_note(model: Model) -> str:
    if (draws := drift_draws(model)) is not None:
        source = draws_sentence(len(draws), unstable_share(draws))
        return f"Columns that end in _lower and _upper are the ends of 95% intervals. {source}"
    if model.drift_se is not None:
        return (
            "Standard errors give 95% intervals for the drift only. Other tables need draws or a covariance."
        )
    return draws_sentence(0, None)


def _csv_cell(value: Any) -> Any:
    return as_text_cell(value) if isinstance(value, str) else value


def _too_long(title: str, frame: DataFrame) -> str:
    return (
        f"The table “{title}” has {len(frame):,} rows, and a sheet holds {_SHEET_ROWS:,}. "
        "Save it as CSV, or choose fewer Δt."
    )


def _sheet_names(titles: Iterable[str]) -> list[str]:
    names, taken = [], {"history"}  # Excel keeps this name for itself.
    for title in titles:
        name = stem = _NOT_IN_SHEET_NAMES.sub(" ", title)[:_SHEET_NAME].strip("' ") or "Table"
        number = 1
        while name.lower() in taken:
            number += 1
            name = f"{stem[: _SHEET_NAME - 4]} {number}"
        names.append(name)
        taken.add(name.lower())
    return names


def _write_frame(sheet: Any, frame: DataFrame) -> None:
    sheet.freeze_panes(1, 0)
    for column, (name, values) in enumerate(frame.items()):
        _write_text(sheet, 0, column, str(name))
        texts = [] if values.dtype.kind in "biuf" else values.astype(str).dropna().unique()
        sheet.set_column(column, column, min(max(11, *map(len, [str(name), *texts])) + 2, 50))
        for row, (value, known) in enumerate(zip(values.tolist(), values.notna().tolist(), strict=True), 1):
            if not known:
                continue
            if isinstance(value, bool):
                sheet.write_boolean(row, column, value)
            elif isinstance(value, float | int) and math.isfinite(value):
                sheet.write_number(row, column, value)
            else:
                _write_text(sheet, row, column, str(value))


def _write_text(sheet: Any, row: int, column: int, text: str) -> None:
    """A cell of type text is never a formula, so it needs no apostrophe as in a CSV file."""
    text = text.encode(errors="replace").decode()
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    elif text:
        sheet.write_string(row, column, text)
