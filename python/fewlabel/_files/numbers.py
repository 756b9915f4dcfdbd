"""Turns cells of text into numbers, and never guesses what an ambiguous one means."""

import re

import numpy as np

from fewlabel._files.delimited import Grid
from fewlabel._types import Floats

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"})

_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")
_COMMA_NUMBER = re.compile(r"[+-]?[\d.]*,[\d,.]+([eE][+-]?\d+)?")
_OTHER_MARK = {".": ",", ",": "."}
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(?![\d{mark}])") for mark in ",."
}


def read_numbers(grid: Grid, columns: list[int], decimal: str | None) -> Floats:
    """Return the listed columns, with NaN for missing cells."""
    rows = [[row[at] for at in columns] for row in grid.rows]
    is_stated = decimal is not None
    decimal = decimal or _decimal_mark(rows)
    values = np.empty((len(rows), len(columns)))
    for number, row in enumerate(rows):
        try:
            values[number] = _plain_numbers(row, decimal)
        except ValueError:
            for at, cell in enumerate(row):
                if not is_stated and _GROUPED[_OTHER_MARK[decimal]].fullmatch(cell.strip()):
                    raise _doubt(cell, grid.lines[number]) from None
                try:
                    values[number, at] = _number(cell, decimal)
                except ValueError:
                    raise ValueError(
                        f"Column {grid.header[columns[at]]!r} holds {cell.strip()[:40]!r} on line "
                        f"{grid.lines[number]}, which is not a number. Mend the cell, or pass the "
                        "column to --id or --drop."
                    ) from None
    return values


def _plain_numbers(row: list[str], decimal: str) -> list[float]:
    """Convert a whole row at once, or raise ValueError if a cell needs a closer look."""
    text = "".join(row)
    if "_" in text or (decimal == "," and "." in text):
        raise ValueError
    return list(map(float, row if decimal == "." else (cell.replace(",", ".") for cell in row)))


def _number(cell: str, decimal: str) -> float:
    cell = _SPACE_IN_THOUSANDS.sub("", cell.strip().replace("\N{MINUS SIGN}", "-"))
    if cell.lower() in MISSING:
        return np.nan
    thousands = _OTHER_MARK[decimal]
    if grouped := _GROUPED[thousands].match(cell):
        cell = grouped[0].replace(thousands, "") + cell[grouped.end() :]
    if thousands in cell or "_" in cell:  # Python would read the id 1_02 as 102.
        raise ValueError
    return float(cell.replace(",", "."))


def _decimal_mark(rows: list[list[str]]) -> str:
    """Return a comma if some cell, such as 1,5, can only be read with a decimal comma."""
    cells = (cell.strip() for row in rows if "," in "".join(row) for cell in row)
    proven = any(_COMMA_NUMBER.fullmatch(cell) and not _GROUPED[","].match(cell) for cell in cells)
    return "," if proven else "."


def _doubt(cell: str, line: int) -> ValueError:
    return ValueError(
        f"{cell.strip()!r} on line {line} may hold a decimal mark or a thousands separator. "
        "Name the file's decimal mark with --decimal , or --decimal ."
    )
