"""What a refit changed, and the new reports against what the earlier model expected."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ctdash.fitting.follow_up.changes import level_and_lingering, level_and_lingering_bands
from ctdash.model import InputError
from ctdash.model.time_units import unit_name
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.fits.fit import describe_fit
from ctdash.results.table import Table

if TYPE_CHECKING:
    from ctdash.fitting.follow_up.expectation import Expectation
    from ctdash.fitting.follow_up.refit import Refit


def describe_refit(found: Refit, scenario: str | None = None) -> Description:
    """`scenario` names the earlier model's scenario that the new reports are compared with."""
    notes = list(found.notes)
    expected = None
    if found.new_rows:
        try:
            expected = found.expected(scenario)
        except InputError as error:  # The new fit is still of use.
            notes.append(str(error))
    parts: list[Part] = [
        Text(found.changes, found.model.name),
        Text([*found.model.caveats, *notes, found.caveat], "Notes"),
        changes_table(found),
    ]
    if expected:
        parts += [Text([" ".join(expected.sentences)]), expectation_table(expected)]
    numbers = {
        "name": found.model.name,
        "rows": len(found.series.times),
        **fields_of(found, "new_rows", "changes"),
        "notes": notes,
        "variables": found.to_frame().to_dict("records"),
        "expected": expected and _expectation_numbers(expected),
        "fit": describe_fit(found.fit).numbers,
    }
    return Description(parts, numbers)


def changes_table(found: Refit) -> Table:
    names, columns = level_and_lingering(found.earlier, found.model)
    return Table(
        f"Latest levels, and half-lives in {unit_name(found.model.time_unit)}",
        {"variable": names, **columns},
        {
            "variable": "Variable",
            "level_before": "Level before",
            "level": "Level now",
            "half_life_before": "Half-life before",
            "half_life": "Half-life now",
        },
        rounded_by=level_and_lingering_bands(found.earlier, found.model),
    )


def expectation_table(expected: Expectation) -> Table:
    return Table(
        "The new reports, and what was expected",
        {"variable": expected.series.variables, **fields_of(expected, "inside", "difference")},
        {"variable": "Variable", "inside": "Share in the band", "difference": "Reported − expected"},
        shares=["inside"],
    )


def _expectation_numbers(expected: Expectation) -> dict[str, Any]:
    return {
        "scenario": expected.scenario,
        "variables": expected.series.variables,
        **fields_of(expected, "share_inside", "inside", "difference", "sentences"),
    }
