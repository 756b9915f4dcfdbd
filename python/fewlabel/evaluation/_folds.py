"""Cross-validation for labels that are mostly blank."""

from collections.abc import Iterator
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.utils import check_consistent_length, check_random_state

from fewlabel._base.folds import deal_folds
from fewlabel._base.labels import parse_labels
from fewlabel._base.types import Ints, Seed
from fewlabel._base.validation import check_count
from fewlabel._preprocessing.encoding import subject_codes


@dataclass(eq=False, repr=False)
class LabeledKFold(BaseCrossValidator):
    """Shuffled, stratified folds of the labelled rows. Blank rows always train and never test.

    Parameters
    ----------
    n_splits : int, default=5
    random_state : int, RandomState or None, default=0

    Examples
    --------
    >>> from fewlabel.evaluation import LabeledKFold
    >>> y = ["a", "a", "b", "b", None]
    >>> [(len(train), len(test)) for train, test in LabeledKFold(2).split(y, y)]
    [(3, 2), (3, 2)]
    """

    n_splits: int = 5
    _: KW_ONLY
    random_state: Seed = 0

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        return self.n_splits

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[Ints, Ints]]:
        """Yield the training rows and the test rows of each fold. A group stays together."""
        check_count("n_splits", self.n_splits, least=2)
        labels = parse_labels(y)
        check_consistent_length(X, labels.candidates)
        rows = check_random_state(self.random_state).permutation(np.flatnonzero(~labels.blank))
        if len(rows) < self.n_splits:
            raise ValueError(
                f"n_splits is {self.n_splits}, but only {len(rows)} rows have a label. Lower it."
            )
        subjects = subject_codes(groups, len(labels.candidates))
        if subjects is not None and len(np.unique(subjects := subjects[rows])) < self.n_splits:
            raise ValueError(
                f"n_splits is {self.n_splits}, but fewer groups have a label. Lower it."
            )
        # Classes go in order of appearance, so that their names do not change the folds.
        _, first, kinds = np.unique(labels.exact_codes, return_index=True, return_inverse=True)
        order = np.where(labels.exact, first[kinds], -1)
        for fold in deal_folds(order[rows], self.n_splits, subjects):
            test = np.sort(rows[fold])
            yield np.delete(np.arange(len(labels.candidates)), test), test
