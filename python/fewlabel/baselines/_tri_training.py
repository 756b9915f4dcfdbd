"""Three classifiers, each taught by the other two where they agree."""

from dataclasses import KW_ONLY, dataclass
from fractions import Fraction
from math import ceil, floor
from typing import Any

import numpy as np
from numpy.random import RandomState

from fewlabel._base.estimators import vote
from fewlabel._base.learners import check_classifier, class_scores
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel.baselines._ensembles import (
    SelfLabelingEnsemble,
    bootstrap_by_class,
    new_member,
)

_CHANCE = Fraction(1, 2)


@dataclass(eq=False, repr=False)
class TriTraining(SelfLabelingEnsemble):
    """Three classifiers that label blank rows for each other.

    After Zhou and Li, "Tri-training: exploiting unlabeled data using three classifiers". Each
    starts from a bootstrap sample, here drawn within each class. In every round it is refitted on
    the labelled rows and on blank rows that the other two agree on, but only if their error on the
    labelled rows has fallen, and only on so many that the expected number of wrong labels falls
    too. Columns are standardised. Ambiguous labels are treated as blank in training; such a row
    then gets the best of its candidates.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier. The default is a ridge classifier (``alpha=10``) with the
        softmax of its margins as probabilities. It suits wide tables; with very few columns,
        logistic regression may do better.
    random_state : int or RandomState, optional
        Seeds the samples and the classifiers.
    verbose : bool, default=False
        Count the rounds on stderr.

    Attributes
    ----------
    estimators_ : list of three classifiers
        They take standardised columns, and predict positions in ``classes_``.
    n_pseudo_labels_ : ndarray of shape (3,)
        How many blank rows each was last fitted on.
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Shares of the vote, in which the mean probabilities count as half a further vote and so
        settle ties. They are not calibrated.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel.baselines import TriTraining
    >>> X, y = load_wine(return_X_y=True)
    >>> given = [label if row % 10 == 0 else None for row, label in enumerate(y)]
    >>> model = TriTraining(random_state=0).fit(X, given)
    >>> bool((model.transduction_ == y).mean() > 0.9)
    True
    """

    estimator: Any = None
    _: KW_ONLY
    random_state: Seed = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_classifier(self.estimator)

    def _train(self, scaled: Floats, codes: Ints, random: RandomState) -> Floats:
        known = codes >= 0

        def learn(rows: Ints, targets: Ints) -> Any:
            return new_member(self.estimator, random).fit(scaled[rows], targets[rows])

        self.estimators_ = [learn(bootstrap_by_class(codes, random), codes) for _ in range(3)]
        self.n_pseudo_labels_ = np.zeros(3, dtype=np.int64)
        last_errors = [_CHANCE] * 3
        changed = True
        with progress_bar(self.verbose, "Tri-training") as bar:
            while changed:
                changed = False
                guesses = [model.predict(scaled) for model in self.estimators_]
                for pupil in range(3):
                    taught = guesses[pupil - 1]
                    agreed = taught == guesses[pupil - 2]
                    error = _error_rate(taught[agreed & known], codes[agreed & known])
                    offered = np.flatnonzero(agreed & ~known)
                    last_count = int(self.n_pseudo_labels_[pupil])
                    count = rows_to_take(error, last_errors[pupil], len(offered), last_count)
                    if count:
                        taken = random.choice(offered, count, replace=False)
                        rows = np.r_[np.flatnonzero(known), taken]
                        self.estimators_[pupil] = learn(rows, np.where(known, codes, taught))
                        last_errors[pupil], self.n_pseudo_labels_[pupil] = error, count
                        changed = True
                bar.update()
        return self._vote(scaled)

    def _vote(self, scaled: Floats) -> Floats:
        shares = [class_scores(model, scaled, self._n_classes) for model in self.estimators_]
        return vote(shares, tie_breaker=np.mean(shares, axis=0))


def _error_rate(guesses: Ints, truth: Ints) -> Fraction:
    # A fraction, since the rule below often lands exactly on its boundaries.
    return Fraction(int((guesses != truth).sum()), len(truth)) if len(truth) else _CHANCE


def rows_to_take(error: Fraction, last_error: Fraction, offered: int, last_count: int) -> int:
    """Return the most rows that beat the last update in number and hold fewer wrong labels."""
    if error >= last_error:
        return 0
    last_count = last_count or floor(error / (last_error - error) + 1)
    last_wrong = last_error * last_count
    count = offered if error * offered < last_wrong else ceil(last_wrong / error - 1)
    return count if count > last_count else 0
