"""Finds columns that were made from the labels, or measured only where there is one.

A real feature that tracks the label also varies among the blank rows, since those hold the same
classes. A leak has one value for each class, and one for all blank rows.
"""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import comb
from scipy.stats import hypergeom

from fewlabel import _core
from fewlabel._base.distances import squared_lengths
from fewlabel._base.labels import Labels
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import WIDE, dense, medians, moments_of, stored, take_columns

_CELLS = 300_000
_LUCK = 0.001  # Of any false alarm in a table.
_LUCK_OF_BLANKS = 0.01
_SCREENED = 100, 10  # Blank rows, and rows of each class, on which all columns are tried.
_LEEWAY = 2  # The mismatches that such a sample may have beyond a whole table's.
_NOISE = 1 / 8  # The most that half the rows miss their value by, in steps.
_SPIKY = 0.01  # Of real columns: those in which a few rows lie far above an even rest.
_COMPARED = 2000  # The most blank rows, and columns, in which to look for a row's like.
_LEAST_ALIKE = 1 / 3
_COLUMNS_OF_A_COPY = 20  # In fewer, rows are often equal by chance.


def lopsided_columns(X: Matrix, blank: Flags, threads: int) -> Ints:
    """Return the columns that most blank rows lack and labelled rows hold, beyond chance."""
    if not (blank.any() and np.isnan(stored(X)).any()):
        return np.empty(0, dtype=np.int64)
    gaps = moments_of(X, threads).gaps
    in_labelled, n_labelled = moments_of(X[~blank], threads).gaps, (~blank).sum()
    columns = np.flatnonzero((gaps - in_labelled) / blank.sum() - in_labelled / n_labelled > 0.5)
    luck = hypergeom.cdf(in_labelled[columns], len(blank), gaps[columns], n_labelled)
    return columns[luck * np.count_nonzero(gaps) < _LUCK]


class _Pattern(NamedTuple):
    """By column. Its step is the furthest that a class lies from the blank rows' value."""

    is_copy: Flags  # Each class keeps to its value, and the blank rows to theirs.
    is_perfect: Flags  # With no noise and no mismatch.
    is_flat: Flags  # On the blank rows.
    n_classes: Ints  # Those marked: over half a step from the blank rows' value.
    n_members: Ints  # Their labelled rows.
    hits: Ints  # The members that show the mark.
    marked: Ints  # All labelled rows that do.
    strays: Ints  # The blank rows that do.


def leaking_columns(X: Matrix, labels: Labels, skipped: Ints, threads: int) -> tuple[Ints, Ints]:
    """Return them, and how many labelled rows each sets apart from the blank ones."""
    codes = np.where(labels.ambiguous, -2, labels.exact_codes)
    codes[skipped] = -2
    # Copies of a row, and a subject's other rows of its class, are no further evidence.
    named = np.flatnonzero(codes >= 0)
    totals = _core.row_sums(X[named], np.sqrt(np.arange(2.0, X.shape[1] + 2)), 1)[0]
    copies = totals if X.shape[1] >= _COLUMNS_OF_A_COPY else named
    for kinds in (copies, named if labels.groups is None else labels.groups[named]):
        first = np.unique(np.c_[kinds, codes[named]], axis=0, return_index=True)[1]
        codes[np.delete(named, first)] = -2
    groups = [np.flatnonzero(codes == code) for code in np.unique(codes[codes > -2])]
    none = np.empty(0, dtype=np.int64)
    if len(groups) < 2 or not (codes == -1).any():
        return none, none
    few = _few(groups)
    sample, in_sample = X[np.concatenate(few)], _in_turn(few)
    if len(columns := _standing_apart(sample, in_sample, threads)):
        columns = columns[_pattern(sample, columns, in_sample, _LEEWAY, threads).is_copy]
    if len(columns) == 0:
        return none, none
    spaced = _spaced(np.arange(X.shape[1]), _COMPARED)
    n_flat = _pattern(sample, spaced, in_sample, _LEEWAY, threads).is_flat.mean() * X.shape[1]
    found = _pattern(X, columns, groups, 0, threads)
    n_rows, shown = sum(map(len, groups)), found.marked + found.strays
    # Allow for the columns that could have passed for it by luck, not for all.
    tries = len(columns) + np.where(found.is_flat, n_flat, _SPIKY * X.shape[1])
    luck = hypergeom.sf(found.hits - 1, n_rows, shown, found.n_members) * tries
    # The test does not count a perfect copy's equal values, which are further evidence.
    tracks = luck * comb(len(groups) - 1, found.n_classes) < _LUCK * (1 + 9 * found.is_perfect)
    spares = hypergeom.sf(found.marked - 1, n_rows, shown, n_rows - len(groups[0]))
    leaks = found.is_copy & tracks & (spares < _LUCK_OF_BLANKS)
    leaks &= found.hits >= 3 - found.is_perfect  # Fewer are just the column's largest values.
    # A rough copy may be the marker of a batch, or of a class that has no blank rows.
    rough = np.flatnonzero(leaks & ~found.is_perfect)
    if len(rough) > 2 * len(groups):
        leaks[rough] = False
    elif len(rough):
        leaks[rough] = _have_blank_likes(X, groups, columns[rough], columns[leaks])
    return columns[leaks], found.marked[leaks].astype(np.int64)


def _standing_apart(X: Matrix, groups: list[Ints], threads: int) -> Ints:
    """Return the columns in which a class lies well outside nearly all blank rows, as in a leak.

    All but a few blank rows of a leak lie within 0.45 steps of their value. If their range is w,
    some class is then at least 0.55 steps beyond it, which is over 0.6 w.
    """
    n_strays = _LEEWAY + 2
    turns = np.full(X.shape[0], -1)
    turns[groups[0]] = np.arange(len(groups[0])) % (2 * n_strays + 2)
    lows, highs = _core.group_extremes(X, turns, 2 * n_strays + 2, threads)
    low = _core.sort_columns(lows, threads)[n_strays]
    high = _core.sort_columns(highs, threads)[-1 - n_strays]
    centres = np.array([medians(dense(X[rows]), threads) for rows in groups[1:]])
    with np.errstate(over="ignore", invalid="ignore"):
        beyond = np.fmax(np.fmax.reduce(centres) - high, low - np.fmin.reduce(centres))
        return np.flatnonzero(beyond > 0.6 * np.maximum(high - low, 0))


def _have_blank_likes(X: Matrix, groups: list[Ints], columns: Ints, leaks: Ints) -> Flags:
    """Tell for each column whether blank rows are, in all else, like the rows that it marks."""
    blank, labelled = _spaced(groups[0], _COMPARED), np.concatenate(_few(groups)[1:])
    sample = X[np.r_[labelled, blank]]
    moments = moments_of(sample, 1)
    others = np.argsort(-moments.deviation, kind="stable")[: np.count_nonzero(moments.deviation)]
    others = others[~np.isin(others, leaks)][:_COMPARED]
    points = (dense(sample[:, others]) - moments.mean[others]) / moments.deviation[others]
    points = np.nan_to_num(points).clip(-3, 3)
    if len(others) >= WIDE:  # By angle, or shallow rows would be nearest to all.
        points /= np.sqrt(squared_lengths(points) + 1e-9)[:, None]
    distances = squared_lengths(points) - 2 * points[: len(labelled)] @ points.T
    np.fill_diagonal(distances, np.inf)
    to_labelled, to_blank = np.split(distances, [len(labelled)], axis=1)
    values = dense(sample[:, columns])
    steps = np.nan_to_num(np.abs(values[: len(labelled)] - medians(values[len(labelled) :])))
    shares = []
    for marked in (steps >= np.sort(steps, axis=0)[-2] / 2).T:
        is_nearer = to_blank[marked].min(axis=1) < to_labelled[np.ix_(marked, marked)].min(axis=1)
        shares.append(is_nearer.mean() * (1 + marked.sum() / len(blank)))  # 1 for a fair sample.
    return np.array(shares) >= _LEAST_ALIKE


def _spaced(rows: Ints, most: int) -> Ints:
    return rows[:: -(-len(rows) // most)]


def _few(groups: list[Ints]) -> list[Ints]:
    return [_spaced(rows, _SCREENED[at > 0]) for at, rows in enumerate(groups)]


def _in_turn(groups: list[Ints]) -> list[Ints]:
    ends = np.cumsum([len(rows) for rows in groups])
    return np.split(np.arange(ends[-1]), ends[:-1])


def _pattern(X: Matrix, columns: Ints, groups: list[Ints], leeway: int, threads: int) -> _Pattern:
    """It takes so few of the ascending columns at a time that they fit the cache."""
    chosen = X if len(columns) == X.shape[1] else take_columns(X, columns, threads)
    chosen, size = chosen.tocsc() if sparse.issparse(X) else chosen, max(_CELLS // X.shape[0], 8)

    def of_block(start: int) -> _Pattern:
        with np.errstate(over="ignore", invalid="ignore"):
            return _of_block(
                np.ascontiguousarray(dense(chosen[:, start : start + size])), groups, leeway
            )

    parts = on_threads(of_block, range(0, len(columns), size), threads)
    return _Pattern(*map(np.concatenate, zip(*parts, strict=True)))


def _of_block(X: Floats, groups: list[Ints], leeway: int) -> _Pattern:
    """The blank rows are the first group. A sample of the rows gets some leeway for mismatches."""
    blank, labelled = X[groups[0]], X[np.concatenate(groups[1:])]
    base, centres = medians(blank), np.array([medians(X[rows]) for rows in groups[1:]])
    step = np.fmax.reduce(np.abs(centres - base))
    half = 0.45 * step  # A little under, or the middle of three levels would pass for noise.
    is_marked, sizes = np.abs(centres - base) > half, [len(rows) for rows in groups[1:]]
    is_member = is_marked.repeat(sizes, axis=0)
    misses, blank_misses = np.abs(labelled - centres.repeat(sizes, axis=0)), np.abs(blank - base)
    shows = np.abs(labelled - base) > half
    hits, strays = (shows & is_member).sum(axis=0), (blank_misses > half).sum(axis=0)
    n_members, slips = is_member.sum(axis=0), np.sum(misses > half, axis=0)
    blurred = np.sum((misses > 1e-6 * step) & (misses <= half), axis=0)
    moved = np.sum(blank_misses > 1e-6 * step, axis=0)
    is_exact = (blurred == 0) & (moved == strays)

    is_copy = (step > 0) & (slips <= leeway + np.minimum(2 + hits / 25, len(labelled) / 4))
    is_copy &= strays <= leeway + np.minimum(hits // 10, 2) + ~is_exact * len(blank) // 500
    at = np.flatnonzero(is_copy & ~is_exact)
    inside, outside = (
        np.nan_to_num(medians(np.where(rows[:, at], misses[:, at], np.nan)))
        for rows in (is_member, ~is_member)
    )
    outside = np.fmax(outside, medians(blank_misses[:, at]))
    # Added noise is the same everywhere, while a gene varies far more where it is on.
    is_even = (inside < (5 + 5 * leeway) * outside) | is_marked[:, at].all(axis=0)
    is_copy[at] = is_even & (np.fmax(inside, outside) <= (1 + leeway / 2) * _NOISE * step[at])
    is_perfect = is_exact & (slips + strays == 0)
    is_flat, n_classes = moved <= len(blank) / 20, is_marked.sum(axis=0)
    return _Pattern(
        is_copy, is_perfect, is_flat, n_classes, n_members, hits, shows.sum(axis=0), strays
    )
