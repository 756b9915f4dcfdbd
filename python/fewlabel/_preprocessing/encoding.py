"""Turns a table with gaps and categories into numbers."""

from dataclasses import dataclass
from numbers import Real
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from fewlabel._base.types import Floats, Ints

MAX_SPARSE_CELLS = 250_000_000
MAX_CATEGORIES = 100
_FEW_KINDS = 20
_FIGURES = r"[-+\d\s.,:/%$€£]+"


@dataclass(frozen=True)
class Encoding:
    """Numeric columns come first, then a column of 0 and 1 for each category."""

    categories: dict[int, list[str]]  # By the position of their column.
    fills: Floats  # What stands in for a missing cell, in each encoded column.

    @classmethod
    def learn(cls, table: Any) -> tuple[Self, Floats]:
        """Return the encoding of a table from ``as_table``, and its numbers with their gaps."""
        categories = _find_categories(table)
        values = _encode(table, categories)
        fills = _typical_values(values, table.shape[1] - len(categories))
        return cls(categories, fills), values

    def apply(self, table: Any) -> Floats:
        return _encode(table, self.categories)

    def filled(self, values: Floats) -> Floats:
        gaps = np.isnan(values)
        return np.require(
            np.where(gaps, self.fills, values) if gaps.any() else values, requirements=["C", "A"]
        )

    @property
    def sources(self) -> Ints:
        """The column of the table that each encoded column comes from."""
        coded = list(self.categories)
        sizes = [len(names) for names in self.categories.values()]
        n_columns = len(self.fills) - sum(sizes) + len(coded)
        return np.r_[np.delete(np.arange(n_columns), coded), np.repeat(coded, sizes)].astype(int)


def as_table(X: Any, estimator: BaseEstimator, reset: bool) -> Any:
    """Record or compare the estimator's feature names. Only a DataFrame may hold text."""
    if sparse.issparse(X):
        if np.prod(X.shape, dtype=float) > MAX_SPARSE_CELLS:
            raise ValueError(
                f"A sparse X is made dense, so it may have at most {MAX_SPARSE_CELLS:,} cells; its "
                f"shape is {X.shape}. Reduce it, for example with TruncatedSVD."
            )
        X = X.toarray()
    elif isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    elif isinstance(X, list | tuple) and np.asarray(X).dtype.kind in "SU":
        X = np.asarray(X, dtype=object)  # Or NaN among strings would become "nan".
    if isinstance(X, pd.DataFrame) and X.size:
        return validate_data(estimator, X, reset=reset, skip_check_array=True)
    values = validate_data(estimator, X, reset=reset, dtype=None, ensure_all_finite=False)
    return values if values.dtype.kind in "biuf" else pd.DataFrame(values)


def _non_numeric(table: Any) -> list[int]:
    dtypes = table.dtypes if isinstance(table, pd.DataFrame) else []
    return [position for position, dtype in enumerate(dtypes) if dtype.kind not in "biufc"]


def _find_categories(table: Any) -> dict[int, list[str]]:
    found = {}
    for position in _non_numeric(table):
        column = table.iloc[:, position]
        if isinstance(column.dtype, pd.CategoricalDtype) or _holds_categories(column):
            counts = category_names(column).value_counts(sort=False).sort_index()
            found[position] = counts.nlargest(MAX_CATEGORIES).index.sort_values().tolist()
    return found


def _holds_categories(column: pd.Series) -> bool:
    cells, words = column.dropna(), _words(column)
    kinds = words.drop_duplicates().astype(str)
    if 2 * len(words) <= len(cells) or cells.nunique() - len(kinds) > max(len(kinds), _FEW_KINDS):
        return False  # Numbers. If there is a stray word, _numbers says so.
    if len(kinds) > _FEW_KINDS and kinds.str.fullmatch(_FIGURES).all():
        raise ValueError(
            f"Column {column.name!r} of X holds numbers or dates as text, such as "
            f"{kinds.iloc[0]!r}. Turn them into numbers, or give the column the type 'category'."
        )
    if len(kinds) == len(words) >= 10 or len(kinds) > max(len(words) / 2, _FEW_KINDS):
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


def _numbers(column: pd.Series) -> Floats:
    if (kind := pd.api.types.infer_dtype(column)).startswith(("date", "time", "period")):
        raise ValueError(
            f"Column {column.name!r} of X has the type {kind}. "
            "Turn it into a number, such as days since a start, or drop it."
        )
    if len(words := _words(column)):
        raise ValueError(
            f"Column {column.name!r} of X is numeric but holds the string {words.iloc[0]!r}. Put "
            "a number or NaN there or, if the column holds categories, give it the type 'category'."
        )
    return np.where(column.isna(), np.nan, column.astype(object)).astype(float)


def _encode(table: Any, categories: dict[int, list[str]]) -> Floats:
    """Return numbers, with NaN for a missing cell and for a category that is not listed."""
    others = sorted({*_non_numeric(table), *categories})
    if not others:
        return _refuse_infinity(_as_floats(table), getattr(table, "columns", None))
    frame = pd.DataFrame(table)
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


def _as_floats(table: Any) -> Floats:
    if isinstance(table, pd.DataFrame) and set(table.dtypes) == {np.dtype(float)}:
        table = table.to_numpy()  # scikit-learn would look at each of many columns in Python.
    return check_array(table, dtype=np.float64, order="C", ensure_all_finite=False)


def _refuse_infinity(values: Floats, names: Any) -> Floats:
    if (infinite := np.isinf(values)).any():
        row, column = np.argwhere(infinite)[0]
        raise ValueError(
            f"X contains infinity in column {column if names is None else repr(names[column])}, "
            f"row {row}. Put a number there, or NaN for a missing value."
        )
    return values


def _typical_values(values: Floats, n_numeric: int) -> Floats:
    """Return the median of each numeric column, the share of each category, and 0 if empty."""
    ordered = np.sort(values[:, :n_numeric], axis=0)  # Far quicker than nanmedian on wide tables.
    counts = len(values) - np.isnan(values).sum(axis=0)
    middle = np.stack([counts[:n_numeric] - 1, counts[:n_numeric]]) // 2
    medians = (np.take_along_axis(ordered, middle, axis=0) / 2).sum(axis=0)
    shares = np.nansum(values[:, n_numeric:], axis=0) / np.maximum(counts[n_numeric:], 1)
    return np.nan_to_num(np.r_[medians, shares])


def as_numbers(X: Any, estimator: BaseEstimator) -> Floats:
    """Return X encoded and filled, for one use."""
    encoding, values = Encoding.learn(as_table(X, estimator, reset=True))
    return encoding.filled(values)
