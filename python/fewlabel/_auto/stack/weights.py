"""How much each member counts. ``bench/tune_auto.py`` fits the constants."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fewlabel import _core
from fewlabel._auto.members.base import centred
from fewlabel._base.types import Flags, Floats

# A member's log odds before any label is seen: on a narrow table, on a wide one, and what it gains
# with the log of the number of classes. Any other member has zeros.
PRIORS = {
    "mixture of ranks": (0.64, -0.66, -0.11),
    "mixture of variable columns": (-0.85, -0.35, -0.17),
    "mixture of correlated ranks": (0.5, -0.8, 0.2),
    "main axes": (-0.46, 0.98, -0.11),
    "Gaussian kernel of ranks": (0.97, -0.07, 0.03),
    "Gaussian kernel": (-0.35, -0.59, -0.06),
    "graph of distances": (0.42, 0.16, 0.37),
    "graph of angles": (-0.51, -0.15, -0.11),
    "graph of directions": (0.39, 1.11, 0.07),
    "trees": (0.92, 0.0, 0.04),
    "centred logistic regression": (-0.28, 0.31, 0.0),
    "logistic regression": (-0.9, -1.21, 0.07),
}
# The same for a member that reads hints, at one test for each class, and what it loses with the log
# of their number.
HINTED = {"hints": 0.3, "hinted mixture of ranks": 1.5, "hinted mixture of variable columns": 1.5}
_FADING = 0.7
# The logs of the trust in errors at 20 labels and of the weights' sum at 4 classes, each with the
# exponent of that count.
GROWTH = (0.29, 1.21, 1.69, 0.47)
_TRUST_IN_RULE, LABELS_IN_TUNING = 60.0, 100  # With more labels the rule is trusted less.


@dataclass(frozen=True)
class Rule:
    names: list[str]
    is_wide: bool

    def weights(self, log_errors: Floats, n_labels: float, n_classes: int) -> Floats:
        narrow, wide, by_classes = np.transpose(
            [PRIORS.get(name, (0, 0, 0)) for name in self.names]
        )
        odds = (wide if self.is_wide else narrow) + by_classes * np.log(n_classes / 4)
        faded = _FADING * np.log((n_labels + 0.1 * n_classes) / n_classes)
        odds += [HINTED[name] - faded if name in HINTED else 0 for name in self.names]
        trust = np.exp(GROWTH[0]) * (min(n_labels, LABELS_IN_TUNING) / 20) ** GROWTH[1]
        return np.exp(GROWTH[2]) * (n_classes / 4) ** GROWTH[3] * softmax(odds - trust * log_errors)


def log_errors(out_of_fold: Floats, shares: Floats) -> Floats:
    """Return the log of the variance that each member leaves unexplained, whatever its scale."""
    targets = centred(shares)
    sizes = np.einsum("mic,mic->m", out_of_fold, out_of_fold) * np.sum(targets**2)
    correlations = np.tensordot(out_of_fold, targets, 2) / np.sqrt(sizes + 1e-300)
    return np.log(1.01 - correlations * np.abs(correlations))


def stack_weights(
    rule: Rule, out_of_fold: Floats, candidates: Flags, shares: Floats, worth: Floats
) -> Floats:
    """Move the rule's weights towards those that fit the labels best, as far as labels warrant.

    ``out_of_fold`` holds centred scores by member, tested row and class.
    """
    tests, n_tests = worth > 0, float(worth.sum())
    if not tests.all():
        out_of_fold, candidates = out_of_fold.compress(tests, axis=1), candidates[tests]
    weights = rule.weights(log_errors(out_of_fold, shares[tests]), n_tests, shares.shape[1])
    total, trust = weights.sum(), _TRUST_IN_RULE / max(n_tests / LABELS_IN_TUNING, 1)
    trust *= len(candidates) / max(n_tests, 1)  # The loss counts each of a subject's rows.
    if not tests.any():
        return weights
    scores = out_of_fold.reshape(len(weights), -1)
    best = _core.fit_stack_weights(scores, candidates, weights, trust / total**2)
    return best if best.any() else weights
