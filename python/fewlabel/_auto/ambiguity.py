"""Shares an ambiguous row among its candidates."""

import numpy as np
from scipy.special import logit, softmax

from fewlabel._base.types import Flags, Floats

_PRIOR_ROWS = 10


def decoy_odds(candidates: Flags, targets: Floats) -> Floats:
    """Return the log odds that each class is listed for a row of another, given class shares."""
    named = ~candidates.all(axis=1)
    listed, held, n_rows = candidates[named].sum(axis=0), targets[named].sum(axis=0), named.sum()
    typical = (listed.sum() - n_rows + 0.5) / (n_rows * (len(listed) - 1) + 1)
    return logit((listed - held + _PRIOR_ROWS * typical) / (n_rows - held + _PRIOR_ROWS))


def resolve(logits: Floats, candidates: Flags, decoys: Floats) -> Floats:
    """Doubt a class that is often listed in error, or it would swallow those it appears beside."""
    # Bayes' rule would take the whole log odds, but they feed back into their own estimate.
    return softmax(np.where(candidates, logits - decoys / 2, -np.inf), axis=1)
