"""ctsemOMX's printed summary, which gives each matrix whole, and the standard errors in a table apart."""

from dataclasses import replace

import numpy as np

from ctdash.analysis.conversions import looks_lagged
from ctdash.model import Array
from ctdash.model.numbers import to_number
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.separator import SPACES
from ctdash.readers.formats.table import Table
from ctdash.readers.models.estimates import with_diffusion
from ctdash.readers.models.matrix import read_matrix
from ctdash.readers.models.reading import Reading
from ctdash.readers.models.summaries import find_summaries

_MAX_LENGTH = 2_000_000


def read_omx_summary(table: Table) -> Reading | None:
    """None if the text is something else."""
    if len(table.text) > _MAX_LENGTH or "$DRIFT" not in table.text:
        return None
    sections: dict[str, list[Row]] = {}
    rows: list[Row] = []
    for row in Table(table.text, SPACES).rows():
        if len(row.cells) == 1 and row.cells[0].startswith("$"):
            rows = sections.setdefault(row.cells[0], [])
        else:
            rows.append(row)
    if "$DRIFT" not in sections:
        return None
    drift = read_matrix(sections["$DRIFT"], SPACES)
    reading = replace(
        drift,
        drift_se=_errors(drift.matrix, sections.get("$ctparameters", [])),
        rows_are_predictors=False,
        is_drift=not looks_lagged(drift.matrix),
        format="ctsemOMX summary",
    )
    # Only here is DIFFUSION a covariance. In the Stan models of ctsem, it is a factor of one.
    if "$DIFFUSION" not in sections or "$ctparameters" not in sections:
        return reading
    return with_diffusion(reading, read_matrix(sections["$DIFFUSION"], SPACES).matrix)


def _errors(drift: Array, rows: list[Row]) -> Array | None:
    """Labels can be the user's own, so a parameter is known by its value. A cell without one is fixed."""
    records = [
        r for table in find_summaries(rows, SPACES) for r in table.records if r.text("matrix") == "DRIFT"
    ]
    errors = np.zeros_like(drift)
    for record in records:
        distance, error = np.abs(drift - record.number("value")), to_number(record.text("stderror"))
        cells = distance == distance.min()
        if error is None or errors[cells].any():
            return None
        errors[cells] = error
    return errors if records else None
