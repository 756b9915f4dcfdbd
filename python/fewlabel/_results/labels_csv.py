"""Spells the table of results for the files that ``label`` and ``predict`` write."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._io.output import Sheet


def labels_sheet(ids: Sequence[str], results: pd.DataFrame) -> Sheet:
    columns = [_cells(str(name), column) for name, column in results.items()]
    return ["id", *results.columns], list(zip(ids, *columns, strict=True))


def _cells(name: str, column: pd.Series) -> Any:
    if name in ("unsupported", "accepted"):
        return np.where(column, "yes", "no")
    if name in ("label_next", "new_group"):
        return column.to_numpy(dtype=object, na_value="")
    return column.to_numpy().round(4) if column.dtype.kind == "f" else column.to_numpy()
