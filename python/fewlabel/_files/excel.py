"""Reads a sheet of an Excel workbook, through openpyxl."""

import io
import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any
from zipfile import ZipFile

from fewlabel._files import limits
from fewlabel._files.cells import folded, listed
from fewlabel._files.grid import JOINT, Grid, Row, build_grid, packed
from fewlabel._files.header import (
    SEARCHED_ROWS,
    check_is_header,
    filled,
    first_table_row,
    names_held,
)
from fewlabel._files.request import Request
from fewlabel._files.streams import read_bytes, reported_as_damage

_KIND = "an .xlsx workbook without a password"


def read_excel(request: Request) -> Grid:
    path, stream = request.path, read_bytes(request.path)
    with reported_as_damage(path, _KIND), ZipFile(stream) as archive:
        size = sum(member.file_size for member in archive.infolist())
    limits.check_limit(path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
    sheet = _choose_sheet(_load(stream, request, data_only=True), request)
    valueless: set[tuple[int, int]] = set()
    with reported_as_damage(path, _KIND):
        rows = [(line, packed(cells)) for line, cells in _rows(sheet, request, valueless)]
    if not rows:
        raise ValueError(f"Sheet {sheet.title!r} of {path} is empty.")
    if valueless:
        _refuse_formulas(_load(stream, request, data_only=False)[sheet.title], valueless, request)
    if request.header:
        del rows[: _find_header(rows[:SEARCHED_ROWS], request)]
    width = max(row.count(JOINT) for _, row in rows) + 1
    limits.check_shape(path, len(rows), width)
    padded = ((line, (row.split(JOINT) + [""] * width)[:width]) for line, row in rows)
    return build_grid(padded, request, unit="row")


def _load(stream: io.BytesIO, request: Request, *, data_only: bool) -> Any:
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise ValueError(
            "Reading Excel files needs openpyxl. Run pip install openpyxl, or save as 'CSV UTF-8'."
        ) from None
    with reported_as_damage(request.path, _KIND), warnings.catch_warnings(action="ignore"):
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
    with reported_as_damage(request.path, _KIND):
        heads = {
            sheet.title: [cells for _, cells in islice(_rows(sheet, request, set()), SEARCHED_ROWS)]
            for sheet in book.worksheets
            if sheet.sheet_state == "visible"
        }
    titles = [
        title for title, head in heads.items() if any(names_held(row, request) for row in head)
    ] or [title for title, head in heads.items() if head]
    if not titles:
        raise ValueError(f"{request.path} is empty.")
    if titles[1:]:
        warnings.warn(
            f"Only sheet {titles[0]!r} of {request.path} is read, not {listed(titles[1:])}. "
            "Choose with --sheet.",
            stacklevel=2,
        )
    return book[titles[0]]


def _rows(sheet: Any, request: Request, valueless: set[tuple[int, int]]) -> Iterator[Row]:
    """Yield the filled rows, and note the cells that are stored without a value."""
    width = 0
    for line, cells in enumerate(sheet.iter_rows(), 1):
        width = max(width, len(cells))
        limits.check_shape(request.path, line, width)
        texts = ["" if cell.value is None else _text(cell, request.decimal) for cell in cells]
        if "" in texts:
            valueless.update(
                (line, cell.column)
                for cell in cells
                if cell.value is None and cell.data_type == "n" and hasattr(cell, "column")
            )
        while texts and not texts[-1]:
            texts.pop()
        if filled(texts):
            yield line, texts


def _text(cell: Any, decimal: str | None) -> str:
    value = cell.value
    if isinstance(value, float):
        return repr(value).replace(".", decimal or ".")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int) and not cell.number_format.strip("0"):
        return str(value).zfill(len(cell.number_format))  # An id shown as 007 is stored as 7.
    return str(value).removesuffix(" 00:00:00")


def _refuse_formulas(sheet: Any, valueless: set[tuple[int, int]], request: Request) -> None:
    """A script may save a formula without its result, which would pass for a missing cell."""
    with reported_as_damage(request.path, _KIND):
        cells = (cell for row in sheet.iter_rows() for cell in row if cell.data_type == "f")
        formula = next((cell for cell in cells if (cell.row, cell.column) in valueless), None)
    if formula is not None:
        raise ValueError(
            f"The formula in cell {formula.coordinate} of {request.path} has no saved result. "
            "Open the workbook in a spreadsheet program and save it again."
        )


def _find_header(head: list[tuple[int, str]], request: Request) -> int:
    rows = [row.split(JOINT) for _, row in head]
    scores = [(names_held(cells, request), filled(cells)) for cells in rows]
    names, count = max(scores)
    if names and count > 1 and not request.features_in_rows:
        return scores.index((names, count))
    at = first_table_row([count for _, count in scores])
    check_is_header(rows[at], f"Row {head[at][0]}", request)
    return at
