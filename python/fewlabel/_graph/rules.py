"""The propagation rules, each as a call of the core's one solver."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import softmax

from fewlabel import _core
from fewlabel._base.types import Flags, Floats, Ints

METHODS = ("harmonic", "consistency", "novel", "poisson")
_MAX_RESCALINGS = 40


def row_totals(values: Floats) -> Floats:
    """Quicker than ``sum``. A product would wake BLAS's threads, which then slow the solver's."""
    return np.einsum("ij->i", values)


@dataclass
class Propagator:
    """Spreads seeds over one symmetric graph, and remembers how the solver fared."""

    graph: csr_array
    method: str
    alpha: float
    tol: float
    max_iter: int
    threads: int
    steps: int = 0
    residual: float = 0.0

    @cached_property
    def _edges(self) -> tuple[Floats, NDArray[np.int32], Ints]:
        return self.graph.data, self.graph.indices.astype(np.int32, copy=False), self.graph.indptr

    @cached_property
    def components(self) -> Ints:
        return _core.components(*self._edges)

    @cached_property
    def degrees(self) -> Floats:
        return self.graph.sum(axis=1)

    def spread(self, seeds: Floats) -> Floats:
        """Return non-negative scores, which are all zero on a node that no seed reaches."""
        seeded = row_totals(seeds) > 0
        reached = np.isin(self.components, self.components[seeded])
        leak = (1 - self.alpha) / self.alpha
        nothing = np.zeros(seeds.shape)
        if self.method == "poisson":
            return self._poisson(seeds, seeded, reached)
        if self.method == "consistency":
            # With F = sqrt(D) U, the system (I - alpha S) F = Y becomes a grounded Laplacian's.
            roots = np.sqrt(self.degrees)[:, None]
            free = reached & (self.degrees > 0)
            scores = self._solve_fading(free, roots * seeds / self.alpha, nothing, leak)
            return np.where(roots > 0, roots * scores, seeds)
        return self._solve_fading(
            reached & ~seeded, nothing, seeds, leak * (self.method == "novel")
        )

    def _solve(self, free: Flags, sources: Floats, fixed: Floats, leak: float) -> Floats:
        values, steps, residual = _core.propagate(
            *self._edges, free, sources, fixed, leak, self.tol, self.max_iter, self.threads
        )
        self.steps, self.residual = max(self.steps, steps), max(self.residual, residual)
        return values

    def _solve_fading(self, free: Flags, sources: Floats, values: Floats, leak: float) -> Floats:
        """Solve again for the nodes whose scores are so small that they may be rounding noise."""
        for _ in range(_MAX_RESCALINGS):
            values = self._solve(free, sources, values, leak)
            totals = row_totals(np.maximum(values, 0, out=values))
            largest = totals.max(where=free, initial=0)
            free = free & (totals < np.sqrt(self.tol) * largest)
            if not free.any():
                break
        values[free] = 0
        return values

    def _poisson(self, seeds: Floats, seeded: Flags, reached: Flags) -> Floats:
        members = csr_array((np.ones(len(seeds)), (self.components, np.arange(len(seeds)))))

        def component_means(values: Floats, weights: Floats) -> Floats:
            totals = np.maximum(members @ weights, 1e-300)[:, None]
            return (members @ (values * weights[:, None]) / totals)[self.components]

        mean_seed = component_means(seeds, seeded.astype(float))
        # Solutions differ by a constant on each component, so one node of each is held at zero.
        by_degree = np.argsort(-self.degrees, kind="stable")
        free = reached.copy()
        free[by_degree[np.unique(self.components[by_degree], return_index=True)[1]]] = False
        sources = np.where(seeded[:, None], seeds - mean_seed, 0)
        potentials = self._solve(free, sources, np.zeros(seeds.shape), 0)
        potentials -= component_means(potentials, self.degrees)
        size = np.sqrt(component_means(potentials**2, self.degrees).mean(axis=1, keepdims=True))
        logits = np.where(mean_seed > 0, potentials / np.where(size > 0, size, 1), -1e300)
        return softmax(logits, axis=1) * reached[:, None]
