"""Builds the stages of a default classifier from what format 1 stored: a sample of its rows."""

from typing import Any

import numpy as np

from fewlabel import _core
from fewlabel._auto.members.kernels import (
    Basis,
    Expansion,
    GaussianBasis,
    LinearBasis,
    axis_variances,
    neighbor_basis,
)
from fewlabel._auto.representation import Representation, Space, scaled, scalings
from fewlabel._auto.stacking import Stack
from fewlabel._auto.suggestions import Pool
from fewlabel._auto.support import Support
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats
from fewlabel._preprocessing.stage import Preprocessing


def migrate_default(state: dict[str, Any]) -> dict[str, Any]:
    """Turn the attributes of release 0.2.0's fitted ``AutoClassifier`` into today's."""
    state = dict(state)
    old, encoding = state.pop("_committee"), state.pop("_encoding")
    sample, points = old.sample, old.coordinates
    varying = np.flatnonzero((sample != sample[0]).any(axis=0))
    counted = varying[np.unique(encoding.sources[varying], return_index=True)[1]]
    spaces = {name: _space(kind, sample, points[name]) for name, kind in scalings(sample).items()}
    predictors: dict[str, Any] = {
        name: Expansion(space, basis, old.readouts[name])
        for name, (space, basis) in _bases(sample, points).items()
    }
    labelled = points["standard"][: old.n_labelled]
    stages = {
        "_preprocessing": Preprocessing(None, encoding, np.empty(0, dtype=np.int64), counted),
        "_representation": Representation(spaces),
        "_stack": Stack(predictors, dict(old.weights)),
        "_temperature": 1 / state.pop("_sharpness"),
        "_support": Support(labelled, old.reach, state.pop("_most_missing")),
        "_pool": Pool(state.pop("_sample_rows"), points["ranks"], state.pop("_exact")),
        "findings_": [],
    }
    return {**state, **stages}


def _space(scaling: Any, sample: Floats, coordinates: Floats) -> Space:
    rows, inside = scaled(scaling, sample, 1), coordinates[:, :-1]
    length = float(np.linalg.norm(rows) / np.sqrt(len(rows)))
    return Space(scaling, length, rows.T @ (inside / (squared_lengths(inside.T) * length)))


def _bases(sample: Floats, points: dict[str, Floats]) -> dict[str, tuple[str, Basis]]:
    nodes = np.unique(_core.first_copies(sample, 1), return_inverse=True)[1]
    standard, plain = points["standard"], LinearBasis(np.ones(points["standard"].shape[1]))
    return {
        "main axes of ranks": ("ranks", LinearBasis(np.sqrt(axis_variances(points["ranks"])))),
        "Gaussian kernel": ("standard", GaussianBasis(standard)),
        "graph of ranks": ("ranks", neighbor_basis(points["ranks"], nodes, 7, False)),
        "graph of raw values": ("raw", neighbor_basis(points["raw"], nodes, 7, False)),
        "graph of directions": ("standard", neighbor_basis(standard, nodes, 10, True)),
        "centred logistic regression": ("standard", plain),
        "logistic regression": ("standard", plain),
    }
