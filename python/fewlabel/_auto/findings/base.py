"""What a finding is, and what it may look at."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Self

from fewlabel._auto.members.base import Member
from fewlabel._auto.stacking import StackFit
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Flags
from fewlabel._preprocessing.stage import Preprocessing


@dataclass(frozen=True)
class FitResults:
    feature_names: list[str]
    preprocessing: Preprocessing
    data: TrainingSet
    members: dict[str, Member]
    fit: StackFit
    has_priors: bool
    unsupported: Flags


class Finding(ABC):
    """A frozen dataclass of the rows or columns concerned. As text, it gives cause and mend."""

    warns: ClassVar[bool] = False  # Whether ``fit`` also raises it as a warning.

    @classmethod
    @abstractmethod
    def find(cls, results: FitResults) -> Self | None: ...

    @abstractmethod
    def __str__(self) -> str: ...
