"""Checks of tables and parameters, with errors that name the cause."""

from collections.abc import Collection
from math import inf, isfinite
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array
from sklearn.utils.validation import validate_data

from fewlabel._base.frames import unpacked
from fewlabel._base.types import Floats, Ints

ALL_CONSTANT = "Every column is constant, so there is no feature to choose."
MAX_DENSE_CELLS = 250_000_000


def check_table(
    X: Any, estimator: BaseEstimator | None = None, *, reset: bool = True, finite: bool = True
) -> Floats:
    """Return X as C-ordered float64, and record or compare the estimator's feature names.

    ``finite=False`` leaves ``check_finite`` to a caller that passes over X anyway.
    """
    is_ready = _is_plain_table(X) and _note_width(X, estimator, reset)
    values, names = (X, None) if is_ready else _converted(X, estimator, reset)
    if finite:
        check_finite(values, names)
    return values


def _is_plain_table(X: Any) -> bool:
    is_table = type(X) is np.ndarray and X.ndim == 2 and X.size > 0
    return is_table and X.dtype == np.float64 and X.flags.c_contiguous and X.flags.aligned


def _note_width(X: Floats, estimator: BaseEstimator | None, reset: bool) -> bool:
    """Return whether that spares ``validate_data``, which takes as long as a small fit."""
    if estimator is None:
        return True
    if hasattr(estimator, "feature_names_in_"):
        return False
    if reset:
        estimator.n_features_in_ = X.shape[1]
    return getattr(estimator, "n_features_in_", None) == X.shape[1]


def _converted(X: Any, estimator: BaseEstimator | None, reset: bool) -> tuple[Floats, Any]:
    """Return the values, and the columns' names if they have any."""
    X, header = unpacked(X)
    if header is not None and sparse.issparse(X):
        if X.shape[0] * X.shape[1] > MAX_DENSE_CELLS:
            raise ValueError(
                "This method makes a sparse table dense, so it may have at most "
                f"{MAX_DENSE_CELLS:,} cells; its shape is {X.shape}. Use the default method, or "
                "fewer columns."
            )
        X = pd.DataFrame(X.toarray(), columns=header.columns, copy=False)
    _refuse_text(X)
    if isinstance(X, np.ma.MaskedArray):
        X = np.ma.filled(X.astype(float), np.nan)
    options = {"dtype": np.float64, "order": "C", "ensure_all_finite": False}
    if estimator is None:
        values = check_array(X, **options)
    else:
        values = validate_data(estimator, X, reset=reset, **options)
    return np.require(values, requirements="A"), getattr(header, "columns", None)


def check_finite(values: Floats, names: Any = None) -> None:
    good = np.isfinite(values)
    if good.all():
        return
    row, column = np.unravel_index(good.argmin(), good.shape)
    kind = "NaN, a missing value," if np.isnan(values[row, column]) else "infinity"
    raise _bad_cell(kind, str(column) if names is None else repr(names[column]), int(row))


def _bad_cell(kind: str, column: str, row: int) -> ValueError:
    return ValueError(
        f"X contains {kind} in column {column}, row {row}. Fill in such cells, "
        "for example with sklearn.impute.SimpleImputer, or drop the column."
    )


def refuse_dates_and_lists(column: pd.Series) -> None:
    kind = pd.api.types.infer_dtype(column)
    if kind == "mixed" and any(isinstance(cell, list | np.ndarray) for cell in column):
        raise ValueError(f"Column {column.name!r} of X holds lists. Give each value a column.")
    if kind.startswith(("date", "time", "period", "interval")):
        raise ValueError(
            f"Column {column.name!r} of X has the type {kind}. "
            "Turn it into a number, such as days since a start, or drop it."
        )


def _refuse_text(X: Any) -> None:
    if isinstance(X, list | tuple):
        X = np.asarray(X)
    if isinstance(X, np.ndarray) and X.ndim == 2 and X.dtype.kind in "OSUmM":
        X = pd.DataFrame(X)
    if not isinstance(X, pd.DataFrame):
        return
    for position, dtype in enumerate(X.dtypes):
        if dtype.kind in "biufc":
            continue
        refuse_dates_and_lists(X.iloc[:, position])
        if isinstance(dtype, pd.CategoricalDtype):
            problem = f"has the type {dtype.name}"
        else:
            cells = X.iloc[:, position].dropna()
            words = cells[pd.to_numeric(cells, errors="coerce").isna()]
            words = [word for word in words if isinstance(word, str | bytes)]
            if not words and len(cells) < len(X):
                raise _bad_cell(
                    "NaN, a missing value,",
                    repr(X.columns[position]),
                    X.iloc[:, position].isna().argmax(),
                )
            if not words:
                continue
            problem = f"holds text, such as the string {words[0]!r}"
        raise ValueError(
            f"Column {X.columns[position]!r} of X {problem}, but only numbers work here. "
            "Drop it, or encode it, for example with pandas.get_dummies."
        )


def check_choice(name: str, value: Any, choices: Collection[Any]) -> None:
    if not (np.ndim(value) == 0 and value in list(choices)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}; got {value!r}.")


def check_flag(name: str, value: Any) -> None:
    check_choice(name, value, (True, False))


def check_count(name: str, value: Any, least: int = 1) -> None:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}; got {value!r}.")


def check_number(
    name: str,
    value: Any,
    *,
    above: float = -inf,
    least: float = -inf,
    below: float = inf,
    most: float = inf,
) -> None:
    is_number = isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
    if is_number and above < value < below and least <= value <= most:
        return
    bounds = {"above": above, "of at least": least, "below": below, "at most": most}
    wanted = " and ".join(f"{word} {bound:g}" for word, bound in bounds.items() if isfinite(bound))
    raise ValueError(f"{name} must be a finite number {wanted}; got {value!r}.")


def row_positions(rows: Any, n_rows: int) -> Ints:
    found = np.atleast_1d(np.asarray(rows))
    if found.dtype == bool and found.shape == (n_rows,):
        return np.flatnonzero(found)
    if found.size and (found.ndim > 1 or found.dtype.kind not in "iu"):
        raise ValueError(
            "rows must be positions, counted from 0, or a mask of all rows. To find the positions "
            "of ids, use X.index.get_indexer(ids)."
        )
    if len(outside := found[(found < 0) | (found >= n_rows)]):
        raise ValueError(f"There is no row {outside[0]}: positions run from 0 to {n_rows - 1:,}.")
    return found.astype(np.int64)
