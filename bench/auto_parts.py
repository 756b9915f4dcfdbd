"""What each part of the default classifier adds, and what the papers' learners would add."""

import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from common import data_folder, few_label_draws, table_names

from fewlabel import GraphPropagation, MetricPropagation, SafeSubspaceEnsemble
from fewlabel._auto.blend import refined, weights_by_rule
from fewlabel._auto.spaces import Geometry
from fewlabel._auto.trial import Outcome, Trial

LEARNERS = [GraphPropagation(), MetricPropagation(), SafeSubspaceEnsemble(random_state=0)]


def logits_without(name: str, outcome: Outcome, candidates: np.ndarray) -> np.ndarray:
    errors = {other: error for other, error in outcome.errors.items() if other != name}
    scores = outcome.scores.copy()
    if name in outcome.errors:
        scores = np.delete(scores, list(outcome.errors).index(name), axis=0)
    else:
        scores[len(errors) :] = 0
    weights = refined(
        weights_by_rule(errors, candidates.shape), scores[:, : len(candidates)], candidates
    )
    return np.tensordot(weights, scores, 1)


def gains(X: np.ndarray, y: np.ndarray, given: np.ndarray, learners: list) -> dict[str, float]:
    candidates = np.eye(y.max() + 1, dtype=bool)[given[given >= 0]]
    outcome = Trial(Geometry(X, 1), candidates).outcome
    variants = {"all parts": outcome.logits()}
    for name in [*outcome.errors, "the logistic anchors"]:
        variants[f"without {name}"] = logits_without(name, outcome, candidates)
    for learner in learners:
        shares = learner.fit(X, given).label_distributions_
        for weight in (0.3, 1):
            variants[f"with {weight} x {type(learner).__name__}"] = (
                outcome.logits() + weight * shares
            )

    def accuracy(logits: np.ndarray) -> float:
        return np.mean((logits.argmax(axis=1) == y)[given < 0])

    return {
        name: accuracy(logits) - accuracy(outcome.scores[-1]) for name, logits in variants.items()
    }


def mean_gains(folder: Path, per_class: list[int], learners: list) -> pd.DataFrame:
    means = {}
    for name in table_names(folder):
        draws = few_label_draws(folder, name, per_class)
        means[name] = pd.DataFrame(gains(*draw, learners) for draw in draws).mean()
    return (100 * pd.DataFrame(means)).agg(["mean", "min"], axis=1).round(2)


if __name__ == "__main__":
    warnings.filterwarnings("ignore", "No label reaches")
    data = data_folder(__doc__)
    print("Points over the baseline, on average and on the worst table")
    print("With 40% of the rows labelled", mean_gains(data, [1000] * 3, []), sep="\n", flush=True)
    print("With 3 and 10 labels a class", mean_gains(data, [3, 10] * 3, LEARNERS), sep="\n")
