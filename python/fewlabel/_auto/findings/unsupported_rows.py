"""Blank rows that are unlike every labelled row."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._base.types import Ints
from fewlabel._base.wording import counted


@dataclass(frozen=True)
class UnsupportedRows(Finding):
    rows: Ints

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        support = results.analysis.support
        far = support.rows.unsupported & ~support.rows.confounded & (support.groups < 0)
        return cls(np.flatnonzero(far)) if far.any() else None

    def __str__(self) -> str:
        return (
            f"The labels say little about {counted(len(self.rows), 'row')}, marked as unsupported. "
            "A row with no label near it, or with many more gaps, gets only a guess. "
            "It may be of a class that you have not named."
        )
