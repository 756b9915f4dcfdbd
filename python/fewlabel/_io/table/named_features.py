"""Finds the features that a fitted model needs, and leaves gaps for a few that are absent."""

from collections import defaultdict

import numpy as np
import pandas as pd

from fewlabel._base.messages import Message, refusal
from fewlabel._base.wording import listed
from fewlabel._io.cells import distinct, folded
from fewlabel._io.errors import warn
from fewlabel._io.limits import check_shape
from fewlabel._io.raw.source import Source
from fewlabel._io.table.sparse_features import is_sparse

_MOST_ABSENT = 0.2
_FEW_FEATURES = 10  # Among fewer, any one may decide the label, and no other stands in for it.


def named_columns(source: Source, taken: set[int]) -> dict[int, str]:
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
    if absent := [name for name in wanted if name not in positions]:
        _check_absent(source, absent, len(wanted), taken)
    names = {positions[name]: name for name in wanted if name in positions}
    if doubled := [name for name in wanted if spare.get(folded(f"{name} (2)"))]:
        raise ValueError(f"Several columns are named {doubled[0]!r}. Rename all but one.")
    if source.is_numbered and max(set(free) - source.unused, default=0) > max(names):
        warn(
            f"{request.path} has no column names, so features are matched by position, and the "
            f"columns after {source.header[max(names)]} are ignored.",
        )
    return names


def _check_absent(source: Source, absent: list[str], n_wanted: int, taken: set[int]) -> None:
    request = source.request
    lacks = f"{request.path} lacks {len(absent):,} of the {n_wanted:,} features that are needed"
    if any(taken.intersection(source.find(name)) for name in absent):
        advice: str = Message(
            "A feature cannot also be {id_column}, {target}, {batch}, {group} or {drop}."
        )
    # Without names, there is no telling which columns are gone.
    elif not request.fills_absent or source.is_numbered:
        advice = source.advice_on(absent[0])
    elif n_wanted < _FEW_FEATURES or len(absent) > _MOST_ABSENT * n_wanted:
        most = "None" if n_wanted < _FEW_FEATURES else f"At most {int(_MOST_ABSENT * n_wanted):,}"
        advice = Message(
            "{} may be absent: add them, or fit again on the features that both tables hold. {}",
            most,
            source.advice_on(absent[0]),
        )
    else:
        return warn(
            f"{lacks}: {listed(absent)}. They are taken as missing values. If the file has them "
            "under other names, rename them."
        )
    raise refusal("{}: {}. {}", lacks, listed(absent, 10), advice)


def with_absent(X: pd.DataFrame, source: Source) -> pd.DataFrame:
    """Add a column of gaps for each feature that the file lacks."""
    request = source.request
    wanted = list(request.features or ())
    if len(wanted) <= X.shape[1]:
        return X
    if not is_sparse(X):
        check_shape(request.path, len(X), len(wanted))
        categories = dict.fromkeys(set(request.categorical) & set(wanted) - set(X), "category")
        X = X.reindex(columns=wanted)
        return X.astype(categories) if categories else X
    columns = {name: column.array for name, column in X.items()}
    n_stored = sum(each.npoints for each in columns.values()) + (len(wanted) - X.shape[1]) * len(X)
    check_shape(request.path, len(X), len(wanted), n_stored)
    gaps = pd.arrays.SparseArray(np.full(len(X), np.nan), dtype=X.dtypes.iloc[0])
    return pd.DataFrame({name: columns.get(name, gaps) for name in wanted}, copy=False)
