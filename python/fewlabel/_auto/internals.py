"""What the command line, the report and saving need of the default classifier, and users do not."""

from typing import Any

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.model import NewRows, Stages, TrainingRows
from fewlabel._auto.pipeline import Analysis


def analyse(model: AutoClassifier, X: Any, y: Any, **keywords: Any) -> Analysis:
    """Fit the model with ``fit``'s keywords, and return the record of all stages."""
    return model._check_and_analyse(X, y, **keywords)


def new_rows(model: AutoClassifier, X: Any, batch: Any) -> NewRows:
    return model._new_rows(X, batch)


def stages_of(model: AutoClassifier) -> Stages:
    return model._stages


def training_rows_of(model: AutoClassifier) -> TrainingRows:
    return model._training


def private_state(stages: Stages, training: TrainingRows) -> dict[str, Any]:
    """Return the attributes that, with the public ones, make a fitted model."""
    return {"_stages": stages, "_training": training, "_index": None}
