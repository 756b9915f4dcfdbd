"""The default classifier."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel._auto.ambiguity import resolve
from fewlabel._auto.assessment import assess
from fewlabel._auto.committee import Committee, measure_reach
from fewlabel._auto.gaps import lopsided_columns, missing_shares, most_missing
from fewlabel._auto.parts import PARTS
from fewlabel._auto.sampling import draw_sample
from fewlabel._auto.spaces import Geometry
from fewlabel._auto.suggestions import cover_doubts
from fewlabel._auto.trial import Surplus, Trial
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import Labels
from fewlabel._base.runtime import progress_bar, thread_count
from fewlabel._base.types import Flags, Floats, Ints, Seed
from fewlabel._base.validation import check_count
from fewlabel._base.wording import listed
from fewlabel._preprocessing.encoding import Encoding


@dataclass(eq=False, repr=False, kw_only=True)
class AutoClassifier(CandidateClassifier):
    """The default classifier: it needs no tuning, and says how far to trust it.

    Logistic regression on the labelled rows is blended with five kernel learners that also use the
    blank rows. A learner counts for more the better it predicts left-out labels. X may be sparse,
    and may have missing cells and categorical columns.

    Parameters
    ----------
    random_state : int, RandomState or None, default=0
        Draws the sample that stands for a table of over 2,000 rows.
    n_jobs : int, optional
        The most threads for the core. The default is all that are allowed.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A label for each training row.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Their calibrated probabilities.
    assessment_ : object
        ``accuracy`` expected on the blank rows, its 90% ``interval``, ``baseline_accuracy`` and the
        parts' ``weights``. Print it for a verdict in words.
    unsupported_ : ndarray of bool, shape (n_rows,)
        The blank rows that lie far from every label, or lack far more cells than the labelled rows
        do. Their probabilities are flattened.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel import AutoClassifier
    >>> X, truth = load_wine(return_X_y=True)
    >>> y = [label if row % 12 == 0 else None for row, label in enumerate(truth)]
    >>> model = AutoClassifier().fit(X, y)
    >>> low, high = model.assessment_.interval
    >>> bool(0.9 < (model.transduction_ == truth).mean() <= high)
    True
    """

    random_state: Seed = 0
    n_jobs: int | None = None
    verbose: bool = False

    def suggest(self, n: int = 5) -> Ints:
        """Return the positions of the ``n`` training rows most worth labelling next, best first.

        They are blank or ambiguous, stand for many doubtful rows, and differ from each other.
        If fewer than ``n`` rows lack an exact label, all of those come back.
        """
        check_is_fitted(self, "classes_")
        check_count("n", n)
        doubts = 1 - self.label_distributions_.max(axis=1)
        rows = self._sample_rows
        chosen = rows[
            cover_doubts(self._committee.coordinates["ranks"], doubts[rows], self._exact[rows], n)
        ]
        others = np.setdiff1d(np.flatnonzero(~self._exact), rows)
        return np.r_[chosen, others[np.argsort(-doubts[others], kind="stable")]][:n]

    def is_unsupported(self, X: Any) -> Flags:
        """Return for new rows what ``unsupported_`` holds for the training rows."""
        check_is_fitted(self, "classes_")
        return self._consult(self._check_table(X, reset=False))[1] > self._committee.reach

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        thread_count(self.n_jobs)

    def _check_table(self, X: Any, reset: bool) -> Floats:
        if reset:
            self._encoding, values = Encoding.learn(X, self)
            return values
        return self._encoding.apply(X, self)

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        threads, gaps = thread_count(self.n_jobs), np.isnan(X)
        X = self._encoding.filled(X)
        if len(ignored := lopsided_columns(gaps, labels.blank)):
            self._warn_of_ignoring(ignored)
            X[:, ignored] = self._encoding.fills[ignored]  # X had gaps, so it is our own copy.
        with progress_bar(self.verbose, "Learning", len(PARTS) + 2) as bar:
            trial = self._convene(X, labels, bar.update)
            committee, rows, outcome = self._committee, self._sample_rows, trial.outcome
            logits, distances = np.zeros(labels.candidates.shape), np.zeros(len(X))
            logits[rows] = outcome.logits()
            distances[rows] = committee.distances(committee.coordinates["standard"], threads)
            others = np.setdiff1d(np.flatnonzero(~labels.exact), rows)
            logits[others], distances[others] = committee.consult(X[others], threads)
            bar.update()
        missing = self._missing_shares(gaps)
        self._most_missing = most_missing(missing[~labels.blank])
        distances = np.where(labels.blank, self._lengthened(distances, missing), 0)
        logits = committee.flattened(logits, distances)
        self.unsupported_, self._exact = distances > committee.reach, labels.exact
        self.assessment_, self._sharpness = assess(
            trial, logits[rows], labels, self.unsupported_[rows]
        )
        decoys = np.where(labels.ambiguous[:, None], outcome.decoys, 0)
        return resolve(self._sharpness * logits, labels.candidates, decoys)

    def _convene(self, X: Floats, labels: Labels, step: Callable[[], object]) -> Trial:
        random, threads = check_random_state(self.random_state), thread_count(self.n_jobs)
        labelled, blank, left = draw_sample(X, labels, random, threads)
        self._sample_rows = np.r_[labelled, blank]
        sample = X[self._sample_rows]
        if (sample == sample[0]).all():
            raise ValueError("Every column of X is constant or empty, so no row can be told apart.")
        geometry = Geometry(sample, threads)
        surplus = Surplus(geometry.place(X[left]), labels.candidates[left]) if len(left) else None
        trial = Trial(geometry, labels.candidates[labelled], surplus, step)
        self._committee = Committee(
            sample,
            len(labelled),
            geometry.coordinates,
            trial.readouts,
            trial.outcome.weights_by_name(),
            measure_reach(geometry, len(labelled)),
        )
        return trial

    def _warn_of_ignoring(self, columns: Ints) -> None:
        features = np.unique(self._encoding.sources(self.n_features_in_)[columns])
        names = getattr(self, "feature_names_in_", np.arange(self.n_features_in_))[features]
        warnings.warn(
            "Columns that the labelled rows hold but most blank rows lack are ignored: "
            f"{listed(list(map(str, names)))}. To use them, fill them in.",
            stacklevel=5,
        )

    def _missing_shares(self, gaps: Flags) -> Floats:
        sources = self._encoding.sources(self.n_features_in_)
        return missing_shares(gaps, self._committee.sample, sources)

    def _lengthened(self, distances: Floats, missing: Floats) -> Floats:
        """Put rows with too many gaps out of reach, since filling has moved them to the centre."""
        beyond = self._committee.reach / (1.000001 - missing)
        return np.where(missing > self._most_missing, np.maximum(distances, beyond), distances)

    def _consult(self, X: Floats) -> tuple[Floats, Floats]:
        filled, threads = self._encoding.filled(X), thread_count(self.n_jobs)
        logits, distances = self._committee.consult(filled, threads)
        return logits, self._lengthened(distances, self._missing_shares(np.isnan(X)))

    def _score_rows(self, X: Floats) -> Floats:
        return softmax(self._sharpness * self._committee.flattened(*self._consult(X)), axis=1)
