"""One effect, split into its direct and its indirect part."""

from dataclasses import replace

import numpy as np

from ctdash.analysis.bands import Band, effect_bands, has_bands
from ctdash.analysis.dynamics import curve_grid
from ctdash.analysis.effects import PathEffects, effects
from ctdash.figures.charts import noted
from ctdash.model import Model
from ctdash.results.advice.path import PARTS, path_figure
from ctdash.results.description import Description, Text, fields_of
from ctdash.results.of_model.result import (
    Described,
    Figure,
    ModelResult,
    Need,
    band_or_note,
    numbers_by_interval,
)
from ctdash.results.question import Question
from ctdash.results.table import Table, estimate_columns, label_columns
from ctdash.wording.effects import effect_axis

_HEADINGS = {part: part.title() for part in PARTS}


def _found(model: Model, question: Question) -> tuple[PathEffects, dict[str, Band], list[str]]:
    def stacked() -> Band:
        found = effect_bands(model, split.dts, split.cause, split.outcome, split.mediators)
        parts = [getattr(found, part) for part in PARTS]
        return Band(np.array([part.lower for part in parts]), np.array([part.upper for part in parts]))

    assert question.path is not None
    split, notes = effects(model, question.dts, *question.path), list[str]()
    if not has_bands(model):
        return split, {}, notes
    band = band_or_note(stacked, (len(PARTS), len(split.dts)), ", ".join(PARTS), notes)
    return split, {part: band[k] for k, part in enumerate(PARTS)}, notes


def _as_table(model: Model, split: PathEffects, bands: dict[str, Band], notes: list[str]) -> Table:
    held = "; ".join(split.mediators)
    columns = label_columns(
        {"from": [split.cause], "to": [split.outcome], "through": [held], "dt": split.dts}
    )
    for part in PARTS:
        columns |= estimate_columns(part, getattr(split, part), bands.get(part))
    headings = {"from": "From", "to": "To", "through": "Held"} | _HEADINGS
    caption = f"{effect_axis(model)}. The direct part remains when the mediators are held."
    return Table(PATH.title, columns, headings, caption, notes)


def _table(model: Model, question: Question) -> Table:
    return _as_table(model, *_found(model, question))


def _printed(model: Model, question: Question) -> Description:
    split, bands, notes = _found(model, question)
    mediators = ", ".join(split.mediators) or "none"
    table = replace(
        _as_table(model, split, bands, notes),
        title=f"Effect from {split.cause} to {split.outcome} (mediators: {mediators})",
        headings={"dt": "Δt"} | _HEADINGS,
    )
    names = fields_of(split, "cause", "outcome", "mediators")
    rows = [names | {part: getattr(split, part)[row] for part in PARTS} for row in range(len(split.dts))]
    return Description([table, Text(notes)], numbers_by_interval(len(rows), {"path": rows}, bands))


def _figure(model: Model, question: Question) -> Described:
    assert question.path is not None
    end = max(question.dts)
    dts = curve_grid(model, end)
    split = effects(model, dts, *question.path)
    bands = effect_bands(model, dts, *question.path) if has_bands(model) else None
    return Described(noted(path_figure(model, split, bands, end), "Shaded: 95% bands." if bands else ""))


PATH: ModelResult = ModelResult(
    key="path",
    title="Chosen path",
    meaning="The effect of “from” on “to”. The direct part remains when the variables in “through” are held.",
    table=_table,
    printed=_printed,
    figures=[Figure("path", _figure, fewest_variables=2, only_in_bundle=True)],
    needs=[Need("path", lambda model, question: question.path)],
)
