"""The table of labels that ``label`` and ``predict`` both write."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fewlabel._base.labels import SEPARATOR
from fewlabel._base.types import Flags, Floats
from fewlabel._io.output import Sheet

Columns = Mapping[str, Iterable[Any]]


def yes_or_no(flags: Flags) -> NDArray[np.str_]:
    return np.where(flags, "yes", "no")


def decision_columns(classes: NDArray[Any], accepted: Flags, sets: Flags) -> Columns:
    kinds, kind_of_row = np.unique(sets, axis=0, return_inverse=True)
    texts = np.array([SEPARATOR.join(map(str, classes[kind])) for kind in kinds], dtype=object)
    return {"accepted": yes_or_no(accepted), "label_set": texts[kind_of_row.ravel()]}


def labels_sheet(
    before: Columns,
    classes: NDArray[Any],
    shares: Floats,
    after: Columns,
    last: Columns | None = None,
) -> Sheet:
    """Put each row's label and confidence, and later each class's share, among other columns."""
    rounded = shares.round(4)
    columns = {
        **before,
        "label": classes[shares.argmax(axis=1)],
        "confidence": rounded.max(axis=1),
        **after,
        **{f"p_{name}": share for name, share in zip(classes, rounded.T, strict=True)},
        **(last or {}),
    }
    return list(columns), list(zip(*columns.values(), strict=True))
