"""Finds values that would set a column's scale on their own: wild ones, and rounding errors.

A wild value may be a code for "missing", or the marker of a rare class. So it is only drawn in, and
still lies well beyond all others. The rows are dealt into groups, of which a few wild values reach
only a minority. The groups' extremes then give each column's usual range in one pass.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._base.wording import counted, listed
from fewlabel._preprocessing.matrix import GOLDEN, columns_of, dense, stored, with_stored
from fewlabel._preprocessing.row_blocks import RowBlocks, each_block, stepped

_TITLE = "Looking for wild values"
_FEWEST_ROWS = 10
_ROWS_FOR_EACH, _MOST_WILD = 20, 15  # More than so few are a group, or the column's own tail.
_CELL_GAP, _GAP_LEFT = 20, 2  # In ranges of the column's other values.
_ROW_GAP, _ROW_SHARE, _ROW_CELLS = 2, 1 / 3, 5  # A smaller gap will do if many columns show it.


@dataclass(frozen=True)
class Taming:
    """Draws in what lies outside a range, in order, to at most ``reach`` beyond it."""

    columns: Ints  # Ascending.
    low: Floats
    high: Floats
    reach: Floats

    def __call__(self, X: Matrix, _: Ints) -> Matrix:
        values, at = stored(X).copy(), columns_of(X)
        cells = ..., np.flatnonzero(np.isin(at, self.columns))
        own = np.searchsorted(self.columns, at[cells[1]])
        inside, reach = values[cells].clip(self.low[own], self.high[own]), self.reach[own]
        excess = values[cells] - inside
        values[cells] = inside + reach * (excess / (np.abs(excess) + reach + 1e-300))
        return with_stored(X, values)


@dataclass(frozen=True)
class Wild:
    rows: Ints  # Wild as a whole, and to be left out.
    cell_rows: Ints  # These two place the other wild cells.
    cell_columns: Ints
    taming: Taming | None = None

    def __bool__(self) -> bool:
        return len(self.rows) + len(self.cell_rows) > 0

    def outside(self, columns: Ints) -> Self:
        kept = ~np.isin(self.cell_columns, columns)
        return replace(self, cell_rows=self.cell_rows[kept], cell_columns=self.cell_columns[kept])

    def blanked(self, labels: Labels) -> Labels:
        """Return the labels less those of the wild rows."""
        return labels.keeping(np.delete(np.arange(len(labels.candidates)), self.rows))


class _Ranges(NamedTuple):
    """By column. After the extremes come the rows of ``RangeRow`` in cpp/matrix/ranges.hpp."""

    least: Floats
    greatest: Floats
    usual_low: Floats
    usual_high: Floats
    varies: Floats
    low: Floats
    high: Floats
    width: Floats
    is_rounding: Floats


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
        done = effect or "Each was drawn in, and is still the most extreme of its column."
        where = f"{listed(columns)}, in {positions(cell_rows)}"
        parts.append(f"Wild values, far from all others, stand in the column {where}. {done}")
    mend = "Correct them, or delete the rows. If a code such as -999 means missing, make it a gap."
    return " ".join([*parts, mend])


def tamed(
    X: Matrix | RowBlocks, labels: Labels, of_one_unit: Flags, threads: int, draws_in: bool = True
) -> tuple[Any, Wild]:
    """Level the columns that only rounding varies, and draw in wild cells.

    The wild rows are the caller's to leave out. A table with none of these is not copied.
    """
    none = np.empty(0, np.int64)
    ranges = _ranges(X, none, of_one_unit, threads)
    if np.isinf(ranges.least).any() or np.isinf(ranges.greatest).any():
        return X, Wild(none, none, none)  # The caller refuses it.
    with np.errstate(all="ignore"):
        rows = _wild_rows(X, ranges)
    if not _keeps_classes(labels, rows):
        rows = none  # They may be a rare class.
    if len(rows) and draws_in:
        ranges = _ranges(X, rows, of_one_unit, threads)
    low, high, width, is_level = ranges.low, ranges.high, ranges.width, ranges.is_rounding > 0
    is_wild = (ranges.least < low) | (ranges.greatest > high)
    cells, taming = (none, none), None
    if is_wild.any():
        limits = np.where(is_wild, [low - width, high + width], [[-np.inf], [np.inf]])
        found = np.hstack(list(each_block(X, partial(_cells_beyond, *limits), _TITLE, 1)))
        cells = tuple(found[:, ~np.isin(found[0], rows)])
    if len(at := np.flatnonzero(is_level | (is_wild & draws_in))):
        reach = np.where(is_level, 0, _GAP_LEFT * width)
        taming = Taming(at, low[at], np.where(is_level, low, high)[at], reach[at])
    return stepped(X, taming) if taming else X, Wild(rows, cells[0], cells[1], taming)


def _ranges(X: Matrix | RowBlocks, skipped: Ints, of_one_unit: Flags, threads: int) -> _Ranges:
    n_rows = X.shape[0] - len(skipped)
    n_groups = 2 * min(n_rows // _ROWS_FOR_EACH or 1, _MOST_WILD) + 2
    n_groups = n_groups if n_rows >= _FEWEST_ROWS else 1
    # Dealt in turn, each group might hold one class.
    groups = (np.arange(n_rows) * GOLDEN % 1 * n_groups).astype(np.int64)
    if len(skipped):
        groups = np.insert(groups, skipped - np.arange(len(skipped)), -1)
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
    lows, highs = _core.sort_columns(lows, threads), _core.sort_columns(highs, threads)
    return _Ranges(lows[0], highs[-1], *_core.tame_ranges(lows, highs, of_one_unit, _CELL_GAP))


def _block_extremes(groups: Ints, n_groups: int, X: Matrix, rows: Ints) -> Floats:
    return _core.group_extremes(X, groups[rows], n_groups, 1)


def _wild_rows(X: Matrix | RowBlocks, ranges: _Ranges) -> Ints:
    low, high, varies = ranges.usual_low, ranges.usual_high, ranges.varies > 0
    gap, needed = _ROW_GAP, max(_ROW_SHARE * varies.sum(), _ROW_CELLS)
    if varies.sum() < _ROW_CELLS:
        gap, needed = _CELL_GAP, varies.sum() // 2 + 1
    margins = np.where(varies, gap * (high - low), np.inf)
    floor, ceiling, none = low - margins, high + margins, np.empty(0, np.int64)
    if np.count_nonzero((ranges.least < floor) | (ranges.greatest > ceiling)) < needed:
        return none
    counts = np.hstack(list(each_block(X, partial(_counts_beyond, floor, ceiling), _TITLE, 1)))
    rows = np.flatnonzero(counts >= needed)
    if not 0 < len(rows) <= max(len(counts) // _ROWS_FOR_EACH, 1):
        return none
    # In a sparse table few columns have a usual range, and a rare type of row may exceed those.
    suspects = dense(X[rows])
    unusual = np.sum((suspects < low) | (suspects > high), axis=1)
    return rows[unusual >= _ROW_SHARE * np.sum(ranges.greatest > ranges.least)]


def _beyond(floor: Floats, ceiling: Floats, X: Matrix) -> Matrix:
    values, at = stored(X), columns_of(X)
    return with_stored(X, (values < floor[at]) | (values > ceiling[at]))


def _counts_beyond(floor: Floats, ceiling: Floats, X: Matrix, _: Ints) -> Ints:
    return _beyond(floor, ceiling, X).sum(axis=1)


def _cells_beyond(floor: Floats, ceiling: Floats, X: Matrix, rows: Ints) -> Ints:
    places, columns = _beyond(floor, ceiling, X).nonzero()
    return np.stack([rows[places], columns])


def _keeps_classes(labels: Labels, left_out: Ints) -> bool:
    return len(left_out) == 0 or all(
        (held.any(axis=0) == np.delete(held, left_out, axis=0).any(axis=0)).all()
        for held in (labels.candidates & kind[:, None] for kind in (labels.exact, ~labels.blank))
    )
