"""Learns the support from a fit, and applies it to the training rows and to their tests."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import softmax

from fewlabel._auto.members.expansion import Expansion
from fewlabel._auto.stack.stacking import StackFit
from fewlabel._auto.trust.fairness import find_bias, shortfall_of_priors
from fewlabel._auto.trust.neighborhoods import Neighborhoods
from fewlabel._auto.trust.reference import Reference
from fewlabel._auto.trust.regions import Regions, find_regions, suspect_classes
from fewlabel._auto.trust.row_limits import Scales
from fewlabel._auto.trust.support import BEYOND_A_LIMIT, UNFAIR, Limits, RowSupport, Support
from fewlabel._base.types import Flags, Floats, Ints

_FIRMNESS = 3
_LEAST_EXACT = 0.2  # Of a class's labels.


@dataclass(frozen=True)
class TrainingSupport:
    model: Support
    rows: RowSupport  # The tested rows are judged without their subjects' labels.
    regions: Regions
    groups: Ints  # Of rows with no label: 0, 1, ... from the largest, or -1.
    bias: str  # How the labelled rows differ from the blank ones, if they do.
    shortfall: float | None  # See ``shortfall_of_priors``.


def measure_support(
    fit: StackFit,
    scores: Floats,
    blank: Flags,
    nearby: Neighborhoods,
    scales: Scales,
    priors: Floats | None,
) -> TrainingSupport:
    """A row whose label was left out as suspect is blank to the fit, but is not in ``blank``."""
    data, space, labels = fit.data, fit.data.space, fit.data.labels
    shares = softmax(scores, axis=1)
    shares[data.labelled] = fit.shares
    firm = shares[space.node_rows] ** _FIRMNESS
    firm /= firm.sum(axis=1, keepdims=True)
    batch = np.zeros(len(scores), dtype=str) if labels.batch is None else labels.batch
    given = data.given(data.labelled)
    tested_batches = np.unique(batch[given if len(given) else data.labelled])
    other_batch = ~np.isin(batch, tested_batches)
    limits, nodes = Limits.fit(data, scales.limits), space.node_rows
    is_far = limits.remoteness(space.rows.coordinates["standard"][nodes], space.threads) > 1
    regions = find_regions(fit, nearby, shares, firm, is_far, other_batch[nodes])

    usual = blank & ~other_batch & (nearby.near @ ((regions.regions >= 0) | regions.moved) < 0.5)
    bias = find_bias(fit, scores, usual, priors is not None)
    shortfall = shortfall_of_priors(fit, scores, blank, priors)
    # An ambiguous test passes if any candidate wins, so it cannot show that the right one does.
    held = labels.candidates[given]
    n_exact, is_named = held[labels.exact[given]].sum(axis=0), held.any(axis=0)
    n_labels = fit.shares[~data.blank[data.labelled]].sum(axis=0)
    seldom_exact = is_named & (n_exact <= _LEAST_EXACT * n_labels)
    # A new row that comes without its batch may get such a class from its batch alone.
    is_confounded = np.isin(batch, limits.confounded_batches) & ~labels.blank
    by_batch = labels.candidates[is_confounded].any(axis=0)
    by_node = np.c_[regions.unnamed, UNFAIR * regions.moved]
    by_row = nearby.near @ by_node
    model = Support(
        limits=limits,
        tested_batches=[] if labels.batch is None else tested_batches.tolist(),
        untested=np.where(~is_named | by_batch | bool(bias) | (shortfall is not None), UNFAIR, 0),
        seldom_exact=seldom_exact,
        suspect_classes=suspect_classes(
            by_row[blank, 0], scores[blank].argmax(axis=1), len(n_exact)
        ),
        reference=Reference.of(fit, nearby, firm),
        regions=Expansion(space.batches.view, nearby.basis, by_node),
    )
    rows = _of_training_rows(model, fit, scores, scales.is_odd, by_row)
    rows, groups = replace(rows, unnamed=rows.unnamed * blank), regions.groups(nearby.near, blank)
    return TrainingSupport(model, rows, regions, groups, bias, shortfall)


def _of_training_rows(
    model: Support, fit: StackFit, scores: Floats, is_odd: Flags, by_region: Floats
) -> RowSupport:
    data, space, codes = fit.data, fit.data.space, scores.argmax(axis=1)
    codes[data.tested] = fit.nested.argmax(axis=1)
    rows = model.of_rows(space.rows, codes, data.labels.batch, is_odd, by_region, space.threads)
    assert model.reference is not None
    subjects = np.arange(data.n_tested) if data.tested_groups is None else data.tested_groups
    asked = space.rows.take(data.tested), codes[data.tested], space.threads, subjects
    for name, values in model.reference.nearness(*asked).items():
        rows.traits[name][data.tested] = values
    unreached = getattr(fit.stack.lone_method, "unsupported_", False)
    return replace(rows, unnamed=np.maximum(rows.unnamed, BEYOND_A_LIMIT * unreached))
