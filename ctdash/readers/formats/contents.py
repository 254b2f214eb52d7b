"""What a file can hold, whatever its format. Nothing here says what the numbers mean."""

from dataclasses import dataclass
from typing import Any

from ctdash.model import Array, InputError
from ctdash.model.limits import MAX_UNPACKED_BYTES
from ctdash.readers.formats.table import Table


@dataclass(frozen=True, eq=False)
class NamedArray:
    """`labels` has the names along each axis and `axes` the axes' own names, where there are any."""

    values: Array
    labels: tuple[list[str] | None, ...] = ()
    axes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Document:
    """Parsed JSON."""

    value: Any


@dataclass(frozen=True)
class SavedFit:
    """A whole fit from an R package, of which only the class is known."""

    r_class: str


Content = Table | NamedArray | Document | SavedFit


@dataclass(frozen=True)
class Container:
    """`parts` are the sheets or R objects by name. A file of one nameless part has it under ""."""

    format: str
    parts: dict[str, Content]


def damaged(what: str) -> InputError:
    return InputError(f"This {what} is cut short or damaged. Save it again, or save the table as CSV.")


def too_large_unpacked() -> InputError:
    return InputError(
        f"Unpacked, the file is over {MAX_UNPACKED_BYTES // 2**20} MB. Save only the table that you need."
    )
