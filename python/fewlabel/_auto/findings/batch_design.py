"""Batches whose effect cannot be measured."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._auto.space.batches import FEWEST_ROWS, coinciding, of_one_class
from fewlabel._base.types import Ints
from fewlabel._base.wording import counted, listed


@dataclass(frozen=True)
class ConfoundedBatches(Finding):
    batches: list[list[str]]
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        return cls(sets) if (sets := coinciding(results.labels)) else None

    def __str__(self) -> str:
        first, second = (listed(names, 3) for names in self.batches[:2])
        return (
            f"Batch and class cannot be told apart: no class is labelled both in {first} and in "
            f"{second}. That difference was left in, so the labels "
            "may reflect only the batch. Label rows of one class in several batches."
        )


@dataclass(frozen=True)
class SmallBatches(Finding):
    rows: Ints
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        batch = results.labels.batch
        return None if batch is None or len(set(batch)) == 1 else cls.among(batch, ())

    @classmethod
    def among(cls, batch: NDArray[np.str_], known: Iterable[str]) -> Self | None:
        """A ``known`` batch has its correction already."""
        _, codes, sizes = np.unique(batch, return_inverse=True, return_counts=True)
        rows = np.flatnonzero((sizes[codes] < FEWEST_ROWS) & ~np.isin(batch, list(known)))
        return cls(rows) if len(rows) else None

    def __str__(self) -> str:
        return (
            f"A batch of under {FEWEST_ROWS} rows is too small to correct on its own. In such "
            f"batches, {counted(len(self.rows), 'row')} got the correction of the larger batch "
            "that fits best, if there is one. Join small batches that were processed alike."
        )


@dataclass(frozen=True)
class OneClassBatches(Finding):
    batches: list[str]
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        labels, shifts = results.labels, results.analysis.prepared.space.batches.shifts
        if labels.batch is None:
            return None
        usual = results.analysis.fit.shares.mean(axis=0)
        unlabelled = set(shifts) - set(labels.batch[~labels.blank])
        alike = of_one_class(labels.batch, results.analysis.scores, usual)
        names = [name for name in alike if name in unlabelled]
        return cls(names) if names else None

    def __str__(self) -> str:
        return (
            f"Nearly all rows of the batch {listed(self.batches)} get one class, so batch and "
            "class cannot be told apart there, and that class may be wrong. Label a few of them."
        )
