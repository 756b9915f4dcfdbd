"""The logistic baseline as a member of the blend."""

import numpy as np

from fewlabel._logistic import fit_logistic, row_span
from fewlabel._types import Flags, Floats, Ints


def fit_baseline(
    sample: Floats, labelled: Floats, candidates: Flags, length: float, folds: list[Ints]
) -> tuple[Floats, Floats]:
    """Return the baseline's readout, and its logits for the sample.

    Rows are standard coordinates; times ``length``, they are rotated standardised rows. The rows in
    ``folds`` lead both ``sample`` and ``labelled``, and are scored with their fold left out.
    """
    rows = labelled[:, :-1] * length
    slopes, intercepts = fit_logistic(rows, candidates)
    logits = sample[:, :-1] @ (slopes * length) + intercepts
    rows = row_span(rows)[0] if folds and rows.shape[1] > len(rows) else rows
    for fold in folds:
        fitted = fit_logistic(np.delete(rows, fold, 0), np.delete(candidates, fold, 0))
        logits[fold] = rows[fold] @ fitted[0] + fitted[1]
    readout = np.vstack([slopes * length, np.zeros(len(intercepts)), intercepts])
    return readout - readout.mean(axis=1, keepdims=True), logits - logits.mean(
        axis=1, keepdims=True
    )
