"""Turns label cells into sets of candidates."""

import re
from collections import Counter
from collections.abc import Iterable, Set
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fewlabel._base.labels import Candidates, blank_words
from fewlabel._base.messages import Message, refusal
from fewlabel._base.wording import listed
from fewlabel._io import limits
from fewlabel._io.cells import MISSING, gist, is_error, spelling_of, tidied
from fewlabel._io.errors import formula_error, warn
from fewlabel._io.raw.source import LabelCells
from fewlabel._io.request import Request

_CODES = {"-9", "-99", "-999", "-9999", "--"}  # What other programs write for a blank.
_COMMON = 5  # Beside a class with this many labels, one with a single label may be a slip.
_OTHER_SEPARATOR = re.compile(r"(\s*(?:[|/,;+&\uff5c\uff0c\u3001]|\b(?i:or)\b)\s*)")


def blank_markers(unlabeled: str | None) -> Set[str]:
    """In lower case."""
    return MISSING | {"-1"} if unlabeled is None else {"", "#n/a", tidied(unlabeled).lower()}


def read_labels(
    labels: LabelCells, request: Request, beside: Iterable[str] = ()
) -> NDArray[np.object_]:
    """``beside`` are other labels of the same classes, which bear on how they are spelt."""
    cells, place, separator = labels.cells, labels.place, request.separator
    unlabeled = labels.unlabeled if request.unlabeled is None else request.unlabeled
    blanks = blank_markers(unlabeled)
    # The separator "or" must not cut "normal".
    mark = (
        rf"\b{separator}\b" if separator.isascii() and separator.isalpha() else re.escape(separator)
    )
    spelt = spelling_of(part for cell in {*cells, *beside} for part in re.split(mark, cell))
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
        names = [spelt(part) for part in re.split(mark, cell)]
        for name in names:
            if tidied(name).lower() in blanks:
                raise ValueError(
                    f"The label {cell!r} on {place(row)} mixes classes with a blank. Keep one."
                )
            if is_error(name):
                raise formula_error("label", place(row), name)
            first, first_row = spellings.setdefault(gist(tidied(name)), (name, row))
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
        raise refusal(
            "The labels hold only one class, {!r}, since -1 marks a blank row. To make -1 a "
            "class, pass {unlabeled:?}.",
            min(classes),
        )
    _check_classes(classes, labels, request)
    _warn_of_lone_labels(y)
    if unlabeled is None:
        _warn_of_mixed_markers(cells)
    limits.check_shape(request.path, len(cells), len(classes))
    return y


def _check_classes(classes: set[str], labels: LabelCells, request: Request) -> None:
    fractions = sorted(name for name in classes if re.fullmatch(r"-?\d*[.,]\d+", name))
    if len(classes) > 10 and 2 * len(fractions) >= len(classes) and not labels.are_categories:
        measured = "The labels are measurements, such as {}. Give {target} a column of classes."
        raise refusal(measured, fractions[0])
    is_stated = request.unlabeled is not None or labels.unlabeled is not None
    has_signs = any(name[0] in "+-" for name in classes - _CODES)
    if (codes := sorted(classes & _CODES)) and not (is_stated or has_signs):
        raise refusal(
            "The label {0!r} may be another program's code for a blank. If so, pass "
            "{unlabeled:{0}}. If it is a class, name another marker, as in {unlabeled:?}.",
            codes[0],
        )
    # Whoever states the marker has thought about words, but may overlook an NA.
    markers = {name for name in classes if name.lower() in MISSING}
    words = set(blank_words(classes)) - markers if request.unlabeled is None else set()
    for name in sorted(words | markers if labels.unlabeled is None else words):
        warn(
            Message(
                "{!r} is read as a class. If it marks a blank label, pass it to {unlabeled} or "
                "empty those cells.",
                name,
            )
        )
    for name in sorted(classes):
        parts = _OTHER_SEPARATOR.split(name)
        is_subcluster = labels.are_categories and name in fractions
        if len(parts) > 1 and classes.issuperset(parts[::2]) and not is_subcluster:
            own = "{!r} is read as a class of its own. If it lists candidates, pass {separator:{}}."
            warn(Message(own, name, parts[1]))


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
                Message(
                    "{:,} labels of {!r} are taken as blank, like the empty cells. If that is a "
                    "class, pass {unlabeled:?}.",
                    texts[marker],
                    marker,
                )
            )
