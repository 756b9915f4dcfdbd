"""How likely each label is to be wrong, from how the model's earlier doubts turned out.

It only steers the loop. If it is off, the proof takes more answers, and stays true.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit, logit, softmax

from fewlabel._base.types import Flags, Floats

# A label is wrong at a least rate, and beyond it by a logistic function of the model's doubt.
_FLOORS = {0.0003: 0.7, 0.002: 0.2, 0.006: 0.06, 0.015: 0.02, 0.035: 0.01, 0.08: 0.007, 0.2: 0.003}
_LEVEL, _SLOPE = (-2.5, 0.9), (1.3, 0.3)  # Each prior's mean and deviation.
_USUAL_LOGIT = -2  # The level is taken there.
# Rows that teach are picked for lying apart, so they miss more often than their doubts say.
WORTH_OF_A_LESSON = 0.3
_DEVIATIONS = np.linspace(-3, 3, 13)
_LOGITS = np.linspace(-10, 4, 57)


class Risks(NamedTuple):
    by_row: Floats  # The chance that an answer would not bear out the label.
    floor: float  # The part of that which teaching will not remove.
    unsettled: float  # The share of such answers that would not settle the row either.


@dataclass(frozen=True)
class Outcomes:
    """Each answered row, with what the model thought before it knew the answer."""

    doubts: Floats
    missed: Flags  # The answer did not bear out the label.
    unsettled: Flags  # It was not exact.
    worth: Floats  # A subject's rows share the worth of one.
    turns: Floats  # How many rows had labels then.

    @classmethod
    def none(cls) -> Self:
        figures, flags = np.empty(0), np.empty(0, dtype=bool)
        return cls(figures, flags, flags, figures, figures)

    def followed_by(self, later: Self) -> Self:
        pairs = zip(vars(self).values(), vars(later).values(), strict=True)
        return type(self)(*map(np.concatenate, pairs))

    def risks(self, doubts: Floats) -> Risks:
        # Early outcomes are those of a model that knew less.
        weights = self.worth * self.turns / self.turns.max(initial=1)
        places = np.abs(_logits(self.doubts)[:, None] - _LOGITS).argmin(axis=1)
        misses, hits = (
            np.bincount(places, weights * kind, len(_LOGITS))
            for kind in (self.missed, ~self.missed)
        )
        floors, first, second = np.ix_(np.array(list(_FLOORS)), _DEVIATIONS, _DEVIATIONS)
        levels, slopes = _LEVEL[0] + _LEVEL[1] * first, _SLOPE[0] + _SLOPE[1] * second
        beyond = expit(levels[..., None] + slopes[..., None] * (_LOGITS - _USUAL_LOGIT))
        curves = floors[..., None] + (1 - floors[..., None]) * beyond
        prior = np.log(list(_FLOORS.values()))[:, None, None] - (first**2 + second**2) / 2
        belief = softmax(prior + np.log(curves) @ misses + np.log1p(-curves) @ hits)
        return Risks(
            by_row=np.interp(_logits(doubts), _LOGITS, np.tensordot(belief, curves, 3)),
            floor=float(np.sum(belief * floors)),
            unsettled=float(weights @ self.unsettled / (weights @ self.missed + 1)),
        )


def _logits(doubts: Floats) -> Floats:
    return np.asarray(logit(doubts.clip(1e-9, 1 - 1e-9)))
