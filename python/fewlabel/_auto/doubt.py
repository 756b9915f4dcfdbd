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
from fewlabel._auto.members.logistic import BASELINE, SHARE_FOR_A_LOGIT
from fewlabel._auto.stacking import StackFit, each_member, fit_stack
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Flags, Floats

DOUBTFUL = 0.5
_HARMLESS = 0.005  # So small a share of the labels changes too little to be worth a second fit.
_SUSPECT, _UNLIKELY = 0.15, 0.15  # A suspect's least doubt, and the most chance of its own class.
# To be left out for good takes more. An odd label is often all that shows a part of its class.
_WRONG, _FEWEST_LEFT = 0.6, 4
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
    first = fit = fit_stack(data, members, step)
    if BASELINE not in members:
        # Another member's confidence may be anything, so logistic regression must agree.
        logits = fit.baseline / SHARE_FOR_A_LOGIT
        alone = replace(fit, logits=logits, nested=logits[data.tested])
        doubt = np.minimum(label_doubt(data, fit), label_doubt(data, alone))
    else:
        doubt = label_doubt(data, fit)
    suspects = _sparing(data, (doubt > _SUSPECT) & (_own_chance(data, fit) < _UNLIKELY), 1)
    if len(members) == 1 or suspects.sum() <= _HARMLESS * len(data.labelled):
        return fit, doubt
    # Wrong labels hide each other, so all are judged again without the suspects.
    fit = _without(suspects, data, members, first)
    doubt = label_doubt(data, fit)
    dropped = _sparing(data, doubt > _WRONG, _FEWEST_LEFT)
    if not np.array_equal(dropped, suspects):
        fit = _without(dropped, data, members, first)
    # They stay among the tests, or hiding the hardest labels would flatter the estimate.
    is_out = dropped[data.labelled]
    given = fit.shares[is_out]
    others = softmax(np.where(given > 0, -np.inf, fit.logits[data.labelled[is_out]]), axis=1)
    fit.shares[is_out] += (2 * doubt[data.labelled[is_out], None] - 1).clip(0) * (others - given)
    return fit, doubt


def _own_chance(data: TrainingSet, fit: StackFit) -> Floats:
    chances, rows = np.ones(len(fit.logits)), data.labelled
    chances[rows] = (softmax(fit.logits[rows], axis=1) * data.labels.candidates[rows]).sum(axis=1)
    return chances


def _sparing(data: TrainingSet, marked: Flags, n_left: int) -> Flags:
    """Keep the marks of exact labels whose class has so many others."""
    labels = data.labels
    counts = np.bincount(labels.exact_codes[labels.exact & ~marked], minlength=len(labels.classes))
    return marked & labels.exact & (counts[labels.exact_codes] >= n_left)


def _without(
    suspects: Flags, data: TrainingSet, members: dict[str, Member], first: StackFit
) -> StackFit:
    if not suspects.any():
        return first
    cleaned = data.without_labels(suspects)
    fit = fit_stack(cleaned, each_member(members, lambda _, one: one.relabelled(cleaned)))
    is_kept, nested, shares = ~suspects[data.labelled], fit.logits[data.tested], first.shares.copy()
    nested[is_kept[: data.n_tested]], shares[is_kept] = fit.nested, fit.shares
    places = np.argsort(cleaned.landmarks)[np.argsort(data.landmarks).argsort()]
    scores = [own[places] for own in fit.landmark_scores]
    return replace(fit, nested=nested, shares=shares, landmark_scores=scores)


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
