"""The default's first stage: from the user's table to finite numbers on a fitting scale."""

from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from fewlabel import _core
from fewlabel._base.frames import is_outside_memory
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._base.wording import listed
from fewlabel._preprocessing.covariates import find_covariates
from fewlabel._preprocessing.encoding import Encoding, as_table, encode, find_categories
from fewlabel._preprocessing.matrix import (
    WIDE,
    Moments,
    columns_of,
    dense,
    erased,
    medians,
    moments_of,
    sample_of,
    stored,
    with_columns,
    with_stored,
)
from fewlabel._preprocessing.normalisation import TREATMENTS, Normalisation
from fewlabel._preprocessing.row_blocks import RowBlocks, each_block, stepped
from fewlabel._preprocessing.screening import KEEP, Screening, screened_rows
from fewlabel._preprocessing.spectra import Spectra, are_spectra
from fewlabel._preprocessing.storage import held, row_order, sampled_rows
from fewlabel._preprocessing.wild import Taming

PREPROCESSORS = ("auto", *TREATMENTS, "spectra", "none")
_FEW_CATEGORIES = 0.15  # Of the columns.


class Sample(NamedTuple):
    """The rows from which scales and axes are learned: all, unless the table is in blocks."""

    values: Matrix
    moments: Moments

    def without(self, columns: Ints) -> "Sample":
        """Let these columns pass for constant, unless no others vary."""
        deviation = self.moments.deviation.copy()
        deviation[columns] = 0
        moments = self.moments._replace(deviation=deviation)
        return Sample(self.values, moments) if deviation.any() else self


@dataclass(frozen=True)
class Preprocessed:
    values: Matrix | RowBlocks
    missing: Floats  # The share of the features that each row lacked.
    apart: Ints  # The columns that have no part in the axes: covariates beside many measurements.
    sample: Sample | None = None  # Of a training table.
    order: Ints | None = None  # Of a training table: see ``row_order``.
    is_logged: Flags | None = None  # Of new rows: see ``Normalisation.are_logged``.


@dataclass(frozen=True)
class Preprocessing:
    """The user's transformer or our normalisation, with categories encoded and gaps filled."""

    transformer: BaseEstimator | None
    normalisation: Normalisation | Spectra | None
    encoding: Encoding
    ignored: Ints  # Encoded columns that are left out.
    counted: Ints  # One encoded column of each feature that varies.
    covariates: Ints  # Numeric columns that are of another kind than the measurements.
    taming: Taming | None
    screening: Screening | None = None  # Why columns are left out, and which values were wild.

    @classmethod
    def fit(
        cls,
        table: Any,
        preprocessor: Any,
        labels: Labels | None,
        threads: int,
        is_lean: bool = False,
        verbose: bool = False,
        covariates: Ints | None = None,
    ) -> tuple[Self, Preprocessed]:
        """Take a table from ``as_table``. Without labels, it is not screened.

        If ``is_lean``, the values may come back sparse, or in blocks. ``covariates`` are
        positions in the table; without them they are guessed.
        """
        given, transformer, kind = table, None, preprocessor
        if not isinstance(preprocessor, str):
            if covariates is not None and len(covariates):
                raise ValueError(
                    "covariates cannot be followed through a transformer of your own. Leave them "
                    "out, or give preprocessor as a word, such as 'auto'."
                )
            transformer, kind, table = clone(preprocessor), "none", _copied(table, threads)
            try:
                table = _transformed(transformer.fit_transform(table), table.shape[0])
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"The preprocessor failed: {str(error).rstrip('.')}. It gets X as it is, and "
                    "no labels. A step that learns from labels belongs in a pipeline in members."
                ) from error
        categories = find_categories(table)
        values = sample = held(encode(table, categories), is_lean, threads, verbose)
        rows = sampled = np.arange(values.shape[0])
        order = row_order(values, threads)
        if in_blocks := isinstance(values, RowBlocks):
            sampled = sampled_rows(values, order)
            rows = sampled if labels is None else screened_rows(sampled, labels)
            sample = values[rows]
        n_numeric = table.shape[1] - len(categories)
        sources = Encoding(categories, np.zeros(values.shape[1])).sources
        names, is_numeric = _names(table, given, transformer), np.arange(len(sources)) < n_numeric
        if is_guessed := covariates is None:
            covariates = find_covariates(sample, n_numeric, threads)
        else:
            covariates = np.flatnonzero(np.isin(sources, covariates) & is_numeric)
        screening, ignored, wild_rows, raw = None, sources[:0], sources[:0], values
        if labels is not None:
            of_one_unit = ~np.isin(np.arange(len(sources)), covariates) & (len(sources) >= WIDE)
            parts = values, sources, names, n_numeric, labels, threads, (rows, sample), of_one_unit
            screening, values = Screening.fit(*parts)
            ignored = np.flatnonzero(np.isin(sources, screening.columns))
            values = _without(values, ignored, wild_rows := screening.wild.rows)
        if in_blocks:
            sample = sample[np.searchsorted(rows, sampled)] if values is raw else values[sampled]
        else:
            sample = values
        covariates = np.setdiff1d(covariates, ignored)
        measured = np.flatnonzero(~np.isin(np.arange(n_numeric), np.r_[covariates, ignored]))
        normalisation = _normalisation(sample, n_numeric, measured, covariates, kind, threads)
        if is_guessed and not normalisation and len(sources) < WIDE:  # There is no bulk.
            covariates = covariates[:0]
        sample = _normalised(sample, normalisation, covariates, threads)
        moments = moments_of(sample, threads)
        fills = (
            moments.mean if normalisation else _medians(sample, n_numeric, moments.mean, threads)
        )
        varying = np.flatnonzero(moments.high > moments.low)
        if screening and len(ignored) and len(varying) == 0:
            raise ValueError(
                "No column of X is left to learn from. These are ids, or tell only of the labelled "
                f"rows: {listed([names[at] or str(at) for at in screening.columns])}. Add "
                f"measurements, or put {KEEP!r} before the name of a column to use it."
            )
        stage = cls(
            transformer=transformer,
            normalisation=normalisation,
            encoding=Encoding(categories, fills),
            ignored=ignored,
            counted=varying[np.unique(sources[varying], return_index=True)[1]],
            covariates=covariates,
            taming=screening.wild.taming if screening else None,
            screening=screening,
        )
        missing = stage._missing_shares(values, threads)
        missing[wild_rows] = 1
        if moments.gaps.any():
            moments = moments_of(sample := stage._filled(sample), threads)
        values = values.then(partial(stage._finished, threads)) if in_blocks else sample
        return stage, Preprocessed(values, missing, stage.apart, Sample(sample, moments), order)

    def transform(self, table: Any, threads: int, is_lean: bool = False) -> Preprocessed:
        if self.transformer is not None:
            table = _copied(table, threads)
            table = _transformed(self.transformer.transform(table), table.shape[0])
        values = held(encode(table, self.encoding.categories), is_lean, threads)
        values = stepped(values, self.taming) if self.taming else values
        values = _without(values, self.ignored, self.ignored[:0])
        missing, is_logged = self._missing_shares(values, threads), None
        if isinstance(self.normalisation, Normalisation):
            logged = each_block(values, self._are_logged, "Looking for logs", threads)
            is_logged = np.concatenate(list(logged))
        finished = stepped(values, partial(self._finished, threads))
        return Preprocessed(finished, missing, self.apart, is_logged=is_logged)

    @property
    def apart(self) -> Ints:
        """See ``Preprocessed``. Among a few columns of mixed units, a covariate is one more."""
        has_bulk = self.normalisation or len(self.counted) - len(self.covariates) >= WIDE / 2
        return self.covariates if has_bulk else self.covariates[:0]

    @property
    def spectrum(self) -> Ints:
        """Its columns, if the rows are spectra."""
        treatment = self.normalisation
        return treatment.columns if isinstance(treatment, Spectra) else self.covariates[:0]

    def trusted(self, labels: Labels) -> Labels:
        """Return the labels less those of wild rows, from which nothing may be learned."""
        return self.screening.wild.blanked(labels) if self.screening else labels

    def feature_names(self, estimator: BaseEstimator) -> list[str]:
        """Return the names of the columns that were encoded, or else their numbers."""
        if self.transformer is None and hasattr(estimator, "feature_names_in_"):
            return list(estimator.feature_names_in_)
        return list(map(str, range(self.encoding.sources.max() + 1)))

    def _are_logged(self, X: Matrix, _: Ints) -> Flags:
        assert isinstance(self.normalisation, Normalisation)
        return self.normalisation.are_logged(erased(X, self.covariates))

    def _finished(self, threads: int, X: Matrix, _: Ints) -> Matrix:
        return self._filled(_normalised(X, self.normalisation, self.covariates, threads))

    def _filled(self, X: Matrix) -> Matrix:
        if not (gaps := np.isnan(stored(X))).any():
            return X
        fills = self.encoding.fills.astype(X.dtype)
        return with_stored(X, np.where(gaps, fills[columns_of(X)], stored(X)))

    def _missing_shares(self, X: Matrix | RowBlocks, threads: int) -> Floats:
        weights = np.zeros(X.shape[1])
        counted = np.setdiff1d(self.counted, self.apart, assume_unique=True)
        weights[counted] = 1 / max(len(counted), 1)
        sums = each_block(X, partial(_row_sums, weights, threads), "Looking for gaps", threads)
        totals, missing = np.hstack(list(sums))
        has_depth = getattr(self.normalisation, "profile", None) is not None
        return np.where(has_depth & (totals == 0), 1, missing.clip(max=1))  # Nothing was read.

    def covariate_columns(self) -> Ints:
        """Return the encoded columns of all covariates. A few categories count among them."""
        sources = self.encoding.sources
        coded = np.flatnonzero(np.isin(sources, list(self.encoding.categories)))
        are_few = len(self.encoding.categories) <= _FEW_CATEGORIES * len(self.counted)
        return np.setdiff1d(np.r_[self.covariates, coded if are_few else coded[:0]], self.ignored)

    def covariate_names(self, estimator: BaseEstimator) -> list[str]:
        sources = np.unique(self.encoding.sources[self.covariate_columns()])
        names = self.feature_names(estimator) if len(sources) else []
        return [names[at] for at in sources]

    def describe(self, estimator: BaseEstimator) -> str:
        treatment = str(self.normalisation or "The values were taken as they are, with no logs.")
        if self.transformer is not None:
            treatment = f"The table was preprocessed by {type(self.transformer).__name__}."
        if names := self.covariate_names(estimator):
            treatment += f" Taken as covariates, each on its own: {listed(names, 10)}."
        return treatment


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


def _normalisation(
    X: Matrix, n_numeric: int, measured: Ints, covariates: Ints, kind: str, threads: int
) -> Normalisation | Spectra | None:
    if kind == "spectra" or (kind == "auto" and are_spectra(X, measured)):
        return Spectra.fit(X, measured)
    n_erased = n_numeric - len(measured)
    return Normalisation.fit(erased(X, covariates), n_numeric, n_erased, kind, threads)


def _normalised(
    X: Matrix, normalisation: Normalisation | Spectra | None, covariates: Ints, threads: int
) -> Matrix:
    """The covariates have no part in a row's depth, and keep their values."""
    if normalisation is None:
        return X
    if isinstance(normalisation, Spectra):
        return normalisation(X)
    return with_columns(normalisation(erased(X, covariates), threads), covariates, X)


def _transformed(output: Any, n_rows: int) -> Any:
    table = as_table(output, BaseEstimator(), reset=True)
    if table.shape[0] != n_rows:
        raise ValueError(f"It turned {n_rows:,} rows into {table.shape[0]:,}, and must keep all.")
    return table


def _medians(X: Matrix, n_numeric: int, means: Floats, threads: int) -> Floats:
    """Return the median of each numeric column. A category keeps its mean, which is its share."""
    found = medians(sample_of(X, np.arange(n_numeric)), threads)
    return np.r_[np.where(np.isnan(found), means[:n_numeric], found), means[n_numeric:]]


def _names(table: Any, given: Any, transformer: Any) -> pd.Index:
    """Return the columns' names, through a transformer if it tells them. An array has none."""
    names = getattr(table, "columns", None)
    names = [""] * table.shape[1] if names is None else names
    if hasattr(given, "columns") and not hasattr(table, "columns"):
        with suppress(AttributeError, ValueError):
            names = transformer.get_feature_names_out()
    return pd.Index(list(map(str, names)), dtype=object)


def _row_sums(weights: Floats, threads: int, X: Matrix, _: Ints) -> Floats:
    return _core.row_sums(X, weights, threads)


def _copied(table: Any, threads: int) -> Any:
    return held(table, False, threads) if is_outside_memory(table) else table.copy()


def _without(X: Matrix | RowBlocks, columns: Ints, rows: Ints) -> Any:
    """Make gaps of the rows and zeros of the columns, so that neither counts towards a depth."""
    return stepped(X, partial(_erased, columns, rows)) if len(columns) + len(rows) else X


def _erased(columns: Ints, rows: Ints, X: Matrix, positions: Ints) -> Matrix:
    values, is_out = stored(X).copy(), np.isin(np.arange(X.shape[1]), columns)
    for row in np.flatnonzero(np.isin(positions, rows)):
        values[slice(*X.indptr[row : row + 2]) if sparse.issparse(X) else row] = np.nan
    values[..., is_out[columns_of(X)]] = 0
    return with_stored(X, values)
