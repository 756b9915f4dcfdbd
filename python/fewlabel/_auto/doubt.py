"""The chance that each given label is wrong, and a fit without the labels that probably are.

A small, unknown share of the labels is supposed to name another class at random. That share and the
temperature are learned together from the out-of-fold logits. See Northcutt, Jiang and Chuang,
"Confident Learning: Estimating Uncertainty in Dataset Labels".
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.special import softmax

from fewlabel._auto.members.base import Member
from fewlabel._auto.stacking import StackFit, fit_stack
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Floats

DOUBTFUL = 0.5
_SUSPECT = 0.25  # Wrong labels hide each other, so the second fit leaves out more.
_SHARES_WRONG = np.array([0.005, 0.015, 0.03, 0.06, 0.1, 0.15, 0.22])
_USUAL_SHARE = 0.1
_LOG_FACTORS = np.linspace(-3, 1.5, 16)
_LOG_PRIOR = np.logaddexp(
    -(((_LOG_FACTORS - 0.3) / 0.4) ** 2) / 2, -2 - ((_LOG_FACTORS + 2.5) / 1.3) ** 2 / 2
)


def fit_doubting(
    data: TrainingSet, members: dict[str, Member], step: Callable[[], object] = lambda: None
) -> tuple[StackFit, Floats]:
    """Return the fit, and the doubt of each row's label. A lone member keeps all its labels."""
    fit = fit_stack(data, members, step)
    doubt = label_doubt(data, fit)
    is_suspect = (doubt > _SUSPECT) & data.labels.exact
    codes = data.labels.exact_codes
    n_left = np.bincount(codes[data.labels.exact & ~is_suspect], minlength=len(data.labels.classes))
    is_suspect &= n_left[codes] > 0
    if len(members) == 1 or not is_suspect.any():
        return fit, doubt
    cleaned = data.without_labels(is_suspect)
    refit = fit_stack(cleaned, {name: one.relabelled(cleaned) for name, one in members.items()})
    # The suspects stay among the tests, or hiding the hardest labels would flatter the estimate.
    is_kept, nested, shares = ~is_suspect[data.labelled], refit.logits[data.tested], fit.shares
    nested[is_kept[: data.n_tested]], shares[is_kept] = refit.nested, refit.shares
    refit = replace(refit, nested=nested, shares=shares)
    doubt, suspects = label_doubt(data, refit), data.labelled[~is_kept]
    others = softmax(np.where(shares[~is_kept] > 0, -np.inf, refit.logits[suspects]), axis=1)
    shares[~is_kept] += doubt[suspects, None] * (others - shares[~is_kept])
    return refit, doubt


def label_doubt(data: TrainingSet, fit: StackFit) -> Floats:
    """Labels beyond the tested ones were seen in the fit, so their doubt comes out too low."""
    logits, candidates = fit.logits[data.labelled], data.labels.candidates[data.labelled]
    logits[: data.n_tested], sizes = fit.nested, candidates.sum(axis=1)
    held = np.array(
        [(softmax(np.exp(at) * logits, axis=1) * candidates).sum(axis=1) for at in _LOG_FACTORS]
    )
    share = _SHARES_WRONG[:, None, None]
    if_wrong = share * (1 - held).clip(0) / (candidates.shape[1] - sizes)
    either = if_wrong + (1 - share) * held / sizes
    worth = data.test_worth(fit.shares)
    fits = np.log(either[..., : data.n_tested]) @ worth
    belief = softmax(fits + _LOG_PRIOR - share[:, 0] / _USUAL_SHARE)
    found, doubt = np.tensordot(belief, if_wrong / either, 2), np.zeros(len(fit.logits))
    found[: data.n_tested][worth == 0] = belief.sum(axis=1) @ _SHARES_WRONG
    doubt[data.labelled] = found
    return doubt
