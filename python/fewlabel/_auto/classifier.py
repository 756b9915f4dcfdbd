"""The default classifier."""

import warnings
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel._auto.findings.base import FindingWarning, FitResults
from fewlabel._auto.findings.registry import FINDINGS
from fewlabel._auto.hints.hierarchy import Hierarchy
from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.members.registry import resolve_members
from fewlabel._auto.model import KEPT_NO_TESTS, UNCORRECTED, NewRows, Stages, TrainingRows
from fewlabel._auto.notebook import VerdictInNotebook
from fewlabel._auto.pipeline import Analysis, analysis_of
from fewlabel._auto.results import (
    N_SUGGESTED,
    new_results,
    training_results,
    training_sets,
    with_safe_labels,
)
from fewlabel._auto.trust.assessment import Assessment
from fewlabel._auto.trust.audit import check_sample, checked_codes, confirmed, warn_of_positions
from fewlabel._auto.trust.decisions import COVERAGE, MAX_ERROR, Predictions, label_sets
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.frames import row_index, warn_of_order
from fewlabel._base.labels import Labels, too_few_classes
from fewlabel._base.priors import class_priors
from fewlabel._base.runtime import thread_count, warn_of_fit
from fewlabel._base.types import Flags, Floats, Ints, Seed
from fewlabel._base.validation import check_count, check_number, row_positions
from fewlabel._preprocessing.covariates import covariate_positions
from fewlabel._preprocessing.encoding import as_table, batch_names, with_design
from fewlabel._preprocessing.stage import check_preprocessor

_MANY_ROWS = 10


@dataclass(eq=False, repr=False, kw_only=True)
class AutoClassifier(CandidateClassifier, VerdictInNotebook):
    """The default classifier: it needs no tuning, and says how far to trust it.

    Logistic regression on the labelled rows is stacked with learners that also use the blank rows.
    A member counts for more the better it predicts labels that it has not seen. X may be sparse,
    and may have missing cells and categorical columns.

    Parameters
    ----------
    members : list, optional
        What to stack. An item is a scikit-learn classifier, fewlabel's own included; a pair of a
        name and such a classifier; the name of a built-in member; or ``"default"`` for all of
        those. A lone classifier keeps its labels, and gains calibration and an assessment. One
        from another library gets an array, and classes that are numbered from 0.
    preprocessor : {"auto", "counts", "compositions", "intensities", "spectra", "none"} or \
            transformer
        What the table holds, which decides whether logs are taken and rows scaled to one depth.
        The default, ``"auto"``, tells that from the values. A scikit-learn transformer takes the
        place of this step, and is fitted to all rows without labels.
    priors : dict or array-like of shape (n_classes,), optional
        The classes' shares of the blank rows, if you know them. By default they are estimated.
    hierarchy : dict, optional
        Each coarse class with the list of its children, as in ``{"T cell": ["CD4", "CD8"]}``. A
        label, hint or list of markers that names a parent then stands for any class below it.
    random_state : int, RandomState or None, default=0
        Seeds the trees, unseeded members, and the approximations on large tables.
    n_jobs : int, optional
        The most threads for the core. The default is all that are allowed.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The classes, sorted.
    transduction_ : ndarray of shape (n_rows,)
        A label for each training row.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Their calibrated probabilities.
    assessment_ : object
        ``accuracy`` expected on the blank rows, its 90% ``interval``, ``baseline_accuracy`` and the
        members' ``weights``, and ``by_class()``. Print it for a verdict in words.
    unsupported_ : ndarray of bool, shape (n_rows,)
        The blank rows that lie in a region without a label, far from every label, or lack far more
        cells than the labelled rows do. Their probabilities are flattened.
    novelty_ : ndarray of shape (n_rows,)
        The chance that a blank row is of no named class, or beyond the labels' reach.
    new_groups_ : ndarray of int, shape (n_rows,)
        0, 1, ... for each group of such rows, the largest first; -1 elsewhere.
    label_doubt_ : ndarray of shape (n_rows,)
        The chance that a row's given label is wrong; 0 where it is blank.
    preprocessing_ : str
        A sentence that says how the table was treated.
    covariates_ : list of str
        The names, or else the numbers, of the columns that were taken as covariates.
    embedding_ : ndarray of shape (n_rows, n_axes)
        The training rows on up to 30 principal axes, with their batches aligned.
    class_shares_ : ndarray of shape (n_classes,)
        The classes' estimated shares of the blank rows, or ``priors``.
    findings_ : list
        What deserves attention, each with its ``rows`` or ``columns``. Print one to read it.
    members_ : dict
        The fitted copies of the classifiers in ``members``, by name.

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

    members: Any = None
    preprocessor: Any = "auto"
    priors: Any = None
    hierarchy: Any = None
    random_state: Seed = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        batch: Any = None,
        targeted: Any = None,
        covariates: Any = None,
        hints: Any = None,
        markers: Any = None,
    ) -> Self:
        """Learn from the rows, and label those that are blank or ambiguous.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            All rows, labelled or not.
        y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
            Exact labels, ambiguous ones (``{"a", "b"}`` or ``"a|b"``) and blanks (``None``, -1).
            With ``hints`` or ``markers``, all may be blank, or ``y`` may be ``None``.
        groups : array-like of shape (n_rows,), optional
            Each row's subject, such as its patient. A subject's rows are tested together. If the
            labels show that a subject has one class, its rows also get one answer.
        batch : array-like of shape (n_rows,) or DataFrame, optional
            Each row's run, site or protocol, whose effect is then removed. A batch needs no labels.
            Give several columns, such as donor and kit, as a DataFrame.
        targeted : array-like of bool, shape (n_rows,), optional
            The rows that you labelled because an earlier fit suggested them, or with its answers
            in view. The model learns from them, but does not count them as tests of its accuracy.
        covariates : list, optional
            The names or positions of the columns of X that are not measurements, such as an age
            beside genes. By default they are told from their values; ``[]`` says there are none.
        hints : array-like of shape (n_rows,), optional
            A guessed class for some or all rows, in the form of ``y``: the name of a row's cluster,
            or another tool's answer. Hints teach, as far as your labels bear them out. They never
            count as tests.
        markers : dict, optional
            Each class with the features that mark it, as in ``{"B": ["CD79A", "CD3E-"]}``. A name
            that ends in ``-`` is low, unless a feature has that name. They give hints.
        """
        design = {"groups": groups, "batch": batch, "targeted": targeted}
        self._check_and_analyse(X, y, covariates, hints, markers, **design)
        return self

    def predict_proba(self, X: Any, *, batch: Any = None) -> Floats:
        """Return each new row's probability for each class, in the order of ``classes_``.

        A ``batch`` that training never saw is aligned as a whole, so pass all its rows at once.
        Without one, each row takes the correction of the known batch that fits it best.
        """
        return self._warned(self._new_rows(X, batch).shown).chances

    def predict(self, X: Any, *, batch: Any = None) -> NDArray[Any]:
        """Return the likeliest class of each new row. Training rows have ``transduction_``."""
        codes = self._warned(self._new_rows(X, batch).shown).codes
        return self.classes_[codes]

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Return the share of labelled rows whose prediction is among their candidates."""
        if self.hierarchy:
            sets = Hierarchy.read(self.hierarchy).expanded(NamedSets.read(y, None, "y"))
            y = sets.as_labels()
        return super().score(X, y, sample_weight)

    def is_unsupported(self, X: Any, *, batch: Any = None) -> Flags:
        """Return for new rows what ``unsupported_`` holds for the training rows."""
        return self._new_rows(X, batch).together.support.unsupported

    def assess(self, X: Any, batch: Any = None) -> Assessment:
        """Return the verdict for these new rows, as ``assessment_`` gives it for the blank ones.

        Pass all rows at once: a class that training never saw shows only as a cluster of them.
        """
        return self._new_rows(X, batch).assessment(self.assessment_, self.classes_)

    def results(
        self, X: Any = None, batch: Any = None, max_error: float = MAX_ERROR
    ) -> pd.DataFrame:
        """Return a table with a line for each training row, or for each new row in ``X``.

        It has the columns of the command line's ``labels.csv``, and X's index in place of ``id``.
        With a ``hierarchy``, ``safe_label`` is each row's finest class that can be taken unchecked.
        A saved model holds no index, so once loaded it numbers its training rows from 0.
        """
        self._check_acceptance(max_error, X, batch)
        parents = self._stages.parents
        if X is not None:
            table = new_results(self.classes_, self._new_rows(X, batch), max_error, parents)
        else:
            table = training_results(
                self._labels,
                self.label_distributions_,
                self.unsupported_,
                accepted=self._training.least_errors <= max_error,
                doubt=self.label_doubt_,
                groups=self.new_groups_,
                suggested=self.suggest(N_SUGGESTED),
            )
            own = self.label_distributions_, self._training.vouched
            table = with_safe_labels(table, parents, *own, max_error)
        index = self._index if X is None else row_index(X)
        return table if index is None else table.set_axis(index)

    def accept(self, max_error: float = MAX_ERROR, X: Any = None, *, batch: Any = None) -> Flags:
        """Mark the training rows, or the new rows in ``X``, whose labels can be taken unchecked.

        In nine of ten runs that accept any, at most ``max_error`` of them are wrong. If it takes
        few, the assessment's advice says what would earn more. Unsupported rows are never accepted.
        Exact labels are, unless they are doubtful, and do not count in the share.
        """
        self._check_acceptance(max_error, X, batch)
        if X is None:
            return self._training.least_errors <= max_error
        return self._new_rows(X, batch).together.least_errors() <= max_error

    def label_sets(self, coverage: float = COVERAGE, X: Any = None, *, batch: Any = None) -> Flags:
        """Return a boolean matrix of rows by classes, which is itself a valid ``y``.

        The sets are as small as can be while holding the true class for about ``coverage`` of the
        rows, if the model's confidence is right. An unsupported row gets every class.
        """
        check_number("coverage", coverage, above=0, below=1)
        self._check_rows(X, batch)
        if X is None:
            own = self._labels, self.label_distributions_, self.unsupported_
            return training_sets(*own, coverage)
        found = self._new_rows(X, batch).together
        return label_sets(found.chances, found.support.unsupported, coverage)

    def suggest(self, n: int = 5) -> Ints:
        """Return the positions of the ``n`` training rows most worth labelling next, best first.

        One row of each group without a label comes first. The others are blank or ambiguous, stand
        for many doubtful rows, and differ from each other. If fewer than ``n`` rows lack an exact
        label, all of those come back.
        """
        check_is_fitted(self, "classes_")
        check_count("n", n)
        doubts = 1 - self.label_distributions_.max(axis=1)
        return self._training.pool.suggest(doubts, self._labels.exact, n)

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
        order, rows = self._population(max_error), row_positions(rows, len(self.transduction_))
        check_sample(rows, order)
        if isinstance(labels, pd.Series) and set(labels.index) == set(rows):
            warn_of_positions(labels.index, rows)
        truth = checked_codes(labels, list(map(str, self.classes_)), len(rows))
        population = np.sort(order)
        sample = np.searchsorted(population, rows)
        chances = self.label_distributions_[population]
        return confirmed(self.assessment_, self.classes_, chances, sample, truth)

    def explain(self, rows: Any, X: Any = None, *, batch: Any = None) -> pd.DataFrame:
        """Return why these rows, given by position, got their labels.

        The table has each row's ``label`` and ``confidence``, the ``runner_up``, the positions of
        the ``nearest`` labelled training rows and their ``nearest_labels``, and the features
        ``for`` the label and ``against`` it, such as ``"CD79A high"``. Those are the features in
        which the row is most like one of the two classes. They describe, and prove no cause.
        """
        self._check_rows(X, batch)
        explainer, reasons = self._training.explainer, self._training.reasons
        if explainer is None or reasons is None:
            raise ValueError(
                "This model was fitted by fewlabel 0.2.0, which kept too little of its training "
                "rows for this. Fit it again."
            )
        chances = self.label_distributions_
        if X is not None:
            new, threads = self._new_rows(X, batch), thread_count(self.n_jobs)
            chances, scores = new.shown.chances, new.shown.scores
            reasons = explainer.reasons(new.rows, scores, new.shown.codes, new.batch, threads)
        rows = row_positions(rows, len(chances))
        table = explainer.table(
            reasons.take(rows), chances[rows], self.classes_, self.transduction_
        )
        return table.set_axis(pd.Index(rows, name="row"))

    @property
    def preprocessing_(self) -> str:
        check_is_fitted(self, "classes_")
        return self._stages.preprocessing.describe(self)

    @property
    def covariates_(self) -> list[str]:
        check_is_fitted(self, "classes_")
        return self._stages.preprocessing.covariate_names(self)

    @property
    def embedding_(self) -> Floats:
        check_is_fitted(self, "classes_")
        if self._training.embedding is None:
            raise AttributeError("The release that fitted this model kept no axes. Fit it again.")
        return self._training.embedding

    @property
    def members_(self) -> dict[str, Any]:
        check_is_fitted(self, "classes_")
        return self._stages.stack.classifiers

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        resolve_members(self.members)
        check_preprocessor(self.preprocessor)
        Hierarchy.read(self.hierarchy)
        thread_count(self.n_jobs)

    def _fit(self, X: Any, labels: Labels) -> Floats:
        return self._analyse(X, Supervision(labels)).verdict.chances

    def _score_rows(self, X: Floats) -> Floats:
        return self.predict_proba(X)

    def _check_and_analyse(
        self,
        X: Any,
        y: Any,
        covariates: Any = None,
        hints: Any = None,
        markers: Any = None,
        **design: Any,
    ) -> Analysis:
        is_hinted = hints is not None or markers is not None
        table, given, _ = self._read(X, y, hints, markers, needs_y=not is_hinted, **design)
        if not given.can_teach:
            raise too_few_classes(given.labels, y)
        analysis = self._analyse(table, given, covariate_positions(covariates, self))
        self._index = row_index(X)
        if len(self._stages.batches.shifts) > 1 and not self._stages.stack.corrects_batches:
            warn_of_fit(UNCORRECTED, stacklevel=3)
        for finding in self.findings_:
            if finding.warns:
                warn_of_fit(str(finding), FindingWarning, stacklevel=3)
        return analysis

    def _read(
        self, X: Any, y: Any, hints: Any, markers: Any, needs_y: bool, **design: Any
    ) -> tuple[Any, Supervision, NamedSets]:
        self._check_parameters()
        if markers is not None and not isinstance(self.preprocessor, str):
            raise ValueError(
                "markers cannot be followed through a transformer of your own. Leave them out, or "
                "give preprocessor as a word, such as 'auto'."
            )
        table = as_table(X, self, reset=True)
        n_rows, n_columns = table.shape
        if y is None and not needs_y:
            y = np.full(n_rows, -1)
        names = getattr(self, "feature_names_in_", range(n_columns))
        features = [] if markers is None else list(map(str, names))
        warn_of_order(X, hints=hints)
        named = NamedSets.read(y, n_rows, "y")
        given = Supervision.read(named, hints, markers, self.hierarchy, features)
        labels = with_design(given.labels, X, y, **design)
        return table, replace(given, labels=labels), given.hierarchy.expanded(named)

    def _analyse(
        self, X: Any, given: Supervision, covariates: Ints | None = None, codes: Ints | None = None
    ) -> Analysis:
        labels = given.labels
        priors = None if self.priors is None else _known_priors(self.priors, labels)
        random, threads = check_random_state(self.random_state), thread_count(self.n_jobs)
        options = self.preprocessor, self.members, random, threads, self.verbose
        with analysis_of(X, given, priors, covariates, *options) as analysis:
            if codes is not None:
                analysis = replace(analysis, verdict=analysis.verdict.with_labels(codes))
            names = analysis.prepared.preprocessing.feature_names(self)
            self._stages = Stages.of(analysis, given.hierarchy)
            self._training = TrainingRows.of(analysis, names)
            results = FitResults(given, analysis, names, self._training.pool.first)
            self.findings_ = [found for kind in FINDINGS if (found := kind.find(results))]
        verdict, support = analysis.verdict, analysis.support
        self.assessment_, self.class_shares_ = verdict.assessment, verdict.class_shares
        self.unsupported_, self.novelty_ = support.rows.unsupported, support.rows.unnamed
        self.new_groups_, self.label_doubt_ = support.groups, verdict.doubt
        self._index = None
        self._keep_scores(verdict.chances, labels)
        return analysis

    @property
    def _labels(self) -> Labels:
        return Labels(self.classes_, self._training.candidates)

    def _new_rows(self, X: Any, batch: Any) -> NewRows:
        check_is_fitted(self, "classes_")
        warn_of_order(X, batch=batch)
        table, threads = as_table(X, self, reset=False), thread_count(self.n_jobs)
        found = self._stages.walk(table, batch_names(batch, table.shape[0]), threads)
        for message in found.warnings:
            warn_of_fit(message, stacklevel=3)
        return found

    def _warned(self, found: Predictions) -> Predictions:
        unsupported = found.support.unsupported
        usual = self.assessment_.unsupported_share
        if len(unsupported) >= _MANY_ROWS and unsupported.mean() > 0.5 + usual / 2:
            warn_of_fit(
                f"{unsupported.sum():,} of the {len(unsupported):,} rows are unlike every labelled "
                "row, so their labels are guesses. Check that they have the units and logs of "
                "the training rows, and few gaps. is_unsupported marks them.",
                stacklevel=3,
            )
        return found

    def _check_rows(self, X: Any, batch: Any) -> None:
        check_is_fitted(self, "classes_")
        if X is None and batch is not None:
            raise ValueError("batch belongs to new rows. Pass them as X, or leave it out.")

    def _check_acceptance(self, max_error: float, X: Any, batch: Any) -> None:
        check_number("max_error", max_error, above=0, below=1)
        self._check_rows(X, batch)
        if self._stages.kept_no_tests:
            warnings.warn(KEPT_NO_TESTS, stacklevel=3)

    def _population(self, max_error: float | None) -> Ints:
        check_is_fitted(self, "classes_")
        order = self._training.audit_order
        if len(order) == 0:
            raise ValueError("No training row was blank, so there is none to check.")
        if max_error is not None and len(order := order[self.accept(max_error)[order]]) == 0:
            raise ValueError(f"No blank row is accepted at an error of {max_error:g}. Allow more.")
        return order


def _known_priors(priors: Any, labels: Labels) -> Floats:
    if hasattr(priors, "keys") and (unknown := set(priors.keys()) - set(labels.classes.tolist())):
        raise ValueError(
            f"priors names {min(unknown, key=str)!r}, which no label does. The classes are "
            f"{labels.classes.tolist()}."
        )
    return class_priors(priors, labels)
