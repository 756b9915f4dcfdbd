"""The default classifier: it fits each stage in turn, and takes new rows the same way."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel._auto.batches import of_one_class
from fewlabel._auto.class_shares import known_priors, with_class_shares
from fewlabel._auto.decisions import Answers, Decisions
from fewlabel._auto.doubt import DOUBTFUL
from fewlabel._auto.estimate import assess
from fewlabel._auto.explanation import Explainer, Reasons
from fewlabel._auto.findings.base import FindingWarning, FitResults
from fewlabel._auto.findings.batch_design import OneClassBatches
from fewlabel._auto.findings.registry import FINDINGS
from fewlabel._auto.label_bias import find_bias
from fewlabel._auto.learning import Learned, learning
from fewlabel._auto.members.adapter import FittedClassifier
from fewlabel._auto.members.registry import resolve_members
from fewlabel._auto.novelty import CLEARLY_UNNAMED, find_regions
from fewlabel._auto.representation import Rows
from fewlabel._auto.stacking import among_candidates
from fewlabel._auto.suggestions import Pool
from fewlabel._auto.support import Judgement, Support
from fewlabel._base.estimators import CandidateClassifier, refuse_overflow
from fewlabel._base.frames import warn_of_order
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count, warn_of_fit
from fewlabel._base.threads import ONE_BLAS_THREAD
from fewlabel._base.types import Flags, Floats, Seed
from fewlabel._preprocessing.encoding import as_table, batch_names, with_design
from fewlabel._preprocessing.stage import check_preprocessor

_MANY_ROWS = 10


@dataclass(eq=False, repr=False, kw_only=True)
class AutoClassifier(Decisions):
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
    preprocessor : {"auto", "counts", "compositions", "intensities", "none"} or transformer
        What the table holds, which decides whether logs are taken and rows scaled to one depth.
        The default, ``"auto"``, tells that from the values. A scikit-learn transformer takes the
        place of this step, and is fitted to all rows without labels.
    priors : dict or array-like of shape (n_classes,), optional
        The classes' shares of the blank rows, if you know them. By default they are estimated.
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
        The blank rows that are in a new group, lie far from every label, or lack far more cells
        than the labelled rows do. Their probabilities are flattened.
    novelty_ : ndarray of shape (n_rows,)
        From 0 to 1, higher where a blank row may belong to no named class.
    new_groups_ : ndarray of int, shape (n_rows,)
        0, 1, ... for each group of such rows, the largest first; -1 elsewhere.
    label_doubt_ : ndarray of shape (n_rows,)
        The chance that a row's given label is wrong; 0 where it is blank.
    preprocessing_ : str
        A sentence that says how the table was treated.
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
    random_state: Seed = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(
        self, X: Any, y: Any, *, groups: Any = None, batch: Any = None, targeted: Any = None
    ) -> Self:
        """Learn from the rows, and label those that are blank or ambiguous.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_rows, n_features)
            All rows, labelled or not.
        y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
            Exact labels, ambiguous ones (``{"a", "b"}`` or ``"a|b"``) and blanks (``None``, -1).
        groups : array-like of shape (n_rows,), optional
            Each row's subject, such as its patient. A subject's rows are tested together.
        batch : array-like of shape (n_rows,), optional
            Each row's run, site or protocol, whose effect is then removed. A batch needs no labels.
        targeted : array-like of bool, shape (n_rows,), optional
            The rows that you labelled because an earlier fit suggested them, or with its answers
            in view. The model learns from them, but does not count them as tests of its accuracy.
        """
        return self._fit_checked(*self._checked(X, y, groups, batch, targeted))

    def predict_proba(self, X: Any, *, batch: Any = None) -> Floats:
        """Return each new row's probability for each class, in the order of ``classes_``.

        A ``batch`` that training never saw is aligned as a whole, so pass all its rows at once.
        Without one, each row takes the correction of the known batch that fits it best.
        """
        chances, unsupported, _ = self._answers(X, batch)
        if (
            len(unsupported) >= _MANY_ROWS
            and unsupported.mean() > 0.5 + self.assessment_.unsupported_share / 2
        ):
            warn_of_fit(
                f"{unsupported.sum():,} of the {len(unsupported):,} rows are unlike every labelled "
                "row, so their labels are guesses. Check that they have the units and logs of "
                "the training rows, and few gaps. is_unsupported marks them.",
                stacklevel=2,
            )
        return chances

    def predict(self, X: Any, *, batch: Any = None) -> NDArray[Any]:
        """Return the likeliest class of each new row. Training rows have ``transduction_``."""
        best = self.predict_proba(X, batch=batch).argmax(axis=1)
        return self.classes_[best]

    def is_unsupported(self, X: Any, *, batch: Any = None) -> Flags:
        """Return for new rows what ``unsupported_`` holds for the training rows."""
        return self._answers(X, batch).unsupported

    @property
    def preprocessing_(self) -> str:
        check_is_fitted(self, "classes_")
        return str(self._preprocessing)

    @property
    def members_(self) -> dict[str, Any]:
        check_is_fitted(self, "classes_")
        found = self._stack.predictors.items()
        return {name: one.classifier for name, one in found if isinstance(one, FittedClassifier)}

    def __getattr__(self, name: str) -> Any:
        """Offer a lone method's results, such as ``reducts_``, if it saw X's own columns.

        Programs read them from the model that ``fewlabel label --method`` saves.
        """
        stage = vars(self).get("_preprocessing")
        is_plain = stage and not (
            stage.transformer or stage.normalisation or stage.encoding.categories
        )
        if is_plain and not name.startswith("_") and not name.endswith("_in_"):
            found = self._lent(name, self)
            if found is not self and (name == "transform" or not callable(found)):
                return found
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        resolve_members(self.members)
        check_preprocessor(self.preprocessor)
        thread_count(self.n_jobs)

    def _checked(self, X: Any, y: Any, *design: Any) -> tuple[Any, Labels]:
        self._check_parameters()
        table = self._check_table(X, reset=True)
        return table, with_design(parse_labels(y, table.shape[0]), X, y, *design)

    def _check_table(self, X: Any, reset: bool) -> Any:
        return as_table(X, self, reset)

    def _fit(self, X: Any, labels: Labels) -> Floats:
        with self._learning(X, labels) as (learned, random):
            return self._conclude(learned, labels, random)

    @contextmanager
    def _learning(self, X: Any, labels: Labels) -> Iterator[tuple[Learned, np.random.RandomState]]:
        self._known_priors(labels)  # So that bad ones are refused at once.
        random, threads = check_random_state(self.random_state), thread_count(self.n_jobs)
        options = self.preprocessor, self.members, random, threads, self.verbose
        with learning(X, labels, *options) as learned:
            yield learned, random

    def _known_priors(self, labels: Labels) -> Floats | None:
        return None if self.priors is None else known_priors(self.priors, labels)

    def _conclude(self, learned: Learned, labels: Labels, random: np.random.RandomState) -> Floats:
        stage, table, data, members = learned.stage, learned.table, learned.data, learned.members
        trusted, priors, self.label_doubt_ = data.labels, self._known_priors(labels), learned.doubt
        regions = find_regions(data, learned.fit)
        fit = with_class_shares(
            data, learned.fit, priors, trusted.blank & (regions.unnamed < CLEARLY_UNNAMED)
        )
        self._preprocessing, self._representation = stage, data.representation
        self._batches, self._stack, self.class_shares_ = data.batches, fit.stack, fit.class_shares
        self._support, judged = Support.fit(data, table, regions, stage.normalisation is not None)
        judged = judged.among(trusted.blank, also=self._lent("unsupported_", False))
        self.unsupported_, self.new_groups_ = judged.unsupported, regions.groups
        self.novelty_ = np.maximum(regions.novelty, 1 - 1 / judged.remoteness**2)
        usual = trusted.blank & ~judged.unsupported & ~judged.untested
        bias = find_bias(data, fit, usual)
        assessment, self._temperatures = assess(data, fit, judged, bool(bias))
        self.assessment_ = replace(assessment, n_doubtful=int(np.sum(self.label_doubt_ > DOUBTFUL)))

        logits = judged.flattened(fit.logits, self._temperatures)
        noise = np.where(labels.ambiguous[:, None], fit.noise, 0)
        if (own := self._lent("label_distributions_", None)) is not None:
            factor = sum(fit.stack.weights.values()) / self._temperatures[0]
            logits[labels.ambiguous] = factor * own[labels.ambiguous]
            noise[:] = 0  # It has settled its ambiguous rows in its own way.
        chances = among_candidates(logits, labels.candidates, noise)
        features = stage.feature_names(self)
        parts = stage, data, members, fit, priors is not None, chances, self.label_doubt_
        results = FitResults(features, *parts, regions, judged, bias)
        self._prepare_decisions(results, labels, random)
        self.findings_ = [found for kind in FINDINGS if (found := kind.find(results))]
        for finding in self.findings_:
            if finding.warns:
                warn_of_fit(str(finding), FindingWarning, stacklevel=5)
        return chances

    def _prepare_decisions(
        self, results: FitResults, labels: Labels, random: np.random.RandomState
    ) -> None:
        data, chances = results.data, results.chances
        points = data.rows.coordinates["ranks"][data.landmarks]
        self._pool = Pool(data.landmarks, points, labels.exact, results.regions.typical)
        self._strays = results.judged.stray.astype(np.float32)
        self._audit_order = random.permutation(np.flatnonzero(labels.blank))
        self._explainer = Explainer.fit(
            data, chances, results.preprocessing.encoding, results.feature_names
        )
        asked = data.rows, results.fit.logits, chances.argmax(axis=1), labels.batch
        self._reasons = self._explainer.reasons(*asked, data.threads, own=True)

    def _lent(self, name: str, default: Any) -> Any:
        """Return an attribute of the only member, if that is one of fewlabel's classifiers."""
        predictors = list(self._stack.predictors.values()) if "_stack" in vars(self) else []
        lone = getattr(predictors[0], "classifier", None) if len(predictors) == 1 else None
        return getattr(lone, name, default) if isinstance(lone, CandidateClassifier) else default

    def _walk(self, X: Any, batch: Any) -> tuple[Rows, Floats, Judgement, Any]:
        """Take new rows through the stages. Return them, their logits, support and batches."""
        check_is_fitted(self, "classes_")
        warn_of_order(X, batch=batch)
        X, threads = self._check_table(X, reset=False), thread_count(self.n_jobs)
        batch, is_lean = batch_names(batch, X.shape[0]), not self._stack.has_foreign
        with ONE_BLAS_THREAD if is_lean else nullcontext():
            table = self._preprocessing.transform(X, threads, is_lean)
            unaligned = self._representation.transform(table, threads)
            rows = self._batches.apply(unaligned, batch, threads)
            logits = self._stack.logits(rows, threads)
            alike = [] if batch is None else of_one_class(batch, logits, self.class_shares_)
            if new := [name for name in alike if name not in self._batches.shifts]:
                warn_of_fit(str(OneClassBatches(new)), stacklevel=4)
                rows = self._batches.apply(unaligned, batch, threads, skipped=new)
                logits = self._stack.logits(rows, threads)
            return rows, logits, self._support.judge(rows, batch, threads), batch

    def _chances(self, logits: Floats, judged: Judgement) -> Floats:
        return refuse_overflow(softmax(judged.flattened(logits, self._temperatures), axis=1))

    def _answers(self, X: Any, batch: Any) -> Answers:
        _, logits, judged, _ = self._walk(X, batch)
        return Answers(self._chances(logits, judged), judged.unsupported, judged.stray)

    def _explained(self, X: Any, batch: Any) -> tuple[Floats, Reasons]:
        rows, logits, judged, batch = self._walk(X, batch)
        asked = rows, logits, logits.argmax(axis=1), batch, thread_count(self.n_jobs)
        return self._chances(logits, judged), self._explainer.reasons(*asked)

    def _score_rows(self, X: Any) -> Floats:
        return self.predict_proba(X)
