"""Finds values that would set a column's scale on their own: wild ones, and rounding errors.

The rows are dealt into groups, of which a few wild values reach only a minority. So the groups'
extremes give each column's usual range in one pass, with no sorting of a dense or sparse table.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._base.wording import counted, listed
from fewlabel._preprocessing.matrix import (
    WIDE,
    columns_of,
    dense,
    stored,
    with_stored,
)
from fewlabel._preprocessing.row_blocks import RowBlocks, each_block, stepped

_TITLE = "Looking for wild values"
_FEWEST_ROWS = 10
_ROWS_FOR_EACH, _MOST_WILD = 20, 15  # More than so few are a group, or the column's own tail.
_CELL_GAP = 20  # In ranges of the column's other values.
_ROW_GAP, _ROW_SHARE, _ROW_CELLS = 2, 1 / 3, 5  # A smaller gap will do if many columns show it.


def _no_rows() -> Ints:
    return np.empty(0, np.int64)


@dataclass(frozen=True)
class Wild:
    rows: Ints  # Wild as a whole, and to be left out.
    cell_rows: Ints  # These two place the other wild cells.
    cell_columns: Ints

    def __bool__(self) -> bool:
        return len(self.rows) + len(self.cell_rows) > 0

    def outside(self, columns: Ints) -> Self:
        kept = ~np.isin(self.cell_columns, columns)
        return type(self)(self.rows, self.cell_rows[kept], self.cell_columns[kept])

    def blanked(self, labels: Labels) -> Labels:
        """Return the labels less those of the wild rows."""
        return labels.keeping(np.delete(np.arange(len(labels.candidates)), self.rows))


class _Extremes(NamedTuple):
    """The groups' least and greatest values. The first two are ascending down a column."""

    lows: Floats
    highs: Floats
    by_group: tuple[Floats, Floats]


def describe(
    rows: Ints,
    cell_rows: Ints,
    columns: list[str],
    effect: str | None = None,
    ids: Sequence[str] | None = None,
) -> str:
    def positions(found: Ints) -> str:
        if ids is not None:
            return f"{counted(len(found), 'row')} ({listed([ids[row] for row in found])})"
        shown = ", ".join(map(str, found[:5])) + (", ..." if len(found) > 5 else "")
        return f"{counted(len(found), 'row')} (at {shown}, counting from 0)"

    parts = []
    if len(rows):
        done = effect or "Nothing is learned from such a row, and a label found for it is a guess."
        parts.append(f"Wild values, far from all others, fill {positions(rows)}. {done}")
    if len(cell_rows):
        done = effect or "Each was moved to the edge of its column's other values."
        where = f"{listed(columns)}, in {positions(cell_rows)}"
        parts.append(f"Wild values, far from all others, stand in the column {where}. {done}")
    mend = "Correct them, or delete the rows. If a code such as -999 means missing, make it a gap."
    return " ".join([*parts, mend])


def tamed(
    X: Matrix | RowBlocks, labels: Labels, threads: int = 1, clip: bool = True
) -> tuple[Any, Wild]:
    """Level the columns that only rounding varies, and move wild cells to their column's edge.

    The wild rows are the caller's to leave out. A table with none of these is not copied.
    """
    everyone = np.arange(X.shape[0])
    lows, highs, _ = extremes = _group_extremes(X, everyone, threads)
    if np.isinf(lows[0]).any() or np.isinf(highs[-1]).any():
        return X, Wild(*[_no_rows()] * 3)  # The caller refuses it.
    with np.errstate(over="ignore", invalid="ignore"):
        rows, (floor, ceiling, low, high) = _wild_rows(X, extremes), _fences(lows, highs)
        if len(rows) or (lows[0] < floor).any() or (highs[-1] > ceiling).any():
            # If the classes take turns, each group may hold one.
            everyone = np.random.default_rng(0).permutation(everyone)
            lows, highs, _ = extremes = _group_extremes(X, everyone, threads)
            rows = _wild_rows(X, extremes)
            others = everyone[~np.isin(everyone, rows)] if len(rows) else everyone
            if not _keeps_classes(labels, others):
                rows = rows[:0]  # They may be a rare class.
            if len(rows) and clip:
                lows, highs, _ = _group_extremes(X, others, threads)
            floor, ceiling, low, high = _fences(lows, highs)
        is_level = _is_rounding(lows[0], highs[-1])
    cell_rows, columns = _no_rows(), _no_rows()
    if (lows[0] < floor).any() or (highs[-1] > ceiling).any():
        cells = np.hstack(list(each_block(X, partial(_cells_beyond, floor, ceiling), _TITLE, 1)))
        cell_rows, columns = cells[:, ~np.isin(cells[0], rows)]
    if is_level.any() or (clip and len(columns)):
        is_moved = is_level.copy()
        is_moved[columns] |= clip
        X = stepped(X, partial(_clipped, is_moved, low, np.where(is_level, low, high)))
    return X, Wild(rows, cell_rows, columns)


def _clipped(is_moved: Flags, low: Floats, high: Floats, X: Matrix, _: Ints) -> Matrix:
    values, at = stored(X).copy(), columns_of(X)
    moved = ..., np.flatnonzero(is_moved[at])
    values[moved] = values[moved].clip(low[at[moved[1]]], high[at[moved[1]]])
    return with_stored(X, values)


def _group_extremes(X: Matrix | RowBlocks, rows: Ints, threads: int) -> _Extremes:
    n_groups = 2 * min(len(rows) // _ROWS_FOR_EACH or 1, _MOST_WILD) + 2
    n_groups = n_groups if len(rows) >= _FEWEST_ROWS else 1
    groups = np.full(X.shape[0], -1)
    groups[rows] = np.arange(len(rows)) % n_groups
    if isinstance(X, RowBlocks):
        parts = X.map(partial(_block_extremes, groups.astype(np.int8), n_groups), _TITLE, joined=4)
        lows, highs = next(parts).copy()
        for low, high in parts:
            lows, highs = np.minimum(lows, low, out=lows), np.maximum(highs, high, out=highs)
    else:
        lows, highs = _core.group_extremes(X, groups, n_groups, threads)
    if (is_empty := lows > highs).any():
        # A group has only gaps in a column, so that is too thin to judge.
        is_thin, is_void = is_empty.any(axis=0), is_empty.all(axis=0)
        lows = np.where(is_thin, np.where(is_void, np.nan, lows.min(axis=0)), lows)
        highs = np.where(is_thin, np.where(is_void, np.nan, highs.max(axis=0)), highs)
    return _Extremes(
        _core.sort_columns(lows, threads), _core.sort_columns(highs, threads), (lows, highs)
    )


def _block_extremes(groups: Ints, n_groups: int, X: Matrix, rows: Ints) -> Floats:
    return _core.group_extremes(X, groups[rows], n_groups, 1)


def _fences(lows: Floats, highs: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """Return the limits beyond which a cell is wild, and the range of the other cells."""
    few = max(len(lows) // 2 - 1, 0)
    usual = highs[-1 - few] - lows[few]
    floor, ceiling = np.full(len(usual), -np.inf), np.full(len(usual), np.inf)
    low, high = lows[0].copy(), highs[-1].copy()
    # Among many columns of one unit, a gene that is on in one row only is no surprise.
    least = np.fmax.reduce(usual) if len(usual) >= WIDE else 0
    varies = (usual > 0) & ~_is_rounding(lows[few], highs[-1 - few])
    at = np.flatnonzero((varies | (least > 0)) & (high - low > _CELL_GAP * np.fmax(usual, least)))
    for depth in range(1, few + 1 if len(at) else 0):
        below, above = lows[depth, at], highs[-1 - depth, at]
        for sign, edge, outer, span, fence, kept in (
            (-1, below, lows[depth - 1, at], highs[-1 - few, at] - below, floor, low),
            (1, above, highs[-depth, at], above - lows[few, at], ceiling, high),
        ):
            # The longer a column's own tail, the wider the gaps that it leaves by chance.
            tail = 1 if least else np.fmax(span / usual[at], 1)
            gap = _CELL_GAP * np.fmax(span * tail, least)
            found = sign * (outer - edge) > gap
            fence[at[found]], kept[at[found]] = (edge + sign * gap)[found], edge[found]
    return floor, ceiling, low, high


def _wild_rows(X: Matrix | RowBlocks, extremes: _Extremes) -> Ints:
    lows, highs, (own_lows, own_highs) = extremes
    few = max(len(lows) // 2 - 1, 0)
    low, high = lows[few], highs[-1 - few]
    varies = (high > low) & ~_is_rounding(low, high)
    needed = max(_ROW_SHARE * varies.sum(), _ROW_CELLS)
    gap = np.where(varies, _ROW_GAP * (high - low), np.inf)
    floor, ceiling = low - gap, high + gap
    if varies.sum() < _ROW_CELLS:
        (floor, ceiling), needed = _fences(lows, highs)[:2], varies.sum() // 2 + 1
    if max(map(np.count_nonzero, (own_lows < floor) | (own_highs > ceiling))) < needed:
        return _no_rows()
    counts = np.hstack(list(each_block(X, partial(_counts_beyond, floor, ceiling), _TITLE, 1)))
    rows = np.flatnonzero(counts >= needed)
    if not 0 < len(rows) <= max(len(counts) // _ROWS_FOR_EACH, 1):
        return _no_rows()
    # In a sparse table few columns have a usual range, and a rare type of row may exceed those.
    suspects = dense(X[rows])
    unusual = np.sum((suspects < low) | (suspects > high), axis=1)
    return rows[unusual >= _ROW_SHARE * np.sum(highs[-1] > lows[0])]


def _beyond(floor: Floats, ceiling: Floats, X: Matrix) -> Matrix:
    values, at = stored(X), columns_of(X)
    return with_stored(X, (values < floor[at]) | (values > ceiling[at]))


def _counts_beyond(floor: Floats, ceiling: Floats, X: Matrix, _: Ints) -> Ints:
    return _beyond(floor, ceiling, X).sum(axis=1)


def _cells_beyond(floor: Floats, ceiling: Floats, X: Matrix, rows: Ints) -> Ints:
    places, columns = _beyond(floor, ceiling, X).nonzero()
    return np.stack([rows[places], columns])


def _keeps_classes(labels: Labels, rows: Ints) -> bool:
    if len(rows) == len(labels.candidates):
        return True
    return all(
        (held.any(axis=0) == held[rows].any(axis=0)).all()
        for held in (labels.candidates & kind[:, None] for kind in (labels.exact, ~labels.blank))
    )


def _is_rounding(low: Floats, high: Floats) -> Flags:
    """Tell whether a range is a few last digits wide, in the least precision that holds its ends.

    The type of X cannot say which, since float32 is often widened on its way here.
    """
    size = np.fmax(np.abs(low), np.abs(high))
    found = (high > low) & (high - low <= 4 * float(np.finfo(np.float32).eps) * size)
    if found.any():
        ends = np.stack([low, high])
        are_whole = (ends % 1 == 0).all(axis=0) & (size < 2.0**53)  # These are exact.
        are_single = (ends.astype(np.float32) == ends).all(axis=0) & (size < 2.0**24)
        found &= ~are_whole & (are_single | (high - low <= 16 * np.finfo(float).eps * size))
    return found
