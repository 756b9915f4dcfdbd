"""Self-training by a vote of classifiers on random subspaces."""

from dataclasses import KW_ONLY, dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.random import RandomState

from fewlabel._base.learners import check_classifier, class_scores
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import check_count, check_number
from fewlabel._preprocessing.scaling import varying_columns
from fewlabel.baselines._ensembles import SelfLabelingEnsemble, new_member

_FEWEST_COLUMNS = 5


@dataclass(eq=False, repr=False)
class ProgressiveSubspaceEnsemble(SelfLabelingEnsemble):
    """Classifiers on random subspaces that grow their training set in rounds.

    A reconstruction of PSEMISEL from its abstract alone, so its results are not that method's.
    In each round the members' probabilities are averaged, the most confident blank rows of each
    class join the labelled ones for good, and all members are refitted. Columns are standardised.
    Ambiguous labels are treated as blank in training; such a row then gets the best of its
    candidates.

    Parameters
    ----------
    estimator : classifier, optional
        Any scikit-learn classifier. The default is a ridge classifier (``alpha=10``) with the
        softmax of its margins as probabilities. It suits wide tables; with very few columns,
        logistic regression may do better.
    n_estimators : int, default=20
        The number of subspaces.
    subspace_share : float, default=0.3
        The share of the varying columns in each subspace. It holds at least five, or all of them.
    n_rounds : int, default=4
        The rounds of labelling; 0 gives a supervised ensemble.
    growth : float, default=0.1
        In a round, each class takes this share of the blank rows that are voted into it, rounded
        up.
    random_state : int or RandomState, optional
        Seeds the subspaces, the classifiers and the choice among equally confident rows.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    subspaces_ : ndarray of shape (n_estimators, n_columns)
        The columns of each member.
    estimators_ : list of classifiers
        They take their own columns, standardised, and predict positions in ``classes_``.
    labeled_round_ : ndarray of shape (n_rows,)
        The round in which each row joined: 0 if its label was given, and -1 if it never did.
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The members' mean probabilities, or shares of the vote if they give none.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel.baselines import ProgressiveSubspaceEnsemble
    >>> X, y = load_wine(return_X_y=True)
    >>> given = [label if row % 10 == 0 else None for row, label in enumerate(y)]
    >>> model = ProgressiveSubspaceEnsemble(random_state=0).fit(X, given)
    >>> bool((model.transduction_ == y).mean() > 0.9)
    True
    """

    _of_wild_rows = (("labeled_round_", -1),)

    estimator: Any = None
    _: KW_ONLY
    n_estimators: int = 20
    subspace_share: float = 0.3
    n_rounds: int = 4
    growth: float = 0.1
    random_state: Seed = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_classifier(self.estimator)
        check_count("n_estimators", self.n_estimators)
        check_number("subspace_share", self.subspace_share, above=0, most=1)
        check_count("n_rounds", self.n_rounds, least=0)
        check_number("growth", self.growth, above=0, most=1)

    def _train(self, scaled: Floats, codes: Ints, random: RandomState) -> Floats:
        varying = varying_columns(self._scaling)
        size = max(round(self.subspace_share * len(varying)), _FEWEST_COLUMNS)
        self.subspaces_ = np.sort(
            [random.permutation(varying)[:size] for _ in range(self.n_estimators)]
        )
        self.labeled_round_ = np.where(codes >= 0, 0, -1)

        with progress_bar(self.verbose, "Labelling rows", self.n_rounds) as bar:
            shares = self._refit(scaled, codes, random)
            for number in range(1, self.n_rounds + 1):
                if (codes >= 0).all():
                    break
                joining = self._most_confident(shares, codes, random)
                codes[joining] = shares[joining].argmax(axis=1)
                self.labeled_round_[joining] = number
                shares = self._refit(scaled, codes, random)
                bar.update()
        return shares

    def _refit(self, scaled: Floats, codes: Ints, random: RandomState) -> Floats:
        known, targets = scaled[codes >= 0], codes[codes >= 0]
        self.estimators_ = [
            new_member(self.estimator, random).fit(known.take(columns, axis=1), targets)
            for columns in self.subspaces_
        ]
        return self._vote(scaled)

    def _most_confident(self, shares: Floats, codes: Ints, random: RandomState) -> Ints:
        votes, blank = shares.argmax(axis=1), self.labeled_round_ != 0
        quotas = np.bincount(votes[blank], minlength=self._n_classes) * self.growth
        waiting = random.permutation(np.flatnonzero(codes < 0))
        waiting = waiting[np.argsort(-shares[waiting].max(axis=1), kind="stable")]
        return np.concatenate(
            [waiting[votes[waiting] == code][: ceil(quota)] for code, quota in enumerate(quotas)]
        )

    def _vote(self, scaled: Floats) -> Floats:
        shares = np.zeros((len(scaled), self._n_classes))
        for model, columns in zip(self.estimators_, self.subspaces_, strict=True):
            shares += class_scores(model, scaled.take(columns, axis=1), self._n_classes)
        return shares / len(self.estimators_)
