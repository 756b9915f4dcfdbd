"""Moves one batch onto a reference: first as a whole, and then each of its clusters a little more.

The common shift is the mean difference between mutual nearest neighbours, after Haghverdi, Lun,
Morgan and Marioni, "Batch effects in single-cell RNA-sequencing data are corrected by matching
mutual nearest neighbors". Unlike centring, that allows for another mix of classes. What differs
between classes is then removed in soft clusters, after Korsunsky and others, "Fast, sensitive and
accurate integration of single-cell data with Harmony". No cluster is pressed to hold both sides, so
a class that only one holds stays apart.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from fewlabel import _core
from fewlabel._auto.space.axis_weights import denoising
from fewlabel._base.distances import directions, squared_lengths
from fewlabel._base.types import Floats, Ints

_NEIGHBORS = 10
_ROUNDS = 10
_CLEARLY = 0.9  # The most of a gap that may be left, for a move to count as closing it.
_LEAST_SPREAD = 1 / 3  # Of the reference's variance along its main axes.
_MOST_CLUSTERS, _ROWS_OF_A_CLUSTER = 20, 30
_SOFTNESS = 0.6  # Of a row's mean squared distance to its centre.
_CLUSTER_ROUNDS, _CLUSTER_STEPS = 3, 5
_PRIOR_ROWS = 6  # A cluster with so many rows on one side is moved half of the way.
_FAR = 0.3  # Of the table's variance. Two sides that lie further apart are two classes.

ByView = dict[str, Floats]


@dataclass(frozen=True)
class Clusters:
    view: str
    factors: Floats  # That fade out the axes of noise.
    by_angle: bool
    centres: Floats
    width: float
    shifts: ByView  # By cluster and axis.

    def places(self, points: Floats) -> Floats:
        stretched = points * self.factors
        return directions(stretched) if self.by_angle else stretched

    def shares(self, places: Floats) -> Floats:
        nearness = 2 * places @ self.centres.T - squared_lengths(self.centres)
        return softmax(nearness / self.width, axis=1)

    def shares_of_batch(self, points: Floats) -> Floats:
        """The centres lie among corrected rows, so a first guess at the shift is taken off."""
        first = self.shares(self.places(points)) @ self.shifts[self.view]
        return self.shares(self.places(points + first))


@dataclass(frozen=True)
class Shift:
    common: ByView
    clusters: Clusters | None = None

    def moves(self, points: Floats, view: str) -> ByView:
        """Take some rows' coordinates in ``view``, and return how far they move in every view."""
        if self.clusters is None:
            return self.common
        shares = self.clusters.shares_of_batch(points + self.common[view])
        return {key: one + shares @ self.clusters.shifts[key] for key, one in self.common.items()}


def no_shift(coordinates: ByView) -> Shift:
    return Shift({key: np.zeros(points.shape[1]) for key, points in coordinates.items()})


def align(own: ByView, reference: ByView, view: str, by_angle: bool, threads: int) -> Shift:
    """Rows are matched in ``view``. The common shift must clearly bring them nearer."""
    points, targets = own[view], reference[view]
    spreads = targets.var(axis=0) + 1e-300
    emphasis = (spreads / spreads.max()) ** 4  # Classes differ along the few main axes.
    if points.var(axis=0) @ emphasis < _LEAST_SPREAD * (spreads @ emphasis):
        return no_shift(own)  # It may hold one class, which aligning could move onto any other.
    starts = np.zeros(points.shape[1]), targets.mean(axis=0) - points.mean(axis=0)
    as_it_lies, centred = (_match(points, targets, start, threads) for start in starts)
    best = centred if (centred[0] < _CLEARLY * as_it_lies[0]).all() else as_it_lies
    gaps, ours, theirs, weights = best
    weights = weights * (gaps[0] < _CLEARLY * np.mean(gaps_to(targets, points, threads) ** 2))
    common = {key: weights @ (reference[key][theirs] - own[key][ours]) for key in own}
    if min(len(points), len(targets)) < 2 * _ROWS_OF_A_CLUSTER:
        return Shift(common)
    shifted = {key: own[key] + common[key] for key in own}
    return Shift(common, _clusters(shifted, reference, view, by_angle))


def gaps_to(reference: Floats, points: Floats, threads: int) -> Floats:
    return _core.find_neighbors(reference, points, 1, threads)[1][:, 0]


def _match(
    points: Floats, reference: Floats, shift: Floats, threads: int
) -> tuple[Floats, Ints, Ints, Floats]:
    """Return the gap that is left from the points and both ways, and mutual pairs with weights."""
    k = max(1, min(_NEIGHBORS, len(points) // 4, len(reference) // 4))
    found = _core.match_points(points, reference, shift, k, _ROUNDS, threads)
    return np.cumsum(found[:2]), *found[2:]


def _clusters(own: ByView, reference: ByView, view: str, by_angle: bool) -> Clusters:
    """Alternate soft k-means on both sides together with moving one side's means to the other's."""
    both = np.r_[own[view], reference[view]]
    n_own, factors = len(own[view]), denoising(both)
    n_clusters = min(len(both) // _ROWS_OF_A_CLUSTER, _MOST_CLUSTERS)
    found = Clusters(view, factors, by_angle, np.empty(0), 1.0, {})
    places = found.places(both)
    by_length = np.argsort(squared_lengths(both), kind="stable")  # Not by the rows' order.
    seeds = by_length[((np.arange(n_clusters) + 0.5) * len(both) / n_clusters).astype(int)]
    found = replace(found, centres=places[seeds])
    for _ in range(_CLUSTER_ROUNDS):
        for _ in range(_CLUSTER_STEPS):
            nearness = 2 * places @ found.centres.T - squared_lengths(found.centres)
            width = _SOFTNESS * np.mean(squared_lengths(places) - nearness.max(axis=1)) + 1e-9
            shares = softmax(nearness / width, axis=1)
            found = replace(found, centres=_means(places, shares), width=float(width))
        ours, theirs = shares[:n_own], shares[n_own:]
        gaps = {key: _means(reference[key], theirs) - _means(own[key], ours) for key in own}
        sizes = np.array([ours.sum(axis=0), theirs.sum(axis=0)])
        trust = np.prod(sizes / (sizes + _PRIOR_ROWS), axis=0)
        trust /= 1 + (squared_lengths(gaps[view] * factors) / _FAR) ** 2
        found = replace(found, shifts={key: trust[:, None] * gap for key, gap in gaps.items()})
        places[:n_own] = found.places(own[view] + ours @ found.shifts[view])
    return found


def _means(points: Floats, shares: Floats) -> Floats:
    return (shares / (shares.sum(axis=0) + 1e-9)).T @ points
