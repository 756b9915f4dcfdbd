"""Refuses a model that a figure would misrepresent."""

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import Labels


def check_model(model: object, kind: type[BaseEstimator], description: str) -> None:
    if not isinstance(model, kind):
        advice = " Pass that step of the pipeline." if isinstance(model, Pipeline) else ""
        raise TypeError(f"Expected a fitted {description}; got {type(model).__name__}.{advice}")
    check_is_fitted(model)


def check_classifier(model: CandidateClassifier, labels: Labels) -> None:
    """Check that ``model`` can have been fitted to ``labels``."""
    check_model(model, CandidateClassifier, "fewlabel classifier")
    shares, advice = model.label_distributions_, "Pass the labels that it was fitted to."
    if len(shares) != len(labels.candidates):
        raise ValueError(
            f"The model was fitted to {len(shares):,} rows, but y has "
            f"{len(labels.candidates):,}. {advice}"
        )
    if model.classes_.tolist() != labels.classes.tolist():
        raise ValueError(f"The model has other classes than y. {advice}")
    if len(rows := np.flatnonzero(((shares > 0) & ~labels.candidates).any(axis=1))):
        raise ValueError(f"The model was given another label than y's for row {rows[0]}. {advice}")
