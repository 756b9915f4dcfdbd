"""The default's first stage: from the user's table to finite numbers on a fitting scale."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._base.wording import listed
from fewlabel._preprocessing.encoding import Encoding, as_table, encode, find_categories
from fewlabel._preprocessing.matrix import (
    columns_of,
    dense,
    medians,
    moments_of,
    sample_of,
    stored,
    with_stored,
)
from fewlabel._preprocessing.normalisation import TREATMENTS, Normalisation
from fewlabel._preprocessing.screening import KEEP, Screening

PREPROCESSORS = ("auto", *TREATMENTS, "none")


@dataclass(frozen=True)
class Preprocessed:
    values: Matrix
    missing: Floats  # The share of the features that each row lacked.


@dataclass(frozen=True)
class Preprocessing:
    """The user's transformer or our normalisation, with categories encoded and gaps filled."""

    transformer: BaseEstimator | None
    normalisation: Normalisation | None
    encoding: Encoding
    ignored: Ints  # Encoded columns that are left out.
    counted: Ints  # One encoded column of each feature that varies.
    screening: Screening | None = None  # Why they are, and which values were wild.

    @classmethod
    def fit(
        cls, table: Any, preprocessor: Any, labels: Labels | None, threads: int
    ) -> tuple[Self, Preprocessed]:
        """Take a table from ``as_table``. Without labels, it is not screened."""
        given, transformer, kind = table, None, preprocessor
        if not isinstance(preprocessor, str):
            transformer, kind = clone(preprocessor), "none"
            try:
                table = _transformed(transformer.fit_transform(table.copy()), table.shape[0])
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"The preprocessor failed: {str(error).rstrip('.')}. It gets X as it is, and "
                    "no labels. A step that learns from labels belongs in a pipeline in members."
                ) from error
        categories = find_categories(table)
        values, n_numeric = encode(table, categories), table.shape[1] - len(categories)
        sources = Encoding(categories, np.zeros(values.shape[1])).sources
        screening, ignored, wild_rows = None, sources[:0], sources[:0]
        if labels is not None:
            names = _names(table, given, transformer)
            screening, values = Screening.fit(values, sources, names, n_numeric, labels, threads)
            ignored = np.flatnonzero(np.isin(sources, screening.columns))
            values = _without(values, ignored, wild_rows := screening.wild.rows)
        if normalisation := Normalisation.fit(values, n_numeric, kind, threads):
            values = normalisation(values, threads)
        moments = moments_of(values, threads)
        fills = moments.mean if normalisation else _medians(values, n_numeric, moments.mean)
        varying = np.flatnonzero(moments.high > moments.low)
        if screening and len(ignored) and len(varying) == 0:
            raise ValueError(
                "No column of X is left to learn from. These are ids, or tell only of the labelled "
                f"rows: {listed([names[at] or str(at) for at in screening.columns])}. Add "
                f"measurements, or put {KEEP!r} before the name of a column to use it."
            )
        counted = varying[np.unique(sources[varying], return_index=True)[1]]
        encoding = Encoding(categories, fills)
        stage = cls(transformer, normalisation, encoding, ignored, counted, screening)
        filled = stage._filled(values, threads)
        filled.missing[wild_rows] = 1
        return stage, filled

    def transform(self, table: Any, threads: int) -> Preprocessed:
        if self.transformer is not None:
            table = _transformed(self.transformer.transform(table.copy()), table.shape[0])
        values = _without(encode(table, self.encoding.categories), self.ignored, self.ignored[:0])
        if self.normalisation:
            values = self.normalisation(values, threads)
        return self._filled(values, threads)

    def _filled(self, X: Matrix, threads: int) -> Preprocessed:
        weights, fills = np.zeros(X.shape[1]), self.encoding.fills.astype(X.dtype)
        weights[self.counted] = 1 / max(len(self.counted), 1)
        totals, missing = _core.row_sums(X, weights, threads)
        has_depth = self.normalisation is not None and self.normalisation.profile is not None
        missing = np.where(has_depth & (totals == 0), 1, missing.clip(max=1))  # Nothing was read.
        if (gaps := np.isnan(stored(X))).any():
            X = with_stored(X, np.where(gaps, fills[columns_of(X)], stored(X)))
        return Preprocessed(X, missing)

    def __str__(self) -> str:
        if self.transformer is not None:
            return f"The table was preprocessed by {type(self.transformer).__name__}."
        return str(self.normalisation or "The values were taken as they are, with no logs.")


def check_preprocessor(preprocessor: Any) -> None:
    is_transformer = isinstance(preprocessor, BaseEstimator) and hasattr(preprocessor, "transform")
    if not (is_transformer or (isinstance(preprocessor, str) and preprocessor in PREPROCESSORS)):
        raise ValueError(
            f"preprocessor must be one of {', '.join(map(repr, PREPROCESSORS))}, or a scikit-learn "
            f"transformer such as RobustScaler(); got {preprocessor!r}."
        )


def as_numbers(X: Any, estimator: BaseEstimator) -> Floats:
    """Return X encoded, filled and dense, for one use."""
    table = as_table(X, estimator, reset=True)
    return dense(Preprocessing.fit(table, "none", None, 1)[1].values)


def _transformed(output: Any, n_rows: int) -> Any:
    table = as_table(output, BaseEstimator(), reset=True)
    if table.shape[0] != n_rows:
        raise ValueError(f"It turned {n_rows:,} rows into {table.shape[0]:,}, and must keep all.")
    return table


def _medians(X: Matrix, n_numeric: int, means: Floats) -> Floats:
    """Return the median of each numeric column. A category keeps its mean, which is its share."""
    found = medians(sample_of(X, np.arange(n_numeric)))
    return np.r_[np.where(np.isnan(found), means[:n_numeric], found), means[n_numeric:]]


def _names(table: Any, given: Any, transformer: Any) -> pd.Index:
    """Return the columns' names, through a transformer if it tells them. An array has none."""
    names = getattr(table, "columns", [""] * table.shape[1])
    if hasattr(given, "columns") and not hasattr(table, "columns"):
        with suppress(AttributeError, ValueError):
            names = transformer.get_feature_names_out()
    return pd.Index(list(map(str, names)), dtype=object)


def _without(X: Matrix, columns: Ints, rows: Ints) -> Matrix:
    """Make gaps of the rows and zeros of the columns, so that neither counts towards a depth."""
    if len(columns) + len(rows) == 0:
        return X
    values, is_out = stored(X).copy(), np.isin(np.arange(X.shape[1]), columns)
    for row in rows:
        values[slice(*X.indptr[row : row + 2]) if sparse.issparse(X) else row] = np.nan
    values[..., is_out[columns_of(X)]] = 0
    return with_stored(X, values)
