"""The accuracy that out-of-fold labels and the model's confidence suggest, and the temperature.

What is unknown is the factor on the logits that makes their confidence true. Each factor implies
some hits among the tests, and an accuracy for the rows in question. So the tests may be harder or
easier than those rows, as suggested rows are, as long as the model sees that they are.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, expit, logit, softmax

from fewlabel._base.types import Flags, Floats

# Before the tests, the factor's log lies either near 0, or so low that the logits say nothing.
# ``bench/tune_auto.py`` fits the constants.
CONSTANTS = {
    "centre": -0.19,
    "centre by crowding": -0.3,
    "log width": -0.9,
    "log width by classes": -0.66,
    "log odds of chance": -1.3,
    "log odds by confidence": -0.9,
    "log odds by crowding": 2.5,
    "worth of a test": 0.4,  # Tests share their training rows, so they are not independent.
    "loss of a label": -0.63,  # A test lacks one of its class's few labels.
}
_CHANCE = -2.5, 1.3  # The centre and width.
_VAGUE_WIDTH = 1.0
_MISFIT = 0.002  # Variance that more rows do not remove, in that of one row.
_BEST_HIT_RATE = 0.995  # Some labels are wrong.
_MEASURED, _LOG_FACTORS = np.linspace(-4, 3, 18), np.linspace(-4, 3, 281)
_MOST_ROWS = 3000
# A hit among several candidates may be a hit on a wrong one, and no number of such rows can tell.
_MOST_AMBIGUOUS_TESTS = 30
_DOUBT_OF_RESOLUTION = 1 / 3


@dataclass(frozen=True)
class Evidence:
    accuracies: Floats  # The mean confidence of the rows in question, at each factor.
    hit_rates: Floats  # The same for the tests.
    tests: float
    hits: float
    n_classes: int
    labels_of_a_class: float
    crowding: float  # 0 if the classes are predicted equally often; more if one takes most rows.
    is_familiar: bool  # The logits are the default stack's, to which the constants are fitted.

    def belief(self, constants: dict[str, float] = CONSTANTS) -> Floats:
        """Return the posterior chance of each of ``accuracies``."""
        at = _LOG_FACTORS + constants["loss of a label"] / self.labels_of_a_class
        rates = _BEST_HIT_RATE * np.interp(at, _LOG_FACTORS, self.hit_rates)
        fit = self.hits * np.log(rates) + (self.tests - self.hits) * np.log1p(-rates)
        return softmax(np.log(self._prior(constants) + 1e-12) + constants["worth of a test"] * fit)

    def _prior(self, constants: dict[str, float]) -> Floats:
        centre = constants["centre"] + constants["centre by crowding"] * self.crowding
        by_classes = constants["log width by classes"] * np.log(self.n_classes / 4)
        width = np.exp(constants["log width"] + by_classes)
        confidence = np.interp(0, _LOG_FACTORS, self.accuracies)
        sureness = logit(0.01 + 0.98 * confidence) - 1
        if not self.is_familiar:
            halfway = (self.accuracies[0] + self.accuracies[-1]) / 2
            centre = np.interp(halfway, self.accuracies, _LOG_FACTORS) + _VAGUE_WIDTH / 2
            width, sureness = _VAGUE_WIDTH, 0
        chance = expit(
            constants["log odds of chance"]
            + constants["log odds by confidence"] * sureness
            + constants["log odds by crowding"] * self.crowding
        )
        return (1 - chance) * _bell(centre, width) + chance * _bell(*_CHANCE)

    def accuracy(self) -> float:
        return float(self.belief() @ self.accuracies)

    def interval(self, n_rows: float = np.inf) -> tuple[float, float]:
        """Return where the share of right labels among so many rows lies, nine times in ten."""
        belief, shares = self.belief(), np.linspace(0, 1, 401)
        likely = belief > 1e-4
        means, size = self.accuracies[likely].clip(max=_BEST_HIT_RATE), rows_worth(n_rows)
        below = betainc(size * means, size * (1 - means), shares[:, None]) @ belief[likely]
        ends = np.interp([0.05, 0.95], below / below[-1], shares)
        low, high = np.round(ends * n_rows) / n_rows if np.isfinite(n_rows) else ends
        return min(float(low), self.accuracy()), max(float(high), self.accuracy())


def rows_worth(n_rows: float) -> float:
    """Return the strength of the beta distribution of a share among so many rows."""
    return max(1 / (1 / n_rows + _MISFIT) - 1, 0.05)


def _bell(centre: float, width: float) -> Floats:
    return softmax(-(((_LOG_FACTORS - centre) / width) ** 2) / 2)


def gather_evidence(
    asked: Floats, tested: Floats, candidates: Flags, shares: Floats, worth: Floats, familiar: bool
) -> Evidence:
    """Take the logits of the rows in question, and those of the labelled rows, left out."""
    n_classes, sizes = shares.shape[1], candidates.sum(axis=1)
    asked = asked[:: len(asked) // _MOST_ROWS + 1]
    if not familiar:  # Their scale may be anything.
        asked, tested = (logits / (asked.std(axis=1).mean() + 1e-9) for logits in (asked, tested))
    predicted = np.bincount(asked.argmax(axis=1)) / len(asked)
    worth = worth * np.where(sizes > 1, min(_MOST_AMBIGUOUS_TESTS / max(sum(sizes > 1), 1), 1), 1)
    credits = shares + _DOUBT_OF_RESOLUTION * (candidates / sizes[:, None] - shares)
    return Evidence(
        accuracies=_confidences(asked, np.ones(len(asked))),
        hit_rates=_confidences(tested, worth + 1e-9),
        tests=float(worth.sum()),
        hits=float(worth @ hit_shares(tested, credits)),
        n_classes=n_classes,
        labels_of_a_class=max(float(worth.sum()) / n_classes, 1),
        crowding=float(np.log(n_classes * predicted @ predicted)),
        is_familiar=familiar,
    )


def _confidences(logits: Floats, weights: Floats) -> Floats:
    # By class and row, since NumPy is slow to reduce along a short last axis.
    gaps = np.ascontiguousarray((logits - logits.max(axis=1, keepdims=True)).T)
    sums = np.array([np.exp(factor * gaps).sum(axis=0) for factor in np.exp(_MEASURED)])
    means = np.minimum(1 / sums @ weights / weights.sum(), 1 - 1e-9)
    return expit(np.interp(_LOG_FACTORS, _MEASURED, logit(means)))


def hit_shares(logits: Floats, targets: Floats) -> Floats:
    """Return the share of the predicted class in each row of ``targets``."""
    return targets[np.arange(len(targets)), logits[: len(targets)].argmax(axis=1)]


def fit_temperature(logits: Floats, accuracy: float) -> float:
    """Return the divisor of the logits at which their mean confidence is ``accuracy``."""

    def excess(exponent: float) -> float:
        return float(softmax(logits / np.exp(exponent), axis=1).max(axis=1).mean()) - accuracy

    least, most = -5.0, 5.0
    if excess(least) <= 0 or excess(most) >= 0:
        return float(np.exp(least if excess(least) <= 0 else most))
    return float(np.exp(brentq(excess, least, most, xtol=1e-6)))
