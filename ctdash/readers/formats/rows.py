"""A row of a table."""

from typing import NamedTuple


class Row(NamedTuple):
    """`line` counts from 1, as an editor does. `cells` are as in the file, with any padding."""

    line: int
    cells: list[str]
