"""Reads a sheet of an Excel workbook, through openpyxl."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

from fewlabel._base.wording import listed
from fewlabel._io.readers import limits
from fewlabel._io.readers.archive import open_archive
from fewlabel._io.readers.cells import folded
from fewlabel._io.readers.grid import JOINT, Grid, Row, build_grid, extent, packed
from fewlabel._io.readers.header import SEARCHED_ROWS, below_title, count_names
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import read_bytes, reported_as_damage

_KIND = "an .xlsx workbook without a password"
_MERGED = re.compile(rb'mergeCell ref="([A-Z]+(\d{1,9}):[A-Z]+(\d{1,9}))"')
_HARMLESS_BYTES = 10_000_000


def read_excel(request: Request) -> Grid:
    path, stream = request.path, read_bytes(request.path)
    _, size = open_archive(stream, path, _KIND)
    limits.check_limit(path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
    if size > _HARMLESS_BYTES:
        packing = size // stream.getbuffer().nbytes
        limits.check_limit(path, packing, limits.MAX_WORKBOOK_PACKING, "times its packed size")
    sheet = _choose_sheet(_load(stream, path, data_only=True), request)
    valueless: set[tuple[int, int]] = set()
    with _parsing(path):
        rows = [(line, packed(cells)) for line, cells in _rows(sheet, request, valueless)]
    if not rows:
        raise ValueError(f"Sheet {sheet.title!r} of {path} is empty.")
    if valueless:
        _refuse_formulas(_load(stream, path, data_only=False)[sheet.title], valueless, path)
    width = max(row.count(JOINT) for _, row in rows) + 1
    limits.check_limit(path, len(rows) * width, limits.MAX_WORKBOOK_CELLS, "cells")
    padded = ((line, (row.split(JOINT) + [""] * width)[:width]) for line, row in rows)
    grid = build_grid(below_title(padded, request, "row"), request, "row")
    # A transposed grid lists its header's row too, where the ids are.
    _refuse_merged(sheet, range(grid.lines[0], grid.lines[-1] + 1), path)
    return grid


@contextmanager
def _parsing(path: Path) -> Iterator[None]:
    """openpyxl warns of styles and extensions that it skips, which are no concern here."""
    with reported_as_damage(path, _KIND), warnings.catch_warnings():
        # Filters are shared by all threads, so this one must be narrow.
        warnings.filterwarnings("ignore", module="openpyxl")
        yield


def _load(stream: io.BytesIO, path: Path, *, data_only: bool) -> Any:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise ValueError(
            "Reading Excel files needs the excel extra. Run pip install openpyxl defusedxml, "
            "or save the sheet as 'CSV UTF-8'."
        ) from None
    with _parsing(path):
        book = load_workbook(stream, read_only=True, data_only=data_only)
        for sheet in book.worksheets:
            sheet.reset_dimensions()  # Some programs declare too few cells, and others all.
    return book


def _choose_sheet(book: Any, request: Request) -> Any:
    if request.sheet is not None:
        for sheet in book.worksheets:
            if folded(sheet.title) == folded(request.sheet):
                return sheet
        raise ValueError(
            f"No sheet is named {request.sheet!r}. The sheets are {listed(book.sheetnames, 20)}."
        )
    fits = {}
    for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
        with _parsing(request.path):
            head = [cells for _, cells in islice(_rows(sheet, request, set()), SEARCHED_ROWS)]
        if head:
            fits[sheet.title] = max(count_names(cells, request) for cells in head)
    if not fits:
        raise ValueError(f"{request.path} is empty.")
    best = max(fits.values())
    titles = [title for title, fit in fits.items() if fit == best]
    if titles[1:]:
        warnings.warn(
            f"Only sheet {titles[0]!r} of {request.path} is read, not {listed(titles[1:])}. "
            "Choose with --sheet.",
            stacklevel=2,
        )
    return book[titles[0]]


def _rows(sheet: Any, request: Request, valueless: set[tuple[int, int]]) -> Iterator[Row]:
    """Yield the filled rows, and note the cells that are stored without a value."""
    n_cells = size = 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        n_cells += len(cells)
        limits.check_limit(request.path, line, limits.MAX_ROWS, "rows")
        limits.check_limit(request.path, n_cells, limits.MAX_WORKBOOK_CELLS, "cells")
        if not cells:
            continue
        texts = ["" if cell.value is None else _text(cell, request.decimal) for cell in cells]
        size += sum(map(len, texts))  # Many cells may point to one long text.
        limits.check_limit(request.path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
        if "" in texts:
            valueless.update(
                (line, cell.column)
                for cell in cells
                if cell.value is None and cell.data_type == "n" and hasattr(cell, "column")
            )
        if end := extent(texts):
            yield line, texts[:end]


def _text(cell: Any, decimal: str | None) -> str:
    value = cell.value
    if isinstance(value, float):
        return repr(value).replace(".", decimal or ".")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))  # An id shown as 007 is stored as 7.
    return str(value).removesuffix(" 00:00:00")


def _refuse_formulas(sheet: Any, valueless: set[tuple[int, int]], path: Path) -> None:
    """A script may save a formula without its result, which would pass for a missing cell."""
    with _parsing(path):
        cells = (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
        formula = next((cell for cell in cells if (cell.row, cell.column) in valueless), None)
    if formula is not None:
        raise ValueError(
            f"The formula in cell {formula.coordinate} of {path} has no saved result. "
            "Open the workbook in a spreadsheet program and save it again."
        )


def _refuse_merged(sheet: Any, rows: range, path: Path) -> None:
    """Only the first of merged cells holds their value, so the rest would pass for missing."""
    # openpyxl lists merged cells only when it holds every cell in memory.
    with _parsing(path), sheet._get_source() as source:
        merged = _MERGED.findall(source.read())
    for cells, top, bottom in merged:
        if int(top) < rows.stop and int(bottom) >= rows.start:
            raise ValueError(
                f"Cells {cells.decode()} of {path} are merged. Unmerge them, and fill in each."
            )
