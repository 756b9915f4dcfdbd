"""Finds the regions of the table that hold fewer labels than chance allows.

Each cluster of a Ward tree may be one that labelling has missed. The evidence is how much likelier
the labels' places are if so, allowing that each class has its own rate of labelling. Trees of
several views of the rows are averaged.
"""

from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from scipy.special import expit, gammaln, logit, softmax

from fewlabel import _core
from fewlabel._auto.axis_weights import denoising
from fewlabel._auto.calibration import are_harder, fit_temperature, margins_of
from fewlabel._auto.members.expansion import Expansion, NeighborBasis
from fewlabel._auto.stacking import StackFit
from fewlabel._auto.training import TrainingSet
from fewlabel._base.distances import directions, squared_lengths
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._graph.distance_graphs import knn_graph
from fewlabel._preprocessing.matrix import blocks, stacked

_NEIGHBORS = 7
_FEWEST_NODES, _FEWEST_ROWS = 4, 5
_STRAY_LABELS = 0.02  # The rate of labels in a missed cluster, against its class's.
_LOG_PRIOR = -1.0  # Of the number of missed clusters.
_EVENNESS = 3  # Of the classes' numbers of labels, as a Dirichlet's concentration.
_FIRMNESS = 3
_LEAST_PEAK, _OF_PEAK = 0.08, 0.35  # Of the novelty in a group, and the least that its rows have.
# The log odds that a group's row is of no named class: a constant, and the slopes by the log odds
# of its mean novelty and by the log of the labels. Fitted on real tables, with and without one.
_UNNAMED = 2.0, 1.46, 0.64
_LEAST_UNNAMED, CLEARLY_UNNAMED, _MOST_UNNAMED = 0.3, 0.88, 0.95
_MOSTLY = 2 / 3
_MOST_MISFIT = 0.42  # Of a moved copy of the classes, against their spread.
_LEAST_OVERLAP = 0.5  # Of its class shares with those of the other rows.


@dataclass(frozen=True)
class Regions:
    novelty: Floats  # Of each row of the table.
    groups: Ints  # 0, 1, ... from the largest; -1 for a row in none.
    scores: Floats  # See ``read_regions``.
    typical: Ints  # The row nearest to the middle of each group.
    for_new_rows: Expansion | None = None  # It gives their scores.

    @property
    def unnamed(self) -> Floats:
        return read_regions(self.scores)[0]

    @classmethod
    def none(cls, n_rows: int) -> "Regions":
        return cls(
            np.zeros(n_rows), np.full(n_rows, -1), np.zeros((n_rows, 4)), np.empty(0, np.int64)
        )


def find_regions(data: TrainingSet, fit: StackFit) -> Regions:
    blank, threads = data.labels.blank, data.threads
    places = np.unique(data.nodes, return_index=True)[1]
    if blank.sum() < _FEWEST_ROWS or len(places) <= _NEIGHBORS:
        return Regions.none(len(blank))
    nodes, space = data.landmarks[places], data.batches.space
    points = data.rows.coordinates[space]
    factors, ranks = denoising(points[nodes]), data.rows.coordinates["ranks"][nodes]
    basis = NeighborBasis(factors, None, points[nodes] * factors, _NEIGHBORS)
    pieces = [points[block] for block in blocks(len(points), points.shape[1], 1_000_000)]
    near = stacked(list(on_threads(partial(basis, threads=threads), pieces, threads)))

    shares = softmax(fit.logits / fit_temperature(*_mean_accuracy(data, fit)), axis=1)
    shares[data.labelled] = fit.shares
    labels = near[data.labelled].T @ (fit.shares * _worth(data)[:, None])
    counts = np.c_[near.T @ shares, labels]

    plain = [axes[:, axes.any(axis=0)] for axes in (basis.nodes, ranks * denoising(ranks))]
    angles = directions if data.is_wide else np.asarray
    firm = shares[nodes] ** _FIRMNESS / (shares[nodes] ** _FIRMNESS).sum(axis=1, keepdims=True)
    views = [plain[0], angles(plain[1]), *(angles(_within_classes(axes, firm)) for axes in plain)]
    by_members = np.hstack([own[places] / (own.std() + 1e-12) for own in fit.landmark_scores])
    missed = np.mean(
        list(on_threads(partial(_missed, counts=counts), [by_members, *views], threads)), axis=0
    )
    one, other = (knn_graph(angles(axes), _NEIGHBORS, threads) for axes in plain)
    graph = one + other
    walk = csr_array(graph / graph.sum(axis=1)[:, None])
    novelty = walk @ (missed + walk @ (walk @ missed)) / 2

    groups, unnamed = _groups(graph, novelty, near.T @ blank, labels.sum(axis=1))
    others = fit.logits[nodes[(groups < 0) & blank[nodes]]]
    if len(others) and are_harder(fit.nested, others, data.test_worth(fit.shares).sum()):
        # Whoever labels the hard rows leaves the sure ones without a label on purpose.
        is_sure = margins_of(fit.logits[nodes]) > np.median(margins_of(fit.nested))
        sure_shares = np.bincount(groups + 1, is_sure) / np.bincount(groups + 1).clip(1)
        groups = _by_size(np.where(sure_shares[groups + 1] > _MOSTLY, -1, groups))
        unnamed *= groups >= 0
    moved = _moved(plain[0], firm, groups)
    unnamed *= ~moved
    weights = np.c_[unnamed > 0, unnamed, moved, novelty * unnamed.max()]
    scores = near @ weights * blank[:, None]
    nearest = (near @ (groups[:, None] == np.arange(groups.max() + 2))).argmax(axis=1)
    groups = _by_size(np.where(read_regions(scores)[0] > 0, nearest, -1))
    novelty = near @ novelty * blank
    typical = _typical_rows(data.rows.coordinates["ranks"], groups, novelty)
    return Regions(novelty, groups, scores, typical, Expansion(space, basis, weights))


def _typical_rows(points: Floats, groups: Ints, novelty: Floats) -> Ints:
    typical = []
    for group in range(groups.max() + 1):
        rows = np.flatnonzero(groups == group)
        middle = np.average(points[rows], axis=0, weights=novelty[rows] ** 2)
        typical.append(rows[(squared_lengths(points[rows] - middle) / novelty[rows]).argmin()])
    return np.array(typical, dtype=np.int64)


def read_regions(scores: Floats) -> tuple[Floats, Flags, Floats]:
    """A row follows the majority of its nearest landmarks.

    Return its chance of no named class if it is in a group, whether it lies in a moved copy of the
    classes, as in another batch, and its chance of being a group's stray.
    """
    in_group, unnamed, moved, stray = scores.T
    return np.where(in_group > 0.5, unnamed / np.maximum(in_group, 0.5), 0), moved > 0.5, stray


def _mean_accuracy(data: TrainingSet, fit: StackFit) -> tuple[Floats, float]:
    logits = fit.logits[data.landmarks]
    return logits, fit.evidence(data, logits).accuracy()


def _worth(data: TrainingSet) -> Floats:
    """A subject that is labelled whole was one choice. Scattered cells of a donor were many."""
    groups = data.labels.groups
    if groups is None:
        return np.ones(len(data.labelled))
    own = groups[data.labelled]
    labelled, sizes = np.bincount(own)[own], np.bincount(groups)[own]
    return 1 / (1 + (labelled - 1) * labelled / sizes)


def _within_classes(points: Floats, shares: Floats) -> Floats:
    """Shrink the axes along which each class varies, such as those of a batch effect."""
    sizes = shares.sum(axis=0) + 1e-9
    means = shares.T @ points / sizes[:, None]
    values, axes = np.linalg.eigh(points.T @ points - (means.T * sizes) @ means)
    return points @ axes / np.sqrt(values.clip(0) + abs(values.mean()) + 1e-12)


def _missed(points: Floats, counts: Floats) -> Floats:
    """Return each point's chance of lying in a missed cluster. Take rows and labels by class."""
    joins = _core.ward_tree(points, 1)
    children, heights = joins[:, :2].astype(np.int64), joins[:, 2] + 1e-12
    rows, labels = np.hsplit(_core.cluster_sums(children, counts), 2)
    n_labels, n_classes = labels[-1], labels.shape[1]
    prior = gammaln(n_labels + _EVENNESS).sum() - gammaln(n_labels.sum() + _EVENNESS * n_classes)
    prior += gammaln(_EVENNESS * n_classes) - n_classes * gammaln(_EVENNESS)

    def fit(open_rows: Floats) -> Floats:
        """Labels fall on all rows alike, or a chosen number falls on each class."""
        by_class = prior - np.log(open_rows + 1e-9) @ n_labels
        return np.logaddexp(by_class, -n_labels.sum() * np.log(open_rows.sum(axis=-1)))

    evidence = fit(rows[-1] - (1 - _STRAY_LABELS) * rows) - fit(rows[-1])
    evidence += labels.sum(axis=1) * np.log(_STRAY_LABELS)
    # A cluster is likelier to be a class the larger it is, and the longer it stays apart.
    parents = np.full(len(rows), heights[-1])
    parents[children] = heights[:, None]
    apart = np.log(parents[len(points) :] / heights).clip(0, 1)
    odds = np.r_[np.zeros(len(points)), apart * joins[:, 3] * (joins[:, 3] >= _FEWEST_NODES)]
    odds[(2 * labels > n_labels).any(axis=1)] = 0  # That is a class with few labels.
    log_odds = evidence + _LOG_PRIOR + np.log(odds / (odds.sum() + 1e-9) + 1e-300)
    return _core.chances_of_cover(children, log_odds)[: len(points)]


def _groups(
    graph: csr_array, novelty: Floats, n_blank: Floats, n_labels: Floats
) -> tuple[Ints, Floats]:
    """Return each node's group, and the chance that it is of no named class."""
    inside = np.flatnonzero(novelty > _OF_PEAK * _LEAST_PEAK)
    n_parts, parts = connected_components(graph[inside][:, inside])
    peaks = np.zeros(n_parts)
    np.maximum.at(peaks, parts, novelty[inside])
    is_near = novelty[inside] > _OF_PEAK * peaks[parts]
    sizes = np.bincount(parts, weights := n_blank[inside] * is_near)
    means = np.bincount(parts, weights * novelty[inside]) / (sizes + 1e-9)
    by_labels = np.clip(np.log(n_labels.sum() / 30), -2, 1.2)
    chances = expit(
        _UNNAMED[0] + _UNNAMED[1] * logit(means.clip(1e-9, 0.99)) + _UNNAMED[2] * by_labels
    )
    usual = sizes * n_labels.sum() / n_blank.sum()
    chances[np.bincount(parts, n_labels[inside] * is_near) > usual / 2] = 0
    is_kept = ((peaks > _LEAST_PEAK) & (sizes >= _FEWEST_ROWS) & (chances > _LEAST_UNNAMED))[parts]
    groups, unnamed = np.full(len(novelty), -1), np.zeros(len(novelty))
    kept, parts = inside[is_kept & is_near], parts[is_kept & is_near]
    groups[kept], unnamed[kept] = parts, chances[parts].clip(max=_MOST_UNNAMED)
    return _by_size(groups), unnamed


def _by_size(groups: Ints) -> Ints:
    places = np.argsort(-np.bincount(groups[groups >= 0]), kind="stable").argsort()
    return np.r_[places, -1][groups]


def _moved(points: Floats, shares: Floats, groups: Ints) -> Flags:
    """Mark the groups that together are a moved copy of several classes. A new class is none."""
    inside = groups >= 0
    sizes, other_sizes = shares[inside].sum(axis=0), shares[~inside].sum(axis=0) + 1e-9
    if np.sort(sizes)[-2] < max(_FEWEST_NODES, 0.05 * sizes.sum()):
        return np.zeros_like(inside)
    means, weights = shares[~inside].T @ points[~inside] / other_sizes[:, None], sizes / sizes.sum()
    moves = shares[inside].T @ points[inside] / (sizes[:, None] + 1e-9) - means
    spread, misfit = (weights @ squared_lengths(one - weights @ one) for one in (means, moves))
    overlap = np.minimum(weights, other_sizes / other_sizes.sum()).sum()
    return inside & (misfit < _MOST_MISFIT * spread) & (overlap > _LEAST_OVERLAP)
