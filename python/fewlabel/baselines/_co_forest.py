"""A random forest in which each tree is taught by all the others."""

from dataclasses import KW_ONLY, dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.random import RandomState
from sklearn.tree import DecisionTreeClassifier

from fewlabel._base.learners import seeded_clone
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import check_count, check_number
from fewlabel.baselines._ensembles import SelfLabelingEnsemble, bootstrap_by_class

_CHANCE = 0.5
_FAR = 1e30  # Past every split, yet within float32.


@dataclass(eq=False, repr=False)
class CoForest(SelfLabelingEnsemble):
    """Random trees that label blank rows for each other (Co-Forest).

    After Li and Zhou, "Improve computer-aided diagnosis with machine learning techniques using
    undiagnosed samples". Each tree grows on a bootstrap sample, here drawn within each class. When
    the out-of-bag error of the other trees has fallen, it is regrown with blank rows that they are
    confident of, weighted by that confidence, provided that error times weight falls too. With one
    label a class no row is out of bag, so the forest stays supervised. Ambiguous labels are treated
    as blank in training; such a row then gets the best of its candidates.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of trees, at least 2. Each split tries the square root of the number of columns.
    threshold : float, default=0.75
        The other trees are confident of a row if more than this share of their vote agrees.
    random_state : int or RandomState, optional
        Seeds the samples and the trees.
    verbose : bool, default=False
        Count the rounds on stderr.

    Attributes
    ----------
    estimators_ : list of DecisionTreeClassifier
        They take standardised columns, and predict positions in ``classes_``.
    n_pseudo_labels_ : ndarray of shape (n_estimators,)
        How many blank rows each tree was last grown on.
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Shares of the vote. They are not calibrated probabilities.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel.baselines import CoForest
    >>> X, y = load_wine(return_X_y=True)
    >>> given = [label if row % 10 == 0 else None for row, label in enumerate(y)]
    >>> model = CoForest(random_state=0).fit(X, given)
    >>> bool((model.transduction_ == y).mean() > 0.85)
    True
    """

    n_estimators: int = 100
    _: KW_ONLY
    threshold: float = 0.75
    random_state: Seed = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_count("n_estimators", self.n_estimators, least=2)
        check_number("threshold", self.threshold, least=0, below=1)

    def _train(self, scaled: Floats, codes: Ints, random: RandomState) -> Floats:
        table = _tree_table(scaled)
        known, blank = np.flatnonzero(codes >= 0), np.flatnonzero(codes < 0)

        def grow(weights: Floats, targets: Ints) -> Any:
            rows = np.flatnonzero(weights)
            tree = seeded_clone(DecisionTreeClassifier(max_features="sqrt"), random)
            return tree.fit(table[rows], targets[rows], sample_weight=weights[rows])

        samples = [bootstrap_by_class(codes, random) for _ in range(self.n_estimators)]
        bags = np.array([np.bincount(rows, minlength=len(table)) for rows in samples], dtype=float)
        self.estimators_ = [grow(bag, codes) for bag in bags]
        self.n_pseudo_labels_ = np.zeros(self.n_estimators, dtype=np.int64)
        unseen = bags[:, known, None] == 0
        last_errors = np.full(self.n_estimators, _CHANCE)
        last_weights = np.full(self.n_estimators, min(len(blank) / 10, 100))
        one_hot = np.eye(self._n_classes, dtype=bool)
        changed = True
        with progress_bar(self.verbose, "Co-Forest") as bar:
            while changed:
                changed = False
                votes = np.array([one_hot[tree.predict(table)] for tree in self.estimators_])
                unseen_votes = votes[:, known] & unseen
                total, unseen_total = votes.sum(axis=0), unseen_votes.sum(axis=0)
                for pupil in range(self.n_estimators):
                    others = unseen_total - unseen_votes[pupil]
                    error = confident_error(others, codes[known], self.threshold)
                    if error >= last_errors[pupil]:
                        continue
                    budget = last_errors[pupil] * last_weights[pupil]
                    count = ceil(budget / error - 1) if error else len(blank)
                    drawn = random.permutation(blank)[: max(count, 0)]
                    others = total - votes[pupil]
                    added = np.zeros(len(table))
                    added[drawn] = confidence_weights(others[drawn], self.threshold)
                    # Each weight is at most 1, so the count keeps error * weight within budget.
                    if added.any():
                        targets = np.where(codes >= 0, codes, others.argmax(axis=1))
                        self.estimators_[pupil] = grow(bags[pupil] + added, targets)
                        self.n_pseudo_labels_[pupil] = np.count_nonzero(added)
                        last_errors[pupil], last_weights[pupil] = error, added.sum()
                        changed = True
                bar.update()
        return total.astype(float)

    def _vote(self, scaled: Floats) -> Floats:
        table = _tree_table(scaled)
        votes = np.zeros((len(table), self._n_classes))
        for tree in self.estimators_:
            votes[np.arange(len(table)), tree.predict(table)] += 1
        return votes


def _tree_table(scaled: Floats) -> Any:
    """Trees work in float32, which would merge the values of an unscaled column far from 0."""
    return scaled.clip(-_FAR, _FAR).astype(np.float32)


def confidence_weights(votes: Ints, threshold: float) -> Floats:
    """Return the winning class's share of each row's votes, or 0 where it is not confident."""
    confidence = votes.max(axis=1) / np.maximum(votes.sum(axis=1), 1)
    return np.where(confidence > threshold, confidence, 0.0)


def confident_error(votes: Ints, truth: Ints, threshold: float) -> float:
    """Return the error of the vote where it is confident, or that of chance if it never is."""
    confident = confidence_weights(votes, threshold) > 0
    wrong = votes.argmax(axis=1) != truth
    return float(wrong[confident].mean()) if confident.any() else _CHANCE
