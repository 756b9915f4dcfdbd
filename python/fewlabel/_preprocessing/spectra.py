"""Recognises spectra, and brings out their peaks against baseline and noise.

Neighbouring columns of a spectrum are nearly equal, and most of what differs between rows is a
smooth baseline. The usual mend is a smoothed derivative, whose width must be chosen for each
instrument (Savitzky and Golay, "Smoothing and Differentiation of Data by Simplified Least Squares
Procedures"). Here the table chooses: each frequency is damped by how much the rows vary in it, down
to the level of the noise. Peaks keep their place and sign, and no frequency is lost altogether.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.fft import dct, idct

from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import dense, sample_of
from fewlabel._preprocessing.normalisation import MOST_OF_THE_TOTAL

_FEWEST_COLUMNS, _FEWEST_ROWS = 50, 5
_CELLS_TO_RECOGNISE, _MOST_COLUMNS = 50_000, 2000
_MOST_ROUGHNESS = 0.2  # One minus the correlation of neighbouring columns.
_RETURN = 0.35  # Columns that grow so alike again are the next line of an image.
_LONGEST_LINE = 300
_DAMPING, _NOISE_LEVELS = 0.6, 10
_BAND = 1.3  # Each frequency's variance is averaged over those within this ratio of it.


@dataclass(frozen=True)
class Spectra:
    columns: Ints
    gains: Floats  # For each frequency of the cosine transform.
    length: float  # Of a usual filtered row.

    @classmethod
    def fit(cls, X: Matrix, columns: Ints) -> Self:
        if len(columns) < 8:
            raise ValueError(
                f"X has {len(columns)} numeric columns beside its covariates, too few for spectra. "
                "Choose another preprocessing."
            )
        waves = dct(_without_gaps(sample_of(X, columns)), norm="ortho")
        size = np.abs(waves).max() or 1.0  # Or squares could overflow.
        variances = _in_bands(np.var(waves / size, axis=0))
        with_noise = variances + _NOISE_LEVELS * np.median(variances[-len(variances) // 4 :])
        gains = with_noise**-_DAMPING * np.sqrt(variances / with_noise) / size
        return cls(columns, gains, float(np.median(np.linalg.norm(waves * gains, axis=1))) or 1.0)

    def __call__(self, X: Matrix) -> Matrix:
        table = np.array(dense(X))
        has_values = ~np.isnan(table[:, self.columns]).all(axis=1, keepdims=True)
        waves = dct(_without_gaps(table[:, self.columns]), norm="ortho") * self.gains / self.length
        lengths = np.linalg.norm(waves, axis=1, keepdims=True)
        waves *= np.sqrt(len(self.columns)) / (lengths**MOST_OF_THE_TOTAL + 1e-300)
        table[:, self.columns] = np.where(has_values, idct(waves, norm="ortho"), np.nan)
        table = table.astype(X.dtype, copy=False)
        return sparse.csr_array(table) if sparse.issparse(X) else table

    def __str__(self) -> str:
        return (
            "The table was taken as spectra: baseline and noise were damped, and each row was "
            "scaled most of the way to one size."
        )


def are_spectra(X: Matrix, columns: Ints) -> bool:
    if len(columns) < _FEWEST_COLUMNS or X.shape[0] < _FEWEST_ROWS:
        return False
    start = max(len(columns) - _MOST_COLUMNS, 0) // 2
    sample = sample_of(X, columns[start : start + _MOST_COLUMNS], _CELLS_TO_RECOGNISE)
    if 2 * np.count_nonzero(sample) < sample.size:
        return False
    rows = standardised(sample)

    def roughness(lag: int) -> float:
        differences = rows[:, lag:] - rows[:, :-lag]
        return float(
            np.vdot(differences, differences) / (2 * differences.size * rows.var() + 1e-300)
        )

    if not 0 < roughness(1) < _MOST_ROUGHNESS:
        return False
    by_lag = np.array([roughness(lag) for lag in range(1, min(rows.shape[1] // 3, _LONGEST_LINE))])
    # Columns that are all alike, as in deep counts, are no closer to their neighbours.
    is_ordered = by_lag.max() > 1.5 * by_lag[0]
    return bool(is_ordered and (by_lag >= _RETURN * np.maximum.accumulate(by_lag)).all())


def standardised(sample: Floats) -> Floats:
    """Gaps and constant columns become 0."""
    is_gap = np.isnan(sample)
    values = np.where(is_gap, 0, sample)
    values /= np.abs(values).max(axis=0) + 1e-300
    values -= values.sum(axis=0) / (~is_gap).sum(axis=0).clip(1)
    values[is_gap] = 0
    return values / (values.std(axis=0) + 1e-12)


def _without_gaps(rows: Floats) -> Floats:
    if not np.isnan(rows).any():
        return rows
    return pd.DataFrame(rows.T).interpolate(limit_direction="both").fillna(0).to_numpy().T


def _in_bands(variances: Floats) -> Floats:
    """Return the geometric mean of the variances around each frequency."""
    sums = np.r_[0, np.log(variances + 1e-12 * variances.max() + 1e-30).cumsum()]
    frequencies = np.arange(len(variances))
    first = (frequencies / _BAND).astype(int)
    last = np.minimum((frequencies * _BAND).astype(int) + 2, len(variances))
    return np.exp((sums[last] - sums[first]) / (last - first))
