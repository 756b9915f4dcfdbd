"""Which rows the labelled ones can vouch for."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from fewlabel import _core
from fewlabel._auto.representation import Rows
from fewlabel._auto.training import TrainingSet
from fewlabel._base.types import Floats

_RADIUS = 2.0  # Times the distance within which nine labelled rows in ten have another.
_LEAST_RADIUS = 0.5  # Of a row's typical distance from the table's centre.
_MISSING_MARGIN = 0.25  # Of the features.


@dataclass(frozen=True)
class Support:
    points: Floats  # The labelled rows' standard coordinates.
    radius: float  # A row further than this from all of them is unsupported.
    max_missing: float  # So is one that lacks a larger share of the features.

    @classmethod
    def fit(cls, data: TrainingSet, missing: Floats) -> Self:
        distinct = np.unique(data.nodes[: data.n_tested], return_index=True)[1]
        points, radius = data.rows.coordinates["standard"][data.tested[distinct]], _LEAST_RADIUS
        if len(points) > 1:
            gaps = _core.find_neighbors(points, None, 1, data.threads)[1]
            radius = max(_RADIUS * float(np.quantile(gaps, 0.9)), radius)
        usual = float(np.quantile(missing[~data.labels.blank], 0.9))
        return cls(points, radius, min(usual + _MISSING_MARGIN, 0.999))

    def remoteness(self, rows: Rows, missing: Floats, threads: int) -> Floats:
        """Return the distance to the nearest label, in radii. It is at least 1."""
        nearest = _core.find_neighbors(self.points, rows.coordinates["standard"], 1, threads)[1]
        # Filling has moved a row with many gaps to the centre, where it would look familiar.
        least = np.where(missing > self.max_missing, 1 / (1.000001 - missing), 1)
        return np.maximum(nearest[:, 0] / self.radius, least)


def flattened(logits: Floats, remoteness: Floats) -> Floats:
    # Linear members grow surer with distance, where they have least reason to be.
    return logits / remoteness[:, None] ** 2
