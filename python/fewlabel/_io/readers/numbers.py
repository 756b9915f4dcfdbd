"""Turns cells of text into numbers."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from fewlabel._base.types import Floats
from fewlabel._io.readers.cells import MISSING, visible
from fewlabel._io.readers.decimal_mark import GROUPED, OTHER_MARK, decimal_mark, doubt
from fewlabel._io.readers.grid import JOINT, Grid, picker
from fewlabel._io.readers.source import Source

_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")
_TYPED_SIGNS = str.maketrans(
    "\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH FULL STOP}", "--."
)


def read_numbers(
    grid: Grid, columns: list[int], decimal: str | None, *, text_is_allowed: bool
) -> tuple[Floats, list[int]]:
    """Return the numbers, with NaN for missing cells, and the columns that they come from.

    A column whose first value is a word is left out as text, if that is allowed.
    """
    is_stated = decimal is not None
    decimal = decimal or decimal_mark(grid, columns)
    if decimal == "." and columns and all(map(str.strip, grid.rows)):  # NumPy skips empty rows.
        with suppress(ValueError):  # Faster, but only for a table of plain numbers.
            plain = np.loadtxt(grid.rows, delimiter=JOINT, comments=None, usecols=columns, ndmin=2)
            return plain, columns
    values = np.full((len(grid), len(columns)), np.nan)
    numeric, pick = np.arange(len(columns)), picker(columns)
    gaps: dict[str, str] = {}  # The file's spellings of a missing cell, each mapped to "nan".
    for row, text in enumerate(grid.rows):
        if not len(numeric):
            break
        cells = pick(text.split(JOINT))
        try:
            values[row, numeric] = _plain_numbers(cells, decimal, gaps)
            continue
        except ValueError:
            words = []
        for at, cell in zip(numeric.tolist(), cells, strict=True):
            if not is_stated and GROUPED[OTHER_MARK[decimal]].fullmatch(cell.strip()):
                raise doubt(cell, grid.place(row, columns[at]))
            if cell.strip().lower() in MISSING:
                gaps[cell] = "nan"
                continue
            try:
                values[row, at] = _number(cell, decimal)
            except ValueError:
                if not (text_is_allowed and np.isnan(values[:row, at]).all()):
                    raise stray_word(grid, row, columns[at], cell, text_is_allowed) from None
                words.append(at)
        if words:
            numeric = np.setdiff1d(numeric, words)
            pick = picker([columns[at] for at in numeric])
    kept = [columns[at] for at in numeric]
    return (values if len(kept) == len(columns) else values[:, numeric]), kept


def stray_word(
    source: Source, row: int, column: int, cell: str, text_is_allowed: bool = True
) -> ValueError:
    mend = "Mend or empty the cell"
    if source.is_numbered and row == 0:
        mend = "If that is a header, omit --no-header. If not, mend the cell"
    if text_is_allowed:
        mend += ", or pass the column to --categorical, --id or --drop"
    if isinstance(source, Grid) and source.file_columns is not None:
        mend += ". If the file's column is not a sample, pass its name to --drop"
    return ValueError(
        f"Column {source.header[column]!r} holds {cell.strip()[:40]!r} on "
        f"{source.place(row, column)}, where a plain number is expected. {mend}."
    )


def _plain_numbers(cells: Sequence[str], decimal: str, gaps: dict[str, str]) -> Floats:
    """Convert a whole row at once, or raise ValueError if a cell needs a closer look."""
    text = JOINT.join(cells)
    if "_" in text or (decimal == "," and "." in text):
        raise ValueError
    if decimal == "," or "\N{MINUS SIGN}" in text:
        cells = text.replace(decimal, ".").replace("\N{MINUS SIGN}", "-").split(JOINT)
    numbers = map(float, map(gaps.get, cells, cells) if gaps else cells)
    return np.fromiter(numbers, np.float64, len(cells))


def _number(cell: str, decimal: str) -> float:
    cell = _SPACE_IN_THOUSANDS.sub("", visible(cell).strip().translate(_TYPED_SIGNS))
    thousands = OTHER_MARK[decimal]
    if grouped := GROUPED[thousands].match(cell):
        cell = grouped[0].replace(thousands, "") + cell[grouped.end() :]
    if thousands in cell or "_" in cell:  # Python would read the id 1_02 as 102.
        raise ValueError
    return float(cell.replace(",", "."))
