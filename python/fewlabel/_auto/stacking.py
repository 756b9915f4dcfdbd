"""Fits the members, shares out ambiguous rows, and adds up the members' scores."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy.special import logit, softmax

from fewlabel._auto.calibration import Evidence, gather_evidence
from fewlabel._auto.members.adapter import FittedClassifier
from fewlabel._auto.members.base import Member, Predictor, centred
from fewlabel._auto.members.logistic import BASELINE, Logistic
from fewlabel._auto.representation import Rows
from fewlabel._auto.subjects import are_paired
from fewlabel._auto.training import TrainingSet
from fewlabel._auto.weights import Rule, stack_weights
from fewlabel._base.runtime import progress_bar
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._preprocessing.matrix import blocks

Result = TypeVar("Result")

_AMBIGUITY_ROUNDS = 12, 5  # For the fit itself, and for each fold that tests it.
_PRIOR_ROWS = 10
_ROWS_OF_A_BLOCK = 8192


@dataclass(frozen=True)
class Stack:
    """A row's logits are the weighted sum of the members' scores, plus an offset for each class."""

    predictors: dict[str, Predictor]
    weights: dict[str, float]
    offsets: Floats

    @property
    def has_foreign(self) -> bool:
        return any(isinstance(one, FittedClassifier) for one in self.predictors.values())

    def logits(self, rows: Rows, threads: int) -> Floats:
        if self.has_foreign:
            return self.logits_of_block(rows, threads)
        pieces = [rows.take(block) for block in blocks(len(rows.positions), 1, _ROWS_OF_A_BLOCK)]
        return np.vstack(
            list(on_threads(partial(self.logits_of_block, threads=threads), pieces, threads))
        )

    def logits_of_block(self, rows: Rows, threads: int) -> Floats:
        used = (name for name, weight in self.weights.items() if weight)
        terms = (self.weights[name] * self.predictors[name].scores(rows, threads) for name in used)
        return centred(sum(terms) + self.offsets)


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
    baseline_model: Predictor
    unscored: Ints  # The rows whose logits are left to ``with_all_rows``.
    test_weights: Floats | float = 1.0  # How many such rows each tested row stands for.
    temperature: float | None = None  # At which the offsets give known priors.

    def evidence(self, data: TrainingSet, logits: Floats) -> Evidence:
        """Return what is known of the accuracy of rows with these logits."""
        candidates, shares = data.labels.candidates[data.tested], self.shares[: data.n_tested]
        weights, is_wide = self.test_weights, data.is_wide if BASELINE in self.influence else None
        worth = data.test_worth(shares) * weights * np.mean(weights) / np.mean(np.square(weights))
        worth *= data.is_fair_test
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

    partners = _partners(data, found.shares)
    is_asked = np.ones(len(data.labels.candidates), dtype=bool)
    is_asked[data.others] = any(member.is_foreign for member in members.values())
    for _, rows in partners:
        is_asked[rows] = True
    asked, left_out = np.flatnonzero(is_asked), dict(zip(members, found.out_of_fold, strict=True))

    def finish(name: str, member: Member) -> tuple[Predictor, Floats]:
        predictor = member.fit(data.labelled, found.shares)
        own = left_out[name] if name in members else member.out_of_fold(data.labelled, found.shares)
        return predictor, _scores(member, predictor, own, found.shares, asked, partners)

    fits = each_member({**members, BASELINE: members.get(BASELINE) or Logistic(data)}, finish)
    weights = dict(zip(members, found.weights.tolist(), strict=True))
    logits, baseline = (np.zeros(data.labels.candidates.shape) for _ in range(2))
    logits[asked] = sum(weights[name] * fits[name][1] for name in members)
    baseline[asked], blank = fits[BASELINE][1], data.labels.blank[asked]
    spreads = {
        name: float(weights[name] * (fits[name][1][blank] if blank.any() else left_out[name]).std())
        for name in members
    }
    total = sum(spreads.values())
    labelled, landmarks = found.shares.sum(axis=0) + 1, np.searchsorted(asked, data.landmarks)
    return StackFit(
        Stack({name: fits[name][0] for name in members}, weights, np.zeros(candidates.shape[1])),
        found.shares,
        found.noise,
        logits,
        baseline,
        nested if is_ambiguous else found.logits,
        {name: size / total if total else 1 / len(members) for name, size in spreads.items()},
        labelled / labelled.sum(),
        [fits[name][1][landmarks] for name in members],
        fits[BASELINE][0],
        np.flatnonzero(~is_asked),
    )


def with_all_rows(data: TrainingSet, fit: StackFit, verbose: bool = False) -> StackFit:
    """Score the rows that no fit needed, in place. It is done once, as they may be millions."""

    def score(rows: Ints) -> None:
        block = data.rows.take(rows)
        fit.logits[rows] = fit.stack.logits_of_block(block, data.threads)
        fit.baseline[rows] = centred(fit.baseline_model.scores(block, data.threads))

    pieces = [fit.unscored[block] for block in blocks(len(fit.unscored), 1, _ROWS_OF_A_BLOCK)]
    with progress_bar(verbose and len(pieces) > 1, "Scoring rows", len(pieces)) as bar:
        for _ in on_threads(score, pieces, data.threads):
            bar.update()
    return replace(fit, unscored=fit.unscored[:0])


def each_member(
    members: dict[str, Member], task: Callable[[str, Member], Result], is_quick: bool = False
) -> dict[str, Result]:
    """Run a task for each member, on several threads unless that is unsafe or not worth it."""
    threads = min(
        (1 if is_quick or one.is_foreign else one.data.threads for one in members.values()),
        default=1,
    )
    results = on_threads(lambda name: task(name, members[name]), list(members), threads)
    return dict(zip(members, results, strict=True))


def _partners(data: TrainingSet, shares: Floats) -> list[tuple[Ints, Ints]]:
    """Return each fold with its blank partners, where a subject's rows differ in class.

    A labelled row would pull its blank partner to the wrong class, which no test shows.
    """
    groups, known = data.labels.groups, data.tested_groups
    if (
        groups is None
        or known is None
        or not are_paired(known, shares[: len(known)].argmax(axis=1))
    ):
        return []
    folds, blank = data.folds(data.n_tested), data.labels.blank
    found = ((fold, np.flatnonzero(np.isin(groups, known[fold]) & blank)) for fold in folds)
    return [(fold, rows) for fold, rows in found if len(rows)]


def _scores(
    member: Member,
    predictor: Predictor,
    out_of_fold: Floats,
    shares: Floats,
    asked: Ints,
    partners: list[tuple[Ints, Ints]],
) -> Floats:
    """Score some ascending rows, which include the tested ones and the partners."""
    data, scores = member.data, np.empty((len(asked), shares.shape[1]))
    is_new, tested = np.ones(len(asked), dtype=bool), np.searchsorted(asked, data.tested)
    scores[tested], is_new[tested] = out_of_fold, False
    if is_new.any():
        scores[is_new] = centred(member.training_scores(predictor, asked[is_new]))
    for fold, rows in partners:
        kept = np.delete(np.arange(data.n_tested), fold)
        others = member.fit(data.tested[kept], shares[kept])
        scores[np.searchsorted(asked, rows)] = centred(member.training_scores(others, rows))
    return scores


class _Stacker:
    def __init__(self, data: TrainingSet, members: dict[str, Member]):
        self._data, self._members = data, members
        self._rule = Rule(list(members), data.is_wide)
        self._even = _even_shares(data.labels.candidates[data.labelled])
        # Untested rows stay in every fold, where they would vouch for their own subjects.
        self._tests_all = data.tested_groups is None
        rows = data.labelled if self._tests_all else data.tested
        fixed = {name: member for name, member in members.items() if not member.reads_shares}
        self._fixed = each_member(
            fixed, lambda _, one: one.out_of_fold(rows, self._even[: len(rows)])
        )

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
        def score(name: str, member: Member) -> Floats:
            is_fixed = name in self._fixed
            return centred(self._fixed[name] if is_fixed else member.out_of_fold(rows, shares))

        scores = each_member(self._members, score, is_quick=len(rows) <= len(candidates))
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
