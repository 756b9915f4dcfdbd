"""How much each part counts. ``bench/tune_auto.py`` fits the constants."""

from dataclasses import dataclass

import numpy as np
from scipy.special import softmax

from fewlabel._likelihood import candidate_loss, minimise
from fewlabel._types import Flags, Floats

CONSTANTS = {
    "separation": 4.12,
    "error": 0.65,
    "scale": 0.22,
    "scale by classes": 0.75,
    "baseline": 0.33,
    "main axes of ranks": 0.48,
    "main axes of raw values": -0.27,
    "whitened directions": -0.69,
    "Gaussian kernel": 0.24,
    "graph of ranks": -0.45,
    "graph of raw values": 0.38,
    "graph of directions": 0.52,
}
_TRUST_IN_RULE = 30.0


@dataclass(frozen=True)
class Record:
    """How each part did on one table."""

    names: list[str]
    errors: Floats
    separations: Floats
    n_labelled: int
    n_classes: int


def separation(scores: Floats) -> float:
    """Return how far rows lie from the borders between classes, which needs no labels."""
    centred = scores - scores.mean(axis=0)
    second, best = np.sort(centred, axis=1)[:, -2:].mean(axis=0)
    spread = np.sqrt((centred**2).sum(axis=1).mean())
    return float(np.log((best - second + 1e-12) / (spread + 1e-9)))


def weights_by_rule(record: Record, constants: dict[str, float] = CONSTANTS) -> Floats:
    """Return each part's factor in the logits, and last the baseline's."""
    shares = softmax(
        np.array([constants[name] for name in record.names])
        + constants["separation"] * record.separations
        - constants["error"] * np.sqrt(record.n_labelled) * np.log(record.errors + 1e-3)
    )
    scale = np.exp(constants["scale"]) * record.n_classes ** constants["scale by classes"]
    return np.r_[scale * shares, constants["baseline"]]


def refined(weights: Floats, left_out: Floats, candidates: Flags) -> Floats:
    """Move the weights towards those that predict left-out labels best, as far as labels warrant.

    ``left_out`` holds scores by part, labelled row and class.
    """
    units = np.r_[np.full(len(weights) - 1, weights[:-1].sum()), 1]

    def loss(shares: Floats) -> tuple[float, Floats]:
        value, slopes = candidate_loss(np.tensordot(shares * units, left_out, 1), candidates)
        moved = shares - weights / units
        slopes = units * np.tensordot(left_out, slopes, 2) + 2 * _TRUST_IN_RULE * moved
        return value + _TRUST_IN_RULE * (moved @ moved), slopes

    return units * minimise(loss, weights / units, least=0)
