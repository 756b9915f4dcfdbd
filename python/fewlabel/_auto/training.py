"""What the members learn from: the rows, their labels, the landmarks and the folds."""

from dataclasses import dataclass
from functools import cached_property
from math import ceil

import numpy as np

from fewlabel import _core
from fewlabel._auto.batches import BatchCorrection
from fewlabel._auto.representation import Representation, Rows
from fewlabel._base.distances import squared_distances
from fewlabel._base.folds import deal_folds
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._preprocessing.matrix import WIDE
from fewlabel._preprocessing.stage import Preprocessed

MAX_LANDMARKS = 2000
_COVERING_ROUNDS = 4
_FOLDS = 5
_BLANKS_TO_JUDGE = 10, 200  # The fewest and the most.
_USUAL_TWINS = 0.25  # Of the labelled rows. A fair sample has far fewer.


@dataclass(frozen=True)
class TrainingSet:
    representation: Representation
    batches: BatchCorrection
    rows: Rows  # All of the table, with its batches corrected.
    labels: Labels
    landmarks: Ints  # The rows on which dense kernels are built.
    labelled: Ints  # The rows to learn from: all with a label, less replicates.
    n_tested: int  # So many lead both of those lists, and get out-of-fold scores.
    seed: int
    threads: int

    @property
    def tested(self) -> Ints:
        return self.labelled[: self.n_tested]

    @property
    def is_wide(self) -> bool:
        return self.rows.table.shape[1] >= WIDE

    @cached_property
    def nodes(self) -> Ints:
        """A number for each landmark. Equal rows share one."""
        first = _core.first_copies(
            self.rows.coordinates["standard"][self.landmarks].round(9) + 0.0, self.threads
        )
        return np.unique(first, return_inverse=True)[1]

    def folds(self, n_labelled: int) -> list[Ints]:
        """Return positions among the tested rows. A fold leaves out a fifth of the labels."""
        labels = self.labels.take(self.tested)
        # Classes go in order of appearance, so that their names do not change the folds.
        classes = labels.candidates[:, np.lexsort(~labels.candidates[::-1])].argmax(axis=1)
        return deal_folds(classes, ceil(_FOLDS * self.n_tested / n_labelled), labels.groups)


def training_set(
    table: Preprocessed, labels: Labels, random: np.random.RandomState, threads: int
) -> TrainingSet:
    """If not all rows can be landmarks, up to three quarters of those are labelled."""
    seed = random.randint(2**31 - 1)
    representation, rows = Representation.fit(table, seed, threads)
    batches = BatchCorrection.fit(rows, labels, threads)
    rows = batches.apply(rows, labels.batch, threads) if batches.shifts else rows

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
    fewest, most = _BLANKS_TO_JUDGE
    if len(blank) >= fewest and len(untested) == 0:
        judged = rows.coordinates["standard"][np.r_[tested, blank[:: len(blank) // most + 1]]]
        tested = tested[~_replicates(judged, labels.candidates[tested], threads)]
    if len(blank) > (room := MAX_LANDMARKS - len(tested)):
        blank = blank[_covering(rows.coordinates[batches.space][blank], room, random, threads)]
    landmarks, labelled = np.r_[tested, blank], np.r_[tested, untested]
    return TrainingSet(
        representation, batches, rows, labels, landmarks, labelled, len(tested), seed, threads
    )


def _covering(points: Floats, count: int, random: np.random.RandomState, threads: int) -> Ints:
    """Draw rows in rounds, favouring those far from all drawn so far, so a rare type gets some."""
    gaps, chosen = np.full(len(points), 1e30), np.zeros(len(points), dtype=bool)
    for places in np.array_split(np.arange(count), min(count, _COVERING_ROUNDS)):
        waits = random.exponential(size=len(points)) / (gaps**2 + 1e-30)
        drawn = np.argpartition(np.where(chosen, np.inf, waits), len(places))[: len(places)]
        chosen[drawn] = True
        gaps = np.minimum(gaps, _core.find_neighbors(points[drawn], points, 1, threads)[1][:, 0])
    return np.flatnonzero(chosen)


def _replicates(rows: Floats, candidates: Flags, threads: int) -> Flags:
    """Mark the labelled rows that nearly repeat an earlier one, unless blank rows do so too.

    A left-out row would be predicted from its twin, which is no test of what blank rows face. The
    labelled rows come first in ``rows``.
    """
    labelled, blank = rows[: len(candidates)], rows[len(candidates) :]
    kinds = np.unique(candidates, axis=0, return_inverse=True)[1].ravel()
    alike, distances = kinds[:, None] == kinds, np.sqrt(squared_distances(labelled))
    to_blank = np.quantile(_core.find_neighbors(labelled, blank, 1, threads)[1], 0.1)
    to_other = np.median(np.where(alike, np.inf, distances).min(axis=1))
    twins = np.tril(alike & (distances < min(to_blank, to_other) / 2), -1)
    are_usual = np.mean(twins.any(axis=0) | twins.any(axis=1)) <= _USUAL_TWINS
    return twins.any(axis=1) & ~are_usual
