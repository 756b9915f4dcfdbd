"""What the tuned ensembles read in place of X: each value's rank in its column."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel import _core
from fewlabel._base.types import Floats
from fewlabel._preprocessing.matrix import WIDE, quantiles, sample_of
from fewlabel._preprocessing.normalisation import Normalisation

VARIANTS = ("paper", "tuned")
_LEVELS = 256  # Enough quantiles of a column, and they keep a saved model small.


def is_tuned(variant: str, n_columns: int) -> bool:
    """Ranks and the mixture suit many noisy columns. In a few they can ruin a class's shape."""
    return variant == "tuned" and n_columns >= WIDE


@dataclass(frozen=True)
class NormalisedRanks:
    """Of variance 1, or less where values tie: a column of nearly all zeros counts little."""

    normalisation: Normalisation | None
    ordered: Floats  # Quantiles of the training rows, by column.

    @classmethod
    def fit(cls, X: Floats, threads: int) -> Self:
        normalisation = Normalisation.fit(X, X.shape[1], 0, "auto", threads)
        sample = sample_of(X, np.arange(X.shape[1]))
        sample = normalisation(sample.copy(), threads) if normalisation else sample
        return cls(normalisation, quantiles(sample, _LEVELS, threads))

    def __call__(self, X: Floats) -> Floats:
        X = X.copy()  # The core overwrites it.
        X = self.normalisation(X, 1) if self.normalisation else X
        return _core.mid_ranks(X, self.ordered, 1) * np.sqrt(12)
