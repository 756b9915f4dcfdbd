"""How far the labels vouch for each row. It is all that the error model learns of X."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fewlabel import _core
from fewlabel._auto.members.expansion import Expansion
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.batches import confounded_batches
from fewlabel._auto.space.representation import Rows
from fewlabel._auto.trust.new_rows import are_shifted, group_traits, unmatched
from fewlabel._auto.trust.reference import Reference
from fewlabel._auto.trust.row_limits import RowLimits
from fewlabel._auto.trust.traits import Traits
from fewlabel._base.distances import squared_distances
from fewlabel._base.types import Flags, Floats, Ints

NEGLIGIBLE = 0.03  # A smaller chance of no named class is left out of the draws.
UNSUPPORTED = 0.2  # Above this chance of being of no named class, a row's label is a guess.
CLEARLY_UNNAMED = 0.75
# The chance that the tests do not speak for a row: in a training batch without a label, in a new
# batch, and where they are unfair. No promise rests on the last kind.
OTHER_BATCH, NEW_BATCH, UNFAIR = 0.01, 0.03, 0.15
BEYOND_A_LIMIT = 0.25  # The least chance of no named class, for a row that is far or full of gaps.
_BY_BATCH_ALONE = 0.3  # The same, in a batch that cannot be told from its class.
_ON_ANOTHER_SCALE = 0.65
_RADIUS = 2.0  # Times the distance within which nine labelled rows in ten have another.
_LEAST_RADIUS = 0.5  # Of a row's typical distance from the table's centre.
_MISSING_MARGIN = 0.25  # Of the features.

Batch = NDArray[np.str_] | None


@dataclass(frozen=True)
class RowSupport:
    unnamed: Floats  # The chance that the row is of no named class, or beyond the labels' reach.
    untested: Floats  # The chance that the tests do not speak for it.
    confounded: Flags  # Its batch cannot be told from its class.
    in_suspect_class: Flags  # A part of the class that it gets may be a class of its own.
    traits: Traits  # What makes its scores more or less telling.
    coarsely_tested: Flags  # Only ambiguous labels make its tests unfair. They do test a parent.

    @property
    def unsupported(self) -> Flags:
        return self.unnamed > UNSUPPORTED

    @property
    def is_unfair(self) -> Flags:
        """A row between nodes that are and are not follows the nearer ones."""
        return self.untested > UNFAIR / 2

    @property
    def may_be_accepted(self) -> Flags:
        return ~self.unsupported & ~self.in_suspect_class & ~self.is_unfair

    def take(self, rows: Any) -> "RowSupport":
        traits = {name: values[rows] for name, values in self.traits.items()}
        by_row = self.unnamed, self.untested, self.confounded, self.in_suspect_class
        unnamed, untested, confounded, suspect = (values[rows] for values in by_row)
        return RowSupport(
            unnamed, untested, confounded, suspect, traits, self.coarsely_tested[rows]
        )


@dataclass(frozen=True)
class Limits:
    """A row beyond one of them is unsupported, whatever its scores."""

    labelled: Floats  # The labelled rows' standard coordinates.
    radius: float  # The most that a row may lie from the nearest of them.
    usual_missing: float  # The share of the features that a labelled row may well lack.
    max_missing: float
    scale: RowLimits | None
    confounded_batches: list[str]

    @classmethod
    def fit(cls, data: TrainingSet, scale: RowLimits | None) -> Self:
        space = data.space
        distinct = np.unique(space.nodes[space.places[data.tested]], return_index=True)[1]
        points, radius = space.rows.coordinates["standard"][data.tested[distinct]], _LEAST_RADIUS
        if len(points) > 1:
            groups = None if data.tested_groups is None else data.tested_groups[distinct]
            gaps = _gaps(points, groups, space.threads)
            radius = max(_RADIUS * float(np.quantile(gaps, 0.9)), radius)
        usual = float(np.quantile(space.rows.missing[data.labelled], 0.9))
        most = min(usual + _MISSING_MARGIN, 0.999)
        return cls(points, radius, usual, most, scale, confounded_batches(data.labels))

    def remoteness(self, points: Floats, threads: int) -> Floats:
        """Return the distance to the nearest labelled row, in radii."""
        return _core.find_neighbors(self.labelled, points, 1, threads)[1][:, 0] / self.radius

    def beyond(self, rows: Rows, is_odd: Flags, confounded: Flags, threads: int) -> Floats:
        """Return the chance that each row is out of the labels' reach: 0 within all limits."""
        # Linear members grow surer with distance, where they have least reason to be.
        far = 1 - 1 / np.sqrt(self.remoteness(rows.coordinates["standard"], threads).clip(1))
        # Filling has moved a row with many gaps to the centre, where it would look familiar.
        gappy = (rows.missing > self.max_missing) * rows.missing
        odd, by_batch = _ON_ANOTHER_SCALE * is_odd, _BY_BATCH_ALONE * confounded
        chances = np.max([far, gappy, odd, by_batch], axis=0)
        return np.where(chances > 0, chances.clip(BEYOND_A_LIMIT), 0)


@dataclass(frozen=True)
class Support:
    limits: Limits
    tested_batches: list[str]  # Those that hold a label.
    untested: Floats  # By class: the chance that the tests do not speak for a row that gets it.
    seldom_exact: Flags  # The classes whose labels are nearly all ambiguous.
    suspect_classes: Flags
    # A model of an earlier release may lack these.
    regions: Expansion | None  # It gives ``unnamed`` and ``untested`` from the nearest nodes.
    reference: Reference | None

    def of_new_rows(
        self, rows: Rows, codes: Ints, batch: Batch, is_logged: Flags | None, threads: int
    ) -> RowSupport:
        """Judge each row alone."""
        is_odd = np.zeros(len(codes), dtype=bool) if is_logged is None else is_logged
        if self.limits.scale is not None:
            is_odd = is_odd | self.limits.scale.are_outside(rows, threads)
        regions = self.regions
        by_region = regions.scores(rows, threads) if regions else np.zeros((len(codes), 2))
        return self.of_rows(rows, codes, batch, is_odd, by_region, threads)

    def together(
        self, alone: RowSupport, rows: Rows, codes: Ints, batch: Batch, threads: int
    ) -> RowSupport:
        """Add what the new rows show as a group. It changes a sharpness only in a new batch."""
        if self.reference is None:
            return alone
        found = group_traits(self.reference, rows, codes, batch, threads)
        is_new = alone.traits["other batch"]
        of_new_batch = {
            "new batch": is_new,
            "matches in a new batch": is_new * found["matches"],
            "spread in a new batch": is_new * found["spread of matches"],
        }
        untested = np.where(is_new, NEW_BATCH, UNFAIR * are_shifted(found))
        return replace(
            alone,
            unnamed=np.maximum(alone.unnamed, unmatched(found)),
            untested=np.maximum(alone.untested, untested),
            coarsely_tested=alone.coarsely_tested & (untested < UNFAIR),
            traits=alone.traits | found | of_new_batch,
        )

    def of_rows(
        self, rows: Rows, codes: Ints, batch: Batch, is_odd: Flags, by_region: Floats, threads: int
    ) -> RowSupport:
        """``codes`` are the rows' best classes, and ``by_region`` their scores of ``regions``."""
        other_batch = ~_among(batch, self.tested_batches, len(codes), if_unknown=True)
        confounded = _among(batch, self.limits.confounded_batches, len(codes), if_unknown=False)
        unnamed = np.maximum(self.limits.beyond(rows, is_odd, confounded, threads), by_region[:, 0])
        untested = np.max(
            [self.untested[codes], OTHER_BATCH * other_batch, by_region[:, 1]], axis=0
        )
        coarsely = self.seldom_exact[codes] & (untested <= UNFAIR / 2)
        untested = np.maximum(untested, UNFAIR * self.seldom_exact[codes])
        kept = 1 - (rows.missing - self.limits.usual_missing).clip(0, 0.999)
        traits = {"other batch": other_batch, "features kept": np.log(kept)}
        if self.reference is not None:
            traits |= self.reference.nearness(rows, codes, threads)
        suspect = self.suspect_classes[codes]
        return RowSupport(unnamed, untested, confounded, suspect, traits, coarsely)


def _among(batch: Batch, names: list[str], n_rows: int, if_unknown: bool) -> Flags:
    return np.full(n_rows, if_unknown) if batch is None else np.isin(batch, names)


def _gaps(points: Floats, groups: Ints | None, threads: int) -> Floats:
    """Return the distance to the nearest labelled row of another subject."""
    if groups is None:
        return _core.find_neighbors(points, None, 1, threads)[1]
    squares = squared_distances(points)
    return np.sqrt(np.where(groups[:, None] == groups, squares.max(), squares).min(axis=1))
