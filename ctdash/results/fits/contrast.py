"""A named question about a difference: between arms, between periods, or between the arms' changes."""

from dataclasses import replace

from ctdash.analysis.bands import CLEAR_P
from ctdash.analysis.comparing.contrasts import Contrast
from ctdash.model.time_units import unit_name
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.differences import Headings, all_effects, effects_table, variables_table
from ctdash.results.table import Table
from ctdash.wording.comparison import contrast_sentences, persons_sentences


def describe_contrast(found: Contrast) -> Description:
    sentences = contrast_sentences(found)
    parts: list[Part] = [Text([*sentences, *persons_sentences(found), *found.notes], found.title)]
    if found.levels:
        parts.append(levels_table(found))
    # Without a clear overall answer, a table of single effects invites picking the chance ones.
    if found.dynamics_p is not None and found.dynamics_p < CLEAR_P:
        parts.append(drift_table(found))
    numbers = {
        **fields_of(found, "title", "first", "second", "variables", "time_unit", "paired", "of_changes"),
        **fields_of(found, "notes", "persons", "levels_p", "dynamics_p", "means_p"),
        "sentences": sentences,
        **fields_of(found, "levels", "jumps", "drift"),
    }
    return Description(parts, numbers)


def levels_table(found: Contrast) -> Table:
    assert found.levels
    table = variables_table("Levels, in points", found.variables, found.levels, _headings(found))
    return replace(table, caption=_direction(found))


def drift_table(found: Contrast) -> Table:
    title = f"Direct effects, per {unit_name(found.time_unit)[:-1]}"
    effects = all_effects(len(found.variables))
    table = effects_table(title, found.variables, found.drift, _headings(found), effects)
    return replace(table, caption=_direction(found))


def _headings(found: Contrast) -> Headings:
    if found.of_changes:
        return Headings(f"Change in {found.first}", f"Change in {found.second}", "Difference")
    return Headings(found.first, found.second, "Difference")


def _direction(found: Contrast) -> str:
    headings = _headings(found)
    return f"The difference is “{headings.second}” minus “{headings.first}”."
