"""Feature selection by the constraint score against Pearson redundancy."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.types import Floats, Ints
from fewlabel._base.validation import ALL_CONSTANT, check_count, check_finite, check_number
from fewlabel._preprocessing.guarded import GuardedSelector
from fewlabel._roughset.disambiguation import class_codes


def two_class_codes(X: Floats, labels: Labels, threads: int) -> Ints:
    """Return ``class_codes``, which must hold two classes for a score to compare them."""
    codes = class_codes(X, labels, threads)
    if len(np.unique(codes[codes >= 0])) < 2:
        raise ValueError(
            "All labels agree on one class once the ambiguous ones are resolved. "
            "Give an exact label to a row of another class."
        )
    return codes


@dataclass(eq=False, repr=False)
class PearsonSelector(GuardedSelector):
    """Features that part the classes and do not repeat each other.

    Greedily adds the feature with the least ``cost + redundancy * mean |correlation|`` with those
    chosen so far. The cost is the constraint score, rescaled so that the best feature has 0, the
    median 1/2 and none more than 1. Correlations use all rows, blank ones too. Ambiguous rows are
    disambiguated first.

    Parameters
    ----------
    n_features : int, default=30
        How many to choose; all columns that are not constant, if there are fewer.
    redundancy : float, default=1.0
        The weight of the correlations. With 0, the best scores are taken.
    smoothing : float, default=1.0
        Count this many more same-class pairs, each as far apart as two random rows. With 0, the
        score is the plain one, which is 0 for every feature if each class has one label.
    n_jobs : int, optional
        The most threads to use. The default is all that are allowed.

    Attributes
    ----------
    scores_ : ndarray of shape (n_columns,)
        The constraint scores: squared differences over same-class pairs, divided by the same over
        different-class pairs. Lower is better; infinite if all labelled rows are equal.
    selected_ : ndarray of int
        The chosen columns, in order of choice.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import PearsonSelector
    >>> PearsonSelector(2, redundancy=0).fit(*load_iris(return_X_y=True)).selected_.tolist()
    [2, 3]
    """

    _finds_bad_values = True

    n_features: int = 30
    _: KW_ONLY
    redundancy: float = 1.0
    smoothing: float = 1.0
    n_jobs: int | None = None

    def _check_parameters(self) -> None:
        check_count("n_features", self.n_features)
        check_number("redundancy", self.redundancy, least=0)
        check_number("smoothing", self.smoothing, least=0)

    def _select(self, X: Floats, labels: Labels) -> Ints:
        threads = thread_count(self.n_jobs)
        size = min(self.n_features, X.shape[1])
        try:
            codes = two_class_codes(X, labels, threads)
            self.scores_, self.selected_ = _core.select_features(
                X, codes, size, self.redundancy, self.smoothing, threads
            )
        except ValueError:
            check_finite(X, getattr(self, "feature_names_in_", None))
            raise
        if len(self.selected_) == 0:
            raise ValueError(ALL_CONSTANT)
        return self.selected_
