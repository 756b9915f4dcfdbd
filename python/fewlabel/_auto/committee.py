"""The fitted parts with their weights: all that it takes to score a new row."""

from dataclasses import dataclass

import numpy as np

from fewlabel import _core
from fewlabel._auto.anchors import BASELINE
from fewlabel._auto.parts import blended
from fewlabel._auto.spaces import Geometry
from fewlabel._base.types import Floats

_REACH = 2.0  # Times the distance within which nine labelled rows in ten have another.
_LEAST_REACH = 0.5  # Of a row's typical distance from the table's centre.


@dataclass(frozen=True)
class Committee:
    sample: Floats  # Its first ``n_labelled`` rows have labels.
    n_labelled: int
    coordinates: dict[str, Floats]  # By scaling.
    readouts: dict[str, Floats]  # By member.
    weights: dict[str, float]
    reach: float  # A row further than this from every label is unsupported.

    def consult(self, X: Floats, threads: int) -> tuple[Floats, Floats]:
        """Return the rows' logits, and their distances to the nearest label."""
        logits, distances = np.empty((len(X), self.readouts[BASELINE].shape[1])), np.empty(len(X))
        if len(X) == 0:
            return logits, distances
        geometry = Geometry(self.sample, threads, self.coordinates)
        for block in geometry.blocks(len(X)):
            places = geometry.place(X[block])
            logits[block] = blended(geometry, places, self.readouts, self.weights)
            distances[block] = self.distances(places["standard"], threads)
        return logits, distances

    def distances(self, places: Floats, threads: int) -> Floats:
        labelled = self.coordinates["standard"][: self.n_labelled]
        return _core.find_neighbors(labelled, places, 1, threads)[1][:, 0]

    def flattened(self, logits: Floats, distances: Floats) -> Floats:
        # Linear parts grow surer with distance, where they have least reason to be.
        return logits * (self.reach / np.maximum(distances, self.reach))[:, None] ** 2


def measure_reach(geometry: Geometry, n_labelled: int) -> float:
    sample = geometry.samples["standard"]
    distinct = sample.coordinates[np.unique(sample.nodes[:n_labelled], return_index=True)[1]]
    if len(distinct) < 2:
        return _LEAST_REACH
    gaps = _core.find_neighbors(distinct, None, 1, sample.threads)[1]
    return max(_REACH * float(np.quantile(gaps, 0.9)), _LEAST_REACH)
