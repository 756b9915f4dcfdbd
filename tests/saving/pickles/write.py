"""Run with a release installed, this pickles what its users may have pickled, with the answers."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import fewlabel as fl
from fewlabel import evaluation

FOLDER = Path(__file__).parent
table = fl.read_table(FOLDER.parent / "released/0.2.0/table.csv", "kind", id_column="id")
X, y = table.X.iloc[::3, :4], table.y[::3]
messy = X.assign(site=["north", "south", None] * 20).mask(np.eye(60, 5, dtype=bool))
folds = evaluation.LabeledKFold(2)
subspaces = fl.SafeSubspaceEnsemble(n_subspaces=2, n_groups=2, random_state=0)
models = [
    (fl.AutoClassifier(), messy),
    (GridSearchCV(fl.AutoClassifier(), {"random_state": [0]}, cv=folds), X),
    (GridSearchCV(subspaces, {"estimator": ["ridge", "1nn"]}, cv=folds), X),
    (make_pipeline(fl.StableSelector(2, n_resamples=3), fl.MetricPropagation(2)), X),
    (make_pipeline(fl.NeighborhoodReduct(), fl.GraphPropagation()), X),
    (fl.MultiViewReductEnsemble(selector=fl.PearsonSelector(2)), X),
]
functions = [getattr(fl, name) for name in fl.__all__]
functions += [getattr(evaluation, name) for name in evaluation.__all__]
functions += [getattr(fl.plot, name) for name in fl.plot.__all__]
contents = {
    "models": [(model.fit(rows, y), rows, model.predict_proba(rows)) for model, rows in models],
    "unfitted": fl.AutoClassifier(random_state=3),
    "labels": fl.as_labels(["a", "a|b", None]),
    "table": table,
    "assessment": (models[0][0].assessment_, models[0][0].assessment_.accuracy),
    "functions": functions,
}
with (FOLDER / f"{fl.__version__}.pickle").open("xb") as file:
    pickle.dump({module.__name__: module.__version__ for module in (np, pd, sklearn)}, file)
    pickle.dump(contents, file)
