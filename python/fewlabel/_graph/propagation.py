"""Label propagation with a choice of rule and graph."""

import warnings
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from fewlabel import _core
from fewlabel._base.labels import Labels
from fewlabel._base.priors import class_priors
from fewlabel._base.runtime import progress_bar, thread_count
from fewlabel._base.types import Floats
from fewlabel._base.validation import check_choice, check_count, check_flag, check_number
from fewlabel._graph.base import CLASS_MASS, GraphClassifier, label_nodes, mass_rule
from fewlabel._graph.coding_graphs import linear_graph, low_rank_graph, sparse_graph
from fewlabel._graph.distance_graphs import (
    approximate_graph,
    epsilon_graph,
    heat_graph,
    without_loops,
)
from fewlabel._graph.nodes import Nodes
from fewlabel._graph.rules import METHODS, Propagator
from fewlabel._preprocessing.scaling import unchanged, unit_variance

_GRAPHS = ("knn", "epsilon", "heat", "linear", "sparse", "low_rank", "precomputed")
_MOST_CACHED = 40_000  # Nodes.


@dataclass(eq=False, repr=False)
class GraphPropagation(GraphClassifier):
    """Spread labels along the edges of a graph of similar rows.

    Equal rows share a node. A new row takes the weighted mean of its nearest nodes.

    Parameters
    ----------
    method : {"harmonic", "consistency", "novel", "poisson"}, default="harmonic"
        ``"harmonic"`` (GFHF) makes each blank row the mean of its neighbours. ``"consistency"``
        (LGC) lets labels fade with distance, and ``"novel"`` (SLP) also scores "none of these".
        ``"poisson"`` is best with one label a class, but poor on imbalanced classes.
    graph : {"knn", "epsilon", "heat", "linear", "sparse", "low_rank", "precomputed"}, default="knn"
        ``"heat"`` takes up to 5,000 distinct rows, ``"sparse"`` and ``"low_rank"`` up to 3,000, and
        ``"epsilon"`` up to 25 million pairs. With ``"precomputed"``, X is a square matrix of
        similarities, dense or sparse; it is symmetrised and its diagonal is ignored. ``predict``
        then takes the new rows' similarities to the training rows.
    n_neighbors : int, default=10
        The neighbours of a row. It also sets the default ``width``.
    class_mass : "auto" or bool, default="auto"
        How each class's scores are rescaled. ``"auto"`` follows ``priors`` if they are given, and
        otherwise judges by the labelled rows' edges, so the blank rows may be another mix of
        classes. True makes the scores' sums over the blank rows follow ``priors``, or else the
        labels' shares. False leaves the scores alone.
    priors : dict or array-like of shape (n_classes,), optional
        The classes' expected shares of the blank rows. Without them, rows that no label reaches
        get the labels' shares, smoothed.
    alpha : float, default=0.99
        How much of a label survives each edge, for ``"consistency"`` and ``"novel"``.
    width : float, optional
        The radius of ``"epsilon"``, or the w in ``exp(-4 d**2 / w**2)`` of ``"heat"``, on the
        scaled columns. The default comes from the distances to the ``n_neighbors``-th neighbour.
    penalty : float, optional
        The weight of the lasso in ``"sparse"`` (0.05), or of the noise in ``"low_rank"`` (0.1).
    scale : bool, default=True
        Standardise each column first. Turn it off if all columns share a unit, as pixels do.
    recall : float, default=1.0
        The share of each row's true neighbours that ``"knn"`` should find. From 20,000 rows on,
        0.9 is several times as quick as an exact search. Smaller tables are searched exactly.
    tol : float, default=1e-6
        The solver stops once its estimate of the largest error is this share of the largest score.
    max_iter : int, default=1000
        The most steps of one solve. Reaching it gives a warning.
    n_jobs : int, optional
        The most threads to use. The default is all that are allowed.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The training rows' scores, scaled to sum to 1. They are not calibrated probabilities.
    unsupported_ : ndarray of shape (n_rows,)
        The rows that no label reaches. They get the priors, and a warning counts them.
    novelty_ : ndarray of shape (n_rows,)
        With ``method="novel"`` only: each row's score for "none of these classes", from 0 to 1.
    recall_ : float
        With ``graph="knn"`` only: the share that it did find, in a sample of about 1,500 rows.
    n_iter_ : int
        The most steps that a solve took.

    Examples
    --------
    >>> from sklearn.datasets import make_moons
    >>> from fewlabel import GraphPropagation
    >>> X, y = make_moons(300, noise=0.05, random_state=0)
    >>> given = [*y[:4], *[None] * 296]
    >>> bool((GraphPropagation().fit(X, given).transduction_ == y).all())
    True
    """

    method: str = "harmonic"
    graph: str = "knn"
    n_neighbors: int = 10
    _: KW_ONLY
    class_mass: bool | str = "auto"
    priors: Any = None
    alpha: float = 0.99
    width: float | None = None
    penalty: float | None = None
    scale: bool = True
    recall: float = 1.0
    tol: float = 1e-6
    max_iter: int = 1000
    n_jobs: int | None = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_choice("method", self.method, METHODS)
        check_choice("graph", self.graph, _GRAPHS)
        check_count("n_neighbors", self.n_neighbors)
        check_choice("class_mass", self.class_mass, CLASS_MASS)
        check_number("alpha", self.alpha, above=0, below=1)
        for name in ("width", "penalty"):
            if getattr(self, name) is not None:
                check_number(name, getattr(self, name), above=0)
        check_flag("scale", self.scale)
        check_number("recall", self.recall, above=0, most=1)
        if self.recall < 1 and self.graph != "knn":
            raise ValueError(f"recall below 1 needs graph='knn'; got graph={self.graph!r}.")
        check_number("tol", self.tol, above=0, below=1)
        check_count("max_iter", self.max_iter)

    def _check_table(self, X: Any, reset: bool) -> Any:
        if self.graph != "precomputed":
            return super()._check_table(X, reset)
        options = {"accept_sparse": "csr", "dtype": np.float64, "ensure_all_finite": False}
        weights = csr_array(validate_data(self, X, reset=reset, **options))
        if not np.isfinite(weights.data).all():
            raise ValueError("The precomputed graph holds NaN or infinity. Use 0 for no edge.")
        if (weights.data < 0).any():
            raise ValueError(
                "Negative values in data: a precomputed graph holds similarities of 0 or more."
            )
        if reset and weights.shape[0] != weights.shape[1]:
            raise ValueError(
                f"The precomputed graph must be square, but its shape is {weights.shape}. "
                "For a table of features, use graph='knn'."
            )
        return weights

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        threads = thread_count(self.n_jobs)
        self._priors = class_priors(self.priors, labels)
        for name in ("novelty_", "recall_", "_scaling", "_points"):
            self.__dict__.pop(name, None)  # An earlier fit may have used another method or graph.
        with progress_bar(self.verbose, "Propagating labels", 2) as bar:
            if self.graph == "precomputed":
                nodes = Nodes.from_first_copies(np.arange(X.shape[0]), labels)
                graph = without_loops(X)
            else:
                self._scaling = unit_variance(X, threads) if self.scale else unchanged(X)
                scaled = self._scaling(X)
                nodes = Nodes.merging_copies(scaled, labels, threads)
                self._points = scaled[nodes.first_rows] if len(nodes.seeds) < len(X) else scaled
                del scaled
                if len(self._points) > _MOST_CACHED:  # Neighbours then lie close in memory too.
                    order = _core.spatial_order(self._points, threads)
                    nodes, self._points = nodes.in_order(order), self._points[order]
                graph = self._build_graph(self._points, threads)
            bar.update()
            propagator = Propagator(
                graph, self.method, self.alpha, self.tol, self.max_iter, threads
            )
            rule = mass_rule(self.class_mass, self.priors)
            shares, totals = label_nodes(propagator, nodes, self._priors, rule)
            bar.update()
        self.n_iter_ = max(1, propagator.steps)
        if self.method == "novel":
            self.novelty_ = np.clip(1 - totals, 0, 1)[nodes.of_row]
        return self._keep_result(propagator, nodes, shares, totals)

    def _build_graph(self, X: Floats, threads: int) -> csr_array:
        if len(X) == 1:
            return csr_array((1, 1))
        k = min(self.n_neighbors, len(X) - 1)
        match self.graph:
            case "epsilon":
                return epsilon_graph(X, k, self.width, threads)
            case "heat":
                return heat_graph(X, k, self.width, threads)
            case "linear":
                return linear_graph(X, k, threads)
            case "sparse":
                return sparse_graph(X, self.penalty, threads)
            case "low_rank":
                return low_rank_graph(X, k, self.penalty, threads)
        graph, self.recall_ = approximate_graph(X, k, self.recall, threads)
        return graph

    def _score_rows(self, X: Floats) -> Floats:
        if self.graph != "precomputed":
            return self._interpolate(self._points, self._scaling(X), self.n_neighbors)
        scores = X @ self._node_shares
        if (alone := ~scores.any(axis=1)).any():
            warnings.warn(
                f"{alone.sum():,} new rows have no edge to a training row, and get the priors.",
                stacklevel=3,
            )
        scores[alone] = self._priors
        return scores

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        is_graph = self.graph == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.sparse = tags.input_tags.positive_only = is_graph
        return tags
