"""Every public estimator, set up to be quick and repeatable."""

import fewlabel as fl
from fewlabel import baselines

CLASSIFIERS = [
    fl.AutoClassifier(),
    fl.PartialLabelKNN(),
    fl.MultiViewReductEnsemble(),
    fl.MultiViewReductEnsemble(variant="tuned"),
    fl.GraphPropagation(),
    fl.MetricPropagation(),
    fl.SafeSubspaceEnsemble(n_subspaces=3, n_groups=2, random_state=0),
    fl.SafeSubspaceEnsemble(variant="tuned", n_subspaces=3, n_groups=2, random_state=0),
    baselines.TriTraining(random_state=0),
    baselines.CoForest(10, random_state=0),
    baselines.S3VM(),
    baselines.ProgressiveSubspaceEnsemble(n_estimators=3, n_rounds=2, random_state=0),
    baselines.PartialLabelSVM(),
]
SELECTORS = [
    fl.StableSelector(3, n_resamples=3),
    fl.NeighborhoodReduct(),
    fl.PearsonSelector(3),
    baselines.EnsembleReduct(),
    baselines.BaggingConstraintScore(3, n_bags=3, random_state=0),
    baselines.GroupedMutualInfo(n_trials=5, n_estimators=3, random_state=0),
    baselines.PGVNS(random_state=0),
]
