"""Fits the members, and adds up their scores."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from fewlabel._auto.members.adapter import FittedClassifier
from fewlabel._auto.members.base import Member, Predictor, centred, each_member
from fewlabel._auto.members.logistic import BASELINE, Logistic
from fewlabel._auto.members.subjects import are_paired
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.representation import Rows
from fewlabel._auto.stack.ambiguity import weigh_members
from fewlabel._auto.stack.single_columns import SINGLE_COLUMNS, fit_single_columns
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.runtime import progress_bar
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.matrix import blocks

_ROWS_OF_A_BLOCK = 8192
_SCORES_AT_ONCE = 10_000_000


@dataclass(frozen=True)
class Stack:
    """A row's scores are the weighted sum of the members' scores. They are roughly logits."""

    predictors: dict[str, Predictor]
    weights: dict[str, float]

    @property
    def classifiers(self) -> dict[str, Any]:
        """The fitted members that are not built in."""
        found = self.predictors.items()
        return {name: one.classifier for name, one in found if isinstance(one, FittedClassifier)}

    @property
    def corrects_batches(self) -> bool:
        """Only the built-in members read the aligned rows."""
        return len(self.classifiers) < len(self.predictors)

    @property
    def lone_method(self) -> Any:
        """The only member, if that is one of fewlabel's classifiers."""
        first = next(iter(self.classifiers.values()), None)
        is_lone = len(self.predictors) == 1 and isinstance(first, CandidateClassifier)
        return first if is_lone else None

    def scores(self, rows: Rows, threads: int) -> Floats:
        if self.classifiers:
            return self.scores_of_block(rows, threads)
        pieces = [rows.take(block) for block in blocks(len(rows.positions), 1, _ROWS_OF_A_BLOCK)]
        task = partial(self.scores_of_block, threads=threads)
        return np.vstack(list(on_threads(task, pieces, threads)))

    def scores_of_block(self, rows: Rows, threads: int) -> Floats:
        used = [name for name, weight in self.weights.items() if weight] or list(self.weights)[:1]
        terms = (self.weights[name] * self.predictors[name].scores(rows, threads) for name in used)
        return centred(np.asarray(sum(terms)))


@dataclass(frozen=True)
class StackFit:
    """The stack, and what it says of the landmarks and the labelled rows."""

    data: TrainingSet
    members: dict[str, Member]
    stack: Stack
    baseline: Predictor  # Logistic regression alone.
    shares: Floats  # The labelled rows' share of each class.
    noise: Floats  # See ``candidate_noise``.
    nested: Floats  # See ``weigh_members``.
    influence: dict[str, float]  # Each member's share in the decision.
    rows: Ints  # Ascending. The others may be millions, so they wait for ``score_table``.
    # For those rows, out of fold for the tested ones.
    scores: Floats
    baseline_codes: Ints
    single_columns: Floats | None  # Their part in the scores.

    @property
    def has_own_members(self) -> bool:
        """Whether the user has replaced the default members, on which all constants were tuned."""
        return BASELINE not in self.members

    def baseline_codes_of(self, rows: Ints) -> Ints:
        return self.baseline_codes[np.searchsorted(self.rows, rows)]

    def scores_of(self, rows: Ints) -> Floats:
        return self.scores[np.searchsorted(self.rows, rows)]


def fit_stack(
    data: TrainingSet, learners: dict[str, Member], left_out: Ints | None = None
) -> StackFit:
    """The labelled rows that are ``left_out`` teach nothing, but are scored like the others."""
    judged = data.labelled
    data = data if left_out is None else data.without_labels(left_out)
    members = each_member(learners, lambda _, learner: learner.with_labels(data))
    found, nested = weigh_members(data, members)
    out_of_fold = dict(zip(members, found.out_of_fold, strict=True))
    partners = _partners(data, found.shares)
    asked = np.concatenate([data.space.landmarks, judged, *(rows for _, rows in partners)])
    is_foreign = any(member.is_foreign for member in members.values())
    asked = np.arange(len(data.labels.blank)) if is_foreign else np.unique(asked)

    def finish(name: str, member: Member) -> tuple[Predictor, Floats]:
        predictor = member.fit(data.labelled, found.shares)
        own = (
            out_of_fold[name]
            if name in members
            else member.out_of_fold(data.labelled, found.shares)
        )
        return predictor, _scores(member, predictor, own, found.shares, asked, partners)

    baseline = members.get(BASELINE) or Logistic(data.space).with_labels(data)
    weights = dict(zip(members, found.weights.tolist(), strict=True))
    blank = data.labels.blank[asked]
    decided = blank if blank.any() else np.isin(asked, data.tested)
    total, predictors, spreads = np.zeros((len(asked), found.shares.shape[1])), {}, {}
    for group in _in_groups({**members, BASELINE: baseline}, total.size):
        for name, (predictor, scores) in each_member(group, finish).items():
            if name == BASELINE:
                baseline_fit = predictor, scores.argmax(axis=1)
            if name in members:
                total += weights[name] * scores
                predictors[name], spreads[name] = predictor, float(scores[decided].std())

    scale = 1.0 if BASELINE in members else _scale_of_logits(total)
    has_defaults, nested = BASELINE in members and len(members) > 1, scale * nested
    added = (
        fit_single_columns(data, found.shares[: data.n_tested], nested) if has_defaults else None
    )
    scale *= added.factor if added else 1
    weights = {name: scale * weight for name, weight in weights.items()}
    total *= scale
    by_columns = None
    if added:
        by_columns = added.predictor.scores(data.space.rows.take(asked), data.space.threads)
        by_columns[np.searchsorted(asked, data.tested)] = added.out_of_fold
        total += by_columns
        predictors[SINGLE_COLUMNS], weights[SINGLE_COLUMNS] = added.predictor, 1.0
        spreads[SINGLE_COLUMNS] = float(by_columns[decided].std())
        nested = added.factor * nested + added.out_of_fold
    return StackFit(
        data=data,
        members=members,
        stack=Stack(predictors, weights),
        baseline=baseline_fit[0],
        shares=found.shares,
        noise=found.noise,
        nested=nested,
        influence=_influence({name: weights[name] * spreads[name] for name in weights}),
        rows=asked,
        scores=total,
        baseline_codes=baseline_fit[1],
        single_columns=by_columns,
    )


def _in_groups(members: dict[str, Member], n_scores: int) -> list[dict[str, Member]]:
    """With many classes, the scores of all members at once would take too much memory."""
    items, size = list(members.items()), max(_SCORES_AT_ONCE // n_scores, 2)
    return [dict(items[start : start + size]) for start in range(0, len(items), size)]


def score_table(fit: StackFit, verbose: bool = False, near: csr_array | None = None) -> Floats:
    """Return the scores of every training row.

    Given each row's weights on the nodes ``near`` it, the local members are interpolated. That is
    far quicker, but differs a little from what they would give the same row as a new one.
    """
    space, scores = fit.data.space, np.empty(fit.data.labels.candidates.shape)
    scores[fit.rows] = fit.scores
    others = np.delete(np.arange(len(scores)), fit.rows)
    predictors, weights = fit.stack.predictors, fit.stack.weights
    hinted = [name for name, member in fit.members.items() if member.reads_hints]
    local = [name for name, member in fit.members.items() if member.is_local and near is not None]
    rest = Stack(
        predictors, {name: weights[name] for name in weights if name not in hinted + local}
    )

    def summed(names: list[str], rows: Ints) -> Any:
        return sum(
            weights[name] * centred(fit.members[name].training_scores(predictors[name], rows))
            for name in names
        )

    def score(rows: Ints) -> None:
        scores[rows] = rest.scores_of_block(space.rows.take(rows), space.threads)
        scores[rows] += summed(hinted, rows)

    pieces = [others[block] for block in blocks(len(others), 1, _ROWS_OF_A_BLOCK)]
    with progress_bar(verbose and len(pieces) > 1, "Scoring rows", len(pieces)) as bar:
        for _ in on_threads(score, pieces, space.threads):
            bar.update()
    if near is not None and local and len(others):
        scores[others] += near[others] @ summed(local, space.node_rows)
    return scores


def _scale_of_logits(scores: Floats) -> float:
    """The user's members may be as sure or as shy as they like. Make a usual row fairly sure."""
    n_classes = scores.shape[1]
    lead = scores.max(axis=1).mean() * n_classes / (n_classes - 1)
    return float((1 + np.log(n_classes)) / lead) if lead > 1e-9 else 1.0


def _influence(spreads: dict[str, float]) -> dict[str, float]:
    total = sum(spreads.values())
    shares = {name: size / total if total else 1 / len(spreads) for name, size in spreads.items()}
    return dict(sorted(shares.items(), key=lambda pair: -pair[1]))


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
