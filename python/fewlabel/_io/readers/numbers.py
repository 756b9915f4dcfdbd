"""Turns cells of text into numbers, and never guesses what 1,234 means."""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from math import inf, nan

import numpy as np

from fewlabel._base.types import Floats
from fewlabel._io.readers.cells import JOINT, MISSING, is_missing, visible

# Numbers that the mark could part into thousands, and those in which it could be the decimal one.
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(?![\d{mark}])") for mark in ".,"
}
_FRACTION = {a: re.compile(rf"[+-]?[\d\s{b}]*\{a}\d+([eE][+-]?\d+)?") for a, b in (".,", ",.")}
_GAP = re.compile(rf"{JOINT}(?![-\d])(?i:{'|'.join(map(re.escape, MISSING))})(?={JOINT})")
_SPACE_IN_THOUSANDS = re.compile(r"(?<=\d)[\s'](?=\d{3}(?!\d))")
_TYPED_SIGNS = str.maketrans(
    "\N{MINUS SIGN}\N{FULLWIDTH HYPHEN-MINUS}\N{FULLWIDTH FULL STOP}", "--."
)
_SWAPPED_MARKS = str.maketrans(",.\N{FULLWIDTH FULL STOP}", ".,,")
# An older NumPy may cut 1.5 to 1 where it is to read whole numbers.
_REFUSES_FRACTIONS = np.lib.NumpyVersion(np.__version__) >= "2.4.0"


def decimal_mark(
    rows: list[str], columns: list[int], place: Callable[[int, int], str], has_semicolons: bool
) -> str:
    """Return the mark that some cell, such as 1,5, proves. The default is a point."""

    def fractions(mark: str) -> Iterator[tuple[str, str]]:
        for row, text in enumerate(rows):
            cells = text.split(JOINT) if mark in text else []
            for at in columns if cells else ():
                if mark in cells[at] and _FRACTION[mark].fullmatch(cell := cells[at].strip()):
                    yield cell, place(row, at)

    def proof(mark: str) -> str | None:
        proofs = (found for found in fractions(mark) if not _GROUPED[mark].fullmatch(found[0]))
        return next((f"{cell!r} on {where}" for cell, where in proofs), None)

    if comma := proof(","):
        if point := proof("."):
            raise ValueError(f"The file mixes decimal marks: {point}, and {comma}. Use one.")
        return ","
    # Semicolons come from countries where 1.234 is a thousand and more.
    if has_semicolons and not proof(".") and (unclear := next(fractions("."), None)):
        raise doubt(*unclear)
    return "."


def may_be_grouped(cell: str) -> bool:
    return any(pattern.fullmatch(cell) for pattern in _GROUPED.values())


def doubt(cell: str, place: str) -> ValueError:
    return ValueError(
        f"{cell!r} on {place} may hold a decimal mark or a thousands separator. "
        "Name the file's decimal mark with `decimal=','` or `decimal='.'`"
    )


def parse_numbers(rows: list[str], columns: list[int], mark: str, *, is_stated: bool) -> Floats:
    """Return those columns, with NaN for a missing cell and infinity for one that is no number."""

    def number(cell: str) -> float:
        try:
            return inf if "_" in cell else float(cell)  # Python would read the id 1_02 as 102.
        except ValueError:
            return nan if is_missing(cell) else _typed_number(cell, is_stated)

    def lines() -> Iterator[str]:
        """NumPy would end a row at a line break in a cell, and skip one that is only a gap."""
        for row in rows:
            line = f"{JOINT}{row}{JOINT}".replace("\n", " ").replace("\r", " ")
            yield line if mark == "." else line.translate(_SWAPPED_MARKS)

    if not columns:
        return np.empty((len(rows), 0))
    load = partial(np.loadtxt, delimiter=JOINT, comments=None, usecols=np.add(columns, 1), ndmin=2)
    if _REFUSES_FRACTIONS:  # Counts are read five times as fast as whole numbers.
        with suppress(ValueError):
            return load(lines(), dtype=np.int32).astype(float)
    # Plain numbers, and then those with gaps, are read much faster than by a call for each cell.
    for attempt in lines(), (_GAP.sub(f"{JOINT}nan", line) for line in lines()):
        with suppress(ValueError):
            return load(attempt)
    return load(lines(), converters=number, encoding=None)


def _typed_number(cell: str, is_stated: bool) -> float:
    cell = _SPACE_IN_THOUSANDS.sub("", visible(cell).strip().translate(_TYPED_SIGNS))
    if (grouped := _GROUPED[","].match(cell)) and (is_stated or grouped[0] != cell):
        cell = grouped[0].replace(",", "") + cell[grouped.end() :]
    try:
        return float(cell)
    except ValueError:
        return inf
