"""The selector's resamples: some of the landmarks, labelled anew."""

from typing import Any

import numpy as np
from scipy.special import softmax

from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.forward import class_links
from fewlabel._auto.space.batches import coinciding
from fewlabel._auto.space.representation import scaled, scaling_for
from fewlabel._auto.stack.single_columns import SINGLE_COLUMNS
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import Shifted, moments_of
from fewlabel._preprocessing.scaling import Scaling

_KEPT = 0.8  # Of the subjects, in each resample.
_FIRMNESS = 4  # Firm guesses at the blank rows make for steadier lists than calibrated ones.


class Resampler:
    """Drops some subjects among the landmarks, and labels the rest anew."""

    def __init__(self, analysis: Analysis):
        self._fit, self._errors = analysis.fit, analysis.verdict.errors
        data, space = analysis.fit.data, analysis.prepared.space
        self.columns, self.table = _tempered(space.landmark_values, space.threads)
        self.sources = analysis.prepared.preprocessing.encoding.sources[self.columns]
        self._landmarks, self._labels = space.landmarks, data.labels.take(space.landmarks)
        is_corrected = space.batches.shifts and not coinciding(data.labels)
        batch = self._labels.batch if is_corrected else None
        names = np.zeros(len(space.landmarks)) if batch is None else batch
        self._batches = np.unique(names, return_inverse=True)[1]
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
            if (added := self._fit.by_member.get(SINGLE_COLUMNS)) is not None:
                scores += added[np.searchsorted(self._fit.rows, rows[is_blank])]
            shares[is_blank] = self._firm(scores)
        return places, shares, self._batches[places]

    def links(self) -> Floats:
        return class_links(self.table, np.arange(len(self._shares)), self._shares, self._batches)

    def _firm(self, scores: Any) -> Floats:
        logits = np.median(self._errors.sharpness) * scores + self._errors.offsets
        return softmax(_FIRMNESS * logits, axis=1)


def _tempered(X: Matrix, threads: int) -> tuple[Ints, Shifted]:
    """Return the columns that vary, standardised and moved halfway to their ranks.

    So an outlier cannot pick a column.
    """

    def standardised(values: Matrix) -> Shifted:
        moments = moments_of(values, threads)
        scaling = Scaling(moments.mean, np.where(moments.deviation > 0, moments.deviation, np.inf))
        return scaled(values, np.arange(values.shape[1]), scaling, threads)

    moments = moments_of(X, threads)
    columns = np.flatnonzero(moments.deviation)
    ranks, standard = (
        scaled(X, columns, scaling_for(view, X, columns, moments, threads), threads).values
        for view in ("ranks", "standard")
    )
    return columns, standardised(standardised(ranks).values + standard)
