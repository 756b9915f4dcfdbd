"""Recognises counts, compositions and intensities, and puts them on a log scale."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from fewlabel import _core
from fewlabel._base.messages import refusal
from fewlabel._base.types import Flags, Floats, Matrix
from fewlabel._preprocessing.matrix import (
    GOLDEN,
    WIDE,
    moments_of,
    sample_of,
    stored,
    with_stored,
)

TREATMENTS = {
    "counts": "Each row was scaled to the median depth, and logs were taken.",
    "compositions": "Each row was scaled to one total, and logs were taken.",
    "intensities": "Logs were taken, on a scale that stays straight around zero.",
}
# Where a typical value that is not 0 lands before its log is taken. Far below 1, logs do nothing.
# For compositions it is their mean, or traces would swamp the few main parts.
_TYPICAL = {"compositions": 2.0, "intensities": 4.0}
# A panel's few genes are chosen to be high in one class each, so their logs need only be gentle.
_TYPICAL_OF_A_PANEL, _FEWEST_OF_A_PANEL = 0.25, 10
# Where a row's total may itself tell its class, it is divided only by this power of it.
MOST_OF_THE_TOTAL = 0.75
_SAMPLED_CELLS, _SAMPLED_VALUES = 1_000_000, 30_000
_SKEW = 0.3
_BASES, _MOST_OF_A_LOG = (np.e, 2.0, 10.0), 30
_LONG_TAIL = 20  # The largest value, in typical ones.


@dataclass(frozen=True)
class Normalisation:
    """``sign(x) * log(1 + |x| * factor)`` on the numeric columns, which come first."""

    kind: str
    n_columns: int
    scale: float  # The factor; or, if there is a profile, the factor times the row's depth.
    profile: Floats | None  # Each column's usual share of the depth, to allow for gaps.
    log_base: float | None  # Of counts that came as log(1 + x).
    panel_depth: float | None = None  # The usual depth, if the counts are of a few genes.

    @classmethod
    def fit(cls, X: Matrix, n_columns: int, n_erased: int, kind: str, threads: int) -> Self | None:
        """Return None for a table that is best left as it is. Erased columns hold only zeros."""
        is_narrow = n_columns - n_erased < WIDE
        if kind == "none" or (kind == "auto" and n_columns - n_erased < _FEWEST_OF_A_PANEL):
            return None
        sample = sample_of(X, np.arange(n_columns), _SAMPLED_CELLS)
        sample = np.nan_to_num(sample) if np.isnan(sample).any() else sample
        if len(values := _some_values(sample)) == 0:
            return None
        log_base = _base_of_logged_counts(values) if kind == "auto" else None
        if log_base:
            X, sample = (unlogged(part, n_columns, log_base, threads) for part in (X, sample))
            values = _some_values(sample)
        recognise = _recognise_narrow if is_narrow else _recognise
        if (found := recognise(sample, values, threads) if kind == "auto" else kind) is None:
            return None
        if found == "intensities":
            return cls(found, n_columns, _TYPICAL[found] / _typical(values), None, log_base)
        moments = moments_of(X, threads)
        if kind != "auto" and moments.low[:n_columns].min() < 0:
            raise refusal(
                "The table holds negative values, so it cannot be {}. If it is already "
                "normalised, pass {preprocessor:none}.",
                kind,
            )
        profile = np.where(np.arange(X.shape[1]) < n_columns, moments.mean.clip(0), 0)
        profile /= profile.sum()
        depths = _depths(X, n_columns, profile, threads)
        scale = float(np.median(depths[depths > 0]))
        if found == "counts" and is_narrow:
            gentle = scale * _TYPICAL_OF_A_PANEL / _typical(values)
            return cls(found, n_columns, gentle, profile, log_base, panel_depth=scale)
        if found == "compositions" or _typical(values) < 1:
            scale *= _TYPICAL["compositions"] * np.count_nonzero(sample) / np.abs(sample).sum()
        return cls(found, n_columns, float(scale), profile, log_base)

    def __call__(self, X: Matrix, threads: int) -> Matrix:
        X = unlogged(X, self.n_columns, self.log_base, threads) if self.log_base else X
        factors = np.full(X.shape[0], self.scale)
        if self.profile is not None:
            depths = _depths(X, self.n_columns, self.profile, threads)
            if usual := self.panel_depth:
                depths = usual * (depths.clip(0) / usual) ** MOST_OF_THE_TOTAL
            factors /= np.where(depths > 0, depths, self.scale)
        return with_stored(X, _core.take_logs(X, factors, self.n_columns, threads))

    def are_logged(self, X: Matrix) -> Flags:
        """Mark the rows that came as logs, where counts were fitted.

        A row's two least values mostly stand for counts of 1 and 2, whatever it was scaled by. Here
        they do so only once a log is undone.
        """
        is_logged = np.zeros(X.shape[0], dtype=bool)
        if self.kind != "counts" or self.log_base or not (np.modf(stored(X))[0] > 0).any():
            return is_logged
        cells = sparse.csr_array(X[:, : self.n_columns])
        values = np.where(cells.data > 0, cells.data, np.inf)
        rows = np.flatnonzero(sizes := np.diff(cells.indptr))
        least = np.minimum.reduceat(values, cells.indptr[rows])
        values[values <= np.repeat(least, sizes[rows])] = np.inf
        second = np.minimum.reduceat(values, cells.indptr[rows])
        most = np.fmax.reduceat(cells.data, cells.indptr[rows])
        may_be = (most < _MOST_OF_A_LOG) & (second < 1.9 * least)
        rows, pairs = rows[may_be], np.array([least[may_be], second[may_be]])
        ones, twos = np.expm1(pairs[:, None] * np.log(_BASES)[:, None])
        is_logged[rows] = (np.abs(twos / ones - 2) < 0.05).any(axis=0) & (pairs % 1).any(axis=0)
        return is_logged

    def __str__(self) -> str:
        if self.log_base and not self.panel_depth:
            return "The table was taken as logged counts, and each row scaled to the median depth."
        if self.panel_depth:
            return (
                "The table was taken as counts of a few features: each row was scaled most of the "
                "way to the median depth, and gentle logs were taken."
            )
        return f"The table was taken as {self.kind}: {TREATMENTS[self.kind].lower()}"


def _recognise_narrow(sample: Floats, values: Floats, threads: int) -> str | None:
    """A narrow table mostly mixes units, so nearly all of its columns must look like counts."""
    skews, _, n_nonzero, n_unflagged = _core.column_shapes(sample, threads)
    is_count = (sample >= 0).all(axis=0) & (sample % 1 == 0).all(axis=0)
    is_count &= (skews > 1) & (n_unflagged > 0) & (n_nonzero < len(sample))
    are_counts = is_count.sum() >= max(0.8 * np.isfinite(skews).sum(), _FEWEST_OF_A_PANEL)
    return "counts" if are_counts and _recognise(sample, values, threads) == "counts" else None


def _recognise(sample: Floats, values: Floats, threads: int) -> str | None:
    """All three kinds have columns with long upper tails, unlike images and logged values."""
    shapes = _core.column_shapes(sample, threads)
    skews, masses, n_nonzero, n_unflagged = shapes[:, ~np.isnan(shapes[0])]
    if len(skews) == 0:
        return None
    typical, (low, high) = _typical(values), np.quantile(values, [0.01, 0.99])
    largest = sample.max()
    tail, size = largest / typical, max(largest, -sample.min())
    # Look for flags among the columns that, as counts, should have reached 2 by now.
    is_common = n_nonzero**2 >= 3 * len(sample)
    if (
        np.median(skews) < _SKEW
        or tail < 5
        or 2 * np.sum(n_unflagged[is_common] == 0) > is_common.sum()
    ):
        return None
    if (
        np.mean(values < 0) < 0.01
        and (depths := sample @ np.full(sample.shape[1], 1 / size)).sum() > 0
    ):
        depths, masses = depths[depths != 0], masses / size
        # No one column makes the total, and those that make most of it vary with the depth.
        has_depth = masses.max() < 0.6 * masses.sum() and masses @ skews > _SKEW * masses.sum()
        # Large whole numbers without a long tail are readings on a bounded scale, as of pixels.
        if (
            has_depth
            and tail > min(typical, _LONG_TAIL)
            and np.mean(values == np.round(values)) > 0.5
        ):
            return "counts"
        if depths.std() < 0.01 * depths.mean():
            return "compositions"
    return "intensities" if tail > _LONG_TAIL and high / 6 > typical and high / 4 > -low else None


def _some_values(sample: Floats) -> Floats:
    """Return the values that are not 0, or of very many a fixed draw."""
    cells = sample.ravel()
    n_drawn = len(cells) * _SAMPLED_VALUES // max(int(np.count_nonzero(cells != 0)), 1)
    if 4 * n_drawn < len(cells):
        steps = np.arange(n_drawn)
        cells = cells[((steps + steps * GOLDEN % 1) * (len(cells) / n_drawn)).astype(int)]
    return cells[cells != 0]


def _typical(values: Floats) -> float:
    return float(np.median(np.abs(values)))


def _depths(X: Matrix, n_columns: int, profile: Floats, threads: int) -> Floats:
    """Return what each row would sum to if it had no gaps."""
    totals, n_gaps = _core.row_sums(X, (np.arange(X.shape[1]) < n_columns).astype(float), threads)
    if n_gaps.any():
        totals /= np.maximum(1 - _core.row_sums(X, profile, threads)[1], 0.01)
    return totals


def _base_of_logged_counts(values: Floats) -> float | None:
    values = np.unique(values)
    if len(values) < 10 or values[0] < 0 or values[-1] > _MOST_OF_A_LOG:
        return None
    for base in _BASES:
        counts = base ** values[:10] - 1
        if (np.abs(counts - np.round(counts)) < 0.02).all() and 0.5 < counts[0] < counts[-1] < 200:
            return None if (values == np.round(values)).all() else float(base)
    return None


def unlogged(X: Matrix, n_columns: int, base: float, threads: int) -> Matrix:
    return with_stored(X, _core.undo_logs(X, np.log(base), n_columns, threads))
