"""Reads the files of markers and of a hierarchy. Each pairs a class with one item to a line."""

import re
from collections.abc import Collection
from pathlib import Path

from fewlabel._base.wording import listed
from fewlabel._io.cells import folded, is_error, spelling_of
from fewlabel._io.errors import formula_error
from fewlabel._io.formats.registry import read_source
from fewlabel._io.raw.source import Column
from fewlabel._io.request import Request


def read_markers(
    path: Path, encoding: str | None, features: Collection[str], classes: Collection[str]
) -> dict[str, list[str]]:
    """A cell may also list several features, as marker tables often do."""
    known = set(features)
    ensembl = {folded(name): name for name in features if name.startswith("ENS")}

    def own_name(marker: str) -> str:
        name = marker.rstrip("+-")
        return marker if name in known else ensembl.get(folded(name), name) + marker[len(name) :]

    def names(cell: str) -> list[str]:
        parts = [cell] if cell.rstrip("+-") in known else re.split(r"[,;]", cell)
        return [own_name(part) for part in map(str.strip, parts) if part]

    lists = _read_pairs(path, encoding, "class", "feature", classes)
    return {name: [one for cell in cells for one in names(cell)] for name, cells in lists.items()}


def read_hierarchy(
    path: Path, encoding: str | None, classes: Collection[str]
) -> dict[str, list[str]]:
    return _read_pairs(path, encoding, "parent", "child", classes)


def _read_pairs(
    path: Path, encoding: str | None, first: str, second: str, classes: Collection[str]
) -> dict[str, list[str]]:
    sheet = read_source(Request(path, first, second, encoding=encoding, is_for_labels=True))
    if not (sheet.find(first) and sheet.find(second)):
        raise ValueError(
            f"{path} needs the columns {first!r} and {second!r}, and has {listed(sheet.header)}. "
            "Put those names in its first line."
        )
    columns = {name: Column(sheet, sheet.column(name)).read() for name in (first, second)}
    spelt = spelling_of([*classes, *columns[first].cells, *columns[second].cells])
    lists: dict[str, list[str]] = {}
    for row in range(len(sheet)):
        pair = [spelt(column.cells[row]) for column in columns.values()]
        for (name, column), cell in zip(columns.items(), pair, strict=True):
            place = f"{column.place(row)} of {path}"
            if is_error(cell):
                raise formula_error(name, place, cell)
            if not cell:
                raise ValueError(f"The {name} is missing on {place}. Fill it in on every line.")
        lists.setdefault(pair[0], []).append(pair[1])
    return lists
