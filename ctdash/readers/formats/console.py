"""A matrix as R prints it: between prompts, and wrapped into blocks of columns."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice

from ctdash.model.limits import MAX_VARIABLES
from ctdash.readers.formats.rows import Row
from ctdash.readers.formats.separator import SPACES
from ctdash.readers.formats.table import Table, table_from_text

_PROMPT = re.compile(r"^R?>(?: [^\r\n]*)?(?:\r?\n\+ [^\r\n]*)*(?=\r?$)", re.M)
_KNITR_PREFIX = re.compile(r"^(?:##|#>) ", re.M)
_MAX_TITLE_LINES = 10
_MAX_WRAPPED_LINES = _MAX_TITLE_LINES + MAX_VARIABLES * (MAX_VARIABLES + 1)
_MAX_CONSOLE_LENGTH = 2_000_000


def without_prompts(table: Table) -> Table:
    """Commands become blank lines, so that the others keep their numbers."""
    if len(table.text) > _MAX_CONSOLE_LENGTH:
        return table
    text = _PROMPT.sub(lambda command: "\n" * command[0].count("\n"), table.text)
    if len(_KNITR_PREFIX.findall(text)) * 2 > text.count("\n"):
        text = _KNITR_PREFIX.sub("", text)
    if text == table.text:
        return table
    # In a CSV file, "> 5 hours" is a variable.
    printed = table_from_text(text)
    return printed if printed.separator == SPACES else table


def unwrap(rows: Iterable[Row]) -> Iterator[Row]:
    """Blocks that repeat the same row names are put side by side. Other rows pass unchanged."""
    filled = (row for row in rows if row.cells)
    lines = list(islice(filled, _MAX_WRAPPED_LINES))
    for top in range(_MAX_TITLE_LINES):
        for p in range(2, min(MAX_VARIABLES, len(lines) // 2) + 1):
            blocks = _blocks(lines, top, p)
            if len(blocks) > 1 and (joined := _side_by_side(blocks, p)):
                return chain(lines[:top], joined, lines[top + len(blocks) * (p + 1) :], filled)
    return chain(lines, filled)


def _blocks(lines: list[Row], top: int, p: int) -> list[list[Row]]:
    """Runs of a header and p rows, for as long as the rows start with the same words."""
    blocks = [lines[top : top + p + 1]]
    for start in range(top + p + 1, len(lines) - p, p + 1):
        block = lines[start : start + p + 1]
        if len(blocks) == p or block[0].cells == blocks[0][0].cells:
            break
        if any(row.cells[0] != first.cells[0] for row, first in zip(block[1:], blocks[0][1:], strict=True)):
            break
        blocks.append(block)
    return blocks


def _side_by_side(blocks: list[list[Row]], p: int) -> list[Row] | None:
    headers, *body = zip(*blocks, strict=True)
    joined = [Row(headers[0].line, [cell for header in headers for cell in header.cells])]
    names = set()
    for pieces in body:
        # Whatever is not one of the row's p numbers is its name, once in each block.
        n_words, rest = divmod(sum(len(piece.cells) for piece in pieces) - p, len(pieces))
        name = pieces[0].cells[:n_words]
        if rest or n_words < 1 or any(piece.cells[:n_words] != name for piece in pieces):
            return None
        names.add(tuple(name))
        joined.append(
            Row(pieces[0].line, name + [cell for piece in pieces for cell in piece.cells[n_words:]])
        )
    return joined if len(names) == p else None
