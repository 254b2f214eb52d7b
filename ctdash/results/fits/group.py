"""How the persons of a pooled fit differ, and what goes together within and between them."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING

import numpy as np

from ctdash.analysis.bands import Estimated
from ctdash.model.numbers import counted
from ctdash.results.description import Description, Part, Text, fields_of
from ctdash.results.fits.contrast import describe_contrast
from ctdash.results.fits.variation import variation_numbers, variation_table
from ctdash.results.table import Table, estimate_columns
from ctdash.wording.group import steady_sentences, variation_sentences

if TYPE_CHECKING:
    from ctdash.fitting.result import Fit
    from ctdash.fitting.shown.group import Group

_MOST_PAIRS = 10


def describe_group(fit: Fit, group: Group) -> Description:
    """The parts leave out the contrasts, which lead a fit's description."""
    notes = steady_sentences(group)
    parts: list[Part] = [
        Text(variation_sentences(group.variation), "How the persons differ"),
        variation_table(fit.model, group.variation, "persons"),
        level_sds_table(group),
        Text(notes),
    ]
    if fit.findings and len(group.variables) > 1:
        parts.append(_clear_correlations("In the same moment", group.variables, fit.findings.together))
        parts.append(_clear_correlations("Between persons", group.variables, group.between))
    persons = zip(group.persons, group.rows, group.levels, group.sds, group.drifts, strict=True)
    numbers = {
        "contrasts": [describe_contrast(each).numbers for each in group.contrasts],
        "variation": variation_numbers(group.variation, "persons"),
        "notes": notes,
        **fields_of(group, "level_sds", "between"),
        "persons": {
            id: {"rows": int(rows), "levels": levels, "sds": sds, "drift": drift}
            for id, rows, levels, sds, drift in persons
        },
    }
    return Description(parts, numbers)


def level_sds_table(group: Group) -> Table:
    sds = group.level_sds
    return Table(
        "SD of the levels over persons, in points",
        {"variable": group.variables, **estimate_columns("sd", sds.value, sds)},
        {"variable": "Variable", "sd": "SD"},
    )


def person_table(group: Group, person: int) -> Table:
    """An item that this person never answered is missing."""
    return Table(
        "Average answer",
        {
            "variable": group.variables,
            "own": group.levels[person],
            "everyone": np.nanmean(group.levels, axis=0),
        },
        {"variable": "Variable", "own": "This person", "everyone": "Everyone"},
    )


def _clear_correlations(title: str, names: Sequence[str], found: Estimated) -> Part:
    """The strongest first."""
    pairs = list(combinations(range(len(names)), 2))
    clear = [pair for pair in pairs if not found[pair].holds_zero]
    if not clear:
        return Text([f"{title}: no partial correlation is clearly different from 0."])
    title += f": the partial correlation is clearly not 0 for {len(clear):,} of {counted(len(pairs), 'pair')}"
    if len(clear) > _MOST_PAIRS:
        title += f"; the {_MOST_PAIRS} strongest"
    strongest = sorted(clear, key=lambda pair: -abs(found.value[pair]))[:_MOST_PAIRS]
    cells = tuple(np.transpose(strongest))
    columns = {
        "pair": [f"{names[one]} – {names[other]}" for one, other in strongest],
        **estimate_columns("correlation", found.value[cells], found[cells]),
    }
    return Table(title, columns, {"pair": "Pair", "correlation": "Correlation"})
