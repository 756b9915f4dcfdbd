"""90% intervals for figures from cross-validation, in which several rows may share a subject."""

import numpy as np
from scipy.stats import norm
from sklearn.metrics import roc_auc_score

from fewlabel._base.types import Flags, Floats, Ints

# The folds learn from each other's rows, so their errors go together. The variance of a share is
# then up to twice that of independent trials, where the markers are chosen among noise.
DEPENDENCE = 1.5
_Z = float(norm.ppf(0.95) * np.sqrt(DEPENDENCE))
_GRID = np.linspace(0, 1, 2001)

Figure = tuple[float, float, float]  # With the low and the high end of its interval.
UNKNOWN: Figure = np.nan, 0.0, 1.0


def weights_of(subjects: Ints) -> Floats:
    """Each subject counts once, however many rows it has. So the weights add up to their number."""
    _, places, sizes = np.unique(subjects, False, True, True)
    return 1 / sizes[places]


def share(is_right: Flags, subjects: Ints) -> Figure:
    """With Wilson's interval."""
    if len(is_right) == 0:
        return UNKNOWN
    weights = weights_of(subjects)
    found = float(np.average(is_right, weights=weights))
    return _inverted(found, _GRID * (1 - _GRID) / weights.sum())


def weights_by_side(is_member: Flags, subjects: Ints) -> Floats:
    return weights_of(2 * subjects + is_member)


def auc(scores: Floats, is_member: Flags, subjects: Ints) -> Figure:
    """With Newcombe's interval, which unlike DeLong's is no point even if no pair is wrong."""
    if is_member.all() or not is_member.any():
        return UNKNOWN
    weights = weights_by_side(is_member, subjects)
    area = float(roc_auc_score(is_member, scores, sample_weight=weights))
    m, n = weights[is_member].sum(), weights[~is_member].sum()
    pairs = 1 + ((m + n) / 2 - 1) * ((1 - _GRID) / (2 - _GRID) + _GRID / (1 + _GRID))
    return _inverted(area, _GRID * (1 - _GRID) * pairs / (m * n))


def gain(is_right: Flags, was_right: Flags, subjects: Ints) -> Figure:
    """With Agresti and Min's interval, which adds half a case to each outcome of a pair."""
    weights = weights_of(subjects)
    n, wins, losses = (
        weights.sum(),
        weights @ (is_right > was_right),
        weights @ (is_right < was_right),
    )
    middle = (wins - losses) / (n + 2)
    margin = _Z * np.sqrt(((wins + losses + 1) / (n + 2) - middle**2) / (n + 2))
    found = float((wins - losses) / n)
    return found, max(min(middle - margin, found), -1), min(max(middle + margin, found), 1)


def _inverted(found: float, variances: Floats) -> Figure:
    plausible = np.r_[_GRID[(found - _GRID) ** 2 <= _Z**2 * variances], found]
    return found, float(plausible.min()), float(plausible.max())
