"""Chooses the feature columns, and reads them into a DataFrame."""

from itertools import islice

import numpy as np
import pandas as pd

from fewlabel._base.types import Floats, Matrix
from fewlabel._io.readers import suspects
from fewlabel._io.readers.categories import not_a_number, read_categories
from fewlabel._io.readers.cells import formula_error, is_error, is_missing
from fewlabel._io.readers.named_features import named_columns, with_absent
from fewlabel._io.readers.source import Source, distinct
from fewlabel._io.readers.sparse_features import sparse_frame, stored_numbers


def read_features(source: Source, taken: set[int], ids: list[str]) -> pd.DataFrame:
    """Read the features among the columns that are not ``taken`` by other roles."""
    request = source.request
    dropped = (name for name in request.drop if not source.is_note(name))
    taken = taken.union(*map(source.columns, dropped))  # The notes are no features anyway.
    if request.features is None:
        names = _remaining_columns(source, taken)
        if noted := [name for name in request.categorical if source.is_note(name)]:
            raise ValueError(f"{noted[0]!r} is a note on the samples, and cannot be a feature.")
        stated = source.categorical.union(*map(source.columns, request.categorical))
    else:
        names, categorical = named_columns(source, taken), set(request.categorical)
        stated = {at for at, name in names.items() if name in categorical}
    is_plain = not stated and len(names) == len(request.features or names)
    if is_plain and (on_disk := source.left_on_disk(names)):
        return on_disk
    texts: dict[int, pd.Categorical] = {}
    numeric = list(names)
    numbers: Matrix = stored_numbers(source, numeric, stated)
    if numbers is not None:
        X = sparse_frame(numbers)
    else:
        undecided = [at for at in names if at not in stated]
        numbers, numeric = _numbers(source, undecided)
        texts = read_categories(source, sorted({*undecided} - {*numeric}), are_declared=False)
        declared = read_categories(source, [at for at in names if at in stated], are_declared=True)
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


def _remaining_columns(source: Source, taken: set[int]) -> dict[int, str]:
    if not (columns := source.used_columns(taken)):
        raise ValueError(f"{source.request.path} has no columns left to use as features.")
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
