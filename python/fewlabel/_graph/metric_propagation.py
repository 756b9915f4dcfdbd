"""Propagation and metric learning in turn (ML-SSL)."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import entr, softmax
from sklearn.base import OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from fewlabel import _core
from fewlabel._base.distances import squared_distances
from fewlabel._base.estimators import as_distributions
from fewlabel._base.labels import Labels
from fewlabel._base.priors import class_priors
from fewlabel._base.runtime import progress_bar, thread_count
from fewlabel._base.types import Floats
from fewlabel._base.validation import check_choice, check_count, check_flag, check_number
from fewlabel._graph.base import CLASS_MASS, GraphClassifier, label_nodes, mass_rule
from fewlabel._graph.distance_graphs import knn_graph, symmetric_graph, without_loops
from fewlabel._graph.metric import blended, euclidean, learn_factor
from fewlabel._graph.nodes import Nodes
from fewlabel._graph.rules import Propagator
from fewlabel._preprocessing.scaling import unit_variance

_WIDE = 2  # Columns for each row.
_MAX_DENSE_SOFTMAX = 1500
_SOFTMAX_NEIGHBORS = 50


@dataclass(eq=False, repr=False)
class MetricPropagation(OneToOneFeatureMixin, TransformerMixin, GraphClassifier):
    """Harmonic propagation on a metric that is learned from the labels, in rounds.

    After Lü, Miao and Hu, "Semi-supervised learning algorithm of graph based on label metric
    learning". Each round propagates the given labels, adds the surest rows to those that the metric
    is learned from, and learns it again. Columns are standardised first. The literal reading of
    the paper is ``graph="softmax", blend=1, ridge=1e-6`` with ``per_class``, ``accumulate``,
    ``average`` and ``class_mass`` all False.

    Parameters
    ----------
    n_picks : int, default=5
        How many rows of least entropy join the labelled rows in each round.
    graph : {"knn", "softmax"}, default="knn"
        ``"softmax"`` is the row softmax of minus the squared distances. Past 1,500 distinct rows
        it covers each row's 50 nearest only.
    n_neighbors : int, optional
        The neighbours of a row in ``"knn"``, and of a new row. The default is twice the square
        root of the rows a class, within 5 to 60.
    blend : float, default=0.7
        The learned metric's share; the rest is Euclidean.
    ridge : float, default=1.0
        What is added to the same-class scatter, as a multiple of its mean eigenvalue.
    per_class : bool, default=True
        Add up a metric for each class against the rest. A single metric often has rank one.
    accumulate : bool, default=True
        Keep the picks of earlier rounds.
    average : bool, default=True
        Average the scores of all rounds, since late rounds drift away from the given labels.
    class_mass : "auto" or bool, default="auto"
        How each class's scores are rescaled. ``"auto"`` follows ``priors`` if they are given, and
        otherwise judges by the labelled rows' edges, so the blank rows may be another mix of
        classes. True makes the scores' sums over the blank rows follow ``priors``, or else the
        labels' shares. False leaves the scores alone.
    priors : dict or array-like of shape (n_classes,), optional
        The classes' expected shares of the blank rows. Without them, rows that no label reaches
        get the labels' shares, smoothed.
    max_iter : int, default=20
        The most rounds.
    tol : float, default=0.01
        Stop once a round changes the metric by less than this share of its Frobenius norm.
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
    feature_importances_ : ndarray of shape (n_features,)
        Each standardised feature's share of the learned part of the metric's diagonal.
    n_iter_ : int
        The rounds that were run.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel import MetricPropagation
    >>> X, y = load_wine(return_X_y=True)
    >>> given = [label if row % 15 == 0 else None for row, label in enumerate(y)]
    >>> model = MetricPropagation().fit(X, given)
    >>> bool((model.transduction_ == y).mean() > 0.9), model.transform(X).shape
    (True, (178, 13))
    """

    # Here max_iter counts rounds, and does not reach the solver.
    _convergence_advice = "Raise n_neighbors or lower blend, with graph='knn'."

    n_picks: int = 5
    _: KW_ONLY
    graph: str = "knn"
    n_neighbors: int | None = None
    blend: float = 0.7
    ridge: float = 1.0
    per_class: bool = True
    accumulate: bool = True
    average: bool = True
    class_mass: bool | str = "auto"
    priors: Any = None
    max_iter: int = 20
    tol: float = 0.01
    n_jobs: int | None = None
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_count("n_picks", self.n_picks, least=0)
        check_choice("graph", self.graph, ("knn", "softmax"))
        if self.n_neighbors is not None:
            check_count("n_neighbors", self.n_neighbors)
        check_number("blend", self.blend, above=0, most=1)
        check_number("ridge", self.ridge, above=0)
        for name in ("per_class", "accumulate", "average"):
            check_flag(name, getattr(self, name))
        check_choice("class_mass", self.class_mass, CLASS_MASS)
        check_count("max_iter", self.max_iter)
        check_number("tol", self.tol, least=0)

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        threads = thread_count(self.n_jobs)
        priors = class_priors(self.priors, labels)
        rule = mass_rule(self.class_mass, self.priors)
        self._scaling = unit_variance(X)
        scaled = self._scaling(X)
        nodes = Nodes.merging_copies(scaled, labels, threads)
        rows = points = scaled[nodes.first_rows]
        axes = None
        if rows.shape[1] > _WIDE * len(rows):  # All that is learned lies in the span of the rows.
            axes, coordinates = np.linalg.qr(rows.T)
            points = coordinates.T
        self._k = self.n_neighbors or int(np.clip(2 * np.sqrt(len(points) / len(priors)), 5, 60))

        def propagate() -> tuple[Propagator, Floats, Floats]:
            graph = self._build_graph(self._metric(points), threads)
            propagator = Propagator(graph, "harmonic", 1, 1e-6, 1000, threads)
            return propagator, *label_nodes(propagator, nodes, priors, rule)

        self._metric = euclidean(points.shape[1])
        worst, shares, totals = propagate()
        given = nodes.seeds.sum(axis=1) > 0
        teaching = given.copy()
        summed, support = shares * (totals > 0)[:, None], (totals > 0).astype(np.float64)
        with progress_bar(self.verbose, "Learning the metric", self.max_iter) as bar:
            for self.n_iter_ in range(1, self.max_iter + 1):  # noqa: B020
                teaching = teaching if self.accumulate else given.copy()
                waiting = np.flatnonzero(~teaching & (totals > 0))
                entropy = entr(shares[waiting]).sum(axis=1)
                teaching[waiting[np.argsort(entropy, kind="stable")[: self.n_picks]]] = True
                codes = shares[teaching].argmax(axis=1)
                factor = learn_factor(points[teaching], codes, self.ridge, self.per_class)
                old, self._metric = self._metric, blended(factor, points, self.blend)
                propagator, shares, totals = propagate()
                worst = max(worst, propagator, key=lambda solved: solved.residual)
                summed += shares * (totals > 0)[:, None]
                support += totals > 0
                bar.update()
                if self._metric.change_from(old, X.shape[1]) < self.tol:
                    break
        if self.average:
            shares, totals = np.where(support[:, None] > 0, summed, shares), support
            shares = as_distributions(shares)
        if axes is not None:
            self._metric = replace(self._metric, directions=axes @ self._metric.directions)
        self._points = self._metric(rows)
        diagonal = self._metric.directions**2 @ self._metric.gains
        self.feature_importances_ = diagonal / (diagonal.sum() or 1)
        return self._keep_result(worst, nodes, shares, totals)

    def _build_graph(self, X: Floats, threads: int) -> csr_array:
        if len(X) == 1:
            return csr_array((1, 1))
        if self.graph == "knn":
            return knn_graph(X, min(self._k, len(X) - 1), threads)
        if len(X) > _MAX_DENSE_SOFTMAX:
            neighbors, distances = _core.find_neighbors(X, None, _SOFTMAX_NEIGHBORS, threads)
            return without_loops(
                symmetric_graph(neighbors, softmax(-(distances**2), axis=1), threads)
            )
        logits = -squared_distances(X)
        np.fill_diagonal(logits, -np.inf)
        return without_loops(softmax(logits, axis=1))

    def transform(self, X: Any) -> Floats:
        """Map rows so that their Euclidean distances are those of the learned metric."""
        check_is_fitted(self, "classes_")
        return self._metric(self._scaling(self._check_table(X, reset=False)))

    def _score_rows(self, X: Floats) -> Floats:
        return self._interpolate(self._points, self._metric(self._scaling(X)), self._k)
