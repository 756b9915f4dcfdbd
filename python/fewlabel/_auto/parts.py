"""The parts of the default classifier: each is a way to say how alike two rows are.

A part's kernel between any rows and the labelled ones is ``basis(rows) @ dual``. Over the sample
it is centred and has a mean diagonal of 1; then a constant is added, which learns the priors.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from fewlabel import _core
from fewlabel._auto.anchors import ANCHORS, BASELINE
from fewlabel._auto.ridge import positive_inverse
from fewlabel._auto.spaces import Geometry, Sample
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._graph.distance_graphs import gaussian_weights, knn_graph

_CONSTANT = 0.1

# Maps the coordinates of some rows, given those of the sample.
Metric = Callable[[Floats, Floats], Floats]


def _variances(sample: Floats) -> Floats:
    return squared_lengths(sample.T) / len(sample)


def _plain(rows: Floats, _: Floats) -> Floats:
    return rows


def _main_axes(rows: Floats, sample: Floats) -> Floats:
    return rows * np.sqrt(_variances(sample))


def _directions(rows: Floats, sample: Floats) -> Floats:
    """Even out all axes but the faintest, then drop each row's length."""
    variances = _variances(sample)
    whitened = rows / np.sqrt(variances + 0.01 * (variances @ variances))
    # Had a new row been in the sample, whitening would have shrunk it by about this factor.
    shrinkage = 1 / (1 + whitened[:, -1] ** 2 / len(sample))
    return whitened * np.sqrt(shrinkage / (squared_lengths(whitened) + 1e-12))[:, None]


@dataclass(frozen=True)
class Part(ABC):
    scaling: str
    metric: Metric

    @abstractmethod
    def basis(self, rows: Floats, sample: Sample) -> Any:
        """Return a dense or sparse matrix with a row for each of ``rows``."""

    @abstractmethod
    def kernel(self, sample: Sample, labelled: Ints) -> tuple[Floats, Floats]:
        """Return the kernel between the sample and its labelled rows, and the dual."""


@dataclass(frozen=True)
class Linear(Part):
    def basis(self, rows: Floats, sample: Sample) -> Floats:
        return np.c_[self.metric(rows, sample.coordinates), np.ones(len(rows))]

    def kernel(self, sample: Sample, labelled: Ints) -> tuple[Floats, Floats]:
        basis = self.basis(sample.coordinates, sample)
        points = basis[:, :-1]  # Principal coordinates, so they are centred.
        dual = points[labelled].T / squared_lengths(points).mean()
        dual = np.vstack([dual, np.full(len(labelled), _CONSTANT)])
        return basis @ dual, dual


@dataclass(frozen=True)
class Gaussian(Part):
    def basis(self, rows: Floats, sample: Sample) -> Floats:
        rows = self.metric(rows, sample.coordinates)
        points = self.metric(sample.coordinates, sample.coordinates)
        # One product gives minus the squared distances, and a last 0 that becomes the constant.
        left = np.c_[2 * rows, -squared_lengths(rows), -np.ones(len(rows))]
        right = np.c_[points, np.ones(len(points)), squared_lengths(points)]
        basis = left @ np.vstack([right, np.zeros(right.shape[1])]).T
        return np.exp(basis, out=basis)

    def kernel(self, sample: Sample, labelled: Ints) -> tuple[Floats, Floats]:
        likeness = self.basis(sample.coordinates, sample)[:, :-1]
        means = likeness.mean(axis=0)
        spread = 1 - means.mean()
        offset = _CONSTANT + (means.mean() - means[labelled]) / spread
        centring = (np.arange(len(means))[:, None] == labelled) - 1 / len(means)
        kernel = (likeness[:, labelled] - means[:, None]) / spread + offset
        return kernel, np.vstack([centring / spread, offset])


@dataclass(frozen=True)
class Diffusion(Part):
    """Rows are alike if what spreads from them through the neighbour graph overlaps."""

    n_neighbors: int
    leak: float

    def _points(self, sample: Sample) -> Floats:
        first = np.unique(sample.nodes, return_index=True)[1]
        return self.metric(sample.coordinates[first], sample.coordinates)

    def basis(self, rows: Floats, sample: Sample) -> csr_array:
        points = self._points(sample)
        k = min(self.n_neighbors, len(points))
        queries = self.metric(rows, sample.coordinates)
        neighbors, distances = _core.find_neighbors(points, queries, k, sample.threads)
        weights = gaussian_weights(distances)
        weights[distances[:, 0] <= 1e-4 * distances[:, -1], 1:] = 0  # A copy is that row's node.
        weights /= weights.sum(axis=1, keepdims=True)
        starts = np.arange(len(rows) + 1) * k
        return csr_array((weights.ravel(), neighbors.ravel(), starts), (len(rows), len(points)))

    def kernel(self, sample: Sample, labelled: Ints) -> tuple[Floats, Floats]:
        points = self._points(sample)
        graph = knn_graph(points, min(self.n_neighbors, len(points) - 1), sample.threads)
        scale = 1 / np.sqrt(graph.sum(axis=0))
        system = (graph * -scale * scale[:, None]).toarray()
        np.fill_diagonal(system, 1 + self.leak)
        reached = positive_inverse(system)
        reached /= np.sqrt(squared_lengths(reached))[:, None]
        shares = np.bincount(sample.nodes) / len(sample.nodes)
        reached -= shares @ reached
        dual = reached @ reached[sample.nodes[labelled]].T / (shares @ squared_lengths(reached))
        dual += _CONSTANT
        return dual[sample.nodes], dual


PARTS: dict[str, Part] = {
    "main axes of ranks": Linear("ranks", _main_axes),
    "Gaussian kernel": Gaussian("standard", _plain),
    "graph of ranks": Diffusion("ranks", _plain, 7, 0.03),
    "graph of raw values": Diffusion("raw", _plain, 7, 0.03),
    "graph of directions": Diffusion("standard", _directions, 10, 0.1),
}
# An anchor has no kernel, but it scores rows as a linear part does.
MEMBERS = {**PARTS, **dict.fromkeys(ANCHORS, Linear("standard", _plain))}


def blended(
    geometry: Geometry,
    places: dict[str, Floats],
    readouts: dict[str, Floats],
    weights: dict[str, float],
) -> Floats:
    """Return the logits of rows, given their place in each space."""
    logits = np.zeros((len(places["standard"]), readouts[BASELINE].shape[1]))
    for name, weight in weights.items():
        member = MEMBERS[name]
        rows, sample = places[member.scaling], geometry.samples[member.scaling]
        for block in geometry.blocks(len(rows) if weight else 0):
            logits[block] += weight * (member.basis(rows[block], sample) @ readouts[name])
    return logits
