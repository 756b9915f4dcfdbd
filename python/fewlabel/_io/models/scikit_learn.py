"""The state of scikit-learn's estimators, with guards for what its compiled code takes on trust."""

from typing import Any

import numpy as np
from numpy.lib.recfunctions import repack_fields, require_fields
from sklearn.pipeline import Pipeline
from sklearn.svm import SVC
from sklearn.tree._tree import NODE_DTYPE, Tree


def state_of(model: Any) -> dict[str, Any]:
    state = model.__getstate__()
    if "tree_" in state:
        tree = state["tree_"].__getstate__()
        state["tree_"] = repack_fields(tree["nodes"]), tree["values"]  # Padding holds stray bytes.
    return state


def restore(model: Any, learned: dict[str, Any]) -> Any:
    """Give a new estimator its fitted attributes. It warns if they are from another release."""
    if hiding := [name for name in learned if hasattr(type(model), name)]:
        raise ValueError(f"the format has no place for {type(model).__name__}.{hiding[0]}")
    if "tree_" in learned:
        learned["tree_"] = _tree(learned["n_features_in_"], *learned["tree_"])
    model.__setstate__(learned)
    if isinstance(model, SVC) and "support_" in learned and not _is_sound(model):
        raise ValueError("an SVC is sparse, or its arrays do not fit together")
    if "estimators_" in learned and len(model.estimators_) != model.n_estimators:
        raise ValueError("a forest has another number of trees than n_estimators")
    if isinstance(model, Pipeline) and model.memory is not None:
        raise ValueError("a Pipeline's memory must be None, since a cache holds pickles")
    return model


def _tree(n_features: int, stored: Any, values: Any) -> Any:
    nodes = require_fields(stored, NODE_DTYPE)
    splits = np.flatnonzero((nodes["left_child"] != -1) | (nodes["right_child"] != -1))
    children = np.array([nodes["left_child"][splits], nodes["right_child"][splits]])
    features = nodes["feature"][splits]
    if not (
        values.shape[:-1] == (*nodes.shape, 1)
        and values.size
        and (children > splits).all()
        and np.array_equal(np.sort(children, axis=None), np.arange(1, len(nodes)))
        and ((features >= 0) & (features < n_features)).all()
    ):
        raise ValueError("the nodes of a decision tree do not form a tree")
    tree = Tree(n_features, np.array([values.shape[2]], dtype=np.intp), 1)
    tree.__setstate__({"max_depth": 0, "node_count": len(nodes), "nodes": nodes, "values": values})
    tree.max_depth = tree.compute_node_depths().max() - 1
    return tree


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
