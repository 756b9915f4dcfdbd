"""Finds the measurements that decide a class on their own, among thousands that could by luck.

Such a column follows the labels beyond chance, and stands far above both the members and the next
best columns. The luckiest of many similar genes is a worse guide than the axes that they share.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import Shifted, dense, in_core_form, moments_of, take_columns

_DECISIVE = 0.5  # The least share of the variance of a class's labels that it must explain.
_ODDS_OF_ANY = 0.1  # That some measurement decides a class, before any label is seen.
_OF_A_CLASS, _LEAD = (
    4,
    7.0,
)  # The most measurements, and their least lead in log odds over the next.
_FEWEST_LABELS = 3  # Of the class.
_MOST_BY_BATCH = 0.25  # Of a column's variance.


class Decisive(NamedTuple):
    columns: Ints
    classes: Ints  # The one that each decides.
    log_odds: Floats  # Before any label was seen.
    most_evidence: Floats


def unit_length(values: Floats) -> Floats:
    values = values - values.mean(axis=0)
    return values / (np.linalg.norm(values, axis=0) + 1e-9)


def links(X: Matrix, targets: Floats, threads: int = 1) -> Floats:
    """Return the squared correlation of each column with each target, which has length 1."""
    moments = moments_of(X, threads)
    lengths = np.where(moments.deviation > 0, moments.deviation * np.sqrt(X.shape[0]), np.inf)
    table = Shifted(X.astype(float, copy=False), -moments.mean, threads)
    return ((table.transposed_times(targets) / lengths[:, None]) ** 2).clip(max=0.999)


def evidence(explained: Floats, n_tests: int) -> Floats:
    """Return the log Bayes factor of a squared correlation, by Schwarz's criterion."""
    return -(n_tests - 2) / 2 * np.log1p(-explained) - np.log(n_tests) / 2


def find_decisive(
    data: TrainingSet, means: sparse.csr_array, shares: Floats, scores: Floats
) -> Decisive:
    """``means`` averages the tested rows to independent tests, with these shares and scores."""
    space, (n_tests, n_classes) = data.space, shares.shape
    table = space.landmark_values[space.places[data.tested[means.indices]]]
    if means.nnz > n_tests:
        table = in_core_form(means[:, means.indices] @ table)
    found = links(table, unit_length(shares), space.threads)[:, : 1 if n_classes == 2 else None]
    found[space.covariates] = 0
    has_enough = shares.sum(axis=0)[: found.shape[1]].round() >= _FEWEST_LABELS
    columns, classes = np.nonzero((found > _DECISIVE) & has_enough)
    if len(columns):
        of_members = np.sum(unit_length(shares) * unit_length(softmax(scores, axis=1)), axis=0)
        rival = of_members.clip(0, 0.999)[classes] ** 2
        if len(found) > _OF_A_CLASS:
            next_best = np.partition(found.T, -1 - _OF_A_CLASS)[classes, -1 - _OF_A_CLASS]
            rival = np.maximum(rival, next_best)
        leads = evidence(found[columns, classes], n_tests) - evidence(rival, n_tests) > _LEAD
        columns, classes = columns[leads], classes[leads]
    if len(columns) == 0:
        return Decisive(columns, classes, np.empty(0), np.empty(0))
    distinct, places = np.unique(columns, return_inverse=True)
    everyone, tests = (
        dense(take_columns(rows, distinct, 1))[:, places] for rows in (space.landmark_values, table)
    )
    log_odds = _prior_log_odds(space)[columns] - np.log(found.shape[1])
    most = _most_evidence(everyone, tests, shares[:, classes])
    is_kept = np.minimum(evidence(found[columns, classes], n_tests), most) + log_odds > 0
    if data.labels.batch is not None:  # A gene that marks a batch could pass for a class's.
        is_kept &= _share_by_batch(everyone, data.labels.batch[space.landmarks]) < _MOST_BY_BATCH
    return Decisive(*(values[is_kept] for values in (columns, classes, log_odds, most)))


def _prior_log_odds(space: Space) -> Floats:
    """Half of the odds are shared evenly, and half go mainly to the columns that vary most."""
    deviations = moments_of(space.landmark_values, space.threads).deviation
    ranks = len(deviations) - np.searchsorted(np.sort(deviations), deviations)
    by_rank = 1 / (ranks * np.log(len(ranks) + 1)) if space.is_wide else 1 / len(ranks)
    return np.log(_ODDS_OF_ANY / 2 * (by_rank + np.full(len(ranks), 1 / len(ranks))))


def _most_evidence(everyone: Floats, tests: Floats, shares: Floats) -> Floats:
    """Return minus the log chance that random rows fall on the two sides of a column as needed.

    A column of two levels then fits the labels exactly, and its correlation would overrate it.
    """
    ours, theirs = (np.average(tests, axis=0, weights=one) for one in (shares, 1 - shares))
    is_ours = np.abs(everyone - ours) < np.abs(everyone - theirs)
    share = (is_ours.sum(axis=0) + 1) / (len(everyone) + 2)
    return -shares.sum(axis=0) * np.log(share) - (1 - shares).sum(axis=0) * np.log1p(-share)


def _share_by_batch(values: Floats, batch: NDArray[np.str_]) -> Floats:
    members = np.unique(batch)[:, None] == batch
    return (members @ unit_length(values)).T ** 2 @ (1 / members.sum(axis=1))
