"""Stores and rebuilds scikit-learn's decision trees.

Their constructor is private, and each release may add to what a tree and its nodes hold. So the
installed release grows a stump, which supplies all that the file lacks.
"""

import warnings
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeClassifier

from fewlabel._io import limits

# By the name of each field in the file: the tree's attribute, and its type.
_FIELDS = {
    "left_child": ("children_left", np.int64),
    "right_child": ("children_right", np.int64),
    "feature": ("feature", np.int64),
    "threshold": ("threshold", np.float64),
    "impurity": ("impurity", np.float64),
    "n_node_samples": ("n_node_samples", np.int64),
    "weighted_n_node_samples": ("weighted_n_node_samples", np.float64),
    "missing_go_to_left": ("missing_go_to_left", np.uint8),
}


def stored_tree(model: Any) -> tuple[Any, Any]:
    """Return the nodes, and each one's shares of the classes."""
    if getattr(model, "categorical_features", None) is not None:
        raise ValueError("a decision tree has categorical_features")
    tree = model.tree_
    nodes = np.empty(tree.node_count, [(name, kind) for name, (_, kind) in _FIELDS.items()])
    for name, (attribute, _) in _FIELDS.items():
        nodes[name] = getattr(tree, attribute)
    return nodes, tree.value


def restored_tree(n_features: int, nodes: Any, values: Any) -> dict[str, Any]:
    """Return the attributes that this release gives a fitted tree, with ``tree_`` as stored."""
    if not _form_a_tree(n_features, nodes, values):
        raise ValueError("the nodes of a decision tree do not form a tree")
    model = _stump(n_features, n_classes=values.shape[2])
    make, arguments, state = model.tree_.__reduce__()  # As pickle would make it again.
    tree = model.tree_ = make(*arguments)
    filled = state["nodes"][np.where(nodes["left_child"] == -1, -1, 0)]  # Its leaf, or its root.
    for name in _FIELDS:
        filled[name] = nodes[name]
    tree.__setstate__(state | {"node_count": len(nodes), "nodes": filled, "values": values})
    tree.max_depth = tree.compute_node_depths().max() - 1
    if model.apply(np.zeros((1, n_features)))[0] != _leaf_of_zeros(nodes):
        raise ValueError("this release of scikit-learn reads a tree differently. Upgrade fewlabel")
    parameters = model.get_params()
    return {name: held for name, held in vars(model).items() if name not in parameters}


def _form_a_tree(n_features: int, nodes: Any, values: Any) -> bool:
    """Compiled code follows the nodes on trust."""
    splits = np.flatnonzero((nodes["left_child"] != -1) | (nodes["right_child"] != -1))
    children = np.array([nodes["left_child"][splits], nodes["right_child"][splits]])
    features = nodes["feature"][splits]
    return bool(
        values.shape[:-1] == (*nodes.shape, 1)
        and values.size
        and 0 < n_features * values.shape[2] <= limits.MAX_CELLS
        and (children > splits).all()
        and np.array_equal(np.sort(children, axis=None), np.arange(1, len(nodes)))
        and ((features >= 0) & (features < n_features)).all()
    )


def _stump(n_features: int, n_classes: int) -> Any:
    X = np.zeros((n_classes, n_features), dtype=np.float32)
    X[0, 0] = 1
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # Of so many classes.
        return DecisionTreeClassifier(random_state=0).fit(X, np.arange(n_classes))


def _leaf_of_zeros(nodes: Any) -> int:
    at = 0
    while nodes["left_child"][at] != -1:
        at = nodes["left_child" if nodes["threshold"][at] >= 0 else "right_child"][at]
    return at
