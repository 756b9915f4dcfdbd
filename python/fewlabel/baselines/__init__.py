"""The methods that the papers compare against, each a complete estimator."""

from fewlabel._subspace.s3vm import S3VM
from fewlabel.baselines._bagging_constraint_score import BaggingConstraintScore
from fewlabel.baselines._co_forest import CoForest
from fewlabel.baselines._ensemble_reduct import EnsembleReduct
from fewlabel.baselines._grouped_mutual_info import GroupedMutualInfo
from fewlabel.baselines._partial_label_svm import PartialLabelSVM
from fewlabel.baselines._pgvns import PGVNS
from fewlabel.baselines._progressive_subspace import ProgressiveSubspaceEnsemble
from fewlabel.baselines._tri_training import TriTraining

__all__ = [
    "PGVNS",
    "S3VM",
    "BaggingConstraintScore",
    "CoForest",
    "EnsembleReduct",
    "GroupedMutualInfo",
    "PartialLabelSVM",
    "ProgressiveSubspaceEnsemble",
    "TriTraining",
]
