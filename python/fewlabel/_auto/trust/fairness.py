"""Whether the labels are a fair test for the blank rows."""

import numpy as np
from scipy.stats import rankdata

from fewlabel._auto.stack.stacking import StackFit
from fewlabel._auto.trust.error_model import FEWEST_BLANK_ROWS
from fewlabel._auto.trust.traits import margins_of
from fewlabel._base.types import Flags, Floats, Ints

_AXES = 10
_MARGIN_OF_PRIORS = 0.2
_FEWEST_ROWS, _MOST_ROWS = 10, 2000
_BEYOND_CHANCE = 4.0  # In standard errors.
_LEAST_SHIFT = 0.2  # In the mean rank, from 0 to 1.


def find_bias(fit: StackFit, scores: Floats, asked: Flags, has_priors: bool) -> str:
    """Say how the labelled rows differ from the ``asked`` ones, if they clearly do."""
    data, groups = fit.data, fit.data.labels.groups
    if data.blank.all():
        return ""
    if groups is not None and data.tested_groups is None and np.ptp(groups) > 0:
        return "all come from one subject"
    if not (is_fair := data.is_fair_test).any():
        return "were all chosen with an earlier result in view"
    blank = np.flatnonzero(asked)[:: asked.sum() // _MOST_ROWS + 1]
    # With known priors, the user has said that the labels are another mix.
    if min(len(blank), is_fair.sum()) < _FEWEST_ROWS or has_priors:
        return ""
    rows, scores = np.r_[data.tested[is_fair], blank], np.r_[fit.nested[is_fair], scores[blank]]
    axes = data.space.rows.coordinates["standard"][rows, :-1][:, :_AXES]
    is_labelled = np.arange(len(rows)) < is_fair.sum()
    # Predicted classes for all, or the labelled rows' errors would set them apart.
    shifts, size = _rank_shifts(np.c_[margins_of(scores), axes], is_labelled, scores.argmax(axis=1))
    error = 1 / np.sqrt(12 * size * data.test_worth(fit.shares)[is_fair].mean() + 1e-9)
    is_clear = np.abs(shifts) > max(_BEYOND_CHANCE * error, _LEAST_SHIFT)
    if is_clear[0]:  # Harder rows, such as suggested ones, cannot make the estimate too hopeful.
        return "are clearer cases than the blank ones" if shifts[0] > 0 else ""
    return "differ from the blank rows of their own classes" if is_clear.any() else ""


def shortfall_of_priors(
    fit: StackFit, scores: Floats, blank: Flags, priors: Floats | None
) -> float | None:
    """Return the share that looks like the commonest class, if ``priors`` give it clearly more."""
    if priors is None or blank.sum() < FEWEST_BLANK_ROWS:
        return None
    candidates = fit.data.labels.candidates[fit.data.tested]
    hits = candidates[np.arange(len(candidates)), fit.nested.argmax(axis=1)]
    n_suspects = int(np.sum(fit.data.labels.blank & ~blank))
    hits = np.r_[hits, np.zeros(n_suspects)]
    hit_rate = hits.mean() - hits.std() / np.sqrt(len(hits))
    found = float(np.mean(scores[blank].argmax(axis=1) == priors.argmax()))
    return found if found < hit_rate * priors.max() - _MARGIN_OF_PRIORS else None


def _rank_shifts(values: Floats, is_labelled: Flags, classes: Ints) -> tuple[Floats, float]:
    """Return how much higher the labelled rows rank within their classes, and from how many."""
    shifts, size = np.zeros(values.shape[1]), 1e-9
    for code in np.unique(classes):
        ours = is_labelled[classes == code]
        shifts += (ours - ours.mean()) @ rankdata(values[classes == code], axis=0) / (len(ours) + 1)
        size += len(ours) * ours.var()
    return shifts / size, size
