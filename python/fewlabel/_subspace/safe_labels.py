"""Safe labelling: a row takes the candidate class with the least cross-validated error.

The first ``n_labelled`` rows have one candidate each, and row i is in fold ``i % n_folds``. The
others are labelled in order. Strict labelling gives -1 to a row that would add errors on the rest.
"""

from typing import Any

import numpy as np

from fewlabel import _core
from fewlabel._base.learners import class_scores
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._subspace.bases import fitted, ridge_penalty


def label_safely(
    base: Any, X: Floats, candidates: Flags, n_labelled: int, n_folds: int, strict: bool
) -> Ints:
    n_folds = min(n_folds, len(X))
    if not isinstance(base, str):
        return _label_by_refitting(base, X, candidates, n_labelled, n_folds, strict)
    if base == "1nn":
        return _core.label_safely(X, candidates, n_labelled, n_folds, None, strict)
    ridge = ridge_penalty(X.shape[1])
    if X.shape[1] > len(X):
        # Ridge regression sees only inner products, and a square factor has the same ones.
        squares, axes = np.linalg.eigh(X @ X.T)
        X = axes * np.sqrt(squares.clip(0))
    return _core.label_safely(X, candidates, n_labelled, n_folds, ridge, strict)


def _label_by_refitting(
    classifier: Any, X: Floats, candidates: Flags, n_labelled: int, n_folds: int, strict: bool
) -> Ints:
    codes = np.where(np.arange(len(X)) < n_labelled, candidates.argmax(axis=1), -1)
    folds = np.arange(len(X)) % n_folds

    def mistakes() -> Flags:
        wrong = np.zeros(len(X), dtype=bool)
        for fold in np.unique(folds[codes >= 0]):
            train, test = (codes >= 0) & (folds != fold), (codes >= 0) & (folds == fold)
            wrong[test] = fitted(classifier, X[train], codes[train]).predict(X[test]) != codes[test]
        return wrong

    for row in range(n_labelled, len(X)):
        known = codes >= 0
        allowed_errors = mistakes().sum() if strict else len(X)
        model = fitted(classifier, X[known], codes[known])
        scores = class_scores(model, X[[row]], candidates.shape[1])[0]
        distances = np.linalg.norm(X - X[row], axis=1)
        trials = []
        for code in np.flatnonzero(candidates[row]):
            nearest = distances.min(where=codes == code, initial=np.inf)
            codes[row] = code
            wrong = mistakes()
            trials.append((wrong.sum(), -scores[code], nearest, code, wrong[known].sum()))
        *_, best, errors = min(trials)
        codes[row] = best if errors <= allowed_errors else -1
    return codes
