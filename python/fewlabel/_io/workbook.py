"""Results as an Excel workbook, in which text stays text."""

import io
from collections.abc import Iterable, Mapping
from importlib import import_module
from numbers import Real
from typing import Any

from fewlabel._io.output import Sheet

MAX_ROWS, MAX_COLUMNS, MAX_LETTERS = 1_048_575, 16_384, 32_767  # The header takes a row.


def check_workbook(n_rows: int, n_columns: int, cells: Iterable[object]) -> None:
    """Fail if no workbook can be written. XlsxWriter would drop what is over Excel's limits."""
    try:
        import_module("xlsxwriter")
    except ImportError:
        raise ValueError(
            'A workbook needs XlsxWriter. Run pip install ".[excel]" in the checkout of fewlabel.'
        ) from None
    longest = max((cell for cell in cells if isinstance(cell, str)), key=_letters, default="")
    for size, most, what in [
        (n_rows, MAX_ROWS, "rows under a header"),
        (n_columns, MAX_COLUMNS, "columns"),
        (_letters(longest), MAX_LETTERS, f"letters in a cell, such as {str(longest)[:20]!r}..."),
    ]:
        if size > most:
            raise ValueError(
                f"The results need {size:,} {what}, and Excel holds at most {most:,}. "
                "Write plain CSV, without --excel or a name in .xlsx."
            )


def _letters(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2  # As Excel counts them.


def workbook_bytes(sheets: Mapping[str, Sheet]) -> bytes:
    stream = io.BytesIO()
    # Otherwise the rows would pass through temporary files.
    book = import_module("xlsxwriter").Workbook(stream, {"in_memory": True})
    text = book.add_format({"num_format": "@"})  # So that it stays text when it is edited, too.
    for name, (header, rows) in sheets.items():
        check_workbook(len(rows), len(header), (cell for row in (header, *rows) for cell in row))
        sheet = book.add_worksheet(name)
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 14)
        for row, cells in enumerate((header, *rows)):
            for column, cell in enumerate(cells):
                _write(sheet, (row, column), cell, text)
    book.close()
    return stream.getvalue()


def _write(sheet: Any, place: tuple[int, int], cell: object, text: Any) -> None:
    if isinstance(cell, Real) and not isinstance(cell, bool):
        sheet.write_number(*place, cell)
    elif (words := str(cell)).startswith("<r>"):  # XlsxWriter could take it for its own markup.
        sheet.write_rich_string(*place, words[0], words[1], words[2:], text)
    elif words:
        sheet.write_string(*place, words, text)
