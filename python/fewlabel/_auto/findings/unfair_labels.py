"""Labelled rows that are no fair test for the blank ones."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.findings.base import Finding, FitResults
from fewlabel._base.messages import Message
from fewlabel._base.types import Ints
from fewlabel._base.wording import counted, listed


@dataclass(frozen=True)
class Replicates(Finding):
    rows: Ints
    n_sets: int
    warns = True

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        data = results.analysis.fit.data
        if (groups := data.labels.groups) is None or not data.has_replicates:
            return None
        rows = np.flatnonzero(np.bincount(groups)[groups] > 1)
        return cls(rows, len(np.unique(groups[rows]))) if len(rows) else None

    def __str__(self) -> str:
        return Message(
            "{} form {} of near-copies, as samples of one subject do, so each set was tested as "
            "one. Some may have been missed: if you know the subjects, pass them to {groups}.",
            counted(len(self.rows), "labelled row"),
            counted(self.n_sets, "set"),
        )


@dataclass(frozen=True)
class UntestedRows(Finding):
    rows: Ints
    batches: list[str]  # Those without a label. If there are none, the rows only look like a batch.

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        labels, support = results.labels, results.analysis.support
        is_moved = results.analysis.prepared.nearby.near @ support.regions.moved > 0.5
        is_untested = (support.rows.traits["other batch"] | is_moved) & labels.blank
        if len(rows := np.flatnonzero(is_untested)) == 0:
            return None
        if labels.batch is None:
            return cls(rows, [])
        return cls(rows, np.setdiff1d(labels.batch, labels.batch[~labels.blank]).tolist())

    def __str__(self) -> str:
        rows = counted(len(self.rows), "blank row")
        cause = (
            f"No label comes from the batch {listed(self.batches)}, so nothing tests {rows}"
            if self.batches
            else f"{rows} show your classes but lie apart from all labelled rows, as another "
            "batch would, so nothing tests them"
        )
        return Message(
            "{}. Fewer of them are accepted, and the interval is widened. Label a few of them.{}",
            cause,
            "" if self.batches else Message(" If you know the batches, pass them to {batch}."),
        )


@dataclass(frozen=True)
class BiasedLabels(Finding):
    cause: str

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        return cls(bias) if (bias := results.analysis.support.bias) else None

    def __str__(self) -> str:
        return (
            f"The labelled rows {self.cause}, so they are no fair test: the interval is widened, "
            "and no blank row is accepted. Label some rows that are chosen at random."
        )


@dataclass(frozen=True)
class FewExactLabels(Finding):
    classes: list[str]

    @classmethod
    def find(cls, results: FitResults) -> Self | None:
        names = results.labels.classes[results.analysis.support.model.seldom_exact]
        return cls(list(map(str, names))) if len(names) else None

    def __str__(self) -> str:
        return (
            f"Nearly all labels of {listed(self.classes)} are ambiguous. Those cannot show that "
            "the right candidate wins, so the estimate may be too high, and no row that gets such "
            "a class is accepted. Give more rows an exact label."
        )
