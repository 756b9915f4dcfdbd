"""Finds the regions of the table that labelling has missed, and that may be classes of their own.

Each cluster of a Ward tree may be one. The evidence, a row's *novelty*, is how much likelier the
labels' places are if so, allowing that each class has its own rate of labelling. A missed part of a
named class gets sure scores and a new class seldom does, so the scores count too.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, gammaln

from fewlabel import _core
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.landmarks import Space
from fewlabel._auto.stack.stacking import StackFit
from fewlabel._auto.trust.neighborhoods import (
    NEIGHBORS,
    Neighborhoods,
    after_steps,
    compared,
    whitening_within,
)
from fewlabel._auto.trust.traits import Traits, effect_of, sureness
from fewlabel._base.distances import squared_lengths
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Flags, Floats, Ints

# On the log odds that a node is of no named class. ``bench/tune_errors.py`` fits them.
EFFECTS = {
    "always": 1.3,
    "novelty": 0.77,
    "novelty around": 0.56,
    "sureness": -0.65,
    "other batch": -2.62,
}
GROUP = 0.58  # From here a region is reported. The chances lean high, as a miss is the worst fault.
_SUSPECT, _GOOD_PART = 0.04, 0.15  # A chance, and the share of a class that may exceed it.
_LEAST_PEAK, _OF_PEAK = 0.1, 0.35  # Of the novelty in a region, and the least that its nodes have.
_FEWEST_NODES, _FEWEST_ROWS = 4, 5
_STEPS_AROUND = 15
_NEARLY_ALL = 0.9
_STRAY_LABELS = 0.02  # The rate of labels in a missed cluster, against its class's.
_LOG_PRIOR = -1.0  # Of the number of missed clusters.
_EVENNESS = 3  # Of the classes' numbers of labels, as a Dirichlet's concentration.
_MOST_MISFIT = 0.42  # Of a moved copy of the classes, against their spread.
_LEAST_OVERLAP = 0.5  # Of its class shares with those of the other rows.


@dataclass(frozen=True)
class Regions:
    """All is by node."""

    traits: Traits
    regions: Ints  # 0, 1, ..., or -1 for a node in none.
    moved: Flags  # In a moved copy of the classes, as in a batch that was not named.

    @property
    def unnamed(self) -> Floats:
        """The chance of being of no named class."""
        return expit(effect_of(self.traits, EFFECTS)) * ~self.moved

    def groups(self, near: csr_array, blank: Flags) -> Ints:
        """Return each training row's group: 0, 1, ... from the largest, or -1."""
        regions = np.where(self.unnamed > GROUP, self.regions, -1)
        votes = near @ (regions[:, None] == np.arange(-1, regions.max() + 1))
        groups = np.where(blank, votes.argmax(axis=1) - 1, -1)
        places = np.argsort(-np.bincount(groups[groups >= 0]), kind="stable").argsort()
        return np.r_[places, -1][groups]


def find_regions(
    fit: StackFit,
    nearby: Neighborhoods,
    shares: Floats,
    firm: Floats,
    is_far: Flags,
    other_batch: Flags,
) -> Regions:
    """``shares`` are by row. The rest is by node, and ``firm`` holds their shares, sharpened."""
    space, n_blank = fit.data.space, nearby.near.T @ fit.data.labels.blank
    whitened = plain = np.zeros(len(firm))
    if n_blank.sum() >= _FEWEST_ROWS and len(firm) > NEIGHBORS:
        counts = _counts(fit, nearby.near, shares)
        whitened = np.mean(
            [_missed(tree, counts) for tree in _trees_within(nearby, firm, space)], 0
        )
        plain = np.mean([_missed(tree, counts) for tree in nearby.trees], axis=0)
    novelty = _smoothed(nearby.walk, whitened)
    # The edge of a missed class looks harmless, so a wider neighbourhood counts too.
    around = after_steps(nearby.walk, (whitened + plain) / 2, _STEPS_AROUND)
    # Whitening hides most of a batch, which the plain trees show.
    moved = _moved(nearby.values, firm, _smoothed(nearby.walk, whitened + plain))
    regions = _regions(nearby.walk, novelty, n_blank)
    sure = _smoothed(nearby.walk, sureness(fit.scores_of(space.node_rows)))
    # Linear members grow surer with distance, where they have least reason to be.
    sure = np.where(is_far, -1, sure - np.average(sure, weights=n_blank + 1e-9))
    traits = {
        "novelty": np.log(_by_region(novelty, regions) + 0.002),
        "novelty around": np.log(_by_region(around, regions) + 0.002),
        "sureness": _by_region(sure, regions),
        # A batch does not explain a region that reaches into a labelled batch too.
        "other batch": _by_region(other_batch.astype(float), regions) > _NEARLY_ALL,
    }
    return Regions(traits, regions, moved & ~other_batch)


def suspect_classes(unnamed: Floats, codes: Ints, n_classes: int) -> Flags:
    """Mark the classes of which a good part may be a class of its own.

    Where that part ends is not known, and its edge is often the surest, so no row of such a class
    is accepted. Take each blank row's chance of no named class, and its best class.
    """
    n_doubted = np.bincount(codes, unnamed > _SUSPECT, n_classes)
    return n_doubted > _GOOD_PART * np.bincount(codes, minlength=n_classes)


def _trees_within(nearby: Neighborhoods, firm: Floats, space: Space) -> list[Floats]:
    """Cluster the nodes with the variation inside the classes shrunk."""

    def tree(points: Floats) -> Floats:
        return _core.ward_tree(compared(points @ whitening_within(points, firm), space.is_wide), 1)

    return list(on_threads(tree, [nearby.values, nearby.ranks], space.threads))


def _smoothed(walk: csr_array, values: Floats) -> Floats:
    return (after_steps(walk, values, 1) + after_steps(walk, values, 3)) / 2


def _counts(fit: StackFit, near: csr_array, shares: Floats) -> Floats:
    """Return for each node and class its rows, its labels, and those of them that fell freely."""
    data = fit.data
    labels = fit.shares * _choices(data)[:, None]
    targeted = data.labels.targeted
    free = labels if targeted is None else labels * ~targeted[data.labelled, None]
    return np.c_[near.T @ shares, near[data.labelled].T @ np.c_[labels, free]]


def _choices(data: TrainingSet) -> Floats:
    """A subject that is labelled whole was one choice. Scattered cells of a donor were many."""
    groups = data.labels.groups
    if groups is None:
        return np.ones(len(data.labelled))
    own = groups[data.labelled]
    labelled, sizes = np.bincount(own)[own], np.bincount(groups)[own]
    return 1 / (1 + (labelled - 1) * labelled / sizes)


def _missed(joins: Floats, counts: Floats) -> Floats:
    """Return each node's chance of lying in a missed cluster of a Ward tree."""
    children, heights = joins[:, :2].astype(np.int64), joins[:, 2] + 1e-12
    rows, labels, free = np.hsplit(_core.cluster_sums(children, counts), 3)
    evidence = _fit_of_labels(free[-1], rows[-1] - (1 - _STRAY_LABELS) * rows)
    evidence += labels.sum(axis=1) * np.log(_STRAY_LABELS) - _fit_of_labels(free[-1], rows[-1])
    # A cluster is likelier to be a class the larger it is, and the longer it stays apart.
    parents = np.full(len(rows), heights[-1])
    parents[children] = heights[:, None]
    apart = np.log(parents[len(counts) :] / heights).clip(0, 1)
    odds = np.r_[np.zeros(len(counts)), apart * joins[:, 3] * (joins[:, 3] >= _FEWEST_NODES)]
    odds[(2 * labels > labels[-1]).any(axis=1)] = 0  # That is a class with few labels.
    log_odds = evidence + _LOG_PRIOR + np.log(odds / (odds.sum() + 1e-9) + 1e-300)
    return _core.chances_of_cover(children, log_odds)[: len(counts)]


def _fit_of_labels(n_labels: Floats, open_rows: Floats) -> Floats:
    """Labels fall on all open rows alike, or a chosen number falls on each class."""
    total, n_classes = n_labels.sum(), len(n_labels)
    numbers = gammaln(n_labels + _EVENNESS).sum() - gammaln(total + _EVENNESS * n_classes)
    numbers += gammaln(_EVENNESS * n_classes) - n_classes * gammaln(_EVENNESS)
    by_class = numbers - np.log(open_rows + 1e-9) @ n_labels
    return np.logaddexp(by_class, -total * np.log(open_rows.sum(axis=-1)))


def _regions(walk: csr_array, novelty: Floats, n_blank: Floats) -> Ints:
    """A region is the upper part of a connected hill of novelty."""
    inside = np.flatnonzero(novelty > _OF_PEAK * _LEAST_PEAK)
    n_hills, hills = connected_components(walk[inside][:, inside])
    peaks = np.zeros(n_hills)
    np.maximum.at(peaks, hills, novelty[inside])
    is_high = novelty[inside] > _OF_PEAK * peaks[hills]
    sizes = np.bincount(hills, n_blank[inside] * is_high)
    is_kept = is_high & ((peaks > _LEAST_PEAK) & (sizes >= _FEWEST_ROWS))[hills]
    regions = np.full(len(novelty), -1)
    regions[inside[is_kept]] = np.unique(hills[is_kept], return_inverse=True)[1]
    return regions


def _by_region(values: Floats, regions: Ints) -> Floats:
    """Give the nodes of a region their mean, so that they stand or fall together."""
    means = np.bincount(regions + 1, values) / np.bincount(regions + 1).clip(1)
    return np.where(regions >= 0, means[regions + 1], values)


def _moved(points: Floats, shares: Floats, novelty: Floats) -> Flags:
    """Mark the novel nodes if they are a moved copy of several classes. A new class is none."""
    inside = novelty > max(_OF_PEAK * novelty.max(), _LEAST_PEAK)
    sizes, other_sizes = shares[inside].sum(axis=0), shares[~inside].sum(axis=0) + 1e-9
    if np.sort(sizes)[-2] < max(_FEWEST_NODES, 0.05 * sizes.sum()):
        return np.zeros_like(inside)
    means, weights = shares[~inside].T @ points[~inside] / other_sizes[:, None], sizes / sizes.sum()
    moves = shares[inside].T @ points[inside] / (sizes[:, None] + 1e-9) - means
    spread, misfit = (weights @ squared_lengths(one - weights @ one) for one in (means, moves))
    overlap = np.minimum(weights, other_sizes / other_sizes.sum()).sum()
    common = weights @ moves
    is_copy = misfit < min(_MOST_MISFIT * spread, common @ common) and overlap > _LEAST_OVERLAP
    return np.asarray((novelty > _LEAST_PEAK) & is_copy)
