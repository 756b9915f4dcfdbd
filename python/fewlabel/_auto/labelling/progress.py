"""What has been asked and answered. Each step returns a new record, so an error loses nothing."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fewlabel._auto.hints.named_sets import NamedSets, places_among
from fewlabel._auto.labelling.calibration import WORTH_OF_A_LESSON, Outcomes
from fewlabel._auto.labelling.proof import Proof
from fewlabel._base.types import Flags, Floats, Ints


@dataclass(frozen=True)
class Round:
    rows: Ints
    codes: Ints  # Every row's label when it was drawn.
    gains: Floats  # By row: the evidence if that label is wrong. All 0 in a round that teaches.


@dataclass(frozen=True)
class Progress:
    classes: NDArray[Any]
    # By row and class, with a last column for all classes that nobody has named yet.
    held: Flags  # What the row's last answer allows.
    said: Flags  # What any of its answers allowed, but for a blank that took one back.
    evidence: Floats
    # By row.
    is_open: Flags  # It has no exact label from the start, and no answer.
    targeted: Flags
    codes: Ints  # Its label, or -1 while no class is named.
    doubts: Floats  # The model's, about that label.
    outcomes: Outcomes
    n_answers: int
    round: Round | None  # The one that is not yet answered in full.

    @classmethod
    def start(cls, y: NamedSets, classes: NDArray[Any], targeted: Flags | None) -> Self:
        held, n_rows = _allowed(y, classes), len(y.held)
        return cls(
            classes=classes,
            held=held,
            said=held,
            evidence=np.zeros(held.shape),
            is_open=held.sum(axis=1) > 1 if len(classes) else np.ones(n_rows, dtype=bool),
            targeted=np.zeros(n_rows, dtype=bool) if targeted is None else targeted,
            codes=np.full(n_rows, -1),
            doubts=np.ones(n_rows),
            outcomes=Outcomes.none(),
            n_answers=0,
            round=None,
        )

    @property
    def answers(self) -> NamedSets:
        return NamedSets(self.classes, self.held[:, :-1] & ~self.held[:, -1:])

    @property
    def waiting(self) -> Ints:
        """The rows that were asked about, and have no answer yet."""
        rows = np.empty(0, dtype=np.int64) if self.round is None else self.round.rows
        return rows[self.is_open[rows]]

    @property
    def is_checking(self) -> bool:
        return self.round is not None and bool(self.round.gains.any())

    def proof(self, confidence: float) -> Proof:
        said = self.said | self.held
        return Proof.of(self.evidence, said, self.held, self.codes, 1 - confidence)

    def with_classes(self, classes: NDArray[Any]) -> Self:
        """A new class has had the evidence of the unnamed ones."""
        if classes.tolist() == self.classes.tolist():
            return self
        places = np.r_[places_among(self.classes, classes), -1]
        sources = np.full(len(classes) + 1, -1)
        sources[places[:-1]] = np.arange(len(self.classes))
        return replace(
            self,
            classes=classes,
            held=self.held[:, sources],
            said=self.said[:, sources],
            evidence=self.evidence[:, sources],
            codes=places[self.codes],
            round=self.round and replace(self.round, codes=places[self.round.codes]),
        )

    def with_answers(self, rows: Ints, answers: NamedSets, subjects: Ints) -> Self:
        """Their classes must be known. A round's bets count once all its rows are answered."""
        held, said, is_open = self.held.copy(), self.said.copy(), self.is_open.copy()
        allowed, is_new = _allowed(answers, self.classes), self.is_open[rows]
        # "Cannot tell" adds nothing to what a first, ambiguous label said.
        held[rows] = np.where(is_new[:, None] & allowed[:, -1:], held[rows], allowed)
        said[rows] = np.where(is_new[:, None], held[rows], said[rows] | allowed & ~allowed[:, -1:])
        is_open[rows], new = False, rows[is_new]
        asked = np.unique(subjects[new])
        n_settled = int(np.sum(~np.isin(asked, subjects[is_open], kind="table")))
        later = replace(
            self,
            held=held,
            said=said,
            is_open=is_open,
            n_answers=self.n_answers + n_settled,
            outcomes=self.outcomes.followed_by(self._outcomes(new, held[new], subjects)),
        )
        later = later.with_labels(self.codes, self.doubts)
        if self.round is None or len(later.waiting):
            return later
        codes, gains = self.round.codes[:, None], self.round.gains[:, None]
        evidence = self.evidence + gains * (np.arange(held.shape[1]) != codes)
        return replace(later, evidence=evidence, round=None)

    def with_labels(self, codes: Ints, doubts: Floats) -> Self:
        """A label that its row's answer rules out gives way to one that it allows."""
        if len(self.classes):
            is_allowed = self.held[np.arange(len(codes)), codes] & (codes >= 0)
            codes = np.where(is_allowed, codes, self.held.argmax(axis=1))
        return replace(self, codes=codes, doubts=doubts)

    def with_labels_of(self, earlier: Self) -> Self:
        """Take what was learned while more answers came in."""
        earlier = earlier.with_classes(self.classes)
        return self.with_labels(earlier.codes, earlier.doubts)

    def as_if_answered(self, subjects: Ints) -> Self:
        """Let the waiting rows bear out their labels, in order to plan the round after them."""
        rows = self.waiting
        held = self.codes[rows, None] == np.arange(len(self.classes))
        return self.with_answers(rows, NamedSets(self.classes, held), subjects)

    def followed_by(self, planned: Self) -> Self:
        """Begin the round that was planned so. Its bets are fair whatever the answers were."""
        planned = planned.with_classes(self.classes)
        return replace(self.with_labels_of(planned), round=planned.round, targeted=planned.targeted)

    def _outcomes(self, rows: Ints, held: Flags, subjects: Ints) -> Outcomes:
        rows, held = rows[self.doubts[rows] < 1], held[self.doubts[rows] < 1]
        unsettled = held.sum(axis=1) > 1
        missed = unsettled | ~held[np.arange(len(rows)), self.codes[rows]]
        worth = (
            np.where(self.targeted[rows], WORTH_OF_A_LESSON, 1)
            / np.bincount(subjects)[subjects[rows]]
        )
        turns = np.full(len(rows), 1.0 + np.sum(~self.is_open))
        return Outcomes(self.doubts[rows], missed, unsettled, worth, turns)


def _allowed(answers: NamedSets, classes: NDArray[Any]) -> Flags:
    return np.c_[answers.candidates(classes), ~answers.held.any(axis=1)]
