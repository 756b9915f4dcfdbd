"""One fold of the multi-view experiment, for each kind of method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.base import clone

import fewlabel as fl
from fewlabel.baselines import EnsembleReduct
from fewlabel.evaluation import LabeledKFold, blur_labels
from papers.runner import Record, Table
from papers.trials import Baseline

FOLDS = 10
MEASURES = ("quality", "entropy", "discrimination")


@dataclass(frozen=True)
class Fold:
    X: np.ndarray
    given: np.ndarray
    test_X: np.ndarray
    test_y: np.ndarray

    @classmethod
    def draw(cls, table: Table, fold: int, noise: int) -> Self:
        """Give `noise` percent of the training rows a wrong candidate; all methods see the same."""
        train, test = list(LabeledKFold(FOLDS).split(table.X, table.y))[fold]
        given = blur_labels(table.y[train], noise / 100, random_state=FOLDS * noise + fold)
        return cls(table.X[train], given, table.X[test], table.y[test])

    def vote_on(self, columns: np.ndarray) -> np.ndarray:
        voter = fl.PartialLabelKNN().fit(self.X[:, columns], self.given)
        return voter.predict(self.test_X[:, columns])

    def record(self, found: np.ndarray, subsets: Sequence[np.ndarray] = (), **tags: Any) -> Record:
        return {
            **tags,
            "hits": (found == self.test_y).astype(int).tolist(),
            "features": np.unique(np.concatenate(subsets)).tolist() if len(subsets) else None,
            "subsets": len(subsets),
            "width": self.X.shape[1],
        }


def _grid(radii: Sequence[float]) -> list[Record]:
    return [{"measure": measure, "radius": radius} for measure in MEASURES for radius in radii]


def ensembles(
    table: Table, number: int, noise: int, ensemble: Any, radii: Sequence[float]
) -> list[Record]:
    """Score the ensemble at each measure and radius, and its unperturbed reduct alone."""
    fold, settings, records = Fold.draw(table, number, noise), _grid(radii), []
    for setting, model in zip(settings, ensemble.sweep(fold.X, fold.given, settings), strict=True):
        reducts = model.reducts_
        records += [
            fold.record(model.predict(fold.test_X), reducts, method="Ensemble", **setting),
            fold.record(fold.vote_on(reducts[0]), reducts[:1], method="One reduct", **setting),
        ]
    return records


def elected_reducts(table: Table, number: int, noise: int, radii: Sequence[float]) -> list[Record]:
    fold, records = Fold.draw(table, number, noise), []
    for setting in _grid(radii):
        reduct = EnsembleReduct(**setting).fit(fold.X, fold.given).reduct_
        records.append(fold.record(fold.vote_on(reduct), [reduct], **setting))
    return records


def bags(table: Table, number: int, noise: int, selector: Any) -> list[Record]:
    """Let a classifier for each bag vote, as the authors of BCS do."""
    fold = Fold.draw(table, number, noise)
    # Alone it would skip the ambiguous rows, which the other selectors get disambiguated.
    blank = [label is None for label in fold.given]
    resolved = np.where(blank, -1, fl.disambiguate(fold.given, X=fold.X))
    subsets = clone(selector).fit(fold.X, resolved).subsets_
    ballots = np.array([fold.vote_on(columns) for columns in subsets], dtype=int)
    # A tie goes to the earliest bag, so that the first class does not win for being first.
    support = (ballots[:, None] == ballots).sum(axis=1)
    found = ballots[support.argmax(axis=0), np.arange(ballots.shape[1])]
    return [fold.record(found, subsets)]


def plugged_in(table: Table, number: int, noise: int, ensemble: Any) -> list[Record]:
    fold = Fold.draw(table, number, noise)
    model = clone(ensemble).fit(fold.X, fold.given)
    return [fold.record(model.predict(fold.test_X), model.reducts_)]


def on_all_features(table: Table, number: int, noise: int, model: Any) -> list[Record]:
    fold = Fold.draw(table, number, noise)
    given = fold.given
    if isinstance(model, Baseline):
        given = np.array([min(label) if label and len(label) == 1 else -1 for label in given])
    return [fold.record(clone(model).fit(fold.X, given).predict(fold.test_X))]
