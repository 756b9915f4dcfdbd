"""For each ``--method``: its classifier, and the features that the fitted classifier relies on."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

from fewlabel._base import CandidateClassifier
from fewlabel._multiview import MultiViewReductEnsemble
from fewlabel._types import Floats


@dataclass(frozen=True)
class Method:
    classifier: Callable[[bool], CandidateClassifier]  # Takes whether to show progress.
    feature_column: str
    features: Callable[[Any, Floats], list[tuple[int, float]]]  # Columns and values, best first.


def _reduct_frequencies(model: MultiViewReductEnsemble, _: Floats) -> list[tuple[int, float]]:
    # Counted step by step, so that among equals a feature chosen earlier comes first.
    steps = zip_longest(*model.reducts_)
    counts = Counter(int(column) for step in steps for column in step if column is not None)
    return [(column, count / len(model.reducts_)) for column, count in counts.most_common()]


METHODS = {
    "multiview": Method(
        lambda verbose: MultiViewReductEnsemble(verbose=verbose), "frequency", _reduct_frequencies
    ),
}
