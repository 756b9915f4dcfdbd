"""Variable neighbourhood search over groups of redundant features (PGVNS)."""

from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from fewlabel import _core
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import check_count
from fewlabel.baselines._selection import ExactLabelSelector


@dataclass(eq=False, repr=False, kw_only=True)
class PGVNS(ExactLabelSelector):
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
    groups_ : ndarray of shape (n_columns,)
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

    def _choose(self, scaled: Floats, columns: Ints, codes: Ints, random: RandomState) -> Ints:
        table, targets = scaled[codes >= 0], codes[codes >= 0]
        bins = _core.supervised_bins(table, targets)
        if not bins.any():
            bins = _core.supervised_bins(table, targets, force_cut=True)
        relevance = _core.symmetric_uncertainty(bins, targets)
        order = np.argsort(-relevance, kind="stable")[: max(np.count_nonzero(relevance), 1)]
        columns, bins, relevance = columns[order], bins[order], relevance[order]

        leaders = _core.group_features(bins, relevance, len(bins))
        most = min(self.max_features or len(bins), len(bins))
        with progress_bar(self.verbose, "Searching") as bar:
            chosen, self.merit_ = _core.search_subsets(
                bins, relevance, leaders, most, self.max_shake, random.randint, bar.update
            )
        self.groups_ = np.full(self.n_features_in_, -1)
        self.groups_[columns] = columns[leaders]
        return columns[chosen]
