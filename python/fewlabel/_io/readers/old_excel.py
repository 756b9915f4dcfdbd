"""Reads a sheet of an .xls workbook, through xlrd."""

import re
from collections.abc import Iterator
from functools import partial
from io import StringIO
from typing import Any

from fewlabel._io.readers import delimited, limits
from fewlabel._io.readers.grid import Grid
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import InputFile, from_extra, reported_as_damage
from fewlabel._io.readers.workbook import Gaps, Sheet, cell_name, cell_text, read_workbook


def read(file: InputFile, request: Request) -> Grid:
    path, content = file.path, file.content().getvalue()
    if re.match(rb"[^\0<]+\t", content[:4096]) and b"\0" not in content[:4096]:
        return delimited.read(file, request)  # Many tools name their TSV files so.
    xlrd = from_extra("xlrd", "excel", path)
    limits.check_limit(path, len(content), limits.MAX_WORKBOOK_BYTES, "bytes")
    parsing = partial(reported_as_damage, path, "an .xls workbook without a password")

    def text(cell: Any) -> str:
        if cell.ctype == xlrd.XL_CELL_ERROR:
            return xlrd.error_text_from_code[cell.value]
        if cell.ctype == xlrd.XL_CELL_DATE:
            return cell_text(xlrd.xldate_as_datetime(cell.value, book.datemode), "", request)
        if cell.ctype == xlrd.XL_CELL_NUMBER:
            shown = book.format_map[book.xf_list[cell.xf_index].format_key].format_str
            return cell_text(cell.value, shown or "", request)
        return str(bool(cell.value)).upper() if cell.ctype == xlrd.XL_CELL_BOOLEAN else cell.value

    def rows(at: int) -> Iterator[list[str]]:
        return (list(map(text, row)) for row in book.sheet_by_index(at).get_rows())

    def gaps(at: int) -> Gaps:
        merged = [
            (top + 1, bottom, f"{cell_name(top + 1, left + 1)}:{cell_name(bottom, right)}")
            for top, bottom, left, right in book.sheet_by_index(at).merged_cells
        ]
        return Gaps(merged=merged)

    with parsing():
        book = xlrd.open_workbook(
            file_contents=content, logfile=StringIO(), formatting_info=True, ragged_rows=True
        )
    sheets = [
        Sheet(sheet.name, not sheet.visibility, partial(rows, at), partial(gaps, at))
        for at, sheet in enumerate(book.sheets())
    ]
    return read_workbook(sheets, request, parsing)
