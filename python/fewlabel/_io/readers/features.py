"""Chooses the feature columns, and reads them into a DataFrame."""

import warnings
from collections import defaultdict

import numpy as np
import pandas as pd

from fewlabel._base.types import Floats
from fewlabel._base.wording import listed
from fewlabel._io.readers import suspects
from fewlabel._io.readers.categories import read_categories
from fewlabel._io.readers.cells import folded
from fewlabel._io.readers.grid import Grid
from fewlabel._io.readers.matrix import Matrix
from fewlabel._io.readers.numbers import read_numbers
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import Source, distinct


def read_features(
    source: Source, taken: set[int], ids: list[str], request: Request
) -> pd.DataFrame:
    """Read the features among the columns that are not ``taken`` by other roles."""
    dropped = (name for name in request.drop if name not in source.dropped_names)
    taken = taken.union(*map(source.columns, dropped))
    if request.features is None:
        names = _remaining_columns(source, taken, request)
        stated = source.categorical.union(*map(source.columns, request.categorical))
    else:
        names = _named_columns(source, taken, request)
        categorical = set(request.categorical)
        stated = {at for at, name in names.items() if name in categorical}
    undecided = [at for at in names if at not in stated]
    numbers, numeric = _numbers(source, undecided, request)
    texts = read_categories(source, sorted({*undecided} - {*numeric}), are_declared=False)
    declared = read_categories(source, [at for at in names if at in stated], are_declared=True)

    X = pd.DataFrame(numbers, columns=pd.Index(numeric, dtype="int64"), copy=False)
    if texts or declared:
        X = pd.concat([X, pd.DataFrame(texts | declared, copy=False)], axis=1)[list(names)]
    X.columns = list(names.values())
    if request.features is None:
        suspects.warn_of_repeated_names([source.header[at] for at in names])
        suspects.warn_of_ids(source, numbers, numeric, texts)
    suspects.warn_of_rows(source, X, numbers, ids)
    return X


def _remaining_columns(source: Source, taken: set[int], request: Request) -> dict[int, str]:
    taken = taken | source.unused
    columns = [at for at in range(len(source.header)) if at not in taken]
    for at in columns:
        if not source.header[at]:
            row = next((row for row, cell in enumerate(source.texts(at)) if cell), 0)
            raise ValueError(
                f"Column number {at + 1} has no name, but a value on {source.place(row, at)}. "
                "Name it or delete it."
            )
    if not columns:
        raise ValueError(f"{request.path} has no columns left to use as features.")
    return dict(zip(columns, distinct([source.header[at] for at in columns]), strict=True))


def _named_columns(source: Source, taken: set[int], request: Request) -> dict[int, str]:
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
            advice = "A feature cannot also be --id, --target or --drop."
        raise ValueError(
            f"{request.path} lacks {len(missing):,} of the {len(wanted):,} features that are "
            f"needed: {listed(missing, 10)}. {advice}"
        )
    names = {positions[name]: name for name in wanted}
    if doubled := [name for name in wanted if spare.get(folded(f"{name} (2)"))]:
        raise ValueError(f"Several columns are named {doubled[0]!r}. Rename all but one.")
    if source.is_numbered and max(set(free) - source.unused, default=0) > max(names):
        warnings.warn(
            f"{request.path} has no column names, so features are matched by position, and the "
            f"columns after {source.header[max(names)]} are ignored.",
            stacklevel=2,
        )
    return names


def _numbers(source: Source, columns: list[int], request: Request) -> tuple[Floats, list[int]]:
    if isinstance(source, Grid):
        numbers, columns = read_numbers(
            source, columns, request.decimal, text_is_allowed=request.features is None
        )
    else:
        assert isinstance(source, Matrix)
        is_whole = columns == list(range(len(source.header)))
        numbers = source.values if is_whole else source.values[:, columns]
    if (infinite := np.isinf(numbers)).any():
        row, at = divmod(int(infinite.argmax()), len(columns))
        raise ValueError(
            f"Column {source.header[columns[at]]!r} has infinity on "
            f"{source.place(row, columns[at])}. Write a number, or leave the cell missing."
        )
    return numbers, columns
