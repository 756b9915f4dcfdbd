"""Finds columns that were made from the labels, or measured only where there is one.

A leak has one value for each class, and one for all blank rows. So has the marker of a class whose
rows are nearly all labelled. The other columns tell the two apart: beside a leak, they show that
class among the blank rows that lack its mark.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import hypergeom

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import dense, medians, moments_of, stored, take_columns

_LUCK = 0.01  # Of any false alarm in a table.
_SAMPLED = 100, 10  # Blank rows, and rows of each class, on which all columns are tried.
_STRAYS = 4  # The most blank rows of that sample that may carry a leak's mark.
_NOISE = 1 / 8  # The most that half the rows miss their value by, in steps.
_COMPARED = 2000  # The most rows of a kind, and columns, by which to compare rows.
_CLEARLY = 2.5  # In standard errors.
_COLUMNS_OF_A_COPY = 20  # In fewer, rows are often equal by chance.


def lopsided_columns(X: Matrix, blank: Flags, threads: int) -> Ints:
    """Return the columns that most blank rows lack and labelled rows hold, beyond chance."""
    if blank.all() or not (blank.any() and np.isnan(stored(X)).any()):
        return np.empty(0, dtype=np.int64)
    gaps = moments_of(X, threads).gaps
    in_labelled, n_labelled = moments_of(X[~blank], threads).gaps, (~blank).sum()
    columns = np.flatnonzero((gaps - in_labelled) / blank.sum() - in_labelled / n_labelled > 0.5)
    luck = hypergeom.cdf(in_labelled[columns], len(blank), gaps[columns], n_labelled)
    return columns[luck * np.count_nonzero(gaps) < _LUCK / 10]


class _Marks(NamedTuple):
    """By column. A row has the mark if it lies nearer to some class than to the blank rows."""

    is_copy: Flags  # Each class keeps to its value, and the blank rows to theirs.
    is_exact: Flags  # With no noise, and no labelled row that slips.
    luck: Floats  # The chance that the marks would fall on those classes' labelled rows.
    members: Flags  # By labelled row too: its class has the mark.
    n_labelled: Ints  # The labelled rows with the mark.
    n_blank: Ints  # The blank rows with the mark.


def leaking_columns(X: Matrix, labels: Labels, skipped: Ints, threads: int) -> tuple[Ints, Ints]:
    """Return them, and how many labelled rows each sets apart from the blank ones."""
    groups, none = _blank_and_classes(X, labels, skipped), np.empty(0, dtype=np.int64)
    if not groups:
        return none, none
    columns, n_flat = _standing_apart(X, groups, threads)
    if len(columns) == 0:
        return none, none
    marks = _marks(take_columns(X, columns, threads), groups)
    # Allow for the columns that could have passed for a leak by luck, not for all.
    leaks = marks.is_copy & (marks.luck * (len(columns) + n_flat) * (len(groups) - 1) < _LUCK)
    # So many are a batch's, or a cell type's.
    if np.sum(leaks & ~marks.is_exact) > 2 * len(groups):
        leaks &= marks.is_exact
    exact = np.flatnonzero(leaks & marks.is_exact)
    # To leave out a mark that no blank row carries costs nothing, even if it is a real one.
    for at in np.flatnonzero(leaks & ~(marks.is_exact & (marks.n_blank == 0))):
        blank, labelled = _other_columns(X, groups, columns[[at, *exact]])
        leaks[at] = _blank_rows_hold(blank, labelled, marks.members[:, at], marks.n_blank[at] > 0)
    return columns[leaks], marks.n_labelled[leaks]


def _blank_and_classes(X: Matrix, labels: Labels, skipped: Ints) -> list[Ints]:
    """Return the blank rows and those of each class, or nothing if either kind is lacking."""
    codes = np.where(labels.ambiguous, -2, labels.exact_codes)
    codes[skipped] = -2
    if not (codes == -1).any() or len(named := np.flatnonzero(codes >= 0)) == 0:
        return []
    # Copies of a row, and a subject's other rows of its class, are no further evidence.
    totals = _core.row_sums(X[named], np.sqrt(np.arange(2.0, X.shape[1] + 2)), 1)[0]
    copies = totals if X.shape[1] >= _COLUMNS_OF_A_COPY else named
    for kinds in (copies, named if labels.groups is None else labels.groups[named]):
        first = np.unique(np.c_[kinds, codes[named]], axis=0, return_index=True)[1]
        codes[np.delete(named, first)] = -2
    classes = [np.flatnonzero(codes == code) for code in np.unique(codes[codes >= 0])]
    return [np.flatnonzero(codes == -1), *(_spaced(rows, _COMPARED) for rows in classes)]


def _standing_apart(X: Matrix, groups: list[Ints], threads: int) -> tuple[Ints, int]:
    """Return the columns in which a class lies well outside nearly all blank rows.

    Also return how many columns are flat on those rows.
    """
    blank, n_turns = X[_spaced(groups[0], _SAMPLED[0])], 2 * _STRAYS + 2
    lows, highs = _core.group_extremes(blank, np.arange(blank.shape[0]) % n_turns, n_turns, threads)
    low = _core.sort_columns(lows, threads)[_STRAYS]
    high = _core.sort_columns(highs, threads)[-1 - _STRAYS]
    some = (dense(X[_spaced(rows, _SAMPLED[1])]) for rows in groups[1:])
    centres = np.array([medians(values, threads) for values in some])
    with np.errstate(over="ignore", invalid="ignore"):
        beyond = np.fmax(np.fmax.reduce(centres) - high, low - np.fmin.reduce(centres))
        return np.flatnonzero(beyond > 0.6 * np.maximum(high - low, 0)), int(np.sum(low == high))


def _marks(X: Matrix, groups: list[Ints]) -> _Marks:
    """A column's step is the furthest that a class lies from the blank rows' value."""
    usual, classes = dense(X[_spaced(groups[0], _SAMPLED[0])]), [dense(X[at]) for at in groups[1:]]
    base, sizes = medians(usual), list(map(len, classes))
    centres, labelled = np.repeat(list(map(medians, classes)), sizes, axis=0), np.vstack(classes)
    with np.errstate(over="ignore", invalid="ignore"):
        step = np.fmax.reduce(np.abs(centres - base))
        half = 0.45 * step  # A little under, or the middle of three levels would pass for noise.
        is_member, shows = np.abs(centres - base) > half, np.abs(labelled - base) > half
        misses, hits = np.abs(labelled - centres), np.sum(shows & is_member, axis=0)
        inside = np.nan_to_num(medians(np.where(is_member, misses, np.nan)))
        noise = np.fmax(inside, medians(np.abs(usual - base)))
        slips = np.sum(misses > half, axis=0)
        is_copy = (hits >= 2) & (noise <= _NOISE * step)
        is_copy &= slips <= np.minimum(2 + hits / 25, len(labelled) / 4)
        all_misses = np.r_[misses, np.abs(usual - base)]
        is_exact = (slips == 0) & ~((all_misses > 1e-6 * step) & (all_misses <= half)).any(axis=0)
        n_blank, at = np.zeros(len(step), dtype=np.int64), np.flatnonzero(is_copy)
        n_blank[at] = np.sum(np.abs(dense(X[:, at][groups[0]]) - base[at]) > half[at], axis=0)
    is_copy &= n_blank <= np.minimum(hits // 10, 2) + ~is_exact * len(groups[0]) // 500
    n_rows, shown = len(labelled) + len(groups[0]), shows.sum(axis=0) + n_blank
    luck = np.ones(len(step))
    luck[at] = hypergeom.sf(hits[at] - 1, n_rows, shown[at], is_member[:, at].sum(axis=0))
    # Where few rows are blank, a real marker may well miss them all.
    is_copy[at] &= hypergeom.cdf(n_blank[at], n_rows, shown[at], len(groups[0])) < _LUCK
    return _Marks(is_copy, is_exact, luck, is_member, shows.sum(axis=0), n_blank)


def _other_columns(X: Matrix, groups: list[Ints], suspects: Ints) -> list[Floats]:
    """Return some blank rows and the labelled ones, standardised."""
    blank = _spaced(groups[0], _COMPARED)
    sample = X[np.concatenate([blank, *groups[1:]])]
    moments = moments_of(sample, 1)
    others = np.argsort(-moments.deviation, kind="stable")[: np.count_nonzero(moments.deviation)]
    others = others[~np.isin(others, suspects)][:_COMPARED]
    points = (dense(sample[:, others]) - moments.mean[others]) / moments.deviation[others]
    return np.split(np.nan_to_num(points).clip(-3, 3), [len(blank)])


def _blank_rows_hold(blank: Floats, labelled: Floats, is_marked: Flags, needs_proof: bool) -> bool:
    """Tell whether some blank rows are like the marked ones.

    To prove it, they must lie further towards those than the other labelled rows do. A row has no
    part in the mean that scores it.
    """
    marked, others = labelled[is_marked], labelled[~is_marked]
    if blank.shape[1] == 0 or len(others) < 2:
        return blank.shape[1] > 0 and not needs_proof
    direction = marked.mean(axis=0) - others.mean(axis=0)
    ours, theirs = (
        rows @ direction
        + sign * (rows @ rows.mean(axis=0) - squared_lengths(rows)) / (len(rows) - 1)
        for rows, sign in ((marked, 1), (others, -1))
    )
    scores = blank @ direction
    if np.quantile(scores, 0.98) < np.quantile(ours, 0.25):
        return False
    within = (np.var(ours) * len(ours) + np.var(theirs) * len(theirs)) / (len(labelled) - 2)
    error = np.sqrt(max(within, scores.var()) / len(scores) + within / len(theirs))
    return not needs_proof or bool(scores.mean() - theirs.mean() > _CLEARLY * error)


def _spaced(rows: Ints, most: int) -> Ints:
    return rows[:: -(-len(rows) // most)]
