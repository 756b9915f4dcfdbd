"""Known class shares that the table does not bear out."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._auto.trust.error_model import FEWEST_BLANK_ROWS

_MARGIN = 0.2


@dataclass(frozen=True)
class ContradictedPriors(Finding):
    name: str
    given: float
    found: float
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        labels, shares = results.labels, results.analysis.priors
        if shares is None or labels.blank.sum() < FEWEST_BLANK_ROWS:
            return None
        named, code = results.analysis.scores.argmax(axis=1), shares.argmax()
        hits = results.analysis.verdict.tests.hits
        found = float(np.mean(named[labels.blank] == code))
        hit_rate = hits.mean() - hits.std() / np.sqrt(len(hits))
        is_short = found < hit_rate * shares[code] - _MARGIN
        return cls(str(labels.classes[code]), float(shares[code]), found) if is_short else None

    def __str__(self) -> str:
        return (
            f"The priors give {self.name!r} {self.given:.0%} of the blank rows, but only "
            f"{self.found:.0%} look like it. Check the priors, or leave them out."
        )
