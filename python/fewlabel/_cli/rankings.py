"""The ways to rank the features that go into ``features.csv``."""

import sys
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np

from fewlabel._auto.selector import StableSelector
from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import parse_labels
from fewlabel._base.types import Floats
from fewlabel._io.readers.table import Table
from fewlabel._preprocessing.encoding import as_table
from fewlabel._preprocessing.matrix import dense
from fewlabel._preprocessing.scaling import unit_variance
from fewlabel._roughset.multiview import MultiViewReductEnsemble
from fewlabel._subspace.ensemble import SafeSubspaceEnsemble

_MOST_FEATURES = 50
_LABELS_FOR_STABILITY = 5  # With fewer, resamples hold nearly the same labels, and so agree.


@dataclass(frozen=True)
class Ranking:
    measure: str
    features: list[tuple[str, float]]  # Best first.
    stability: float | None = None


def stable_ranking(table: Table, n_features: int | None = None) -> Ranking:
    selector = StableSelector(n_features, verbose=sys.stderr.isatty()).fit(table.X, table.y)
    columns = [(column, selector.frequencies_[column]) for column in selector.selected_]
    is_measured = np.sum(~parse_labels(table.y).blank) >= _LABELS_FOR_STABILITY
    return Ranking(
        "frequency", _named(columns, table), selector.stability_ if is_measured else None
    )


def _own_ranking(
    measure: str, rank: Callable[[Any, Floats], list[tuple[int, float]]]
) -> Callable[[Any, Table], Ranking]:
    """Rank by the model's only member. A categorical feature has its best column's value."""

    def ranking(model: Any, table: Table) -> Ranking:
        (member,), stage = model.members_.values(), model._preprocessing
        best: dict[int, float] = {}
        sources = stage.encoding.sources
        for column, value in rank(
            member, dense(stage.transform(as_table(table.X, model, reset=False), 1).values)
        ):
            best.setdefault(sources[column], value)
        return Ranking(measure, _named(list(best.items()), table))

    return ranking


def _named(columns: list[tuple[int, float]], table: Table) -> list[tuple[str, float]]:
    return [(table.X.columns[column], float(f"{value:.4g}")) for column, value in columns]


def _reduct_frequencies(model: MultiViewReductEnsemble, _: Floats) -> list[tuple[int, float]]:
    # Counted step by step, so that among equals a feature chosen earlier comes first.
    steps = zip_longest(*model.reducts_)
    counts = Counter(int(column) for step in steps for column in step if column is not None)
    return [(column, count / len(model.reducts_)) for column, count in counts.most_common()]


def _largest(values: Floats) -> list[tuple[int, float]]:
    columns = np.argsort(-values, kind="stable")[:_MOST_FEATURES]
    return [(int(column), values[column]) for column in columns if values[column] > 0]


def _explained_variance(model: CandidateClassifier, X: Floats) -> list[tuple[int, float]]:
    """Rank features by how far the fitted classes differ in them, since a graph uses all alike."""
    members = model.transduction_ == np.unique(model.transduction_)[:, None]
    sums = members @ unit_variance(X)(X)
    return _largest((sums**2 / members.sum(axis=1, keepdims=True)).sum(axis=0) / len(X))


def _priorities(model: SafeSubspaceEnsemble, X: Floats) -> list[tuple[int, float]]:
    """Rank features by their mean place in the reduced subspaces that hold them: 1 is first."""
    places, counts = np.zeros((2, X.shape[1]))
    for columns in model.subspaces_:
        places[columns] += np.linspace(1, 0, len(columns), endpoint=False)
        counts[columns] += 1
    return _largest(places / np.maximum(counts, 1))


RANKINGS: dict[str, Callable[[Any, Table], Ranking]] = {
    "resamples": lambda _, table: stable_ranking(table),
    "reducts": _own_ranking("frequency", _reduct_frequencies),
    "variance": _own_ranking("explained_variance", _explained_variance),
    "metric": _own_ranking("weight", lambda model, _: _largest(model.feature_importances_)),
    "subspaces": _own_ranking("priority", _priorities),
}
