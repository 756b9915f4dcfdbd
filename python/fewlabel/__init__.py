"""Labels and features for tables with many columns and few or ambiguous labels."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

# Loaded now, since threadpoolctl limits only the OpenMP runtimes that it finds loaded.
from fewlabel import _core as _core

if TYPE_CHECKING:
    from fewlabel import baselines as baselines
    from fewlabel import evaluation as evaluation
    from fewlabel import plot as plot
    from fewlabel._auto.classifier import AutoClassifier as AutoClassifier
    from fewlabel._auto.selector import StableSelector as StableSelector
    from fewlabel._disambiguation import disambiguate as disambiguate
    from fewlabel._files.table import read_table as read_table
    from fewlabel._graph.metric_propagation import MetricPropagation as MetricPropagation
    from fewlabel._graph.propagation import GraphPropagation as GraphPropagation
    from fewlabel._knn import PartialLabelKNN as PartialLabelKNN
    from fewlabel._labels import as_labels as as_labels
    from fewlabel._multiview import MultiViewReductEnsemble as MultiViewReductEnsemble
    from fewlabel._pearson import PearsonSelector as PearsonSelector
    from fewlabel._reduct import NeighborhoodReduct as NeighborhoodReduct
    from fewlabel._reduct import neighborhood_measure as neighborhood_measure
    from fewlabel._saving.api import load as load
    from fewlabel._saving.api import save as save
    from fewlabel._subspace.ensemble import SafeSubspaceEnsemble as SafeSubspaceEnsemble

del TYPE_CHECKING

# Names load on first use: importing scikit-learn takes a second, and `--help` should not wait.
_HOMES = {
    "AutoClassifier": "_auto.classifier",
    "GraphPropagation": "_graph.propagation",
    "MetricPropagation": "_graph.metric_propagation",
    "MultiViewReductEnsemble": "_multiview",
    "NeighborhoodReduct": "_reduct",
    "PartialLabelKNN": "_knn",
    "PearsonSelector": "_pearson",
    "SafeSubspaceEnsemble": "_subspace.ensemble",
    "StableSelector": "_auto.selector",
    "as_labels": "_labels",
    "disambiguate": "_disambiguation",
    "load": "_saving.api",
    "neighborhood_measure": "_reduct",
    "read_table": "_files.table",
    "save": "_saving.api",
}
_SUBMODULES = ["baselines", "evaluation", "plot"]

__all__ = [*_HOMES]


def __getattr__(name: str) -> object:
    if name in _HOMES:
        return getattr(_import_module(f"fewlabel.{_HOMES[name]}"), name)
    if name in _SUBMODULES:
        return _import_module(f"fewlabel.{name}")
    if name == "__version__":
        return _import_module("importlib.metadata").version("fewlabel")
    raise AttributeError(f"module 'fewlabel' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, *_SUBMODULES, "__version__"]
