"""Gives a subject one answer from all its rows, where the labels show that it has one class."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.sparse import csr_array

from fewlabel._auto.members.base import centred
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.stack.stacking import StackFit
from fewlabel._base.types import Flags, Floats, Ints

_BLANK, _KINDS = 2, 3  # The others are labelled rows, with and without a test.
_IF_SUSPECT = 1.0  # The log odds from a label that the fit left out.
_FAR_MORE, _NEARLY_ALL = 3.0, 0.5
_LEAST_LIKENESS = 0.3  # A few subjects cannot show that their rows are more independent.


@dataclass(frozen=True)
class Pooling:
    """A subject's tested rows form a pool of their own, since only their scores owe no label."""

    pools: Ints  # By row.
    likeness: float  # The correlation between the errors in the scores of two rows of a pool.
    known: Floats  # By subject: the classes' log odds from its labels, or zeros.

    @classmethod
    def of(cls, data: TrainingSet, fit: StackFit) -> Self | None:
        """``fit`` may have left out some labels of ``data``."""
        if (subjects := data.diagnosed_subjects) is None:
            return None
        learned, tested = fit.data.labels, fit.data.tested
        within = _variance_within(fit.nested, subjects[tested])
        if _hold_several_classes(fit, subjects, data.labels.blank, within):
            return None
        total = _variance_within(fit.nested, fit.shares[: len(tested)].argmax(axis=1))
        likeness = float(np.clip(1 - within / (total + 1e-300), _LEAST_LIKENESS, 1))
        given, n_classes = data.labels, len(data.labels.classes)
        known = np.zeros((subjects.max() + 1, n_classes))
        known[subjects[given.exact], given.exact_codes[given.exact]] = _IF_SUSPECT
        # After so many rows that agreed with their subject's first, the next is this likely to.
        odds = 2 * (given.exact.sum() - np.count_nonzero(known) + 1) * (n_classes - 1)
        known[subjects[learned.exact], learned.exact_codes[learned.exact]] = np.log(odds)
        kinds = np.where(data.labels.blank, _BLANK, data.space.places >= 0)
        return cls(_KINDS * subjects + kinds, likeness, known)

    def means(self, values: Floats) -> Floats:
        return _means(values, self.pools)

    def gains(self, rows: Ints | slice = slice(None)) -> Floats:
        """Return how many independent rows each one's pool among these rows is worth."""
        sizes = np.bincount(self.pools[rows])[self.pools[rows]]
        return sizes / (1 + (sizes - 1) * self.likeness)

    def scores(self, scores: Floats, rows: Ints | slice = slice(None)) -> Floats:
        """Add up the evidence of each pool among these rows."""
        pooled = self.gains(rows)[:, None] * _means(scores, self.pools[rows])
        told = self.log_odds(rows)
        return np.where(told.any(axis=1, keepdims=True), centred(np.sign(told)), pooled)

    def log_odds(self, rows: Ints | slice = slice(None)) -> Floats:
        """Return what its subject's labels say of each blank row."""
        subjects, kinds = np.divmod(self.pools[rows], _KINDS)
        return self.known[subjects] * (kinds == _BLANK)[:, None]


def _hold_several_classes(fit: StackFit, subjects: Ints, blank: Flags, usual: float) -> bool:
    """Whether a blank subject's rows differ nearly as any rows do, and far more than ``usual``."""
    rows = fit.rows[blank[fit.rows]]
    if len(rows) == 0:
        return False
    scores = fit.scores_of(rows)
    within = _variance_within(scores, subjects[rows])
    return within > max(_FAR_MORE * usual, _NEARLY_ALL * float(scores.var(axis=0).sum()))


def _means(values: Floats, groups: Ints) -> Floats:
    """Return for each row the mean of its group."""
    shares = csr_array((1 / np.bincount(groups)[groups], (groups, np.arange(len(groups)))))
    return (shares @ values)[groups]


def _variance_within(values: Floats, groups: Ints) -> float:
    n_free = max(len(groups) - len(np.unique(groups)), 1)
    return float(np.sum((values - _means(values, groups)) ** 2) / n_free)
