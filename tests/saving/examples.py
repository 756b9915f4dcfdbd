"""A tiny fitted model of each kind.

At a release, ``PYTHONPATH=tests python -m saving.examples`` saves those that its format's folder
lacks, with their answers. It replaces nothing: those files stand for the ones that users hold.
"""

import json
from dataclasses import asdict, is_dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import clone

import fewlabel as fl
from fewlabel import baselines
from fewlabel._base.versions import FORMAT_VERSION
from tables import clusters

FOLDER = Path(__file__).parent
GIVEN = ["a", "b", "c", "a", "b", "c", "a|b", "b|c", None, None, None, None]
LOOP_TRUTH = np.array(list("abc") * 40)
EXAMPLES = {
    "auto": fl.AutoClassifier(random_state=1),
    "graph": fl.GraphPropagation("novel", n_neighbors=4, priors={"a": 1, "b": 2, "c": 1}),
    "precomputed": fl.GraphPropagation(graph="precomputed", priors=[1, 2, 1]),
    "metric": fl.MetricPropagation(2).set_output(transform="pandas"),
    "multiview": fl.MultiViewReductEnsemble(n_neighbors=3, selector=fl.PearsonSelector(2)),
    "knn": fl.PartialLabelKNN(2),
    "ridge": fl.SafeSubspaceEnsemble(n_subspaces=2, n_groups=2, random_state=0),
    "1nn": fl.SafeSubspaceEnsemble("1nn", n_subspaces=2, n_groups=1, random_state=0),
    "reduct": fl.NeighborhoodReduct(radius=0.5),
    "pearson": fl.PearsonSelector(2).set_output(transform="pandas"),
    "stable": fl.StableSelector(2, n_resamples=3, random_state=np.random.RandomState(0)),
    "panel": fl.Panel(2),
    "lone": fl.AutoClassifier(members=[fl.MultiViewReductEnsemble(n_neighbors=3)]),
    "bagging": baselines.BaggingConstraintScore(2, n_bags=2, random_state=0),
    "forest": baselines.CoForest(3, random_state=0),
    "ensemble reduct": baselines.EnsembleReduct(radius=0.5),
    "grouped": baselines.GroupedMutualInfo(2, n_trials=2, n_estimators=2, random_state=0),
    "pgvns": baselines.PGVNS(random_state=0),
    "svm": baselines.PartialLabelSVM(),
    "progressive": baselines.ProgressiveSubspaceEnsemble(n_estimators=2, random_state=0),
    "s3vm": baselines.S3VM(kernel="rbf"),
    "tri": baselines.TriTraining(random_state=0),
}


def tables(name):
    """Return the training rows and some new ones."""
    X = clusters(18, 3)[0] + np.random.default_rng(1).normal(0, 2, (18, 3))
    frame = pd.DataFrame(X.round(2), columns=["p", "q", "é"])
    if name == "precomputed":
        frame = pd.DataFrame(np.exp(-((X[:, None] - X[:12]) ** 2).sum(axis=2) / 50).round(3))
    if name in ("auto", "stable", "panel"):
        frame["site"] = ["north", "south"] * 9
        frame.loc[[1, 13], "p"] = np.nan
    return frame[:12], frame[12:]


def fitted(name):
    return clone(EXAMPLES[name]).fit(tables(name)[0], GIVEN)


def answers(model, X):
    """Return all that a user can get from a model, as JSON data."""
    found = {name: value for name, value in vars(model).items() if not name.startswith("_")}
    for method in ("predict", "predict_proba", "transform"):
        if hasattr(model, method):
            found[method] = getattr(model, method)(X)
    for method in ("suggest", "get_support", "get_feature_names_out"):
        if hasattr(model, method):
            found[method] = getattr(model, method)()
    return json.loads(json.dumps(found, default=_as_json))


def stopped_loop():
    """It has some of every kind of input, some evidence, and a round that is half answered."""
    X = pd.DataFrame(clusters(120, 3)[0].round(2), columns=["p", "q", "é"])
    loop = fl.LabellingLoop(
        X.assign(site=["north", "south"] * 60),
        ["a", "ab", *[None] * 118],
        batch=["x"] * 60 + ["y"] * 60,
        hints=LOOP_TRUTH,
        markers={"a": ["p"], "c": ["q-"]},
        hierarchy={"ab": {"a", "b"}},
    )
    for n_asked, n_answered in (20, 20), (10, 10), (6, 3):
        rows = loop.ask(n_asked)[:n_answered]
        loop.tell(rows, LOOP_TRUTH[rows])
    return loop


def loop_answers(loop):
    names = "labels", "error_bound", "n_answers", "done", "max_error", "confidence", "budget"
    found = {name: getattr(loop, name) for name in names} | {"waiting": loop.ask()}
    return json.loads(json.dumps(found, default=_as_json))


def _as_json(value):
    if isinstance(value, pd.DataFrame):
        return value.to_dict("list")
    if isinstance(value, np.random.RandomState):
        return value.get_state()[1][:3]
    if hasattr(value, "get_params"):
        return value.get_params()
    return asdict(value) if is_dataclass(value) else value.tolist()


if __name__ == "__main__":
    for name in EXAMPLES:
        path = FOLDER / f"version{FORMAT_VERSION}" / f"{name}.npz"
        if not path.exists():
            path.parent.mkdir(exist_ok=True)
            model, rows = fitted(name), tables(name)[1]
            fl.save(model, path)
            record = {"rows": rows.to_dict("split", index=False), "answers": answers(model, rows)}
            path.with_suffix(".json").write_text(json.dumps(record) + "\n")
    if not (path := FOLDER / "loops" / f"version{FORMAT_VERSION}.npz").exists():
        path.parent.mkdir(exist_ok=True)
        fl.save(loop := stopped_loop(), path)
        path.with_suffix(".json").write_text(json.dumps(loop_answers(loop)) + "\n")
