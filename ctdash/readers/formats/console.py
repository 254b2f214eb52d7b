"""Tables as R prints them: between prompts, and wrapped into blocks of columns."""

import re
from itertools import chain, pairwise

from ctdash.model.limits import MAX_VARIABLES
from ctdash.readers.formats.printed_estimates import to_estimate
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.separator import SPACES
from ctdash.readers.formats.table import Table, table_from_text

_PROMPT = re.compile(r"^R?>(?: [^\r\n]*)?(?:\r?\n\+ [^\r\n]*)*(?=\r?$)", re.M)
_KNITR_PREFIX = re.compile(r"^(?:##|#>) ", re.M)
_MAX_TITLE_LINES = 10
_MAX_WORDS_IN_NAME = 10
_MAX_CONSOLE_LENGTH = 2_000_000
_MAX_WRAPPED_LINES = 50_000

# A header, and the rows below it.
Block = list[Row]


def from_console(table: Table) -> Table:
    """Without prompts, and with wrapped columns side by side. Every line keeps its number."""
    if len(table.text) > _MAX_CONSOLE_LENGTH:
        return table
    table = _without_prompts(table)
    return _unwrapped(table) if table.separator == SPACES else table


def _without_prompts(table: Table) -> Table:
    text = _PROMPT.sub(lambda command: "\n" * command[0].count("\n"), table.text)
    if len(_KNITR_PREFIX.findall(text)) * 2 > text.count("\n"):
        text = _KNITR_PREFIX.sub("", text)
    if text == table.text:
        return table
    # In a CSV file, "> 5 hours" is a variable.
    printed = table_from_text(text)
    return printed if printed.separator == SPACES else table


def _unwrapped(table: Table) -> Table:
    lines = re.split(r"\r\n?|\n", table.text)
    if len(lines) > _MAX_WRAPPED_LINES:
        return table
    words = (_KNITR_PREFIX.sub("", line).split() for line in lines)
    rows = [Row(number, cells) for number, cells in enumerate(words) if cells]
    end = 0
    for top, height in _first_blocks(rows):
        if top < end:
            continue
        first = rows[top : top + height]
        for start in range(top + height, len(rows) - height + 1, height):
            block = rows[start : start + height]
            added = _further_columns(first, block, rows[start - 1])
            if added is None:
                break
            for row, wrapped, cells in zip(first, block, added, strict=True):
                lines[row.line] = " ".join([lines[row.line], *cells])
                lines[wrapped.line] = ""
            end = start + height
    return Table("\n".join(lines), SPACES)


def _first_blocks(rows: list[Row]) -> list[tuple[int, int]]:
    """Where a wrapped table could start, and the number of lines in each of its blocks."""
    is_text = [not _has_number(row) for row in rows]
    headers = [k for k in range(len(rows) - 1) if is_text[k] and not is_text[k + 1]]
    found = set()
    for header, below in pairwise([*headers, len(rows)]):
        found.add((header, below - header))
        # Long names can fill the first block, which then has no number to tell its header by.
        height = _lines_with_numbers(rows, header, below) + 1
        if header >= height and all(is_text[header - height : header]):
            found.add((header - height, height))
    # The names of a matrix can hold numbers, as "Item 1" does.
    for top in range(min(_MAX_TITLE_LINES, len(rows))):
        for height in range(3, min(MAX_VARIABLES + 1, (len(rows) - top) // 2) + 1):
            if rows[top + 1].cells[0] == rows[top + height + 1].cells[0]:
                found.add((top, height))
    return sorted(found)


def _lines_with_numbers(rows: list[Row], header: int, stop: int) -> int:
    """Below a header, up to a blank line."""
    lines = range(header + 1, stop)
    return sum(rows[k].line - rows[header].line == k - header and _has_number(rows[k]) for k in lines)


def _further_columns(first: Block, block: Block, above: Row) -> list[list[str]] | None:
    """What `block` adds to each line of `first`. None if it is no part of the same table."""
    header, *body = block
    pairs = list(zip(first[1:], body, strict=True))
    if header.cells == first[0].cells or not all(_has_number(a) or _has_number(b) for a, b in pairs):
        return None
    repeats_names = all(start.cells[0] == row.cells[0] for start, row in pairs)
    if repeats_names and (width := _columns_named_after_rows(first, block)):
        return [header.cells, *(row.cells[-width:] for row in body)]
    if _has_number(header):
        return None
    if repeats_names and any(len(row.cells) != len(header.cells) for row in body):
        return [header.cells, *(row.cells[1:] for row in body)]
    # Without row names, only the lack of any gap shows that two blocks belong together.
    is_unbroken = first[-1].line - first[0].line == len(body) and body[-1].line - above.line == len(block)
    is_headed = len(first[0].cells) > 1 and not _has_number(first[0])
    is_even = len(set(map(_has_number, first[1:]))) == 1 and all(map(_has_number, body))
    return [row.cells for row in block] if is_unbroken and is_headed and is_even else None


def _columns_named_after_rows(first: Block, block: Block) -> int:
    """Their number, or 0. In a square matrix, this tells a name of several words from the values."""
    header, *body = block
    for n_words in range(1, _MAX_WORDS_IN_NAME + 1):
        width = len(body[0].cells) - n_words
        if width < 1 or len(body) > MAX_VARIABLES:
            break
        names = [row.cells[:-width] for row in body]
        if not all(
            name and row.cells[: len(name)] == name for name, row in zip(names, first[1:], strict=True)
        ):
            continue
        runs = (names[start : start + width] for start in range(1, len(names) - width + 1))
        if any(list(chain.from_iterable(run)) == header.cells for run in runs):
            return width
    return 0


def _has_number(row: Row) -> bool:
    return any(to_estimate(cell.strip("()")) is not None for cell in row.cells)
