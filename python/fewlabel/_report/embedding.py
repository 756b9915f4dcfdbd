"""Places the rows on the map, by t-SNE of their principal coordinates. Labels move no row."""

import numpy as np
from openTSNE import TSNEEmbedding
from openTSNE.affinity import PerplexityBasedNN
from openTSNE.initialization import rescale
from openTSNE.nearest_neighbors import PrecomputedNeighbors

from fewlabel import _core
from fewlabel._auto.space.axis_weights import denoising
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.distances import directions, nearest_others, squared_distances
from fewlabel._base.types import Floats, Ints

_FEWEST_ROWS, _MOST_ROWS = 20, 4000  # For t-SNE itself.
_NEIGHBORS = 36
_STAGES = (40, 6.0), (160, 1.0)  # Iterations, and the exaggeration that draws clusters together.
_ANCHORS, _REACH = 6, 0.04  # For the other rows. The reach is a share of the map's width.


def embed(space: Space, rows: Ints) -> Floats:
    """Return these rows' places, from 0 to 1. They are in random order, and hold the landmarks."""
    points = space.rows.coordinates[space.batches.view][rows]
    is_landmark = np.isin(rows, space.landmarks)  # Those cover the rare types too.
    points = points * denoising(points[is_landmark])
    if space.is_wide:  # A row's length then mostly reflects its noise.
        points = directions(points)
    drawn, others = np.split(np.argsort(~is_landmark, kind="stable"), [_MOST_ROWS])
    places = np.zeros((len(rows), 2))
    places[drawn] = unit_square(_tsne(points[drawn], space.threads))
    if len(others):
        near = _core.find_neighbors(points[drawn], points[others], _ANCHORS, space.threads)[0]
        places[others] = _among(places[drawn][near])
    return places


def class_centres(places: Floats, codes: Ints) -> list[tuple[float, float, int]]:
    """Return where to write each class on the map: at its row that lies among most others."""
    centres = []
    for code in np.unique(codes).tolist():
        own = places[codes == code][:300]
        crowding = np.exp(-squared_distances(own) / 0.1**2).sum(axis=1)
        centres.append((*own[crowding.argmax()].round(4).tolist(), code))
    return centres


def _tsne(points: Floats, threads: int) -> Floats:
    start = np.c_[points, np.zeros(len(points))][:, :2]
    if len(points) < _FEWEST_ROWS:
        return start
    # Equal rows must start apart, or no force would part them.
    start = start + np.random.default_rng(0).normal(0, 0.01 * start.std() + 1e-9, start.shape)
    k = min(_NEIGHBORS, len(points) // 2)
    neighbors = PrecomputedNeighbors(*nearest_others(points, np.arange(len(points)), k, threads))
    embedding = TSNEEmbedding(
        rescale(start),
        PerplexityBasedNN(knn_index=neighbors, perplexity=k / 3),
        negative_gradient_method="bh",
        theta=0.8,
        n_jobs=1,  # So that the map is the same on any number of threads.
    )
    for n_iter, exaggeration in _STAGES:
        embedding.optimize(n_iter, exaggeration=exaggeration, inplace=True)
    return np.asarray(embedding)


def unit_square(places: Floats) -> Floats:
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    return 0.5 + (places - middle) / (np.ptp(places, axis=0).max() or 1)


def _among(anchors: Floats) -> Floats:
    """Average the anchors that lie together, so that no row lands in a gap between clusters."""
    gaps = np.linalg.norm(anchors - np.median(anchors, axis=1, keepdims=True), axis=2)
    middle = anchors[np.arange(len(anchors)), gaps.argmin(axis=1), None]
    is_near = np.linalg.norm(anchors - middle, axis=2) <= _REACH
    weights = is_near * np.random.default_rng(0).exponential(size=gaps.shape)
    return np.einsum("ra,rad->rd", weights / weights.sum(axis=1, keepdims=True), anchors)
