"""Tables with one row per path, from mlVAR, gimme and psychonetrics."""

from collections.abc import Callable, Iterator
from itertools import islice, product

import numpy as np

from ctdash.model import Array, InputError
from ctdash.model.arrays import as_array
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.numbers import to_number
from ctdash.readers.formats.separator import SPACES
from ctdash.readers.formats.table import Table, one_line, table_from_cells
from ctdash.readers.models.direction import lagged_name
from ctdash.readers.models.names import loosely
from ctdash.readers.models.reading import Reading
from ctdash.readers.models.summaries import Record
from ctdash.readers.models.tools.paths import (
    Path,
    lagged_reading,
    standardised_by_default,
    symmetric,
    variables_of,
)

# mlVAR's summary first has a line for each variable.
_LINES_BEFORE_TABLE = 30 + MAX_VARIABLES
_MAX_LINES = 200_000
_MLVAR, _GIMME, _PSYCHONETRICS = ("from", "to", "lag", "fixed"), ("lhs", "op", "rhs"), ("var1", "op", "var2")
GIMME_BLOCK = "The paths are gimme’s, which are standardised."


def read_path_table(table: Table) -> Reading | None:
    """None if the table is something else."""
    readers: dict[tuple[str, ...], Callable[[list[Record]], Reading]] = {
        _MLVAR: _mlvar,
        _GIMME: _gimme,
        _PSYCHONETRICS: _psychonetrics,
    }
    kind = _kind(table)
    return None if kind is None else readers[kind](list(_records(table, kind)))


def by_person_or_group(table: Table) -> dict[str, Table]:
    """gimme and psychonetrics keep several models in one table. Empty for any other table."""
    kind = _kind(table)
    parts: dict[str, list[Record]] = {}
    for record in _records(table, kind) if kind else ():
        parts.setdefault(_owner(record), []).append(record)
    if len(parts) < 2 or "" in parts:
        return {}
    tables = {}
    for name, records in parts.items():
        headings = list(records[0].cells)
        tables[name] = table_from_cells([headings, *(map(record.text, headings) for record in records)])
    return tables


def _kind(table: Table) -> tuple[str, ...] | None:
    for row in islice(table.rows(), _LINES_BEFORE_TABLE):
        headings = set(map(loosely, row.cells[:60]))
        if kind := next((kind for kind in (_MLVAR, _GIMME, _PSYCHONETRICS) if set(kind) <= headings), None):
            return kind
    return None


def _records(table: Table, kind: tuple[str, ...]) -> Iterator[Record]:
    """The rows under each header of this kind. psychonetrics prints the group and the matrix above those."""
    headings: list[str] = []
    above: dict[str, str] = {}
    spaced = table.separator == SPACES
    signs = ("<", "~") if kind == _PSYCHONETRICS else ("<",)
    for line, raw in table.rows():
        if line > _MAX_LINES:
            raise InputError(f"The table has over {_MAX_LINES:,} lines. Keep only the rows of one model.")
        # psychonetrics prints "< 0.0001" and "~ 0".
        cells = [one_line(cell) for cell in raw if not (spaced and cell in signs)]
        if set(kind) <= set(map(loosely, cells)):
            headings = list(map(loosely, cells))
        elif spaced and cells[:3] == ["Parameters", "for", "group"]:
            headings, above = [], {"group": " ".join(cells[3:])}
        elif spaced and cells[:1] == ["-"] and len(cells) > 1:
            headings, above["matrix"] = [], cells[1]
        elif "max.print" in " ".join(cells):
            raise InputError(
                f"The table is cut short at line {line}. Give all of it, best as a file from write.csv()."
            )
        elif spaced and cells and cells[-1].endswith(":"):
            headings = []
        elif (
            headings and sum(map(bool, cells)) > 3 and any(to_number(cell) is not None for cell in cells[1:])
        ):
            # Except in write.csv, R gives the row numbers no heading.
            is_counted = len(cells) > len(headings) and cells[0].isdecimal() and bool(cells[-1])
            if not cells[0].startswith(("Note", "#")):
                yield Record(line, above | dict(zip(headings, cells[is_counted:], strict=False)))


def _owner(record: Record) -> str:
    return record.text("file") or record.text("group")


def _whose(records: list[Record]) -> str:
    owner = _owner(records[0])
    return "" if owner in ("", "all", "fullsample") else f" The estimates are those of “{owner[:40]}”."


def _error(record: Record) -> float | None:
    return to_number(record.text("se"))


def _mlvar(records: list[Record]) -> Reading:
    paths = [
        Path(r.text("to"), r.text("from"), r.number("lag"), r.number("fixed"), _error(r)) for r in records
    ]
    pairs = {(path.predictor, path.outcome) for path in paths}
    names = dict.fromkeys(name for path in paths for name in (path.predictor, path.outcome))
    if absent := next((pair for pair in product(names, names) if pair not in pairs), None):
        raise InputError(
            f"This mlVAR table has no row from “{absent[0][:40]}” to “{absent[1][:40]}”. Spell each name in one "
            "way, and give all of summary(fit)$temporal, also the effects that are not significant."
        )
    block = "The block read is the fixed temporal effects."
    return lagged_reading(paths, "mlVAR", block, caveats=(standardised_by_default("mlVAR"),))


def _gimme(records: list[Record]) -> Reading:
    regressions = [record for record in records if record.text("op") == "~"]
    if not regressions or "beta" not in regressions[0].cells:
        raise InputError(
            "This gimme or lavaan table has no column “beta” of paths. From gimme, open indivPathEstimates.csv or "
            "a person’s Betas.csv; from lavaan, type the lagged matrix into a table."
        )
    names = list(dict.fromkeys(record.text("lhs") for record in regressions))
    # Where there are both, “se” belongs to the standardised one. Otherwise “beta” is standardised itself.
    column = "betastd" if "betastd" in regressions[0].cells else "beta"
    paths = []
    for record in regressions:
        earlier = lagged_name(record.text("rhs"), names)
        estimate = record.number(column)
        paths.append(
            Path(record.text("lhs"), earlier or record.text("rhs"), bool(earlier), estimate, _error(record))
        )
    return lagged_reading(paths, "gimme", GIMME_BLOCK + _whose(records))


def _psychonetrics(records: list[Record]) -> Reading:
    beta = [
        record for record in records if record.text("matrix") in ("beta", "") and record.text("op") == "<-"
    ]
    paths = [
        Path(r.text("var1"), r.text("var2"), 1, _estimate(r), _psychonetrics_error(r))
        for r in beta
        if "est" in r.cells
    ]
    # In a model without time, beta holds regressions among different variables.
    if not any(path.outcome == path.predictor and path.estimate for path in paths):
        raise InputError(
            "This psychonetrics table has no temporal matrix “beta” with estimates. Of a fitted time series or panel "
            'model, export write.csv(parameters(fit), "parameters.csv").'
        )
    # The print leaves out what is fixed at 0, so that a variable can lack a row as an outcome.
    outcomes = variables_of(paths)
    paths += [
        Path(name, name, 1, 0) for name in dict.fromkeys(p.predictor for p in paths) if name not in outcomes
    ]
    residual = _psychonetrics_residual(records, variables_of(paths))
    return lagged_reading(
        paths, "psychonetrics", f"The block read is the temporal matrix, beta.{_whose(records)}", residual
    )


def _estimate(record: Record) -> float:
    return 0.0 if record.text("est") in ("~0", "~ 0") else record.number("est")


def _psychonetrics_error(record: Record) -> float | None:
    """A printed row without a standard error has fewer cells, so that others move into its place."""
    return _error(record) if record.text("par") else None


def _psychonetrics_residual(records: list[Record], names: list[str]) -> Array | None:
    """It is given as a covariance, a Cholesky factor, a precision matrix, or partial correlations with scales."""
    parts: dict[str, dict[tuple[str, str], float]] = {}
    for record in records:
        kind, _, rest = record.text("matrix").partition("_")
        if rest in ("zeta", "zeta_within"):
            parts.setdefault(kind, {})[record.text("var1"), record.text("var2")] = _estimate(record)
    whole = {kind for kind, cells in parts.items() if all((name, name) in cells for name in names)}
    if "sigma" in whole:
        return symmetric(parts["sigma"], names)
    if "lowertri" in whole:
        factor = np.array([[parts["lowertri"].get((row, column), 0.0) for column in names] for row in names])
        return factor @ factor.T
    if "kappa" in whole:
        return as_array(np.linalg.pinv(symmetric(parts["kappa"], names)), "The residual covariance")
    if "delta" in whole:
        scales = symmetric(parts["delta"], names)
        return scales @ np.linalg.pinv(np.eye(len(names)) - symmetric(parts.get("omega", {}), names)) @ scales
    return None
