"""Reads the files of markers and of a hierarchy. Each pairs a class with one item to a line."""

import re
from collections.abc import Container
from pathlib import Path

from fewlabel._base.wording import listed
from fewlabel._io.readers.cells import formula_error, is_error, tidied
from fewlabel._io.readers.formats import read_source
from fewlabel._io.readers.request import Request


def read_markers(path: Path, encoding: str, features: Container[str]) -> dict[str, list[str]]:
    """A cell may also list several features, as marker tables often do."""

    def names(cell: str) -> list[str]:
        parts = [cell] if cell.rstrip("+-") in features else re.split(r"[,;]", cell)
        return [part for part in map(str.strip, parts) if part]

    lists = _read_pairs(path, encoding, "class", "feature")
    return {name: [one for cell in cells for one in names(cell)] for name, cells in lists.items()}


def read_hierarchy(path: Path, encoding: str) -> dict[str, list[str]]:
    return _read_pairs(path, encoding, "parent", "child")


def _read_pairs(path: Path, encoding: str, first: str, second: str) -> dict[str, list[str]]:
    sheet = read_source(Request(path, first, second, encoding=encoding, is_for_labels=True))
    if not (sheet.find(first) and sheet.find(second)):
        raise ValueError(
            f"{path} needs the columns {first!r} and {second!r}, and has {listed(sheet.header)}. "
            "Put those names in its first line."
        )
    columns = {name: sheet.column(name) for name in (first, second)}
    lists: dict[str, list[str]] = {}
    for row, cells in enumerate(sheet.cells(list(columns.values()))):
        pair = list(map(tidied, cells))
        for (name, at), cell in zip(columns.items(), pair, strict=True):
            place = f"{sheet.place(row, at)} of {path}"
            if is_error(cell):
                raise formula_error(name, place, cell)
            if not cell:
                raise ValueError(f"The {name} is missing on {place}. Fill it in on every line.")
        lists.setdefault(pair[0], []).append(pair[1])
    return lists
