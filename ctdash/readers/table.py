"""From bytes to a table of text cells. Nothing here knows what the table means."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from ctdash.model import InputError
from ctdash.model.limits import MAX_FILE_BYTES
from ctdash.readers.separator import SPACES, find_separator

_LINE = re.compile(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n")
_MAX_LINE_LENGTH = 1_000_000
_SAMPLE_LENGTH = 100_000
_SAMPLE_LINES = 200


class Row(NamedTuple):
    """`line` counts from 1, as an editor does. `cells` are as in the file, with any padding."""

    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """Text and its separator. Rows are split on demand, so a reader pays only for those it takes."""

    text: str
    separator: str

    def rows(self) -> Iterator[Row]:
        """Every row, blank ones too."""
        reader = csv.reader(self._lines(), delimiter=self.separator, skipinitialspace=True)
        line = 1
        try:
            for cells in reader:
                yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error:
            raise InputError(
                f"A cell on line {line} is too long. Check for a quotation mark that is never closed."
            ) from None

    def _lines(self) -> Iterator[str]:
        for number, match in enumerate(_LINE.finditer(self.text), start=1):
            if len(line := match[0]) > _MAX_LINE_LENGTH:
                raise InputError(
                    f"Line {number} has over {_MAX_LINE_LENGTH:,} characters. Give each row its own line."
                )
            yield " ".join(line.split()) if self.separator == SPACES else line


def read_table(data: bytes) -> Table:
    return table_from_text(decode(data))


def table_from_text(text: str) -> Table:
    """The separator is judged on the first lines alone."""
    sample = islice(filter(str.strip, text[:_SAMPLE_LENGTH].splitlines()), _SAMPLE_LINES)
    return Table(text, find_separator(sample))


def decode(data: bytes) -> str:
    import chardet

    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"The file is over {MAX_FILE_BYTES // 2**20} MB. Keep only the table in it.")
    encoding = chardet.detect(
        data, max_bytes=MAX_FILE_BYTES, prefer_superset=True, encoding_era=chardet.EncodingEra.MODERN_WEB
    )["encoding"]
    if encoding is None:
        raise InputError("This is not a text file. Save the table as CSV, and open that.")
    return data.decode(encoding, errors="replace")
