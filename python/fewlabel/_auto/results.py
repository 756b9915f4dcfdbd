"""The table with a line for each row. Every output shows it."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from fewlabel._auto.model import NewRows
from fewlabel._auto.trust.decisions import COVERAGE, label_sets
from fewlabel._base.labels import SEPARATOR, Labels, distinct_sets
from fewlabel._base.types import Flags, Floats, Ints

N_SUGGESTED = 10


def probability_columns(classes: NDArray[Any], chances: Floats) -> dict[str, Floats]:
    return {f"p_{name}": column for name, column in zip(classes, chances.T, strict=True)}


def label_columns(classes: NDArray[Any], chances: Floats) -> dict[str, Any]:
    return {"label": classes[chances.argmax(axis=1)], "confidence": chances.max(axis=1)}


def new_results(
    classes: NDArray[Any], rows: NewRows, max_error: float, parents: dict[str, Flags] | None
) -> pd.DataFrame:
    chances, unsupported = rows.shown.chances, rows.together.support.unsupported
    table = pd.DataFrame(
        {
            **label_columns(classes, chances),
            "unsupported": unsupported,
            **probability_columns(classes, chances),
            "accepted": rows.together.least_errors() <= max_error,
            "label_set": _as_text(classes, label_sets(chances, unsupported, COVERAGE)),
        }
    )
    return with_safe_labels(table, parents, chances, rows.together.vouched_coarsely, max_error)


def with_safe_labels(
    table: pd.DataFrame,
    parents: dict[str, Flags] | None,
    chances: Floats,
    vouched: Floats | None,
    max_error: float,
) -> pd.DataFrame:
    """Add each row's label if it is accepted, or else its finest parent that is sure enough."""
    if parents is None or vouched is None:
        return table
    codes, names, is_safe = (
        chances.argmax(axis=1),
        [table["label"].astype(str)],
        [table["accepted"]],
    )
    for name, held in parents.items():
        names.append(name)
        is_safe.append(held[codes] & (vouched * (chances @ held) >= 1 - max_error))
    return table.assign(safe_label=np.select(is_safe, names, "").astype(object))


def training_results(
    labels: Labels,
    chances: Floats,
    unsupported: Flags,
    accepted: Flags,
    doubt: Floats,
    groups: Ints,
    suggested: Ints,
) -> pd.DataFrame:
    places, classes = np.zeros(len(chances), dtype=np.int64), labels.classes
    places[suggested] = np.arange(len(suggested)) + 1
    return pd.DataFrame(
        {
            "given": _as_text(classes, labels.candidates & ~labels.blank[:, None]),
            **label_columns(classes, chances),
            "kind": np.select([labels.exact, labels.blank], ["exact", "blank"], "ambiguous"),
            "unsupported": unsupported,
            "label_next": _numbers_from_one(places),
            **probability_columns(classes, chances),
            "accepted": accepted,
            "label_set": _as_text(classes, training_sets(labels, chances, unsupported, COVERAGE)),
            "doubt": doubt,
            "new_group": _numbers_from_one(groups + 1),
        }
    )


def training_sets(labels: Labels, chances: Floats, unsupported: Flags, coverage: float) -> Flags:
    sets = labels.candidates.copy()
    for rows in labels.blank, labels.ambiguous:
        sets[rows] &= label_sets(chances[rows], unsupported[rows], coverage)
    return sets


def _numbers_from_one(numbers: Ints) -> Any:
    return pd.arrays.IntegerArray(numbers, mask=numbers == 0)


def _as_text(classes: NDArray[Any], sets: Flags) -> NDArray[np.object_]:
    distinct, kinds = distinct_sets(sets)
    texts = [SEPARATOR.join(map(str, classes[held])) for held in distinct]
    return np.array(texts, dtype=object)[kinds]
