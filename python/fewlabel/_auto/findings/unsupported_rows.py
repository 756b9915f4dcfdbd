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
        far = (results.judged.remoteness > 1) & (results.regions.groups < 0)
        return cls(np.flatnonzero(far)) if far.any() else None

    def __str__(self) -> str:
        return (
            f"The labels say little about {counted(len(self.rows), 'row')}, marked as unsupported. "
            "A row that is far from every labelled row, or has many more gaps, gets only a guess. "
            "It may be of a class that you have not named."
        )
