"""Reads a sheet of an Excel or OpenDocument workbook, through python-calamine."""

from collections.abc import Iterator
from itertools import islice, zip_longest
from typing import Any

from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from fewlabel._base.messages import Message
from fewlabel._base.wording import listed
from fewlabel._io import limits
from fewlabel._io.cells import JOINT, Row, extent, folded, packed
from fewlabel._io.errors import reported_as_damage, warn
from fewlabel._io.formats.archive import open_archive
from fewlabel._io.formats.header import below_title, count_names
from fewlabel._io.formats.streams import SEARCHED_ROWS, InputFile
from fewlabel._io.formats.workbook_markup import Markup, cell_name, excel_markup, open_markup
from fewlabel._io.raw.grid import Grid, build_grid
from fewlabel._io.request import Request, extension

_KIND = "a workbook without a password"


def read(file: InputFile, request: Request) -> Grid:
    path, stream, kind = file.path, file.content(), extension(file.path)
    archive, size = (
        (None, len(stream.getvalue())) if kind == ".xls" else open_archive(stream, path, _KIND)
    )
    limits.check_limit(path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
    try:
        with reported_as_damage(path, _KIND):
            stream.seek(0)
            book = CalamineWorkbook.from_filelike(stream)
    except ValueError as error:
        advice = " If it is text, as many tools write under that name, rename it to .tsv."
        raise ValueError(str(error) + advice * (kind == ".xls")) from None
    title = _choose_sheet(book, request)
    with reported_as_damage(path, _KIND):
        sheet = _sheet(book, title, request, load_merged_cells=kind != ".ods")
        read_markup = open_markup if kind == ".ods" else excel_markup
        markup = Markup() if archive is None else read_markup(archive, title)
        merged = markup.merged if kind == ".ods" else sheet.merged_cell_ranges
        rows = list(_rows(sheet, request, markup.shown))
    if markup.uncalculated:
        raise ValueError(
            f"The formula in cell {markup.uncalculated[0]} of {path} has no saved result. "
            "Open the workbook in a spreadsheet program, recalculate it, and save it again."
        )
    if not rows:
        raise ValueError(f"Sheet {title!r} of {path} is empty.")
    width = max(extent(row) for _, row in rows)
    padded = ((line, row + JOINT * (width - extent(row))) for line, row in rows)
    grid = build_grid(below_title(padded, request, "row"), request, "row")
    top = grid.header_line if request.features_in_rows else grid.lines[0]
    for first, last in merged:
        if first[0] < grid.lines[-1] and last[0] + 1 >= top:
            raise ValueError(
                f"Cells {cell_name(*first)}:{cell_name(*last)} of {path} are merged. Unmerge them, "
                "and fill in each."
            )
    return grid


def _choose_sheet(book: Any, request: Request) -> str:
    path = request.path
    sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
    if request.sheet is not None:
        if named := [each.name for each in sheets if folded(each.name) == folded(request.sheet)]:
            return named[0]
        titles = listed([each.name for each in sheets], 20)
        raise ValueError(f"No sheet is named {request.sheet!r}. The sheets are {titles}.")
    visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
    if len(visible) == 1:
        return visible[0]
    fits = {}
    with reported_as_damage(path, _KIND):
        for title in visible:
            sheet = _sheet(book, title, request, load_merged_cells=False)
            if head := list(islice(_rows(sheet, request, {}), SEARCHED_ROWS)):
                fits[title] = max(count_names(row, request) for _, row in head)
    if not fits:
        raise ValueError(f"{path} is empty.")
    best, *others = (title for title, fit in fits.items() if fit == max(fits.values()))
    if others:
        only = "Only sheet {!r} of {} is read, not {}. Choose with {sheet}."
        warn(Message(only, best, path, listed(others)))
    return best


def _sheet(book: Any, title: str, request: Request, **options: bool) -> Any:
    path, most = request.path, limits.MAX_WORKBOOK_CELLS
    try:
        sheet = book.get_sheet_by_name(title, **options)
    except Exception as error:  # calamine has a higher limit of its own.
        limits.check_limit(path, (most + 1) * ("limit exceeded" in str(error)), most, "cells")
        raise
    limits.check_limit(path, sheet.height * sheet.width, most, "cells")
    limits.check_shape(path, sheet.height, sheet.width)
    return sheet


def _rows(sheet: Any, request: Request, shown: dict[int, dict[int, str]]) -> Iterator[Row]:
    """Yield the filled rows, each up to its last filled cell."""
    size, margin = 0, [""] * (sheet.start or (0, 0))[1]
    rows = sheet.iter_rows(preserve_errors=True) if sheet.height else ()
    n_shown = max(shown, default=-1) + 1
    for at, (values, _) in enumerate(zip_longest(rows, range(n_shown), fillvalue=())):
        texts = margin + [_text(value, request) for value in values]
        for column, text in shown.get(at, {}).items():
            texts += [""] * (column + 1 - len(texts))
            texts[column] = text
        size += sum(map(len, texts))  # Many cells may point to one long text.
        limits.check_limit(request.path, size, limits.MAX_WORKBOOK_BYTES, "bytes")
        if row := packed(texts).rstrip():
            yield at + 1, row


def _text(value: object, request: Request) -> str:
    if isinstance(value, float):
        is_whole = value.is_integer() and abs(value) < 1e16
        return str(int(value)) if is_whole else repr(value).replace(".", request.decimal or ".")
    if isinstance(value, CellError):
        return value.value
    return str(value).upper() if isinstance(value, bool) else str(value)
