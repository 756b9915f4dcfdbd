"""Nearest neighbours that vote for all their candidates (PL-kNN)."""

from dataclasses import KW_ONLY, dataclass

import numpy as np

from fewlabel import _core
from fewlabel._base.distances import break_ties, nearest_others
from fewlabel._base.estimators import as_distributions
from fewlabel._base.labels import Labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.types import Floats, Ints
from fewlabel._base.validation import check_count, check_flag
from fewlabel._preprocessing.guarded import GuardedClassifier
from fewlabel._preprocessing.scaling import unchanged, unit_range

_NUDGE = 1e-9


@dataclass(eq=False, repr=False)
class PartialLabelKNN(GuardedClassifier):
    """Nearest-neighbour vote for ambiguous labels (PL-kNN).

    Neighbour j adds ``1 - d_j / sum(d)`` to each of its candidates, or 1 if it is alone or all
    distances are 0. Blank rows are not neighbours, and no training row is its own. A tie goes to
    the class of the nearest exact label.

    Parameters
    ----------
    n_neighbors : int, default=3
        How many labelled rows vote; all of them if there are fewer.
    scale : bool, default=True
        Scale each column to [0, 1] on the training rows before measuring distances.
    n_jobs : int, optional
        The most threads to use. The default is all that are allowed.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The training rows' shares of the vote.

    Examples
    --------
    >>> from fewlabel import PartialLabelKNN
    >>> X = [[0.0], [0.1], [0.2], [1.0], [1.1], [2.0]]
    >>> model = PartialLabelKNN().fit(X, ["a", "a|b", None, "b", "b|c", "c"])
    >>> model.transduction_.tolist()
    ['a', 'b', 'a', 'b', 'b', 'c']
    """

    n_neighbors: int = 3
    _: KW_ONLY
    scale: bool = True
    n_jobs: int | None = None

    def _check_parameters(self) -> None:
        check_count("n_neighbors", self.n_neighbors)
        check_flag("scale", self.scale)

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        self._scaling = unit_range(X) if self.scale else unchanged(X)
        self._points = self._scaling(X[~labels.blank])
        self._candidates = labels.candidates[~labels.blank]

        scores = labels.candidates.astype(float)
        if labels.blank.any():
            scores[labels.blank] = self._score_rows(X[labels.blank])
        if labels.ambiguous.any():
            rows = np.flatnonzero(labels.ambiguous[~labels.blank])
            k = min(self.n_neighbors, len(self._points) - 1)
            votes = self._vote(*nearest_others(self._points, rows, k, thread_count(self.n_jobs)))
            shares = as_distributions(votes, self._candidates[rows])
            scores[labels.ambiguous] = self._untie(shares, self._points[rows])
        return scores

    def _score_rows(self, X: Floats) -> Floats:
        queries = self._scaling(X)
        k = min(self.n_neighbors, len(self._points))
        nearest = _core.find_neighbors(self._points, queries, k, thread_count(self.n_jobs))
        return self._untie(self._vote(*nearest), queries)

    def _vote(self, neighbors: Ints, distances: Floats) -> Floats:
        total = distances.sum(axis=1, keepdims=True)
        weights = np.ones_like(distances)
        if neighbors.shape[1] > 1:
            weights -= distances / np.where(total > 0, total, 1)
        return np.einsum("ij,ijk->ik", weights, self._candidates[neighbors])

    def _untie(self, scores: Floats, queries: Floats) -> Floats:
        """Ambiguous neighbours often tie, and the first class must not win for being first."""
        best = scores >= scores.max(axis=1, keepdims=True) - _NUDGE / 2
        rows = np.flatnonzero(best.sum(axis=1) > 1)
        if len(rows):
            threads = thread_count(self.n_jobs)
            labels = Labels(np.arange(scores.shape[1]), self._candidates)
            winners = break_ties(self._points, labels, queries[rows], best[rows], threads)
            scores[rows, winners] += _NUDGE
        return scores
