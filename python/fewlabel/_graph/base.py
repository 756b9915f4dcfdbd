"""What the graph classifiers share: priors, ambiguous labels, warnings and new rows."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.exceptions import ConvergenceWarning

from fewlabel import _core
from fewlabel._base.estimators import as_distributions
from fewlabel._base.runtime import thread_count, warn_of_fit
from fewlabel._base.types import Flags, Floats
from fewlabel._graph.distance_graphs import gaussian_weights
from fewlabel._graph.nodes import Nodes
from fewlabel._graph.rules import Propagator, row_totals
from fewlabel._preprocessing.guarded import GuardedClassifier

CLASS_MASS = ("auto", True, False)
_AMBIGUITY_ROUNDS = 3
_FARTHEST = 1e9  # In widths of the training data.


def mass_rule(class_mass: bool | str, priors: Any) -> bool | str:
    """Given priors are followed unless ``class_mass`` is False."""
    return True if class_mass == "auto" and priors is not None else class_mass


def label_nodes(
    propagator: Propagator, nodes: Nodes, priors: Floats, class_mass: bool | str
) -> tuple[Floats, Floats]:
    """Return each node's distribution, and its total score, which is 0 if no label reaches it."""
    seeds = nodes.seeds.copy() if nodes.ambiguous.any() else nodes.seeds
    blank = row_totals(seeds) == 0
    unsure = np.flatnonzero(nodes.ambiguous)
    for _ in range(_AMBIGUITY_ROUNDS if len(unsure) else 1):
        scores = propagator.spread(seeds)
        totals = row_totals(scores)
        shares = np.divide(scores, np.where(totals > 0, totals, 1)[:, None], out=scores)
        if class_mass and class_mass != "auto":
            shares *= _mass_factors(shares, nodes.sizes * blank, priors)
            shares = as_distributions(shares)
        shares[~blank] = seeds[~blank]
        # An ambiguous node takes its neighbours' view of its candidates, and is seeded with that.
        held = nodes.seeds[unsure] > 0
        votes = (propagator.graph[unsure] @ shares) * held
        seeds[unsure] = as_distributions(np.where(votes.any(axis=1)[:, None], votes, priors), held)
    shares[unsure] = seeds[unsure]
    if class_mass == "auto":  # Only now, or ambiguous nodes would feed its errors back.
        shares = as_distributions(shares * _graph_factors(shares, propagator.graph, blank))
        shares[~blank] = seeds[~blank]
    shares[totals == 0] = priors
    return shares, totals


def _mass_factors(shares: Floats, blank_rows: Any, priors: Floats) -> Floats:
    """Scale each class so that its mass on the blank rows is its prior."""
    # One row's worth is added, or a class that reaches next to no blank row would be blown up.
    return priors / (_weighted_sum(blank_rows, shares) + priors)


def _graph_factors(shares: Floats, graph: csr_array, blank: Flags) -> Floats:
    """Scale each class by what its labels' edges say of it, and not by its share of the labels."""
    edges, seeds = graph[np.flatnonzero(~blank)], shares[~blank]
    degrees = edges.sum(axis=1)
    # The labels of a class with few blank rows are joined to other labels.
    contact = _ratio(_weighted_sum(edges @ blank, seeds), _weighted_sum(degrees, seeds))
    contact += np.mean(~blank) ** 2  # Among few blank rows, touching none is mere luck.
    # Scores that are high beside the labels of every class come of strong labels, not of many rows.
    evenly = row_totals(_ratio(seeds, seeds.sum(axis=0)))
    beside = _weighted_sum(_ratio(evenly, degrees), edges @ shares)
    return contact**2 / (beside + 1 / len(shares))  # The small term keeps a faint class faint.


def _weighted_sum(weights: Any, rows: Floats) -> Floats:
    return np.einsum("i,ij->j", weights, rows)  # A product would wake BLAS's threads.


def _ratio(parts: Floats, wholes: Floats) -> Floats:
    return parts / np.where(wholes > 0, wholes, 1)


def _drawn_in(queries: Floats, points: Floats) -> Floats:
    """Move very far rows closer, or all their distances would tie and the first nodes would win."""
    limit = _FARTHEST * (points.max() - points.min())
    offsets = queries - points[0]
    reach = np.abs(offsets).max(axis=1)
    far = reach > limit
    if not far.any():
        return queries
    moved = queries.copy()
    moved[far] = points[0] + offsets[far] / reach[far, None] * limit
    return moved


class GraphClassifier(GuardedClassifier):
    """A subclass propagates; this reports on it, and labels new rows from their neighbours."""

    n_jobs: int | None
    _of_wild_rows = (("unsupported_", True), ("novelty_", 1))
    _convergence_advice = "Raise max_iter."

    def _keep_result(
        self, propagator: Propagator, nodes: Nodes, shares: Floats, totals: Floats
    ) -> Floats:
        self._node_shares = shares
        self.unsupported_: Flags = (totals == 0)[nodes.of_row]
        if self.unsupported_.any():
            warn_of_fit(
                f"No label reaches {self.unsupported_.sum():,} of the {len(nodes.of_row):,} rows "
                "through the graph. They get the class priors and are marked as unsupported. "
                "Label some of them, or join more neighbours.",
                stacklevel=5,
            )
        if propagator.residual > propagator.tol:
            warn_of_fit(
                f"Propagation did not converge in {propagator.steps} steps: the residual is "
                f"{propagator.residual:.2g} and tol is {propagator.tol:g}. "
                + self._convergence_advice,
                ConvergenceWarning,
                stacklevel=5,
            )
        return shares[nodes.of_row]

    def _interpolate(self, points: Floats, queries: Floats, k: int) -> Floats:
        k = min(k, len(points))
        queries = _drawn_in(queries, points)
        neighbors, distances = _core.find_neighbors(points, queries, k, thread_count(self.n_jobs))
        weights = gaussian_weights(distances)
        # A copy of a training row is that row's node. The margin is for rounding in the scaling.
        weights[distances[:, 0] <= 1e-9 * distances[:, -1], 1:] = 0
        return np.einsum("ij,ijk->ik", weights, self._node_shares[neighbors])
