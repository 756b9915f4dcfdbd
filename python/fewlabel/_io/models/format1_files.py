"""Reads the header of format 1, which had its own names for fields and did not name their kinds."""

from types import SimpleNamespace
from typing import Any

import numpy as np

from fewlabel._io.models.annotations import checked
from fewlabel._io.models.container import Arrays
from fewlabel._io.models.document import random_state
from fewlabel._io.models.objects import build
from fewlabel._preprocessing.encoding import Encoding

# Any other field of an estimator is a public attribute, less its trailing underscore.
_PRIVATE = "candidates committee encoding exact metric most_missing node_shares points priors"
_PRIVATE += " sample_rows scaling sharpness voters"
_ATTRIBUTES = {name: f"_{name}" for name in _PRIVATE.split()} | {
    "feature_names": "feature_names_in_",
    "n_features": "n_features_in_",
    "n_neighbors": "_k",
    "subspaces": "_members",
}
_MEMBERS = {
    "rank_axes": "main axes of ranks",
    "gaussian": "Gaussian kernel",
    "rank_graph": "graph of ranks",
    "raw_graph": "graph of raw values",
    "direction_graph": "graph of directions",
    "centred_logistic": "centred logistic regression",
    "logistic": "logistic regression",
}


def decode(document: Any, arrays: Arrays) -> Any:
    def value(node: Any, name: str) -> Any:
        if name == "feature_names":
            return np.array(node, dtype=object)
        if name in ("categories", "weights") and isinstance(node, list):
            return dict(node)
        if isinstance(node, list):
            return [value(item, name) for item in node]
        if not isinstance(node, dict):
            return arrays.get(node, node)
        if "parameters" in node:
            fitted = {key: value(held, key) for key, held in node.get("fitted", {}).items()}
            given = {key: parameter(held) for key, held in node["parameters"].items()}
            return _estimator(node, given, fitted)
        return _record(name, {key: value(held, key) for key, held in node.items()})

    def parameter(node: Any) -> Any:
        match node:
            case {"by_class": pairs}:
                return dict(pairs)
            case {"in_order": shares}:
                return shares
            case {"key": key, "position": position, "has_gauss": has_gauss, "gauss": gauss}:
                return random_state(key, position, has_gauss, gauss)
        return value(node, "") if isinstance(node, dict) else node

    return value(document, "")


def _estimator(node: Any, parameters: dict[str, Any], fitted: dict[str, Any]) -> Any:
    state = parameters | {_ATTRIBUTES.get(name, f"{name}_"): held for name, held in fitted.items()}
    if (chosen := fitted.get("reduct", fitted.get("selected"))) is not None:
        state["_chosen"] = chosen
    if "subspaces" in fitted:
        state["subspaces_"] = [member.columns for member in fitted["subspaces"]]
    if "output" in node:
        state["_sklearn_output_config"] = {"transform": node["output"]}
    return build(node.get("kind", "PartialLabelKNN"), state, 1)  # A voter names no kind.


def _record(name: str, fields: dict[str, Any]) -> Any:
    match name, fields:
        case "encoding", _:
            return checked(Encoding, **fields)
        case "scaling" | "metric", _:
            return build(name.title(), fields, 1)
        case "assessment", {"interval": interval}:
            return build("Assessment", fields | {"interval": tuple(interval)}, 1)
        case "subspaces", {"columns": columns, "bases": bases}:
            return build("Subspace", {"columns": columns, "models": bases}, 1)
        case "bases", {"kind": "ridge", "codes": codes, **rest}:
            return build("RidgeBase", {"classes_": codes, **rest}, 1)
        case "bases", {"kind": "1nn", "codes": codes, "points": points}:
            return build("NearestBase", {"rows": points, "codes": codes}, 1)
        case "committee", _:
            return SimpleNamespace(**fields)
    return {_MEMBERS.get(key, key): held for key, held in fields.items()}
