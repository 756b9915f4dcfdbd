"""Checks between fields, for what the names of axes cannot say."""

from typing import Any

import numpy as np

from fewlabel import _core
from fewlabel._auto.committee import Committee
from fewlabel._auto.parts import MEMBERS, Diffusion, Gaussian
from fewlabel._io.models.place import Place
from fewlabel._preprocessing.encoding import Encoding


def check_classes(model: Any, place: Place) -> None:
    classes, given = model.classes_, model.transduction_
    is_sorted = len(classes) > 1 and (classes[:-1] < classes[1:]).all()
    place.at("classes").require(is_sorted, "must hold two or more classes, in order")
    is_among = given.dtype == classes.dtype and np.isin(given, classes).all()
    place.at("transduction").require(is_among, "holds a label that is not a class")


def check_candidates(model: Any, place: Place) -> None:
    place.at("candidates").require(model._candidates.any(axis=1).all(), "has an empty row")


def check_voters(model: Any, place: Place) -> None:
    widths = [voter._points.shape[1] if hasattr(voter, "_points") else 0 for voter in model._voters]
    place.at("voters").require(widths == list(map(len, model.reducts_)), "do not fit the reducts")


def check_graph(model: Any, place: Place) -> None:
    is_precomputed = model.graph == "precomputed"
    has_table = hasattr(model, "_points"), hasattr(model, "_scaling")
    place.require(has_table == (not is_precomputed,) * 2, f"does not fit graph={model.graph!r}")
    if is_precomputed:
        place.at("node_shares").match_size("features", len(model._node_shares))


def check_encoding(encoding: Encoding, place: Place) -> None:
    n_features, categories = place.sizes["features"], encoding.categories
    place.require(all(column < n_features for column in categories), "names a column out of range")
    is_distinct = all(len(set(names)) == len(names) for names in categories.values())
    place.require(is_distinct, "repeats a category")
    n_encoded = n_features + sum(len(names) - 1 for names in categories.values())
    place.match_size("encoded columns", n_encoded)


def check_committee(committee: Committee, place: Place) -> None:
    sample = committee.sample
    place.at("n_labelled").require(committee.n_labelled <= len(sample), "is out of range")
    place.at("sample").require((sample != sample[0]).any(), "is constant")
    for coordinates in committee.coordinates.values():
        # New rows are divided by the length of each axis but the last.
        axes = coordinates[:, :-1]
        place.at("coordinates").require(axes.size and axes.any(axis=0).all(), "lack an axis")
        is_whole = abs(np.sum(coordinates**2) / len(coordinates) - 1) < 1e-5
        place.at("coordinates").require(is_whole, "must have a mean squared length of 1")
    n_distinct = len(np.unique(_core.first_copies(sample, 1)))
    for name, readout in committee.readouts.items():
        member = MEMBERS[name]
        if isinstance(member, Diffusion):
            n_terms = n_distinct
        elif isinstance(member, Gaussian):
            n_terms = len(sample) + 1
        else:
            n_terms = committee.coordinates[member.scaling].shape[1] + 1
        place.at("readouts").require(len(readout) == n_terms, f"do not fit the {name}")
