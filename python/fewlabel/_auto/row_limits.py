"""Notices rows on another scale. In a wide table, their distance to the labels hardly shows it."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._base.types import Flags, Floats, Matrix
from fewlabel._preprocessing.matrix import Shifted, blocks, moments_of, stored, with_stored


@dataclass(frozen=True)
class RowLimits:
    """Of a row's mean, its deviation, its likeness to the mean row, and its skew before logs."""

    profile: Floats  # The mean row, centred, with length 1.
    is_logged: bool
    lows: Floats
    highs: Floats

    @classmethod
    def fit(cls, X: Matrix, is_logged: bool, threads: int) -> Self:
        profile = moments_of(X, threads).mean
        profile -= profile.mean()
        profile /= np.linalg.norm(profile) + 1e-300
        low, high = np.quantile(_traits(X, profile, is_logged, threads), [0.02, 0.98], axis=0)
        margin = max(high[0] - low[0], low[1] / 4)
        least_likeness = low[2] / 3 if low[2] > 0.2 else -np.inf  # Centred columns have no profile.
        lows = [low[0] - margin, low[1] / 2, least_likeness, low[3] / 2]
        highs = [high[0] + margin, 2 * high[1], np.inf, 2 * high[3]]
        return cls(profile, is_logged, np.array(lows), np.array(highs))

    def are_outside(self, X: Matrix, threads: int) -> Flags:
        traits = _traits(X, self.profile, self.is_logged, threads)
        return np.asarray(((traits < self.lows) | (traits > self.highs)).any(axis=1))


def _traits(X: Matrix, profile: Floats, is_logged: bool, threads: int) -> Floats:
    def moments(values: Matrix) -> tuple[Floats, Floats, Floats]:
        table = Shifted(values, np.zeros(width), threads)
        products, squares = table.times(np.c_[np.full(width, 1 / width), profile])
        means, along = products.T
        return means, np.sqrt((squares / width - means**2).clip(0)), along / np.sqrt(width)

    found, width = [], X.shape[1]
    for block in blocks(X.shape[0], X.size // X.shape[0] + 1):
        means, deviations, along = moments(rows := X[block])
        skews = np.ones(len(means))
        if is_logged:  # Rows that came as logs are far too even, whatever their depth.
            unlogged = moments(with_stored(rows, np.expm1(np.abs(stored(rows)).clip(max=40))))
            skews = unlogged[1] / (unlogged[0] + 1e-300)
        found.append(np.c_[means, deviations, along / (deviations + 1e-300), skews])
    return np.vstack(found)
