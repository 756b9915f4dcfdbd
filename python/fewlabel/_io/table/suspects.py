"""Warns of rows and columns that are read as told, but are probably not samples or features."""

import re
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel._base.messages import Message
from fewlabel._base.types import Matrix
from fewlabel._base.wording import listed
from fewlabel._io.cells import gist
from fewlabel._io.errors import warn
from fewlabel._io.raw.source import Source
from fewlabel._io.request import Request
from fewlabel._preprocessing.ids import id_columns, is_named_like_an_id
from fewlabel._preprocessing.matrix import WIDE, with_stored
from fewlabel._preprocessing.text import FEW_LEVELS

_TOTAL = re.compile(
    r"((grand )?totals?|sum|mean|average|median|sd|std|stdev|sem|min|max):?", re.IGNORECASE
)


def warn_of_rows(source: Source, X: pd.DataFrame, numbers: Matrix, ids: list[str]) -> None:
    if sparse.issparse(numbers):
        numbers = numbers.tocsr()
        last = numbers[-1:].toarray()[0]
        sums = with_stored(numbers, np.nan_to_num(numbers.data)).sum(axis=0) - last
        is_empty = with_stored(numbers, np.isnan(numbers.data)).sum(axis=1) == X.shape[1]
    else:
        last, sums = numbers[-1], numbers[:-1].sum(axis=0, where=~np.isnan(numbers[:-1]))
        is_empty = X.isna().to_numpy().all(axis=1)
    summaries = [row for row in range(len(X))[-8:] if _TOTAL.fullmatch(ids[row])]
    if len(X) > 5 and last.any() and np.allclose(last, sums, atol=0):
        summaries.append(len(X) - 1)
    if summaries:
        warn(
            f"{source.place(summaries[0], 0).capitalize()} looks like totals or averages, but is "
            "used as a sample. If it is not one, delete it."
        )
    if source.request.features_in_rows and X.columns[-1].lower() in ("total", "totals", "sum"):
        last = X.columns[-1]
        warn(Message("{!r} is used as a feature. If it holds sums, pass it to {drop}.", last))
    if X.shape[1] > 1 and len(empty := np.flatnonzero(is_empty)):
        more = f" and {len(empty) - 1:,} more have" if len(empty) > 1 else " has"
        warn(
            f"{source.place(empty[0], 0).capitalize()}{more} no feature's value, so any label for "
            "it is a guess. If it is a note and not a sample, delete it."
        )


def warn_of_repeated_ids(ids: list[str], request: Request) -> None:
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        message = f"Some ids are repeated: {listed(repeated, 3)}. Each row is a sample of its own."
        if request.group is None:
            message = Message(
                "{} If they name subjects, such as patients, pass their column to {group}, or the "
                "accuracy will look better than it is.",
                message,
            )
        warn(message)


def warn_of_repeated_names(names: list[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        warn(
            f"Some column names are repeated: {listed(repeated, 3)}. "
            f"All are used; a second of one name is called, for example, '{repeated[0]} (2)'."
        )


def warn_of_spellings(source: Source, texts: Mapping[int, pd.Categorical]) -> None:
    for column in {id(values.dtype): at for at, values in texts.items()}.values():
        spellings: dict[str, str] = {}
        for level in texts[column].categories:
            if (first := spellings.setdefault(gist(level), level)) != level:
                return warn(
                    f"Column {source.header[column]!r} holds both {first!r} and {level!r}, which "
                    "are read as two categories. If they are one, spell them alike."
                )


def warn_of_ids(
    source: Source, numbers: Matrix, numeric: list[int], texts: Mapping[int, pd.Categorical]
) -> None:
    header, request = source.header, source.request
    has_ids = request.id_column is not None or source.own_ids is not None
    if has_ids and (request.features_in_rows or len(numeric) >= WIDE):  # They are genes or such.
        numbers, numeric = numbers[:, :0], []
    suspects = {at for at in (*numeric, *texts) if is_named_like_an_id(header[at])}
    for at, values in texts.items():
        if len(values.categories) > min(FEW_LEVELS, len(values) - 1):
            suspects.add(at)
    if numeric and not sparse.issparse(numbers):
        found = id_columns(numbers, pd.Index([header[at] for at in numeric], dtype=object))
        suspects.update(numeric[at] for at in found)
    if names := [header[at] for at in sorted(suspects)]:
        warn(
            Message(
                "Column {!r} looks like an id, but is read as a feature. If it is an id, pass it "
                "to {id_column}, {group} or {drop}.{}",
                names[0],
                f" So do {listed(names[1:])}." if names[1:] else "",
            )
        )
