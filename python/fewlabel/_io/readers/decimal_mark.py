"""Tells the decimal mark from the cells, and never guesses what 1,234 means."""

import re
from collections.abc import Iterator

from fewlabel._io.readers.grid import JOINT, Grid, picker

OTHER_MARK = {".": ",", ",": "."}
# A number that the mark could part into thousands.
GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(?![\d{mark}])") for mark in OTHER_MARK
}
_FRACTION = {
    mark: re.compile(rf"[+-]?[\d{other}]*\{mark}\d+([eE][+-]?\d+)?")
    for mark, other in OTHER_MARK.items()
}


def decimal_mark(grid: Grid, columns: list[int]) -> str:
    """Return the mark that some cell, such as 1,5, proves. The default is a point."""
    comma = _proof(grid, columns, ",")
    if not (comma or grid.has_semicolons):
        return "."
    point = _proof(grid, columns, ".")
    if comma and point:
        raise ValueError(f"The file mixes decimal marks: {point}, and {comma}. Use one.")
    # Semicolons come from countries where 1.234 is a thousand and more.
    if not (comma or point) and (unclear := next(_fractions(grid, columns, "."), None)):
        raise doubt(*unclear)
    return "," if comma else "."


def doubt(cell: str, place: str) -> ValueError:
    return ValueError(
        f"{cell.strip()!r} on {place} may hold a decimal mark or a thousands separator. "
        "Name the file's decimal mark with --decimal , or --decimal ."
    )


def _proof(grid: Grid, columns: list[int], mark: str) -> str | None:
    for cell, place in _fractions(grid, columns, mark):
        if not GROUPED[mark].fullmatch(cell):
            return f"{cell!r} on {place}"
    return None


def _fractions(grid: Grid, columns: list[int], mark: str) -> Iterator[tuple[str, str]]:
    """Yield each cell in which the mark may be the decimal one, and its place."""
    pick = picker(columns)
    for row, text in enumerate(grid.rows):
        if mark in text:
            for column, cell in zip(columns, pick(text.split(JOINT)), strict=True):
                if mark in cell and _FRACTION[mark].fullmatch(cell.strip()):
                    yield cell.strip(), grid.place(row, column)
