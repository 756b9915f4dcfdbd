"""Base classes that keep wild values and rounding errors from a method that scales X itself."""

from typing import Any, Self

import numpy as np
from scipy import sparse

from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import Labels
from fewlabel._base.runtime import thread_count, warn_of_fit
from fewlabel._base.selectors import CandidateSelector
from fewlabel._base.types import Floats, Ints
from fewlabel._base.validation import check_finite
from fewlabel._preprocessing.matrix import WIDE
from fewlabel._preprocessing.wild import describe, tamed

_KEPT = "They were kept, and squeeze the other rows together, since columns are scaled by range."


def guarded(
    X: Floats,
    labels: Labels,
    names: Any,
    keeps_wild: bool = False,
    stacklevel: int = 4,
    threads: int = 1,
) -> tuple[Floats, Labels, Ints]:
    """Return the table and labels to learn from, and the rows that they lack."""
    of_one_unit = np.full(X.shape[1], X.shape[1] >= WIDE)
    values, wild = tamed(X, labels, of_one_unit, threads, draws_in=not keeps_wild)
    if wild:
        check_finite(X, names)
        columns = [str(at if names is None else names[at]) for at in np.unique(wild.cell_columns)]
        message = describe(wild.rows, np.unique(wild.cell_rows), columns, _KEPT * keeps_wild)
        warn_of_fit(message, stacklevel=stacklevel)
    if keeps_wild or len(wild.rows) == 0:
        return values, labels, wild.rows[:0]
    kept = np.delete(np.arange(len(X)), wild.rows)
    return values[kept], labels.take(kept), wild.rows


def _threads(estimator: Any) -> int:
    return thread_count(getattr(estimator, "n_jobs", 1))


def with_rows(values: Any, rows: Ints, fill: Any) -> Any:
    """Put back the rows that ``guarded`` left out."""
    return np.insert(values, rows - np.arange(len(rows)), fill, axis=0) if len(rows) else values


class GuardedClassifier(CandidateClassifier):
    # The attributes that have an item for each row, and what they hold for a wild one.
    _of_wild_rows: tuple[tuple[str, Any], ...] = ()

    def _fit_checked(self, X: Floats, labels: Labels) -> Self:
        if sparse.issparse(X):  # A precomputed graph.
            return super()._fit_checked(X, labels)
        X, rest, rows = guarded(
            X, labels, getattr(self, "feature_names_in_", None), threads=_threads(self)
        )
        scores = with_rows(self._fit(X, rest), rows, 0)
        for name, fill in self._of_wild_rows:
            if hasattr(self, name):
                setattr(self, name, with_rows(getattr(self, name), rows, fill))
        return self._keep_scores(scores, labels)


class GuardedSelector(CandidateSelector):
    _keeps_wild = False  # Set by a method whose definition includes its scaling.

    def _fit_checked(self, X: Floats, labels: Labels) -> Self:
        names = getattr(self, "feature_names_in_", None)
        return super()._fit_checked(
            *guarded(X, labels, names, self._keeps_wild, threads=_threads(self))[:2]
        )
