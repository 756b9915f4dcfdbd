"""Notices rows on another scale. In a wide table, their distance to the labels hardly shows it."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from fewlabel import _core
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.space.representation import Rows
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import erased
from fewlabel._preprocessing.row_blocks import each_block
from fewlabel._preprocessing.stage import Preprocessed


@dataclass(frozen=True)
class RowLimits:
    """Of a row's mean, its deviation, its likeness to the mean row, and its skew before logs."""

    profile: Floats  # The mean row, centred, with length 1.
    is_logged: bool
    lows: Floats
    highs: Floats

    @classmethod
    def fit(
        cls, rows: Rows, mean_row: Floats, usual: Ints, is_logged: bool, threads: int
    ) -> tuple[Self, Flags]:
        """Set the limits by the ``usual`` rows. Also return ``are_outside`` of all."""
        mean_row = erased(mean_row[None], rows.apart)[0]
        profile = mean_row - mean_row.mean()
        profile /= np.linalg.norm(profile) + 1e-300
        traits = _all_traits(rows, profile, is_logged, threads)
        low, high = np.quantile(traits[usual], [0.02, 0.98], axis=0)
        margin = max(high[0] - low[0], low[1] / 4)
        least_likeness = low[2] / 3 if low[2] > 0.2 else -np.inf  # Centred columns have no profile.
        lows = [low[0] - margin, low[1] / 2, least_likeness, low[3] / 2]
        highs = [high[0] + margin, 2 * high[1], np.inf, 2 * high[3]]
        limits = cls(profile, is_logged, np.array(lows), np.array(highs))
        return limits, limits._exceeded(traits)

    def are_outside(self, rows: Rows, threads: int) -> Flags:
        return self._exceeded(_all_traits(rows, self.profile, self.is_logged, threads))

    def _exceeded(self, traits: Floats) -> Flags:
        return np.asarray(((traits < self.lows) | (traits > self.highs)).any(axis=1))


class Scales(NamedTuple):
    limits: RowLimits | None  # A narrow table has none.
    is_odd: Flags  # For each training row.


def measure_scales(table: Preprocessed, space: Space, is_logged: bool) -> Scales:
    if not space.is_wide or table.sample is None:
        return Scales(None, np.zeros(len(table.missing), dtype=bool))
    mean_row = table.sample.moments.mean
    return Scales(*RowLimits.fit(space.rows, mean_row, space.landmarks, is_logged, space.threads))


def _all_traits(rows: Rows, profile: Floats, is_logged: bool, threads: int) -> Floats:
    task = partial(_traits, rows.apart, profile, is_logged, threads)
    return np.vstack(list(each_block(rows.table, task, "Checking scales", threads)))


def _traits(
    apart: Ints, profile: Floats, is_logged: bool, threads: int, X: Matrix, _: Ints
) -> Floats:
    X, width = erased(X, apart), X.shape[1]
    means, squares, along, *unlogged = _core.row_moments(X, profile, is_logged, threads) / width
    deviations, skews = np.sqrt((squares - means**2).clip(0)), np.ones(len(means))
    if is_logged:  # Rows that came as logs are far too even, whatever their depth.
        skews = np.sqrt((unlogged[1] - unlogged[0] ** 2).clip(0)) / (unlogged[0] + 1e-300)
    return np.c_[means, deviations, along * np.sqrt(width) / (deviations + 1e-300), skews]
