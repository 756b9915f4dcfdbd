"""What the rest of the package needs of the default classifier, and users do not."""

from copy import copy
from typing import Any

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.model import NewRows, Stages, TrainingRows
from fewlabel._auto.pipeline import Analysis
from fewlabel._base.labels import too_few_classes
from fewlabel._base.types import Ints


def analyse(model: AutoClassifier, X: Any, y: Any, **keywords: Any) -> Analysis:
    """Fit the model with ``fit``'s keywords, and return the record of all stages."""
    return model._check_and_analyse(X, y, **keywords)


def read_inputs(
    model: AutoClassifier, X: Any, y: Any, hints: Any, markers: Any, **design: Any
) -> tuple[Any, Supervision, NamedSets]:
    """Check what ``fit`` takes, but need no label. Also return the labels by themselves."""
    return model._read(X, y, hints, markers, needs_y=False, **design)


def fitted_copy(
    model: AutoClassifier,
    table: Any,
    given: Supervision,
    covariates: Ints | None,
    index: Any,
    codes: Ints,
) -> tuple[AutoClassifier, Analysis]:
    """Take a model that ``read_inputs`` has shown the table. ``codes`` will be its labels."""
    if not given.can_teach:
        raise too_few_classes(given.labels, None, "The loop")
    model = copy(model)
    analysis = model._analyse(table, given, covariates, codes)
    model._index = index
    return model, analysis


def new_rows(model: AutoClassifier, X: Any, batch: Any) -> NewRows:
    return model._new_rows(X, batch)


def stages_of(model: AutoClassifier) -> Stages:
    return model._stages


def training_rows_of(model: AutoClassifier) -> TrainingRows:
    return model._training


def private_state(stages: Stages, training: TrainingRows) -> dict[str, Any]:
    """Return the attributes that, with the public ones, make a fitted model."""
    return {"_stages": stages, "_training": training, "_index": None}
