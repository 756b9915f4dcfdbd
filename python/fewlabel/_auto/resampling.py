"""One resample of the default selector: drop some rows, label the rest anew, and list features."""

import numpy as np
from scipy.special import softmax

from fewlabel._auto.anchors import fit_anchors
from fewlabel._auto.assessment import assess
from fewlabel._auto.forward import forward_selection
from fewlabel._auto.spaces import Geometry
from fewlabel._auto.trial import Trial, centred
from fewlabel._base.distances import squared_lengths
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints

_KEPT = 0.8  # Of the rows, in each resample.
_FIRMNESS = 4  # Firm guesses at the blank rows make for steadier lists than calibrated ones.


class Resampler:
    """Keeps of a trial only what the resamples need, since it may be sent to other machines."""

    def __init__(self, trial: Trial, labels: Labels, varies: Flags, sources: Ints, n_features: int):
        geometry, outcome = trial.geometry, trial.outcome
        self._table = _tempered(geometry, varies)
        self._sources, self._n_features = sources[varies], n_features
        self._candidates, self._targets = trial.candidates, outcome.targets
        self._kernels, self._weights = trial.kernels, outcome.weights
        self._penalties = [solution.penalty for solution in outcome.solutions]
        self._coordinates = geometry.coordinates["standard"]
        self._length = geometry.spaces["standard"].length
        far = np.zeros(len(self._table), dtype=bool)
        self._sharpness = _FIRMNESS * assess(trial, outcome.logits(), labels, far)[1]

    def draw(self, random: np.random.RandomState) -> tuple[Ints, Ints]:
        """Return some labelled rows, with at least two different labels, and some blank ones."""
        candidates = self._candidates
        order = random.permutation(len(candidates))
        other = order[(candidates[order] != candidates[order[0]]).any(axis=1).argmax()]
        known = np.union1d(order[: round(_KEPT * len(order))], other)
        n_blank = len(self._table) - len(candidates)
        return known, len(candidates) + random.permutation(n_blank)[: round(_KEPT * n_blank)]

    def list_features(self, drawn: tuple[Ints, Ints]) -> Ints:
        known, asked = drawn
        shares = self._targets[known]
        if len(asked):
            shares = np.r_[shares, softmax(self._sharpness * self._logits(known, asked), axis=1)]
        rows = np.r_[known, asked]
        return forward_selection(self._table, rows, shares, self._sources, self._n_features)

    def _logits(self, known: Ints, asked: Ints) -> Floats:
        """Return the ``asked`` rows' logits had only the ``known`` labels been given."""
        scores = []
        for kernel, penalty in zip(self._kernels, self._penalties, strict=True):
            system = kernel[np.ix_(known, known)] + penalty * np.eye(len(known))
            coefficients = np.zeros(self._targets.shape)  # Cheaper than a copy of the kernel.
            coefficients[known] = np.linalg.solve(system, centred(self._targets[known]))
            scores.append((kernel @ coefficients)[asked])
        rows = self._coordinates
        _, anchors = fit_anchors(
            rows[asked], rows[known], self._candidates[known], self._length, []
        )
        return np.tensordot(self._weights, [*scores, *anchors], 1)


def _tempered(geometry: Geometry, columns: Flags) -> Floats:
    """Return standardised columns halfway to their ranks, so that an outlier cannot pick one."""
    table = geometry.spaces["ranks"].rows.compress(columns, axis=1)
    table /= np.sqrt(squared_lengths(table.T) / len(table))
    table += geometry.spaces["standard"].rows.compress(columns, axis=1)
    table /= np.sqrt(squared_lengths(table.T) / len(table))
    return table
