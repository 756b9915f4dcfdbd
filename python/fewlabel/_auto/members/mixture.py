"""A Gaussian for each class, fitted by EM to the labelled and the blank rows together."""

import numpy as np

from fewlabel import _core
from fewlabel._auto.members.base import Member
from fewlabel._auto.members.expansion import Expansion, LinearBasis
from fewlabel._auto.space.axis_weights import denoising
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._roughset.mixture import BLANK_WEIGHT, SOFTENING, STEPS

_TRUST_IN_LABELLED_SHARES = 0.7
_MOST_ROWS = 20_000
_SHARE_WRONG, _FIRM_CLASS = 0.03, 4


class Mixture(Member):
    """Each fold starts afresh, so a hidden label cannot return through the rows it pulled over."""

    reads_shares = False

    def __init__(self, space: Space, view: str, sphere: float = 0.5, steps: int = STEPS):
        """``sphere`` is how far the classes' shared covariance is moved towards one."""
        super().__init__(space)
        self._sphere, self._steps = sphere, steps
        self._view, self._points = view, space.rows.coordinates[view]
        self._basis = LinearBasis(denoising(self._points[space.landmarks]))
        self._axes = np.flatnonzero(self._basis.factors)
        self._spread_out = np.sort(space.order[:: len(self._points) // _MOST_ROWS + 1])

    def fit(self, rows: Ints, shares: Floats) -> Expansion:
        others = np.setdiff1d(self._spread_out, rows, assume_unique=True)
        X = self._points[np.r_[rows, others]].take(self._axes, axis=1)
        X *= self._basis.factors[self._axes]
        weights = np.zeros((len(self._basis.factors) + 1, shares.shape[1]))
        candidates = self.data.labels.candidates[rows]
        weights[np.r_[self._axes, -1]] = fit_mixture(X, candidates, self._sphere, self._steps) / 2
        return Expansion(self._view, self._basis, weights, gives_shares=True)


def fit_mixture(X: Floats, candidates: Flags, sphere: float, steps: int) -> Floats:
    """Return the slopes and intercepts of the logits. The labelled rows lead X."""
    n_labelled, n_classes = candidates.shape
    weight = min(1, BLANK_WEIGHT * n_labelled / max(len(X) - n_labelled, 1))
    sizes, log_odds = candidates.sum(axis=1), np.where(candidates, 0, -np.inf)
    # A label may be wrong, and give way to its cluster, if its class has enough others to hold it.
    may_yield = (sizes == 1) & (candidates @ candidates.sum(axis=0) >= _FIRM_CLASS)
    log_odds[may_yield] = np.maximum(log_odds[may_yield], np.log(_SHARE_WRONG / (n_classes - 1)))
    options = steps, weight, sphere, SOFTENING, _TRUST_IN_LABELLED_SHARES
    return _core.fit_mixture(X, candidates / sizes[:, None], log_odds, *options)
