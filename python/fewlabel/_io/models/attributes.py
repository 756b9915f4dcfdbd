"""What each of our estimators holds once fitted. An attribute that may be None may be absent."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fewlabel._auto.findings.base import Finding
from fewlabel._auto.model import Stages, TrainingRows
from fewlabel._auto.panels.columns import PanelColumns
from fewlabel._auto.panels.formula import Formula
from fewlabel._auto.panels.verdict import PanelAssessment
from fewlabel._auto.trust.assessment import Assessment
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._graph.metric import Metric
from fewlabel._preprocessing.scaling import Scaling
from fewlabel._roughset.knn import PartialLabelKNN
from fewlabel._roughset.mixture import Mixture
from fewlabel._roughset.ranks import NormalisedRanks
from fewlabel._subspace.ensemble import _Member

_Types = dict[str, Any]
_TABLE: _Types = {"n_features_in_": int | None, "feature_names_in_": NDArray[np.object_] | None}
_SELECTOR = _TABLE | {"_chosen": Ints}
_REDUCT = _SELECTOR | {"reduct_": Ints, "losses_": Floats, "target_loss_": float}
_LABELS: _Types = {"classes_": NDArray[Any], "transduction_": NDArray[Any]}
_CLASSIFIER = _TABLE | _LABELS | {"label_distributions_": Floats}
_SCALED = _CLASSIFIER | {"_scaling": Scaling}
_GRAPH = _CLASSIFIER | {"unsupported_": Flags, "n_iter_": int, "_node_shares": Floats}
_ENSEMBLE = _SCALED | {"_n_classes": int, "estimators_": list[Any]}

ATTRIBUTES: dict[str, _Types] = {
    "AutoClassifier": {
        **_CLASSIFIER,
        "assessment_": Assessment,
        "class_shares_": Floats,
        "findings_": list[Finding],
        "unsupported_": Flags,
        "label_doubt_": Floats,
        "novelty_": Floats,
        "new_groups_": Ints,
        "_stages": Stages,  # default.py has the form in which these two are stored.
        "_training": TrainingRows,
        "_index": None,
    },
    "GraphPropagation": {
        **_GRAPH,
        "novelty_": Floats | None,
        "recall_": float | None,
        "_priors": Floats,
        "_scaling": Scaling | None,
        "_points": Floats | None,
    },
    "MetricPropagation": {
        **_GRAPH,
        "feature_importances_": Floats,
        "_scaling": Scaling,
        "_metric": Metric,
        "_points": Floats,
        "_k": int,
    },
    "MultiViewReductEnsemble": {
        **_CLASSIFIER,
        "reducts_": list[Ints],
        "_voters": list[PartialLabelKNN | Mixture],
        "_ranks": NormalisedRanks | None,
    },
    "NeighborhoodReduct": _REDUCT,
    "Panel": {
        **_TABLE,
        "classes_": NDArray[Any],
        "markers_": pd.DataFrame,
        "selected_": Ints,
        "assessment_": PanelAssessment,
        "methods_": str,
        "preprocessing_": str,
        "_formula": Formula,
        "_columns": PanelColumns,
    },
    "PartialLabelKNN": _SCALED | {"_points": Floats, "_candidates": Flags},
    "PearsonSelector": _SELECTOR | {"selected_": Ints, "scores_": Floats},
    "SafeSubspaceEnsemble": {
        **_CLASSIFIER,
        "subspaces_": list[Ints],
        "_scaling": Scaling | NormalisedRanks,
        "_members": list[_Member],
    },
    "StableSelector": {
        **_SELECTOR,
        "selected_": Ints,
        "frequencies_": Floats,
        "stability_": float,
        "markers_": pd.DataFrame | None,
        "preprocessing_": str | None,
        "assessment_": Assessment | None,
    },
    "BaggingConstraintScore": _SELECTOR | {"subsets_": Ints, "mean_ranks_": Floats},
    "CoForest": _ENSEMBLE | {"n_pseudo_labels_": Ints},
    "EnsembleReduct": _REDUCT,
    "GroupedMutualInfo": _SELECTOR | {"leaders_": Ints, "groups_": Ints, "hits_": Ints},
    "PGVNS": _SELECTOR | {"groups_": Ints, "merit_": float},
    "PartialLabelSVM": _SCALED | {"_weights": Floats},
    "ProgressiveSubspaceEnsemble": _ENSEMBLE | {"subspaces_": Ints, "labeled_round_": Ints},
    "S3VM": {
        **_SCALED,
        "n_swaps_": int,
        "_n_classes": int,
        "_seen": Ints,
        "_points": Floats | None,
        "_machines": list[Any],
    },
    "TriTraining": _ENSEMBLE | {"n_pseudo_labels_": Ints},
}
