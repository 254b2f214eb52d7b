"""What the data behind a fit show about each variable."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ctdash.analysis.bands import Band
from ctdash.model import Model
from ctdash.model.estimates import MEASURES, Estimates
from ctdash.model.time_units import clock_time, unit_name
from ctdash.results.of_model.result import ModelResult, Need
from ctdash.results.question import Question
from ctdash.results.rounding import MISSING, Cell
from ctdash.results.table import Table, estimate_columns
from ctdash.wording.variables import UNCLEAR

HEADINGS = {
    "variable": "Variable",
    "level": "Latest level",
    "change": "Change",
    "half_life": "Half-life",
    "momentary": "Momentary share",
    "swing": "Daily swing",
}
_NOT_ESTIMATED = (np.nan, np.nan, np.nan)


def _table(model: Model, question: Question) -> Table:
    found = [profile.estimates or Estimates() for profile in model.profiles]
    columns: dict[str, Any] = {"variable": model.variables}
    for name in MEASURES:
        value, lower, upper = np.array([getattr(each, name) or _NOT_ESTIMATED for each in found]).T
        columns |= estimate_columns(name, value, Band(lower, upper))
    columns["changed"] = [each.changed for each in found]
    columns["rhythmic"] = [each.rhythmic for each in found]
    columns["peak_hour"] = np.array([each.peak_hour for each in found], float)
    columns["answers"] = [profile.estimates and profile.estimates.answers for profile in model.profiles]

    table = Table(FINDINGS.title, columns, _headings(found), _caption(model))
    worded = {
        "change": _only_if_clear(table.cells("change"), columns["changed"]),
        "swing": _only_if_clear(table.cells("swing"), columns["rhythmic"]),
        "peak_hour": [Cell("" if each.peak_hour is None else clock_time(each.peak_hour)) for each in found],
    }
    return replace(table, worded=worded)


def _headings(found: Sequence[Estimates]) -> dict[str, str]:
    headings = HEADINGS | {"peak_hour": "Highest at", "answers": "Answers"}
    for name in MEASURES:
        if not any(getattr(each, name) for each in found):
            del headings[name]
    if all(each.answers == "varied" for each in found):
        del headings["answers"]
    return headings


def _only_if_clear(cells: Sequence[Cell], is_clear: Sequence[bool]) -> list[Cell]:
    """An interval can leave out 0 where the overall test finds nothing, and must not read as a finding."""
    pairs = zip(cells, is_clear, strict=True)
    return [cell if clear or cell.value == MISSING else Cell(UNCLEAR) for cell, clear in pairs]


def _caption(model: Model) -> str:
    sentences = [
        f"Scores are in scale points, and half-lives in {unit_name(model.time_unit)}.",
        "The change runs from the first report to the last.",
        "The momentary share of the variance is gone by the next prompt.",
    ]
    if model.edited:
        sentences.append("These describe the data, and do not follow the changes made to the drift by hand.")
    return " ".join(sentences)


def _has_estimates(model: Model, question: Question) -> bool:
    return any(profile.estimates for profile in model.profiles)


FINDINGS: ModelResult = ModelResult(
    key="findings",
    title="What the data show",
    meaning="Of the fit, whatever was edited since. level, its change since the first report and the daily swing "
    "are in scale points. half_life holds if the others stay put. momentary is a share of the variance. "
    "change and swing are findings only where changed and rhythmic are true.",
    table=_table,
    needs=[Need("model that was fitted with priors", _has_estimates)],
)
