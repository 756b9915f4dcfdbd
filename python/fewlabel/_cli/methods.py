"""For each ``--method``: its classifier, and the features that the fitted classifier relies on."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import zip_longest
from typing import Any

import numpy as np

from fewlabel._base import CandidateClassifier
from fewlabel._graph.metric_propagation import MetricPropagation
from fewlabel._graph.propagation import GraphPropagation
from fewlabel._multiview import MultiViewReductEnsemble
from fewlabel._scaling import unit_variance
from fewlabel._subspace.ensemble import SafeSubspaceEnsemble
from fewlabel._types import Floats

_MOST_FEATURES = 50


@dataclass(frozen=True)
class Method:
    classifier: Callable[..., CandidateClassifier]
    feature_column: str
    features: Callable[[Any, Floats], list[tuple[int, float]]]  # Columns and values, best first.


def _reduct_frequencies(model: MultiViewReductEnsemble, _: Floats) -> list[tuple[int, float]]:
    # Counted step by step, so that among equals a feature chosen earlier comes first.
    steps = zip_longest(*model.reducts_)
    counts = Counter(int(column) for step in steps for column in step if column is not None)
    return [(column, count / len(model.reducts_)) for column, count in counts.most_common()]


def _largest(values: Floats) -> list[tuple[int, float]]:
    columns = np.argsort(-values, kind="stable")[:_MOST_FEATURES]
    return [(int(column), values[column]) for column in columns if values[column] > 0]


def _explained_variance(model: CandidateClassifier, X: Floats) -> list[tuple[int, float]]:
    """Rank features by how far the fitted classes differ in them, since a graph uses all alike."""
    members = model.transduction_ == np.unique(model.transduction_)[:, None]
    sums = members @ unit_variance(X)(X)
    return _largest((sums**2 / members.sum(axis=1, keepdims=True)).sum(axis=0) / len(X))


def _priorities(model: SafeSubspaceEnsemble, X: Floats) -> list[tuple[int, float]]:
    """Rank features by their mean place in the reduced subspaces that hold them: 1 is first."""
    places, counts = np.zeros((2, X.shape[1]))
    for columns in model.subspaces_:
        places[columns] += np.linspace(1, 0, len(columns), endpoint=False)
        counts[columns] += 1
    return _largest(places / np.maximum(counts, 1))


METHODS = {
    "subspace": Method(partial(SafeSubspaceEnsemble, random_state=0), "priority", _priorities),
    "graph": Method(GraphPropagation, "explained_variance", _explained_variance),
    "metric": Method(
        MetricPropagation, "weight", lambda model, _: _largest(model.feature_importances_)
    ),
    "multiview": Method(MultiViewReductEnsemble, "frequency", _reduct_frequencies),
}
