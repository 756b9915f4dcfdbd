"""What a hint says of its row's class, once exact labels have shown how far to trust it.

After Dawid and Skene, "Maximum Likelihood Estimation of Observer Error-Rates Using the EM
Algorithm".
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._base.labels import distinct_sets
from fewlabel._base.types import Flags, Floats, Ints

# Before any label, hints are right so often. That belief, and the one that all kinds of hint are
# about equally good, are each worth some labels.
_USUALLY_RIGHT, _WORTH_OF_USUAL, _WORTH_OF_OTHER_KINDS = 0.85, 2.0, 2.0


@dataclass(frozen=True)
class Hints:
    """From one source, such as named clusters or a list of markers."""

    kinds: Ints  # By row. Rows with the same hint are of one kind.
    sets: Flags  # By kind and class. All classes are no hint.

    @classmethod
    def of(cls, candidates: Flags) -> Self:
        sets, kinds = distinct_sets(candidates)
        return cls(kinds, sets)

    @property
    def is_given(self) -> Flags:
        """By row."""
        return np.any(~self.sets, axis=1).take(self.kinds)

    def class_chances(self, rows: Ints, shares: Floats) -> Floats:
        """Return each class's chance by kind of hint, given these labelled rows."""
        counts = np.zeros(self.sets.shape)
        np.add.at(counts, self.kinds[rows], shares)
        counts[self.sets.all(axis=1)] = 0
        n_right = counts[self.sets].sum() + _WORTH_OF_USUAL * _USUALLY_RIGHT
        trust = n_right / (counts.sum() + _WORTH_OF_USUAL)
        named = self.sets / self.sets.sum(axis=1, keepdims=True)
        counts += _WORTH_OF_OTHER_KINDS * (trust * named + (1 - trust) / self.sets.shape[1])
        return counts / counts.sum(axis=1, keepdims=True)


def hinted_log_odds(sources: list[Hints], rows: Ints, shares: Floats, asked: Ints) -> Floats:
    """Add up what all sources say of the ``asked`` rows. The likeliest class has 0."""
    said = (np.log(one.class_chances(rows, shares))[one.kinds[asked]] for one in sources)
    log_odds = np.asarray(sum(said))
    return log_odds - log_odds.max(axis=1, keepdims=True)
