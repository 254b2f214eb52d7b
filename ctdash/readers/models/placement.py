"""Where the matrix lies in a table, among titles, notes and empty rows and columns."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

from ctdash.model import InputError
from ctdash.model.limits import MAX_VARIABLES
from ctdash.readers.formats.printed_estimates import join_marks, split_cell, to_estimate
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.table import one_line
from ctdash.readers.models.direction import TIME_MARK, Heading, names_both_sides
from ctdash.readers.models.names import ERRORS, ESTIMATES, could_be_name, is_counter, is_intercept, loosely

_MAX_FILLED = 4 * MAX_VARIABLES
# A spreadsheet can export all of its empty rows.
_MAX_LINES = 2**20
_MAX_WORDS_IN_NAME = 10
_RULE_OR_CAPTION = re.compile(r"[-=_:+]{3}[-=_:+ ]*|Table \d+[.:]?")
_NOTE = re.compile(r"(Notes?[.:]|Table [A-Z]?\d+[.:]) .*|[*†]+ ?p ?[<≤].*")
_DASH = re.compile(r"[-−–—‒―]{1,3}")
_NUMBERED = re.compile(r"\(?(\d{1,3})(?:[.):] ?| |$)(.*)")
# What a cell with only a dash becomes: it reads as 0, and can still be told from one.
NO_EFFECT = "—0"


class NoMatrixError(InputError):
    """The table is something else, such as notes or raw data, and not a matrix with a fault."""


@dataclass(frozen=True)
class Line:
    """A row's cells that are not blank, by their column in the file. Lines and columns count from 1."""

    number: int
    cells: dict[int, str]

    @cached_property
    def texts(self) -> list[str]:
        return list(self.cells.values())

    @cached_property
    def n_numbers(self) -> int:
        return sum(to_estimate(text) is not None for text in self.texts)

    @property
    def starts_with_text(self) -> bool:
        return to_estimate(self.texts[0]) is None

    @property
    def end(self) -> int:
        return max(self.cells)


@dataclass(frozen=True)
class Placement:
    """`headings` has the text around the matrix. `between` has any lines between the header and the body."""

    header: Line | None
    body: list[Line]
    headings: tuple[Heading, ...] = ()
    between: tuple[Line, ...] = ()
    is_side_by_side: bool = False

    @property
    def notes(self) -> str:
        return " ".join(
            [*(heading.text for heading in self.headings), *(self.header.texts if self.header else ())]
        )


def find_layout(rows: Iterable[Row], spaced: bool) -> Placement:
    """`spaced` says that cells were split at spaces, and so were titles and names."""
    filled = _filled_lines(join_marks(_within_limits(rows), spaced), spaced)
    lines = filled if spaced else _with_one_cell_per_effect(filled)
    layout = _locate([line for line in lines if not _is_note(line)] or lines, spaced)
    return replace(
        layout, headings=tuple(_headings(lines, layout, spaced)), is_side_by_side=lines is not filled
    )


def _with_one_cell_per_effect(lines: list[Line]) -> list[Line]:
    """Regressions side by side have columns such as "b", "SE" and "p" under each name. Those become "b (SE)"."""
    for top, (names, statistics) in enumerate(pairwise(lines)):
        kinds = {column: loosely(text) for column, text in statistics.cells.items()}
        starts = [column for column, kind in kinds.items() if kind in ESTIMATES]
        heads = [text for column, text in names.cells.items() if starts and column >= starts[0]]
        if len(starts) < 2 or len(heads) != len(starts) or len({kinds[column] for column in starts}) > 1:
            continue
        errors = [column for column, kind in kinds.items() if kind in ERRORS]
        corner = {c: text for c, text in (names.cells | statistics.cells).items() if c < starts[0]}
        folded = [Line(names.number, corner | dict(zip(starts, heads, strict=True)))]
        for line in lines[top + 2 :]:
            cells = {c: text for c, text in line.cells.items() if c < starts[0] or c in starts}
            for start, error in zip(starts, errors, strict=True) if len(errors) == len(starts) else ():
                if start in cells and (text := line.cells.get(error, NO_EFFECT)) != NO_EFFECT:
                    cells[start] += f" (SE {text.strip('()')})"
            if cells:
                folded.append(Line(line.number, cells))
        return lines[:top] + folded
    return lines


def _headings(lines: list[Line], layout: Placement, spaced: bool) -> Iterator[Heading]:
    first = layout.body[0]
    left = min((column for column, text in first.cells.items() if to_estimate(text) is not None), default=1)
    inside = {line.number: line for line in (layout.header, *layout.body) if line}
    for line in lines:
        if line.number in inside:
            # A heading can span the rows from a column of its own.
            kept = inside[line.number].texts
            beside = [text for column, text in line.cells.items() if column < left and not spaced]
            yield from (Heading(text, True) for text in beside if not text.endswith(tuple(kept)))
        elif line in layout.between and (spaced or line.end < left):
            yield Heading(" ".join(line.texts), True)
        elif spaced or line.number > first.number or line.end < max(left, min(first.cells) + 1, 2):
            yield Heading(" ".join(line.texts), None)
        elif _is_note(line) or re.search(r"\b(row|column)", " ".join(line.texts), re.I):
            yield Heading(", ".join(line.texts), None)
        else:
            yield from (Heading(text, column < left) for column, text in line.cells.items())


def _is_note(line: Line) -> bool:
    """Split at spaces, a note's numbers could pass for a row. A caption can also be the corner cell."""
    is_corner = line.texts[0].startswith("Table ") and len(line.texts) > 1
    return not is_corner and bool(_NOTE.fullmatch(" ".join(line.texts)))


def _within_limits(rows: Iterable[Row]) -> Iterator[Row]:
    n_filled = 0
    for row in rows:
        n_cells = len(row.cells) - row.cells.count("")
        n_filled += n_cells > 0
        if row.line > _MAX_LINES:
            raise _too_large(f"over {_MAX_LINES:,} lines")
        # Stars and brackets can still be cells or lines of their own here.
        if n_cells > 4 * _MAX_FILLED:
            raise _too_large(f"{n_cells:,} cells on line {row.line}")
        if n_filled > 4 * _MAX_FILLED:
            raise _too_large(f"over {_MAX_FILLED} rows")
        yield row


def _locate(lines: list[Line], spaced: bool) -> Placement:
    if numbered := _numbered_layout(lines):
        return numbered
    lines = _rejoin_names(lines) if spaced else _put_row_names_first(lines)
    start, stop = _span(lines)
    # In running text, "see page 2" is no matrix of one variable.
    if spaced and stop - start == 1 and len(lines) > 2 and lines[start].n_numbers == 1:
        raise _no_matrix()
    # Names that look like numbers put the header inside the span.
    if _heads(lines[start], lines[start + 1 : stop]):
        return Placement(lines[start], lines[start + 1 : stop])
    body = lines[start:stop]
    for above in reversed(range(start)):
        if _shares_names(lines[above], body):
            return Placement(lines[above], body, between=tuple(lines[above + 1 : start]))
    has_header = start > 0 and not _is_title(lines[start - 1], body, spaced)
    return Placement(lines[start - 1] if has_header else None, body)


def _numbered_layout(lines: list[Line]) -> Placement | None:
    """Articles number the rows, "1. Worry", and head the columns with those numbers alone."""
    for top, header in enumerate(lines):
        numbers = [text.strip("().") for text in header.texts]
        p = int(numbers[-1]) if re.fullmatch(r"\d{1,3}", numbers[-1]) else 0
        if p < 2 or numbers[-p:] != [str(number + 1) for number in range(p)]:
            continue
        body = []
        for number, line in zip(numbers[-p:], lines[top + 1 :], strict=False):
            label = _NUMBERED.fullmatch(" ".join(line.texts[:-p]))
            if label and label[1] == number and any(map(str.isalpha, label[2])) and _ends_in_name(line, p):
                body.append((label[2], line))
        below = lines[top + 1 + p : top + 2 + p]
        if len(body) == p and not any(line.n_numbers >= p for line in below):
            # Names of several words shift the numbers, where spaces separate the cells.
            columns = list(body[0][1].cells)[-p - 1 :]
            heads = [" ".join(header.texts[:-p]), *(f"[,{number}]" for number in numbers[-p:])]
            return Placement(
                Line(
                    header.number, {column: text for column, text in zip(columns, heads, strict=True) if text}
                ),
                [
                    Line(line.number, dict(zip(columns, [name, *line.texts[-p:]], strict=True)))
                    for name, line in body
                ],
            )
    return None


def _ends_in_name(line: Line, p: int) -> bool:
    """Whether no further estimate stands before the last p cells. "Item 2" is a name."""
    return could_be_name(line.texts[-p - 1]) and not split_cell(line.texts[-p - 1]).brackets


def _filled_lines(rows: Iterable[Row], spaced: bool) -> list[Line]:
    lines: list[Line] = []
    for number, raw in rows:
        cells = _with_time_marks_joined(raw) if spaced else raw
        filled = {column: text for column, cell in enumerate(cells, 1) if cell and (text := one_line(cell))}
        if len(filled) > _MAX_FILLED:
            raise _too_large(f"{len(filled):,} cells on line {number}")
        if filled and not _RULE_OR_CAPTION.fullmatch(" ".join(filled.values())):
            lines.append(Line(number, _with_dashes_as_zeros(filled)))
        if len(lines) > _MAX_FILLED:
            raise _too_large(f"over {_MAX_FILLED} rows")
    if not lines:
        raise NoMatrixError(
            "The file is empty. Give a square matrix, with one row and one column per variable."
        )
    return lines


def _with_time_marks_joined(words: list[str]) -> list[str]:
    joined: list[str] = []
    for word in words:
        joined.append(f"{joined.pop()} {word}" if joined and TIME_MARK.fullmatch(word) else word)
    return joined


def _with_dashes_as_zeros(cells: dict[int, str]) -> dict[int, str]:
    """Only among the numbers that end a line: a dash in a title, or in the corner, is no cell."""
    for column, text in reversed(cells.items()):
        if _DASH.fullmatch(text) and cells.get(column - 1) != "t":
            cells[column] = NO_EFFECT
        elif to_estimate(text) is None:
            break
    return cells


def _no_matrix() -> InputError:
    return NoMatrixError(
        "No matrix was found in the file. Give one plain number in each cell, such as −0.5, and "
        "separate the cells by commas, semicolons, tabs or spaces."
    )


def _too_large(found: str) -> InputError:
    return NoMatrixError(
        f"The file has {found}. Give a square matrix of at most {MAX_VARIABLES} variables, not raw data."
    )


def _rejoin_names(lines: list[Line]) -> list[Line]:
    """A console prints "Low mood" without quotes. Words are joined where header and rows agree on them."""
    for top, (header, first) in enumerate(pairwise(lines)):
        for p in range(max(len(first.texts) - _MAX_WORDS_IN_NAME, 1), len(first.texts)):
            body = lines[top + 1 : top + 1 + p]
            if len(body) < p or not all(line.starts_with_text and len(line.texts) > p for line in body):
                continue
            n_words = sum(len(line.texts) - p for line in body)
            if header.texts[-n_words:] != [word for line in body for word in line.texts[:-p]]:
                continue
            names = [" ".join(line.texts[:-p]) for line in body]
            joined = [[" ".join(header.texts[:-n_words]), *names]]
            joined += [[name, *line.texts[-p:]] for name, line in zip(names, body, strict=True)]
            rebuilt = [
                Line(line.number, {column: text for column, text in enumerate(texts, 1) if text})
                for line, texts in zip([header, *body], joined, strict=True)
            ]
            return lines[:top] + rebuilt + lines[top + 1 + p :]
    return lines


def _put_row_names_first(lines: list[Line]) -> list[Line]:
    """Where some column repeats the header's names, it moves to the front, and columns of remarks go."""
    for top, (header, first) in enumerate(pairwise(lines)):
        values = [column for column, text in first.cells.items() if to_estimate(text) is not None]
        stop = top + 1 + len(values)
        if len(values) < 2 or stop > len(lines) or header.n_numbers:
            continue
        body, below = lines[top + 1 : stop], lines[stop : stop + 1]
        labels = _row_name_column(header, body, values)
        # A further row would show that the remarks are a variable with faulty cells.
        if labels is None or any(line.n_numbers or line.texts[0] in header.texts for line in below):
            continue
        # Column 0 comes before all others, which keep their numbers for messages.
        sources = {0: labels} | {column: column for column in values}
        rebuilt = [
            Line(line.number, {new: line.cells[old] for new, old in sources.items() if old in line.cells})
            for line in [header, *body]
        ]
        return lines[:top] + rebuilt + lines[stop:]
    return lines


def _row_name_column(header: Line, body: list[Line], values: list[int]) -> int | None:
    """None too if the names are already first and alone, or if a number lies outside `values`."""
    others = sorted({column for line in body for column in line.cells} - set(values))
    if len(others) == 1 and others[0] < values[0]:
        return None
    if any(to_estimate(line.cells.get(column, "")) is not None for line in body for column in others):
        return None
    names = {loosely(header.cells.get(column, "")) for column in values}
    return next((c for c in others if {loosely(line.cells.get(c, "")) for line in body} == names), None)


def _span(lines: list[Line]) -> tuple[int, int]:
    """From the first to the last line of numbers. Faulty rows stay inside, so that they are reported."""
    mostly_numbers = [line for line in lines if 2 * line.n_numbers > len(line.texts) - line.starts_with_text]
    fullest = max(reversed(mostly_numbers or lines), key=lambda line: line.n_numbers)
    if not fullest.n_numbers:
        raise _no_matrix()
    sure = [line for line in mostly_numbers or [fullest] if 2 * line.n_numbers > fullest.n_numbers]
    start, stop = lines.index(sure[0]), lines.index(sure[-1]) + 1
    n_columns = fullest.n_numbers - is_counter([line.texts[0] for line in sure])

    def belongs(line: Line) -> bool:
        rows_are_missing = stop - start < n_columns
        like_the_others = line.end == fullest.end or not line.starts_with_text
        return line.n_numbers == len(line.texts) or (
            line.n_numbers > 0 and (rows_are_missing or (like_the_others and line.end <= fullest.end))
        )

    while start > 0 and belongs(lines[start - 1]):
        start -= 1
    while stop < len(lines) and (
        belongs(lines[stop]) or (stop - start < n_columns and lines[stop].end == fullest.end)
    ):
        stop += 1
    return start, stop


def _heads(top: Line, body: list[Line]) -> bool:
    """Whether a line with numbers in it is a header. In doubt it is not, and the matrix is then refused."""
    p = len(body)
    if not body or len(top.texts) not in (p, p + 1):
        return False
    if names_both_sides(top.texts[0]):
        return True
    names = top.texts[-p:]
    if (len(top.texts) > p and not top.starts_with_text) or not all(map(could_be_name, names)):
        return False
    if any(to_estimate(name) is None for name in names):
        return _shares_names(top, body) or all(line.n_numbers >= len(line.texts) - 1 for line in body)
    if p < 2 or len(set(names)) < p or ("0" in names and not is_counter(names)):
        return False
    labels = [line.texts[0] for line in body if len(line.texts) > p or line.end > p]
    counts_named_rows = is_counter(names) and all(line.starts_with_text for line in body)
    return set(labels) == set(names) or (counts_named_rows and len(top.texts) == p)


def _shares_names(line: Line, body: list[Line]) -> bool:
    labels = {loosely(row.texts[0]) for row in body if row.starts_with_text}
    return 2 * len(labels & set(map(loosely, line.texts))) > len(labels) > 0


def _is_title(line: Line, body: list[Line], spaced: bool) -> bool:
    """Whether the line above the numbers is a title, and not a header that may have a fault."""
    count, p = len(line.texts), len(body)
    if count == 1:
        return p > 1 or len(body[0].texts) > 1
    if not spaced:
        return abs(count - p) > 1 and line.end != body[0].end and count < len(body[0].texts) - 1
    labels = {loosely(row.texts[0]) for row in body if row.starts_with_text}
    fits = count - is_intercept(line.texts[-1]) in (p, len(body[0].texts)) and not line.texts[0].startswith(
        "#"
    )
    return not fits and not labels & set(map(loosely, line.texts))
