"""What the selectors share: which columns they may choose, and which of them wins a tie."""

from abc import abstractmethod

import numpy as np
from numpy.random import RandomState
from sklearn.utils import check_random_state

from fewlabel._base.labels import Labels
from fewlabel._base.learners import exact_codes
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._preprocessing.guarded import GuardedSelector
from fewlabel._preprocessing.scaling import unit_variance, varying_columns


class ExactLabelSelector(GuardedSelector):
    """Hands a subclass the varying columns, scaled, with the widest gap between class means first.

    With few labels most scores tie. A selector that works in this order and lets the first win
    breaks those ties by the gap, and then by chance, but never by position in X.
    """

    random_state: Seed

    def _select(self, X: Floats, labels: Labels) -> Ints:
        codes = exact_codes(labels, type(self).__name__)
        random = check_random_state(self.random_state)
        self.n_features_in_ = X.shape[1]
        scaling = unit_variance(X)
        scaled = scaling(X)
        means = [scaled[codes == code].mean(axis=0) for code in np.unique(codes[codes >= 0])]
        gaps = np.var(means, axis=0).round(9)
        columns = random.permutation(varying_columns(scaling))
        columns = columns[np.argsort(-gaps[columns], kind="stable")]
        return self._choose(scaled.take(columns, axis=1), columns, codes, random)

    @abstractmethod
    def _choose(self, scaled: Floats, columns: Ints, codes: Ints, random: RandomState) -> Ints:
        """Return some of ``columns``, which are those of X that ``scaled`` holds."""
