"""The loop's choices: which labels to stand by, whether to teach or to check, and on which rows."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.hints.named_sets import NamedSets, places_among
from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.internals import fitted_copy
from fewlabel._auto.labelling.clusters import N_CLUSTERS
from fewlabel._auto.labelling.planning import Plan, Planner
from fewlabel._auto.labelling.progress import Progress, Round
from fewlabel._auto.labelling.proof import draw_checks
from fewlabel._auto.labelling.setup import Setup
from fewlabel._auto.pipeline import Analysis
from fewlabel._base.types import Flags, Floats, Ints

_USUAL_DOUBT = 0.2  # For the forecast before any class is named.


class Guesses(NamedTuple):
    classes: NDArray[Any]
    chances: Floats  # By row and class.


@dataclass(frozen=True)
class Policy:
    setup: Setup
    progress: Progress
    max_error: float
    confidence: float
    budget: int | None

    @property
    def given(self) -> Supervision:
        """With the answers so far, and a column for each class that was ever named."""
        return self.setup.given.with_labels(self.progress.answers, targeted=self.progress.targeted)

    @property
    def n_affordable(self) -> int:
        n_open = self.setup.count_subjects(self.progress.is_open)
        if self.budget is None:
            return n_open
        return int(np.clip(self.budget - self.progress.n_answers, 0, n_open))

    @cached_property
    def error_bound(self) -> float:
        most_wrong = self.progress.proof(self.confidence).most_wrong()
        return int(most_wrong[-1]) / len(most_wrong)

    @property
    def done(self) -> bool:
        return self.error_bound <= self.max_error

    def planner(self) -> Planner:
        progress, subjects = self.progress, self.setup.subjects
        doubts = progress.doubts if len(progress.classes) else _USUAL_DOUBT * progress.doubts
        n_labels = max(self.setup.count_subjects(~progress.is_open), N_CLUSTERS)
        known = progress.proof(self.confidence), progress.outcomes.risks(doubts)
        return Planner(*known, subjects, progress.is_open, n_labels)

    def plan(self) -> Plan | None:
        """Return the plan for the error that was asked for, or else the best that is in reach."""
        planner = self.planner()
        if (plan := planner.plan(self.max_error)).n_answers <= self.n_affordable:
            return plan
        return planner.lesser_plan(self.max_error, self.n_affordable)

    def analysed(self) -> tuple[AutoClassifier, Analysis]:
        """Fit the whole default to the answers, and let it stand by the loop's labels."""
        setup, progress = self.setup, self.progress
        classes, held = progress.answers.classes, progress.answers.held
        is_used = held.any(axis=0) | np.isin(np.arange(len(classes)), progress.codes)
        answers = NamedSets(classes[is_used], held[:, is_used])
        given = setup.given.with_labels(answers, targeted=progress.targeted)
        places = np.full(len(classes) + 1, -1)
        places[:-1][is_used] = places_among(answers.classes, given.labels.classes)
        inputs = setup.table, given, setup.covariates, setup.index
        return fitted_copy(setup.classifier, *inputs, places[progress.codes])

    def guesses(self) -> Guesses | None:
        """Refit the model, if two classes are told apart. This is the slow part of a round."""
        chances = self.setup.chances(self.given) if len(self.progress.classes) else None
        return None if chances is None else Guesses(self.progress.classes, chances)

    def learned(self, guesses: Guesses | None) -> Progress:
        """Relabel the rows. A label that changes loses its evidence, which may not be worth it.

        The guesses may be from before the last answers.
        """
        progress = self.progress
        if len(progress.classes) == 0:
            return progress
        if guesses is None:
            doubt = 1 / (np.sum(~progress.is_open) + 2)
            return progress.with_labels(progress.codes, np.full(len(progress.codes), doubt))
        chances = np.zeros(progress.answers.held.shape)
        chances[:, places_among(guesses.classes, progress.classes)] = guesses.chances
        newest = self._labelled(chances, chances)
        if not progress.evidence.any():
            return newest.progress
        plan = newest.plan()
        merits = (1e-9 + (plan.stake if plan else 0)) * chances - progress.evidence[:, :-1]
        kept = self._labelled(chances, merits)
        ours, theirs = (one.planner().plan(self.max_error).n_answers for one in (kept, newest))
        return (newest if theirs <= min(ours, self.n_affordable) else kept).progress

    def _labelled(self, chances: Floats, merits: Floats) -> Self:
        allowed = self.progress.held[:, :-1]
        codes = np.where(allowed, merits, -np.inf).argmax(axis=1)
        own = chances[np.arange(len(codes)), codes] / ((chances * allowed).sum(axis=1) + 1e-300)
        return replace(self, progress=self.progress.with_labels(codes, (1 - own).clip(0, 0.999)))

    def with_round(self, n: int) -> Progress:
        """Choose up to ``n`` subjects to ask about, unless no answer can help."""
        progress, n = self.progress, min(n, self.n_affordable)
        if n == 0:
            return progress
        plan, unseen = self.plan(), self.setup.clusters.unseen(progress.is_open)
        if len(unseen) or len(progress.classes) == 0:
            return self._with_lessons(n if len(progress.classes) else len(unseen[:n]) or n)
        if plan is None or plan.n_answers == 0:
            return progress if self.budget is None else self._with_lessons(n)
        if plan.n_lessons:
            return self._with_lessons(min(n, ceil(self.n_affordable - plan.n_checks)) or 1)
        return self._with_checks(plan, min(n, ceil(plan.n_checks)))

    def _with_lessons(self, n: int) -> Progress:
        progress = self.progress
        suggested = self.setup.clusters.suggest(progress.doubts, progress.is_open, n)
        rows = self._open_rows(self.setup.subjects[suggested])
        targeted = progress.targeted | np.isin(np.arange(len(progress.codes)), rows)
        lesson = Round(rows, progress.codes, np.zeros(len(targeted)))
        return replace(progress, round=lesson, targeted=targeted)

    def _with_checks(self, plan: Plan, n: int) -> Progress:
        progress, subjects = self.progress, self.setup.subjects
        at_stake: Flags = plan.goal.rows & progress.is_open
        places = np.searchsorted(plan.subjects, subjects[at_stake])
        # Each round has a stream of its own, so a loop that was saved goes on as it would have.
        random = np.random.default_rng([self.setup.seed, progress.n_answers])
        drawn, won = draw_checks(plan.rates, np.bincount(places), plan.stake, n, random)
        gains = np.zeros(len(subjects))
        gains[at_stake] = won[places]
        check = Round(self._open_rows(plan.subjects[drawn]), progress.codes, gains)
        return replace(progress, round=check)

    def _open_rows(self, asked: Ints) -> Ints:
        """Return those of these subjects, in their order."""
        subjects, turns = self.setup.subjects, np.full(len(self.setup.subjects), len(asked))
        np.minimum.at(turns, asked, np.arange(len(asked)))
        rows = np.flatnonzero(self.progress.is_open & (turns[subjects] < len(asked)))
        return rows[np.argsort(turns[subjects[rows]], kind="stable")]
