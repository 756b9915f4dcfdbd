"""Variable neighbourhood search over groups of redundant features (PGVNS)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Self

import numpy as np
from sklearn.utils import check_random_state

from fewlabel._base.estimators import CandidateSelector
from fewlabel._base.labels import Labels
from fewlabel._base.learners import exact_codes
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Flags, Floats, Ints, Seed
from fewlabel._base.validation import check_count
from fewlabel.baselines._information import BinnedFeatures, supervised_bins
from fewlabel.baselines._selection import columns_by_gap

_LEAST_GAIN = 1e-9
_CACHED_FEATURES = 512


@dataclass(eq=False, repr=False, kw_only=True)
class PGVNS(CandidateSelector):
    """Relevant features with little redundancy, by a search over predominant groups.

    After García-Torres, Gómez-Vela, Melián-Batista and Moreno-Vega, "High-dimensional feature
    selection via feature grouping: a variable neighborhood search approach"; the details of the
    search are a reconstruction. Columns are discretised by Fayyad and Irani's rule, and compared
    by symmetric uncertainty, SU. In falling order of SU with the class y, an unclaimed feature a
    claims each b with ``SU(a, b) >= SU(b, y)``. Starting from the claimers, the search maximises
    the merit ``sum(SU(a, y)) / sqrt(size + 2 * sum(SU(a, b)))``, which also sets how many features
    are chosen. It shakes the subset by k swaps within groups or random additions, and searches
    forward and then backward; k returns to 1 after a gain and rises otherwise.

    If the rule cuts no column, each is cut once at its best place. Ties go to the widest gap
    between class means. With very few labels one feature often explains them all, and is chosen
    alone. Ambiguous labels are treated as blank, and blank rows only help to break ties.

    Parameters
    ----------
    max_features : int, optional
        The most features to choose.
    max_shake : int, default=10
        The search ends when a shake of this many moves brings no gain.
    random_state : int or RandomState, optional
        Seeds the shakes, and the choice among columns that nothing else tells apart.
    verbose : bool, default=False
        Count the shakes on stderr.

    Attributes
    ----------
    merit_ : float
        The merit of the chosen features.
    groups_ : ndarray of shape (n_features_in_,)
        The column that claimed each column, or -1 if it says nothing about the class.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel.baselines import PGVNS
    >>> X, y = load_iris(return_X_y=True)
    >>> PGVNS(random_state=0).fit(X, y).get_support(indices=True).tolist()
    [2, 3]
    """

    max_features: int | None = None
    max_shake: int = 10
    random_state: Seed = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        if self.max_features is not None:
            check_count("max_features", self.max_features)
        check_count("max_shake", self.max_shake)

    def _select(self, X: Floats, labels: Labels) -> Ints:
        codes = exact_codes(labels, type(self).__name__)
        random = check_random_state(self.random_state)
        columns, scaled = columns_by_gap(X, codes, random)
        table, targets = scaled[codes >= 0], codes[codes >= 0]
        bins = supervised_bins(table, targets)
        if not bins.any():
            bins = supervised_bins(table, targets, force_cut=True)
        relevance = BinnedFeatures(bins).symmetric_uncertainty(targets)
        order = np.argsort(-relevance, kind="stable")[: max(np.count_nonzero(relevance), 1)]
        columns, features = columns[order], BinnedFeatures(bins[order])

        @lru_cache(_CACHED_FEATURES)
        def redundancy(feature: int) -> Floats:
            uncertainty = features.symmetric_uncertainty(features.bins[feature])
            uncertainty[feature] = 0
            return uncertainty

        subset = _Subset(
            relevance[order], redundancy, np.zeros(len(order), dtype=bool), np.zeros(len(order))
        )
        groups = np.full(len(order), -1)
        while (free := groups < 0).any():
            claimer = int(free.argmax())
            groups[free & (redundancy(claimer) >= subset.relevance)] = groups[claimer] = claimer
            subset = subset.toggled(claimer)

        best = self._search(subset, groups, random)
        self.merit_ = best.merit
        self.groups_ = np.full(X.shape[1], -1)
        self.groups_[columns] = columns[groups]
        return columns[best.chosen]

    def _search(self, start: "_Subset", groups: Ints, random: np.random.RandomState) -> "_Subset":
        most = self.max_features or len(groups)
        best, moves = start.improved(most), 1
        with progress_bar(self.verbose, "Searching") as bar:
            while moves <= self.max_shake:
                trial = best
                for _ in range(moves):
                    trial = trial.shaken(groups, random)
                trial = trial.improved(most)
                if trial.merit > best.merit + _LEAST_GAIN:
                    best, moves = trial, 1
                else:
                    moves += 1
                bar.update()
        return best


@dataclass(frozen=True)
class _Subset:
    """``overlap`` is each feature's summed SU with the other chosen ones: it prices every move."""

    relevance: Floats
    redundancy: Callable[[int], Floats]
    chosen: Flags
    overlap: Floats

    def _sums(self) -> tuple[float, float]:
        return self.relevance[self.chosen].sum(), (1 + self.overlap[self.chosen]).sum()

    @property
    def merit(self) -> float:
        relevance, spread = self._sums()
        return float(relevance / np.sqrt(spread))

    def toggled(self, feature: int) -> Self:
        chosen = self.chosen.copy()
        chosen[feature] = not chosen[feature]
        change = self.redundancy(feature) * (1 if chosen[feature] else -1)
        return replace(self, chosen=chosen, overlap=self.overlap + change)

    def shaken(self, groups: Ints, random: np.random.RandomState) -> Self:
        """Swap a member for another of its group or, if there is none, add any feature."""
        member = int(random.choice(np.flatnonzero(self.chosen)))
        if len(mates := np.flatnonzero(~self.chosen & (groups == groups[member]))):
            return self.toggled(member).toggled(int(random.choice(mates)))
        outside = np.flatnonzero(~self.chosen)
        return self.toggled(int(random.choice(outside))) if len(outside) else self

    def _best_move(self, adding: bool) -> tuple[int, float]:
        """Return the best feature to add or to drop, and the gain in merit."""
        sign, options = (1, ~self.chosen) if adding else (-1, self.chosen)
        relevance, spread = self._sums()
        merits = relevance + sign * self.relevance[options]
        merits /= np.sqrt(spread + sign * (1 + 2 * self.overlap[options]))
        tied = np.flatnonzero(options)[merits >= merits.max() - _LEAST_GAIN / 2]
        # Features are in order of preference, so the first joins and the last leaves.
        return int(tied[0 if adding else -1]), float(merits.max()) - self.merit

    def improved(self, most: int) -> Self:
        subset = self
        while subset.chosen.sum() < min(most, len(self.chosen)):
            feature, gain = subset._best_move(adding=True)
            if gain <= _LEAST_GAIN:
                break
            subset = subset.toggled(feature)
        while (size := subset.chosen.sum()) > 1:
            feature, gain = subset._best_move(adding=False)
            if gain <= _LEAST_GAIN and size <= most:
                break
            subset = subset.toggled(feature)
        return subset
