"""Turns every form of ``y`` into sets of candidate classes."""

import warnings
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import column_or_1d

from fewlabel._base.frames import as_pandas
from fewlabel._base.types import Flags, Ints

BLANK_MARKERS = (-1, "-1", "?")
SEPARATOR = "|"
# In lower case. Such a label is read as a class, with a warning.
LIKE_BLANK = frozenset(
    {"nan", "<na>", "na", "n/a", "#n/a", "null", "none", "missing", "blank", "-1.0", "-", "--", "."}
    | {"unknown", "unlabeled", "unlabelled", "unassigned", "unannotated", "unclassified"}
    | {"undetermined", "undefined", "unidentified", "not assigned", "not available", "tbd"}
    | {"cannot tell", "can't tell", "don't know", "not sure", "unsure", "unclear"}
    | {"not applicable", "not collected", "not provided", "not reported", "[discrepancy]"}
)

_MANY_CLASSES = 10_000


class Candidates(frozenset[Any]):
    """One row's classes, already parsed: no member is a blank marker or holds a separator."""

    def __repr__(self) -> str:
        return "{" + ", ".join(map(repr, sorted(self))) + "}"


@dataclass(frozen=True)
class Labels:
    """Sorted ``classes``, and for each row the ones that it may have. A full row is blank."""

    classes: NDArray[Any]
    candidates: Flags
    groups: Ints | None = None  # A number for each subject, whose rows share a fold.
    batch: NDArray[np.str_] | None = None  # The name of each row's batch.
    targeted: Flags | None = None  # The rows that were labelled because of an earlier fit.

    def take(self, rows: Ints) -> "Labels":
        by_row = self.groups, self.batch, self.targeted
        taken: list[Any] = [None if values is None else values[rows] for values in by_row]
        return Labels(self.classes, self.candidates[rows], *taken)

    def keeping(self, rows: Ints) -> "Labels":
        """Return labels in which all other rows are blank."""
        candidates = np.ones_like(self.candidates)
        candidates[rows] = self.candidates[rows]
        return replace(self, candidates=candidates)

    @cached_property
    def sizes(self) -> Ints:
        return self.candidates.sum(axis=1)

    @property
    def exact(self) -> Flags:
        return self.sizes == 1

    @property
    def blank(self) -> Flags:
        return self.sizes == len(self.classes)

    @property
    def ambiguous(self) -> Flags:
        return ~self.exact & ~self.blank

    @property
    def exact_codes(self) -> Ints:
        """Each exact row's position in ``classes``, and -1 for the others."""
        return np.where(self.exact, self.candidates.argmax(axis=1), -1)


def as_labels(
    y: Any, *, unlabeled: Any = BLANK_MARKERS, separator: str | None = SEPARATOR
) -> NDArray[np.object_]:
    """Read labels that follow other conventions than fewlabel's own.

    Parameters
    ----------
    y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
        Labels, in any form that the estimators take.
    unlabeled : value or list of values, default=(-1, "-1", "?")
        What marks a blank row. ``None``, NaN, ``pd.NA`` and ``""`` always do.
    separator : str or None, default="|"
        What stands between the candidates in a string. ``None`` keeps strings whole.

    Returns
    -------
    ndarray of shape (n_rows,) and dtype object
        A frozen set of classes for each row, or ``None`` where it is blank. Every estimator
        takes it as ``y``, and scikit-learn's splitters can slice it.

    Examples
    --------
    >>> from fewlabel import as_labels
    >>> as_labels([-1, 1, 0], unlabeled=0).tolist()
    [{-1}, {1}, None]
    >>> as_labels(["ALL", "ALL or AML", "none"], unlabeled="none", separator=" or ").tolist()
    [{'ALL'}, {'ALL', 'AML'}, None]
    """
    if separator is not None and not (isinstance(separator, str) and separator):
        raise ValueError(f"separator must be a non-empty string or None, got {separator!r}.")
    try:
        markers = list(map(_plain, unlabeled if _is_group(unlabeled) else [unlabeled]))
    except ValueError:
        raise ValueError(
            f"unlabeled must be a string, a number or a list of those; got {unlabeled!r}."
        ) from None
    markers = [marker for marker in markers if not _is_missing(marker)]
    return label_sets(*read_sets(y, [*markers, *map(str, markers)], separator))


def label_sets(classes: NDArray[Any], held: Flags, blank: Flags) -> NDArray[np.object_]:
    result = np.full(len(held), None, dtype=object)
    for row in np.flatnonzero(~blank):
        result[row] = Candidates(classes[held[row]].tolist())
    return result


def distinct_sets(candidates: Flags) -> tuple[Flags, Ints]:
    """Return the distinct rows, and each row's place among them."""
    packed = np.ascontiguousarray(np.packbits(candidates, axis=1))
    _, first, kinds = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), True, True)
    return candidates[first], kinds


def parse_labels(y: Any, n_rows: int | None = None, *, name: str = "y") -> Labels:
    """Read training labels, which must tell at least two classes apart."""
    classes, held, blank = read_sets(y, n_rows=n_rows)
    labels = Labels(classes, held | blank[:, None])
    if not tells_apart(labels.candidates):
        raise too_few_classes(labels, y, name)
    return labels


def tells_apart(candidates: Flags) -> bool:
    """Whether two rows that are not blank have different labels."""
    named = candidates[~candidates.all(axis=1)]
    return bool((named != named[:1]).any())


def too_few_classes(labels: Labels, y: Any, name: str = "y") -> ValueError:
    if len(labels.classes) == 1:
        return ValueError(
            f"{name} holds only one class, {labels.classes.tolist()[0]!r}. "
            f"Label at least one row of another.{_advice_on_minus_one(y)}"
        )
    if labels.blank.all():
        in_python = " LabellingLoop chooses the first rows." * (name == "y")
        return ValueError(
            f"{name} has no labels: every row is blank or lists every class. "
            f"Label at least one row each of two classes.{in_python}"
        )
    return ValueError(
        f"{name} holds one class in effect: all labelled rows have the same label. "
        "Label at least one row of another class."
    )


def match_labels(y: Any, classes: NDArray[Any], n_rows: int) -> tuple[Flags, Flags]:
    """Read test labels. Return their candidates among ``classes``, and the rows to score."""
    ours = classes.tolist()
    # What as_labels made a class in training is that class here too.
    markers = [marker for marker in BLANK_MARKERS if marker not in ours]
    separator = None if any(SEPARATOR in str(name) for name in ours) else SEPARATOR
    found, held, blank = read_sets(y, markers, separator, n_rows)
    theirs = found.tolist()
    if theirs and isinstance(ours[0], str) != isinstance(theirs[0], str):
        # A slice of [0, 1, "0|1"] may hold only the strings.
        unified = unify_types([*ours, *theirs])
        ours, theirs = [unified[name] for name in ours], [unified[name] for name in theirs]
    position = {name: k for k, name in enumerate(ours)}
    candidates = np.zeros((n_rows, len(ours)), dtype=bool)
    for column, name in enumerate(theirs):
        if name in position:
            candidates[:, position[name]] = held[:, column]
    if len(unknown := np.flatnonzero(~blank & ~candidates.any(axis=1))):
        warnings.warn(
            f"{len(unknown):,} rows of y name only classes that training never saw, such as "
            f"{theirs[held[unknown[0]].argmax()]!r}, and count as errors. In cross-validation, "
            "use fewlabel.evaluation.LabeledKFold.",
            stacklevel=3,
        )
    return candidates, ~blank & ~candidates.all(axis=1)


def _advice_on_minus_one(y: Any) -> str:
    if {"-1", "-1.0"}.isdisjoint(map(str, np.ravel(np.asarray(y, dtype=object)))):
        return ""
    return " -1 marks a blank row: to make it a class, pass as_labels(y, unlabeled=None)."


def read_sets(
    y: Any,
    markers: Sequence[Any] = BLANK_MARKERS,
    separator: str | None = SEPARATOR,
    n_rows: int | None = None,
) -> tuple[NDArray[Any], Flags, Flags]:
    """Return the classes, the rows-by-classes matrix of those named, and the blank rows."""
    values = _as_array(y)
    if n_rows is not None and len(values) != n_rows:
        raise ValueError(
            f"X has {n_rows} rows but y has {len(values)}: their lengths are inconsistent. "
            "Give every row a label, with None for a blank."
        )
    if values.ndim == 2:
        return _read_matrix(values)
    if values.dtype.kind in "biuf":
        blank = values != values
        for marker in markers:
            if isinstance(marker, Real):
                blank |= values == marker
        classes = _checked_classes(np.unique(values[~blank]), len(values))
        return classes, values[:, None] == classes, blank
    return _read_objects(values, markers, separator)


def _as_array(y: Any) -> NDArray[Any]:
    """Return a vector of labels, or a matrix of at least two columns."""
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    if sparse.issparse(y := as_pandas(y)):
        y = y.toarray()
    elif isinstance(y, np.ma.MaskedArray):
        is_matrix = y.ndim == 2 and y.shape[1] > 1  # As lists, its rows would name classes.
        y = np.array(y.tolist(), dtype=object) if is_matrix else y.tolist()
    elif isinstance(getattr(y, "dtype", None), pd.api.extensions.ExtensionDtype):
        y = y.to_numpy(dtype=object)  # NumPy would turn nullable integers into floats.
    if isinstance(y, list | tuple) and not _is_list_of_flag_rows(y):
        # Not np.array: it would turn NaN among strings into "nan", and pairs into a matrix.
        return np.fromiter(y, dtype=object, count=len(y))
    values = np.asarray(y)
    if values.dtype.kind in "mM":  # Or nanoseconds would pass for whole numbers.
        raise ValueError("Unknown label type: y holds dates or times. Write the classes as text.")
    if values.ndim not in (1, 2):
        raise ValueError(
            f"y must hold one label for each row, but it is a {type(y).__name__} "
            f"of shape {values.shape}. Pass a list, an array or a pandas Series."
        )
    return column_or_1d(values, warn=True) if values.shape[1:] == (1,) else values


def _is_list_of_flag_rows(y: Sequence[Any]) -> bool:
    return len(y) > 0 and all(
        _is_group(row)
        and not isinstance(row, set | frozenset)
        and len(row) == len(y[0]) > 1
        and all(isinstance(cell, bool | np.bool_) for cell in row)
        for row in y
    )


def _is_group(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        return value.ndim > 0
    return isinstance(value, set | frozenset | list | tuple)


def _holds_flags(values: NDArray[Any]) -> bool:
    if values.dtype == object:  # NumPy cannot compare pd.NA, and pandas lacks some of its types.
        return bool(pd.DataFrame(values).isin([0, 1]).all(axis=None))
    return values.dtype.kind in "biuf" and bool(((values == 0) | (values == 1)).all())


def _read_matrix(values: NDArray[Any]) -> tuple[NDArray[Any], Flags, Flags]:
    if not _holds_flags(values):
        raise ValueError(
            "A two-dimensional y must be a boolean matrix of rows by classes. To list each "
            "row's candidates, pass a list of sets. Several targets at once are not supported."
        )
    held = np.ascontiguousarray(values, dtype=bool)
    if len(empty := np.flatnonzero(~held.any(axis=1))):
        raise ValueError(
            f"Row {empty[0]} of y has no candidate class. Mark a blank row with True throughout."
        )
    return np.arange(held.shape[1]), held, np.asarray(held.all(axis=1))


def _read_objects(
    values: NDArray[Any], markers: Sequence[Any], separator: str | None
) -> tuple[NDArray[Any], Flags, Flags]:
    numbers: dict[Hashable, int] = {}
    groups: list[list[Any]] = []
    codes = np.empty(len(values), dtype=np.intp)
    for row, value in enumerate(values.tolist()):
        try:
            is_plain_group = _is_group(value) and not isinstance(value, Candidates)
            key = tuple(value) if is_plain_group else value
            if key not in numbers:
                numbers[key] = len(groups)
                groups.append(_names_in(key, markers, separator))
        except (TypeError, ValueError) as error:
            raise ValueError(f"Row {row} of y, {value!r}, is not a label: {error}") from None
        codes[row] = numbers[key]
    if markers is BLANK_MARKERS:
        _warn_of_blank_words(dict(zip(numbers, groups, strict=True)))
    unified = unify_types(name for group in groups for name in group)
    names = sorted(set(unified.values()))
    # NumPy would make floats of small integers beside ones that need all 64 bits.
    is_unsigned = all(type(name) is int and name >= 0 for name in names)
    dtype = np.uint64 if is_unsigned and max(names, default=0) >= 2**63 else None
    classes = _checked_classes(np.array(names, dtype), len(values))
    for name, kept in zip(names, classes.tolist(), strict=True):
        if name != kept:  # NumPy drops trailing NULs, and rounds long integers beside floats.
            raise ValueError(f"An array would turn the class {name!r} into {kept!r}. Rename it.")
    position = {name: k for k, name in enumerate(names)}
    held = np.zeros((len(groups), len(names)), dtype=bool)
    for number, group in enumerate(groups):
        held[number, [position[unified[name]] for name in group]] = True
    return classes, held[codes], held.sum(axis=1)[codes] == 0


def typed_words(y: Any) -> set[str]:
    """Return the text in any form of ``y``, except what ``as_labels`` has parsed."""
    if y is None or (values := _as_array(y)).dtype.kind in "biuf":
        return set()
    typed = (label for label in values.ravel().tolist() if not isinstance(label, Candidates))
    items = (item for label in typed for item in (label if _is_group(label) else [label]))
    texts = {_plain(item) for item in items if isinstance(item, str | bytes)}
    return {part.strip() for text in texts for part in text.split(SEPARATOR)}


def blank_words(words: set[str]) -> list[str]:
    """Return those that may be meant as a blank. Beside "+", "-" is a class."""
    suspects = words - {"-"} if "+" in words else words
    return sorted(word for word in suspects if word.lower() in LIKE_BLANK)


def _warn_of_blank_words(parsed: dict[Any, list[Any]]) -> None:
    """Pass over what as_labels or a file's reader has parsed: its user has chosen, or been told."""
    unparsed = (names for label, names in parsed.items() if not isinstance(label, Candidates))
    words = {name for names in unparsed for name in names if isinstance(name, str)}
    if doubtful := blank_words(words):
        # Stated markers replace the usual ones, so the mend keeps those that are in use.
        markers = [*doubtful, *(marker for marker in BLANK_MARKERS if marker in parsed)]
        warnings.warn(
            f"The label {' or '.join(map(repr, doubtful))} is read as a class. If it marks a blank "
            f"row, put None there or pass as_labels(y, unlabeled={markers}); if it is a class, "
            "pass as_labels(y).",
            stacklevel=6,
        )


def _is_missing(value: Any) -> bool:
    return value == "" if isinstance(value, str) else pd.isna(value) is True


def _plain(item: Any) -> Any:
    """Return Python's own string or number, or a missing value."""
    item = item.item() if isinstance(item, np.generic) else item
    item = item.decode() if isinstance(item, bytes) else item
    if isinstance(item, str) or _is_missing(item):
        return item
    if not isinstance(item, Real):
        raise ValueError("Unknown label type. Classes must be strings or whole numbers.")
    if isinstance(item, int | Fraction) and not -(2**63) <= item < 2**64:
        raise ValueError("it does not fit in 64 bits. Write the classes as strings.")
    return item if isinstance(item, int) else float(item)


def _names_in(label: Any, markers: Sequence[Any], separator: str | None) -> list[Any]:
    """Return the classes that one label names; none if it is blank."""
    if isinstance(label, Candidates):
        return list(label)
    if isinstance(label, tuple) and len(label) > 2 and set(label) <= {0, 1}:
        raise ValueError("it looks like a row of a matrix. Pass np.array(y, dtype=bool).")
    if isinstance(label, tuple) and not label:
        raise ValueError("it has no candidates. Mark a blank row with None.")
    parts: list[Any] = []
    for item in map(_plain, label if isinstance(label, tuple) else [label]):
        if isinstance(item, str):
            whole = separator is None or item.strip() in markers
            parts += [part.strip() for part in ([item] if whole else item.split(separator))]
        else:
            parts.append(item)
    names = [part for part in parts if not (_is_missing(part) or part in markers)]
    if 0 < len(names) < len(parts):
        raise ValueError(
            "it mixes classes with a blank. Drop the blank, or use as_labels to make it a class."
        )
    return names


def unify_types(names: Iterable[Any]) -> dict[Any, Any]:
    """Map each name to its class. Beside numbers, the strings of "0|1" are numbers too."""
    unified = {name: name for name in names}
    words = [name for name in unified if isinstance(name, str)]
    if len(words) < len(unified):
        for word in words:
            try:
                unified[word] = _number(word)
            except ValueError:
                other = next(name for name in unified if not isinstance(name, str))
                raise ValueError(
                    f"y mixes text and numbers as classes: {word!r} and {other!r}. Use one kind."
                ) from None
    return unified


def _number(word: str) -> int | float:
    number = float(word)
    if not abs(number) < 2**53:  # NaN is no class, and beyond this two words could become one.
        raise ValueError
    return int(number) if number.is_integer() else number


def _checked_classes(classes: NDArray[Any], n_rows: int) -> NDArray[Any]:
    if classes.dtype.kind == "f":
        if not np.isfinite(classes).all():
            raise ValueError("y contains infinity. Mark a blank row with NaN or -1.")
        if len(fractions := classes[classes != np.round(classes)]):
            raise ValueError(
                f"Unknown label type: y holds continuous values such as {fractions[0]}. "
                "Classes must be strings or whole numbers; cut a measurement into classes first."
            )
    if len(classes) > max(_MANY_CLASSES, n_rows / 2):  # The candidates would take n x n bytes.
        raise ValueError(
            f"y holds {len(classes):,} classes in {n_rows:,} rows, as ids or measurements do. "
            "Pass a column of classes."
        )
    return classes
