"""What all workbooks share: the choice of a sheet, the limits, and the text of a cell."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice
from pathlib import Path
from zipfile import ZipFile

from fewlabel._base.wording import listed
from fewlabel._io.readers import limits
from fewlabel._io.readers.archive import open_archive
from fewlabel._io.readers.cells import JOINT, Row, extent, folded, packed
from fewlabel._io.readers.grid import Grid, build_grid
from fewlabel._io.readers.header import below_title, count_names
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.streams import SEARCHED_ROWS
from fewlabel._io.readers.suspects import warn

_HARMLESS_BYTES = 10_000_000
Parsing = Callable[[], AbstractContextManager[None]]  # Reports a library's errors as damage.


@dataclass
class Gaps:
    """The cells that would pass for missing, or for 0. Rows and columns count from 1."""

    formulas: list[str] = field(default_factory=list)  # Those without a result.
    merged: list[tuple[int, int, str]] = field(default_factory=list)  # First row, last row, name.


@dataclass(frozen=True, eq=False)
class Sheet:
    title: str
    is_visible: bool
    rows: Callable[[], Iterator[list[str]]]
    gaps: Callable[[], Gaps]  # Called once all rows are read.


def open_workbook(stream: BytesIO, path: Path, kind: str) -> ZipFile:
    archive, size = open_archive(stream, path, kind)
    limits.check_limit(path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
    if size > _HARMLESS_BYTES:
        packing = size // len(stream.getvalue())
        limits.check_limit(path, packing, limits.MAX_WORKBOOK_PACKING, "times its packed size")
    return archive


def read_workbook(sheets: list[Sheet], request: Request, parsing: Parsing) -> Grid:
    path, sheet = request.path, _choose_sheet(sheets, request, parsing)
    with parsing():
        rows, gaps = list(_rows(sheet, path)), sheet.gaps()
    if gaps.formulas:
        raise ValueError(
            f"The formula in cell {gaps.formulas[0]} of {path} has no saved result. "
            "Open the workbook in a spreadsheet program, recalculate it, and save it again."
        )
    if not rows:
        raise ValueError(f"Sheet {sheet.title!r} of {path} is empty.")
    width = max(extent(row) for _, row in rows)
    limits.check_limit(path, len(rows) * width, limits.MAX_WORKBOOK_CELLS, "cells")
    padded = ((line, row + JOINT * (width - extent(row))) for line, row in rows)
    grid = build_grid(below_title(padded, request, "row"), request, "row")
    for first, last, name in gaps.merged:  # A transposed grid lists its header's row too.
        if first <= grid.lines[-1] and last >= grid.lines[0]:
            raise ValueError(f"Cells {name} of {path} are merged. Unmerge them, and fill in each.")
    return grid


def cell_name(row: int, column: int) -> str:
    """Return B3 for row 3 and column 2."""
    letters = ""
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row}"


def cell_text(value: object, number_format: str, request: Request) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, float) and not (value.is_integer() and abs(value) < 1e16):
        return repr(value).replace(".", request.decimal or ".")
    if isinstance(value, int | float):  # An id shown as 007 is stored as 7.
        return str(int(value)).zfill(0 if number_format.strip("0") else len(number_format))
    return str(value).removesuffix(" 00:00:00")


def _choose_sheet(sheets: list[Sheet], request: Request, parsing: Parsing) -> Sheet:
    if request.sheet is not None:
        if named := [sheet for sheet in sheets if folded(sheet.title) == folded(request.sheet)]:
            return named[0]
        titles = listed([sheet.title for sheet in sheets], 20)
        raise ValueError(f"No sheet is named {request.sheet!r}. The sheets are {titles}.")
    fits = {}
    with parsing():
        for sheet in (sheet for sheet in sheets if sheet.is_visible):
            if head := list(islice(_rows(sheet, request.path), SEARCHED_ROWS)):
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


def _rows(sheet: Sheet, path: Path) -> Iterator[Row]:
    """Yield the filled rows, each up to its last filled cell."""
    n_cells = size = 0
    for line, texts in enumerate(sheet.rows(), 1):
        n_cells += len(texts)
        size += sum(map(len, texts))  # Many cells may point to one long text.
        limits.check_limit(path, line, limits.MAX_ROWS, "rows")
        limits.check_limit(path, n_cells, limits.MAX_WORKBOOK_CELLS, "cells")
        limits.check_limit(path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
        if row := packed(texts).rstrip():
            yield line, row
