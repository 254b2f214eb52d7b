"""An edge list: one row for each effect, from a predictor to an outcome."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from ctdash.model import InputError
from ctdash.model.arrays import as_array
from ctdash.model.limits import MAX_VARIABLES
from ctdash.model.model import as_names
from ctdash.model.numbers import parse_number, to_number
from ctdash.readers.formats.printed_estimates import split_cell, standard_errors, to_estimate
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.separator import SPACES
from ctdash.readers.formats.table import one_line
from ctdash.readers.models.arrows import as_edge_list, has_paths
from ctdash.readers.models.direction import TIME_MARK, lagged_name, stated_direction, without_time_marks
from ctdash.readers.models.matrix import require_clear_decimals
from ctdash.readers.models.names import ERRORS, ESTIMATES, from_text_cell, loosely
from ctdash.readers.models.reading import Reading

ENDS = (
    ("from", "to"),
    ("source", "target"),
    ("predictor", "outcome"),
    ("sender", "receiver"),
    ("cause", "effect"),
    ("iv", "dv"),
    ("independentvariable", "dependentvariable"),
    ("term", "response"),
)
WEIGHTS = ("drift", "weight", *ESTIMATES, "effect", "value", "mean")
_ASIDE = re.compile(r"(?<=\S) ?[(\[][^()\[\]]{1,30}[)\]]$")
_MAX_TITLE_LINES = 20


class _Columns(NamedTuple):
    source: int
    target: int
    weight: int
    error: int | None
    directed: int | None
    lag: int | None
    width: int


class _Edge(NamedTuple):
    line: int
    weight: str
    error: str


def read_edges(rows: Iterable[Row], separator: str) -> Reading | None:
    """None if the rows are no edge list."""
    filled: Iterator[Row] = (
        Row(line, list(map(one_line, cells))) for line, cells in rows if "".join(cells).strip()
    )
    top = list(islice(filled, _MAX_TITLE_LINES))
    notes = " ".join(cell for row in top for cell in row.cells[:20])
    if has_paths(top, separator == SPACES):
        filled = as_edge_list(chain(top, filled), separator == SPACES)
        top = list(islice(filled, 2))
    for position, header in enumerate(top[:-1]):
        if columns := _columns(header, top[position + 1 :]):
            edges = _edges(chain(top[position + 1 :], filled), columns, separator)
            return _reading(edges, columns, separator, notes)
    return None


def _columns(header: Row, below: list[Row]) -> _Columns | None:
    first = below[0]
    names = [loosely(_ASIDE.sub("", TIME_MARK.sub("", cell))) for cell in header.cells]
    # R's write.table gives the row names no heading.
    if len(first.cells) == len(header.cells) + 1 and first.cells[0].isdecimal() and first.cells[-1]:
        names.insert(0, "")
    ends = next(([names.index(end) for end in pair] for pair in ENDS if set(pair) <= set(names)), None)
    if ends is None or max(ends) >= len(first.cells) or "\\" in names:
        return None
    # Variables can be called "Source" and "Target" too, but then numbers stand below them.
    nodes = [first.cells[end] for end in ends]
    if not all(map(str.isdecimal, nodes)) and any(to_number(node) is not None for node in nodes):
        return None
    others = {name: column for column, name in enumerate(names) if name and column not in ends}
    # The two can also head the rows and the columns of a matrix, above its names.
    if not others and (not all(nodes) or _starts_matrix(below)):
        return None
    error = next((others.pop(name) for name in ERRORS if name in others), None)
    directed = others.get("directed", others.get("type"))
    weights = [others[name] for name in WEIGHTS if name in others] or list(others.values())
    if len(weights) != 1 or names.count(names[weights[0]]) > 1:
        raise InputError(
            f"Line {header.line}: this edge list needs exactly one column of effects. Name it “weight”, "
            "and remove any other."
        )
    return _Columns(ends[0], ends[1], weights[0], error, directed, others.get("lag"), len(names))


def _starts_matrix(rows: list[Row]) -> bool:
    """A line of names, and then one with several effects."""
    counts = [sum(to_estimate(cell) is not None for cell in row.cells) for row in rows[:2]]
    return counts[0] == 0 and counts[-1] > 1


def _edges(rows: Iterator[Row], columns: _Columns, separator: str) -> dict[tuple[str, str], _Edge]:
    edges: dict[tuple[str, str], _Edge] = {}
    names: dict[str, str] = {}
    for line, cells in rows:
        if is_note(cells, names, separator):
            continue
        if any(cells[columns.width :]) or (separator == SPACES and len(cells) < columns.width):
            raise InputError(
                f"Line {line} has {len(cells)} cells, not {columns.width}. Give one for each column, and put "
                "cells that hold the separator in quotes."
            )
        cells += [""] * (columns.width - len(cells))
        if columns.directed is not None and cells[columns.directed].casefold() in ("false", "undirected"):
            raise InputError(
                f"Line {line}: this edge is undirected. Give each direction's effect its own row."
            )
        if columns.lag is not None and to_number(cells[columns.lag]) != 1:
            raise InputError(f"Line {line}: this edge is not at lag 1. Keep only those that are.")
        pair = node_name(line, cells, columns.source, names), node_name(line, cells, columns.target, names)
        if pair in edges:
            raise InputError(
                f"Line {line} repeats the edge from “{pair[0][:40]}” to “{pair[1][:40]}” of line "
                f"{edges[pair].line}. Keep one of them."
            )
        edges[pair] = _Edge(
            line, cells[columns.weight], "" if columns.error is None else cells[columns.error]
        )
    return edges


def is_note(cells: list[str], names: dict[str, str], separator: str) -> bool:
    """A sentence by itself. A lone name is a row that was cut short."""
    texts = [cell for cell in cells if cell]
    if not texts:
        return True
    if _key(texts[0]) in names:
        return False
    if texts == ["```"]:
        return True
    if texts[0].startswith(("#", "Note.", "Note:", "Notes:", "Source:")) and to_number(texts[-1]) is None:
        return True
    return len(texts) == 1 and " " in texts[0] and separator != SPACES and bool(names)


def _key(name: str) -> str:
    """Alike for slips of typing, which would add a variable. "Affect+" and "Affect-" stay apart."""
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".,;")


def node_name(
    line: int, cells: list[str], column: int, names: dict[str, str], limit: int = MAX_VARIABLES
) -> str:
    name = unicodedata.normalize("NFC", from_text_cell(cells[column]))
    if not name:
        raise InputError(f"Line {line} has no name in column {column + 1}. Give it one.")
    if (known := names.setdefault(_key(name), name)) != name:
        raise InputError(f"Line {line}: “{name[:40]}” was spelled “{known[:40]}” above. Spell them alike.")
    if len(names) > limit:
        raise InputError(f"Line {line}: the edge list has over {limit:,} variables. Keep fewer.")
    return name


def _reading(
    edges: dict[tuple[str, str], _Edge], columns: _Columns, separator: str, notes: str
) -> Reading | None:
    if not edges:
        return None
    labels = without_time_marks([target for _, target in edges], [source for source, _ in edges])
    direction = stated_direction(labels.headings)
    if direction.rows_are_predictors is False:
        raise InputError(
            "These edges run from the later time to the earlier. Swap the two columns' headings."
        )
    edges = dict(zip(zip(labels.rows or (), labels.columns or (), strict=True), edges.values(), strict=True))
    names = list(dict.fromkeys(chain.from_iterable(edges)))
    if timed := next((name for name in names if TIME_MARK.search(name) or lagged_name(name, names)), None):
        raise InputError(
            f"“{timed[:40]}” would become a variable of its own. Keep only the lagged paths, with each variable’s "
            "path to itself, and mark every predictor’s time in the same way."
        )
    if all(map(str.isdecimal, names)):
        names.sort(key=float)
    printed = {f"Line {e.line}, column {columns.weight + 1}": split_cell(e.weight) for e in edges.values()}
    weights = {place: cell.estimate for place, cell in printed.items()}
    cells = [names.index(target) for _, target in edges], [names.index(source) for source, _ in edges]
    matrix, errors = np.zeros((2, len(names), len(names)))
    matrix[cells] = [parse_number(text, place) for place, text in weights.items()]
    require_clear_decimals(weights, separator)
    found, caveats = standard_errors(list(printed.values()), notes)
    if columns.error is not None:
        found = [parse_number(e.error, f"Line {e.line}, column {columns.error + 1}") for e in edges.values()]
    errors[cells] = found or 0
    if unlisted := ", ".join(name for name in names if (name, name) not in edges):
        caveats += (f"The edge list gives no auto-effect for {unlisted}, so 0 was used.",)
    return Reading(
        as_array(matrix, "The matrix"),
        as_names(names, len(names)),
        rows_are_predictors=False,
        drift_se=None if found is None else as_array(errors, "The standard errors"),
        is_lagged=direction.is_lagged or columns.lag is not None,
        format="edge list",
        caveats=caveats,
    )
