"""Results as text tables or as JSON, and a progress bar while they are awaited."""

import json
import math
import os
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ctdash.exports.writing import write_whole
from ctdash.model import InputError
from ctdash.parallel import Progress
from ctdash.readers.models.names import TO_FROM

_DELAY_SECONDS = 0.7


def write_output(
    path: str | os.PathLike[str], content: bytes, inputs: Iterable[str | os.PathLike[str] | None]
) -> None:
    """Write --output whole or not at all, and say so. It never replaces one of the command's `inputs`."""
    for source in filter(None, inputs):
        with suppress(OSError):  # One of the two does not exist.
            if Path(path).samefile(source):
                raise InputError("--output is the model's own file. Choose another name.")
    write_whole(path, content, "Choose another --output.")
    print(f"Wrote {path}.")


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False))


def finite_or_none(value: float) -> float | None:
    """JSON has no infinity."""
    return float(value) if math.isfinite(value) else None


def table(title: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    """Columns of text align left, and columns of numbers right. None is a dash."""
    rows = list(rows)
    columns = []
    for name, values in zip(header, zip(*rows, strict=True), strict=True):
        cells = [name, *map(cell, values)]
        widths = [_width(text) for text in cells]
        widest, is_text = max(widths), any(isinstance(value, str) for value in values)
        gaps = (" " * (widest - width) for width in widths)
        columns.append([text + gap if is_text else gap + text for text, gap in zip(cells, gaps, strict=True)])
    return "\n".join([title, *(("  " + "  ".join(line)).rstrip() for line in zip(*columns, strict=True))])


def matrix_table(title: str, variables: Sequence[str], matrix: Iterable[Sequence[float]]) -> str:
    rows = ([name, *row] for name, row in zip(variables, matrix, strict=True))
    return table(f"{title}: the effect from each column to each row", [TO_FROM, *variables], rows)


def cell(value: str | float | None) -> str:
    return "–" if value is None else value if isinstance(value, str) else f"{value + 0.0:.4g}"


def _width(text: str) -> int:
    """Columns on a terminal: two for a wide character, none for a combining mark."""
    if text.isascii():
        return len(text)
    return sum(
        1 + (unicodedata.east_asian_width(char) in "WF") for char in text if not unicodedata.combining(char)
    )


@contextmanager
def progress_bar(label: str) -> Iterator[Progress | None]:
    """On standard error, if that is a terminal. It appears after a moment, and is wiped at the end."""
    if not sys.stderr.isatty():
        yield None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {elapsed}"
    with tqdm(desc=label, total=1, delay=_DELAY_SECONDS, leave=False, miniters=0, bar_format=layout) as bar:

        def show(share: float) -> None:
            bar.update(min(share, 1) - bar.n)

        yield show
