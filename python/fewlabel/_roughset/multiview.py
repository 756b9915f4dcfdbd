"""Five reducts, from a table and four perturbed copies of it, and their vote."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone
from sklearn.utils.validation import validate_data

from fewlabel._base.estimators import as_distributions, fit_unchecked, vote
from fewlabel._base.frames import unpacked, warn_of_order
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.selectors import CandidateSelector, select_unchecked
from fewlabel._base.types import Floats, Ints
from fewlabel._base.validation import check_choice, check_count, check_number, check_table
from fewlabel._base.workers import run_tasks
from fewlabel._preprocessing.guarded import GuardedClassifier, guarded, with_rows
from fewlabel._preprocessing.scaling import unit_range, varying_columns
from fewlabel._roughset.disambiguation import resolve_rows
from fewlabel._roughset.knn import PartialLabelKNN
from fewlabel._roughset.mixture import fit_mixture
from fewlabel._roughset.ranks import VARIANTS, NormalisedRanks, is_tuned
from fewlabel._roughset.reduct import NeighborhoodReduct, check_measure
from fewlabel._roughset.views import VIEWS, Views

_SWEPT = ("measure", "radius", "selector", "vote_neighbors")
_PART = 25  # The fewest columns in a part of a view, for the tuned variant.


@dataclass(eq=False, repr=False)
class MultiViewReductEnsemble(GuardedClassifier):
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
    variant : {"paper", "tuned"}, default="paper"
        ``"tuned"`` is ours, and more accurate on wide tables. It reads normalised ranks, joins the
        reducts of many parts of each view, and refines each voter with a Gaussian mixture of all
        rows. It keeps far more features. Under 100 columns it is the paper's form.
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

    _ranks = None  # The paper's form reads X itself.

    measure: str = "entropy"
    radius: float = 0.15
    alpha: float = 3.0
    n_neighbors: int = 15
    selector: Any = None
    _: KW_ONLY
    variant: str = "paper"
    vote_neighbors: int = 3
    n_jobs: int | None = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_measure(self.measure, self.radius)
        check_choice("variant", self.variant, VARIANTS)
        check_number("alpha", self.alpha, least=0)
        check_count("n_neighbors", self.n_neighbors, least=2)
        check_count("vote_neighbors", self.vote_neighbors)
        if self.selector is not None and not hasattr(self.selector, "get_support"):
            raise ValueError(
                "selector must be a feature selector with a get_support method, such as "
                f"SelectKBest(); got {self.selector!r}."
            )

    def sweep(self, X: Any, y: Any, settings: Iterable[Mapping[str, Any]]) -> list[Self]:
        """Return a fitted copy of this ensemble for each setting, sooner than ``fit`` would.

        The copies share the disambiguation and the perturbed views. This one stays as it is.

        Parameters
        ----------
        X, y
            As for ``fit``.
        settings : list of dicts, or a ``ParameterGrid``
            Each changes some of ``measure``, ``radius``, ``selector`` and ``vote_neighbors``.

        Examples
        --------
        >>> from sklearn.datasets import load_wine
        >>> from fewlabel import MultiViewReductEnsemble
        >>> X, y = load_wine(return_X_y=True)
        >>> models = MultiViewReductEnsemble().sweep(X, y, [{"radius": 0.04}, {"radius": 0.2}])
        >>> [len(model.reducts_[0]) for model in models]
        [3, 7]
        """
        given = list(settings) if isinstance(settings, Iterable) else []
        if not given or not all(isinstance(setting, Mapping) for setting in given):
            raise ValueError(
                "settings must be a list of dicts, such as [{'radius': 0.1}, {'radius': 0.2}], or "
                f"a ParameterGrid; got {settings!r}."
            )
        models = [self._copy_with(setting) for setting in given]
        values = check_table(X)
        labels = parse_labels(y, len(values))
        warn_of_order(X, y=y)
        values, rest, wild = guarded(values, labels, getattr(X, "columns", None), stacklevel=3)
        values = models[0]._learn_ranks(values)
        for model, reducts in zip(models, self._find_reducts(values, rest, models), strict=True):
            model._ranks = models[0]._ranks
            header = unpacked(X)[1]
            validate_data(model, X if header is None else header, skip_check_array=True)
            model._fit_to_reducts(values, labels, rest, reducts, wild)
        return models

    def _fit_to_reducts(
        self, X: Floats, labels: Labels, rest: Labels, reducts: list[Ints], wild: Ints
    ) -> None:
        """``X`` and ``rest`` lack the wild rows."""
        self._keep_scores(with_rows(self._fit_voters(X, rest, reducts), wild, 0), labels)

    def _copy_with(self, setting: Mapping[str, Any]) -> Self:
        if any(name not in _SWEPT for name in setting):
            raise ValueError(
                f"A setting may set only {', '.join(_SWEPT)}, since the other parameters change "
                f"the views; got {setting!r}."
            )
        model = clone(self).set_params(**setting)
        if model.selector is not None and ("measure" in setting or "radius" in setting):
            raise ValueError(
                f"With a selector, measure and radius have no effect; got {setting!r}. Set "
                "selector to None, or give a selector for each setting."
            )
        model._check_parameters()
        return model

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        X = self._learn_ranks(X)
        return self._fit_voters(X, labels, self._find_reducts(X, labels, [self])[0])

    def _learn_ranks(self, X: Floats) -> Floats:
        """Return the table that the views and the voters read."""
        is_ranked, threads = is_tuned(self.variant, X.shape[1]), thread_count(self.n_jobs)
        self._ranks = NormalisedRanks.fit(X, threads) if is_ranked else None
        return self._ranks(X) if self._ranks else X

    def _find_reducts(self, X: Floats, labels: Labels, models: list[Self]) -> list[list[Ints]]:
        """Return the five reducts of each model."""
        threads = thread_count(self.n_jobs)
        scaling = unit_range(X)
        # Constant columns would gain a spread from their neighbours, and could then be chosen.
        varying = varying_columns(scaling)
        scaled = scaling(X).take(varying, axis=1)
        search = _Search(
            Views(scaled, self.alpha, self.n_neighbors, threads),
            resolve_rows(scaled, labels, labels.ambiguous, self.n_neighbors, threads),
            len(labels.classes),
            [model._selector() for model in models],
            max(1, len(varying) // _PART) if is_tuned(self.variant, X.shape[1]) else 1,
            self.n_jobs,
        )
        by_view = run_tasks(_Search.choose, search, VIEWS, "Choosing features", self.verbose)
        return [[varying[kept] for kept in reducts] for reducts in zip(*by_view, strict=True)]

    def _selector(self) -> Any:
        if self.selector is None:
            return NeighborhoodReduct(self.measure, self.radius, n_jobs=self.n_jobs)
        return self.selector

    def _fit_voters(self, X: Floats, labels: Labels, reducts: list[Ints]) -> Floats:
        self.reducts_ = reducts
        voters = [PartialLabelKNN(self.vote_neighbors, n_jobs=self.n_jobs) for _ in reducts]
        for voter, kept in zip(voters, reducts, strict=True):
            fit_unchecked(voter, X[:, kept], labels)
        ballots = [voter.label_distributions_ for voter in voters]
        self._voters: list[Any] = voters
        if self._ranks:
            starts = zip(reducts, ballots, strict=True)
            self._voters = [fit_mixture(X, kept, labels, start) for kept, start in starts]
            ballots = [as_distributions(v.shares(X), labels.candidates) for v in self._voters]
        return _vote(ballots)

    def _score_rows(self, X: Floats) -> Floats:
        if self._ranks:
            X = self._ranks(X)
            return _vote([mixture.shares(X) for mixture in self._voters])
        pairs = zip(self._voters, self.reducts_, strict=True)
        return _vote([as_distributions(voter._score_rows(X[:, kept])) for voter, kept in pairs])


@dataclass(frozen=True)
class _Search:
    views: Views
    codes: Ints
    n_classes: int
    selectors: list[Any]
    n_parts: int
    n_jobs: int | None

    def choose(self, view: int) -> list[Ints]:
        """Return each selector's columns on one view."""
        X = self.views.make(view, thread_count(self.n_jobs))
        return [self._joined(clone(selector), X) for selector in self.selectors]

    def _joined(self, selector: Any, X: Floats) -> Ints:
        """Deal the columns into parts, and return each part's first choice, then its second..."""
        if isinstance(selector, NeighborhoodReduct):
            selector._warns = self.n_parts == 1  # Some parts of a sparse table do tell nothing.
        parts = [np.arange(first, X.shape[1], self.n_parts) for first in range(self.n_parts)]
        tables = (X.take(part, axis=1) for part in parts) if self.n_parts > 1 else [X]
        chosen = [part[self._columns(selector, T)] for part, T in zip(parts, tables, strict=True)]
        if not any(map(len, chosen)):
            raise ValueError(f"The selector {selector!r} chose no feature. Loosen its threshold.")
        places = np.concatenate([np.arange(len(columns)) for columns in chosen])
        return np.concatenate(chosen)[np.argsort(places, kind="stable")]

    def _columns(self, selector: Any, X: Floats) -> Ints:
        codes, classes = self.codes, np.arange(self.n_classes)
        if isinstance(selector, CandidateSelector):
            candidates = (codes[:, None] == classes) | (codes[:, None] < 0)
            return select_unchecked(selector, X, Labels(classes, candidates))
        selector.fit(X[codes >= 0], codes[codes >= 0])
        return np.flatnonzero(selector.get_support())


def _vote(distributions: list[Floats]) -> Floats:
    return vote(distributions, tie_breaker=distributions[0])
