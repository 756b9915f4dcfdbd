"""Reads a sheet of an Excel workbook, through openpyxl.

python-calamine is faster, but gives error cells and formulas without a result as empty, and drops
the format that shows 7 as 007.
"""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import iterparse

from fewlabel._base.wording import listed
from fewlabel._io.readers import limits
from fewlabel._io.readers.archive import open_archive
from fewlabel._io.readers.cells import JOINT, Row, extent, folded, packed
from fewlabel._io.readers.grid import Grid, build_grid
from fewlabel._io.readers.header import below_title, count_names
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import SEARCHED_ROWS, InputFile, reported_as_damage
from fewlabel._io.readers.suspects import warn

_KIND = "an .xlsx workbook without a password"
_HARMLESS_BYTES = 10_000_000
_NAMESPACE = "{http://schemas.openxmlformats.org/spreadsheetml/2006/main}"
_CELL, _FORMULA, _VALUE, _ROW, _MERGE = (
    _NAMESPACE + tag for tag in ("c", "f", "v", "row", "mergeCell")
)


def read(file: InputFile, request: Request) -> Grid:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise ValueError(
            "Reading Excel files needs the excel extra. Run pip install openpyxl defusedxml, "
            "or save the sheet as 'CSV UTF-8'."
        ) from None
    path, stream = file.path, file.content()
    _, size = open_archive(stream, path, _KIND)
    limits.check_limit(path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
    if size > _HARMLESS_BYTES:
        packing = size // len(stream.getvalue())
        limits.check_limit(path, packing, limits.MAX_WORKBOOK_PACKING, "times its packed size")
    with _parsing(path):
        book = load_workbook(stream, read_only=True, data_only=True)
    sheet = _choose_sheet(book.worksheets, request)
    with _parsing(path):
        rows = list(_rows(sheet, request))
        formulas, merged = _hidden_gaps(stream, sheet.title)
    if formulas:
        raise ValueError(
            f"The formula in cell {formulas[0]} of {path} has no saved result. "
            "Open the workbook in a spreadsheet program and save it again."
        )
    if not rows:
        raise ValueError(f"Sheet {sheet.title!r} of {path} is empty.")
    width = max(extent(row) for _, row in rows)
    limits.check_limit(path, len(rows) * width, limits.MAX_WORKBOOK_CELLS, "cells")
    padded = ((line, row + JOINT * (width - extent(row))) for line, row in rows)
    grid = build_grid(below_title(padded, request, "row"), request, "row")
    for cells in merged:  # A transposed grid lists its header's row too, where the ids are.
        if cells.min_row <= grid.lines[-1] and cells.max_row >= grid.lines[0]:
            raise ValueError(f"Cells {cells} of {path} are merged. Unmerge them, and fill in each.")
    return grid


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    """openpyxl warns of styles and extensions that it skips, which are no concern here."""
    with reported_as_damage(path, _KIND), warnings.catch_warnings():
        # Filters are shared by all threads, so this one must be narrow.
        warnings.filterwarnings("ignore", module="openpyxl")
        yield


def _choose_sheet(sheets: list[Any], request: Request) -> Any:
    if request.sheet is not None:
        if named := [sheet for sheet in sheets if folded(sheet.title) == folded(request.sheet)]:
            return named[0]
        titles = listed([sheet.title for sheet in sheets], 20)
        raise ValueError(f"No sheet is named {request.sheet!r}. The sheets are {titles}.")
    fits = {}
    with _parsing(request.path):
        for sheet in (sheet for sheet in sheets if sheet.sheet_state == "visible"):
            if head := list(islice(_rows(sheet, request), SEARCHED_ROWS)):
                fits[sheet] = max(count_names(row, request) for _, row in head)
    if not fits:
        raise ValueError(f"{request.path} is empty.")
    best, *others = (sheet for sheet, fit in fits.items() if fit == max(fits.values()))
    if others:
        warn(
            f"Only sheet {best.title!r} of {request.path} is read, not "
            f"{listed([sheet.title for sheet in others])}. Choose with `sheet`."
        )
    return best


def _rows(sheet: Any, request: Request) -> Iterator[Row]:
    """Yield the filled rows, each up to its last filled cell."""
    sheet.reset_dimensions()  # Some programs declare too few cells, and others all.
    n_cells = size = 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        texts = ["" if cell.value is None else _text(cell, request.decimal) for cell in cells]
        n_cells += len(texts)
        size += sum(map(len, texts))  # Many cells may point to one long text.
        limits.check_limit(request.path, line, limits.MAX_ROWS, "rows")
        limits.check_limit(request.path, n_cells, limits.MAX_WORKBOOK_CELLS, "cells")
        limits.check_limit(request.path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
        if row := packed(texts).rstrip():
            yield line, row


def _text(cell: Any, decimal: str | None) -> str:
    value = cell.value
    if isinstance(value, float):
        return repr(value).replace(".", decimal or ".")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))  # An id shown as 007 is stored as 7.
    return str(value).removesuffix(" 00:00:00")


def _hidden_gaps(stream: io.BytesIO, title: str) -> tuple[list[str], list[Any]]:
    """Return the formulas without a result and the merged ranges, which pass for missing cells.

    openpyxl tells of merges only when it holds every cell, and of formulas only in a second read.
    """
    from openpyxl.reader.excel import ExcelReader
    from openpyxl.worksheet.cell_range import CellRange

    reader = ExcelReader(stream, read_only=True)
    reader.read_manifest()
    reader.read_workbook()
    parts = {sheet.name: part.target for sheet, part in reader.parser.find_sheets()}
    xml = reader.archive.read(parts[title])
    formulas, merged = [], []
    for _, node in iterparse(io.BytesIO(xml)) if re.search(rb"/f>|:f>|mergeCell", xml) else ():
        if node.tag == _CELL and node.find(_FORMULA) is not None:
            if node.get("t", "n") == "n" and not node.findtext(_VALUE):
                formulas.append(node.get("r", "?"))
        elif node.tag == _MERGE:
            merged.append(CellRange(node.get("ref")))
        elif node.tag == _ROW:
            node.clear()
    return formulas, merged
