"""Results as text tables or as JSON, and a progress bar while they are awaited."""

import json
import math
import os
import sys
import textwrap
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from ctdash.analysis.bands import Estimated
from ctdash.exports.writing import write_whole
from ctdash.model import InputError
from ctdash.model.numbers import format_number
from ctdash.parallel import Progress
from ctdash.readers.models.names import TO_FROM

_DELAY_SECONDS = 0.7
_LINE = 100

File = str | os.PathLike[str]


def write_output(path: File, content: bytes, inputs: Iterable[File | None]) -> None:
    """Write --output whole or not at all, and say so. It never replaces one of the command's `inputs`."""
    for source in inputs:
        _spare(path, {"the model's own file": source}, "--output")
    write_unless_input(path, content, {})
    say_written(str(path))


def check_output(
    path: Path, inputs: Mapping[str, File | None], option: str = "--output", is_folder: bool = False
) -> None:
    """Before long work. `inputs` are the files that the command reads, by what a message calls them."""
    _spare(path, inputs, option)
    if path.is_dir() and not is_folder:
        raise InputError(f"{option} is a folder. Name a file, such as {path.name or 'model'}.json.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder “{path.parent}”. Choose another {option}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write “{path}”: Permission denied. Choose another {option}.")


def write_unless_input(
    path: File, content: bytes, inputs: Mapping[str, File | None], option: str = "--output"
) -> None:
    _spare(path, inputs, option)
    write_whole(path, content, f"Choose another {option}.")


def say_written(what: str, beside_json: bool = False) -> None:
    """With --json, standard output holds the JSON alone."""
    print(f"Wrote {what}.", file=sys.stderr if beside_json else sys.stdout)


def is_same_file(one: File, other: File) -> bool:
    with suppress(OSError):  # One of the two does not exist yet.
        return Path(one).samefile(other)
    return os.path.realpath(one) == os.path.realpath(other)


def _spare(path: File, inputs: Mapping[str, File | None], option: str) -> None:
    for what, source in inputs.items():
        # The readers expand a ~ that the shell left alone.
        if source and is_same_file(path, os.path.expanduser(source)):  # noqa: PTH111
            raise InputError(f"{option} is {what}. Choose another name.")


def print_json(document: dict[str, Any]) -> None:
    print(json.dumps(document, allow_nan=False))


def finite_or_none(value: float) -> float | None:
    """JSON has no infinity."""
    return float(value) if math.isfinite(value) else None


def estimated_document(found: Estimated) -> dict[str, Any]:
    return {name: getattr(found, name).tolist() for name in ("value", "lower", "upper")}


def wrapped(text: str, label: str = "") -> str:
    """Lines after the first are indented as far as the label reaches."""
    return textwrap.fill(text, _LINE, initial_indent=label, subsequent_indent=" " * len(label))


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
    if value is None or isinstance(value, str):
        return "–" if value is None else value
    return format_number(value, 4).replace("−", "-")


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
