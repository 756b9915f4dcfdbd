"""Turns a table with gaps and categories into numbers."""

from dataclasses import dataclass, replace
from datetime import date
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from fewlabel._base.frames import as_pandas, is_outside_memory, unpacked, warn_of_order
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._base.validation import refuse_dates_and_lists
from fewlabel._base.wording import counted
from fewlabel._preprocessing.matrix import stored, with_stored
from fewlabel._preprocessing.text import FEW_LEVELS, are_amounts, are_dates, are_ids

MAX_STORED_VALUES = 2**31 - 1
MAX_CATEGORIES = 100
BATCHES_JOINED = " & "  # In the name of a batch that comes from several columns.
_NUMBERS = {"dtype": [np.float64, np.float32], "ensure_all_finite": False}
_SPARSE = {**_NUMBERS, "accept_sparse": "csr"}


@dataclass(frozen=True)
class Encoding:
    """Numeric columns come first, then a column of 0 and 1 for each category."""

    categories: dict[int, list[str]]  # By the position of their column.
    fills: Floats  # What stands in for a missing cell, in each encoded column.

    @property
    def sources(self) -> Ints:
        """The column of the table that each encoded column comes from."""
        coded = list(self.categories)
        sizes = [len(names) for names in self.categories.values()]
        n_columns = len(self.fills) - sum(sizes) + len(coded)
        return np.r_[np.delete(np.arange(n_columns), coded), np.repeat(coded, sizes)].astype(int)

    @property
    def suffixes(self) -> list[str]:
        """What follows a feature's name in each encoded column: nothing, or as in ": north"."""
        coded = [f": {name}" for names in self.categories.values() for name in names]
        return [""] * (len(self.fills) - len(coded)) + coded

    def phrases(self, features: list[str], column: int) -> list[str]:
        """Say that an encoded column is low, and that it is high."""
        if not self.categories:  # Which spares a pass over all columns.
            return [f"{features[column]} low", f"{features[column]} high"]
        name, category = features[self.sources[column]], self.suffixes[column].removeprefix(": ")
        words = (
            (f"is not {category}", f"is {category}") if self.suffixes[column] else ("low", "high")
        )
        return [f"{name} {word}" for word in words]


def as_table(X: Any, estimator: BaseEstimator, reset: bool) -> Any:
    """Record or compare the estimator's feature names. Only a DataFrame may hold text."""
    X, header = unpacked(X, may_stay_put=True)
    if is_outside_memory(X):
        if len(X.shape) != 2 or not np.all(np.greater(X.shape, 0)) or X.dtype.kind not in "biuf":
            raise ValueError(
                f"X must be a table of real numbers with a known shape, but is {X.shape} of "
                f"{X.dtype}. For a Dask array of unknown shape, call its compute_chunk_sizes()."
            )
        header = np.empty((0, X.shape[1])) if header is None else header
    if header is not None:
        validate_data(estimator, header, reset=reset, skip_check_array=True)
        return _as_csr(check_array(X, **_SPARSE)) if sparse.issparse(X) else X
    if sparse.issparse(X):
        return _as_csr(validate_data(estimator, X, reset=reset, **_SPARSE))
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    elif isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "SU":
        X = np.asarray(X, dtype=object)  # Or NaN among strings would become "nan".
    values = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
    return values if values.dtype.kind in "biuf" else pd.DataFrame(values)


def checked_block(block: Any, rows: Ints) -> Matrix:
    """Do for some rows from a file or a Dask array what is done at once for a table in memory."""
    if sparse.issparse(block):
        block = _as_csr(check_array(block, **_SPARSE))
    else:
        block = _as_floats(
            np.ma.filled(block.astype(float), np.nan) if np.ma.isMA(block) else block
        )
    return _refuse_infinity(block, None, rows)


def _as_csr(X: Any) -> Matrix:
    """Share X's arrays where they have the core's form."""
    if X.nnz > MAX_STORED_VALUES:
        raise ValueError(f"X stores {X.nnz:,} values, and the most is {MAX_STORED_VALUES:,}.")
    positions = (part.astype(np.int32, copy=False) for part in (X.indices, X.indptr))
    table = sparse.csr_array((X.data, *positions), X.shape)
    if not table.has_canonical_format:
        table = table.copy()
        table.sum_duplicates()
    return table


def _non_numeric(table: Any) -> list[int]:
    dtypes = table.dtypes if isinstance(table, pd.DataFrame) else []
    return [position for position, dtype in enumerate(dtypes) if dtype.kind not in "biufc"]


def find_categories(table: Any) -> dict[int, list[str]]:
    found = {}
    for position in _non_numeric(table):
        column = table.iloc[:, position]
        if isinstance(column.dtype, pd.CategoricalDtype) or _holds_categories(column):
            counts = category_names(column).value_counts(sort=False).sort_index()
            found[position] = counts.nlargest(MAX_CATEGORIES).index.sort_values().tolist()
    return found


def _holds_categories(column: pd.Series) -> bool:
    cells, words = column.dropna(), _words(column)
    kinds = words.drop_duplicates().astype(str).tolist()
    if 2 * len(words) <= len(cells) or cells.nunique() - len(kinds) > max(len(kinds), FEW_LEVELS):
        return False  # Numbers. If there is a stray word, _numbers says so.
    if len(kinds) > FEW_LEVELS and (are_dates(kinds) or are_amounts(kinds)):
        raise ValueError(
            f"Column {column.name!r} of X holds numbers or dates as text, such as "
            f"{kinds[0]!r}. Turn them into numbers, or give the column the type 'category'."
        )
    if are_ids(len(kinds), len(words)):
        raise ValueError(
            f"Column {column.name!r} of X holds a different text in most rows, as ids do. "
            "Drop it, make it the index, or give it the type 'category'."
        )
    return True


def _words(column: pd.Series) -> pd.Series:
    texts = column[[isinstance(cell, str | bytes) for cell in column]].astype(object)
    return texts[pd.to_numeric(texts, errors="coerce").isna()]


def category_names(column: pd.Series) -> pd.Series:
    # A gap makes pandas read the code 1 as 1.0, which is still the same category.
    def name(cell: Any) -> str:
        return str(cell).removesuffix(".0") if isinstance(cell, Real) else str(cell)

    return column.astype(object).map(name, na_action="ignore")


def with_design(
    labels: Labels, X: Any, y: Any, groups: Any = None, batch: Any = None, targeted: Any = None
) -> Labels:
    """Add each row's subject and batch to its labels, and whether it was targeted."""
    warn_of_order(X, y=y, groups=groups, batch=batch, targeted=targeted)
    n_rows = len(labels.candidates)
    return replace(
        labels,
        groups=subject_codes(groups, n_rows),
        batch=batch_names(batch, n_rows),
        targeted=None if targeted is None else _row_mask(targeted, n_rows),
    )


def _row_mask(targeted: Any, n_rows: int) -> Flags:
    mask = np.asarray(as_pandas(targeted))
    if mask.dtype != bool or mask.shape != (n_rows,):
        raise ValueError(
            f"targeted must be True or False for each of the {n_rows:,} rows of X. To mark "
            "positions, pass np.isin(np.arange(len(y)), positions)."
        )
    return mask


def subject_codes(groups: Any, n_rows: int) -> Ints | None:
    if groups is None:
        return None
    return pd.factorize(np.array(_row_names(groups, n_rows, "groups", "subject")))[0].astype(
        np.int64
    )


def batch_names(batch: Any, n_rows: int) -> NDArray[np.str_] | None:
    if batch is None:
        return None
    if len(getattr(batch, "shape", ())) < 2 or len(batch) != n_rows:
        return np.array(_row_names(batch, n_rows, "batch", "batch"))
    columns = pd.DataFrame(as_pandas(batch)).items()
    names = {str(title): _row_names(cells, n_rows, "batch", "batch") for title, cells in columns}
    return np.array(crossed_batches(names))


def _row_names(batch: Any, n_rows: int, name: str, noun: str) -> list[str]:
    batch = as_pandas(batch)
    if isinstance(batch, np.ndarray) and batch.dtype.kind in "mM":
        batch = pd.DataFrame(batch)  # NumPy would turn nanoseconds into whole numbers.
    names = np.asarray(batch, dtype=object)
    if names.shape not in ((n_rows,), (n_rows, 1)):
        raise ValueError(
            f"{name} must name the {noun} of each of the {n_rows:,} rows of X, but its shape is "
            f"{names.shape}. Pass the column itself, not its name."
        )
    cells = pd.Series([_day(cell) for cell in names.ravel()], dtype=object)
    names = category_names(cells).fillna("").astype(str).str.strip()
    if len(missing := np.flatnonzero(names == "")):
        raise ValueError(
            f"The {noun} is missing for {counted(len(missing), 'row')}, first at position "
            f"{missing[0]}. Fill it in, or give those rows a {noun} of their own."
        )
    return names.tolist()


def crossed_batches(columns: dict[str, list[str]]) -> list[str]:
    """Name each row's combination, in a way that does not depend on the columns' order."""
    if len(columns) == 1:
        return next(iter(columns.values()))
    parts = ([f"{title}={name}" for name in columns[title]] for title in sorted(columns))
    return list(map(BATCHES_JOINED.join, zip(*parts, strict=True)))


def _day(cell: Any) -> Any:
    """Spell a day alike, whether its type is a date, a time or text."""
    is_day = isinstance(cell, date) and cell is not pd.NaT
    return str(cell).removesuffix(" 00:00:00") if is_day else cell


def _numbers(column: pd.Series) -> Floats:
    refuse_dates_and_lists(column)
    if len(words := _words(column)):
        raise ValueError(
            f"Column {column.name!r} of X is numeric but holds the string {words.iloc[0]!r}. Put "
            "a number or NaN there or, if the column holds categories, give it the type 'category'."
        )
    return np.where(column.isna(), np.nan, column.astype(object)).astype(float)


def encode(table: Any, categories: dict[int, list[str]]) -> Matrix:
    """Return numbers, with NaN for a missing cell and for a category that is not listed."""
    others = sorted({*_non_numeric(table), *categories})
    if is_outside_memory(table):
        if others:
            raise ValueError("This model reads categories, so X must be a table in memory.")
        return table
    if not others:
        return _refuse_infinity(_as_floats(table), getattr(table, "columns", None))
    frame = pd.DataFrame(table.toarray() if sparse.issparse(table) else table)
    values = np.zeros(frame.shape)
    plain = np.delete(np.arange(frame.shape[1]), others)
    if len(plain):
        values[:, plain] = _as_floats(frame.iloc[:, plain])
    for position in set(others) - set(categories):
        values[:, position] = _numbers(frame.iloc[:, position])
    blocks = [np.delete(_refuse_infinity(values, frame.columns), list(categories), axis=1)]
    for position, names in categories.items():
        codes = pd.Index(names, dtype=object).get_indexer(category_names(frame.iloc[:, position]))[
            :, None
        ]
        blocks.append(np.where(codes < 0, np.nan, codes == np.arange(len(names))))
    return np.hstack(blocks)


def _as_floats(table: Any) -> Matrix:
    if sparse.issparse(table):
        return table
    if isinstance(table, pd.DataFrame) and all(isinstance(d, np.dtype) for d in set(table.dtypes)):
        is_single = set(table.dtypes) == {np.dtype(np.float32)}
        if not any(dtype.kind == "c" for dtype in set(table.dtypes)):
            # scikit-learn would look at each of many columns in Python.
            table = table.to_numpy(np.float32 if is_single else np.float64)
    return np.require(check_array(table, order="C", **_NUMBERS), requirements="A")


def _refuse_infinity(values: Matrix, names: Any, rows: Ints | None = None) -> Matrix:
    if np.isinf(stored(values)).any():
        row, column = np.transpose(with_stored(values, np.isinf(stored(values))).nonzero())[0]
        row = row if rows is None else rows[row]
        raise ValueError(
            f"X contains infinity in column {column if names is None else repr(names[column])}, "
            f"row {row}. Put a number there, or NaN for a missing value."
        )
    return values
