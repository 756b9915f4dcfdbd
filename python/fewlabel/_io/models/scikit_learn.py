"""The state of scikit-learn's estimators, with guards for what its compiled code takes on trust."""

from typing import Any

from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC

from fewlabel._io.models.trees import restored_tree, stored_tree


def state_of(model: Any) -> dict[str, Any]:
    state = model.__getstate__()
    if "tree_" in state:
        state["tree_"] = stored_tree(model)
    return state


def restore(model: Any, learned: dict[str, Any]) -> Any:
    """Give a new estimator its fitted attributes. It warns if they are from another release."""
    if isinstance(model, RidgeClassifier) and hasattr(RidgeClassifier, "classes_"):
        learned.pop("classes_", None)  # Before 1.9, scikit-learn worked them out when asked.
    if hiding := [name for name in learned if hasattr(type(model), name)]:
        raise ValueError(f"the format has no place for {type(model).__name__}.{hiding[0]}")
    if "tree_" in learned:
        grown = restored_tree(learned["n_features_in_"], *learned.pop("tree_"))
        learned = grown | learned  # An earlier release may have had fewer attributes.
    model.__setstate__(learned)
    if isinstance(model, SVC) and "support_" in learned and not _is_sound(model):
        raise ValueError("an SVC is sparse, or its arrays do not fit together")
    if "estimators_" in learned and len(model.estimators_) != model.n_estimators:
        raise ValueError("a forest has another number of trees than n_estimators")
    if isinstance(model, Pipeline) and model.memory is not None:
        raise ValueError("a Pipeline's memory must be None, since a cache holds pickles")
    return model


def _is_sound(svc: Any) -> bool:
    counts, support, width = svc._n_support, svc.support_, svc.n_features_in_
    n_pairs = len(counts) * (len(counts) - 1) // 2
    if svc.kernel == "precomputed":
        has_vectors = ((support >= 0) & (support < width)).all()
    else:
        has_vectors = svc.support_vectors_.shape == (len(support), width)
    return (
        has_vectors
        and isinstance(svc.kernel, str)
        and svc._sparse is False
        and n_pairs > 0
        and (counts >= 0).all()
        and support.shape == (counts.sum(),)
        and svc._dual_coef_.shape == (len(counts) - 1, len(support))
        and svc._intercept_.shape == (n_pairs,)
        and svc._probA.shape == svc._probB.shape in [(0,), (n_pairs,)]
    )
