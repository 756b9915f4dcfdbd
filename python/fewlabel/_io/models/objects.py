"""Takes a registered object apart into named values, and builds and checks one from them."""

import warnings
from inspect import signature
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.loop import LabellingLoop
from fewlabel._auto.panel import Panel
from fewlabel._base.estimators import CandidatePredictor, check_parameters
from fewlabel._base.runtime import thread_count
from fewlabel._base.selectors import CandidateSelector
from fewlabel._io import limits
from fewlabel._io.models import default, format2_default, loop, scikit_learn
from fewlabel._io.models.annotations import check_types, checked, field_types
from fewlabel._io.models.attributes import ATTRIBUTES
from fewlabel._io.models.migrations import migrated
from fewlabel._io.models.registry import class_of
from fewlabel._io.models.stand_ins import stand_in

# Where scikit-learn keeps the choice of ``set_output``.
_OUTPUT = {"_sklearn_output_config": dict[str, str] | None}


def state_of(value: Any) -> dict[str, Any]:
    if isinstance(value, LabellingLoop):
        return loop.stored(value)
    if isinstance(value, AutoClassifier) and _has_learned(value):
        return default.stored(value)
    if isinstance(value, CandidatePredictor | CandidateSelector):
        return dict(vars(value))
    if isinstance(value, BaseEstimator):
        return scikit_learn.state_of(value)
    return {name: getattr(value, name) for name in field_types(type(value))}


def build(kind: str, state: dict[str, Any], version: int) -> Any:
    """Return the object whose state was stored in that version of the format."""
    if version < 3 and kind in format2_default.PARTS:
        return stand_in(kind)(**state)
    cls = class_of(kind)
    if cls is LabellingLoop:
        return loop.restored(state)
    if not issubclass(cls, BaseEstimator):
        return checked(cls, **state)
    state = migrated(cls, state, version)
    if cls is AutoClassifier and "classes_" in state and version >= 3:
        state = default.restored(state)
    parameters = signature(cls).parameters
    model = cls(**{name: state[name] for name in parameters if name in state})
    learned = {name: value for name, value in state.items() if name not in parameters}
    if not issubclass(cls, CandidatePredictor | CandidateSelector):
        return scikit_learn.restore(model, learned)
    if unknown := learned.keys() - ATTRIBUTES[kind].keys() - _OUTPUT.keys():
        raise ValueError(f"the format has no place for {kind}.{min(unknown)}")
    vars(model).update(learned)
    check_parameters(model)
    thread_count(getattr(model, "n_jobs", None))
    check_types(kind, learned, _OUTPUT)
    if _has_learned(model):
        check_types(kind, learned, ATTRIBUTES[kind])
        if isinstance(model, CandidateSelector):
            _check_selector(model)
        else:
            (_check_panel if isinstance(model, Panel) else _check_classifier)(model)
    return model


def is_fitted(model: Any) -> bool:
    if isinstance(model, LabellingLoop):
        return True
    if isinstance(model, Pipeline):
        steps = [step for _, step in model.steps if step not in (None, "passthrough")]
        return bool(steps) and all(map(is_fitted, steps))
    is_own = isinstance(model, CandidatePredictor | CandidateSelector)
    return hasattr(model, "n_features_in_") and (not is_own or _has_learned(model))


def _has_learned(model: Any) -> bool:
    # A fit that fails leaves other attributes behind, so check_is_fitted would not do.
    return "classes_" in vars(model) or "_chosen" in vars(model)


def _width(model: Any) -> int:
    width = model.n_features_in_
    names = vars(model).get("feature_names_in_")
    if not 0 < width <= limits.MAX_CELLS or (names is not None and len(names) != width):
        raise ValueError("its count of features is wrong")
    return width


def _check_selector(model: Any) -> None:
    chosen, width = vars(model)["_chosen"], _width(model)
    if chosen.shape != np.unique(chosen[(chosen >= 0) & (chosen < width)]).shape:
        raise ValueError("its chosen columns repeat or are out of range")


def _check_panel(model: Any) -> None:
    formula, columns = vars(model)["_formula"], vars(model)["_columns"]
    size, positions = len(model.markers_), columns.positions
    if (
        formula.points.shape != (size, len(model.classes_))
        or {len(positions), len(columns.categories)} != {size}
        or not np.isin(positions, np.arange(_width(model))).all()
    ):
        raise ValueError("its formula does not fit its markers")
    with np.errstate(all="ignore"):
        chances = formula.probabilities(np.outer([0, 1, 1e100, -1e100], np.ones(size)))
    if not np.allclose(chances.sum(axis=1), 1):
        raise ValueError("it cannot score a row")


def _check_classifier(model: Any) -> None:
    classes, labels = model.classes_, model.transduction_
    if classes.ndim != 1 or len(classes) < 2 or not (classes[:-1] < classes[1:]).all():
        raise ValueError("it must have two or more classes, in order")
    shape = (*labels.shape, len(classes))
    if model.label_distributions_.shape != shape or not np.isin(labels, classes).all():
        raise ValueError("its training rows do not fit its classes")
    if not is_fitted(model):
        return  # A voter records no width. It is tried with its ensemble.
    # Scoring a row shows whether the fields fit together. No scaling makes 0 overflow.
    row = np.zeros((1, _width(model)))
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            model.predict_proba(row).reshape(len(classes))
    except Exception as error:
        raise ValueError(f"it cannot score a row: {error}") from None
