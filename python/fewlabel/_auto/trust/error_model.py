"""The one model of error. It sees scores, tests and support, and never X.

    P(row i is of class k) = (1 - unnamed[i]) * softmax(sharpness[i] * scores[i] + offsets)[k]

A row's sharpness is the fit's, times a factor from the row's own traits. The fit's sharpness is
unknown, and all rows share that doubt, so it is kept as draws from its posterior. A given label is
the row's class, except for an unknown share of the labels that are wrong at random.
``bench/tune_errors.py`` fits the constants.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy.special import expit, logit, softmax
from scipy.stats import norm

from fewlabel import _core
from fewlabel._auto.trust.support import NEGLIGIBLE, RowSupport
from fewlabel._auto.trust.traits import Traits, effect_of, margins_of, sureness
from fewlabel._base.types import Flags, Floats, Ints

# Before the tests, the log of the sharpness lies in one of two bells. The traits of the fit set the
# centre and the log width of the usual one. In the other, the scores say next to nothing.
CENTRE = {
    "always": -0.01,
    "wide table": 0.15,
    "ambiguous labels": 0.31,
    "labels of a class": 0.07,
    "confidence": -0.24,
    "pooled rows": -0.14,
    "borderline rows": -0.66,
}
LOG_WIDTH = {"always": -2.44, "tests": -0.66, "classes": -0.48}
LOG_ODDS_OF_NOTHING = {"always": -1.06}
LEAST_WIDTH, NOTHING = 0.3, (-2.5, 1.0)
# On the log of a row's sharpness.
ROW_EFFECTS = {
    "sureness": -0.05,
    "rival's nearness": -1.13,
    "rival's plain nearness": 0.5,
    "features kept": 1.0,
    "new batch": -0.08,
    "matches in a new batch": 0.62,
    "spread in a new batch": -1.45,
}
WORTH_OF_A_TEST = 0.62  # Tests share their training rows, so they are not independent.
LUCKY_HITS = 0.53  # The chance that a wrong class is among an ambiguous label's candidates.
MOST_TESTS = 100.0  # No number of tests is worth more, since the model itself is not exact.
WRONG_LABELS = {0.005: 0.6, 0.03: 0.22, 0.1: 0.13, 0.2: 0.05}  # Their share, and its prior chance.
SHARPER_TAIL = 1.35  # Far classes are less likely than the sharpness that fits the best one says.
SLIPS = 0.002  # Even the surest rows are wrong so often.

FEWEST_BLANK_ROWS = 20  # Fewer show too little of the table.
_GRID, _STEP = np.linspace(-5, 3, 81, retstep=True)
DRAWS, _NODES = 400, 8  # The second is for means over all rows.
_USUAL_SURENESS = 1.5
_TRUST_IN_BLANK_ROWS = 0.6  # At most. Where classes overlap, their estimate of shares runs away.
_STEPS_FOR_OFFSETS = 30


@dataclass(frozen=True)
class Tests:
    """Labelled rows, with the scores that they got without their labels."""

    scores: Floats
    candidates: Flags
    worth: Floats  # How many independent, fair tests each one is.
    traits: Traits

    @property
    def hits(self) -> Flags:
        return self.candidates[np.arange(len(self.scores)), self.scores.argmax(axis=1)]

    @property
    def plausibility(self) -> Floats:
        """How much likelier the label is than a random one, if the best class is not the row's.

        A true miss mostly names the runner-up, and a wrong label any class.
        """
        is_best = np.arange(self.scores.shape[1]) == self.scores.argmax(axis=1)[:, None]
        others = softmax(np.where(is_best, -np.inf, SHARPER_TAIL * self.scores), axis=1)
        held = (others * self.candidates).sum(axis=1) / self.candidates.sum(axis=1)
        return held * (self.scores.shape[1] - 1)


def traits_of_fit(
    scores: Floats, tests: Tests, n_subjects: float, gain: float, is_wide: bool
) -> Traits:
    """Take the scores of some blank rows, and what pooling a subject's rows multiplied them by.

    Each trait is about 0 for a usual fit.
    """
    margins, n_classes = margins_of(scores), scores.shape[1]
    return {
        "wide table": is_wide - 0.5,
        "pooled rows": np.log(gain),
        "ambiguous labels": np.mean(tests.candidates.sum(axis=1) > 1),
        "classes": np.log(min(n_classes, 30) / 4),
        "tests": np.log(np.clip(tests.worth.sum(), 2, 200) / 20),
        "labels of a class": np.log(np.clip(n_subjects / n_classes, 1, 30) / 5),
        "confidence": logit(0.02 + 0.96 * softmax(scores, axis=1).max(axis=1).mean()) - 1,
        # Where classes lie apart, few rows are near a border.
        "borderline rows": 5 * np.mean(margins < np.median(margins) / 4) - 0.5,
    }


@dataclass(frozen=True)
class ErrorModel:
    sharpness: Floats  # Evenly spaced quantiles of the posterior, which serve as its draws.
    wrong_labels: float  # Their expected share.
    offsets: Floats
    effects: dict[str, float]  # Of the rows' traits. A saved model keeps those of its release.
    alike: Ints  # By class. Those that no label tells apart share a number.

    @classmethod
    def fit(cls, tests: Tests, traits: Traits) -> Self:
        belief = softmax(np.log(_prior(traits)) + _log_likelihood(tests))
        by_sharpness, levels = belief.sum(axis=0), (np.arange(DRAWS) + 0.5) / DRAWS
        edges = np.r_[_GRID - _STEP / 2, _GRID[-1] + _STEP / 2]
        draws = np.interp(levels, np.r_[0, by_sharpness.cumsum()], edges)
        wrong_labels = float(belief.sum(axis=1) @ list(WRONG_LABELS))
        codes = np.arange(tests.scores.shape[1])
        return cls(np.exp(draws), wrong_labels, np.zeros(len(codes)), dict(ROW_EFFECTS), codes)

    def with_shares(
        self, scores: Floats, traits: Traits, tests: Tests, counts: Floats, priors: Floats | None
    ) -> tuple[Self, Floats]:
        """Fit the offsets to the blank rows, and also return the classes' shares of those.

        They move from the shares of the labels' ``counts`` to known ``priors``. Without those they
        follow Saerens, Latinne and Decaestecker, "Adjusting the Outputs of a Classifier to New a
        Priori Probabilities", the further the more the scores beat guessing.
        """
        labelled = (counts + 1) / (counts + 1).sum()
        # Scores leave any class some chance, however rare its labels. Taken for a sign that the
        # class is commoner in the blank rows, that chance would grow until it won them all.
        stray = softmax(self._logits(tests.scores, tests.traits), axis=1) * ~tests.candidates
        assumed = np.maximum(labelled, stray.sum(axis=0) / max(len(stray), 1))
        if len(scores) < FEWEST_BLANK_ROWS:
            if priors is None:
                return self, labelled
            return replace(self, offsets=np.log(priors / assumed)), priors
        logits = self._logits(scores, traits)
        guessing = labelled[scores.argmax(axis=1)].mean()
        accuracy = self.chances(scores, traits).max(axis=1).mean()
        trust = _TRUST_IN_BLANK_ROWS * (max(accuracy - guessing, 0) / (1 - guessing)) ** 2
        offsets = np.zeros(len(labelled))
        for _ in range(_STEPS_FOR_OFFSETS):
            found = softmax(logits + offsets, axis=1).mean(axis=0) + 1e-9
            if priors is None:
                offsets = np.log(1 + trust * (found / assumed - 1))
                # A class with no label has only the chance that sheer doubt leaves it.
                offsets[counts == 0] = offsets.min()
            else:
                offsets += np.log(priors / found)
        return replace(self, offsets=offsets), found / found.sum() if priors is None else priors

    def chances(self, scores: Floats, traits: Traits, log_odds: Floats | None = None) -> Floats:
        """Return each row's chance of each class, if it is of a named one.

        ``log_odds`` hold what a row's own label says, with minus infinity for a class ruled out.
        """
        nodes = np.quantile(self.sharpness, (np.arange(_NODES) + 0.5) / _NODES)
        scaled = _scaled(scores, traits, self.effects)
        return _core.mean_chances(nodes, scaled, self._offsets(log_odds))

    def draws(
        self, scores: Floats, support: RowSupport, codes: Ints, log_odds: Floats | None = None
    ) -> Floats:
        """Return for each draw and row the chance that the class in ``codes`` is right."""
        scaled = _scaled(scores, support.traits, self.effects)
        right = _core.draw_chances(self.sharpness, scaled, self._offsets(log_odds), codes)
        # What strikes one row strikes its like too, so a draw has one throw for all rows.
        random = np.random.default_rng(0)
        first, second = ((random.permutation(DRAWS)[:, None] + 0.5) / DRAWS for _ in range(2))
        is_untested = first < support.untested
        own = right[is_untested]
        right[is_untested] = np.minimum(own, (own + 1 / scores.shape[1]) / 2)  # Half a guess.
        right *= 1 - SLIPS
        right[(second < support.unnamed) & (support.unnamed > NEGLIGIBLE)] = 0
        return right

    def _logits(self, scores: Floats, traits: Traits) -> Floats:
        return np.median(self.sharpness) * _scaled(scores, traits, self.effects)

    def _offsets(self, log_odds: Floats | None) -> Floats:
        return self.offsets[None] if log_odds is None else self.offsets + log_odds

    def doubt(self, scores: Floats, traits: Traits, candidates: Flags) -> Floats:
        """Return the chance that each of these labels is wrong.

        After Northcutt, Jiang and Chuang, "Confident Learning".
        """
        logits = SHARPER_TAIL * self._logits(scores, traits)
        held = (softmax(logits, axis=1) * candidates).sum(axis=1)
        sizes = candidates.sum(axis=1)
        if_wrong = self.wrong_labels * (1 - held).clip(0) / (candidates.shape[1] - sizes)
        return if_wrong / (if_wrong + (1 - self.wrong_labels) * held / sizes)


def with_sureness(scores: Floats, traits: Traits) -> Traits:
    return {**traits, "sureness": sureness(scores) - _USUAL_SURENESS}


def _scaled(scores: Floats, traits: Traits, effects: dict[str, float]) -> Floats:
    """A trait that is not known counts as usual."""
    traits = with_sureness(scores, traits)
    known = {name: effect for name, effect in effects.items() if name in traits}
    return scores * np.reshape(np.exp(effect_of(traits, known)), (-1, 1))


def _prior(traits: Traits) -> Floats:
    """By the share of wrong labels, and by sharpness."""
    width = LEAST_WIDTH + np.exp(effect_of(traits, LOG_WIDTH))
    usual, nothing = norm.pdf(_GRID, effect_of(traits, CENTRE), width), norm.pdf(_GRID, *NOTHING)
    share = expit(effect_of(traits, LOG_ODDS_OF_NOTHING))
    return np.outer(list(WRONG_LABELS.values()), (1 - share) * usual + share * nothing)


def _log_likelihood(tests: Tests) -> Floats:
    """The sharpness is judged only by whether the best class was hit: no more is promised."""
    scaled = _scaled(tests.scores, tests.traits, ROW_EFFECTS)
    none, best = np.zeros((1, scaled.shape[1])), scaled.argmax(axis=1)
    right = (1 - SLIPS) * _core.draw_chances(np.exp(_GRID), scaled, none, best)
    missed = (1 - right) * (1 - LUCKY_HITS * (tests.candidates.sum(axis=1) > 1))
    wrong = np.array(list(WRONG_LABELS))[:, None, None]
    if_missed = (1 - wrong) * missed * tests.plausibility + wrong * (1 - missed)
    worth = WORTH_OF_A_TEST * tests.worth
    fits = np.log(np.where(tests.hits, (1 - wrong) * (1 - missed), if_missed))
    return fits @ (worth / (1 + worth.sum() / MOST_TESTS))
