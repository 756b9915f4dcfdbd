"""The default's first stage: from the user's table to finite numbers on a fitting scale."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.stats import hypergeom
from sklearn.base import BaseEstimator, clone

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._preprocessing.encoding import Encoding, as_table, encode, find_categories
from fewlabel._preprocessing.matrix import dense, moments_of, sample_of, stored, with_stored
from fewlabel._preprocessing.normalisation import TREATMENTS, Normalisation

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
    ignored: Ints  # Encoded columns that most blank rows lack.
    counted: Ints  # One encoded column of each feature that varies.

    @classmethod
    def fit(
        cls, table: Any, preprocessor: Any, labels: Labels | None, threads: int
    ) -> tuple[Self, Preprocessed]:
        """Take a table from ``as_table``. The labels only serve to find columns to leave out."""
        blank = np.zeros(table.shape[0], dtype=bool) if labels is None else labels.blank
        transformer, kind = None, preprocessor
        if not isinstance(preprocessor, str):
            transformer, kind = clone(preprocessor), "none"
            try:
                table = _transformed(transformer.fit_transform(table.copy()), len(blank))
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"The preprocessor failed: {str(error).rstrip('.')}. It gets X as it is, and "
                    "no labels. A step that learns from labels belongs in a pipeline in members."
                ) from error
        categories = find_categories(table)
        values, n_numeric = encode(table, categories), table.shape[1] - len(categories)
        if normalisation := Normalisation.fit(values, n_numeric, kind, threads):
            values = normalisation(values, threads)
        moments = moments_of(values, threads)
        fills = moments.mean if normalisation else _medians(values, n_numeric, moments.mean)
        encoding = Encoding(categories, fills)
        ignored = _lopsided_columns(values, moments.gaps, blank, threads)
        varying = np.setdiff1d(np.flatnonzero(moments.high > moments.low), ignored)
        counted = varying[np.unique(encoding.sources[varying], return_index=True)[1]]
        stage = cls(transformer, normalisation, encoding, ignored, counted)
        return stage, stage._filled(values, threads)

    def transform(self, table: Any, threads: int) -> Preprocessed:
        if self.transformer is not None:
            table = _transformed(self.transformer.transform(table.copy()), table.shape[0])
        values = encode(table, self.encoding.categories)
        if self.normalisation:
            values = self.normalisation(values, threads)
        return self._filled(values, threads)

    def _filled(self, X: Matrix, threads: int) -> Preprocessed:
        weights, fills = np.zeros(X.shape[1]), self.encoding.fills.astype(X.dtype)
        weights[self.counted] = 1 / max(len(self.counted), 1)
        totals, missing = _core.row_sums(X, weights, threads)
        has_depth = self.normalisation is not None and self.normalisation.profile is not None
        missing = np.where(has_depth & (totals == 0), 1, missing.clip(max=1))  # Nothing was read.
        columns = X.indices if sparse.issparse(X) else np.arange(X.shape[1])
        if (gaps := np.isnan(stored(X))).any():
            X = with_stored(X, np.where(gaps, fills[columns], stored(X)))
        if len(self.ignored):
            X = with_stored(X, np.where(np.isin(columns, self.ignored), 0, stored(X)))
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
    ordered = np.sort(sample_of(X, np.arange(n_numeric)), axis=0)  # Far quicker than nanmedian.
    counts = len(ordered) - np.isnan(ordered).sum(axis=0)
    medians = (np.take_along_axis(ordered, np.stack([counts - 1, counts]) // 2, 0) / 2).sum(axis=0)
    return np.r_[np.where(counts > 0, medians, means[:n_numeric]), means[n_numeric:]]


def _lopsided_columns(X: Matrix, gaps: Floats, blank: Flags, threads: int) -> Ints:
    """Return the columns that most blank rows lack and labelled rows hold, beyond chance."""
    if not (gaps.any() and blank.any()):
        return np.empty(0, dtype=np.int64)
    in_labelled, n_labelled = moments_of(X[~blank], threads).gaps, (~blank).sum()
    columns = np.flatnonzero((gaps - in_labelled) / blank.sum() - in_labelled / n_labelled > 0.5)
    luck = hypergeom.cdf(in_labelled[columns], len(blank), gaps[columns], n_labelled)
    return columns[luck * np.count_nonzero(gaps) < 0.001]
