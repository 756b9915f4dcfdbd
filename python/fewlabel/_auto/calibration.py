"""The accuracy that out-of-fold labels and the model's confidence suggest, and the temperature."""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import betaln, expit, logit, softmax
from scipy.stats import betabinom

from fewlabel._auto.weights import informative
from fewlabel._base.types import Flags, Floats

# Before the labels are consulted, accuracy is a mixture of two beta distributions: one around a
# guess from the model's confidence, one around chance. ``bench/tune_auto.py`` fits the constants,
# but the guess is kept weaker than its fit, or intervals cover too seldom on other tables.
CONSTANTS = {
    "guess": -1.09,
    "guess by confidence": 1.04,
    "guess by classes": 0.2,
    "log strength of the guess": 2.3,
    "log strength of chance": 3.34,
    "log odds of chance": -0.06,
}
_STRENGTH_OF_A_VAGUE_GUESS = 2.5
_WORTH_OF_A_TEST = 0.5  # Left-out tests share their training rows, so they are not independent.
# A hit among several candidates may be a hit on a wrong one, and no number of such rows can tell.
_MOST_AMBIGUOUS_TESTS = 30
_DOUBT_OF_RESOLUTION = 1 / 3


@dataclass(frozen=True)
class Evidence:
    confidence: float  # Before calibration.
    chance: float
    n_classes: int
    tests: float
    hits: float
    is_familiar: bool = True  # The confidence is the default stack's, to which the guess is fitted.

    def belief(self, constants: dict[str, float] = CONSTANTS) -> tuple[Floats, Floats, Floats]:
        """Return the shares and the two shape parameters of the posterior's beta distributions."""
        skill = expit(
            constants["guess"]
            + constants["guess by confidence"] * logit(0.01 + 0.98 * self.confidence)
            + constants["guess by classes"] * np.log(self.n_classes)
        )
        means = self.chance + (1 - self.chance) * np.array([skill, 0])
        strengths = np.exp(
            [constants["log strength of the guess"], constants["log strength of chance"]]
        )
        strengths[0] = strengths[0] if self.is_familiar else _STRENGTH_OF_A_VAGUE_GUESS
        prior = strengths * means, strengths * (1 - means)
        right = prior[0] + _WORTH_OF_A_TEST * self.hits
        wrong = prior[1] + _WORTH_OF_A_TEST * (self.tests - self.hits)
        odds = betaln(right, wrong) - betaln(*prior) + [0, constants["log odds of chance"]]
        return softmax(odds), right, wrong

    def accuracy(self) -> float:
        shares, right, wrong = self.belief()
        return float(shares @ (right / (right + wrong)))

    def interval(self, n_rows: int) -> tuple[float, float]:
        shares, right, wrong = self.belief()
        counts = np.arange(n_rows + 1)[:, None]
        cumulative = np.cumsum(betabinom.pmf(counts, n_rows, right, wrong) @ shares)
        low, high = np.searchsorted(cumulative, [0.05, 0.95]) / n_rows
        return min(float(low), self.accuracy()), max(float(high), self.accuracy())


def gather_evidence(
    asked: Floats, tested: Floats, candidates: Flags, targets: Floats, weights: Floats | float = 1.0
) -> Evidence:
    """Take the logits of the rows in question, and those of the labelled rows, left out."""
    n_classes = targets.shape[1]
    predicted = np.bincount(asked.argmax(axis=1), minlength=n_classes) / len(asked)
    labelled = (targets.T * weights).sum(axis=1) + 1
    chance = predicted @ labelled / labelled.sum()
    sizes = candidates.sum(axis=1)
    worth = np.where(sizes > 1, min(_MOST_AMBIGUOUS_TESTS / max(np.sum(sizes > 1), 1), 1), 1)
    worth = worth * informative(targets) * weights * np.mean(weights) / np.mean(np.square(weights))
    credits = targets + _DOUBT_OF_RESOLUTION * (candidates / sizes[:, None] - targets)
    hits = worth @ hit_shares(tested, credits)
    return Evidence(confidence(asked), float(chance), n_classes, worth.sum(), hits)


def hit_shares(logits: Floats, targets: Floats) -> Floats:
    """Return the share of the predicted class in each row of ``targets``."""
    return targets[np.arange(len(targets)), logits[: len(targets)].argmax(axis=1)]


def confidence(logits: Floats) -> float:
    return float(softmax(logits, axis=1).max(axis=1).mean())


def fit_temperature(logits: Floats, accuracy: float) -> float:
    """Return the divisor of the logits at which their mean confidence is ``accuracy``."""

    def excess(exponent: float) -> float:
        return confidence(logits / np.exp(exponent)) - accuracy

    least, most = -2.0, 5.0
    if excess(least) <= 0 or excess(most) >= 0:
        return float(np.exp(least if excess(least) <= 0 else most))
    return float(np.exp(brentq(excess, least, most)))
