"""The `STATISTICS` of each variable over Δt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ctdash.analysis.bands import Band, has_bands
from ctdash.analysis.dynamics import curve_grid
from ctdash.figures.charts import with_unobserved
from ctdash.figures.curves import variable_figure
from ctdash.model import Array, Model, TooLargeError
from ctdash.model.numbers import listed
from ctdash.results.description import Description, Part, Text
from ctdash.results.of_model.result import (
    Described,
    Figure,
    ModelResult,
    at_interval,
    numbers_by_interval,
)
from ctdash.results.question import Question
from ctdash.results.statistics import STATISTICS, Statistic, statistic_bands, statistic_values
from ctdash.results.table import Table, estimate_columns, label_columns

_CONTINUOUS = [each for each in STATISTICS if not each.is_discrete_time]
# So many entries of Φ are held at once (32 MB).
_MOST_CELLS = 2**22


@dataclass(frozen=True)
class _Curves:
    """By the statistics' keys, indexed [dt, variable]."""

    dts: Array
    values: dict[str, Array]
    bands: dict[str, Band]
    notes: list[str]


def _curves(
    model: Model, dts: Array, statistics: Sequence[Statistic], banded: Sequence[Statistic]
) -> _Curves:
    keys = [each.key for each in statistics]
    parts = np.array_split(dts, 1 + len(dts) * model.drift.size // _MOST_CELLS)
    stacked = np.concatenate([statistic_values(model.drift, part, keys) for part in parts])
    values = {key: stacked[:, k] for k, key in enumerate(keys)}
    notes: list[str] = []
    bands = _bands(model, dts, [each.key for each in banded], notes) if has_bands(model) else {}
    return _Curves(dts, values, bands, notes)


def _bands(model: Model, dts: Array, keys: list[str], notes: list[str]) -> dict[str, Band]:
    """In one pass over the draws. If that fails, one by one, so that only those at fault lose their bands."""
    try:
        band = statistic_bands(model, dts, keys)
    except TooLargeError:
        if len(keys) > 1:
            return {key: _bands(model, dts, [key], notes)[key] for key in keys}
        notes.append(
            f"No intervals for {keys[0]}. In too many draws it is undefined, or too large to compute."
        )
        band = Band(*np.full((2, len(dts), 1, model.size), np.nan))
    return {key: band[:, k] for k, key in enumerate(keys)}


def _as_table(model: Model, found: _Curves, shown: Sequence[Statistic], caption: str = "") -> Table:
    columns = label_columns({"dt": found.dts, "variable": model.variables})
    for key, values in found.values.items():
        columns |= estimate_columns(key, values, found.bands.get(key))
    headings = {"variable": "Variable"} | {each.key: each.label for each in shown}
    return Table(CENTRALITY.title, columns, headings, caption, found.notes)


def _caption(model: Model, statistics: Sequence[Statistic]) -> str:
    sentences = [each.meaning for each in statistics]
    for unit in dict.fromkeys(each.unit_in(model) for each in statistics if each.unit_in(model)):
        labels = [each.label for each in statistics if each.unit_in(model) == unit]
        sentences.append(f"{listed(labels)}: in {unit}.")
    return " ".join(sentences)


def _table(model: Model, question: Question) -> Table:
    found = _curves(model, np.array(question.dts), STATISTICS, STATISTICS)
    return _as_table(model, found, _CONTINUOUS, _caption(model, _CONTINUOUS))


def _printed(model: Model, question: Question) -> Description:
    found = _curves(model, np.array(question.dts), STATISTICS, _CONTINUOUS)
    table = _as_table(model, found, STATISTICS)
    parts: list[Part] = [*(at_interval(table, dt, model) for dt in question.dts), Text(found.notes)]
    return Description(parts, numbers_by_interval(len(found.dts), found.values, found.bands))


def report_table(model: Model, dt: float) -> Table | None:
    """None if no statistic applies to so few variables."""
    shown = [each for each in STATISTICS if each.in_report and model.size >= each.fewest_variables]
    if not shown:
        return None
    found = _curves(model, np.array([dt]), shown, shown)
    return at_interval(_as_table(model, found, shown, _caption(model, shown)), dt, model)


def _figure(statistic: Statistic, model: Model, question: Question) -> Described:
    dts, keys = curve_grid(model, max(question.dts)), [statistic.key]
    values = statistic_values(model.drift, dts, keys)[:, 0]
    band = statistic_bands(model, dts, keys)[:, 0] if has_bands(model) else None
    figure, _ = variable_figure(
        model.variables, dts, values, model.time_unit, statistic.axis(model), band=band
    )
    return Described(with_unobserved(figure, model.interval_range))


CENTRALITY: ModelResult = ModelResult(
    key="centrality",
    title="Centrality",
    meaning=" ".join(f"{each.meaning.removesuffix('.')} ({each.key})." for each in STATISTICS),
    table=_table,
    printed=_printed,
    figures=[
        Figure(each.key, partial(_figure, each), fewest_variables=each.fewest_variables)
        for each in _CONTINUOUS
    ],
)
