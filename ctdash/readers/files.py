"""The steps from a file to a model, put together."""

import os
from dataclasses import replace
from pathlib import Path, PureWindowsPath

from ctdash.model import InputError, Model
from ctdash.model.limits import MAX_FILE_BYTES
from ctdash.readers.matrix import read_matrix
from ctdash.readers.reading import Reading
from ctdash.readers.table import read_table


def read_model(
    path: str | os.PathLike[str],
    lagged: float | None = None,
    drift: bool = False,
    transpose: bool = False,
    *,
    time_unit: str | None = None,
    sheet: str | None = None,
) -> Model:
    """The model in a file. The other arguments are those of `Reading.to_model`."""
    return read_bytes(load(path), os.fspath(path), sheet).to_model(lagged, drift, transpose, time_unit)


def read_bytes(data: bytes, filename: str = "", sheet: str | None = None) -> Reading:
    """The matrix in a file's content. The file name only names the model."""
    table = read_table(data)
    reading = read_matrix(table.rows(), table.separator)
    # A Windows path is split at both kinds of slash.
    return replace(reading, name=PureWindowsPath(filename).stem or reading.name)


def load(path: str | os.PathLike[str]) -> bytes:
    """A file's bytes, up to one past the limit."""
    try:
        with Path(os.path.expanduser(path)).open("rb") as file:  # noqa: PTH111, Path's raises on "~name"
            return file.read(MAX_FILE_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        shown = " ".join(os.fspath(path).splitlines())
        raise InputError(f"Cannot read “{shown}”: {reason}. Check the file's name and folder.") from None
