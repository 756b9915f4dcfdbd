"""The ways to rank the features that go into ``features.csv``."""

import sys
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._auto.pipeline import Analysis
from fewlabel._auto.select.evidence import EVIDENCE, describe_markers
from fewlabel._auto.select.markers import marked_classes
from fewlabel._auto.select.selection import select_features
from fewlabel._auto.select.tempered import Tempered
from fewlabel._auto.selector import StableSelector
from fewlabel._auto.trust.assessment import Assessment
from fewlabel._base.types import Floats, Ints
from fewlabel._io.output import Sheet
from fewlabel._preprocessing.matrix import moments_of
from fewlabel._report.run import Feature
from fewlabel._roughset.multiview import MultiViewReductEnsemble
from fewlabel._subspace.ensemble import SafeSubspaceEnsemble

_MOST_FEATURES = 50
_LABELS_FOR_STABILITY = 5  # With fewer, resamples hold nearly the same labels, and so agree.


@dataclass(frozen=True)
class Ranking:
    measure: str
    features: list[Feature]  # Best first.
    beats_guessing: bool  # Whether the labels that they explain clearly do.
    stability: float | None = None


def features_sheet(features: Sequence[Feature], measure: str) -> Sheet:
    lines = [[rounded(cell) for cell in feature] for feature in features]
    return ["feature", measure, "class", "direction", *EVIDENCE], lines


def rounded(cell: object, digits: int = 4) -> object:
    if not isinstance(cell, float):
        return cell
    return "" if np.isnan(cell) else float(f"{cell:.{digits}g}")


def ranking_of(selector: StableSelector) -> Ranking:
    return _stable_ranking(selector.markers_, selector.stability_, selector.assessment_)


def _by_stability(analysis: Analysis, names: list[str]) -> Ranking:
    found = select_features(analysis, names, verbose=sys.stderr.isatty())
    return _stable_ranking(found.markers, found.stability, analysis.verdict.assessment)


def _stable_ranking(markers: pd.DataFrame, stability: float, assessment: Assessment) -> Ranking:
    features = [Feature(*marker) for marker in markers.itertuples(index=False)]
    is_measured = assessment.n_labelled >= _LABELS_FOR_STABILITY
    return Ranking(
        "frequency", features, assessment.beats_guessing, stability if is_measured else None
    )


def _own_ranking(
    measure: str, rank: Callable[[Any, Floats], list[tuple[int, float]]]
) -> Callable[[Analysis, list[str]], Ranking]:
    """Rank by the model's only member. A categorical feature has its best column's value."""

    def ranking(analysis: Analysis, names: list[str]) -> Ranking:
        member, encoding = analysis.fit.stack.lone_method, analysis.prepared.preprocessing.encoding
        classes, links, explained = _class_differences(analysis)
        marked, sources = marked_classes(links), encoding.sources
        best: dict[int, tuple[int, float]] = {}
        for column, value in rank(member, explained):
            best.setdefault(sources[column], (column, value))
        columns = np.array([column for column, _ in best.values()], dtype=np.int64)
        link = links[marked[columns], columns]
        asked = columns, classes[marked[columns]], link > 0
        markers = describe_markers(analysis, Tempered.of(analysis), names, *asked)
        features = [
            Feature(names[source], float(value), *(marker if is_linked else ("", "")))
            for (source, (_, value)), is_linked, marker in zip(
                best.items(), link != 0, markers.itertuples(index=False), strict=True
            )
        ]
        return Ranking(measure, features, analysis.verdict.assessment.beats_guessing)

    return ranking


def _class_differences(analysis: Analysis) -> tuple[Ints, Floats, Floats]:
    """Return the classes that occur, their links to each column, and its explained variance."""
    values = analysis.prepared.space.rows.values
    labels = analysis.verdict.chances.argmax(axis=1)
    classes, moments = np.unique(labels), moments_of(values, 1)
    members = labels == classes[:, None]
    shares = members.mean(axis=1, keepdims=True)
    means = (members / members.sum(axis=1, keepdims=True)) @ values
    gaps = (means - moments.mean) / np.where(moments.high > moments.low, moments.deviation, np.inf)
    links = gaps * np.sqrt(shares / np.maximum(1 - shares, 1e-9))
    return classes, links, (shares * gaps**2).sum(axis=0)


def _reduct_frequencies(model: MultiViewReductEnsemble, _: Floats) -> list[tuple[int, float]]:
    # Counted step by step, so that among equals a feature chosen earlier comes first.
    steps = zip_longest(*model.reducts_)
    counts = Counter(int(column) for step in steps for column in step if column is not None)
    return [(column, count / len(model.reducts_)) for column, count in counts.most_common()]


def _largest(values: Floats) -> list[tuple[int, float]]:
    columns = np.argsort(-values, kind="stable")[:_MOST_FEATURES]
    return [(int(column), values[column]) for column in columns if values[column] > 0]


def _priorities(model: SafeSubspaceEnsemble, explained: Floats) -> list[tuple[int, float]]:
    """Rank features by their mean place in the reduced subspaces that hold them: 1 is first."""
    places, counts = np.zeros((2, len(explained)))
    for columns in model.subspaces_:
        places[columns] += np.linspace(1, 0, len(columns), endpoint=False)
        counts[columns] += 1
    return _largest(places / np.maximum(counts, 1))


RANKINGS: dict[str, Callable[[Analysis, list[str]], Ranking]] = {
    "stability": _by_stability,
    "reducts": _own_ranking("frequency", _reduct_frequencies),
    # A graph uses all features alike, so they go by how far the fitted classes differ in them.
    "variance": _own_ranking("explained_variance", lambda _, explained: _largest(explained)),
    "metric": _own_ranking("weight", lambda model, _: _largest(model.feature_importances_)),
    "subspaces": _own_ranking("priority", _priorities),
}
