"""90% intervals for figures from cross-validation, in which several rows may share a subject."""

import numpy as np
from scipy.stats import norm, rankdata

from fewlabel._base.types import Flags, Floats, Ints

# The folds learn from each other's rows, so their errors go together. The variance of a share is
# then up to twice that of independent trials, where the markers are chosen among noise.
DEPENDENCE = 1.5
_Z = float(norm.ppf(0.95) * np.sqrt(DEPENDENCE))
_GRID = np.linspace(0, 1, 2001)

Figure = tuple[float, float, float]  # With the low and the high end of its interval.
UNKNOWN: Figure = np.nan, 0.0, 1.0


def n_effective(subjects: Ints) -> float:
    """Count as if a subject's rows were all right or all wrong together."""
    sizes = np.unique(subjects, return_counts=True)[1]
    return float(sizes.sum() ** 2 / np.sum(sizes**2))


def share(is_right: Flags, subjects: Ints) -> Figure:
    """With Wilson's interval."""
    if len(is_right) == 0:
        return UNKNOWN
    return _inverted(float(is_right.mean()), _GRID * (1 - _GRID) / n_effective(subjects))


def auc(scores: Floats, is_member: Flags, subjects: Ints) -> Figure:
    """After Newcombe, "Confidence Intervals for an Effect Size Measure Based on the Mann-Whitney
    Statistic". Unlike DeLong's interval, it does not shrink to a point if no pair is wrong.
    """
    if is_member.all() or not is_member.any():
        return UNKNOWN
    area = (rankdata(scores)[is_member].mean() - (is_member.sum() + 1) / 2) / np.sum(~is_member)
    m, n = n_effective(subjects[is_member]), n_effective(subjects[~is_member])
    pairs = 1 + ((m + n) / 2 - 1) * ((1 - _GRID) / (2 - _GRID) + _GRID / (1 + _GRID))
    return _inverted(float(area), _GRID * (1 - _GRID) * pairs / (m * n))


def gain(is_right: Flags, was_right: Flags, subjects: Ints) -> Figure:
    """After Agresti and Min, who add half a case to each of the four outcomes of a pair."""
    n = n_effective(subjects)
    wins, losses = (
        (n * np.mean(one & ~other) + 0.5) / (n + 2)
        for one, other in ((is_right, was_right), (was_right, is_right))
    )
    margin = _Z * np.sqrt((wins + losses - (wins - losses) ** 2) / (n + 2))
    found = float(is_right.mean() - was_right.mean())
    return (
        found,
        max(min(wins - losses - margin, found), -1),
        min(max(wins - losses + margin, found), 1),
    )


def _inverted(found: float, variances: Floats) -> Figure:
    plausible = np.r_[_GRID[(found - _GRID) ** 2 <= _Z**2 * variances], found]
    return found, float(plausible.min()), float(plausible.max())
