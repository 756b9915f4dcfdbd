"""The labelling loop: from no labels or any, to a table whose error is proven."""

import warnings
from math import ceil, isinf, log
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import check_random_state

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.findings.hints import MissingMarkers
from fewlabel._auto.hints.named_sets import all_classes
from fewlabel._auto.internals import read_inputs
from fewlabel._auto.labelling.answers import check_words, read_answers
from fewlabel._auto.labelling.clusters import N_CLUSTERS
from fewlabel._auto.labelling.policy import Policy
from fewlabel._auto.labelling.progress import Progress
from fewlabel._auto.labelling.setup import Setup
from fewlabel._base.frames import row_index
from fewlabel._base.types import Flags, Ints, Seed
from fewlabel._base.validation import check_count, check_number, row_positions
from fewlabel._base.wording import counted
from fewlabel._preprocessing.covariates import covariate_positions


class LabellingLoop:
    """Labels a table to an error that you choose, and proves it, for few answers of your own.

    Call ``ask`` and ``tell`` in turn until it is ``done``. Some rows that it asks about teach its
    model, and others are random checks. The proof rests on those checks and on your answers being
    right, never on the model. You may look, stop or ``save`` at any time.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_rows, n_features)
        The table, as for :meth:`AutoClassifier.fit`.
    y : array-like of shape (n_rows,), optional
        The labels that you have already. They count as right, so pass guesses as ``hints``.
    max_error : float, default=0.05
        The share of all rows that may end with a wrong label. You may change it later.
    confidence : float, default=0.9
        The least chance that all that the loop claims is true.
    budget : int, optional
        The most answers to ask for. If they look too few, it warns, and proves what it can: the
        error for a part of the table, or else a larger error. You may change it later.
    random_state : int, RandomState or None, default=0
        Seeds the checks and the model.
    groups, batch, targeted, covariates, hints, markers : optional
        As for :meth:`AutoClassifier.fit`. With ``groups``, it asks about all rows of a subject at
        once, and counts that as one answer, unless some subject has over 50 rows.
    hierarchy, preprocessor, n_jobs : optional
        As for :class:`AutoClassifier`.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from fewlabel import LabellingLoop
    >>> X, truth = load_digits(return_X_y=True)
    >>> loop = LabellingLoop(X, max_error=0.05)
    >>> while not loop.done:
    ...     rows = loop.ask(20)
    ...     loop.tell(rows, truth[rows])
    >>> loop.n_answers < 300, bool((loop.labels != truth).mean() <= loop.error_bound <= 0.05)
    (True, True)
    """

    _progress: Progress
    _model: AutoClassifier | None

    def __init__(
        self,
        X: Any,
        y: Any = None,
        max_error: float = 0.05,
        confidence: float = 0.9,
        budget: int | None = None,
        random_state: Seed = 0,
        *,
        groups: Any = None,
        batch: Any = None,
        targeted: Any = None,
        covariates: Any = None,
        hints: Any = None,
        markers: Any = None,
        hierarchy: Any = None,
        preprocessor: Any = "auto",
        n_jobs: int | None = None,
    ):
        _check_aims(max_error, confidence, budget)
        seed = int(check_random_state(random_state).randint(2**31 - 1))
        classifier = AutoClassifier(
            preprocessor=preprocessor, hierarchy=hierarchy, random_state=seed, n_jobs=n_jobs
        )
        design = {"groups": groups, "batch": batch, "targeted": targeted}
        check_words(y, "y")
        table, given, named = read_inputs(classifier, X, y, hints, markers, **design)
        covariates = covariate_positions(covariates, classifier)
        setup = Setup(classifier, table, given, covariates, seed, row_index(X))
        progress = Progress.start(named, given.labels.classes, given.labels.targeted)
        self._resume(Policy(setup, progress, max_error, confidence, budget))
        if given.markers and given.markers.missing:
            warnings.warn(str(MissingMarkers(given.markers.missing)), FindingWarning, stacklevel=2)
        _ = setup.clusters  # A table that cannot be used is refused before anyone answers.
        self._learn()

    def ask(self, n: int = 20) -> Ints:
        """Return the positions of up to ``n`` rows to label next, or all rows of ``n`` subjects.

        A row comes again until it has an answer. None comes once the loop is done, has spent its
        budget, or can prove no more.
        """
        check_count("n", n)
        if self.done:
            return np.empty(0, dtype=np.int64)
        if self._progress.round is None:
            self._progress = self._policy.with_round(n)
        rows = self._progress.waiting
        return rows[pd.factorize(self._setup.subjects[rows])[0] < n]

    def tell(self, rows: Any, answers: Any) -> None:
        """Take your answers for some or all of the rows that were asked about.

        An answer has the form of an item of ``y``: a class, which may be new; several candidates;
        or a blank for "cannot tell", which counts as if the row's label were wrong. You may also
        correct a row that has an answer or a label. If the call fails, it changes nothing.
        """
        if np.ndim(rows) == 0:
            answers = [answers]
        rows = row_positions(rows, len(self._progress.codes))
        if len(rows) == 0:
            why = "" if len(self.ask(1)) else " The loop has nothing more to ask, so leave it."
            raise ValueError(f"tell got no rows.{why} {self}")
        named = read_answers(self._setup, self._progress, rows, answers)
        progress = self._progress.with_classes(all_classes(self._progress.answers, named))
        self._progress = progress.with_answers(rows, named, self._setup.subjects)
        self._model = None
        if self._progress.round is None:
            self._learn()

    @property
    def done(self) -> bool:
        """Whether at most ``max_error`` of ``labels`` are wrong, with the given confidence."""
        return self._policy.done

    @property
    def labels(self) -> NDArray[Any]:
        """A label for every row, your exact answers among them. ``None`` until a class is named."""
        classes, codes = self._progress.classes, self._progress.codes
        return classes[codes] if len(classes) else np.full(len(codes), None)

    @property
    def error_bound(self) -> float:
        """The share of ``labels`` that may be wrong, as far as the checks have shown."""
        return self._policy.error_bound

    @property
    def proven(self) -> Flags:
        """Marks the largest part of the table for which ``max_error`` is proven."""
        planner = self._policy.planner()
        order = planner.surest_first()
        sizes = np.arange(1, len(order) + 1)
        holds = planner.proof.most_wrong(order) / sizes <= self.max_error
        return np.argsort(order) < sizes[holds].max(initial=0)

    @property
    def answers_left(self) -> int | None:
        """A rough forecast, whatever the budget. ``None`` if you could not tell too many rows."""
        if self.done:
            return 0
        n_answers = self._policy.planner().plan(self.max_error).n_answers
        return None if isinf(n_answers) else max(ceil(n_answers), 1)

    @property
    def n_answers(self) -> int:
        """The answers so far. Corrections do not count."""
        return self._progress.n_answers

    @property
    def confidence(self) -> float:
        """It is fixed at the start."""
        return self._confidence

    @property
    def model(self) -> AutoClassifier:
        """The default classifier, fitted to all answers. Use it for new rows and for its findings.

        Its ``transduction_`` is ``labels``. The proof does not cover what it predicts for new rows.
        """
        if self._model is None:
            self._model = self._policy.analysed()[0]
        return self._model

    def __str__(self) -> str:
        n_rows, bound = len(self._progress.codes), percent_bound(self.error_bound)
        status = (
            f"After {counted(self.n_answers, 'answer')}, at most {bound} of "
            f"the {n_rows:,} labels are wrong, with {self.confidence * 100:g}% confidence."
        )
        if self.done:
            return status
        if 2 * (n_proven := self.proven.sum()) >= n_rows:
            status += f" Among {n_proven:,} of them, it is at most {self.max_error * 100:g}%."
        return f"{status} {self._forecast(self._needed())}"

    def __repr__(self) -> str:
        return f"<LabellingLoop: {self}>"

    def _resume(self, policy: Policy) -> None:
        self._setup, self._progress = policy.setup, policy.progress
        self.max_error, self.budget = policy.max_error, policy.budget
        self._confidence = policy.confidence
        self._model = None
        self._warned_of: tuple[float, int | None] | None = None

    @property
    def _policy(self) -> Policy:
        aims = self.max_error, self._confidence, self.budget
        _check_aims(*aims)
        budget = None if self.budget is None else int(self.budget)
        return Policy(self._setup, self._progress, float(aims[0]), float(aims[1]), budget)

    def _learn(self) -> None:
        """Labels that are proven stay as they are."""
        if self._progress.evidence.any() and self.done:
            return
        policy, aims = self._policy, (self.max_error, self.budget)
        self._progress = policy.learned(policy.guesses())
        if self.done or aims == self._warned_of:
            return
        left = self._needed()
        if left is None or (self.budget is not None and self.n_answers + left > self.budget):
            self._warned_of = aims
            budget = "" if left is None else f" The budget of {self.budget:,} is likely too small."
            warnings.warn(
                f"{self._forecast(left)}{budget} The loop will prove what it can: that error for a "
                "part of the table, or a larger one.",
                stacklevel=3,
            )

    def _needed(self) -> int | None:
        """Return ``answers_left``, or the least that it may be while no class is named."""
        left = self.answers_left
        if left is None or len(self._progress.classes):
            return left
        return min(left, N_CLUSTERS + ceil(log(1 - self.confidence, 1 - self.max_error)))

    def _forecast(self, left: int | None) -> str:
        aim = f"{self.max_error * 100:g}% for the whole table"
        if left is None:
            blanks = " (-1 stands for 'cannot tell')" * (self._progress.classes.tolist() == [1])
            return f"Too many answers name no single class{blanks} to prove {aim}.{self._instead()}"
        if len(self._progress.classes) == 0:
            return f"Proving {aim} will take {counted(left, 'answer')} or more."
        return f"Proving {aim} will take about {counted(left, 'more answer')}."

    def _instead(self) -> str:
        if (plan := self._policy.plan()) is None or plan.n_answers == 0:
            return ""
        return (
            f" Proving {percent_bound(plan.goal.max_error)} for {plan.goal.rows.sum():,} rows will "
            f"take about {counted(ceil(plan.n_answers), 'more answer')}."
        )


def _check_aims(max_error: float, confidence: float, budget: int | None) -> None:
    check_number("max_error", max_error, above=0, below=1)
    check_number("confidence", confidence, least=0.5, below=1)
    if budget is not None:
        check_count("budget", budget)


def percent_bound(bound: float) -> str:
    """Round up, so that the text claims no more than was proven."""
    return f"{ceil(round(1000 * bound, 6)) / 10:g}%"


def policy_of(loop: LabellingLoop) -> Policy:
    """Return all that a file needs."""
    return loop._policy


def resumed(policy: Policy, loop: LabellingLoop | None = None) -> LabellingLoop:
    """Bring this loop, or a new one, to that state."""
    _check_aims(policy.max_error, policy.confidence, policy.budget)
    loop = loop or object.__new__(LabellingLoop)
    loop._resume(policy)
    return loop
