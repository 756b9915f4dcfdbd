"""What follows from the error model for some rows: which to accept, and their sets of classes."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fewlabel._auto.trust.error_model import SHARPER_TAIL, ErrorModel
from fewlabel._auto.trust.support import RowSupport
from fewlabel._base.types import Flags, Floats, Ints

MAX_ERROR, COVERAGE = 0.05, 0.9  # The defaults.
LEVEL = 0.9  # The share of the runs in which a promise holds.
_FEWEST_SUBJECTS = 8
_TIE = 1e-6
_MOST_ROWS = 2000  # In the sample, whose outcomes are drawn.


@dataclass(frozen=True)
class Predictions:
    """Some rows that lack an exact label, as the error model sees them."""

    model: ErrorModel
    scores: Floats
    support: RowSupport
    subjects: Ints | None = None
    log_odds: Floats | None = None  # From their own ambiguous labels, or their subject's labels.

    def take(self, rows: Any) -> "Predictions":
        subjects, log_odds = (
            one if one is None else one[rows] for one in (self.subjects, self.log_odds)
        )
        return Predictions(
            self.model, self.scores[rows], self.support.take(rows), subjects, log_odds
        )

    @cached_property
    def if_named(self) -> Floats:
        """Each row's chance of each class, if it is of a named one."""
        chances = self.model.chances(self.scores, self.support.traits, self.log_odds)
        return _with_ties_dealt(chances, self.scores, self.model.alike)

    @cached_property
    def codes(self) -> Ints:
        return self.if_named.argmax(axis=1)

    @property
    def named(self) -> Floats:
        """What a row's chances are multiplied by.

        A small chance of no named class only widens intervals and limits what is accepted. A large
        one counts twice, for the rows of that class which were not noticed.
        """
        return np.where(self.support.unsupported, (1 - self.support.unnamed) ** 2, 1)

    @cached_property
    def chances(self) -> Floats:
        """What users see: an unsupported row's chances are flattened, and keep their order."""
        named = self.named.clip(1e-6)[:, None]
        return named * self.if_named + (1 - named) / self.scores.shape[1]

    @property
    def vouched_coarsely(self) -> Floats:
        """The factor on a row's chance of a parent. It is 0 where no test speaks for one."""
        support = self.support
        is_fair = ~support.is_unfair | support.coarsely_tested
        return (1 - support.unnamed) * (is_fair & ~support.unsupported & ~support.in_suspect_class)

    @cached_property
    def _sureness(self) -> Floats:
        """What ranks the rows. It is 0 for one that may not be accepted."""
        support = self.support
        vouched = (1 - support.unnamed) * (1 - support.untested) * support.may_be_accepted
        return self.if_named.max(axis=1) * vouched

    @cached_property
    def _sample(self) -> Ints:
        """Evenly spaced rows, the surest first."""
        order = np.lexsort((-self.if_named.max(axis=1), -self._sureness))
        return order[
            np.linspace(0, len(order) - 1, min(len(order), _MOST_ROWS)).round().astype(int)
        ]

    @cached_property
    def right(self) -> Floats:
        """For each draw and row of the sample, the chance that its label is right."""
        some = self.take(self._sample)
        return self.model.draws(some.scores, some.support, self.codes[self._sample], some.log_odds)

    @cached_property
    def _leaders(self) -> Ints:
        """For each row of the sample, the first there of its subject and class."""
        if self.subjects is None:
            return np.arange(len(self._sample))
        pairs = np.c_[self.subjects, self.codes][self._sample]
        _, first, units = np.unique(pairs, axis=0, return_index=True, return_inverse=True)
        return first[units.ravel()]

    @cached_property
    def wrong(self) -> Flags:
        """Whether it turns out wrong. The rows of one subject and class share their luck."""
        return np.random.default_rng(0).random(self.right.shape)[:, self._leaders] >= self.right

    def least_errors(self) -> Floats:
        """Return the least ``max_error`` at which each row is accepted, or infinity.

        Rows are accepted from the surest on, for as long as their share of errors keeps to the
        limit in nine draws of ten. A row that is likelier wrong than right never is.
        """
        is_open = self._sureness > 0.5
        if not is_open.any():
            return np.full(len(is_open), np.inf)
        sampled = self._sureness[self._sample]
        n_open = int(np.sum(sampled > 0.5))
        made = np.quantile(self.wrong[:, :n_open].cumsum(axis=1), LEVEL, axis=0, method="higher")
        # A few rows may all be right in nine draws of ten, though their risk is over the limit.
        expected = (1 - self.right[:, :n_open]).mean(axis=0).cumsum()
        shares = np.maximum(made, expected) / np.arange(1, n_open + 1)
        if self.subjects is not None:  # One wrong subject of a few would far exceed any limit.
            n_subjects = np.cumsum(self._leaders == np.arange(len(self._leaders)))
            shares[n_subjects[:n_open] < min(_FEWEST_SUBJECTS, n_subjects[-1] // 4)] = np.inf
        with_later_rows = np.minimum.accumulate(shares[::-1])[::-1]
        n_as_sure = np.searchsorted(-sampled, -self._sureness, side="right")
        return np.where(is_open, with_later_rows[n_as_sure.clip(1, n_open) - 1], np.inf)


def _with_ties_dealt(chances: Floats, scores: Floats, alike: Ints) -> Floats:
    """Tip a row to one of several alike classes by its scores, or the first would get them all."""
    if len(np.unique(alike)) == len(alike):
        return chances
    is_best = chances > (1 - _TIE) * chances.max(axis=1, keepdims=True)
    is_best &= alike == alike[chances.argmax(axis=1), None]
    rows = np.flatnonzero(is_best.sum(axis=1) > 1)
    tied = is_best[rows]
    turns = np.round(1e4 * np.ptp(scores[rows], axis=1)) % tied.sum(axis=1)
    chances[rows, (tied.cumsum(axis=1) > turns[:, None]).argmax(axis=1)] *= 1 + 2 * _TIE
    chances[rows] /= chances[rows].sum(axis=1, keepdims=True)
    return chances


def label_sets(chances: Floats, unsupported: Flags, coverage: float) -> Flags:
    """After Sadinle, Lei and Wasserman, "Least Ambiguous Set-Valued Classifiers"."""
    sets, chances = np.ones(chances.shape, bool), chances[~unsupported]
    best = chances >= (1 - 4 * _TIE) * chances.max(axis=1, keepdims=True)
    rest = np.where(best, 0, chances)
    tails = rest**SHARPER_TAIL
    rest = tails * (rest.sum(axis=1) / (tails.sum(axis=1) + 1e-300))[:, None]
    others, lacking = -np.sort(-rest[~best]), coverage * len(chances) - chances[best].sum()
    needed = others[np.cumsum(others) - others < lacking]
    sets[~unsupported] = best | ((rest >= needed.min(initial=np.inf)) & (rest > 0))
    return sets
