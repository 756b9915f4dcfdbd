"""The accuracy that out-of-fold labels and the model's confidence suggest, and the temperature.

What is unknown is the factor on the logits that makes their confidence true. Each factor implies
some hits among the tests, and an accuracy for the rows in question. So the tests may be harder or
easier than those rows, as suggested rows are, as long as the model sees that they are.
"""

from bisect import bisect
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.special import betainc, expit, logit, softmax

from fewlabel import _core
from fewlabel._base.types import Flags, Floats

# Before the tests, the factor's log lies in one of two bells: near 0, or so low that the logits say
# nothing. Each trait of a fit moves the first bell's centre, its log width, and the log odds of the
# second. ``bench/tune_auto.py`` fits these constants.
EFFECTS = {
    "always": (-0.14, -0.73, -0.52),
    "wide table": (0.13, 0.07, -0.31),
    "classes": (0.04, -0.1, 0.24),
    "tests": (0.0, -0.28, 0.24),
    "confidence": (-0.35, 0.22, -0.24),
    "crowding": (-0.48, -0.04, 0.71),  # More rows get one class than its labels suggest.
    "borderline rows": (-0.36, -0.25, -0.04),
}
WORTH_OF_A_TEST = 0.57  # Tests share their training rows, so they are not independent.
_CHANCE = -2.5, 1.0  # The second bell's centre and width.
_MOST_TESTS_IN_TUNING = 200
_VAGUE_WIDTH = 1.0
_MISFIT = 0.002  # Variance that more rows do not remove, in that of one row.
_BEST_HIT_RATE = 0.995  # Some labels are wrong.
_MEASURED, _LOG_FACTORS = np.linspace(-4, 3, 18), np.linspace(-4, 3, 281)
_CLEARLY_HARDER, _LEAST_HARDER = 2.5, 0.15  # In standard errors, and in the mean rank.
_MOST_ROWS, _MOST_FOR_TEMPERATURE = 3000, 30_000
# A hit among several candidates may be a hit on a wrong one, and no number of such rows can tell.
_MOST_AMBIGUOUS_TESTS = 30
_DOUBT_OF_RESOLUTION = 1 / 3


@dataclass(frozen=True)
class Evidence:
    accuracies: Floats  # The mean confidence of the rows in question, at each factor.
    hit_rates: Floats  # The same for the tests.
    tests: float
    hits: float
    traits: Floats | None  # Those of EFFECTS, if the logits are the default stack's.

    def belief(self, effects: Any = None, worth: float | None = None) -> Floats:
        """Return the posterior chance of each of ``accuracies``. The arguments are for tuning."""
        if self.traits is None:
            halfway = (self.accuracies[0] + self.accuracies[-1]) / 2
            centre = np.interp(halfway, self.accuracies, _LOG_FACTORS) + _VAGUE_WIDTH / 2
            log_width, odds = np.log(_VAGUE_WIDTH), -1.0
        else:
            effects = list(EFFECTS.values()) if effects is None else effects
            centre, log_width, odds = self.traits @ np.array(effects)
        prior = _bell(centre, np.exp(log_width)) + np.exp(odds) * _bell(*_CHANCE)
        rates = _BEST_HIT_RATE * self.hit_rates
        fit = self.hits * np.log(rates) + (self.tests - self.hits) * np.log1p(-rates)
        return softmax(np.log(prior + 1e-12) + (worth or WORTH_OF_A_TEST) * fit)

    def accuracy(self) -> float:
        return float(self.belief() @ self.accuracies)

    def interval(self, n_rows: float = np.inf) -> tuple[float, float]:
        """Return where the share of right labels among so many rows lies, nine times in ten."""
        belief, shares = self.belief(), np.linspace(0, 1, 401)
        likely = belief > 1e-4
        means, size = self.accuracies[likely].clip(max=_BEST_HIT_RATE), rows_worth(n_rows)

        @cache
        def below(at: int) -> float:
            chances = betainc(size * means, size * (1 - means), shares[at])
            return float(np.average(chances, weights=belief[likely]))

        def quantile(level: float) -> float:
            at = bisect(range(len(shares)), level, key=below)
            return float(np.interp(level, [below(at - 1), below(at)], shares[at - 1 : at + 1]))

        ends = np.array([quantile(0.05), quantile(0.95)])
        low, high = np.round(ends * n_rows) / n_rows if np.isfinite(n_rows) else ends
        return min(float(low), self.accuracy()), max(float(high), self.accuracy())


def rows_worth(n_rows: float) -> float:
    """Return the strength of the beta distribution of a share among so many rows."""
    return max(1 / (1 / n_rows + _MISFIT) - 1, 0.05)


def _bell(centre: float, width: float) -> Floats:
    return softmax(-(((_LOG_FACTORS - centre) / width) ** 2) / 2)


def gather_evidence(
    asked: Floats,
    tested: Floats,
    candidates: Flags,
    shares: Floats,
    worth: Floats,
    is_wide: bool | None,
) -> Evidence:
    """Take the logits of the rows in question, and those of the labelled rows, left out.

    ``is_wide`` is None for logits of other members than the default's, whose scale is unknown.
    """
    sizes, asked = candidates.sum(axis=1), asked[:: len(asked) // _MOST_ROWS + 1]
    if is_wide is None:
        asked, tested = (logits / (asked.std(axis=1).mean() + 1e-9) for logits in (asked, tested))
    worth = worth * np.where(sizes > 1, min(_MOST_AMBIGUOUS_TESTS / max(sum(sizes > 1), 1), 1), 1)
    credits = shares + _DOUBT_OF_RESOLUTION * (candidates / sizes[:, None] - shares)
    n_tests, labelled = float(worth.sum()), shares.sum(axis=0)
    # Once the hard rows are labelled, the rest look so sure that the prior would distrust them.
    typical = tested if are_harder(tested, asked, n_tests) else asked
    return Evidence(
        accuracies=_confidences(asked, np.ones(len(asked))),
        hit_rates=_confidences(tested, worth + 1e-9),
        tests=n_tests,
        hits=float(worth @ hit_shares(tested, credits)),
        traits=None if is_wide is None else traits_of(asked, typical, labelled, n_tests, is_wide),
    )


def margins_of(logits: Floats) -> Floats:
    return np.diff(np.sort(logits)[:, -2:])[:, 0]


def are_harder(tested: Floats, asked: Floats, n_tests: float) -> bool:
    """Whether the tests lie clearly nearer to the classes' borders, as suggested rows do."""
    mean_rank = np.searchsorted(np.sort(margins_of(asked)), margins_of(tested)).mean() / len(asked)
    error = np.sqrt((1 / max(n_tests, 1) + 1 / len(asked)) / 12)
    return bool(0.5 - mean_rank > max(_CLEARLY_HARDER * error, _LEAST_HARDER))


def traits_of(
    logits: Floats, typical: Floats, labelled: Floats, n_tests: float, is_wide: bool
) -> Floats:
    """Each is about 0 for a usual fit. ``labelled`` counts the labels of each class."""
    predicted = np.bincount(logits.argmax(axis=1), minlength=len(labelled)) / len(logits)
    margins = margins_of(logits)
    traits = {
        "always": 1,
        "wide table": is_wide - 0.5,
        "classes": np.log(min(len(labelled), 30) / 4),
        "tests": np.log(np.clip(n_tests, 2, _MOST_TESTS_IN_TUNING) / 20),
        "confidence": logit(0.02 + 0.96 * softmax(typical, axis=1).max(axis=1).mean()) - 1,
        "crowding": np.log(
            predicted @ predicted * (labelled + 1).sum() / (predicted @ (labelled + 1))
        ),
        "borderline rows": 5 * np.mean(margins < np.median(margins) / 4) - 0.5,
    }
    return np.array([traits[name] for name in EFFECTS], dtype=float)


def _gaps(logits: Floats) -> Floats:
    """By class and row, since NumPy is slow to reduce along a short last axis."""
    by_class = np.ascontiguousarray(logits.T)
    return by_class - by_class.max(axis=0)


def _confidences(logits: Floats, weights: Floats) -> Floats:
    gaps = _gaps(logits)
    sums = np.array([_core.exponentiate(factor * gaps).sum(axis=0) for factor in np.exp(_MEASURED)])
    means = np.minimum(1 / sums @ weights / weights.sum(), 1 - 1e-9)
    return expit(np.interp(_LOG_FACTORS, _MEASURED, logit(means)))


def hit_shares(logits: Floats, targets: Floats) -> Floats:
    """Return the share of the predicted class in each row of ``targets``."""
    return targets[np.arange(len(targets)), logits[: len(targets)].argmax(axis=1)]


def fit_temperature(logits: Floats, accuracy: float) -> float:
    """Return the divisor of the logits at which their mean confidence is ``accuracy``."""
    gaps = _gaps(logits[:: len(logits) // _MOST_FOR_TEMPERATURE + 1])

    def excess(exponent: float) -> float:
        return (
            float(np.mean(1 / _core.exponentiate(gaps / np.exp(exponent)).sum(axis=0))) - accuracy
        )

    least, most = -5.0, 5.0
    if excess(least) <= 0 or excess(most) >= 0:
        return float(np.exp(least if excess(least) <= 0 else most))
    return float(np.exp(brentq(excess, least, most, xtol=1e-6)))
