"""Reads the file of labels that a review and the report's Download button write.

Its columns are the row's number, its id, its label, how it was chosen, and any batch and subject.
Where rows can only be matched by number, a fingerprint of each follows.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import pandas as pd

from fewlabel._base.messages import Message, refusal
from fewlabel._base.wording import counted, listed
from fewlabel._io.cells import folded, tidied, unescaped
from fewlabel._io.errors import warn
from fewlabel._io.raw.source import LabelCells, Source
from fewlabel._io.request import Request, Role
from fewlabel._io.table.labels import blank_markers

ROW, CHOSEN, FINGERPRINT = "fewlabel_row", "fewlabel_chosen", "fewlabel_fingerprint"
HINT = "fewlabel_hint"
# A corrected label stays a test: leaving out just the rows that the model doubted would flatter it.
FAIR, TARGETED = ["given", "corrected", "audit", "cleared"], ["suggested", "group", "picked"]
_PLAIN = re.compile(r"(\w[\w.|-]*)?")
_FORMULA = re.compile(r"\A(?='*[=+\-@])")


@dataclass(frozen=True)
class LabelFile:
    """What a second file gives, in the order of the table's rows."""

    labels: LabelCells
    groupings: dict[Role, LabelCells] = field(default_factory=dict)  # Batches and subjects.
    # Only a report's file has these.
    chosen: list[str] | None = None
    fingerprints: list[str] | None = None


def is_from_report(sheet: Source) -> bool:
    """One of its own columns is enough, so that the loss of the other gets an error."""
    return any(folded(name).replace(" ", "_") in (ROW, CHOSEN) for name in sheet.header)


def read_report_labels(sheet: Source, ids: list[str], request: Request) -> LabelFile:
    header = list(map(unescaped, sheet.header))
    row_at, chosen_at = sheet.column(ROW), sheet.column(CHOSEN)
    if chosen_at != row_at + 3:
        raise ValueError(
            f"In {sheet.request.path}, the columns of ids and of labels must stand between "
            f"{ROW!r} and {CHOSEN!r}, in that order. Move any other column to the end."
        )
    lines = _matching_lines(sheet, row_at, ids, request)

    def column(at: int) -> LabelCells:
        cells = list(map(unescaped, sheet.texts(at)))
        return LabelCells(
            ["" if line is None else cells[line] for line in lines],
            lambda row: f"the row of {sheet.request.path} for the id {ids[row]!r}",
            name=header[at],
            are_categories=True,
        )

    labels, chosen = replace(column(row_at + 2), unlabeled=""), column(chosen_at)
    for row, way in enumerate(chosen.cells):
        if way and folded(way) not in FAIR + TARGETED:
            raise ValueError(
                f"{CHOSEN!r} is {way!r} on {chosen.place(row)}. It must be one of "
                f"{listed(FAIR + TARGETED, 7)}."
            )
    ways = list(map(_way, labels.cells, map(folded, chosen.cells)))
    names = list(map(folded, header))
    found = {role: folded(role.name) for role in request.groupings}
    groupings = {role: column(names.index(name)) for role, name in found.items() if name in names}
    if HINT in names and request.hints is None:
        unused = "The hints in {} are not used. For those, pass {hints:{}}."
        warn(Message(unused, sheet.request.path, HINT))
    prints = column(names.index(FINGERPRINT)).cells if FINGERPRINT in names else None
    return LabelFile(labels, groupings, ways, prints)


def _way(label: str, way: str) -> str:
    if not label:
        return way if way == "cleared" else ""
    # Whoever types a label into the file has seen the report too.
    return "picked" if way in ("", "cleared") else way


def _matching_lines(
    sheet: Source, row_at: int, ids: list[str], request: Request
) -> Sequence[int | None]:
    """Return the file's line for each row of the table: by id, or by number where ids repeat."""
    path, keys = sheet.request.path, list(map(tidied, ids))
    names = [tidied(unescaped(cell)) for cell in sheet.texts(row_at + 1)]
    by_id = len(set(keys)) == len(keys)
    if not by_id:
        keys = [f"{key} (row {number})" for number, key in enumerate(keys, 1)]
        numbers = zip(names, sheet.texts(row_at), strict=True)
        names = [f"{name} (row {tidied(number)})" for name, number in numbers]
    if sheet.find(FINGERPRINT) and len(sheet) > len(ids):
        raise _rows_moved(request)
    lines: dict[str, int] = {}
    for line, name in enumerate(names):
        if lines.setdefault(name, line) != line:
            raise ValueError(f"{path} lists {name!r} twice. Keep one of the two lines.")
    known, labels = set(keys), sheet.texts(row_at + 2)
    if strangers := [name for name in names if name not in known and labels[lines[name]]]:
        raise refusal(
            "{} labels {} that {} lacks: {}. Give the table and the {id_column} that the report "
            "was made from, or delete those lines. If a spreadsheet has changed the ids, download "
            "it again.",
            *(path, counted(len(strangers), "row"), request.path, listed(strangers)),
        )
    return [lines.get(key) for key in keys]


def warn_of_unused_labels(
    own: LabelCells, labels: LabelCells, chosen: list[str], ids: list[str], request: Request
) -> None:
    """The table's ``own`` labels may have been edited since the report was made."""

    def classes(cell: str) -> set[str]:
        return set(map(tidied, cell.split(request.separator)))

    marker = own.unlabeled if request.unlabeled is None else request.unlabeled
    blanks = blank_markers(marker)
    rows = [
        row
        for row, (old, new) in enumerate(zip(own.cells, labels.cells, strict=True))
        if chosen[row] in ("", "given")
        and tidied(old).lower() not in blanks
        and classes(old) != classes(new)
    ]
    if rows:
        warn(
            f"For {counted(len(rows), 'row')} ({listed([ids[row] for row in rows])}), "
            f"{request.path} has another label than {request.labels}, whose labels are used. If "
            "you have edited the table since the report was made, make those edits in that file."
        )


def fingerprints(X: pd.DataFrame) -> list[str]:
    """Return a short word for each row that depends on its values."""
    hashes = pd.util.hash_pandas_object(X.iloc[:, :: X.shape[1] // 200 + 1], index=False)
    return [f"x{number % 16**8:08x}" for number in hashes.tolist()]


def check_order(earlier: list[str], X: pd.DataFrame, request: Request) -> None:
    """Refuse a table whose rows have moved. Edited values or dropped columns prove nothing."""
    now = fingerprints(X)
    known = set(now)
    has_moved = any(old != new and old in known for old, new in zip(earlier, now, strict=True))
    if has_moved:
        raise _rows_moved(request)


def _rows_moved(request: Request) -> ValueError:
    return ValueError(
        f"Rows of {request.path} were sorted, added or deleted since the report was made, and the "
        f"labels in {request.labels} are matched by row number. Give the table as it was."
    )


def quoted(cell: str) -> str:
    """Spell a cell of this file."""
    if _PLAIN.fullmatch(cell):
        return cell
    text = _FORMULA.sub("'", cell).replace('"', '""')
    return f'"{text}"'
