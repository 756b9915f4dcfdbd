"""Keeps the features of a sparse file sparse, where that is wanted or needed."""

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel._base.messages import refusal
from fewlabel._io import limits
from fewlabel._io.raw.source import Source
from fewlabel._io.table.categories import not_a_number


def stored_numbers(source: Source, columns: list[int], stated: set[int]) -> sparse.csr_array | None:
    """Return None if the table is to be dense. ``stated`` are the columns of categories."""
    path, fits = source.request.path, len(source) * len(columns) <= limits.MAX_CELLS
    keeps_sparse = source.request.keeps_sparse
    if fits and not (source.is_assay if keeps_sparse is None else keeps_sparse):
        return None
    categories = [at for at in columns if at in stated]
    numbers = None if categories else source.sparse_numbers(columns)
    if numbers is not None and not np.isinf(numbers.data).any():
        return numbers
    if fits:
        return None
    if numbers is None and source.is_assay and not categories:
        limits.check_shape(path, len(source), len(columns))
    if numbers is not None:
        raise not_a_number(source, columns[numbers.tocoo().col[np.isinf(numbers.data).argmax()]])
    raise refusal(
        "{} has categories, such as column {!r}, so it cannot stay sparse, and is over the limit "
        "of {:,} cells. Make such columns numeric, or pass them to {drop}.",
        *(path, source.header[[*categories, *columns][0]], limits.MAX_CELLS),
    )


def sparse_frame(numbers: sparse.csr_array) -> pd.DataFrame:
    X = pd.DataFrame.sparse.from_spmatrix(numbers)
    if X.dtypes.iloc[0].fill_value == 0:
        return X
    # Some releases of pandas take the cells that are not stored as missing.
    columns = (column.array for _, column in X.items())
    zeroed = (
        pd.arrays.SparseArray(each.sp_values, each.sp_index, fill_value=0.0) for each in columns
    )
    return pd.DataFrame(dict(enumerate(zeroed)), copy=False)


def is_sparse(X: pd.DataFrame) -> bool:
    return isinstance(X, pd.DataFrame) and isinstance(X.dtypes.iloc[0], pd.SparseDtype)
