"""Turns cells of text into numbers, and never guesses what 1,234 means."""

import re
from collections.abc import Callable, Iterator

import numpy as np

from fewlabel import _core
from fewlabel._base.messages import refusal
from fewlabel._base.runtime import thread_count
from fewlabel._base.types import Floats
from fewlabel._io.cells import INVISIBLE, JOINT, MISSING

# Numbers that the mark could part into thousands, and those in which it could be the decimal one.
_GROUPED = {
    mark: re.compile(rf"[+-]?[1-9]\d{{0,2}}(\{mark}\d{{3}})+(?![\d{mark}])") for mark in ".,"
}
_FRACTION = {a: re.compile(rf"[+-]?[\d\s{b}]*\{a}\d+([eE][+-]?\d+)?") for a, b in (".,", ",.")}
_GAPS = [*MISSING, "filtered"]  # Spectronaut's word, which as a label is a class.
_AS_ASCII = {
    **INVISIBLE,
    **{0xFF00 + at: 0x20 + at for at in range(1, 0x5F)},  # The full-width forms.
    **dict.fromkeys(map(ord, "\xa0\u2007\u2009\u202f\u3000"), ord(" ")),
    ord("\N{MINUS SIGN}"): ord("-"),
}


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
    return refusal(
        "{!r} on {} may hold a decimal mark or a thousands separator. "
        "Name the file's decimal mark with {decimal:,} or {decimal:.}",
        cell,
        place,
    )


def parse_numbers(rows: list[str], columns: list[int], mark: str, *, is_stated: bool) -> Floats:
    """Return those columns, with NaN for a missing cell and infinity for one that is no number."""
    rows = [row if row.isascii() else row.translate(_AS_ASCII) for row in rows]
    picked, threads = np.array(columns, dtype=np.int64), thread_count(None)
    return _core.parse_numbers(rows, picked, JOINT, mark, is_stated, _GAPS, threads)
