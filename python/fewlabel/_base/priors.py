"""The classes' shares before any row is seen."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from fewlabel._base.labels import Labels
from fewlabel._base.types import Floats


def class_priors(priors: Any, labels: Labels) -> Floats:
    """Return the given priors, or the labels' shares with one more label for each class."""
    if priors is None:
        named = ~labels.blank
        shares = 1 + (labels.candidates[named] / labels.sizes[named, None]).sum(axis=0)
        return shares / shares.sum()
    classes = labels.classes.tolist()
    if hasattr(priors, "to_dict"):
        priors = priors.to_dict()
    listed = [priors.get(name, 0) for name in classes] if isinstance(priors, Mapping) else priors
    shares = np.asarray(listed)
    is_numeric = shares.dtype.kind in "iuf" and shares.shape == (len(classes),)
    if not (is_numeric and np.isfinite(shares).all() and (shares > 0).all()):
        raise ValueError(
            f"priors must be a dict or list with a positive number for each of the classes "
            f"{classes}; got {priors!r}."
        )
    return shares / shares.sum()
