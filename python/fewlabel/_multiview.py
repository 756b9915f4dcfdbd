"""Five reducts, from a table and four perturbed copies of it, and their vote."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.base import clone

from fewlabel import _core
from fewlabel._base import CandidateClassifier, CandidateSelector, as_distributions, vote
from fewlabel._disambiguation import resolve_rows
from fewlabel._knn import PartialLabelKNN
from fewlabel._labels import Labels
from fewlabel._reduct import NeighborhoodReduct, check_measure
from fewlabel._runtime import progress_bar, thread_count
from fewlabel._scaling import unit_range, varying_columns
from fewlabel._types import Floats, Ints
from fewlabel._validation import check_count, check_number

_VIEWS = 5


class MultiViewReductEnsemble(CandidateClassifier):
    """A vote of five nearest-neighbour classifiers, each on its own few features.

    After Guo, Wang, Du, Yang and Qian, "Feature selection via multi-view perturbation in a type
    of weakly supervised data". Ambiguous labels are disambiguated. Features are then chosen on X
    and on four copies, each moved up or down by ``alpha`` standard deviations of a cell's nearest
    rows or nearest columns. Every voter is a :class:`PartialLabelKNN` on the unperturbed rows.

    Parameters
    ----------
    measure : {"entropy", "quality", "discrimination"}, default="entropy"
    radius : float, default=0.15
        These two set the :class:`NeighborhoodReduct` that is used if ``selector`` is None.
    alpha : float, default=3.0
        The size of the perturbation.
    n_neighbors : int, default=15
        The nearest rows and columns that set the perturbation and disambiguate a row.
    selector : feature selector, optional
        Any estimator with ``fit`` and ``get_support``. It gets the disambiguated labels, as class
        numbers. Only fewlabel's own selectors see the blank rows too.
    vote_neighbors : int, default=3
        The neighbours of each voter.
    n_jobs : int, optional
        The most threads to use. The default is all that are allowed.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    reducts_ : list of five ndarrays
        The columns chosen on X, on X plus and minus the rows' spread, and on X plus and minus the
        columns' spread.
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Shares of the vote, in which the unperturbed voter's own scores count as half a further
        vote and so settle ties. They are not calibrated probabilities.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel import MultiViewReductEnsemble
    >>> X, y = load_wine(return_X_y=True)
    >>> given = [label if row % 5 == 0 else None for row, label in enumerate(y)]
    >>> model = MultiViewReductEnsemble().fit(X, given)
    >>> len(model.reducts_), bool((model.transduction_ == y).mean() > 0.9)
    (5, True)
    """

    def __init__(
        self,
        measure: str = "entropy",
        radius: float = 0.15,
        alpha: float = 3.0,
        n_neighbors: int = 15,
        selector: Any = None,
        *,
        vote_neighbors: int = 3,
        n_jobs: int | None = None,
        verbose: bool = False,
    ):
        self.measure = measure
        self.radius = radius
        self.alpha = alpha
        self.n_neighbors = n_neighbors
        self.selector = selector
        self.vote_neighbors = vote_neighbors
        self.n_jobs = n_jobs
        self.verbose = verbose

    def _check_parameters(self) -> None:
        check_measure(self.measure, self.radius)
        check_number("alpha", self.alpha, least=0)
        check_count("n_neighbors", self.n_neighbors, least=2)
        check_count("vote_neighbors", self.vote_neighbors)
        if self.selector is not None and not hasattr(self.selector, "get_support"):
            raise ValueError(
                "selector must be a feature selector with a get_support method, such as "
                f"SelectKBest(); got {self.selector!r}."
            )

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        threads = thread_count(self.n_jobs)
        scaling = unit_range(X)
        # Constant columns would gain a spread from their neighbours, and could then be chosen.
        varying = varying_columns(scaling)
        scaled = scaling(X).take(varying, axis=1)
        codes = resolve_rows(scaled, labels, labels.ambiguous, self.n_neighbors, threads)

        self.reducts_: list[Ints] = []
        with progress_bar(self.verbose, "Choosing features", _VIEWS) as bar:
            for view in perturbed_views(scaled, self.alpha, self.n_neighbors, threads):
                self.reducts_.append(varying[self._choose(view, codes, len(labels.classes))])
                bar.update()
        self._voters = [
            PartialLabelKNN(self.vote_neighbors, n_jobs=self.n_jobs)._fit_checked(
                X[:, kept], labels
            )
            for kept in self.reducts_
        ]
        return _vote([voter.label_distributions_ for voter in self._voters])

    def _choose(self, view: Floats, codes: Ints, n_classes: int) -> Ints:
        if self.selector is None:
            selector = NeighborhoodReduct(self.measure, self.radius, n_jobs=self.n_jobs)
        else:
            selector = clone(self.selector)
        if isinstance(selector, CandidateSelector):
            candidates = (codes[:, None] == np.arange(n_classes)) | (codes[:, None] < 0)
            selector._check_parameters()
            return selector._fit_checked(view, Labels(np.arange(n_classes), candidates))._chosen
        selector.fit(view[codes >= 0], codes[codes >= 0])
        chosen = np.flatnonzero(selector.get_support())
        if len(chosen) == 0:
            raise ValueError(f"The selector {selector!r} chose no feature. Loosen its threshold.")
        return chosen

    def _score_rows(self, X: Floats) -> Floats:
        pairs = zip(self._voters, self.reducts_, strict=True)
        return _vote([as_distributions(voter._score_rows(X[:, kept])) for voter, kept in pairs])


def perturbed_views(X: Floats, alpha: float, n_neighbors: int, threads: int) -> Iterator[Floats]:
    """Yield X, then its four copies in [0, 1], one at a time to spare memory."""
    yield X
    for by_columns in (False, True):
        spread = (
            _spread(X.T, n_neighbors, threads).T if by_columns else _spread(X, n_neighbors, threads)
        )
        for step in (alpha, -alpha):
            moved = X + step * spread
            yield np.ascontiguousarray(unit_range(moved)(moved))


def _spread(X: Floats, n_neighbors: int, threads: int) -> Floats:
    k = min(n_neighbors, len(X) - 1)
    if k < 2:
        return np.zeros(X.shape)
    X = np.ascontiguousarray(X)
    return _core.neighbor_spread(X, _core.find_neighbors(X, None, k, threads)[0], threads)


def _vote(distributions: list[Floats]) -> Floats:
    return vote(distributions, tie_breaker=distributions[0])
