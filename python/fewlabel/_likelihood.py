"""Fits logits to sets of candidate classes."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import Bounds, minimize

from fewlabel._types import Flags, Floats


def candidate_loss(logits: Floats, candidates: Flags) -> tuple[float, Floats]:
    """Return minus the log probability that each row is among its candidates, and its slopes."""
    totals, shares = _log_total_and_shares(logits)
    inside_totals, inside_shares = _log_total_and_shares(np.where(candidates, logits, -np.inf))
    return totals - inside_totals, shares - inside_shares


def _log_total_and_shares(logits: Floats) -> tuple[float, Floats]:
    best = logits.max(axis=1, keepdims=True)
    odds = np.exp(logits - best)
    totals = odds.sum(axis=1, keepdims=True)
    return float(np.sum(best + np.log(totals))), odds / totals


def minimise(
    loss: Callable[[Floats], tuple[float, Floats]], start: Floats, least: float | None = None
) -> Floats:
    # L-BFGS-B wakes SciPy's own BLAS threads, which fight NumPy's: a fit took 30 times as long.
    bounds = None if least is None else Bounds(least)
    options = {"ftol": 1e-6, "maxfun": 2000}
    return minimize(loss, start, jac=True, method="TNC", bounds=bounds, options=options).x
