"""Warns of rows and columns that are read as told, but are probably not samples or features."""

import re
import warnings
from collections import Counter
from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel._base.types import Floats, Matrix
from fewlabel._base.wording import listed
from fewlabel._io.readers.cells import gist
from fewlabel._io.readers.request import Request
from fewlabel._io.readers.source import Source
from fewlabel._preprocessing.matrix import with_stored

MANY_CATEGORIES = 20

_TOTAL = re.compile(
    r"((grand )?totals?|sum|mean|average|median|sd|std|stdev|sem|min|max):?", re.IGNORECASE
)
_PADDED = re.compile(r"\s*0\d+\s*")
_ID_NAME = re.compile(
    r"(?i:(.*[ _.-])?(id|index)|unnamed: 0|(sample|patient|subject)[ _.-]?(id|no\.?|number)?"
    r"|(case|record|accession)[ _.-]?(id|no\.?|number)|mrn|barcode|.*编号|序号)"
    r"|.*[a-z]I[Dd]"
)


def warn_of_rows(source: Source, X: pd.DataFrame, numbers: Matrix, ids: list[str]) -> None:
    if sparse.issparse(numbers):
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
        warn(f"{X.columns[-1]!r} is used as a feature. If it holds sums, pass it to `drop`.")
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
            message += (
                " If they name subjects, such as patients, pass their column to `group`, or the "
                "accuracy will look better than it is."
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
    suspects = {at for at in (*numeric, *texts) if _ID_NAME.fullmatch(source.header[at])}
    for at, values in texts.items():
        if len(values.categories) > min(MANY_CATEGORIES, len(values) - 1):
            suspects.add(at)
    if sparse.issparse(numbers):  # Ids are seldom 0, so only well filled columns can hold them.
        is_filled = 2 * np.bincount(numbers.indices, minlength=len(numeric)) > len(source)
        is_filled[:2] = True
        kept = np.flatnonzero(is_filled)
        numbers, numeric = numbers[:, kept].toarray(), [numeric[at] for at in kept]
    if len(numbers) >= 8 and numeric:
        suspects.update(numeric[at] for at in _serial_columns(numbers))
    suspects.update(_padded_columns(source, numbers, numeric))
    if names := [source.header[at] for at in sorted(suspects)]:
        others = f" So do {listed(names[1:])}." if names[1:] else ""
        warn(
            f"Column {names[0]!r} looks like an id, but is read as a feature. "
            f"If it is an id, pass it to `id_column`, `group` or `drop`.{others}"
        )


def _serial_columns(numbers: Floats) -> list[int]:
    """Return the columns of whole numbers that count, rise or tell the rows apart like ids."""
    n_rows = len(numbers)
    rising = np.flatnonzero((numbers[1:] > numbers[:-1]).all(axis=0)).tolist()
    found = [at for at in rising if n_rows >= 20 and _are_serials(numbers[:, at])]
    low, high = numbers.min(axis=0), numbers.max(axis=0)
    is_count = high - low == n_rows - 1
    digits = np.floor(np.log10(np.maximum([low, high], 1)))
    is_code = (low >= 10_000) & (digits[0] == digits[1])
    likely = np.flatnonzero((is_count | is_code) & (low % 1 == 0) & (high % 1 == 0)).tolist()
    # In a table of counts many columns are like this by chance, so an id must stand out.
    if len(likely) <= 3:
        found += [at for at in likely if _are_serials(numbers[:, at])]
    found += [at for at in rising if is_count[at] and _are_serials(numbers[:, at])]
    if n_rows >= 10 and [_are_serials(column) for column in numbers.T[:2]] == [True, False]:
        found.append(0)
    return found


def _padded_columns(source: Source, numbers: Floats, numeric: list[int]) -> list[int]:
    """Return the columns whose first value has a leading zero, and that hardly repeat."""
    if not numeric:
        return []
    first_row = next(source.cells(numeric))
    padded = [at for at, cell in enumerate(first_row) if _PADDED.fullmatch(cell)]
    return [numeric[at] for at in padded if _are_serials(numbers[:, at])]


def _are_serials(values: Floats) -> bool:
    are_whole = (values % 1 == 0).all() and values.min() >= 0
    return bool(are_whole and len(np.unique(values)) >= 0.9 * len(values))


def warn(message: str) -> None:
    warnings.warn(message, stacklevel=3)
