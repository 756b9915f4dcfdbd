"""Chooses the feature columns, and reads them into a DataFrame."""

from collections import defaultdict
from itertools import islice

import numpy as np
import pandas as pd

from fewlabel._base.types import Floats, Matrix
from fewlabel._base.wording import listed
from fewlabel._io.readers import suspects
from fewlabel._io.readers.categories import not_a_number, read_categories
from fewlabel._io.readers.cells import folded, is_missing
from fewlabel._io.readers.source import Source, distinct
from fewlabel._io.readers.sparse_features import sparse_frame, stored_numbers


def read_features(source: Source, taken: set[int], ids: list[str]) -> pd.DataFrame:
    """Read the features among the columns that are not ``taken`` by other roles."""
    request = source.request
    taken = taken.union(*map(source.columns, request.drop))
    if request.features is None:
        names = _remaining_columns(source, taken)
        stated = source.categorical.union(*map(source.columns, request.categorical))
    else:
        names, categorical = _named_columns(source, taken), set(request.categorical)
        stated = {at for at, name in names.items() if name in categorical}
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
    if request.features is None:
        suspects.warn_of_repeated_names([source.header[at] for at in names])
        suspects.warn_of_ids(source, numbers, numeric, texts)
    suspects.warn_of_spellings(source, texts)
    suspects.warn_of_rows(source, X, numbers, ids)
    return X


def _remaining_columns(source: Source, taken: set[int]) -> dict[int, str]:
    if not (columns := source.used_columns(taken)):
        raise ValueError(f"{source.request.path} has no columns left to use as features.")
    for at in columns:
        if not source.header[at]:
            row = next((row for row, cell in enumerate(source.texts(at)) if cell), 0)
            raise ValueError(
                f"Column number {at + 1} has no name, but a value on {source.place(row, at)}. "
                "Name it or delete it."
            )
    return dict(zip(columns, distinct([source.header[at] for at in columns]), strict=True))


def _named_columns(source: Source, taken: set[int]) -> dict[int, str]:
    request = source.request
    wanted = list(request.features or ())
    if not wanted or len(set(wanted)) < len(wanted):
        raise ValueError("features must list at least one name, and none twice.")
    free = [at for at in range(len(source.header)) if at not in taken]
    positions = dict(zip(distinct([source.header[at] for at in free]), free, strict=True))
    spare = defaultdict(list)
    for name in positions.keys() - set(wanted):
        spare[folded(name)].append(positions[name])
    for name in wanted:
        if name not in positions and len(spare[folded(name)]) == 1:
            positions[name] = spare[folded(name)].pop()
    if missing := [name for name in wanted if name not in positions]:
        advice = source.advice_on(missing[0])
        if source.find(missing[0]):
            advice = "A feature cannot also be `id_column`, `target`, `batch` or `drop`."
        raise ValueError(
            f"{request.path} lacks {len(missing):,} of the {len(wanted):,} features that are "
            f"needed: {listed(missing, 10)}. {advice}"
        )
    names = {positions[name]: name for name in wanted}
    if doubled := [name for name in wanted if spare.get(folded(f"{name} (2)"))]:
        raise ValueError(f"Several columns are named {doubled[0]!r}. Rename all but one.")
    if source.is_numbered and max(set(free) - source.unused, default=0) > max(names):
        suspects.warn(
            f"{request.path} has no column names, so features are matched by position, and the "
            f"columns after {source.header[max(names)]} are ignored.",
        )
    return names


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
