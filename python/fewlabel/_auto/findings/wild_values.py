"""Rows and cells so far from the others that they would have set the columns' scales."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.ignored_columns import ScreeningFinding
from fewlabel._base.types import Ints
from fewlabel._preprocessing.screening import Screening
from fewlabel._preprocessing.wild import describe


@dataclass(frozen=True)
class WildValues(ScreeningFinding):
    rows: Ints  # Wild as a whole.
    cell_rows: Ints  # Other rows, with a wild cell in one of the columns.
    columns: list[str]

    @classmethod
    def of(cls, screening: Screening, names: list[str]) -> Self | None:
        wild = screening.wild
        columns = [names[at] for at in np.unique(wild.cell_columns)]
        return cls(wild.rows, np.unique(wild.cell_rows), columns) if wild else None

    def __str__(self) -> str:
        return self.describe(None)

    def describe(self, ids: Sequence[str] | None) -> str:
        return describe(self.rows, self.cell_rows, self.columns, ids=ids)
