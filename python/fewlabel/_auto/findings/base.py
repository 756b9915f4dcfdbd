"""What a finding is, and what it may look at."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

from fewlabel._auto.members.base import Member
from fewlabel._auto.novelty import Regions
from fewlabel._auto.stacking import StackFit
from fewlabel._auto.support import Judgement
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Floats
from fewlabel._preprocessing.stage import Preprocessing


@dataclass(frozen=True)
class FitResults:
    feature_names: list[str]
    preprocessing: Preprocessing
    data: TrainingSet
    members: dict[str, Member]
    fit: StackFit
    has_priors: bool
    chances: Floats
    doubt: Floats
    regions: Regions
    judged: Judgement
    bias: str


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
