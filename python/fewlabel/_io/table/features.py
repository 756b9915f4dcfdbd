"""Chooses the feature columns, and reads them into a DataFrame."""

from itertools import islice

import numpy as np
import pandas as pd

from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.messages import refusal
from fewlabel._base.types import Floats, Matrix
from fewlabel._io.cells import distinct, is_error, is_missing
from fewlabel._io.errors import formula_error, warn
from fewlabel._io.raw.source import Source
from fewlabel._io.table import suspects
from fewlabel._io.table.bookkeeping import bookkeeping
from fewlabel._io.table.categories import not_a_number, read_categories
from fewlabel._io.table.named_features import named_columns, with_absent
from fewlabel._io.table.sparse_features import sparse_frame, stored_numbers
from fewlabel._preprocessing.matrix import stored

_CODES = -(2**31), -99999, -9999, -999  # What R and others write for a missing number.


def read_features(source: Source, taken: set[int], ids: list[str]) -> pd.DataFrame:
    """Read the features among the columns that are not ``taken`` by other roles."""
    request = source.request
    dropped = (name for name in request.drop if not source.is_note(name))
    taken = taken.union(*map(source.columns, dropped))  # The notes are no features anyway.
    if request.features is None:
        stated = source.categorical | _stated_categories(source, taken)
        names = _remaining_columns(source, taken, stated)
    else:
        names, categorical = named_columns(source, taken), set(request.categorical)
        stated = {at for at, name in names.items() if name in categorical}
    if not stated and (on_disk := _left_on_disk(source, names)):
        return on_disk
    texts: dict[int, pd.Categorical] = {}
    numeric = list(names)
    numbers: Matrix = stored_numbers(source, numeric, stated)
    if numbers is not None:
        X = sparse_frame(_without_codes(numbers, source))
    else:
        undecided = [at for at in names if at not in stated]
        numbers, numeric = _numbers(source, undecided)
        texts = read_categories(source, sorted({*undecided} - {*numeric}), are_declared=False)
        declared = read_categories(source, [at for at in names if at in stated], are_declared=True)
        numbers = _without_codes(numbers, source)
        X = pd.DataFrame(numbers, columns=pd.Index(numeric, dtype="int64"), copy=False)
        if texts or declared:
            X = pd.concat([X, pd.DataFrame(texts | declared, copy=False)], axis=1)[list(names)]
    X.columns = list(names.values())
    if source.is_assay:
        return with_absent(X, source)
    if request.features is None:
        suspects.warn_of_repeated_names([source.header[at] for at in names])
        suspects.warn_of_ids(source, numbers, numeric, texts)
    suspects.warn_of_spellings(source, texts)
    suspects.warn_of_rows(source, X, numbers, ids)
    return with_absent(X, source)


def _stated_categories(source: Source, taken: set[int]) -> set[int]:
    for name in source.request.categorical:
        if source.is_note(name):
            raise ValueError(f"{name!r} is a note on the samples, and cannot be a feature.")
        if taken.issuperset(source.columns(name)):
            raise refusal(
                "{!r} has another role, and is no feature. Omit it from {categorical}.", name
            )
    return set().union(*map(source.columns, source.request.categorical))


def _left_on_disk(source: Source, names: dict[int, str]) -> FileMatrix | None:
    request, X = source.request, getattr(source, "values", None)
    if not isinstance(X, FileMatrix) or request.most_loaded is None:
        return None
    places = {name: at for at, name in names.items()}
    wanted = list(request.features or places)
    is_large = X.n_stored > request.most_loaded
    return X.with_columns([places.get(name, -1) for name in wanted], wanted) if is_large else None


def _without_codes(numbers: Matrix, source: Source) -> Matrix:
    """A code lies far below every real value. It is replaced in place."""
    values = stored(numbers)
    while values.size and (least := np.fmin.reduce(values, axis=None)) in _CODES:
        if ((values > least) & (values < least / 10) & ~np.isin(values, _CODES)).any():
            break
        values[is_code := values == least] = np.nan
        warn(
            f"{is_code.sum():,} of the cells of {source.request.path} hold {least:.0f}, which is "
            "read as the code for a missing value."
        )
    return numbers


def _remaining_columns(source: Source, taken: set[int], stated: set[int]) -> dict[int, str]:
    if not (columns := source.used_columns(taken)):
        raise ValueError(f"{source.request.path} has no columns left to use as features.")
    columns = source.used_columns(taken | bookkeeping(source, columns) - stated)
    for at in columns:
        if is_error(name := source.header[at]) or name == "#N/A":
            raise formula_error("name", f"column number {at + 1}", name)
        if not name:
            row = next((row for row, cell in enumerate(source.texts(at)) if cell), 0)
            raise ValueError(
                f"Column number {at + 1} has no name, but a value on {source.place(row, at)}. "
                "Name it or delete it."
            )
    return dict(zip(columns, distinct([source.header[at] for at in columns]), strict=True))


def _numbers(source: Source, columns: list[int]) -> tuple[Floats, list[int]]:
    """Return the numbers, and the columns that they come from. The others hold only text."""
    text_is_allowed = source.request.features is None
    if text_is_allowed:  # One column of words would put all on the slow path, so look ahead.
        head = zip(*islice(source.cells(columns), 3), strict=True)
        columns = [at for at, cells in zip(columns, head, strict=True) if not _are_words(cells)]
    numbers = source.numbers(columns)
    if not (has_text := np.isinf(numbers).any(axis=0)).any():
        return numbers, columns
    wrong = has_text & np.isfinite(numbers).any(axis=0) if text_is_allowed else has_text
    if wrong.any():
        raise not_a_number(source, columns[wrong.argmax()])
    return numbers[:, ~has_text], np.delete(columns, has_text).tolist()


def _are_words(cells: tuple[str, ...]) -> bool:
    return all(cell.strip()[:1].isalpha() and not is_missing(cell) for cell in cells)
