"""Random subspaces, each with classifiers trained on safely labelled groups of rows."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, NamedTuple

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone
from sklearn.utils import check_random_state

from fewlabel import _core
from fewlabel._base.estimators import as_distributions, fit_unchecked, vote
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.learners import (
    among_candidates,
    candidate_weights,
    check_classifier,
    class_scores,
    seeded_clone,
)
from fewlabel._base.runtime import thread_count
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import check_choice, check_count, check_flag, check_number
from fewlabel._base.workers import run_tasks
from fewlabel._preprocessing.guarded import GuardedClassifier
from fewlabel._preprocessing.scaling import Scaling, unit_range, unit_variance, varying_columns
from fewlabel._roughset.disambiguation import class_codes
from fewlabel._roughset.mixture import Mixture, fit_mixture
from fewlabel._roughset.ranks import VARIANTS, NormalisedRanks, is_tuned
from fewlabel._subspace.bases import BUILT_IN, fitted
from fewlabel._subspace.pearson import two_class_codes
from fewlabel._subspace.s3vm import S3VM
from fewlabel._subspace.safe_labels import label_safely

_FEWEST_FEATURES = 10  # A share of a narrow table would leave a member one or two columns.


@dataclass(frozen=True)
class _Member:
    columns: Ints
    models: list[Any]
    mixture: Mixture | None = None  # In the tuned variant it takes the models' place.

    def ballot(self, X: Floats, weights: Floats) -> Floats:
        if self.mixture:
            return among_candidates(self.mixture.shares(X), weights)
        seen = X.take(self.columns, axis=1)
        scores = [class_scores(model, seen, weights.shape[1]) for model in self.models]
        return _majority([among_candidates(shares, weights) for shares in scores])


def _majority(ballots: list[Floats]) -> Floats:
    return as_distributions(vote(ballots, tie_breaker=np.mean(ballots, axis=0)))


@dataclass(eq=False, repr=False)
class SafeSubspaceEnsemble(GuardedClassifier):
    """A two-level vote of self-trained classifiers on reduced random subspaces (S3LSE).

    After Zhao and Liu, "Safe semi-supervised classification algorithm for high dimensional data".
    Each subspace is reduced as by :class:`PearsonSelector`. The blank and ambiguous rows are split
    into groups. In a group, each row in turn takes the candidate class that gives the least
    cross-validated error, and a classifier is then fitted. The groups of a subspace vote, and
    then the subspaces. A class with no exact label starts from the ambiguous rows that
    disambiguation gives it. Columns are standardised first.

    Parameters
    ----------
    estimator : {"ridge", "1nn"} or classifier, default="ridge"
        The built-in bases are updated in place. Any other classifier is fitted again for every
        fold of every trial label, which is hundreds of times slower. It must be able to learn
        from as few rows as a fold leaves.
    variant : {"paper", "tuned"}, default="paper"
        ``"tuned"`` is ours, and more accurate on wide tables. It reads normalised ranks, and the
        vote of a subspace's groups starts a Gaussian mixture of all rows on the whole subspace,
        which then votes in their place. Under 100 columns it is the paper's form.
    n_subspaces : int, default=20
    subspace_share : float, default=0.3
        The share of the features in a subspace, which has at least 10 if X does.
    kept_share : float, default=0.2
        The share of a subspace that its reduction keeps, again at least 10 features.
    reduce : bool, default=True
        False skips the reduction: the paper's first ablation.
    labeling : {"safe", "strict", "s3vm"}, default="safe"
        ``"strict"`` leaves a row out if even its best class adds errors on the other rows.
        ``"s3vm"`` labels each group with an S3VM instead: the paper's second ablation.
    n_groups : int, default=10
        Fewer are used if there are fewer rows to label.
    max_group_size : int, default=50
        On a taller table each subspace labels a random sample of the rows.
    n_folds : int, default=5
    random_state : int, RandomState or None, default=None
    n_jobs : int, optional
        The joblib workers that share the subspaces, each with one thread. By default they are
        fitted in turn, with all threads. The result is the same.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    subspaces_ : list of ndarrays
        The columns of each reduced subspace.
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        Shares of the subspaces' vote. They are not calibrated probabilities.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel import SafeSubspaceEnsemble
    >>> X, y = load_wine(return_X_y=True)
    >>> given = [label if row % 10 == 0 else None for row, label in enumerate(y)]
    >>> model = SafeSubspaceEnsemble(random_state=0).fit(X, given)
    >>> bool((model.transduction_ == y).mean() > 0.9)
    True
    """

    estimator: Any = "ridge"
    _: KW_ONLY
    variant: str = "paper"
    n_subspaces: int = 20
    subspace_share: float = 0.3
    kept_share: float = 0.2
    reduce: bool = True
    labeling: str = "safe"
    n_groups: int = 10
    max_group_size: int = 50
    n_folds: int = 5
    random_state: Seed = None
    n_jobs: int | None = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_classifier(self.estimator, built_in=BUILT_IN)
        check_choice("variant", self.variant, VARIANTS)
        for name in ("n_subspaces", "n_groups", "max_group_size"):
            check_count(name, getattr(self, name))
        for name in ("subspace_share", "kept_share"):
            check_number(name, getattr(self, name), above=0, most=1)
        check_flag("reduce", self.reduce)
        check_choice("labeling", self.labeling, ("safe", "strict", "s3vm"))
        check_count("n_folds", self.n_folds, least=2)

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        threads = thread_count(self.n_jobs)
        is_ranked = is_tuned(self.variant, X.shape[1])
        self._scaling: Scaling | NormalisedRanks = (
            NormalisedRanks.fit(X, threads) if is_ranked else unit_variance(X)
        )
        scaled = self._scaling(X)
        weights = candidate_weights(scaled, labels, self.n_jobs)
        plan = _Plan(
            clone(self),  # Workers need the parameters, but not an earlier fit.
            scaled,
            varying_columns(unit_range(scaled)),
            _starting_codes(scaled if is_ranked else X, labels, threads),
            labels,
            threads if effective_n_jobs(self.n_jobs) == 1 else 1,
            is_ranked,
        )
        seeds = check_random_state(self.random_state).randint(2**31, size=self.n_subspaces).tolist()
        self._members = run_tasks(
            _fit_member, plan, seeds, "Fitting subspaces", self.verbose, local_workers=self.n_jobs
        )
        self.subspaces_ = [member.columns for member in self._members]
        return _majority([member.ballot(scaled, weights) for member in self._members])

    def _score_rows(self, X: Floats) -> Floats:
        scaled = self._scaling(X)
        weights = np.ones((len(X), len(self.classes_)))
        return _majority([member.ballot(scaled, weights) for member in self._members])


def _starting_codes(X: Floats, labels: Labels, threads: int) -> Ints:
    """Return the exact labels, and disambiguated ones for the classes that have none.

    A class's first row is always an error in cross-validation, so it would never get one.
    """
    codes = labels.exact_codes
    known = np.unique(codes[codes >= 0])
    if len(known) < 2:
        return two_class_codes(X, labels, threads)
    if len(known) == len(labels.classes):
        return codes
    resolved = class_codes(X, labels, threads)
    return np.where(np.isin(resolved, known), codes, resolved)


def _part(count: int, share: float) -> int:
    return min(count, max(_FEWEST_FEATURES, round(share * count)))


class _Plan(NamedTuple):
    settings: SafeSubspaceEnsemble
    X: Floats
    varying: Ints
    codes: Ints
    labels: Labels
    threads: int
    is_ranked: bool


def _fit_member(plan: _Plan, seed: int) -> _Member:
    settings, X, varying, codes, labels, threads, is_ranked = plan
    candidates = labels.candidates
    random = np.random.RandomState(seed)
    drawn = np.sort(random.choice(varying, _part(len(varying), settings.subspace_share), False))
    columns = drawn
    if settings.reduce:
        size = _part(len(columns), settings.kept_share)
        columns = columns[
            _core.select_features(X.take(columns, axis=1), codes, size, 1, 1, threads)[1]
        ]
    X = X.take(columns, axis=1)

    # In class order, dealing the rows out in turn stratifies the folds.
    labelled = random.permutation(np.flatnonzero(codes >= 0))
    labelled = labelled[np.argsort(codes[labelled], kind="stable")]
    waiting = random.permutation(np.flatnonzero(codes < 0))
    waiting = waiting[: settings.n_groups * settings.max_group_size]
    base = "ridge" if settings.estimator is None else settings.estimator
    base = base if isinstance(base, str) else seeded_clone(base, random)
    models = []
    for group in np.array_split(waiting, max(1, min(settings.n_groups, len(waiting)))):
        rows = np.r_[labelled, group]
        held = np.r_[codes[labelled, None] == np.arange(candidates.shape[1]), candidates[group]]
        if len(group) == 0:
            found = codes[rows]
        elif settings.labeling == "s3vm":
            found = fit_unchecked(S3VM(), X[rows], parse_labels(held, len(rows))).transduction_
        else:
            strict = settings.labeling == "strict"
            found = label_safely(base, X[rows], held, len(labelled), settings.n_folds, strict)
        kept = found >= 0
        models.append(fitted(base, X[rows[kept]], found[kept]))
    member = _Member(columns, models)
    if not is_ranked:
        return member
    start = member.ballot(plan.X, candidates.astype(float))
    return _Member(columns, [], fit_mixture(plan.X, drawn, labels, start))
