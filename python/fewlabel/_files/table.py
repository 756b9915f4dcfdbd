"""Gives a file's columns their roles: ids, labels and features."""

import re
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np
from numpy.typing import NDArray

from fewlabel._files.delimited import read_grid
from fewlabel._files.numbers import MISSING, read_numbers
from fewlabel._labels import SEPARATOR, Candidates
from fewlabel._types import Floats

_WHOLE_NUMBER = re.compile(r"\+?(-?\d+)[.,]0+|\+(\d+)")
_INVISIBLE = re.compile("[\0\u200b\ufeff]")
_TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
_ID_NAME = re.compile(r"(.*[ _.-])?(id|index)|unnamed: 0", re.IGNORECASE)


@dataclass(frozen=True)
class Table:
    X: Floats  # NaN where a cell is missing.
    y: NDArray[np.object_]
    feature_names: list[str]
    ids: list[str]
    given: list[str]  # The labels as the file spells them.
    lines: list[int]


def read_labelled_csv(
    path: Path,
    target: str,
    *,
    id_column: str | None = None,
    drop: Sequence[str] = (),
    encoding: str = "utf-8",
    decimal: str | None = None,
    unlabeled: str | None = None,
    separator: str = SEPARATOR,
) -> Table:
    grid = read_grid(path, target, encoding)
    target_at = grid.column(target)
    id_at = None if id_column is None else grid.column(id_column)
    row_names = None if grid.header[0] else 0  # As pandas and R write them.
    id_at = row_names if id_at is None else id_at
    if id_at == target_at:
        raise ValueError(f"{target!r} cannot be both --target and --id.")
    given = [row[target_at].strip() for row in grid.rows]
    ids = [str(n) if id_at is None else row[id_at].strip() for n, row in enumerate(grid.rows, 1)]
    others = {target_at, id_at, row_names, *(at for name in drop for at in grid.columns(name))}
    columns = [at for at in range(len(grid.header)) if at not in others]
    if unnamed := [at for at in columns if not grid.header[at]]:
        raise ValueError(f"Column number {unnamed[0] + 1} has no name. Name it or delete it.")
    if not columns:
        raise ValueError(f"{path} has no columns left to use as features.")
    X = read_numbers(grid, columns, decimal)
    names = [grid.header[at] for at in columns]
    _warn_of_totals(X, ids[-1], grid.lines[-1])
    _warn_of_ids(X, names)
    y = _read_labels(given, grid.lines, unlabeled, separator)
    return Table(X, y, _distinct(names), ids, given, grid.lines)


def _warn_of_totals(X: Floats, last_id: str, line: int) -> None:
    sums_up = len(X) > 5 and X[-1].any() and np.allclose(X[-1], X[:-1].sum(axis=0), atol=0)
    if sums_up or _TOTAL.fullmatch(last_id):
        warnings.warn(
            f"Line {line} looks like totals or averages, but is used as a sample. "
            "If it is not one, delete it.",
            stacklevel=2,
        )


def _distinct(names: list[str]) -> list[str]:
    """Number the repeats, which are common among gene symbols."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    if repeated := [name for name, count in seen.items() if count > 1]:
        warnings.warn(
            f"{len(repeated)} column names are repeated, such as {repeated[0]!r}. "
            f"All are used; the second of that name is called '{repeated[0]} (2)'.",
            stacklevel=2,
        )
    return distinct


def _warn_of_ids(X: Floats, names: list[str]) -> None:
    counts_rows = (np.diff(X, axis=0) == 1).all(axis=0) & (len(X) >= 10)
    for name, counts in zip(names, counts_rows, strict=True):
        if counts or _ID_NAME.fullmatch(name):
            warnings.warn(
                f"Column {name!r} looks like an id, but is used as a feature. "
                "If it is an id, pass it to --id or --drop.",
                stacklevel=2,
            )


def _read_labels(
    cells: list[str], lines: list[int], unlabeled: str | None, separator: str
) -> NDArray[np.object_]:
    if not separator:
        raise ValueError("--separator must not be empty.")
    blanks = MISSING | {"-1"} if unlabeled is None else {"", _class_name(unlabeled).lower()}
    y = np.full(len(cells), None, dtype=object)
    spellings: dict[str, tuple[str, int]] = {}
    for row, (cell, line) in enumerate(zip(cells, lines, strict=True)):
        if _class_name(cell).lower() in blanks:
            continue
        names = [_class_name(part) for part in cell.split(separator)]
        for name in names:
            if name.lower() in blanks:
                raise ValueError(f"The label {cell!r} on line {line} mixes classes with a blank.")
            first, first_line = spellings.setdefault(name.casefold(), (name, line))
            if name != first:
                raise ValueError(
                    f"The labels {first!r} on line {first_line} and {name!r} on line {line} "
                    "differ only in case. Spell them alike, or rename one."
                )
        y[row] = Candidates(names)
    classes = {name for name, _ in spellings.values()}
    if len(classes) == 1 and unlabeled is None and "-1" in map(_class_name, cells):
        raise ValueError(
            f"The labels hold only one class, {min(classes)!r}, since -1 marks a blank row. "
            "To make -1 a class, pass --unlabeled '?'."
        )
    _check_classes(classes)
    return y


def _check_classes(classes: set[str]) -> None:
    for name in sorted(classes):
        if re.fullmatch(r"-?\d*\.\d+", name) and len(classes) > 10:
            raise ValueError(
                f"The labels are measurements, such as {name}. Give --target a column of classes."
            )
        parts = re.split(r"\s*(?:[|/,;+&]|\bor\b)\s*", name)
        if len(parts) > 1 and classes.issuperset(parts):
            warnings.warn(
                f"{name!r} is read as a class of its own. If it lists candidates, pass what "
                "stands between them to --separator.",
                stacklevel=2,
            )


def _class_name(text: str) -> str:
    """Undo what editors do to a label: stray spaces, decomposed accents, 1 saved as 1.0."""
    name = " ".join(normalize("NFC", _INVISIBLE.sub("", text)).split())
    number = _WHOLE_NUMBER.fullmatch(name)
    return (number[1] or number[2]) if number else name
