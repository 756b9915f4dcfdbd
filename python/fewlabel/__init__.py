"""Labels and features for tables with many columns and few or ambiguous labels."""

from importlib import import_module as _import_module
from typing import TYPE_CHECKING

# Loaded now, since threadpoolctl limits only the OpenMP runtimes that it finds loaded.
from fewlabel import _core as _core

if TYPE_CHECKING:
    from fewlabel import baselines as baselines
    from fewlabel import evaluation as evaluation
    from fewlabel import plot as plot
    from fewlabel._auto.annotate import annotate as annotate
    from fewlabel._auto.classifier import AutoClassifier as AutoClassifier
    from fewlabel._auto.loop import LabellingLoop as LabellingLoop
    from fewlabel._auto.panel import Panel as Panel
    from fewlabel._auto.selector import StableSelector as StableSelector
    from fewlabel._base.labels import as_labels as as_labels
    from fewlabel._graph.metric_propagation import MetricPropagation as MetricPropagation
    from fewlabel._graph.propagation import GraphPropagation as GraphPropagation
    from fewlabel._io.models.api import load as load
    from fewlabel._io.models.api import save as save
    from fewlabel._io.table.api import read_table as read_table
    from fewlabel._review.api import review as review
    from fewlabel._roughset.disambiguation import disambiguate as disambiguate
    from fewlabel._roughset.knn import PartialLabelKNN as PartialLabelKNN
    from fewlabel._roughset.multiview import MultiViewReductEnsemble as MultiViewReductEnsemble
    from fewlabel._roughset.reduct import NeighborhoodReduct as NeighborhoodReduct
    from fewlabel._roughset.reduct import neighborhood_measure as neighborhood_measure
    from fewlabel._subspace.ensemble import SafeSubspaceEnsemble as SafeSubspaceEnsemble
    from fewlabel._subspace.pearson import PearsonSelector as PearsonSelector

del TYPE_CHECKING

# Pickle imports this package before any module in it, so old module names are served from here.
_import_module("fewlabel._io.models.pickles")

# Names load on first use: importing scikit-learn takes a second, and `--help` should not wait.
_HOMES = {
    "AutoClassifier": "_auto.classifier",
    "GraphPropagation": "_graph.propagation",
    "LabellingLoop": "_auto.loop",
    "MetricPropagation": "_graph.metric_propagation",
    "MultiViewReductEnsemble": "_roughset.multiview",
    "NeighborhoodReduct": "_roughset.reduct",
    "Panel": "_auto.panel",
    "PartialLabelKNN": "_roughset.knn",
    "PearsonSelector": "_subspace.pearson",
    "SafeSubspaceEnsemble": "_subspace.ensemble",
    "StableSelector": "_auto.selector",
    "annotate": "_auto.annotate",
    "as_labels": "_base.labels",
    "disambiguate": "_roughset.disambiguation",
    "load": "_io.models.api",
    "neighborhood_measure": "_roughset.reduct",
    "read_table": "_io.table.api",
    "review": "_review.api",
    "save": "_io.models.api",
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
