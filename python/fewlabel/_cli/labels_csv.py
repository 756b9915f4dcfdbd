"""The table of labels that ``label`` and ``predict`` both write."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewlabel._base.types import Flags, Floats
from fewlabel._io.output import Sheet

Columns = Mapping[str, Iterable[Any]]


def yes_or_no(flags: Flags) -> NDArray[np.str_]:
    return np.where(flags, "yes", "no")


def labels_sheet(before: Columns, classes: NDArray[Any], shares: Floats, after: Columns) -> Sheet:
    """Put each row's label and confidence between other columns, and each class's share last."""
    rounded = shares.round(4)
    columns = {
        **before,
        "label": classes[shares.argmax(axis=1)],
        "confidence": rounded.max(axis=1),
        **after,
        **{f"p_{name}": share for name, share in zip(classes, rounded.T, strict=True)},
    }
    return list(columns), list(zip(*columns.values(), strict=True))
