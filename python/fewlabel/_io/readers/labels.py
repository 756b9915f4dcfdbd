"""Turns label cells into sets of candidates."""

import re
from collections import Counter
from collections.abc import Set
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fewlabel._base.labels import LIKE_BLANK, Candidates
from fewlabel._base.wording import listed
from fewlabel._io.readers import limits
from fewlabel._io.readers.cells import MISSING, formula_error, gist, is_error, tidied
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import LabelCells
from fewlabel._io.readers.suspects import warn

_LIKE_BLANK = MISSING | LIKE_BLANK
_COMMON = 5  # Beside a class with this many labels, one with a single label may be a slip.
_OTHER_SEPARATOR = re.compile(r"(\s*(?:[|/,;+&\uff5c\uff0c\u3001]|\b(?i:or)\b)\s*)")


def blank_markers(unlabeled: str | None) -> Set[str]:
    """In lower case."""
    return MISSING | {"-1"} if unlabeled is None else {"", "#n/a", tidied(unlabeled).lower()}


def read_labels(labels: LabelCells, request: Request) -> NDArray[np.object_]:
    cells, place, separator = labels.cells, labels.place, request.separator
    unlabeled = labels.unlabeled if request.unlabeled is None else request.unlabeled
    blanks = blank_markers(unlabeled)
    # The separator "or" must not cut "normal".
    mark = (
        rf"\b{separator}\b" if separator.isascii() and separator.isalpha() else re.escape(separator)
    )
    y = np.full(len(cells), None, dtype=object)
    spellings: dict[str, tuple[str, int]] = {}
    parsed: dict[str, Candidates | None] = {}
    for row, cell in enumerate(cells):
        if cell in parsed:
            y[row] = parsed[cell]
            continue
        if tidied(cell).lower() in blanks:
            parsed[cell] = None
            continue
        names = [tidied(part) for part in re.split(mark, cell)]
        for name in names:
            if name.lower() in blanks:
                raise ValueError(
                    f"The label {cell!r} on {place(row)} mixes classes with a blank. Keep one."
                )
            if is_error(name):
                raise formula_error("label", place(row), name)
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
            "To make -1 a class, pass `unlabeled='?'`."
        )
    _check_classes(classes, request, are_declared=labels.unlabeled is not None)
    _warn_of_lone_labels(y)
    if unlabeled is None:
        _warn_of_mixed_markers(cells)
    limits.check_shape(request.path, len(cells), len(classes))
    return y


def _check_classes(classes: set[str], request: Request, *, are_declared: bool) -> None:
    # Whoever states the marker has thought about words, but may overlook an NA.
    suspects = _LIKE_BLANK if request.unlabeled is None else MISSING
    for name in sorted(classes):
        if re.fullmatch(r"-?\d*[.,]\d+", name) and len(classes) > 10:
            raise ValueError(
                f"The labels are measurements, such as {name}. Give `target` a column of classes."
            )
        if name.lower() in suspects and not (are_declared and name.lower() in MISSING):
            warn(
                f"{name!r} is read as a class. If it marks a blank label, pass it to `unlabeled` "
                "or empty those cells."
            )
        parts = _OTHER_SEPARATOR.split(name)
        if len(parts) > 1 and classes.issuperset(parts[::2]):
            warn(
                f"{name!r} is read as a class of its own. If it lists candidates, pass "
                f"`separator={parts[1]!r}`."
            )


def _warn_of_lone_labels(y: NDArray[np.object_]) -> None:
    counts = Counter(name for label in y if label for name in label)
    lone = sorted(name for name, count in counts.items() if count == 1)
    if len(lone) == len(y) >= 10:
        warn("Every row has a class of its own. Check that the labels are not the ids.")
    elif lone and max(counts.values()) >= _COMMON:
        warn(f"Some classes are named only once: {listed(lone)}. Check their spelling.")


def _warn_of_mixed_markers(cells: list[str]) -> None:
    """Whoever leaves cells empty for a blank may mean a class by -1 or NA."""
    texts = Counter(map(cache(tidied), cells))
    for marker in ("-1", "NA"):
        if texts[marker] > 1 and texts[""]:
            warn(
                f"{texts[marker]:,} labels of {marker!r} are taken as blank, like the empty cells. "
                "If that is a class, pass `unlabeled='?'`."
            )
