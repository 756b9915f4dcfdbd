"""The classifiers that go by a short name, with fixed seeds."""

from collections.abc import Callable
from functools import partial

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._graph.metric_propagation import MetricPropagation
from fewlabel._graph.propagation import GraphPropagation
from fewlabel._roughset.multiview import MultiViewReductEnsemble
from fewlabel._subspace.ensemble import SafeSubspaceEnsemble

CLASSIFIERS: dict[str, Callable[..., CandidateClassifier]] = {
    "auto": AutoClassifier,
    "multiview": MultiViewReductEnsemble,
    "graph": GraphPropagation,
    "metric": MetricPropagation,
    "subspace": partial(SafeSubspaceEnsemble, random_state=0),
}
