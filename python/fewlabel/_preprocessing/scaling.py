"""Column scalings that are learned on training rows and applied to new ones."""

from dataclasses import dataclass

import numpy as np

from fewlabel._base.types import Floats, Ints
from fewlabel._base.validation import ALL_CONSTANT
from fewlabel._preprocessing.matrix import moments_of


@dataclass(frozen=True)
class Scaling:
    """``(X - offset) / width``. A column that was constant has infinite width, so it becomes 0."""

    offset: Floats
    width: Floats

    def __call__(self, X: Floats) -> Floats:
        scaled = X - self.offset
        scaled /= self.width
        return scaled


def varying_columns(scaling: Scaling) -> Ints:
    columns = np.flatnonzero(np.isfinite(scaling.width))
    if len(columns) == 0:
        raise ValueError(ALL_CONSTANT)
    return columns


def unit_range(X: Floats) -> Scaling:
    """Map each column to [0, 1]."""
    low = X.min(axis=0)
    with np.errstate(over="ignore"):
        span = X.max(axis=0) - low
    if not np.isfinite(span).all():
        raise ValueError(
            f"The range of column {span.argmax()} is too large for float64; rescale X."
        )
    return Scaling(low, np.where(span > 0, span, np.inf))


def unit_variance(X: Floats, threads: int = 1) -> Scaling:
    """Give each column a mean of 0 and a standard deviation of 1."""
    moments = moments_of(X, threads)
    return Scaling(moments.mean, np.where(moments.deviation > 0, moments.deviation, np.inf))


def unit_mean_length(X: Floats) -> Scaling:
    """Standardise, then give rows a mean squared length of 1, so costs suit any width of table."""
    standard = unit_variance(X)
    n_varying = max(int(np.isfinite(standard.width).sum()), 1)
    return Scaling(standard.offset, standard.width * np.sqrt(n_varying))


def unchanged(X: Floats) -> Scaling:
    return Scaling(np.zeros(X.shape[1]), np.ones(X.shape[1]))
