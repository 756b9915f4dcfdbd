"""How much each part counts. ``bench/tune_auto.py`` fits the constants."""

import numpy as np
from scipy.special import softmax

from fewlabel import _core
from fewlabel._auto.anchors import ANCHORS
from fewlabel._auto.minimise import minimise
from fewlabel._base.types import Flags, Floats

CONSTANTS = {
    "error": 0.92,
    "scale": 0.42,
    "scale by classes": 0.63,
    "main axes of ranks": 1.02,
    "Gaussian kernel": 0.57,
    "graph of ranks": -0.73,
    "graph of raw values": -0.21,
    "graph of directions": 0.81,
    "centred logistic regression": 0.3,
    "logistic regression": 0.06,
}
_TRUST_IN_RULE = 30.0


def weights_by_rule(
    errors: dict[str, float], shape: tuple[int, ...], constants: dict[str, float] = CONSTANTS
) -> Floats:
    """Return the factors in the logits of the parts with these left-out errors, then the anchors'.

    ``shape`` counts the labelled rows and the classes.
    """
    trust = constants["error"] * np.sqrt(shape[0])
    shares = softmax([constants[name] - trust * np.log(errors[name] + 1e-3) for name in errors])
    scale = np.exp(constants["scale"]) * shape[1] ** constants["scale by classes"]
    return np.r_[scale * shares, [constants[name] for name in ANCHORS]]


def refined(weights: Floats, left_out: Floats, candidates: Flags) -> Floats:
    """Move the weights towards those that predict left-out labels best, as far as labels warrant.

    ``left_out`` holds scores by member, labelled row and class.
    """
    units = np.ones(len(weights))
    units[: -len(ANCHORS)] = weights[: -len(ANCHORS)].sum()

    def loss(shares: Floats) -> tuple[float, Floats]:
        value, slopes = _core.candidate_loss(np.tensordot(shares * units, left_out, 1), candidates)
        moved = shares - weights / units
        slopes = units * np.tensordot(left_out, slopes, 2) + 2 * _TRUST_IN_RULE * moved
        return value + _TRUST_IN_RULE * float(moved @ moved), slopes

    return units * minimise(loss, weights / units, least=0)
