"""Methods side by side with the labelled-only baseline."""

import time
import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from numbers import Real
from typing import Any, cast

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import norm
from sklearn.base import BaseEstimator, is_classifier
from sklearn.model_selection import check_cv
from sklearn.pipeline import Pipeline

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.members.adapter import fit_any, innermost, takes_candidates
from fewlabel._auto.members.logistic import LabelledOnly
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.frames import as_pandas, warn_of_order
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.types import Flags, Floats, Ints, Seed
from fewlabel._base.validation import check_count
from fewlabel._base.workers import run_tasks
from fewlabel._methods import METHODS
from fewlabel._preprocessing.encoding import subject_codes
from fewlabel._preprocessing.stage import as_numbers
from fewlabel.evaluation._folds import LabeledKFold

BASELINE = "labelled only"


def compare(
    X: Any,
    y: Any,
    estimators: Mapping[str, Any] | None = None,
    *,
    cv: Any = None,
    groups: Any = None,
    random_state: Seed = 0,
    n_jobs: int | None = None,
    verbose: bool = False,
) -> pd.DataFrame:
    """Cross-validate classifiers against logistic regression on the labelled rows alone.

    Each fold's labels are hidden, so that its rows are labelled just as blank rows would be. A hit
    inside an ambiguous set counts. Missing cells and categories are first filled and encoded, as
    :class:`~fewlabel.AutoClassifier` does it.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
    estimators : dict of name to classifier, optional
        The default is the five methods of the command line. A classifier from another library
        sees only the exact rows, or all with -1 for the rest if it is from
        ``sklearn.semi_supervised``. Its classes are numbered from 0. A pipeline gets a DataFrame as
        it is.
    cv : int or splitter, optional
        The default is ``LabeledKFold(10)``, or one fold for each label if there are fewer.
    groups : array-like of shape (n_rows,), optional
        Each row's subject. Its rows share a fold, or one would give another's label away.
    random_state : int, RandomState or None, default=0
        Shuffles the folds.
    n_jobs : int, optional
        How many folds run at once, through joblib.
    verbose : bool, default=False
        Show a progress bar.

    Returns
    -------
    DataFrame
        A row for each method and for ``"labelled only"``, best first: ``accuracy``, its ``gain``
        over that baseline, the paired 90% interval ``gain_low`` to ``gain_high``, and the mean
        ``seconds`` for a fold.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import GraphPropagation
    >>> from fewlabel.evaluation import compare
    >>> compare(*load_iris(return_X_y=True), {"graph": GraphPropagation()}).columns.tolist()
    ['accuracy', 'gain', 'gain_low', 'gain_high', 'seconds']
    """
    if estimators is None:
        estimators = {name: method.classifier() for name, method in METHODS.items()}
    if not isinstance(estimators, Mapping) or BASELINE in estimators:
        raise ValueError(
            f"estimators must be a dict of names to classifiers, without {BASELINE!r}."
        )
    for name, method in estimators.items():
        if not (isinstance(method, BaseEstimator) and is_classifier(method)):
            raise ValueError(f"The method {name!r} is not a classifier: {method!r}.")
    table, methods = _Table(X), {BASELINE: LabelledOnly(), **estimators}
    n_rows = len(table.numbers)
    labels = parse_labels(y, n_rows)
    warn_of_order(X, y=y)
    folds = _folds(cv, groups, labels, random_state)
    tasks = [(name, fold) for name in methods for fold in range(len(folds))]
    contest = _Contest(table, labels, methods, folds)
    runs = run_tasks(_Contest.test, contest, tasks, "Comparing", verbose, local_workers=n_jobs)
    hits, seconds = {name: np.zeros(n_rows) for name in methods}, dict.fromkeys(methods, 0.0)
    for (name, fold), (right, took) in zip(tasks, runs, strict=True):
        hits[name][folds[fold][1]] += right
        seconds[name] += took / len(folds)
    times_tested = np.bincount(np.concatenate([test for _, test in folds]), minlength=n_rows)
    tested = times_tested > 0
    shares = {name: total[tested] / times_tested[tested] for name, total in hits.items()}
    rows = [
        (right.mean(), *_paired_interval(right - shares[BASELINE]), seconds[name])
        for name, right in shares.items()
    ]
    columns = ["accuracy", "gain", "gain_low", "gain_high", "seconds"]
    results = pd.DataFrame(rows, pd.Index(methods, name="method"), columns)
    results.loc[BASELINE, ["gain_low", "gain_high"]] = 0.0
    return results.sort_values("accuracy", ascending=False, kind="stable")


class _Table:
    """X as it was given, and as numbers. Only the first form is sent to workers."""

    def __init__(self, X: Any):
        self._X = as_pandas(X)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Table, (self._X,)

    @cached_property
    def numbers(self) -> Floats:
        return as_numbers(self._X, BaseEstimator())

    def form_for(self, method: Any) -> Any:
        """A user's pipeline, or the default classifier, may need the names or the categories."""
        takes_frames = isinstance(method, Pipeline) and isinstance(self._X, pd.DataFrame)
        X = self._X if takes_frames or isinstance(method, AutoClassifier) else self.numbers
        # Others' steps may work in place, and all methods share the table.
        return X if isinstance(method, CandidateClassifier) else X.copy()


@dataclass(frozen=True)
class _Contest:
    table: _Table
    labels: Labels
    methods: dict[str, Any]
    folds: list[tuple[Ints, Ints]]

    def test(self, task: tuple[str, int]) -> tuple[Flags, float]:
        """Return one method's hits in one fold, and the seconds that it took."""
        name, fold = task
        method, (train, test) = self.methods[name], self.folds[fold]
        X = self.table.form_for(method)
        start = time.perf_counter()
        try:
            predicted = _predict(method, X, self.labels.keeping(train), test)
        except ValueError as error:
            raise ValueError(f"The method {name!r} failed: {error}") from error
        return self.labels.candidates[test, predicted], time.perf_counter() - start


def _folds(cv: Any, groups: Any, labels: Labels, random_state: Seed) -> list[tuple[Ints, Ints]]:
    """Return the folds, less the tests of blank rows and those that would leave one class."""
    if cv is None:
        subjects = subject_codes(groups, len(labels.blank))
        held = np.arange(len(labels.blank)) if subjects is None else subjects
        cv = min(10, max(len(np.unique(held[~labels.blank])), 2))
    if isinstance(cv, Real):
        check_count("cv", cv, least=2)
        cv = LabeledKFold(cast(int, cv), random_state=random_state)
    y = labels.candidates if isinstance(cv, LabeledKFold) else labels.exact_codes
    folds = []
    for fold in check_cv(cv).split(labels.candidates, y, groups):
        train, test = (np.arange(len(y))[rows] for rows in fold)
        train, test = train[~labels.blank[train]], test[~labels.blank[test]]
        if len(test) and len(np.unique(labels.candidates[train], axis=0)) > 1:
            folds.append((train, test))
    if not folds:
        raise ValueError("There are too few labels to leave any out. Label two rows of each class.")
    if lonely := np.sum(labels.candidates[~labels.blank].sum(axis=0) == 1):
        warnings.warn(
            f"{lonely} of the classes have a single label, which no method can get right once it "
            "is hidden, so the accuracies are too low. Label two rows of each class.",
            stacklevel=3,
        )
    return folds


def _predict(method: Any, X: Any, labels: Labels, test: Ints) -> NDArray[Any]:
    """Return positions among the classes."""
    fitted = fit_any(method, X, labels)
    if takes_candidates(fitted):
        return np.searchsorted(labels.classes, innermost(fitted).transduction_[test])
    return fitted.predict(X.iloc[test] if isinstance(X, pd.DataFrame) else X[test])


def _paired_interval(differences: Floats) -> tuple[float, float, float]:
    """Return the mean of paired differences in [-1, 1], and its 90% interval.

    One win and one loss are added, as in Bonett and Price, "Adjusted Wald Confidence Interval for a
    Difference of Binomial Proportions Based on Paired Data", or a few ties would look certain.
    """
    padded = np.r_[differences, 1, -1]
    margin = norm.ppf(0.95) * padded.std() / np.sqrt(len(padded))
    low, high = np.clip(padded.mean() + np.array([-margin, margin]), -1, 1)
    return float(differences.mean()), float(low), float(high)
