"""The members that read hints. Each fold corrects them afresh, so its labels stay fair tests."""

from abc import abstractmethod

import numpy as np
from scipy.special import softmax

from fewlabel import _core
from fewlabel._auto.hints.confusion import Hints, hinted_log_odds
from fewlabel._auto.members.base import Member, Predictor
from fewlabel._auto.members.expansion import Expansion, LinearBasis
from fewlabel._auto.space.axis_weights import denoising
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.types import Floats, Ints
from fewlabel._roughset.mixture import SOFTENING, STEPS

_MOST_ROWS = 4000
_SPHERE = 0.15
# Neighbours' hints err together, so a row's own one must not outweigh its values.
_WEIGHT_OF_A_HINT = 0.4


class HintedMember(Member):
    """Only training rows have hints, so it scores those otherwise than new rows."""

    reads_shares, reads_hints = False, True

    def __init__(self, space: Space, hints: list[Hints], view: str = "standard"):
        super().__init__(space)
        self._hints, self._view, self._points = hints, view, space.rows.coordinates[view]
        self._basis = LinearBasis(denoising(self._points[space.landmarks]))

    @abstractmethod
    def _weights(self, rows: Ints) -> Floats:
        """Return those of the logits. ``rows`` have labels that the user gave."""

    @abstractmethod
    def _shares(self, logits: Floats, log_odds: Floats) -> Floats:
        """Join what some rows' values say with what their hints say."""

    def fit(self, rows: Ints, shares: Floats) -> Expansion:
        weights = self._weights(self.data.given(rows))
        return Expansion(self._view, self._basis, weights, gives_shares=True)

    def training_scores(self, predictor: Predictor, asked: Ints) -> Floats:
        return self._scores(predictor, self.data.labelled, asked)

    def refitted(self, rows: Ints, shares: Floats, asked: Ints) -> Floats:
        return self._scores(self.fit(rows, shares), rows, asked)

    def _scores(self, predictor: Predictor, rows: Ints, asked: Ints) -> Floats:
        assert isinstance(predictor, Expansion)
        logits = self._basis(self._points[asked], 1) @ predictor.weights
        return self._shares(logits, self._log_odds(self.data.given(rows), asked))

    def _log_odds(self, rows: Ints, asked: Ints) -> Floats:
        candidates = self.data.labels.candidates[rows]
        shares = candidates / candidates.sum(axis=1, keepdims=True)
        return hinted_log_odds(self._hints, rows, shares, asked)


class OwnHint(HintedMember):
    """A row's hint may know what the table does not, as one from another assay would."""

    def _weights(self, rows: Ints) -> Floats:
        return np.zeros((len(self._basis.factors) + 1, len(self.data.labels.classes)))

    def _shares(self, logits: Floats, log_odds: Floats) -> Floats:
        return softmax(log_odds, axis=1)


class HintedMixture(HintedMember):
    """A Gaussian for each class, fitted by EM to rows that lean towards their hints."""

    def _weights(self, rows: Ints) -> Floats:
        others = self.space.order[:: len(self._points) // _MOST_ROWS + 1]
        others = np.setdiff1d(np.union1d(others, self.space.landmarks), rows)
        hinted = self._log_odds(rows, others)
        has_hint = hinted.any(axis=1)
        candidates, hinted = self.data.labels.candidates[rows], hinted[has_hint]
        start = np.r_[candidates, hinted == 0]
        log_odds = np.r_[np.where(candidates, 0, -np.inf), _WEIGHT_OF_A_HINT * hinted]
        log_odds[:, is_absent := ~start.any(axis=0)] = -np.inf

        axes, factors = np.flatnonzero(self._basis.factors), self._basis.factors
        X = self._points[np.r_[rows, others[has_hint], others[~has_hint]]][:, axes] * factors[axes]
        start = start / start.sum(axis=1, keepdims=True)
        options = STEPS, 1.0, _SPHERE, SOFTENING, 0.0
        weights = np.zeros((len(factors) + 1, start.shape[1]))
        weights[np.r_[axes, -1]] = _core.fit_mixture(X, start, log_odds, *options) / 2
        weights[-1, is_absent] = -1e3
        return weights

    def _shares(self, logits: Floats, log_odds: Floats) -> Floats:
        return softmax(logits + _WEIGHT_OF_A_HINT / 2 * log_odds, axis=1)


def hinted_members(space: Space, hints: list[Hints]) -> dict[str, Member]:
    if not hints:
        return {}
    return {
        "hints": OwnHint(space, hints),
        "hinted mixture of ranks": HintedMixture(space, hints, "ranks"),
        "hinted mixture of variable columns": HintedMixture(space, hints, "variable"),
    }
