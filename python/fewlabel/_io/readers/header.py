"""Finds the header among a file's first rows, below any title."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from fewlabel._io.readers.cells import MISSING, folded, looks_numeric
from fewlabel._io.readers.grid import JOINT, Row, extent, packed
from fewlabel._io.readers.request import Request

SEARCHED_ROWS = 30


@dataclass(frozen=True)
class _EarlyRow:
    line: int
    text: str
    width: int
    extent: int
    filled: int

    @property
    def cells(self) -> list[str]:
        return self.text.split(JOINT)


def below_title(rows: Iterator[Row], request: Request, unit: str) -> Iterator[Row]:
    """Yield the filled rows, from the first that belongs to the table."""
    rows = (row for row in rows if any(map(str.strip, row[1])))
    head = [
        _EarlyRow(line, packed(cells), len(cells), extent(cells), _filled(cells))
        for line, cells in islice(rows, SEARCHED_ROWS)
    ]
    if head:
        first = _header(head, request, unit) if request.header else _first_sample(head)
        yield from ((row.line, row.cells) for row in head[first:])
        yield from rows


def may_hold_names(text: str, request: Request) -> bool:
    """Rule out most rows without looking at each of their cells."""
    text = text.casefold() if text.isascii() else folded(text)
    return any(name.partition(" ")[0] in text for name in _known_names(request))


def count_names(cells: Sequence[str], request: Request) -> int:
    """Count the names that the user gave among a row's cells."""
    return len(_known_names(request).intersection(map(folded, cells)))


def _known_names(request: Request) -> set[str]:
    """Numbers are left out, since data holds them too."""
    return {folded(name) for name in request.known_names if not looks_numeric(name)}


def _filled(cells: Sequence[str]) -> int:
    return sum(map(bool, map(str.strip, cells)))


def _holds_numbers(row: _EarlyRow) -> bool:
    return any(map(looks_numeric, map(str.strip, row.cells)))


def _first_sample(head: list[_EarlyRow]) -> int:
    """Go by width, since a first sample with many gaps must not pass for a title."""
    widest = max(row.width for row in head)
    return next(at for at, row in enumerate(head) if 2 * row.width > widest or _holds_numbers(row))


def _header(head: list[_EarlyRow], request: Request, unit: str) -> int:
    """Return the longest row with a known name, or else the first that is too full for a title."""
    fullest = max(row.filled for row in head)
    first_full = next(at for at, row in enumerate(head) if 2 * row.filled > fullest)
    named = (
        at
        for at, row in sorted(enumerate(head), key=lambda item: -item[1].extent)
        if (row.filled > 1 or fullest == 1)
        and may_hold_names(row.text, request)
        and count_names(row.cells, request)
    )
    if (at := next(named, None)) is not None:
        # Neither a class given as --target by mistake nor a row of ids may pass for the header.
        is_data = request.features_in_rows or _holds_numbers(head[at]) or next(named, 0) > at
        # Nor may a row of labels, in a table whose features are in rows.
        is_data = is_data or 2 * len(set(head[at].cells)) < len(set(head[first_full].cells))
        if at <= first_full or not is_data:
            return at
    if _is_data(head[first_full].cells):
        raise ValueError(
            f"{unit.title()} {head[first_full].line} of {request.path} holds numbers where names "
            "should be. If the file has no header, pass --no-header, and count the columns from "
            "1. If it has one, name one of its columns with --id or --target."
        )
    return first_full


def _is_data(cells: Sequence[str]) -> bool:
    """Numbers that run in order, such as wavelengths or sample numbers, are names."""
    names = [name for cell in cells if (name := cell.strip()).lower() not in MISSING]
    numbers = [name for name in names if looks_numeric(name)]
    if len(numbers) < 2 or 2 * len(numbers) < len(names) or not cells[0].strip():
        return False
    try:
        values = [float(number.replace(",", ".")) for number in numbers]
    except ValueError:
        return True
    steps = {after - before for before, after in pairwise(values)}
    counts = steps == {1} and len(values) > 2
    return not (counts or (len(values) >= 10 and (min(steps) > 0 or max(steps) < 0)))
