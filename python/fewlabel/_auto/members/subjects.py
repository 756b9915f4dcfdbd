"""Rows of one subject vouch for each other, so they are hidden together, and count as one."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import logsumexp, xlogy
from scipy.stats import binom

from fewlabel._base.distances import nearest_others
from fewlabel._base.types import Flags, Floats, Ints

_MOST_COPIES = 5
_GAP = 0.9  # A row's last copy is this much nearer than the next row.
_MOST_ROWS = 500
_CLEARLY_MORE = 0.4
_MOST_MIXED, _LUCK = 0.05, 0.02  # The first allows for a slip among many subjects.


def worth_of_rows(groups: Ints | None, classes: Ints) -> Floats:
    """Return how many independent rows each is worth. A subject counts once for each class."""
    if groups is None:
        return np.ones(len(classes))
    _, cells, sizes = np.unique(groups * (classes.max() + 1) + classes, False, True, True)
    return 1 / sizes[cells]


def can_test(groups: Ints | None, classes: Ints) -> Flags:
    """Mark the rows whose class another subject has too. The others are bound to be missed."""
    subjects = np.arange(len(classes)) if groups is None else groups
    return np.bincount(np.unique(np.c_[classes, subjects], axis=0)[:, 0])[classes] > 1


def are_paired(groups: Ints, classes: Ints) -> bool:
    """Whether a subject's rows mostly differ in class, as a tumour and its normal tissue do."""
    sizes = np.bincount(groups)
    kinds = np.bincount(np.unique(np.c_[groups, classes], axis=0)[:, 0])
    return bool(2 * np.sum((kinds == sizes) & (sizes > 1)) > np.sum(sizes > 1))


def have_one_class(groups: Ints, classes: Ints) -> bool:
    """Whether the rows of a subject agree in class, and more than rows do by chance.

    ``classes`` has -1 for no exact label. Only a subject that is labelled whole can show it, since
    another one's blank rows may be just those of another class.
    """
    sizes, is_named = np.bincount(groups), classes >= 0
    n_named = np.bincount(groups, is_named)
    pairs = np.unique(np.c_[groups, classes][is_named], axis=0)
    kinds = np.bincount(pairs[:, 0], minlength=len(sizes))
    if not (is_pure := (sizes > 1) & (n_named == sizes) & (kinds == 1)).any():
        return False
    shares = np.bincount(classes[is_named]) / is_named.sum()
    log_luck = logsumexp(xlogy(sizes[is_pure, None], shares), axis=1).sum()
    return bool(np.sum(kinds > 1) <= _MOST_MIXED * np.sum(n_named > 1) and log_luck < np.log(_LUCK))


def find_replicates(points: Floats, blank: Flags, threads: int) -> Ints | None:
    """Return groups, if labelled rows have labelled near-copies far more often than blank rows."""
    labelled, others = np.flatnonzero(~blank), np.flatnonzero(blank)
    if len(others) < 2 * _MOST_COPIES:
        return None

    def copies(rows: Ints) -> tuple[Ints, Flags]:
        neighbors, distances = nearest_others(points, rows, _MOST_COPIES + 1, threads)
        is_last = np.minimum.accumulate(~blank[neighbors[:, :-1]], axis=1)
        is_last &= distances[:, :-1] < _GAP * distances[:, 1:]
        return neighbors[:, :-1], _through_first(is_last)

    ours, theirs = (
        copies(rows[:: len(rows) // _MOST_ROWS + 1])[1][:, 0] for rows in (labelled, others)
    )
    usual = (theirs.sum() + 1) / (len(theirs) + 2)
    # Copies come at least in pairs, so only half of them are independent.
    luck = binom.sf(ours.sum() // 2 - 1, len(ours) // 2, max(usual, 1 - blank.mean()))
    if ours.mean() < usual + _CLEARLY_MORE or luck > 0.001:
        return None
    neighbors, is_copy = copies(labelled)
    pairs = labelled[np.nonzero(is_copy)[0]], neighbors[is_copy]
    links = csr_array((np.ones(is_copy.sum()), pairs), (len(blank),) * 2)
    return connected_components(links.minimum(links.T))[1].astype(np.int64)


def _through_first(flags: Flags) -> Flags:
    """Set each row's flags up to its first, if it has one."""
    return (flags.cumsum(axis=1) - flags == 0) & flags.any(axis=1, keepdims=True)
