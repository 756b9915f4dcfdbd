"""Known class shares that the table does not bear out."""

from dataclasses import dataclass
from typing import Self

from fewlabel._auto.findings.base import Finding, FitResults


@dataclass(frozen=True)
class ContradictedPriors(Finding):
    name: str
    given: float
    found: float
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        priors, found = results.analysis.priors, results.analysis.support.shortfall
        if priors is None or found is None:
            return None
        return cls(str(results.labels.classes[priors.argmax()]), float(priors.max()), found)

    def __str__(self) -> str:
        return (
            f"The priors give {self.name!r} {self.given:.0%} of the blank rows, but only "
            f"{self.found:.0%} look like it, so none is accepted. Check the priors, or leave "
            "them out."
        )
