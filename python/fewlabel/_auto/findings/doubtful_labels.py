"""Given labels that are probably wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import FitResults, RowFinding, row_names
from fewlabel._auto.trust.doubt import DOUBTFUL
from fewlabel._base.types import Floats, Ints
from fewlabel._base.wording import counted

_DESCRIBED = 3


@dataclass(frozen=True)
class DoubtfulLabels(RowFinding):
    rows: Ints  # The most doubtful first.
    doubt: Floats
    given: list[str]
    likelier: list[str]

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        doubt, labels = results.analysis.verdict.doubt, results.labels
        rows = np.argsort(-doubt, kind="stable")[: np.sum(doubt > DOUBTFUL)]
        names, held = labels.classes.astype(str), labels.candidates[rows]
        others = np.where(held, -np.inf, results.analysis.scores[rows])
        likelier = names[others.argmax(axis=1)].tolist()
        given = ["|".join(names[row]) for row in held]
        return cls(rows, doubt[rows], given, likelier) if len(rows) else None

    def describe(self, ids: Sequence[str] | None) -> str:
        cases = [
            f"{row_names([row], ids)} is labelled {given!r} but looks like {likelier!r} "
            f"(doubt {min(doubt, 0.99):.0%})"
            for row, doubt, given, likelier in zip(*vars(self).values(), strict=True)
        ]
        return (
            f"{counted(len(cases), 'label')} may be wrong: {'; '.join(cases[:_DESCRIBED])}"
            f"{'; and others' if cases[_DESCRIBED:] else ''}. Given labels come back unchanged, so "
            "check these, and correct them or make them blank."
        )
