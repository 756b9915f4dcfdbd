"""Turns label cells into sets of candidates."""

import re
import warnings

import numpy as np
from numpy.typing import NDArray

from fewlabel._files import limits
from fewlabel._files.cells import MISSING, gist, tidied
from fewlabel._files.request import Request
from fewlabel._files.source import LabelCells
from fewlabel._labels import Candidates

_LIKE_BLANK = MISSING | {"none", "unknown", "unlabeled", "unlabelled", "missing", "-", "--", "."}
_SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)")
_OTHER_SEPARATOR = re.compile(r"\s*(?:[|/,;+&\uff5c\uff0c\u3001]|\bor\b)\s*")


def read_labels(labels: LabelCells, request: Request) -> NDArray[np.object_]:
    cells, place, separator = labels.cells, labels.place, request.separator
    unlabeled = labels.unlabeled if request.unlabeled is None else request.unlabeled
    blanks = MISSING | {"-1"} if unlabeled is None else {"", tidied(unlabeled).lower()}
    y = np.full(len(cells), None, dtype=object)
    spellings: dict[str, tuple[str, int]] = {}
    parsed: dict[str, Candidates] = {}
    for row, cell in enumerate(cells):
        if cell in parsed:
            y[row] = parsed[cell]
            continue
        if tidied(cell).lower() in blanks:
            continue
        names = [tidied(part) for part in cell.split(separator)]
        for name in names:
            if name.lower() in blanks:
                raise ValueError(
                    f"The label {cell!r} on {place(row)} mixes classes with a blank. Keep one."
                )
            if _SPREADSHEET_ERROR.fullmatch(name):
                raise ValueError(f"The label on {place(row)} is {name}. Mend its formula.")
            first, first_row = spellings.setdefault(gist(name), (name, row))
            if name != first:
                how = "case" if name.casefold() == first.casefold() else "how they are typed"
                raise ValueError(
                    f"The labels {first!r} on {place(first_row)} and {name!r} on {place(row)} "
                    f"differ only in {how}. Spell them alike, or rename one."
                )
        limits.check_limit(request.path, len(spellings), limits.MAX_CLASSES, "classes")
        y[row] = parsed[cell] = Candidates(names)
    classes = {name for name, _ in spellings.values()}
    if len(classes) == 1 and unlabeled is None and "-1" in map(tidied, cells):
        raise ValueError(
            f"The labels hold only one class, {min(classes)!r}, since -1 marks a blank row. "
            "To make -1 a class, pass --unlabeled '?'."
        )
    _check_classes(classes, request)
    limits.check_shape(request.path, len(cells), len(classes))
    return y


def _check_classes(classes: set[str], request: Request) -> None:
    for name in sorted(classes):
        if re.fullmatch(r"-?\d*[.,]\d+", name) and len(classes) > 10:
            raise ValueError(
                f"The labels are measurements, such as {name}. Give --target a column of classes."
            )
        # Whoever states the marker has thought about words, but may overlook an NA.
        if name.lower() in (_LIKE_BLANK if request.unlabeled is None else MISSING):
            warnings.warn(
                f"{name!r} is read as a class. If it marks a blank label, pass it to --unlabeled "
                "or empty those cells.",
                stacklevel=2,
            )
        parts = _OTHER_SEPARATOR.split(name)
        if len(parts) > 1 and classes.issuperset(parts):
            warnings.warn(
                f"{name!r} is read as a class of its own. If it lists candidates, pass what "
                "stands between them to --separator.",
                stacklevel=2,
            )
