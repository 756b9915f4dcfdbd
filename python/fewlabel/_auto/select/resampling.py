"""The selector's resamples: some of the landmarks, labelled anew."""

from typing import Any

import numpy as np
from scipy.special import softmax

from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.tempered import Tempered
from fewlabel._base.types import Floats, Ints

_KEPT = 0.8  # Of the subjects, in each resample.
_FIRMNESS = 4  # Firm guesses at the blank rows make for steadier lists than calibrated ones.


class Resampler:
    """Drops some subjects among the landmarks, and labels the rest anew."""

    def __init__(self, analysis: Analysis):
        self._fit, self._errors = analysis.fit, analysis.verdict.errors
        data, space = analysis.fit.data, analysis.prepared.space
        self._landmarks, self._labels = space.landmarks, data.labels.take(space.landmarks)
        self.tempered = Tempered.of(analysis)
        groups = None if data.tested_groups is None else self._labels.groups
        self._subjects = np.arange(len(space.landmarks)) if groups is None else groups
        self._shares = self._firm(analysis.scores[space.landmarks])
        self._shares[~self._labels.blank] = analysis.fit.shares[: data.n_tested]

    def draw(self, random: np.random.RandomState) -> Ints:
        """Return some places among the landmarks, with at least two different labels."""
        is_known = ~self._labels.blank
        subjects, candidates = self._subjects[is_known], self._labels.candidates[is_known]
        order = random.permutation(np.unique(subjects))
        others = subjects[(candidates != candidates[subjects == order[0]][0]).any(axis=1)]
        blank = random.permutation(np.setdiff1d(self._subjects, order))
        kept = [some[: round(_KEPT * len(some))] for some in (order, blank)]
        unlike_the_first = order[np.isin(order, others)][:1]
        return np.flatnonzero(np.isin(self._subjects, np.concatenate([*kept, unlike_the_first])))

    def labelled(self, places: Ints) -> tuple[Ints, Floats, Ints]:
        """Return those places, the shares that their own labels lead to, and their batches."""
        rows, shares, is_blank = (
            self._landmarks[places],
            self._shares[places],
            self._labels.blank[places],
        )
        if is_blank.any():
            task = rows[~is_blank], shares[~is_blank], rows[is_blank]
            weights = self._fit.stack.weights
            used = [
                (weights[name], one) for name, one in self._fit.members.items() if weights[name]
            ]
            scores = sum(weight * one.refitted(*task) for weight, one in used)
            if (added := self._fit.single_columns) is not None:
                scores += added[np.searchsorted(self._fit.rows, rows[is_blank])]
            shares[is_blank] = self._firm(scores)
        return places, shares, self.tempered.batches[places]

    def links(self) -> Floats:
        return self.tempered.links(self._shares)

    def _firm(self, scores: Any) -> Floats:
        logits = np.median(self._errors.sharpness) * scores + self._errors.offsets
        return softmax(_FIRMNESS * logits, axis=1)
