"""The logistic regressions that keep the blend near the labelled-only baseline."""

import numpy as np

from fewlabel._auto.logistic import FREE_INTERCEPT, fit_logistic, row_span
from fewlabel._base.types import Flags, Floats, Ints

BASELINE = "logistic regression"
# Each one's penalty on the intercept. A free intercept puts the border amid the labelled rows; on
# a wide table, the middle of all rows is a far steadier place for it.
ANCHORS = {"centred logistic regression": 0.1, BASELINE: FREE_INTERCEPT}


def fit_anchors(
    sample: Floats, labelled: Floats, candidates: Flags, length: float, folds: list[Ints]
) -> tuple[dict[str, Floats], list[Floats]]:
    """Return each anchor's readout, and its logits for the sample.

    Rows are standard coordinates; times ``length``, they are rotated standardised rows. The rows in
    ``folds`` lead both ``sample`` and ``labelled``, and are scored with their fold left out.
    """
    rows, back = labelled[:, :-1] * length, np.eye(labelled.shape[1] - 1)
    if rows.shape[1] > len(rows):
        spanned, mixture = row_span(rows)
        rows, back = spanned, rows.T @ mixture
    readouts, scores = {}, []
    for name, penalty in ANCHORS.items():
        weights, intercepts = fit_logistic(rows, candidates, penalty)
        slopes = back @ weights * length
        readouts[name] = _centred(np.vstack([slopes, np.zeros(len(intercepts)), intercepts]))
        logits = sample[:, :-1] @ slopes + intercepts
        for fold in folds:
            rest = np.delete(rows, fold, axis=0), np.delete(candidates, fold, axis=0)
            weights, intercepts = fit_logistic(*rest, penalty)
            logits[fold] = rows[fold] @ weights + intercepts
        scores.append(_centred(logits))
    return readouts, scores


def _centred(by_class: Floats) -> Floats:
    return by_class - by_class.mean(axis=1, keepdims=True)
