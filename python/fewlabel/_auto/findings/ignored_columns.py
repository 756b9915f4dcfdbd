"""Columns that were left out, since they would make the labels look easier than they are."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import Self

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._base.wording import listed
from fewlabel._preprocessing.screening import KEEP, Screening

_TO_KEEP = f"To use such a column all the same, put {KEEP!r} before its name."


class ScreeningFinding(Finding):
    """It needs only the first stage, so the selector can warn of it too."""

    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        screening = results.analysis.prepared.preprocessing.screening
        return cls.of(screening, results.feature_names) if screening else None

    @classmethod
    @abstractmethod
    def of(cls, screening: Screening, names: list[str]) -> Self | None: ...


@dataclass(frozen=True)
class IgnoredColumns(ScreeningFinding):
    columns: list[str]

    @classmethod
    def of(cls, screening: Screening, names: list[str]) -> Self | None:
        return cls([names[at] for at in screening.lopsided]) if len(screening.lopsided) else None

    def __str__(self) -> str:
        return (
            "Columns that the labelled rows hold but most blank rows lack are ignored: "
            f"{listed(self.columns)}. To use them, fill them in."
        )


@dataclass(frozen=True)
class LeakingColumns(ScreeningFinding):
    columns: list[str]
    n_marked: list[int]  # The labelled rows that each sets apart from the blank ones.

    @classmethod
    def of(cls, screening: Screening, names: list[str]) -> Self | None:
        columns = [names[at] for at in screening.leaks]
        return cls(columns, screening.n_marked.tolist()) if columns else None

    def __str__(self) -> str:
        return (
            f"Columns that seem to be made from the labels are left out: {listed(self.columns)}. "
            f"In {listed(self.columns[:1])}, {self.n_marked[0]:,} labelled rows have a value that "
            "goes with their label and that the blank rows all but lack, which chance does not "
            f"explain. Drop them, or fill them in for the blank rows. {_TO_KEEP}"
        )


@dataclass(frozen=True)
class IdColumns(ScreeningFinding):
    columns: list[str]

    @classmethod
    def of(cls, screening: Screening, names: list[str]) -> Self | None:
        return cls([names[at] for at in screening.ids]) if len(screening.ids) else None

    def __str__(self) -> str:
        return (
            f"Columns that look like row numbers or ids are left out: {listed(self.columns)}. "
            "They count along the rows, or hold whole numbers under the name of an id, and so give "
            f"the class away if the rows were sorted by it. Drop them. {_TO_KEEP}"
        )
