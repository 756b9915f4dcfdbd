"""Shares out the ambiguous rows among their candidates, in turn with weighing the members."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import logit, softmax

from fewlabel._auto.members.base import Member, centred, each_member
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.stack.weights import Rule, stack_weights
from fewlabel._base.types import Flags, Floats, Ints

_ROUNDS, _ROUNDS_IN_A_FOLD = 12, 5
_PRIOR_ROWS = 10
_MOST_QUICK_ROWS = 500


class Weighing(NamedTuple):
    shares: Floats  # The labelled rows' share of each class.
    noise: Floats  # See ``candidate_noise``.
    out_of_fold: Floats  # By member, tested row and class.
    weights: Floats

    @property
    def scores(self) -> Floats:
        return np.tensordot(self.weights, self.out_of_fold, 1)


def weigh_members(data: TrainingSet, members: dict[str, Member]) -> tuple[Weighing, Floats]:
    """Also return scores of the tested rows that do not owe their label even to a neighbour."""
    stacker, candidates = _Stacker(data, members), data.labels.candidates[data.tested]
    found = stacker.weigh_all()
    nested = found.scores
    # A row's label helps to resolve its ambiguous neighbours, which then vote for it.
    for fold in data.folds(data.n_tested) if candidates.sum() > len(candidates) else []:
        hidden = candidates.copy()
        hidden[fold] = True
        nested[fold] = stacker.resolve_ambiguity(hidden, _ROUNDS_IN_A_FOLD).scores[fold]
    return found, nested


class _Stacker:
    def __init__(self, data: TrainingSet, members: dict[str, Member]):
        self._data, self._members = data, members
        self._rule = Rule(list(members), data.space.is_wide)
        self._even = _even_shares(data.labels.candidates[data.labelled])
        # Untested rows stay in every fold, where they would vouch for their own subjects.
        self._tests_all = data.tested_groups is None
        rows = data.labelled if self._tests_all else data.tested
        fixed = {name: member for name, member in members.items() if not member.reads_shares}
        self._fixed = each_member(
            fixed, lambda _, one: one.out_of_fold(rows, self._even[: len(rows)])
        )

    def resolve_ambiguity(self, candidates: Flags, n_rounds: int) -> Weighing:
        """Alternate fitting with sharing the ambiguous tested rows by their out-of-fold logits."""
        found = self._weigh(self._data.tested, candidates, _even_shares(candidates))
        for _ in range(n_rounds if candidates.sum() > len(candidates) else 0):
            shares = _among_candidates(found.scores, candidates, found.noise)
            found = self._weigh(self._data.tested, candidates, shares)
        return found

    def weigh_all(self) -> Weighing:
        """Also learn from the labelled rows that found no room among the landmarks."""
        data, n_tested = self._data, self._data.n_tested
        candidates = data.labels.candidates[data.labelled]
        if self._tests_all and candidates.sum() == len(candidates):
            return self._weigh(data.labelled, candidates[:n_tested], self._even)
        found = self.resolve_ambiguity(candidates[:n_tested], _ROUNDS)
        if len(data.labelled) == n_tested:
            return found
        shares = np.vstack([found.shares, self._even[n_tested:]])
        if len(unsure := n_tested + np.flatnonzero(candidates[n_tested:].sum(axis=1) > 1)):
            logits: Any = sum(
                weight
                * member.training_scores(
                    member.fit(data.tested, found.shares), data.labelled[unsure]
                )
                for member, weight in zip(self._members.values(), found.weights, strict=True)
            )
            shares[unsure] = _among_candidates(logits, candidates[unsure], found.noise)
        if not self._tests_all:
            return found._replace(shares=shares)
        return self._weigh(data.labelled, candidates[:n_tested], shares)

    def _weigh(self, rows: Ints, candidates: Flags, shares: Floats) -> Weighing:
        out_of_fold = np.empty((len(self._members), *candidates.shape))
        places = dict(zip(self._members, out_of_fold, strict=True))

        def score(name: str, member: Member) -> None:
            is_fixed = name in self._fixed
            found = self._fixed[name] if is_fixed else member.out_of_fold(rows, shares)
            places[name][:] = centred(found)

        each_member(self._members, score, len(rows) <= min(len(candidates), _MOST_QUICK_ROWS))
        tested = shares[: len(candidates)]
        worth = self._data.test_worth(tested)
        weights = stack_weights(self._rule, out_of_fold, candidates, tested, worth)
        return Weighing(shares, candidate_noise(candidates, tested), out_of_fold, weights)


def candidate_noise(candidates: Flags, shares: Floats) -> Floats:
    """Return the log odds that each class is listed for a row of another, given class shares."""
    named = ~candidates.all(axis=1)
    listed, held, n_rows = candidates[named].sum(axis=0), shares[named].sum(axis=0), named.sum()
    typical = (listed.sum() - n_rows + 0.5) / (n_rows * (len(listed) - 1) + 1)
    return logit((listed - held + _PRIOR_ROWS * typical) / (n_rows - held + _PRIOR_ROWS))


def candidate_log_odds(candidates: Flags, noise: Floats) -> Floats:
    """Doubt a class that is often listed in error, or it would swallow those it appears beside."""
    # Bayes' rule would take the whole log odds, but they feed back into their own estimate.
    return np.where(candidates, -noise / 2, -np.inf)


def _among_candidates(logits: Floats, candidates: Flags, noise: Floats) -> Floats:
    return softmax(logits + candidate_log_odds(candidates, noise), axis=1)


def _even_shares(candidates: Flags) -> Floats:
    return candidates / candidates.sum(axis=1, keepdims=True)
