"""Builds format 2's parts of a default classifier from what format 1 held: a sample of its rows."""

from typing import Any

import numpy as np

from fewlabel import _core
from fewlabel._auto.members.expansion import (
    Basis,
    GaussianBasis,
    LinearBasis,
    NeighborBasis,
    placed,
)
from fewlabel._auto.space.axis_weights import axis_variances, whitening
from fewlabel._auto.space.representation import Ranks, scaled
from fewlabel._auto.trust.assessment import Assessment
from fewlabel._base.distances import squared_lengths
from fewlabel._base.types import Floats, Ints
from fewlabel._io.models.stand_ins import stand_in
from fewlabel._preprocessing.scaling import Scaling, unit_variance


def as_format2(state: dict[str, Any]) -> dict[str, Any]:
    state = dict(state)
    old, encoding = state.pop("_committee"), state.pop("_encoding")
    sample, points = old.sample, old.coordinates
    varying = np.flatnonzero((sample != sample[0]).any(axis=0))
    counted = varying[np.unique(encoding.sources[varying], return_index=True)[1]]
    predictors: dict[str, Any] = {
        name: _part("Expansion", space=space, basis=basis, weights=old.readouts[name])
        for name, (space, basis) in _bases(sample, points).items()
    }
    labelled, shares = points["standard"][: old.n_labelled], state["label_distributions_"]
    none, exact = np.empty(0, np.int64), state.pop("_exact")
    stages = {
        "_preprocessing": _part("Preprocessing", encoding=encoding, ignored=none, counted=counted),
        "_representation": _part(
            "Representation", spaces=_spaces(sample, varying, points), allows_for_gaps=False
        ),
        "_batches": _part("BatchCorrection", space="standard", reference=dict(points), shifts={}),
        "_stack": _part(
            "Stack",
            predictors=predictors,
            weights=dict(old.weights),
            offsets=np.zeros(shares.shape[1]),
        ),
        "_temperatures": np.full(2, 1 / state.pop("_sharpness")),
        "_support": _part(
            "Support", points=labelled, radius=old.reach, max_missing=state.pop("_most_missing")
        ),
        "_pool": _part(
            "Pool", rows=state.pop("_sample_rows"), points=points["ranks"], exact=exact, first=none
        ),
        "class_shares_": shares.mean(axis=0),
        "findings_": [],
        "assessment_": Assessment(**vars(state["assessment_"])),  # A pickle's lacks later fields.
    }
    return {**state, **stages}


def _part(kind: str, **fields: Any) -> Any:
    return stand_in(kind)(**fields)


def _spaces(sample: Floats, columns: Ints, points: dict[str, Floats]) -> dict[str, Any]:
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
        spaces[name] = _part(
            "Space",
            columns=columns,
            scaling=scaling,
            centre=np.zeros(len(columns)),
            length=length,
            axes=axes,
            residual=0.0,
        )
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
