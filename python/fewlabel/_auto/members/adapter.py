"""Makes a member of any scikit-learn classifier, and so of each paper's method."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import get_tags

from fewlabel._auto.members.base import Member, Predictor
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.space.representation import Rows
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import Labels, label_sets
from fewlabel._base.learners import class_scores
from fewlabel._base.runtime import IN_FOLD
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._base.workers import run_tasks
from fewlabel._preprocessing.matrix import dense
from fewlabel._roughset.disambiguation import class_codes


def innermost(classifier: Any) -> Any:
    """Return the classifier at the end of a pipeline, or inside a search."""
    # Slow to import, and the default members need none of it.
    from sklearn.model_selection import GridSearchCV, RandomizedSearchCV

    if isinstance(classifier, GridSearchCV | RandomizedSearchCV):
        return innermost(getattr(classifier, "best_estimator_", classifier.estimator))
    return innermost(classifier[-1]) if isinstance(classifier, Pipeline) else classifier


def takes_candidates(classifier: Any) -> bool:
    return isinstance(innermost(classifier), CandidateClassifier)


def fit_any(classifier: Any, X: Any, labels: Labels) -> Any:
    """Fit a copy. One from another library gets the exact labels, as positions in the classes."""
    if takes_candidates(classifier):
        return clone(classifier).fit(X, label_sets(labels.classes, labels.candidates, labels.blank))
    codes = labels.exact_codes
    takes_blanks = type(innermost(classifier)).__module__.startswith("sklearn.semi_supervised")
    rows = np.flatnonzero(takes_blanks | (codes >= 0))
    if len(np.unique(codes[codes >= 0])) == 1:  # Most classifiers refuse a single class.
        classifier, rows = DummyClassifier(), np.flatnonzero(codes >= 0)
    return clone(classifier).fit(getattr(X, "iloc", X)[rows], codes[rows])


def _in_form(classifier: Any, X: Matrix) -> Matrix:
    is_kept = not takes_candidates(classifier) and get_tags(classifier).input_tags.sparse
    return X if is_kept and sparse.issparse(X) else dense(X)


@dataclass(frozen=True)
class FittedClassifier(Predictor):
    classifier: BaseEstimator
    seen: Ints  # The positions of its classes among all.
    n_classes: int

    def scores(self, rows: Rows, threads: int) -> Floats:
        if takes_candidates(self.classifier):
            return self.widened(self.classifier.predict_proba(dense(rows.values)))
        return class_scores(self.classifier, _in_form(self.classifier, rows.values), self.n_classes)

    def widened(self, shares: Floats) -> Floats:
        scores = np.zeros((len(shares), self.n_classes))
        scores[:, self.seen] = shares
        return scores


class ClassifierMember(Member):
    """It reads the preprocessed table, and is fitted again for each fold."""

    reads_shares, is_foreign = False, True

    def __init__(self, space: Space, classifier: Any):
        super().__init__(space)
        parameters = classifier.get_params().items()
        unseeded = [name for name, value in parameters if value is None and "random_state" in name]
        self._classifier = clone(classifier).set_params(**dict.fromkeys(unseeded, space.seed))

    def fit(self, rows: Ints, shares: Floats) -> FittedClassifier:
        space, labels = self.space, self.data.labels
        if len(rows) < len(
            self.data.labelled
        ):  # The last fit has every label, as it would have alone.
            labels = labels.keeping(rows)
        X = _in_form(self._classifier, space.rows.table)
        seen = np.flatnonzero(labels.candidates[~labels.blank].any(axis=0))
        if not takes_candidates(self._classifier):
            codes = class_codes(space.rows.coordinates["ranks"], labels, space.threads)[:, None]
            labels = replace(labels, candidates=(codes == np.arange(shares.shape[1])) | (codes < 0))
        # Another library's steps may work in place, and all members share the table.
        X = X if isinstance(self._classifier, CandidateClassifier) else X.copy()
        try:
            return FittedClassifier(fit_any(self._classifier, X, labels), seen, shares.shape[1])
        except ValueError as error:
            error.add_note(
                f"This comes from the member {self._classifier!r}. It gets an array without column "
                "names and, unless it is fewlabel's own, classes that are numbered from 0."
            )
            raise

    def training_scores(self, predictor: Any, asked: Ints) -> Floats:
        own = getattr(innermost(predictor.classifier), "label_distributions_", None)
        if own is None:
            return super().training_scores(predictor, asked)
        if takes_candidates(predictor.classifier):
            return predictor.widened(own[asked])
        return replace(predictor, seen=predictor.classifier.classes_).widened(own[asked])

    def out_of_fold(self, rows: Ints, shares: Floats) -> Floats:
        folds, task = self.data.folds(len(rows)), partial(_score_fold, rows=rows, shares=shares)
        scores = np.empty((self.data.n_tested, shares.shape[1]))
        for fold, found in zip(folds, run_tasks(task, self, folds, "Folds", False), strict=True):
            scores[fold] = 0 if isinstance(found, str) else found
            self.failure = self.failure or (found if isinstance(found, str) else "")
        return scores


def _score_fold(member: ClassifierMember, fold: Ints, rows: Ints, shares: Floats) -> Floats | str:
    """Return why it failed, if it did. A fault that is not the fold's also ends the last fit."""
    if len(np.unique(np.delete(shares, fold, axis=0), axis=0)) < 2:
        return ""  # Nothing can be learned from one class.
    before = IN_FOLD.set(True)
    try:
        return member.score_fold(rows, shares, fold)
    except ValueError as error:
        return " ".join(str(error).split())
    finally:
        IN_FOLD.reset(before)
