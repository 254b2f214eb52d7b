"""How the levels and the lingering move over one long diary."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ctdash.model.time_units import unit_name
from ctdash.results.description import Description, Text, fields_of
from ctdash.results.table import Table, estimate_columns
from ctdash.wording.lingering import lingering_sentences, windows_sentence

if TYPE_CHECKING:
    from ctdash.fitting.follow_up.lingering import Lingering


def describe_lingering(found: Lingering) -> Description:
    sentences = [*lingering_sentences(found), windows_sentence(found)]
    tables = [stretches_table(found, k) for k in range(len(found.variables))]
    numbers = {
        **fields_of(found, "variables", "time_unit", "rows"),
        "windows": _ends(found),
        **fields_of(found, "level", "half_life"),
        "sentences": sentences,
    }
    return Description([Text([" ".join(sentences)]), *tables], numbers)


def stretches_table(found: Lingering, variable: int) -> Table:
    ends = _ends(found)
    if found.dates is not None:
        ends = np.datetime_as_string(ends.astype("datetime64[D]"))
    cells = np.s_[:, variable]
    return Table(
        f"{found.variables[variable]} (half-lives in {unit_name(found.time_unit)})",
        {
            "start": ends[:, 0],
            "end": ends[:, 1],
            **estimate_columns("level", found.level.value[cells], found.level[cells]),
            **estimate_columns("half_life", found.half_life.value[cells], found.half_life[cells]),
        },
        {"start": "From", "end": "To", "level": "Level", "half_life": "Half-life"},
    )


def _ends(found: Lingering) -> NDArray[Any]:
    """[window, (first, last)], as timestamps if the diary has them."""
    times = found.elapsed if found.dates is None else found.dates.astype(str)
    return times[:, [0, -1]]
