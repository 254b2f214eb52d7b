"""The sheets of an xlsx, xls or ods file, as tables. Formulas give their saved values."""

import io
import re
import zipfile
from xml.parsers import expat

from ctdash.model import InputError
from ctdash.model.limits import MAX_SHEET_CELLS, MAX_SHEETS, MAX_UNPACKED_BYTES
from ctdash.readers.formats.contents import Container, Content, too_large_unpacked
from ctdash.readers.formats.table import one_line, table_from_cells

_ZIP, _OLD_OFFICE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_CELL_ADDRESS = re.compile(rb"""\sr\s*=\s*["']([A-Za-z]{1,9})(\d{1,12})["']""")


def is_workbook(data: bytes) -> bool:
    return data.startswith((_ZIP, _OLD_OFFICE))


def open_workbook(data: bytes) -> Container:
    try:
        if data.startswith(_ZIP):
            _check_archive(data)
        return Container("spreadsheet", _sheets(data))
    except (InputError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException:  # A panic in the Rust reader is no Exception.
        raise InputError(
            "This spreadsheet is cut short, damaged or locked by a password. Save it again, or as CSV."
        ) from None


def _sheets(data: bytes) -> dict[str, Content]:
    from python_calamine import CalamineWorkbook, SheetTypeEnum

    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    names = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if len(names) > MAX_SHEETS:
        raise InputError(f"The file has over {MAX_SHEETS} sheets. Copy the one you need to a new file.")
    tables: dict[str, Content] = {}
    n_cells = 0
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        if sheet.end is not None:
            n_cells += (sheet.end[0] + 1) * (sheet.end[1] + 1)
            _require_few_cells(n_cells)
        # With the empty rows and columns kept, messages count as the spreadsheet does.
        tables[one_line(name)] = table_from_cells(sheet.to_python(skip_empty_area=False))
    return tables


def _check_archive(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if not {"xl/workbook.xml", "content.xml"} & set(archive.namelist()):
            raise InputError(
                "This is a zip archive or a document, not an xlsx or ods spreadsheet. "
                "Unpack it, or copy the table out of it and paste that."
            )
        if sum(member.file_size for member in members) > MAX_UNPACKED_BYTES:
            raise too_large_unpacked()
        for member in members:
            # Reading stops at the stated size, and fails the checksum if that size was false.
            with archive.open(member) as file:
                xml = file.read(member.file_size + 1)
            # The reader sets memory aside for the whole rectangle, so one far-off cell could use it all up.
            _require_few_cells(_OdsSpan(xml).cells if member.filename == "content.xml" else _xlsx_span(xml))


def _xlsx_span(xml: bytes) -> int:
    n_rows, last = 0, (0, b"")
    for address in _CELL_ADDRESS.finditer(xml):
        n_rows, last = max(n_rows, int(address[2])), max(last, (len(address[1]), address[1].upper()))
    return n_rows * sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(last[1])))


class _OdsSpan:
    """An ods file can repeat a cell or a row any number of times, and pads its sheets with empty ones."""

    def __init__(self, xml: bytes) -> None:
        self.cells = self._earlier = self._row = self._column = self._width = 0
        parser = expat.ParserCreate()
        parser.StartElementHandler = self._start
        parser.Parse(xml, True)

    def _start(self, tag: str, attributes: dict[str, str]) -> None:
        if tag == "table:table":
            self._earlier, self._row, self._width = self.cells, 0, 0
        elif tag == "table:table-row":
            self._row += abs(int(attributes.get("table:number-rows-repeated", 1)))
            self._column = 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            self._column += abs(int(attributes.get("table:number-columns-repeated", 1)))
            if any(name.startswith("office:") or name == "table:formula" for name in attributes):
                self._width = max(self._width, self._column)
                self.cells = self._earlier + self._row * self._width


def _require_few_cells(n_cells: int) -> None:
    if n_cells > MAX_SHEET_CELLS:
        raise InputError(
            f"The sheets span over {MAX_SHEET_CELLS:,} cells. Copy the table to the top left of a new file."
        )
