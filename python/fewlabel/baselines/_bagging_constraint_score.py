"""The constraint score, averaged by rank over bootstrap samples of pairs (BCS)."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.random import RandomState
from scipy import sparse

from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import check_count
from fewlabel.baselines._selection import ExactLabelSelector

_SMOOTHING = 1e-9  # Where no same-class pair differs, the different-class pairs still decide.


@dataclass(eq=False, repr=False)
class BaggingConstraintScore(ExactLabelSelector):
    """Features that differ little within classes and much between them, over samples of pairs.

    After Sun and Zhang, "Bagging constraint score for feature selection with pairwise
    constraints". A feature's score is its mean squared difference over same-class pairs divided by
    that over different-class pairs, and each bag draws both kinds with replacement. The original
    trains a classifier for each bag and lets them vote. Choosing by mean rank is our own way to
    make one selector of it; ``subsets_`` holds what that vote needs. With one label a class, the
    widest standardised differences win. Ambiguous labels are treated as blank, and blank rows only
    help to set the scale.

    Parameters
    ----------
    n_features : int, default=30
        How many features to choose; all that vary if there are fewer.
    n_bags : int, default=20
        The number of bootstrap samples.
    max_pairs : int, default=20000
        A bag draws as many pairs of each kind as there are, up to this many.
    random_state : int or RandomState, optional
        Seeds the samples, and the choice among columns that nothing else tells apart.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    mean_ranks_ : ndarray of shape (n_columns,)
        Each column's mean rank, from 1 for the best. It is infinite for a constant column.
    subsets_ : ndarray of shape (n_bags, n_chosen)
        The columns that each bag would choose, best first.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel.baselines import BaggingConstraintScore
    >>> X, y = load_iris(return_X_y=True)
    >>> BaggingConstraintScore(2, random_state=0).fit(X, y).get_support(indices=True).tolist()
    [2, 3]
    """

    n_features: int = 30
    _: KW_ONLY
    n_bags: int = 20
    max_pairs: int = 20_000
    random_state: Seed = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_count("n_features", self.n_features)
        check_count("n_bags", self.n_bags)
        check_count("max_pairs", self.max_pairs)

    def _choose(self, scaled: Floats, columns: Ints, codes: Ints, random: RandomState) -> Ints:
        rows = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
        table = scaled[rows]
        sizes = np.unique(codes[rows], return_counts=True)[1]

        ranks = np.zeros(len(columns))
        subsets = []
        with progress_bar(self.verbose, "Scoring features", self.n_bags) as bar:
            for _ in range(self.n_bags):
                within, between = (
                    mean_squared_differences(table, draw_pairs(sizes, same, self.max_pairs, random))
                    for same in (True, False)
                )
                # The inverse of the score, which stays finite where the classes do not differ.
                order = np.argsort(-between / (within + _SMOOTHING), kind="stable")
                ranks[order] += np.arange(1, len(order) + 1)
                subsets.append(columns[order[: self.n_features]])
                bar.update()
        self.subsets_ = np.array(subsets)
        self.mean_ranks_ = np.full(self.n_features_in_, np.inf)
        self.mean_ranks_[columns] = ranks / self.n_bags
        return columns[np.argsort(ranks, kind="stable")[: self.n_features]]


def draw_pairs(sizes: Ints, same: bool, most: int, random: RandomState) -> Ints:
    """Draw pairs evenly, without listing them, from rows sorted into classes of these sizes."""
    size, start = np.repeat(sizes, sizes), np.repeat(sizes.cumsum() - sizes, sizes)
    partners = size - 1 if same else len(size) - size
    count = min(partners.sum() // 2, most)
    if count == 0:
        return np.empty((2, 0), dtype=np.int64)
    first = random.choice(len(size), count, p=partners / partners.sum())
    second = random.randint(partners[first])
    if same:
        second += start[first]
        second += second >= first
    else:
        second += size[first] * (second >= start[first])
    return np.array([first, second])


def mean_squared_differences(X: Floats, pairs: Ints) -> Floats:
    """Average over the pairs by way of their graph, so no table of pairs by features is formed."""
    n_rows, n_pairs = len(X), pairs.shape[1]
    links = sparse.csr_array((np.ones(n_pairs), tuple(pairs)), shape=(n_rows, n_rows))
    if n_rows <= X.shape[1]:
        links = links.toarray()  # No larger than X, and faster to multiply.
    degrees = np.bincount(pairs.ravel(), minlength=n_rows)
    sums = np.einsum("ij,ij->j", X, degrees[:, None] * X - 2 * (links @ X))
    # Rounding clears what the subtraction leaves of a true 0, or of a tie.
    return (sums / max(n_pairs, 1)).round(12).clip(0)
