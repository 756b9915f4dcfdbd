"""Run with release 0.3.0 installed, this stores default classifiers that hold each of its parts."""

import pickle
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import sklearn
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import RobustScaler

import fewlabel as fl

random, rows = np.random.default_rng(0), np.arange(96)
kinds, batch = rows % 4, np.where(rows // 4 % 2, "early", "late")
given = np.where((rows < 48) & (kinds < 3), kinds.astype(str), None)
given[0], given[1] = "2", "0|1"
levels = np.exp(random.normal(1, 1, 100)) * (1 + 6 * (np.arange(100) // 8 == kinds[:, None]))
counts = random.poisson(levels * np.exp(random.normal(0, 0.3, (2, 100)))[rows // 4 % 2])
narrow = pd.DataFrame(random.normal(size=(96, 4)) + 6 * np.eye(4)[kinds]).add_prefix("x")
messy = narrow.assign(site=np.where(kinds, "north", "south"), id=rows)
messy.loc[90, "x0"] = 1e9
own = fl.AutoClassifier(members=["default", GaussianNB()], preprocessor=RobustScaler())
fits = {
    "counts in batches": (fl.AutoClassifier(members=["main axes"]), counts, {"batch": batch}),
    "messy": (fl.AutoClassifier(priors=[1, 2, 1]), messy, {}),
    "own members": (own, narrow, {}),
}
contents = {}
for name, (model, X, design) in fits.items():
    with warnings.catch_warnings(action="ignore"), TemporaryDirectory() as folder:
        fl.save(model.fit(X, given, **design), path := Path(folder, "model.npz"))
        contents[name] = {
            "model": model,
            "file": path.read_bytes(),
            "X": X,
            "design": design,
            "labels": model.predict(X, **design),
            "unsupported": model.is_unsupported(X, **design),
            "findings": [type(finding).__name__ for finding in model.findings_],
            "reasons": model.explain([60, 61]),
            "audit": model.audit(5),
            "suggested": model.suggest(5),
            "by_class": model.assessment_.by_class(),
        }
with (Path(__file__).parent / f"{fl.__version__}.pickle").open("xb") as file:
    pickle.dump({module.__name__: module.__version__ for module in (np, pd, sklearn)}, file)
    pickle.dump(contents, file)
