"""Neighbourhood rough-set measures, and feature selection by greedy reduction."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from fewlabel import _core
from fewlabel._base.frames import warn_of_order
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import progress_bar, thread_count, warn_of_fit
from fewlabel._base.types import Floats, Ints
from fewlabel._base.validation import (
    ALL_CONSTANT,
    check_choice,
    check_count,
    check_finite,
    check_flag,
    check_number,
    check_table,
)
from fewlabel._preprocessing.guarded import GuardedSelector, guarded
from fewlabel._preprocessing.scaling import unit_range
from fewlabel._roughset.disambiguation import class_codes

MEASURES = ("quality", "entropy", "discrimination")


def check_measure(measure: str, radius: float) -> None:
    check_choice("measure", measure, MEASURES)
    check_number("radius", radius, above=0)


def _order_for_ties(X: Floats, codes: Ints) -> Ints | None:
    """With one label a class most features tie, so put those that part them widest first."""
    if np.bincount(codes[codes >= 0]).max() > 1:
        return None
    check_finite(X)
    gaps = np.diff(np.sort(unit_range(X)(X[codes >= 0]), axis=0), axis=0)
    return np.argsort(-gaps.min(axis=0), kind="stable")


def neighborhood_measure(
    X: Any,
    y: Any,
    measure: str = "entropy",
    radius: float = 0.15,
    *,
    features: Any = None,
    n_jobs: int | None = None,
) -> float:
    """Measure how well some features keep the classes apart.

    Columns are scaled to [0, 1]. Row i has ``t_i`` rows within ``radius``, itself included, and
    ``s_i`` of them share its class. Ambiguous rows are disambiguated first; blank rows only help
    to set the scale.

    Parameters
    ----------
    X : array-like of shape (n_rows, n_features)
    y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
    measure : {"entropy", "quality", "discrimination"}, default="entropy"
        ``"quality"`` is the share of rows with ``s_i == t_i``; higher is better. ``"entropy"`` is
        the mean of ``s_i * ln(t_i / s_i)`` and ``"discrimination"`` is ``ln(sum(t) / sum(s))``;
        lower is better.
    radius : float, default=0.15
    features : list of column numbers or DataFrame column names, or boolean mask, optional
        The features to measure; all by default. An integer is always a position.
    n_jobs : int, optional
        The most threads to use. The default is all that are allowed.

    Examples
    --------
    >>> from fewlabel import neighborhood_measure
    >>> X = [[0, 0], [0.1, 1], [0.9, 0], [1, 1]]
    >>> [neighborhood_measure(X, [0, 0, 1, 1], "quality", features=[a]) for a in (0, 1)]
    [1.0, 0.0]
    """
    check_measure(measure, radius)
    threads = thread_count(n_jobs)
    values = check_table(X)
    columns = _column_numbers(features, values.shape[1], list(getattr(X, "columns", [])))
    labels, names = parse_labels(y, len(values)), getattr(X, "columns", None)
    warn_of_order(X, y=y)
    values = guarded(values, labels, names, keeps_wild=True, stacklevel=3)[0]
    codes = class_codes(values, labels, threads)
    loss = _core.loss_of(values, codes, columns, measure, radius, threads)
    return 1 - loss if measure == "quality" else loss


def _column_numbers(features: Any, n_columns: int, names: list[Any]) -> list[int]:
    if features is None:
        return list(range(n_columns))
    wanted = np.ravel(features)
    if wanted.dtype == bool and len(wanted) == n_columns:
        return np.flatnonzero(wanted).tolist()
    numbers = []
    for feature in wanted.tolist():
        if isinstance(feature, str) and feature in names:
            numbers.append(names.index(feature))
        elif type(feature) is int and 0 <= feature < n_columns:
            numbers.append(feature)
        else:
            raise ValueError(
                f"features holds {feature!r}. Give names of X's columns, numbers from 0 to "
                f"{n_columns - 1}, or a boolean mask of length {n_columns}."
            )
    return list(dict.fromkeys(numbers))


@dataclass(eq=False, repr=False)
class NeighborhoodReduct(GuardedSelector):
    """A few features that keep the classes apart as well as all of them do.

    Adds the feature with the least loss (see :func:`neighborhood_measure`) until the loss is that
    of all features. Ties go to the fewest different-class neighbours, then the most same-class
    ones, then the lowest column (or, with one label a class, the widest gap between classes).
    Ambiguous rows are disambiguated first; blank rows only help to
    set the scale.

    Parameters
    ----------
    measure : {"entropy", "quality", "discrimination"}, default="entropy"
    radius : float, default=0.15
        The neighbourhood radius, on columns scaled to [0, 1]. A larger one needs more features
        to part the classes, and one that all features cannot fill gives a warning.
    tolerance : float, default=0.0
        Stop once the loss is within this much of the loss of all features.
    max_features : int, optional
        Stop at this many features.
    prune : bool, default=False
        Afterwards drop, from last to first, each feature that the others can do without.
    n_jobs : int, optional
        The most threads to use. The default is all that are allowed.
    verbose : bool, default=False
        Count the chosen features on stderr.

    Attributes
    ----------
    reduct_ : ndarray of int
        The chosen columns, in order of choice. ``transform`` keeps the order of X instead.
    losses_ : ndarray of float
        The loss after each choice. For ``"quality"`` it is 1 minus the quality.
    target_loss_ : float
        The loss of all features.

    Examples
    --------
    >>> from sklearn.datasets import load_breast_cancer
    >>> from fewlabel import NeighborhoodReduct
    >>> X, y = load_breast_cancer(return_X_y=True)
    >>> NeighborhoodReduct("quality").fit(X, y).reduct_.tolist()
    [22, 27, 1, 28, 4, 15, 24, 8, 21, 9, 11, 10]
    """

    _finds_bad_values = True
    _keeps_wild = True
    _by_class = False
    _warns = True

    measure: str = "entropy"
    radius: float = 0.15
    _: KW_ONLY
    tolerance: float = 0.0
    max_features: int | None = None
    prune: bool = False
    n_jobs: int | None = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_measure(self.measure, self.radius)
        check_number("tolerance", self.tolerance, least=0)
        check_flag("prune", self.prune)
        if self.max_features is not None:
            check_count("max_features", self.max_features)

    def _select(self, X: Floats, labels: Labels) -> Ints:
        threads = thread_count(self.n_jobs)
        try:
            codes = class_codes(X, labels, threads)
            order = _order_for_ties(X, codes)
            with progress_bar(self.verbose, "Choosing features") as bar:
                chosen, losses, target = _core.find_reduct(
                    X if order is None else X[:, order],
                    codes,
                    self.measure,
                    self.radius,
                    tolerance=self.tolerance,
                    max_features=min(self.max_features or X.shape[1], X.shape[1]),
                    prune=bool(self.prune),
                    by_class=self._by_class,
                    on_feature=bar.update if self.verbose else None,
                    threads=threads,
                )
        except ValueError:
            check_finite(X, getattr(self, "feature_names_in_", None))
            raise
        if not chosen:
            raise ValueError(ALL_CONSTANT)
        is_futile = self._warns and len(chosen) == 1 and target > 0
        if is_futile and target >= _core.loss_of(X, codes, [], self.measure, self.radius, threads):
            warn_of_fit(
                f"At radius {self.radius:g} all features together part the classes no better than "
                "none, so the chosen feature means little. Lower radius.",
                stacklevel=5,
            )
        self.reduct_ = np.array(chosen, dtype=np.int64) if order is None else order[chosen]
        self.losses_ = np.array(losses)
        self.target_loss_ = target
        return self.reduct_
