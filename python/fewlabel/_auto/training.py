"""What the members learn from: the rows, their labels, the landmarks and the folds."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import ceil

import numpy as np

from fewlabel import _core
from fewlabel._auto.batches import BatchCorrection
from fewlabel._auto.representation import Representation, Rows
from fewlabel._auto.subjects import can_test, find_replicates, worth_of_rows
from fewlabel._base.folds import deal_folds
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import WIDE
from fewlabel._preprocessing.row_blocks import RowBlocks
from fewlabel._preprocessing.stage import Preprocessed

MAX_LANDMARKS = 2000
_COVERING_ROUNDS = 4
_FOLDS = 5


@dataclass(frozen=True)
class TrainingSet:
    representation: Representation
    batches: BatchCorrection
    rows: Rows  # All of the table, with its batches corrected.
    labels: Labels
    landmarks: Ints  # The rows on which dense kernels are built.
    labelled: Ints  # The rows to learn from: all with a label.
    n_tested: int  # So many lead both of those lists, and get out-of-fold scores.
    seed: int
    threads: int
    others: Ints  # The blank rows that are no landmarks. No fit needs their scores.
    has_replicates: bool = False  # Its groups were found, and not given.

    @property
    def tested(self) -> Ints:
        return self.labelled[: self.n_tested]

    @property
    def is_fair_test(self) -> Flags:
        """For each tested row. A targeted one was labelled with an earlier fit in view."""
        targeted = self.labels.targeted
        return np.ones(self.n_tested, bool) if targeted is None else ~targeted[self.tested]

    @property
    def is_wide(self) -> bool:
        return self.rows.table.shape[1] >= WIDE

    @cached_property
    def landmark_values(self) -> tuple[Matrix, Ints]:
        """The landmarks' preprocessed columns, and the row of the table that each line holds."""
        table, rows = self.rows.table, np.sort(self.landmarks)
        is_whole = len(rows) == table.shape[0] and not isinstance(table, RowBlocks)
        return table if is_whole else table[rows], rows

    @cached_property
    def nodes(self) -> Ints:
        """A number for each landmark. Equal rows share one."""
        first = _core.first_copies(
            self.rows.coordinates["standard"][self.landmarks].round(9) + 0.0, self.threads
        )
        return np.unique(first, return_inverse=True)[1]

    @cached_property
    def tested_groups(self) -> Ints | None:
        """The tested rows' subjects, if there are several to hide in turn."""
        groups = self.labels.take(self.tested).groups
        return groups if groups is not None and np.ptp(groups) > 0 else None

    def test_worth(self, shares: Floats) -> Floats:
        """Return how many independent tests each tested row is worth. They lead ``shares``."""
        known = self.tested_groups, shares[: self.n_tested].argmax(axis=1)
        return can_test(*known) * worth_of_rows(*known)

    def without_labels(self, dropped: Flags) -> "TrainingSet":
        labelled, is_moved = self.labelled[~dropped[self.labelled]], dropped[self.landmarks]
        return replace(
            self,
            labels=self.labels.keeping(labelled),
            landmarks=np.r_[self.landmarks[~is_moved], self.landmarks[is_moved]],
            labelled=labelled,
            n_tested=int(np.sum(~dropped[self.tested])),
        )

    def folds(self, n_labelled: int) -> list[Ints]:
        """Return positions among the tested rows. A fold leaves out a fifth of the labels."""
        labels = self.labels.take(self.tested)
        # Classes go in order of appearance, so that their names do not change the folds.
        classes = labels.candidates[:, np.lexsort(~labels.candidates[::-1])].argmax(axis=1)
        return deal_folds(classes, ceil(_FOLDS * self.n_tested / n_labelled), self.tested_groups)


def training_set(
    table: Preprocessed, labels: Labels, random: np.random.RandomState, threads: int
) -> TrainingSet:
    """If not all rows can be landmarks, up to three quarters of those are labelled."""
    seed = random.randint(2**31 - 1)
    representation, rows = Representation.fit(table, seed, threads)
    batches = BatchCorrection.fit(rows, labels, threads)
    rows = batches.apply(rows, labels.batch, threads, in_place=True) if batches.shifts else rows

    labelled, blank = (
        random.permutation(np.flatnonzero(~labels.blank)),
        np.flatnonzero(labels.blank),
    )
    # A few rows of every class go first, however rare it is.
    held = labels.candidates[labelled]
    urgent = (held & (held.cumsum(axis=0) <= 3)).any(axis=1)
    room = MAX_LANDMARKS - min(len(blank), MAX_LANDMARKS // 4)
    ordered = labelled[np.argsort(~urgent, kind="stable")]
    tested, untested = np.sort(ordered[:room]), np.sort(ordered[room:])
    found = None
    if labels.groups is None:
        found = find_replicates(rows.coordinates["standard"], labels.blank, threads)
        labels = replace(labels, groups=found)
    if len(blank) > (room := MAX_LANDMARKS - len(tested)):
        blank = _covering(rows.coordinates[batches.space], blank, room, random, threads)
    landmarks, labelled = np.r_[tested, blank], np.r_[tested, untested]
    parts = representation, batches, rows, labels, landmarks, labelled, len(tested)
    is_other = labels.blank.copy()
    is_other[blank] = False
    return TrainingSet(
        *parts, seed, threads, np.flatnonzero(is_other), has_replicates=found is not None
    )


def _covering(
    points: Floats, rows: Ints, count: int, random: np.random.RandomState, threads: int
) -> Ints:
    """Draw rows in rounds, favouring those far from all drawn so far, so a rare type gets some."""
    gaps, chosen = np.full(len(rows), 1e30), np.zeros(len(rows), dtype=bool)
    drawn = rows[:0]
    for places in np.array_split(np.arange(count), min(count, _COVERING_ROUNDS)):
        if len(drawn):
            nearest = _core.find_neighbors(points[rows[drawn]], points, 1, threads)[1]
            gaps = np.minimum(gaps, nearest[rows, 0])
        waits = random.exponential(size=len(rows)) / (gaps**2 + 1e-30)
        drawn = np.argpartition(np.where(chosen, np.inf, waits), len(places))[: len(places)]
        chosen[drawn] = True
    return rows[chosen]
