"""Builds the stages of a default classifier from what format 1 stored: a sample of its rows."""

from typing import Any

import numpy as np

from fewlabel import _core
from fewlabel._auto.assessment import Assessment
from fewlabel._auto.axis_weights import axis_variances, whitening
from fewlabel._auto.batches import BatchCorrection
from fewlabel._auto.members.expansion import (
    Basis,
    Expansion,
    GaussianBasis,
    LinearBasis,
    NeighborBasis,
    placed,
)
from fewlabel._auto.representation import Ranks, Representation, Space, scaled
from fewlabel._auto.stacking import Stack
from fewlabel._auto.suggestions import Pool
from fewlabel._auto.support import Support
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._preprocessing.scaling import Scaling, unit_variance
from fewlabel._preprocessing.stage import Preprocessing


def migrate_default(state: dict[str, Any]) -> dict[str, Any]:
    """Turn the attributes of release 0.2.0's fitted ``AutoClassifier`` into today's."""
    state = dict(state)
    old, encoding = state.pop("_committee"), state.pop("_encoding")
    sample, points = old.sample, old.coordinates
    varying = np.flatnonzero((sample != sample[0]).any(axis=0))
    counted = varying[np.unique(encoding.sources[varying], return_index=True)[1]]
    predictors: dict[str, Any] = {
        name: Expansion(space, basis, old.readouts[name])
        for name, (space, basis) in _bases(sample, points).items()
    }
    labelled, shares = points["standard"][: old.n_labelled], state["label_distributions_"]
    stages = {
        "_preprocessing": Preprocessing(None, None, encoding, np.empty(0, np.int64), counted),
        "_representation": Representation(_spaces(sample, varying, points), allows_for_gaps=False),
        "_batches": BatchCorrection("standard", dict(points), {}),
        "_stack": Stack(predictors, dict(old.weights), np.zeros(shares.shape[1])),
        "_temperatures": np.full(2, 1 / state.pop("_sharpness")),
        "_support": Support(labelled, old.reach, state.pop("_most_missing")),
        "_pool": Pool(
            state.pop("_sample_rows"), points["ranks"], state.pop("_exact"), np.empty(0, np.int64)
        ),
        "class_shares_": shares.mean(axis=0),
        "findings_": [],
        "assessment_": Assessment(**vars(state["assessment_"])),  # A pickle's lacks later fields.
    }
    return {**state, **stages}


def _spaces(sample: Floats, columns: Ints, points: dict[str, Floats]) -> dict[str, Space]:
    standard, spaces = unit_variance(sample[:, columns]), {}
    scalings: dict[str, Scaling | Ranks] = {
        "standard": standard,
        "ranks": Ranks(np.sort(np.array(sample.T[columns], order="C"))),
        "raw": Scaling(standard.offset, np.full(len(columns), standard.width.max())),
    }
    for name, scaling in scalings.items():
        rows, inside = scaled(sample, columns, scaling, 1).values, points[name][:, :-1]
        length = float(np.linalg.norm(rows) / np.sqrt(len(rows)))
        axes = rows.T @ (inside / (squared_lengths(inside.T) * length))
        spaces[name] = Space(columns, scaling, np.zeros(len(columns)), length, axes, 0.0)
    return spaces


def _bases(sample: Floats, points: dict[str, Floats]) -> dict[str, tuple[str, Basis]]:
    distinct, standard = np.unique(_core.first_copies(sample, 1)), points["standard"]
    ones = {name: np.ones(values.shape[1]) for name, values in points.items()}
    graphs = {name: NeighborBasis(ones[name], None, points[name][distinct], 7) for name in points}
    form = whitening(standard), len(sample)
    directions = NeighborBasis(*form, placed(standard[distinct], *form), 10)
    return {
        "main axes of ranks": ("ranks", LinearBasis(np.sqrt(axis_variances(points["ranks"])))),
        "Gaussian kernel": ("standard", GaussianBasis(ones["standard"], standard)),
        "graph of ranks": ("ranks", graphs["ranks"]),
        "graph of raw values": ("raw", graphs["raw"]),
        "graph of directions": ("standard", directions),
        "centred logistic regression": ("standard", LinearBasis(ones["standard"])),
        "logistic regression": ("standard", LinearBasis(ones["standard"])),
    }
