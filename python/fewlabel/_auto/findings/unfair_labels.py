"""Labelled rows that are no fair test for the blank ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._base.types import Ints
from fewlabel._base.wording import counted, listed


@dataclass(frozen=True)
class Replicates(Finding):
    rows: Ints
    n_sets: int
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        groups = results.data.labels.groups
        if groups is None or not results.data.has_replicates:
            return None
        rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
        return cls(rows, len(np.unique(groups[rows]))) if len(rows) else None

    def __str__(self) -> str:
        return (
            f"{counted(len(self.rows), 'labelled row')} form {counted(self.n_sets, 'set')} of "
            "near-copies, as samples of one subject do, so each set was tested as one. Some may "
            "have been missed: if you know the subjects, pass them as groups."
        )


@dataclass(frozen=True)
class UntestedRows(Finding):
    rows: Ints
    batches: list[str]  # Those without a label. If there are none, the rows only look like a batch.

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        labels = results.data.labels
        if len(rows := np.flatnonzero(results.judged.untested & labels.blank)) == 0:
            return None
        if labels.batch is None:
            return cls(rows, [])
        return cls(rows, np.setdiff1d(labels.batch, labels.batch[~labels.blank]).tolist())

    def __str__(self) -> str:
        rows = counted(len(self.rows), "blank row")
        cause = (
            f"No label comes from the batch {listed(self.batches)}, so nothing tests {rows}"
            if self.batches
            else f"{rows} show your classes but lie apart from all labelled rows, as another "
            "batch would, so nothing tests them"
        )
        mend = "" if self.batches else " If you know the batches, pass them as batch."
        return (
            f"{cause}. Their confidence is lowered, and the interval widened. "
            f"Label a few of them.{mend}"
        )


@dataclass(frozen=True)
class BiasedLabels(Finding):
    cause: str

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        return cls(results.bias) if results.bias else None

    def __str__(self) -> str:
        return (
            f"The labelled rows {self.cause}, so they are no fair test and the interval is "
            "widened. Label some rows that are chosen at random."
        )
