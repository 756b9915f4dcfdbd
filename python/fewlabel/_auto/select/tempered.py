"""The table in which features are looked for: the landmarks, on a scale that no outlier rules."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.forward import class_links, within_batches
from fewlabel._auto.space.batches import coinciding
from fewlabel._auto.space.representation import scaled, scaling_for
from fewlabel._base.types import Floats, Ints, Matrix
from fewlabel._preprocessing.matrix import Shifted, dense, moments_of, take_columns
from fewlabel._preprocessing.scaling import Scaling


@dataclass(frozen=True)
class Tempered:
    """A column of ``table`` is a *place*. Its rows are the landmarks."""

    table: Shifted  # Standardised.
    columns: Ints  # The encoded column at each place, ascending. Constant ones have none.
    sources: Ints  # The user's column at each place.
    batches: Ints  # By row. All 0 if they cannot be told from the classes.

    @classmethod
    def of(cls, analysis: Analysis) -> Self:
        """Move each column halfway to its ranks."""
        space, labels = analysis.prepared.space, analysis.fit.data.labels
        X, threads = space.landmark_values, space.threads
        moments = moments_of(X, threads)
        columns = np.flatnonzero(moments.deviation)
        ranks, standard = (
            scaled(X, columns, scaling_for(view, X, columns, moments, threads), threads).values
            for view in ("ranks", "standard")
        )
        table = standardised(standardised(ranks, threads).values + standard, threads)
        batch = labels.batch if space.batches.shifts and not coinciding(labels) else None
        names = np.zeros(len(space.landmarks)) if batch is None else batch[space.landmarks]
        sources = analysis.prepared.preprocessing.encoding.sources[columns]
        return cls(table, columns, sources, np.unique(names, return_inverse=True)[1])

    def links(self, shares: Floats) -> Floats:
        return class_links(self.table, np.arange(len(shares)), shares, self.batches)

    def values(self, places: Ints) -> Floats:
        """Return these columns, each centred within its batch."""
        return within_batches(in_order(self.table.values, places), self.batches)

    def at(self, places: Ints) -> Self:
        """Take some ascending places."""
        values = take_columns(self.table.values, places, 1)
        table = Shifted(values, self.table.shift[places], self.table.threads)
        return type(self)(table, self.columns[places], self.sources[places], self.batches)


def standardised(values: Matrix, threads: int) -> Shifted:
    moments = moments_of(values, threads)
    scaling = Scaling(moments.mean, np.where(moments.deviation > 0, moments.deviation, np.inf))
    return scaled(values, np.arange(values.shape[1]), scaling, threads)


def in_order(X: Matrix, columns: Ints) -> Floats:
    """Return some columns as a dense table, in any order."""
    wanted, order = np.unique(columns, return_inverse=True)
    return dense(take_columns(X, wanted, 1))[:, order]
