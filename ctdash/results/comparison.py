"""How a second model differs from a first."""

from collections.abc import Sequence
from typing import Any

from ctdash.analysis.comparison import Comparison
from ctdash.model import Model
from ctdash.model.time_units import format_duration, unit_name
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.differences import Effects, Headings, all_effects, effects_table, variables_table
from ctdash.results.table import Table
from ctdash.wording.comparison import comparison_sentences


def describe_comparison(first: Model, second: Model, found: Comparison, rows: Sequence[int]) -> Description:
    """`rows` are the positions in `found.dts` of the intervals to show, in their order."""
    sentences = comparison_sentences(found)
    parts: list[Part] = [
        Text([f"First: {first.name}", *first.caveats, f"Second: {second.name}", *second.caveats]),
        Text(sentences),
        Text(found.notes),
    ]
    if found.levels:
        parts.append(levels_table(found, Headings()))
    parts.append(drift_table(found, Headings(), all_effects(len(found.variables))))
    for row in rows:
        parts += _tables_at(found, row)
    numbers = {
        "first": fields_of(first, "name", "caveats"),
        "second": fields_of(second, "name", "caveats"),
        **fields_of(found, "variables", "only_first", "only_second", "time_unit", "notes"),
        "sentences": sentences,
        **fields_of(found, "levels_p", "dynamics_p", "levels", "drift"),
        "at": [_numbers_at(found, row) for row in rows],
    }
    return Description(parts, numbers)


def levels_table(found: Comparison, headings: Headings) -> Table:
    assert found.levels
    return variables_table("Levels, in points", found.variables, found.levels, headings)


def drift_table(found: Comparison, headings: Headings, effects: Effects) -> Table:
    title = f"Direct effects, per {unit_name(found.time_unit)[:-1]}"
    return effects_table(title, found.variables, found.drift, headings, effects)


def _tables_at(found: Comparison, row: int) -> list[Table]:
    names = found.variables
    after = f"after {format_duration(found.dts[row], found.time_unit)}"
    effects = all_effects(len(names))
    return [
        effects_table(f"Lagged effects {after}", names, found.lagged[row], Headings(), effects),
        variables_table(f"TEC {after}", names, found.tec[row], Headings()),
        variables_table(f"IEC {after}", names, found.iec[row], Headings()),
    ]


def _numbers_at(found: Comparison, row: int) -> dict[str, Any]:
    return {"dt": found.dts[row], "lagged": found.lagged[row], "tec": found.tec[row], "iec": found.iec[row]}
