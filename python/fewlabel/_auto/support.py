"""Which rows the labelled ones can vouch for."""

from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from fewlabel import _core
from fewlabel._auto.batches import confounded_batches
from fewlabel._auto.members.expansion import Expansion
from fewlabel._auto.novelty import Regions, read_regions
from fewlabel._auto.representation import Rows
from fewlabel._auto.row_limits import RowLimits
from fewlabel._auto.training import TrainingSet
from fewlabel._base.distances import squared_distances
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._preprocessing.stage import Preprocessed

_RADIUS = 2.0  # Times the distance within which nine labelled rows in ten have another.
_LEAST_RADIUS = 0.5  # Of a row's typical distance from the table's centre.
_MISSING_MARGIN = 0.25  # Of the features.
_BY_BATCH_ALONE = 0.5  # The chance that a label from a confounded batch tells only the batch.
_ODD_ROW = 3.0  # The remoteness of a row whose values are on another scale.


class Judgement(NamedTuple):
    remoteness: Floats  # The distance to the nearest label, in radii. It is at least 1.
    unnamed: Floats  # The chance that no label speaks for it. 0 unless it is unsupported.
    untested: Flags  # No label comes from their batch or region.
    kept: Floats  # The share of the features that the row has, against a labelled one.
    stray: Floats  # The chance that it belongs to a new group that it lies outside.
    confounded: Flags

    @classmethod
    def of_fair_rows(cls, n_rows: int) -> "Judgement":
        ones, zeros, none = np.ones(n_rows), np.zeros(n_rows), np.zeros(n_rows, dtype=bool)
        return cls(ones, zeros, none, ones, zeros, none)

    def among(self, blank: Flags, also: Flags) -> "Judgement":
        """Clear the labelled rows, and mark the blank ones that a member ``also`` cannot reach."""
        remoteness = np.where(blank, np.maximum(self.remoteness, 1 + 1e-9 * also), 1)
        return self._replace(
            remoteness=remoteness, unnamed=self.unnamed * blank, untested=self.untested & blank
        )

    @property
    def unsupported(self) -> Flags:
        return (self.remoteness > 1) | (self.unnamed > 0)

    @property
    def named(self) -> Floats:
        """The chance that the row is of a named class."""
        return (1 - self.unnamed) / self.remoteness**2

    def calibrated(self, logits: Floats, temperatures: Floats) -> Floats:
        """Take the usual temperature and that of untested rows. Suppose a named class for each."""
        return logits * (self.kept / temperatures[self.untested.astype(int)])[:, None]

    def flattened(self, logits: Floats, temperatures: Floats) -> Floats:
        # Linear members grow surer with distance, where they have least reason to be.
        return self.calibrated(logits, temperatures) * self.named[:, None]


@dataclass(frozen=True)
class Support:
    points: Floats  # The labelled rows' standard coordinates.
    radius: float  # A row further than this from all of them is unsupported.
    max_missing: float  # So is one that lacks a larger share of the features.
    usual_missing: float = 1.0
    row_limits: RowLimits | None = None
    regions: Expansion | None = None
    tested_batches: list[str] | None = None
    confounded_batches: list[str] = field(default_factory=list)

    @classmethod
    def fit(
        cls, data: TrainingSet, table: Preprocessed, regions: Regions, is_logged: bool
    ) -> tuple[Self, Judgement]:
        """Also judge the training rows."""
        distinct = np.unique(data.nodes[: data.n_tested], return_index=True)[1]
        points, radius = data.rows.coordinates["standard"][data.tested[distinct]], _LEAST_RADIUS
        if len(points) > 1:
            groups = data.labels.take(data.tested[distinct]).groups
            radius = max(_RADIUS * float(np.quantile(_gaps(points, groups, data), 0.9)), radius)
        labelled, batch, limits = ~data.labels.blank, data.labels.batch, None
        is_odd = np.zeros_like(labelled)
        usual = float(np.quantile(table.missing[labelled], 0.9))
        if data.is_wide and table.sample:
            mean_row = table.sample.moments.mean
            limits, is_odd = RowLimits.fit(
                table.values, mean_row, data.landmarks, is_logged, data.threads
            )
        tested = None if batch is None else np.unique(batch[labelled]).tolist()
        most_missing = min(usual + _MISSING_MARGIN, 0.999)
        batches = tested, confounded_batches(data.labels)
        support = cls(points, radius, most_missing, usual, limits, regions.for_new_rows, *batches)
        return support, support._judged(data.rows, batch, is_odd, regions.scores, data.threads)

    def judge(self, rows: Rows, batch: NDArray[np.str_] | None, threads: int) -> Judgement:
        n_rows, limits = len(rows.missing), self.row_limits
        is_odd = limits.are_outside(rows.table, threads) if limits else np.zeros(n_rows, dtype=bool)
        scores = self.regions.scores(rows, threads) if self.regions else np.zeros((n_rows, 4))
        return self._judged(rows, batch, is_odd, scores, threads)

    def _judged(
        self,
        rows: Rows,
        batch: NDArray[np.str_] | None,
        is_odd: Flags,
        scores: Floats,
        threads: int,
    ) -> Judgement:
        nearest = _core.find_neighbors(self.points, rows.coordinates["standard"], 1, threads)[1]
        # Filling has moved a row with many gaps to the centre, where it would look familiar.
        least = np.where(rows.missing > self.max_missing, 1 / (1.000001 - rows.missing), 1)
        least = np.maximum(least, _ODD_ROW * is_odd)
        unnamed, untested, stray = read_regions(scores)
        is_confounded = np.zeros(len(least), dtype=bool)
        if batch is not None and self.tested_batches is not None:
            untested = untested | ~np.isin(batch, self.tested_batches)
            is_confounded = np.isin(batch, self.confounded_batches)
        unnamed = np.maximum(unnamed, _BY_BATCH_ALONE * is_confounded)
        kept = 1 - (rows.missing - self.usual_missing).clip(0)
        remoteness = np.maximum(nearest[:, 0] / self.radius, least)
        return Judgement(remoteness, unnamed, untested, kept, stray, is_confounded)


def _gaps(points: Floats, groups: Ints | None, data: TrainingSet) -> Floats:
    """Return the distance to the nearest labelled row of another subject."""
    if groups is None or data.tested_groups is None:
        return _core.find_neighbors(points, None, 1, data.threads)[1]
    squares = squared_distances(points)
    return np.sqrt(np.where(groups[:, None] == groups, squares.max(), squares).min(axis=1))
