"""Whether the labelled rows differ from the blank rows of their own classes."""

import numpy as np
from scipy.stats import rankdata

from fewlabel._auto.calibration import margins_of
from fewlabel._auto.stacking import StackFit
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Flags

_AXES = 10
_FEWEST_ROWS = 10
_BEYOND_CHANCE = 4.0  # In standard errors.
_LEAST_SHIFT = 0.2  # In the mean rank, from 0 to 1.


def find_bias(data: TrainingSet, fit: StackFit, asked: Flags) -> str:
    """Say how they differ from the ``asked`` rows, if they clearly do.

    It compares ranks within each class: of the margin, and of the place on each main axis.
    """
    blank, groups = np.flatnonzero(asked), data.labels.groups
    if groups is not None and data.tested_groups is None and np.ptp(groups) > 0:
        return "all come from one subject"
    is_fair = data.is_fair_test
    if not (n_fair := is_fair.sum()):
        return "were all chosen with an earlier result in view"
    rows = np.r_[data.tested[is_fair], blank[:: len(blank) // 2000 + 1]]
    logits = np.r_[fit.nested[is_fair], fit.logits[rows[n_fair:]] - fit.stack.offsets]
    # With known priors, the user has said that the labels are another mix.
    if min(len(blank), n_fair) < _FEWEST_ROWS or fit.temperature:
        return ""
    # Predicted classes for all, or the labelled rows' errors would set them apart.
    classes, margins = logits.argmax(axis=1), margins_of(logits)
    values = np.c_[margins, data.rows.coordinates["standard"][rows, :-1][:, :_AXES]]
    is_labelled = np.arange(len(rows)) < n_fair
    shift, weight = np.zeros(values.shape[1]), 1e-9
    for code in np.unique(classes):
        ours = is_labelled[classes == code]
        shift += (ours - ours.mean()) @ rankdata(values[classes == code], axis=0) / (len(ours) + 1)
        weight += len(ours) * ours.var()
    worth = data.test_worth(fit.shares)[is_fair].mean()
    is_clear = np.abs(shift) * np.sqrt(12 * worth / weight) > _BEYOND_CHANCE
    is_clear &= np.abs(shift) / weight > _LEAST_SHIFT
    if is_clear[0]:  # Harder rows, such as suggested ones, cannot make the estimate too hopeful.
        return "are clearer cases than the blank ones" if shift[0] > 0 else ""
    return "differ from the blank rows of their own classes" if is_clear.any() else ""
