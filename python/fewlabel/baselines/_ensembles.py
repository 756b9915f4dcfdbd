"""What the self-labelling ensembles share."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.random import RandomState
from sklearn.linear_model import RidgeClassifier
from sklearn.utils import check_random_state

from fewlabel._base.labels import Labels
from fewlabel._base.learners import among_candidates, candidate_weights, exact_codes, seeded_clone
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._preprocessing.guarded import GuardedClassifier
from fewlabel._preprocessing.scaling import unit_variance


class SelfLabelingEnsemble(GuardedClassifier):
    """A subclass trains on standardised rows and exact labels, and then votes on such rows."""

    random_state: Seed

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        codes = exact_codes(labels, type(self).__name__)
        self._n_classes = len(labels.classes)
        self._scaling = unit_variance(X)
        scaled = self._scaling(X)
        votes = self._train(scaled, codes, check_random_state(self.random_state))
        return among_candidates(votes, candidate_weights(scaled, labels))

    def _score_rows(self, X: Floats) -> Floats:
        return self._vote(self._scaling(X))

    @abstractmethod
    def _train(self, scaled: Floats, codes: Ints, random: RandomState) -> Floats:
        """Fit the members, and return their vote on these rows. A blank row's code is -1."""

    @abstractmethod
    def _vote(self, scaled: Floats) -> Floats: ...


def new_member(estimator: Any, random: RandomState) -> Any:
    return seeded_clone(RidgeClassifier(alpha=10.0) if estimator is None else estimator, random)


def bootstrap_by_class(codes: Ints, random: RandomState) -> Ints:
    """Draw exactly labelled rows with replacement, class by class so that none goes missing."""
    classes = [np.flatnonzero(codes == code) for code in np.unique(codes[codes >= 0])]
    return np.concatenate([random.choice(rows, len(rows)) for rows in classes])
