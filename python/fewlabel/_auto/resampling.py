"""The selector's resamples: some of the landmarks, labelled anew."""

import numpy as np
from scipy.special import softmax

from fewlabel._auto.batches import coinciding
from fewlabel._auto.class_shares import with_class_shares
from fewlabel._auto.estimate import assess
from fewlabel._auto.forward import class_links
from fewlabel._auto.learning import Learned
from fewlabel._auto.representation import scaled, scaling_for
from fewlabel._auto.support import Judgement
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import Shifted, moments_of
from fewlabel._preprocessing.scaling import Scaling

_KEPT = 0.8  # Of the subjects, in each resample.
_FIRMNESS = 4  # Firm guesses at the blank rows make for steadier lists than calibrated ones.


class Resampler:
    """Drops some subjects among the landmarks, and labels the rest anew."""

    def __init__(self, learned: Learned):
        self._data = data = learned.data
        values, rows = data.landmark_values
        self.columns, self.table = _tempered(
            values[np.searchsorted(rows, data.landmarks)], data.threads
        )
        self.sources = learned.stage.encoding.sources[self.columns]
        batch = data.labels.batch if data.batches.shifts and not coinciding(data.labels) else None
        names = np.zeros(len(data.landmarks)) if batch is None else batch[data.landmarks]
        self._batches = np.unique(names, return_inverse=True)[1]
        self._members = learned.members
        self._fit = fit = with_class_shares(data, learned.fit, None, data.labels.blank)
        self.assessment, temperatures = assess(data, fit, Judgement.of_fair_rows(len(fit.logits)))
        self._temperature = temperatures[0] / _FIRMNESS

    def draw(self, random: np.random.RandomState) -> Ints:
        """Return some places among the landmarks, with at least two different labels."""
        data, n_tested = self._data, self._data.n_tested
        candidates, groups = (
            data.labels.candidates[data.tested],
            data.labels.take(data.landmarks).groups,
        )
        subjects = (
            np.arange(len(data.landmarks))
            if data.tested_groups is None or groups is None
            else groups
        )
        order = random.permutation(np.unique(subjects[:n_tested]))
        kept = order[: round(_KEPT * len(order))]
        first = candidates[subjects[:n_tested] == order[0]][0]
        others = subjects[:n_tested][(candidates != first).any(axis=1)]
        blank = random.permutation(np.setdiff1d(subjects, order))
        kept = np.r_[kept, order[np.isin(order, others)][0], blank[: round(_KEPT * len(blank))]]
        return np.flatnonzero(np.isin(subjects, kept))

    def labelled(self, places: Ints) -> tuple[Ints, Floats, Ints]:
        """Return those places, the shares that their own labels lead to, and their batches."""
        n_tested = self._data.n_tested
        drawn = places[places < n_tested], places[places >= n_tested]
        known, asked = (self._data.landmarks[some] for some in drawn)
        shares, stack, rows = self._fit.shares[drawn[0]], self._fit.stack, np.concatenate(drawn)
        if len(asked):
            logits = stack.offsets + sum(
                weight * member.refitted(known, shares, asked)
                for name, member in self._members.items()
                if (weight := stack.weights[name])
            )
            shares = np.r_[shares, softmax(logits / self._temperature, axis=1)]
        return rows, shares, self._batches[rows]

    def links(self) -> Floats:
        n_tested, landmarks = self._data.n_tested, self._data.landmarks
        shares = softmax(self._fit.logits[landmarks] / self._temperature, axis=1)
        shares[:n_tested] = self._fit.shares[:n_tested]
        return class_links(self.table, np.arange(len(landmarks)), shares, self._batches)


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
        scaled(X, columns, scaling_for(space, X, columns, moments, threads), threads).values
        for space in ("ranks", "standard")
    )
    return columns, standardised(standardised(ranks).values + standard)
