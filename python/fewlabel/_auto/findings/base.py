"""What a finding is, and what it may look at."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.pipeline import Analysis
from fewlabel._base.labels import Labels
from fewlabel._base.types import Ints


@dataclass(frozen=True)
class FitResults:
    given: Supervision
    analysis: Analysis
    feature_names: list[str]
    typical_rows: Ints  # Of each group with no label.

    @property
    def labels(self) -> Labels:
        return self.analysis.labels


class FindingWarning(UserWarning):
    """A finding that a fit raises."""


class Finding(ABC):
    """A frozen dataclass of the rows or columns concerned. As text, it gives cause and mend."""

    warns: ClassVar[bool] = False  # Whether ``fit`` also raises it as a warning.

    @classmethod
    @abstractmethod
    def find(cls, results: FitResults) -> Self | None: ...

    @abstractmethod
    def __str__(self) -> str: ...

    def describe(self, ids: Sequence[str] | None) -> str:
        """Return the text, with rows named by their ids in place of their positions."""
        return str(self)


class RowFinding(Finding):
    """One whose text names rows."""

    def __str__(self) -> str:
        return self.describe(None)

    @abstractmethod
    def describe(self, ids: Sequence[str] | None) -> str: ...


def row_names(rows: Sequence[int], ids: Sequence[str] | None) -> str:
    return ", ".join(f"the row at {row}" if ids is None else f"row {ids[row]!r}" for row in rows)
