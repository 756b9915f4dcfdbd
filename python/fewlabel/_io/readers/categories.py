"""Turns columns of text into categories, unless they look like numbers, dates or ids."""

import re
import warnings
from functools import cache

import numpy as np
import pandas as pd

from fewlabel._io.readers.cells import MISSING, gist, looks_numeric, tidied
from fewlabel._io.readers.numbers import stray_word
from fewlabel._io.readers.source import Source

MANY_CATEGORIES = 20

_AMOUNT = re.compile(r"[<>~≤≥(' ]*[-+$€£¥ ]*[.,]?\d[\d.,' ]*\)?([%‰$€£¥°].?| [^\d\s]{1,6})?\)?")
_WITH_UNIT = re.compile(r"[-+]?\d[\d.,]*([^\d\s]{1,6})")
_DATE = re.compile(r"\d{1,4}[-/.](\d\d?|[A-Za-z]{3})[-/.]\d{1,4}([ T].*)?|\d\d?:\d\d(:\d\d)?")


class _Vocabulary(dict[str, int]):
    """Each cell's number among ``names``, or -1 if it is missing."""

    def __init__(self) -> None:
        self.names: dict[str, int] = {}
        self.first_number: str | None = None

    def __missing__(self, cell: str) -> int:
        name = tidied(cell)
        if self.first_number is None and looks_numeric(name):
            self.first_number = cell
        is_missing = name.lower() in MISSING
        self[cell] = -1 if is_missing else self.names.setdefault(name, len(self.names))
        return self[cell]


def read_categories(
    source: Source, columns: list[int], *, are_declared: bool
) -> dict[int, pd.Categorical]:
    if not columns:
        return {}
    vocabulary = _Vocabulary()
    codes = np.empty((len(columns), len(source)), dtype=np.int32)
    for row, cells in enumerate(source.cells(columns)):
        codes[:, row] = list(map(vocabulary.__getitem__, cells))
        if vocabulary.first_number is not None and not are_declared:
            raise _not_numbers(source, columns[cells.index(vocabulary.first_number)])
    names = sorted(vocabulary.names)
    ranks = np.full(len(names) + 1, -1, dtype=np.int32)
    ranks[[vocabulary.names[name] for name in names]] = np.arange(len(names))
    dtype_of = cache(pd.CategoricalDtype)  # Thousands of genotype columns share a few.
    result = {}
    for column, unsorted in zip(columns, codes, strict=True):
        held, cell_codes = np.unique(ranks[unsorted], return_inverse=True)
        has_gaps = int(held[0] < 0)
        levels = tuple(names[rank] for rank in held[has_gaps:])
        if not are_declared:
            _check_levels(source, column, levels, n_values=int((unsorted >= 0).sum()))
        result[column] = pd.Categorical.from_codes(
            cell_codes - has_gaps, dtype=dtype_of(levels), validate=False
        )
    if not are_declared:
        _warn_of_spellings(source, result)
    return result


def _not_numbers(source: Source, column: int) -> ValueError:
    cells = enumerate(source.texts(column))
    row, cell = next((row, cell) for row, cell in cells if tidied(cell).lower() not in MISSING)
    return stray_word(source, row, column, cell)


def _check_levels(source: Source, column: int, levels: tuple[str, ...], n_values: int) -> None:
    if not levels:
        return
    name, count = source.header[column], len(levels)
    if all(map(_DATE.fullmatch, levels)):
        raise ValueError(
            f"Column {name!r} holds dates or times, such as {levels[0]!r}. Turn them into "
            "numbers, or pass the column to --categorical, --id or --drop."
        )
    units = {match[1] if (match := _WITH_UNIT.fullmatch(level)) else None for level in levels}
    if 2 * sum(map(bool, map(_AMOUNT.fullmatch, levels))) > count or (
        len(units) == 1 and None not in units
    ):
        raise _not_numbers(source, column)
    if count == n_values >= 5 or (count > MANY_CATEGORIES and 2 * count > n_values):
        raise ValueError(
            f"Column {name!r} looks like an id or a note: it has {count:,} different texts in "
            f"{n_values:,} cells, such as {levels[0][:40]!r}. Pass it to --id or --drop, or to "
            "--categorical if it is a feature."
        )


def _warn_of_spellings(source: Source, categories: dict[int, pd.Categorical]) -> None:
    seen = set()
    for column, values in categories.items():
        if id(values.dtype) in seen:
            continue
        seen.add(id(values.dtype))
        spellings: dict[str, str] = {}
        for level in values.categories:
            if (first := spellings.setdefault(gist(level), level)) != level:
                warnings.warn(
                    f"Column {source.header[column]!r} holds both {first!r} and {level!r}, which "
                    "are read as two categories. If they are one, spell them alike.",
                    stacklevel=2,
                )
                return
