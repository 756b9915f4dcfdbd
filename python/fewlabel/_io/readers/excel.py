"""Reads a sheet of an Excel workbook, through openpyxl.

python-calamine is faster, but gives error cells and formulas without a result as empty, and drops
the format that shows 7 as 007.
"""

import re
from collections.abc import Iterator
from functools import partial
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import iterparse
from zipfile import ZipFile

from fewlabel._io.readers.grid import Grid
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile, from_extra, reported_as_damage
from fewlabel._io.readers.workbook import Gaps, Sheet, cell_text, open_workbook, read_workbook

_KIND = "an .xlsx workbook without a password"
_NAMESPACE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_CELL, _FORMULA, _VALUE, _ROW, _MERGE = (
    _NAMESPACE + tag for tag in ("c", "f", "v", "row", "mergeCell")
)
_STRICT = re.compile(rb"http://purl\.oclc\.org/ooxml/(\w+)/")
_ESCAPE = re.compile(r"_x(00[0-9A-Fa-f]{2})_")  # Such as _x000D_ for a carriage return.


class _Archive(ZipFile):
    """Hands openpyxl each part in the form that it knows."""

    def open(self, *arguments: Any, **options: Any) -> BytesIO:
        with super().open(*arguments, **options) as part:
            xml = _STRICT.sub(rb"http://schemas.openxmlformats.org/\1/2006/", part.read())
        # openpyxl drops the mark that keeps the text _x000D_ from being an escape, if in capitals.
        return BytesIO(xml.replace(b"_x005F_", b"_x005f_"))


def read(file: InputFile, request: Request) -> Grid:
    excel = from_extra("openpyxl", "excel", file.path).reader.excel
    open_workbook(stream := file.content(), file.path, _KIND)
    parsing = partial(reported_as_damage, file.path, _KIND, quiet="openpyxl")
    with parsing():
        reader = excel.ExcelReader(stream, read_only=True, data_only=True, keep_links=False)
        reader.archive = _Archive(stream)
        reader.read()
    sheets = [
        Sheet(
            sheet.title,
            sheet.sheet_state == "visible",
            partial(_rows, sheet, request),
            partial(_gaps, reader, sheet.title),
        )
        for sheet in reader.wb.worksheets
    ]
    return read_workbook(sheets, request, parsing)


def _rows(sheet: Any, request: Request) -> Iterator[list[str]]:
    def text(cell: Any) -> str:
        if isinstance(value := cell.value, str):
            return _ESCAPE.sub(lambda code: chr(int(code[1], 16)), value)
        return cell_text(value, cell.number_format if isinstance(value, int) else "", request)

    sheet.reset_dimensions()  # Some programs declare too few cells, and others all.
    for cells in sheet.iter_rows():
        yield ["" if cell.value is None else text(cell) for cell in cells]


def _gaps(reader: Any, title: str) -> Gaps:
    """openpyxl tells of merges only if it holds every cell, and of formulas in a second read."""
    from openpyxl.worksheet.cell_range import CellRange

    parts = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
    xml, gaps = reader.archive.read(parts[title]), Gaps()
    # Programs that cannot calculate, such as XlsxWriter, save 0 and ask for a recalculation.
    settings = reader.archive.read(reader.parser.workbook_part_name)
    is_stale = re.search(rb"""fullCalcOnLoad=["'](1|true)""", settings) is not None
    for _, node in iterparse(BytesIO(xml)) if re.search(rb"/f>|:f>|mergeCell", xml) else ():
        if node.tag == _CELL and node.find(_FORMULA) is not None:
            result, is_number = node.findtext(_VALUE) or "", node.get("t", "n") == "n"
            if (is_number and not result) or (is_stale and result in ("", "0")):
                gaps.formulas.append(node.get("r", "?"))
        elif node.tag == _MERGE:
            cells = CellRange(node.get("ref"))
            gaps.merged.append((cells.min_row, cells.max_row, str(cells)))
        elif node.tag == _ROW:
            node.clear()
    return gaps
