"""Fits every part and anchor to one table's labels, and weighs them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from fewlabel._auto.ambiguity import decoy_odds, resolve
from fewlabel._auto.anchors import fit_anchors
from fewlabel._auto.blend import refined, weights_by_rule
from fewlabel._auto.parts import MEMBERS, PARTS, blended
from fewlabel._auto.ridge import Ridge, Solution, relative_error
from fewlabel._auto.spaces import Geometry
from fewlabel._base.types import Flags, Floats, Ints

_AMBIGUITY_ROUNDS = 6
_FOLDS = 5


@dataclass(frozen=True)
class Surplus:
    """Labelled rows that the sample has no room for."""

    places: dict[str, Floats]  # By scaling.
    candidates: Flags


@dataclass(frozen=True)
class Outcome:
    """The members are the parts, then the anchors, of which the last is the baseline."""

    targets: Floats  # The labelled rows' class shares.
    decoys: Floats
    solutions: list[Solution]
    scores: Floats  # By member, sample row and class, without the row's own label.
    errors: dict[str, float]
    weights: Floats

    def logits(self) -> Floats:
        return np.tensordot(self.weights, self.scores, 1)

    def weights_by_name(self) -> dict[str, float]:
        return dict(zip(MEMBERS, self.weights.tolist(), strict=True))


class Trial:
    """The sample's first rows are the labelled ones, with ``candidates``.

    ``readouts`` turn each member's basis into its scores, and ``tested`` holds logits for the
    labelled rows that owe nothing to their own labels. Folds are dealt class by class: in order of
    appearance with ``ignore_names``, and otherwise in the classes' sorted order.
    """

    def __init__(
        self,
        geometry: Geometry,
        candidates: Flags,
        surplus: Surplus | None = None,
        step: Callable[[], object] = lambda: None,
        *,
        ignore_names: bool = True,
    ):
        self.geometry, self.candidates = geometry, candidates
        self._labelled = np.arange(len(candidates))
        classes = np.lexsort(~candidates[::-1]) if ignore_names else slice(None)
        self._by_class = np.argsort(candidates[:, classes].argmax(axis=1), kind="stable")
        self._folds = _deal(self._by_class, _FOLDS)
        self.kernels, self._duals, self._ridges = [], [], []
        for part in PARTS.values():
            kernel, dual = part.kernel(geometry.samples[part.scaling], self._labelled)
            self.kernels.append(kernel)
            self._duals.append(dual)
            self._ridges.append(Ridge(kernel[: len(candidates)]))
            step()
        self._fit_anchors(surplus)
        self.outcome = self._settle(candidates)
        for name, dual, found in zip(PARTS, self._duals, self.outcome.solutions, strict=True):
            self.readouts[name] = dual @ found.coefficients
        if surplus is not None:
            self._learn_surplus(surplus)
        self.tested = self._test()
        step()

    def _fit_anchors(self, surplus: Surplus | None) -> None:
        sample = self.geometry.coordinates["standard"]
        rows, candidates = sample[self._labelled], self.candidates
        if surplus is not None:
            rows = np.r_[rows, surplus.places["standard"]]
            candidates = np.r_[candidates, surplus.candidates]
        length = self.geometry.spaces["standard"].length
        # Only the sample's rows are tested, so with a surplus fewer folds leave out as few labels.
        folds = _deal(self._by_class, ceil(_FOLDS * len(self.candidates) / len(candidates)))
        self.readouts, self._anchors = fit_anchors(sample, rows, candidates, length, folds)

    def _settle(self, candidates: Flags) -> Outcome:
        """Alternate fitting with sharing ambiguous rows by their left-out logits."""
        outcome = self._solve(candidates, candidates / candidates.sum(axis=1, keepdims=True))
        for _ in range(_AMBIGUITY_ROUNDS if candidates.sum() > len(candidates) else 0):
            targets = resolve(outcome.logits()[self._labelled], candidates, outcome.decoys)
            outcome = self._solve(candidates, targets)
        return outcome

    def _solve(self, candidates: Flags, targets: Floats) -> Outcome:
        solutions = [ridge.solve(centred(targets)) for ridge in self._ridges]
        scores = [
            np.r_[solution.left_out, kernel[len(targets) :] @ solution.coefficients]
            for kernel, solution in zip(self.kernels, solutions, strict=True)
        ]
        weighed = self._weigh(scores, candidates, targets)
        return Outcome(targets, decoy_odds(candidates, targets), solutions, *weighed)

    def _weigh(
        self, parts: list[Floats], candidates: Flags, targets: Floats
    ) -> tuple[Floats, dict[str, float], Floats]:
        errors = {
            name: relative_error(scores[self._labelled], centred(targets))
            for name, scores in zip(PARTS, parts, strict=True)
        }
        scores = np.array([*parts, *self._anchors])
        left_out = np.ascontiguousarray(scores[:, self._labelled])
        return scores, errors, refined(weights_by_rule(errors, targets.shape), left_out, candidates)

    def _test(self) -> Floats:
        logits = self.outcome.logits()[self._labelled]
        # A row's label helps to resolve its ambiguous neighbours, which then vote for it.
        for fold in self._folds if self.candidates.sum() > len(logits) else []:
            hidden = self.candidates.copy()
            hidden[fold] = True
            logits[fold] = self._settle(hidden).logits()[fold]
        return logits

    def _learn_surplus(self, surplus: Surplus) -> None:
        first, targets = self.outcome, surplus.candidates.astype(float)
        if (unsure := surplus.candidates.sum(axis=1) > 1).any():
            places = {name: rows[unsure] for name, rows in surplus.places.items()}
            logits = blended(self.geometry, places, self.readouts, first.weights_by_name())
            targets[unsure] = resolve(logits, surplus.candidates[unsure], first.decoys)
        parts = []
        for k, (name, part) in enumerate(PARTS.items()):
            sample, rows = self.geometry.samples[part.scaling], surplus.places[part.scaling]
            basis = part.basis(sample.coordinates, sample)
            own = basis[self._labelled], centred(first.targets)
            more = (
                (part.basis(rows[block], sample), centred(targets[block]))
                for block in self.geometry.blocks(len(rows))
            )
            self.readouts[name], left_out = self._ridges[k].solve_with_more(
                self._duals[k], own, more, first.solutions[k].penalty
            )
            parts.append(np.r_[left_out, basis[len(left_out) :] @ self.readouts[name]])
        scores, errors, weights = self._weigh(parts, self.candidates, first.targets)
        self.outcome = replace(first, scores=scores, errors=errors, weights=weights)


def _deal(by_class: Ints, n_folds: int) -> list[Ints]:
    return [by_class[fold::n_folds] for fold in range(min(n_folds, len(by_class)))]


def centred(targets: Floats) -> Floats:
    return targets - 1 / targets.shape[1]
