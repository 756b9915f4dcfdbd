"""Turns columns of text into categories, unless they look like numbers, dates or ids."""

import re
from functools import cache
from itertools import islice

import numpy as np
import pandas as pd

from fewlabel._base.messages import Message, refusal
from fewlabel._io.cells import is_error, is_missing, looks_numeric, tidied
from fewlabel._io.errors import formula_error
from fewlabel._io.raw.numbers import doubt, may_be_grouped
from fewlabel._io.raw.source import Source
from fewlabel._preprocessing.text import are_amounts, are_dates, are_ids

_INFINITY = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)


def read_categories(
    source: Source, columns: list[int], *, are_declared: bool
) -> dict[int, pd.Categorical]:
    if not columns:
        return {}
    category = cache(lambda cell: tidied(cell) or None)
    dtype_of = cache(pd.CategoricalDtype)  # Thousands of genotype columns share a few.
    cells = np.array([list(map(category, row)) for row in source.cells(columns)], dtype=object)
    result = {}
    for column, names in zip(columns, cells.T, strict=True):
        codes, levels = pd.factorize(names, sort=True)
        if column not in source.categorical and any(map(is_missing, levels)):
            # Where the format marks its own gaps, NA is a category like any other.
            is_gap = np.array([*map(is_missing, levels), True])[codes]
            codes, levels = pd.factorize(np.where(is_gap, np.nan, names), sort=True)
        if error := next(filter(is_error, levels), None):
            place = source.place(names.tolist().index(error), column)
            raise formula_error(f"value of {source.header[column]!r}", place, error)
        if len(levels) and not are_declared:
            _check_levels(source, column, levels.tolist(), n_values=int((codes >= 0).sum()))
        dtype = dtype_of(tuple(levels))
        result[column] = pd.Categorical.from_codes(codes, dtype=dtype, validate=False)
    return result


def not_a_number(source: Source, column: int) -> ValueError:
    """Explain the first cell of the column that is neither a finite number nor missing."""
    row = int(np.isinf(source.numbers([column])).argmax())
    name, cell, place = source.header[column], source.texts(column)[row], source.place(row, column)
    request = source.request
    if _INFINITY.fullmatch(cell):
        return ValueError(f"Column {name!r} has infinity on {place}. Write a number or a gap.")
    if request.decimal is None and may_be_grouped(cell):
        return doubt(cell, place)
    mend = "Mend or empty the cell"
    if source.is_numbered and row == 0:
        mend = Message("If that is a header, omit {no_header}. If not, mend the cell")
    elif row < 2 and not _holds_numbers(source, row):
        mend = f"If {place} holds units or a second header, delete it. If not, mend the cell"
    if request.features is None:
        mend = Message("{}, or pass the column to {categorical}, {id_column} or {drop}", mend)
    if request.features_in_rows:
        mend = Message("{}. If the file's column is not a sample, pass its name to {drop}", mend)
    holds = "{} {!r} holds {!r} on {}, where a plain number is expected. {}."
    return refusal(
        holds, "Feature" if request.features_in_rows else "Column", name, cell[:40], place, mend
    )


def _holds_numbers(source: Source, row: int) -> bool:
    cells = next(islice(source.cells(source.used_columns()), row, None))
    return any(looks_numeric(cell.strip()) for cell in cells)


def _check_levels(source: Source, column: int, levels: list[str], n_values: int) -> None:
    name, count = source.header[column], len(levels)
    if are_dates(levels):
        raise refusal(
            "Column {!r} holds dates or times, such as {!r}. Turn them into numbers, or pass the "
            "column to {categorical}, {id_column} or {drop}.",
            name,
            levels[0],
        )
    has_numbers = any(looks_numeric(level) or _INFINITY.fullmatch(level) for level in levels)
    if has_numbers or are_amounts(levels):
        raise not_a_number(source, column)
    if are_ids(count, n_values):
        raise refusal(
            "Column {!r} looks like an id or a note: it has {:,} different texts in {:,} cells, "
            "such as {!r}. Pass it to {id_column}, {group} or {drop}, or to {categorical} if it is "
            "a feature.",
            *(name, count, n_values, levels[0][:40]),
        )
