"""Fits the members, shares out ambiguous rows, and adds up the members' scores."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit, softmax

from fewlabel._auto.calibration import Evidence, gather_evidence
from fewlabel._auto.members.base import Member, Predictor, centred
from fewlabel._auto.members.logistic import BASELINE, Logistic
from fewlabel._auto.representation import Rows
from fewlabel._auto.subjects import are_paired
from fewlabel._auto.training import TrainingSet
from fewlabel._auto.weights import Rule, stack_weights
from fewlabel._base.types import Flags, Floats, Ints

_AMBIGUITY_ROUNDS = 12, 5  # For the fit itself, and for each fold that tests it.
_PRIOR_ROWS = 10


@dataclass(frozen=True)
class Stack:
    """A row's logits are the weighted sum of the members' scores, plus an offset for each class."""

    predictors: dict[str, Predictor]
    weights: dict[str, float]
    offsets: Floats

    def logits(self, rows: Rows, threads: int) -> Floats:
        used = (name for name, weight in self.weights.items() if weight)
        terms = (self.weights[name] * self.predictors[name].scores(rows, threads) for name in used)
        return centred(np.sum(list(terms), axis=0) + self.offsets)


@dataclass(frozen=True)
class StackFit:
    """The stack, and what it says of the training rows."""

    stack: Stack
    shares: Floats  # The labelled rows' share of each class.
    noise: Floats  # See ``candidate_noise``.
    logits: Floats  # Of every row. Those of the tested rows are out of fold.
    baseline: Floats  # The same for logistic regression alone.
    nested: Floats  # Logits of the tested rows that do not owe their label even to a neighbour.
    influence: dict[str, float]  # Each member's share in the decision.
    class_shares: Floats  # Among the blank rows.
    landmark_scores: list[Floats]  # Each member's.
    test_weights: Floats | float = 1.0  # How many such rows each tested row stands for.
    temperature: float | None = None  # At which the offsets give known priors.

    def evidence(self, data: TrainingSet, logits: Floats) -> Evidence:
        """Return what is known of the accuracy of rows with these logits."""
        candidates, shares = data.labels.candidates[data.tested], self.shares[: data.n_tested]
        weights, is_wide = self.test_weights, data.is_wide if BASELINE in self.influence else None
        worth = data.test_worth(shares) * weights * np.mean(weights) / np.mean(np.square(weights))
        return gather_evidence(logits, self.nested, candidates, shares, worth, is_wide)


class _Round(NamedTuple):
    shares: Floats
    noise: Floats
    out_of_fold: Floats  # By member, tested row and class.
    weights: Floats

    @property
    def logits(self) -> Floats:
        return np.tensordot(self.weights, self.out_of_fold, 1)


def fit_stack(
    data: TrainingSet, members: dict[str, Member], step: Callable[[], object] = lambda: None
) -> StackFit:
    stacker, candidates = _Stacker(data, members), data.labels.candidates[data.tested]
    step()
    nested = np.zeros(candidates.shape)
    is_ambiguous = candidates.sum() > len(candidates)
    # A row's label helps to resolve its ambiguous neighbours, which then vote for it.
    for fold in data.folds(data.n_tested) if is_ambiguous else []:
        hidden = candidates.copy()
        hidden[fold] = True
        nested[fold] = stacker.resolve_ambiguity(hidden, _AMBIGUITY_ROUNDS[1]).logits[fold]
    found = stacker.with_untested(stacker.resolve_ambiguity(candidates, _AMBIGUITY_ROUNDS[0]))
    step()

    predictors = {name: member.fit(data.labelled, found.shares) for name, member in members.items()}
    weights = dict(zip(members, found.weights.tolist(), strict=True))
    logits, spreads, by_member = np.zeros(data.labels.candidates.shape), {}, []
    for (name, member), out_of_fold in zip(members.items(), found.out_of_fold, strict=True):
        scores = _all_scores(member, predictors[name], out_of_fold, found.shares)
        logits += weights[name] * scores
        by_member.append(scores[data.landmarks])
        blank = data.labels.blank
        spreads[name] = float(weights[name] * (scores[blank] if blank.any() else out_of_fold).std())
        if name == BASELINE:
            baseline = scores
    if BASELINE not in members:
        member, fitted_to = Logistic(data), (data.labelled, found.shares)
        baseline = _all_scores(
            member, member.fit(*fitted_to), member.out_of_fold(*fitted_to), found.shares
        )
    total = sum(spreads.values())
    influence = {
        name: size / total if total else 1 / len(members) for name, size in spreads.items()
    }
    nested = nested if is_ambiguous else found.logits
    labelled = found.shares.sum(axis=0) + 1
    stack = Stack(predictors, weights, np.zeros(candidates.shape[1]))
    return StackFit(
        stack,
        found.shares,
        found.noise,
        logits,
        baseline,
        nested,
        influence,
        labelled / labelled.sum(),
        by_member,
    )


def _all_scores(
    member: Member, predictor: Predictor, out_of_fold: Floats, shares: Floats
) -> Floats:
    data = member.data
    scores, asked = np.zeros(data.labels.candidates.shape), np.ones_like(data.labels.blank)
    scores[data.tested], asked[data.tested] = out_of_fold, False
    if asked.any():
        scores[asked] = centred(member.training_scores(predictor, np.flatnonzero(asked)))
    groups, known = data.labels.groups, data.tested_groups
    shares = shares[: data.n_tested]
    if groups is not None and known is not None and are_paired(known, shares.argmax(axis=1)):
        # A labelled row would pull its blank partner to the wrong class, which no test shows.
        for fold in data.folds(data.n_tested):
            if len(partners := np.flatnonzero(np.isin(groups, known[fold]) & data.labels.blank)):
                others = member.fit(np.delete(data.tested, fold), np.delete(shares, fold, axis=0))
                scores[partners] = centred(member.training_scores(others, partners))
    return scores


class _Stacker:
    def __init__(self, data: TrainingSet, members: dict[str, Member]):
        self._data, self._members = data, members
        self._rule = Rule(list(members), data.is_wide)
        self._even = _even_shares(data.labels.candidates[data.labelled])
        # Untested rows stay in every fold, where they would vouch for their own subjects.
        self._tests_all = data.tested_groups is None
        rows = data.labelled if self._tests_all else data.tested
        self._fixed = {
            name: member.out_of_fold(rows, self._even[: len(rows)])
            for name, member in members.items()
            if not member.reads_shares
        }

    def resolve_ambiguity(self, candidates: Flags, n_rounds: int) -> _Round:
        """Alternate fitting with sharing the ambiguous tested rows by their out-of-fold logits."""
        found = self._weigh(self._data.tested, candidates, _even_shares(candidates))
        for _ in range(n_rounds if candidates.sum() > len(candidates) else 0):
            shares = among_candidates(found.logits, candidates, found.noise)
            found = self._weigh(self._data.tested, candidates, shares)
        return found

    def with_untested(self, found: _Round) -> _Round:
        """Also learn from the labelled rows that found no room among the landmarks."""
        data, n_tested = self._data, self._data.n_tested
        if len(data.labelled) == n_tested:
            return found
        shares, candidates = self._even.copy(), data.labels.candidates[data.labelled]
        shares[:n_tested] = found.shares
        if len(unsure := n_tested + np.flatnonzero(candidates[n_tested:].sum(axis=1) > 1)):
            logits: Any = sum(
                weight
                * member.training_scores(
                    member.fit(data.tested, found.shares), data.labelled[unsure]
                )
                for member, weight in zip(self._members.values(), found.weights, strict=True)
            )
            shares[unsure] = among_candidates(logits, candidates[unsure], found.noise)
        if not self._tests_all:
            return found._replace(shares=shares)
        return self._weigh(data.labelled, candidates[:n_tested], shares)

    def _weigh(self, rows: Ints, candidates: Flags, shares: Floats) -> _Round:
        scores = {
            name: centred(self._fixed[name] if name in self._fixed else m.out_of_fold(rows, shares))
            for name, m in self._members.items()
        }
        tested = shares[: len(candidates)]
        out_of_fold = np.array(list(scores.values()))
        worth = self._data.test_worth(tested)
        weights = stack_weights(self._rule, out_of_fold, candidates, tested, worth)
        return _Round(shares, candidate_noise(candidates, tested), out_of_fold, weights)


def candidate_noise(candidates: Flags, shares: Floats) -> Floats:
    """Return the log odds that each class is listed for a row of another, given class shares."""
    named = ~candidates.all(axis=1)
    listed, held, n_rows = candidates[named].sum(axis=0), shares[named].sum(axis=0), named.sum()
    typical = (listed.sum() - n_rows + 0.5) / (n_rows * (len(listed) - 1) + 1)
    return logit((listed - held + _PRIOR_ROWS * typical) / (n_rows - held + _PRIOR_ROWS))


def among_candidates(logits: Floats, candidates: Flags, noise: Floats) -> Floats:
    """Doubt a class that is often listed in error, or it would swallow those it appears beside."""
    # Bayes' rule would take the whole log odds, but they feed back into their own estimate.
    return softmax(np.where(candidates, logits - noise / 2, -np.inf), axis=1)


def _even_shares(candidates: Flags) -> Floats:
    return candidates / candidates.sum(axis=1, keepdims=True)
