"""The record of the space, and the landmarks that stand for a long table in dense kernels."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fewlabel import _core
from fewlabel._auto.space.batches import BatchCorrection
from fewlabel._auto.space.representation import Representation, Rows
from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import LONG, WIDE
from fewlabel._preprocessing.row_blocks import RowBlocks

MAX_LANDMARKS = LONG
_FIRST_OF_A_CLASS = 3
_COVERING_ROUNDS = 4


@dataclass(frozen=True)
class Space:
    representation: Representation
    batches: BatchCorrection
    rows: Rows  # All of the table, with its batches corrected.
    landmarks: Ints  # Ascending.
    order: Ints  # In which to sample the rows.
    covariates: Ints  # Encoded columns.
    spectrum: Ints  # Its columns, if the rows are spectra.
    seed: int
    threads: int

    @property
    def is_wide(self) -> bool:
        return self.rows.table.shape[1] >= WIDE

    @cached_property
    def turns(self) -> Ints:
        """Each row's place in ``order``."""
        return np.argsort(self.order)

    @cached_property
    def places(self) -> Ints:
        """Each row's position among the landmarks, or -1."""
        places = np.full(len(self.rows.positions), -1)
        places[self.landmarks] = np.arange(len(self.landmarks))
        return places

    @cached_property
    def landmark_values(self) -> Matrix:
        """The landmarks' preprocessed columns."""
        table = self.rows.table
        is_whole = len(self.landmarks) == table.shape[0] and not isinstance(table, RowBlocks)
        return table if is_whole else table[self.landmarks]

    @cached_property
    def nodes(self) -> Ints:
        """A number for each landmark. Equal rows share one."""
        points = self.rows.coordinates["standard"][self.landmarks].round(9) + 0.0
        return np.unique(_core.first_copies(points, self.threads), return_inverse=True)[1]

    @cached_property
    def node_rows(self) -> Ints:
        """The first row of each node."""
        return self.landmarks[np.unique(self.nodes, return_index=True)[1]]


def choose_landmarks(
    points: Floats, labels: Labels, order: Ints, random: np.random.RandomState, threads: int
) -> Ints:
    """Return all rows of a short table. Of a long one, take labelled rows, and cover the rest."""
    labelled = random.permutation(order[~labels.blank[order]])
    held = labels.candidates[labelled]
    is_urgent = (held & (held.cumsum(axis=0) <= _FIRST_OF_A_CLASS)).any(axis=1)
    labelled = labelled[np.argsort(~is_urgent, kind="stable")][: _room_for_labels(labels)]
    blank, room = order[labels.blank[order]], MAX_LANDMARKS - len(labelled)
    if len(blank) > room:
        blank = _covering(points, blank, room, random, threads)
    return np.union1d(labelled, blank)


def _room_for_labels(labels: Labels) -> int:
    """A quarter of the landmarks is kept for blank rows, if there are so many."""
    n_blank = int(labels.blank.sum())
    return min(len(labels.blank) - n_blank, MAX_LANDMARKS - min(n_blank, MAX_LANDMARKS // 4))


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
