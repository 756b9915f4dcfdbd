"""Finds the header among a file's first rows, below any title."""

from collections.abc import Sequence
from itertools import pairwise

from fewlabel._files.cells import MISSING, folded, looks_numeric
from fewlabel._files.request import Request

SEARCHED_ROWS = 30


def filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def names_held(cells: Sequence[str], request: Request) -> int:
    """Count the names that the user gave in a row. Numbers prove nothing: data holds them too."""
    known = {folded(name) for name in request.known_names if not looks_numeric(name)}
    return len(known.intersection(folded(cell.strip()) for cell in cells)) if known else 0


def first_table_row(counts: Sequence[int]) -> int:
    """Given the filled cells of each row, return the first row that is too full for a title."""
    most = max(counts)
    return next(at for at, count in enumerate(counts) if 2 * count > most)


def check_is_header(cells: Sequence[str], line: str, request: Request) -> None:
    """Refuse a row of data. Numbers that run in order, such as wavelengths, are names."""
    names = [name for cell in cells if (name := cell.strip()).lower() not in MISSING]
    numbers = [name for name in names if looks_numeric(name)]
    if len(numbers) < max(len(names) - 1, 2) or not cells[0].strip() or names_held(cells, request):
        return
    try:
        values = [float(number.replace(",", ".")) for number in numbers]
    except ValueError:
        values = []
    directions = {(after > before) - (after < before) for before, after in pairwise(values)}
    if directions not in ({1}, {-1}) or (len(values) < 10 and not all(map(str.isdigit, numbers))):
        raise ValueError(
            f"{line} of {request.path} holds numbers where names should be. If the file has no "
            "header, pass --no-header, and count the columns from 1. If it has one, name one of "
            "its columns with --id or --target."
        )
