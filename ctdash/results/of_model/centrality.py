"""The `STATISTICS` of each variable over Δt."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ctdash.analysis.bands import Band, has_bands
from ctdash.analysis.dynamics import curve_grid
from ctdash.figures.charts import with_unobserved
from ctdash.figures.curves import variable_figure
from ctdash.model import Array, Model
from ctdash.model.scales import state_unit
from ctdash.results.description import Description, Part, Text
from ctdash.results.of_model.result import (
    Described,
    Figure,
    ModelResult,
    at_interval,
    band_or_note,
    numbers_by_interval,
)
from ctdash.results.question import Question
from ctdash.results.statistics import STATISTICS, Statistic, statistic_bands, statistic_values
from ctdash.results.table import Table, estimate_columns, label_columns

_CONTINUOUS = [each for each in STATISTICS if not each.is_discrete_time]
_DISCRETE = [each for each in STATISTICS if each.is_discrete_time]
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
    model: Model, dts: Array, statistics: Sequence[Statistic], *with_bands: Sequence[Statistic]
) -> _Curves:
    """Each group in `with_bands` gets its bands in one pass over the draws, and overflows as one."""
    keys = [each.key for each in statistics]
    parts = np.array_split(dts, 1 + len(dts) * model.drift.size // _MOST_CELLS)
    stacked = np.concatenate([statistic_values(model.drift, part, keys) for part in parts])
    found = _Curves(dts, {key: stacked[:, k] for k, key in enumerate(keys)}, {}, [])
    if has_bands(model):
        for group in with_bands:
            keys = [each.key for each in group]
            shape = (len(dts), len(keys), model.size)
            find = partial(statistic_bands, model, dts, keys)
            band = band_or_note(find, shape, ", ".join(keys), found.notes)
            found.bands.update({key: band[:, k] for k, key in enumerate(keys)})
    return found


def _as_table(model: Model, found: _Curves, shown: Sequence[Statistic], caption: str = "") -> Table:
    columns = label_columns({"dt": found.dts, "variable": model.variables})
    for key, values in found.values.items():
        columns |= estimate_columns(key, values, found.bands.get(key))
    headings = {"variable": "Variable"} | {each.key: each.label for each in shown}
    return Table(CENTRALITY.title, columns, headings, caption, found.notes)


def _caption(model: Model, statistics: Sequence[Statistic]) -> str:
    sentences = [each.meaning for each in statistics]
    if state_unit(model) and all(each.has_unit for each in statistics):
        sentences.append(f"Values are in {state_unit(model)}s.")
    return " ".join(sentences)


def _table(model: Model, question: Question) -> Table:
    found = _curves(model, np.array(question.dts), STATISTICS, _CONTINUOUS, _DISCRETE)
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
    meaning=" ".join(f"{each.key}: {each.meaning}" for each in STATISTICS),
    table=_table,
    printed=_printed,
    figures=[
        Figure(each.key, partial(_figure, each), fewest_variables=each.fewest_variables)
        for each in _CONTINUOUS
    ],
)
