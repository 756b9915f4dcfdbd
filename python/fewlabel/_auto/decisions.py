"""What a user can do with a fitted default classifier."""

from abc import abstractmethod
from collections.abc import Callable
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from fewlabel._auto.assessment import Assessment
from fewlabel._auto.audit import check_sample, checked_codes, confirmed, warn_of_positions
from fewlabel._auto.doubt import DOUBTFUL
from fewlabel._auto.explanation import Explainer, Reasons
from fewlabel._auto.suggestions import Pool
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.validation import check_count, check_number

COVERAGE = 0.9


class Answers(NamedTuple):
    chances: Floats
    unsupported: Flags
    strays: Floats  # The chance of belonging to a new group, for a row outside it.

    def take(self, rows: Flags) -> "Answers":
        return Answers(self.chances[rows], self.unsupported[rows], self.strays[rows])


class Decisions(CandidateClassifier):
    """The methods that read the fit's results. ``X=None`` stands for the training rows."""

    assessment_: Assessment
    unsupported_: Flags
    label_doubt_: Floats
    _pool: Pool
    _audit_order: Ints  # The blank rows, shuffled.
    _strays: Any
    _explainer: Explainer
    _reasons: Reasons

    @abstractmethod
    def _answers(self, X: Any, batch: Any) -> Answers: ...

    @abstractmethod
    def _explained(self, X: Any, batch: Any) -> tuple[Floats, Reasons]: ...

    def suggest(self, n: int = 5) -> Ints:
        """Return the positions of the ``n`` training rows most worth labelling next, best first.

        One row of each group without a label comes first. The others are blank or ambiguous, stand
        for many doubtful rows, and differ from each other. If fewer than ``n`` rows lack an exact
        label, all of those come back.
        """
        check_is_fitted(self, "classes_")
        check_count("n", n)
        return self._pool.suggest(1 - self.label_distributions_.max(axis=1), n)

    def accept(self, max_error: float = 0.05, X: Any = None, *, batch: Any = None) -> Flags:
        """Mark the rows whose labels can be taken unchecked.

        They are the surest rows, as many as keep the expected share of errors among them within
        ``max_error``. That trusts the model's confidence; ``audit`` tests it. Unsupported rows are
        never accepted. Exact labels are, unless they are doubtful, and do not count in the share.
        """
        check_number("max_error", max_error, above=0, below=1)
        return self._least_errors(X, batch) <= max_error

    def label_sets(self, coverage: float = COVERAGE, X: Any = None, *, batch: Any = None) -> Flags:
        """Return a boolean matrix of rows by classes, which is itself a valid ``y``.

        The sets are as small as can be while holding the true class for about ``coverage`` of the
        rows, if the model's confidence is right. An unsupported row gets every class.
        """
        check_number("coverage", coverage, above=0, below=1)
        answers = self._own_or_new(X, batch)
        if X is not None:
            return label_sets(answers, coverage)
        sets = answers.chances > 0
        for rows in self._blank_and_ambiguous():
            sets[rows] = label_sets(answers.take(rows), coverage)
        return sets

    def audit(self, n: int = 50, *, max_error: float | None = None) -> Ints:
        """Return the positions of ``n`` random blank rows. Check them, and call ``confirm``.

        With ``max_error`` they are drawn from the rows that ``accept`` takes. The same model gives
        the same sample. If there are fewer than ``n`` such rows, all come back.
        """
        check_count("n", n)
        return self._population(max_error)[:n]

    def confirm(self, rows: Any, labels: Any, *, max_error: float | None = None) -> Assessment:
        """Return the assessment that a checked sample gives. The model does not change.

        ``rows`` and ``max_error`` are those of ``audit``, and ``labels`` are the true classes. The
        interval is exact, and needs only that those are right and that you chose the sample's size
        beforehand. A row whose class you could not tell (``None``) widens it.
        """
        order, rows = self._population(max_error), _positions(rows, len(self.transduction_))
        check_sample(rows, order)
        if isinstance(labels, pd.Series) and set(labels.index) == set(rows):
            warn_of_positions(labels.index, rows)
        truth = checked_codes(labels, list(map(str, self.classes_)), len(rows))
        population = np.sort(order)
        sample = np.searchsorted(population, rows)
        return confirmed(self.assessment_, self.label_distributions_[population], sample, truth)

    def explain(self, rows: Any, X: Any = None, *, batch: Any = None) -> pd.DataFrame:
        """Return why these rows, given by position, got their labels.

        The table has each row's ``label`` and ``confidence``, the ``runner_up``, the positions of
        the ``nearest`` labelled training rows and their ``nearest_labels``, and the features
        ``for`` the label and ``against`` it, such as ``"CD79A high"``. Those are the features in
        which the row is most like one of the two classes. They describe, and prove no cause.
        """
        self._check_decisions()
        own = self.label_distributions_, self._reasons
        chances, reasons = own if X is None else self._explained(X, batch)
        rows = _positions(rows, len(chances))
        chances, reasons = chances[rows], reasons.take(rows)
        columns = {
            "label": self.classes_[chances.argmax(axis=1)],
            "confidence": chances.max(axis=1),
            "runner_up": self.classes_[reasons.rivals],
            "nearest": reasons.nearest.tolist(),
            "nearest_labels": self.transduction_[reasons.nearest].tolist(),
            "for": list(map(self._explainer.features, reasons.favouring)),
            "against": list(map(self._explainer.features, reasons.opposing)),
        }
        return pd.DataFrame(columns, pd.Index(rows, name="row"))

    @property
    def _repr_html_(self) -> Callable[[], str]:
        diagram = super()._repr_html_  # It raises if scikit-learn is set to show plain text.
        return lambda: self._verdict_html() + diagram()

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        forms = super()._repr_mimebundle_(**options)
        if "text/html" in forms:
            forms["text/html"] = self._verdict_html() + forms["text/html"]
        return forms

    def _verdict_html(self) -> str:
        """What a notebook shows above the parameters of a fitted model."""
        if "assessment_" not in vars(self):
            return ""
        sentences = self.assessment_, *vars(self).get("findings_", ())
        paragraphs = "".join(f"<p>{escape(str(sentence))}</p>" for sentence in sentences)
        # The classes keep a notebook from reading dollar signs in a name as a formula.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore" style="max-width:44em">{paragraphs}</div>'
        )

    def _check_decisions(self) -> None:
        check_is_fitted(self, "classes_")
        if "_reasons" not in vars(self):
            raise ValueError(
                "This model was fitted by fewlabel 0.2.0, which kept too little of its training "
                "rows for this. Fit it again."
            )

    def _own_or_new(self, X: Any, batch: Any) -> Answers:
        if X is not None:
            return self._answers(X, batch)
        if batch is not None:
            raise ValueError("batch belongs to new rows. Pass them as X, or leave it out.")
        self._check_decisions()
        return Answers(self.label_distributions_, self.unsupported_, self._strays)

    def _least_errors(self, X: Any = None, batch: Any = None) -> Floats:
        """Return the least ``max_error`` at which each row is accepted, or infinity."""
        answers = self._own_or_new(X, batch)
        if X is not None:
            return self._errors_of(answers)
        answers = answers._replace(unsupported=answers.unsupported | (self.label_doubt_ > DOUBTFUL))
        errors = np.where(self._pool.exact & ~answers.unsupported, 0, np.inf)
        for rows in self._blank_and_ambiguous():
            errors[rows] = self._errors_of(answers.take(rows))
        return errors

    def _errors_of(self, answers: Answers) -> Floats:
        # If the tests allow that it is no better than a die, so may its surest rows be.
        found = self.assessment_
        low, chance = (found.general_interval or found.interval)[0], 1 / len(self.classes_)
        is_trusted = ~answers.unsupported & (low > (1 - found.unsupported_share) * chance)
        return _running_errors(answers.chances.max(axis=1) * (1 - answers.strays) * is_trusted)

    def _blank_and_ambiguous(self) -> tuple[Flags, Flags]:
        blank = np.zeros_like(self._pool.exact)
        blank[self._audit_order] = True
        return blank, ~blank & ~self._pool.exact

    def _population(self, max_error: float | None) -> Ints:
        self._check_decisions()
        order = self._audit_order
        if len(order) == 0:
            raise ValueError("No training row was blank, so there is none to check.")
        if max_error is not None and len(order := order[self.accept(max_error)[order]]) == 0:
            raise ValueError(f"No blank row is accepted at an error of {max_error:g}. Allow more.")
        return order


def _running_errors(sureness: Floats) -> Floats:
    """Return the mean chance of error of each row and all that are at least as sure.

    A row that is likelier wrong than right gets infinity.
    """
    errors, places, counts = np.unique(1 - sureness, return_inverse=True, return_counts=True)
    means = np.cumsum(counts * errors) / np.cumsum(counts)
    return np.where(sureness > 0.5, means[places], np.inf)


def label_sets(answers: Answers, coverage: float) -> Flags:
    """After Sadinle, Lei and Wasserman, "Least Ambiguous Set-Valued Classifiers"."""
    sets, chances = np.ones(answers.chances.shape, bool), answers.chances[~answers.unsupported]
    best = chances == chances.max(axis=1, keepdims=True)
    others, lacking = -np.sort(-chances[~best]), coverage * len(chances) - chances[best].sum()
    needed = others[np.cumsum(others) - others < lacking]
    sets[~answers.unsupported] = best | ((chances >= needed.min(initial=np.inf)) & (chances > 0))
    return sets


def _positions(rows: Any, n_rows: int) -> Ints:
    found = np.atleast_1d(np.asarray(rows))
    if found.dtype == bool and found.shape == (n_rows,):
        return np.flatnonzero(found)
    if found.size and (found.ndim > 1 or found.dtype.kind not in "iu"):
        raise ValueError(
            "rows must be positions, counted from 0, or a mask of all rows. To find the positions "
            "of ids, use X.index.get_indexer(ids)."
        )
    if len(outside := found[(found < 0) | (found >= n_rows)]):
        raise ValueError(f"There is no row {outside[0]}: positions run from 0 to {n_rows - 1:,}.")
    return found.astype(np.int64)
