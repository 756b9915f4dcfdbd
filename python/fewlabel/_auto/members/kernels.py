"""Kernel ridge regressions whose kernels come from the landmarks, blank ones too.

The kernel between any rows and the tested ones is ``basis(rows) @ dual``. Over the landmarks it is
centred and has a mean diagonal of 1; then a constant is added, which learns the priors.
"""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Self

import numpy as np
from scipy.sparse import csr_array

from fewlabel._auto.members.base import Member, centred
from fewlabel._auto.members.expansion import (
    Basis,
    Expansion,
    GaussianBasis,
    LinearBasis,
    NeighborBasis,
    placed,
)
from fewlabel._auto.members.ridge import FixedRidge, Ridge, positive_inverse
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.space.landmarks import Space
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._graph.distance_graphs import knn_graph
from fewlabel._preprocessing.matrix import blocks

# Takes the landmarks' coordinates, and gives a factor for each axis.
Metric = Callable[[Floats], Floats]
_MOST_IN_DOUBLE = 500  # Nodes.
_LABELS_TO_TUNE = 600  # So many settle the penalty, and more would take the cube of the time.


class KernelRidge(Member):
    """A subclass gives the kernel. Out-of-fold scores leave out one subject at a time, exactly."""

    def __init__(self, space: Space, view: str, metric: Metric, constant: float = 0.1):
        super().__init__(space)
        self._view, self._points = view, space.rows.coordinates[view]
        self._least_constant = constant
        landmarks = self._points[space.landmarks]
        self._basis, self._design = self._expand(landmarks, metric(landmarks))

    def with_labels(self, data: TrainingSet) -> Self:
        member = super().with_labels(data)
        member._prepare()
        return member

    def _prepare(self) -> None:
        data, space = self.data, self.space
        # Centred rows sum to 0, and so do balanced labels, which would give a left-out one away.
        # Blank rows break that tie, and then the centre is worth keeping as the border.
        groups = data.labels.take(space.landmarks).groups
        n_distinct = len(np.unique(space.nodes if groups is None else groups))
        tested_share = data.n_tested / len(space.landmarks)
        self._constant = self._least_constant + tested_share**4 / n_distinct
        self._dual = self._dual_of(space.places[data.tested])
        self._to_landmarks = self._kernel_with(space.places[data.tested])
        self._kernel = self._to_landmarks[space.places[data.tested]]
        self._last: tuple[Floats, tuple[Floats, Floats]] | None = None
        # Every fit takes the penalty that these labels choose, which spares a decomposition each.
        tuning = np.sort(np.argsort(space.turns[data.tested])[:_LABELS_TO_TUNE])
        subjects = data.tested_groups
        of_tuning = None if subjects is None else subjects[tuning]
        tuned = Ridge(self._kernel[np.ix_(tuning, tuning)], of_tuning)
        held = data.labels.candidates[data.tested[tuning]]
        self._penalty = tuned.solve(centred(held / held.sum(axis=1, keepdims=True))).penalty
        self._fixed = FixedRidge(self._kernel, self._penalty, subjects)
        self._ridge = tuned if len(tuning) == data.n_tested else self._fixed

    @abstractmethod
    def _expand(self, landmarks: Floats, factors: Floats) -> tuple[Basis, Any]:
        """Return the basis, and its values on the landmarks."""

    @abstractmethod
    def _dual_of(self, tested: Ints) -> Floats:
        """Take the tested rows' positions among the landmarks."""

    def _kernel_with(self, tested: Ints) -> Floats:
        """Return the kernel between all landmarks and the tested ones."""
        return self._design @ self._dual

    def out_of_fold(self, rows: Ints, shares: Floats) -> Floats:
        if len(rows) == self.data.n_tested:
            return self._ridge.solve(centred(shares)).left_out
        return self._solve_with_untested(rows, shares)[1]

    def fit(self, rows: Ints, shares: Floats) -> Expansion:
        if len(rows) > self.data.n_tested:
            weights, self._last = self._solve_with_untested(rows, shares)[0], None
        else:
            weights = self._dual @ self._coefficients(rows, centred(shares))
        return Expansion(self._view, self._basis, weights)

    def refitted(self, rows: Ints, shares: Floats, asked: Ints) -> Floats:
        return (self._to_landmarks @ self._coefficients(rows, centred(shares)))[
            self.space.places[asked]
        ]

    def _coefficients(self, rows: Ints, targets: Floats) -> Floats:
        """Fit some of the tested rows, or all."""
        if len(rows) == self.data.n_tested:
            return self._ridge.solve(targets).coefficients
        known = np.searchsorted(self.data.tested, rows)
        system = self._kernel[np.ix_(known, known)] + self._penalty * np.eye(len(known))
        coefficients = np.zeros((len(self._kernel), targets.shape[1]))  # Spares a copy.
        coefficients[known] = np.linalg.solve(system, targets)
        return coefficients

    def _solve_with_untested(self, rows: Ints, shares: Floats) -> tuple[Floats, Floats]:
        """Keep the result, since ``fit`` asks for what ``out_of_fold`` has just taken long over."""
        if self._last is None or not np.array_equal(self._last[0], shares):
            n_tested, threads, targets = self.data.n_tested, self.space.threads, centred(shares)
            points, others = self._points[rows[n_tested:]], targets[n_tested:]
            pieces = blocks(len(points), len(self._dual))
            more = ((self._basis(points[block], threads), others[block]) for block in pieces)
            parts = self._dual, targets[:n_tested], more, len(points)
            self._last = shares, self._fixed.solve_with_more(*parts)
        return self._last[1]

    def training_scores(self, predictor: Any, asked: Ints) -> Floats:
        scores = (self._design @ predictor.weights)[self.space.places[asked]]
        if (others := self.space.places[asked] < 0).any():
            scores[others] = super().training_scores(predictor, asked[others])
        return scores


class LinearKernel(KernelRidge):
    def _expand(self, landmarks: Floats, factors: Floats) -> tuple[Basis, Floats]:
        basis = LinearBasis(factors)
        return basis, basis(landmarks, 1)

    def _dual_of(self, tested: Ints) -> Floats:
        centre = self._design[:, :-1].mean(axis=0)
        points = self._design[:, :-1] - centre
        dual = points[tested].T / (squared_lengths(points).mean() + 1e-300)
        return np.vstack([dual, self._constant - centre @ dual])


class GaussianKernel(KernelRidge):
    is_local = True

    def _expand(self, landmarks: Floats, factors: Floats) -> tuple[Basis, Floats]:
        basis = GaussianBasis(factors, landmarks * factors)
        design = basis(landmarks, 1)
        self._means = design[:, :-1].mean(axis=0)
        self._spread = max(1 - self._means.mean(), 1e-9)
        return basis, design

    def _dual_of(self, tested: Ints) -> Floats:
        means = self._means
        offset = self._constant + (means.mean() - means[tested]) / self._spread
        dual = np.full((len(means) + 1, len(tested)), -1 / len(means) / self._spread)
        dual[tested, np.arange(len(tested))] += 1 / self._spread
        dual[-1] = offset
        return dual

    def _kernel_with(self, tested: Ints) -> Floats:
        """The dual only picks and centres columns, which needs no product."""
        return (self._design[tested, :-1] - self._means).T / self._spread + self._dual[-1]


class Diffusion(KernelRidge):
    """Rows are alike if what spreads from them through the neighbour graph overlaps."""

    is_local = True

    def __init__(self, space: Space, n_neighbors: int, leak: float, by_angle: bool, **rest: Any):
        self._n_neighbors, self._leak, self._by_angle = n_neighbors, leak, by_angle
        super().__init__(space, **rest)

    def _expand(self, landmarks: Floats, factors: Floats) -> tuple[Basis, csr_array]:
        nodes, form = self.space.nodes, (factors, len(landmarks) if self._by_angle else None)
        points = placed(landmarks[np.unique(nodes, return_index=True)[1]], *form)
        graph = knn_graph(points, min(self._n_neighbors, len(points) - 1), self.space.threads)
        scale = 1 / np.sqrt(graph.sum(axis=0))
        # The leak keeps the system so well conditioned that a large one can do with float32.
        dtype: Any = np.float32 if len(points) > _MOST_IN_DOUBLE else np.float64
        system = (graph * -scale * scale[:, None]).astype(dtype).toarray()
        system -= dtype(1e-15)  # Or what reaches far nodes could be subnormal, and so slow.
        np.fill_diagonal(system, 1 + self._leak)
        reached = positive_inverse(system)
        reached /= np.sqrt(squared_lengths(reached))[:, None]
        shares = (np.bincount(nodes) / len(nodes)).astype(dtype)
        reached -= shares @ reached
        self._reached, self._spread = reached, shares @ squared_lengths(reached)
        basis = NeighborBasis(*form, points, self._n_neighbors)
        return basis, csr_array((np.ones(len(nodes)), nodes, np.arange(len(nodes) + 1)))

    def _dual_of(self, tested: Ints) -> Floats:
        overlaps = self._reached @ self._reached[self.space.nodes[tested]].T
        return overlaps.astype(float) / self._spread + self._constant
