"""One feature from each group of similar ones, tested against shuffled copies (MIFS)."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.random import RandomState
from scipy.stats import binom, rankdata

from fewlabel import _core
from fewlabel._base.learners import SEED_LIMIT
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import check_count, check_number
from fewlabel.baselines._forest import forest_importances
from fewlabel.baselines._selection import ExactLabelSelector

_SIGNIFICANCE = 0.05


@dataclass(eq=False, repr=False)
class GroupedMutualInfo(ExactLabelSelector):
    """The most relevant feature of each group, if it holds up against shuffled copies.

    A reconstruction of the MIFS of Xu, Zhang and Wang (2018), which is not Battiti's; the binning
    and the grouping are our own. Columns are cut into bins of equal frequency. In falling order of
    mutual information with the class, each ungrouped feature leads a new group of the features
    that resemble it over all rows, blank ones too. Then, much as in Boruta, random forests are
    grown on the leaders and on shuffled copies of them. A leader is dropped if it beats every copy
    in significantly fewer than half of the trials. If that would drop all, or each class has one
    label, all are kept. Ties go to the widest gap between class means. Ambiguous labels are
    treated as blank.

    Parameters
    ----------
    n_features : int, default=30
        The most groups to form, and so the most features to choose.
    similarity : float, default=0.5
        The symmetric uncertainty with a leader, from 0 to 1, at which a feature joins its group.
    n_bins : int, default=4
        The bins of each column.
    n_trials : int, default=20
        The number of forests. Fewer than five can drop nothing.
    n_estimators : int, default=50
        The trees of each forest.
    random_state : int or RandomState, optional
        Seeds the shuffles, the forests and the choice among columns that nothing else tells apart.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    leaders_ : ndarray of shape (n_groups,)
        The column that leads each group, most relevant first.
    groups_ : ndarray of shape (n_columns,)
        Each column's group, as a position in ``leaders_``, or -1 if it is in none.
    hits_ : ndarray of shape (n_groups,)
        The trials in which each leader beat every shuffled copy.

    Examples
    --------
    >>> import numpy as np
    >>> from fewlabel.baselines import GroupedMutualInfo
    >>> X = np.random.default_rng(0).normal(size=(200, 4))
    >>> X[:, 3] = 2 * X[:, 2]
    >>> selector = GroupedMutualInfo(n_estimators=10, random_state=0).fit(X, X[:, 2] > 0)
    >>> selector.groups_[2:].tolist(), int(selector.get_support()[2:].sum())
    ([0, 0], 1)
    """

    n_features: int = 30
    _: KW_ONLY
    similarity: float = 0.5
    n_bins: int = 4
    n_trials: int = 20
    n_estimators: int = 50
    random_state: Seed = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_count("n_features", self.n_features)
        check_number("similarity", self.similarity, above=0, most=1)
        check_count("n_bins", self.n_bins, least=2)
        check_count("n_trials", self.n_trials)
        check_count("n_estimators", self.n_estimators)

    def _choose(self, scaled: Floats, columns: Ints, codes: Ints, random: RandomState) -> Ints:
        known = codes >= 0
        # By mean rank, so equal values share a bin and a rare value still gets its own.
        quantiles = (rankdata(scaled.T, axis=1) - 0.5) / len(scaled)
        bins = (quantiles * min(self.n_bins, len(scaled))).astype(np.int64)
        order = np.argsort(-_core.mutual_information(bins[:, known], codes[known]), kind="stable")
        thresholds = np.full(len(order), float(self.similarity))
        led_by = _core.group_features(bins[order], thresholds, min(self.n_features, len(order)))
        places, groups = np.unique(led_by[led_by >= 0], return_inverse=True)
        leaders = order[places]

        self.leaders_ = columns[leaders]
        self.groups_ = np.full(self.n_features_in_, -1)
        self.groups_[columns[order[led_by >= 0]]] = groups
        self.hits_ = self._count_hits(scaled[np.ix_(known, leaders)], codes[known], random)
        kept = binom.cdf(self.hits_, self.n_trials, 0.5) >= _SIGNIFICANCE
        # With one label a class, a shuffled copy parts the classes as well as its original.
        is_informative = kept.any() and np.bincount(codes[known]).max() > 1
        return self.leaders_[kept] if is_informative else self.leaders_

    def _count_hits(self, X: Floats, codes: Ints, random: RandomState) -> Ints:
        hits = np.zeros(X.shape[1], dtype=np.int64)
        with progress_bar(self.verbose, "Testing features", self.n_trials) as bar:
            for _ in range(self.n_trials):
                shuffled = np.take_along_axis(X, random.random(X.shape).argsort(axis=0), axis=0)
                both, seed = np.c_[X, shuffled], random.randint(SEED_LIMIT)
                real, fake = np.split(forest_importances(both, codes, self.n_estimators, seed), 2)
                hits += real > fake.max()
                bar.update()
        return hits
