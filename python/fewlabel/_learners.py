"""Lets scikit-learn's classifiers, which need exact labels, serve inside our estimators."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.base import clone, is_classifier

from fewlabel._labels import Labels
from fewlabel._types import Floats, Ints

_SEED_LIMIT = 2**31 - 1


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
    return copy.set_params(**{name: random.randint(_SEED_LIMIT) for name in names})


def class_scores(model: Any, X: Floats, n_classes: int) -> Floats:
    """Return the probabilities, softened margins or votes of a model fitted on class codes.

    A class that the model never saw scores 0.
    """
    scores = np.zeros((len(X), n_classes))
    if len(X) == 0:
        return scores
    if hasattr(model, "predict_proba"):
        scores[:, model.classes_] = model.predict_proba(X)
    elif hasattr(model, "decision_function"):
        # Bare votes tie too often to tell which rows or classes are surest.
        margins = model.decision_function(X)
        margins = np.c_[-margins, margins] if margins.ndim == 1 else margins
        scores[:, model.classes_] = softmax(margins, axis=1)
    else:
        scores[np.arange(len(X)), model.predict(X)] = 1
    return scores
