"""Members that could not be tested."""

from dataclasses import dataclass
from typing import Self

from fewlabel._auto.findings.base import Finding, FitResults


@dataclass(frozen=True)
class FailedFolds(Finding):
    member: str
    cause: str
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        members = results.analysis.fit.members
        failed = ((name, member.failure) for name, member in members.items())
        return next((cls(name, cause) for name, cause in failed if cause), None)

    def __str__(self) -> str:
        return (
            f"The member {self.member!r} failed when some labels were hidden to test it: "
            f"{self.cause.rstrip('.')}. Those tests count as guesses, so its weight and estimated "
            "accuracy are too low. Label more rows, or choose a member that needs fewer."
        )
