"""A trait is a number for each row, or for a whole fit. Its effect is a constant that is tuned."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import logit, softmax

from fewlabel._base.types import Floats

Traits = dict[str, Any]


def effect_of(traits: Traits, effects: Mapping[str, float]) -> Any:
    """Add up the effects. The trait "always" is 1."""
    return sum(
        effect * (1 if name == "always" else traits[name]) for name, effect in effects.items()
    )


def sureness(scores: Floats) -> Floats:
    """Return the log odds of each row's best class, if its scores are taken as logits."""
    return logit(softmax(scores, axis=1).max(axis=1).clip(0.001, 0.999))


def margins_of(scores: Floats) -> Floats:
    return np.diff(np.sort(scores)[:, -2:])[:, 0]
