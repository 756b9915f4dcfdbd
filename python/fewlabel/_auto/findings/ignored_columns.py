"""Columns that were measured only where there is a label."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._base.wording import listed


@dataclass(frozen=True)
class IgnoredColumns(Finding):
    columns: list[str]
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        stage = results.preprocessing
        features = np.unique(stage.encoding.sources[stage.ignored])
        return cls([results.feature_names[at] for at in features]) if len(features) else None

    def __str__(self) -> str:
        return (
            "Columns that the labelled rows hold but most blank rows lack are ignored: "
            f"{listed(self.columns)}. To use them, fill them in."
        )
