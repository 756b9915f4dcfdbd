"""What every classifier does with candidate sets."""

from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import check_consistent_length
from sklearn.utils.validation import check_is_fitted

from fewlabel._base.frames import warn_of_order
from fewlabel._base.labels import Labels, match_labels, parse_labels
from fewlabel._base.types import Flags, Floats
from fewlabel._base.validation import check_table
from fewlabel._base.versions import FORMAT_VERSION, PICKLE_MIGRATIONS


def as_distributions(scores: Floats, candidates: Flags | None = None) -> Floats:
    """Scale non-negative scores to sum to 1 over the candidates. All zeros become equal shares."""
    allowed = np.ones_like(scores, dtype=bool) if candidates is None else candidates
    kept = np.where(allowed, scores, 0.0)
    totals = np.einsum("ij->i", kept)  # Far quicker than sum, along so short an axis.
    if (empty := totals == 0).any():
        kept[empty], totals[empty] = allowed[empty], allowed[empty].sum(axis=1)
    kept /= totals[:, None]
    return kept


def refuse_overflow(shares: Floats) -> Floats:
    if len(overflowed := np.flatnonzero(~(shares.sum(axis=1) > 0))):
        raise ValueError(
            f"The scores of row {overflowed[0]} of X overflow. Check that it is in the units of "
            "the training rows."
        )
    return shares


def vote(ballots: list[Floats], tie_breaker: Floats) -> Floats:
    """Count each ballot's best class. The tie-breaking shares add less than one vote."""
    votes = 0.5 * tie_breaker
    for shares in ballots:
        votes[np.arange(len(votes)), shares.argmax(axis=1)] += 1
    return votes


class VersionedEstimator(BaseEstimator):
    """Its pickles carry the format's version: old ones are migrated, and newer ones refused."""

    def __getstate__(self) -> dict[str, Any]:
        return {**super().__getstate__(), "_format_version": FORMAT_VERSION}

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (version := state.pop("_format_version", 1)) != FORMAT_VERSION:
            for migrate in PICKLE_MIGRATIONS:
                state = migrate(type(self), state, version)
        super().__setstate__(state)


class CandidatePredictor(ClassifierMixin, VersionedEstimator, ABC):
    """It labels new rows, and is scored by labels that may be ambiguous or blank."""

    classes_: NDArray[Any]

    @abstractmethod
    def predict_proba(self, X: Any) -> Floats: ...

    def predict(self, X: Any) -> NDArray[Any]:
        """Return the likeliest class of each new row."""
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of labelled rows whose prediction is among their candidates."""
        best = self.predict_proba(X).argmax(axis=1)
        warn_of_order(X, y=y, sample_weight=sample_weight)
        candidates, scored = match_labels(y, self.classes_, len(best))
        if not scored.any():
            raise ValueError(
                "Every row of y is blank, so there is nothing to score. In cross-validation, "
                "use folds that each hold a labelled row."
            )
        check_consistent_length(best, sample_weight)
        weights = None if sample_weight is None else np.asarray(sample_weight)[scored]
        return float(np.average(candidates[scored, best[scored]], weights=weights))

    @abstractmethod
    def _check_parameters(self) -> None: ...


class CandidateClassifier(CandidatePredictor):
    """A subclass gives non-negative class scores; this keeps them inside each row's candidates."""

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from the rows, and label those that are blank or ambiguous.

        Parameters
        ----------
        X : array-like of shape (n_rows, n_features)
            All rows, labelled or not.
        y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
            Exact labels, ambiguous ones (``{"a", "b"}`` or ``"a|b"``) and blanks (``None``, -1).
        """
        self._check_parameters()
        values = self._check_table(X, reset=True)
        warn_of_order(X, y=y)
        return self._fit_checked(values, parse_labels(y, values.shape[0]))

    def _fit_checked(self, X: Floats, labels: Labels) -> Self:
        return self._keep_scores(self._fit(X, labels), labels)

    def _keep_scores(self, scores: Floats, labels: Labels) -> Self:
        self.classes_ = labels.classes
        self.label_distributions_ = as_distributions(scores, labels.candidates)
        self.transduction_ = labels.classes[self.label_distributions_.argmax(axis=1)]
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each new row's share for each class, in the order of ``classes_``."""
        check_is_fitted(self, "classes_")
        return refuse_overflow(
            as_distributions(self._score_rows(self._check_table(X, reset=False)))
        )

    def _check_table(self, X: Any, reset: bool) -> Any:
        return check_table(X, self, reset=reset)

    @abstractmethod
    def _fit(self, X: Floats, labels: Labels) -> Floats:
        """Learn, and return the training rows' scores. Those of exact rows are ignored."""

    @abstractmethod
    def _score_rows(self, X: Floats) -> Floats: ...


def check_parameters(estimator: Any) -> None:
    estimator._check_parameters()


def fit_unchecked(classifier: CandidateClassifier, X: Floats, labels: Labels) -> Any:
    """Fit a part of an ensemble, which has checked and guarded the table already."""
    return classifier._keep_scores(classifier._fit(X, labels), labels)
