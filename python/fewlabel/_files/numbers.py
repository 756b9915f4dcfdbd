"""Turns cells of text into numbers, and never guesses what an ambiguous one means."""

import re

import numpy as np

from fewlabel._files.delimited import Grid
from fewlabel._types import Floats

MISSING = frozenset({"", "?", "na", "n/a", "#n/a", "nan", "null", "<na>"})

_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")
_COMMA_NUMBER = re.compile(r"[+-]?[\d.]*,[\d,.]+([eE][+-]?\d+)?")
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(?![\d{mark}])") for mark in ",."
}


def read_numbers(grid: Grid, columns: list[int], decimal: str | None) -> Floats:
    """Return the listed columns, with NaN for missing cells."""
    rows = [[row[at] for at in columns] for row in grid.rows]
    decimal = decimal or _decimal_mark(rows, grid.lines)
    values = np.empty((len(rows), len(columns)))
    for number, row in enumerate(rows):
        try:
            values[number] = _plain_numbers(row, decimal)
        except ValueError:
            for at, cell in enumerate(row):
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
    thousands = "," if decimal == "." else "."
    if grouped := _GROUPED[thousands].match(cell):
        cell = grouped[0].replace(thousands, "") + cell[grouped.end() :]
    if thousands in cell or "_" in cell:  # Python would read the id 1_02 as 102.
        raise ValueError
    return float(cell.replace(",", "."))


def _decimal_mark(rows: list[list[str]], lines: list[int]) -> str:
    """Return the mark that the cells prove. 1,234 alone proves neither."""
    doubtful = None
    for row, line in zip(rows, lines, strict=True):
        if "," not in "".join(row):
            continue
        for cell in filter(_COMMA_NUMBER.fullmatch, map(str.strip, row)):
            if not _GROUPED[","].match(cell):
                return ","
            if "." in cell or cell.count(",") > 1:
                return "."
            doubtful = doubtful or (cell, line)
    if doubtful:
        raise ValueError(
            f"{doubtful[0]!r} on line {doubtful[1]} may have a decimal comma or a thousands "
            "separator. Pass --decimal , for the first or --decimal . for the second."
        )
    return "."
