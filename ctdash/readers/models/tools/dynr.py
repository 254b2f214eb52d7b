"""dynr's summary. Its labels are the user's own, so it does not say which effect is which."""

from itertools import islice

from ctdash.model import InputError
from ctdash.readers.formats.table import Table
from ctdash.readers.models.names import loosely

_LINES_BEFORE_TABLE = 30
_HEADINGS = {"estimate", "cilower", "ciupper", "prt"}


def refuse_dynr(table: Table) -> None:
    for row in islice(table.rows(), _LINES_BEFORE_TABLE):
        if set(map(loosely, row.cells[:20])) >= _HEADINGS:
            raise InputError(
                "This is dynr’s summary, which does not say where each parameter stands in the matrix. With P the "
                "matrix of labels that you gave as params.dyn, export "
                'write.csv(matrix(coef(fit)[c(P)], nrow(P)), "drift.csv"), and type any fixed effect over its NA.'
            )
