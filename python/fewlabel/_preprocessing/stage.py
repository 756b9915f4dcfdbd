"""The default's first stage: from the user's table to finite numbers."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from scipy.stats import hypergeom
from sklearn.base import BaseEstimator, clone

from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._preprocessing.encoding import Encoding, as_table


@dataclass(frozen=True)
class Preprocessed:
    values: Floats
    missing: Floats  # The share of the features that each row lacked.


@dataclass(frozen=True)
class Preprocessing:
    """The user's transformer, if there is one, and then the encoding of what it leaves."""

    transformer: BaseEstimator | None
    encoding: Encoding
    ignored: Ints  # Encoded columns that most blank rows lack.
    counted: Ints  # One encoded column of each feature that varies.

    @classmethod
    def fit(cls, table: Any, preprocessor: Any, blank: Flags) -> tuple[Self, Preprocessed]:
        """Take a table from ``as_table``, and the mask of its blank rows."""
        transformer = None
        if not isinstance(preprocessor, str):
            transformer = clone(preprocessor)
            try:
                table = _transformed(transformer.fit_transform(table.copy()), len(blank))
            except (TypeError, ValueError) as error:
                raise ValueError(
                    f"The preprocessor failed: {str(error).rstrip('.')}. It gets X as it is, and "
                    "no labels. A step that learns from labels belongs in a pipeline in members."
                ) from error
        encoding, values = Encoding.learn(table)
        gaps, values = np.isnan(values), encoding.filled(values)
        if len(ignored := _lopsided_columns(gaps, blank)):
            values[:, ignored] = encoding.fills[ignored]  # There were gaps, so this is our copy.
        varying = np.flatnonzero((values != values[0]).any(axis=0))
        if len(varying) == 0:
            raise ValueError("Every column of X is constant or empty, so no row can be told apart.")
        counted = varying[np.unique(encoding.sources[varying], return_index=True)[1]]
        stage = cls(transformer, encoding, ignored, counted)
        return stage, Preprocessed(values, stage._missing(gaps))

    def transform(self, table: Any) -> Preprocessed:
        if self.transformer is not None:
            table = _transformed(self.transformer.transform(table.copy()), table.shape[0])
        values = self.encoding.apply(table)
        return Preprocessed(self.encoding.filled(values), self._missing(np.isnan(values)))

    def _missing(self, gaps: Flags) -> Floats:
        return gaps[:, self.counted].mean(axis=1) if gaps.any() else np.zeros(len(gaps))


def check_preprocessor(preprocessor: Any) -> None:
    if isinstance(preprocessor, str) and preprocessor == "auto":
        return
    if not (isinstance(preprocessor, BaseEstimator) and hasattr(preprocessor, "transform")):
        raise ValueError(
            "preprocessor must be 'auto' or a scikit-learn transformer, such as "
            f"FunctionTransformer(np.log1p); got {preprocessor!r}."
        )


def _transformed(output: Any, n_rows: int) -> Any:
    table = as_table(output, BaseEstimator(), reset=True)
    if table.shape[0] != n_rows:
        raise ValueError(
            f"It turned {n_rows:,} rows into {table.shape[0]:,}, and must keep them all."
        )
    return table


def _lopsided_columns(gaps: Flags, blank: Flags) -> Ints:
    """Return the columns that most blank rows lack and labelled rows hold, beyond chance."""
    in_blank, in_labelled = gaps[blank].sum(axis=0), gaps[~blank].sum(axis=0)
    n_blank, n_labelled = blank.sum(), (~blank).sum()
    columns = np.flatnonzero(in_blank / max(n_blank, 1) - in_labelled / n_labelled > 0.5)
    counts = in_labelled[columns]
    luck = hypergeom.cdf(counts, len(blank), counts + in_blank[columns], n_labelled)
    return columns[luck * gaps.any(axis=0).sum() < 0.001]
