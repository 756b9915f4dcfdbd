"""Lets scikit-learn's classifiers, which need exact labels, serve inside our estimators."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone, is_classifier
from sklearn.pipeline import Pipeline

from fewlabel._base.distances import break_ties
from fewlabel._base.estimators import as_distributions
from fewlabel._base.labels import Labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.types import Floats, Ints

SEED_LIMIT = 2**31 - 1
_LEAN = 1e-9


def exact_codes(labels: Labels, name: str) -> Ints:
    """Return ``labels.exact_codes`` for the method ``name``, which needs two classes in them."""
    codes = labels.exact_codes
    if len(np.unique(codes[codes >= 0])) < 2:
        raise ValueError(
            f"{name} treats ambiguous labels as blank, which leaves fewer than two classes with "
            "exact labels. Give exact labels to rows of two classes, or use a method that learns "
            "from ambiguous ones, such as PartialLabelKNN."
        )
    return codes


def check_classifier(estimator: Any, built_in: tuple[str, ...] = ()) -> None:
    # is_classifier raises errors of its own on a class, and on anything without tags.
    has_tags = hasattr(estimator, "__sklearn_tags__") and not isinstance(estimator, type)
    if not (estimator in (None, *built_in) or (has_tags and is_classifier(estimator))):
        raise ValueError(
            f"estimator must be {', '.join(map(repr, built_in or [None]))} or a scikit-learn "
            f"classifier, such as LogisticRegression(); got {estimator!r}."
        )


def seeded_clone(estimator: Any, random: np.random.RandomState) -> Any:
    """Return an unfitted copy in which every ``random_state``, however nested, is newly drawn."""
    copy = clone(estimator)
    names = sorted(name for name in copy.get_params() if name.split("__")[-1] == "random_state")
    return copy.set_params(**{name: random.randint(SEED_LIMIT) for name in names})


def class_scores(model: Any, X: Floats, n_classes: int) -> Floats:
    """Return the probabilities, softened margins or votes of a model fitted on class codes.

    A class that the model never saw scores 0. The best score is always that of ``predict``'s class.
    """
    scores = np.zeros((X.shape[0], n_classes))
    if len(scores) == 0:
        return scores
    rows = np.arange(len(scores))
    # A step of a pipeline may work in place, and predict needs X too.
    shares = _own_shares(model, X.copy() if isinstance(model, Pipeline) else X)
    if shares is None:
        scores[rows, model.predict(X)] = 1
        return scores
    scores[:, model.classes_] = shares
    if hasattr(model, "predict"):
        # On a few labels Platt scaling can point the wrong way, and a variance of 0 gives NaN.
        predicted = model.predict(X)
        wrong = np.flatnonzero(~(scores[rows, predicted] >= scores.max(axis=1)))
        scores[np.ix_(wrong, model.classes_)] = 1 / (len(model.classes_) + 1)
        scores[wrong, predicted[wrong]] *= 2
    return scores


def _own_shares(model: Any, X: Floats) -> Floats | None:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)
    if not hasattr(model, "decision_function"):
        return None
    # Bare votes tie too often to tell which rows or classes are surest.
    margins = model.decision_function(X)
    margins = np.c_[-margins, margins] if margins.ndim == 1 else margins
    # A one-against-one machine has a margin for each pair of classes instead.
    return softmax(margins, axis=1) if margins.shape[1] == len(model.classes_) else None


def candidate_weights(scaled: Floats, labels: Labels, n_jobs: int | None = None) -> Floats:
    """Return 1 for each candidate, and a hair more for an ambiguous row's nearest exact label.

    A tree or a nearest neighbour often gives all of a row's candidates 0. Without that hair, the
    first class would then win.
    """
    weights = labels.candidates.astype(float)
    rows = np.flatnonzero(labels.ambiguous)
    if len(rows):
        tied = labels.candidates[rows]
        weights[rows, break_ties(scaled, labels, scaled[rows], tied, thread_count(n_jobs))] += _LEAN
    return weights


def among_candidates(scores: Floats, weights: Floats) -> Floats:
    """Return shares of the candidates, with ties settled by ``candidate_weights``."""
    return as_distributions(scores, weights > 0) * weights
