"""Makes good labels poor, so that a method can be scored against the truth."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from pandas.api.types import infer_dtype
from sklearn.utils import check_random_state

from fewlabel._base.labels import label_sets, parse_labels
from fewlabel._base.types import Seed
from fewlabel._base.validation import check_count, check_number

_MARKERS: dict[str, Any] = {"integer": np.int64(-1), "string": "?"}


def hide_labels(y: Any, share: float, *, random_state: Seed = None) -> NDArray[Any]:
    """Blank a random ``share`` of the labelled rows, but leave each class one exact label.

    An array of integers or strings comes back as one, with -1 or ``"?"`` for a blank, so that
    scikit-learn can stratify it. Other labels come in the form of :func:`fewlabel.as_labels`.

    Examples
    --------
    >>> from fewlabel.evaluation import hide_labels
    >>> hide_labels(["a"] * 5 + ["b"] * 5, 0.8, random_state=0).tolist().count("?")
    8
    """
    check_number("share", share, least=0, most=1)
    labels = parse_labels(y)
    rows = check_random_state(random_state).permutation(np.flatnonzero(~labels.blank))
    codes, first = np.unique(labels.exact_codes[rows], return_index=True)
    blank = labels.blank
    blank[np.delete(rows, first[codes >= 0])[: round(share * len(rows))]] = True
    is_plain = np.asarray(y, dtype=object).ndim == 1
    if is_plain and (kind := infer_dtype(y, skipna=False)) in _MARKERS:
        return np.where(blank, _MARKERS[kind], np.array(list(y)))
    return label_sets(labels.classes, labels.candidates, blank)


def blur_labels(
    y: Any, share: float, *, n_wrong: int = 1, random_state: Seed = None
) -> NDArray[np.object_]:
    """Give a random ``share`` of the exact rows ``n_wrong`` wrong candidates each.

    A row that then holds every class is blank, as is any blurred row when there are two classes.
    Returns labels in the form of :func:`fewlabel.as_labels`.

    Examples
    --------
    >>> from fewlabel.evaluation import blur_labels
    >>> sorted(len(label) for label in blur_labels(list("aabbcc"), 0.5, random_state=0))
    [1, 1, 1, 2, 2, 2]
    """
    check_number("share", share, least=0, most=1)
    check_count("n_wrong", n_wrong)
    labels = parse_labels(y)
    random = check_random_state(random_state)
    exact = np.flatnonzero(labels.exact)
    rows = random.choice(exact, round(share * len(exact)), replace=False)
    candidates = labels.candidates.copy()
    # The true class sorts last.
    order = np.argsort(random.random_sample(candidates[rows].shape) + candidates[rows], axis=1)
    candidates[rows[:, None], order[:, :n_wrong]] = True
    return label_sets(labels.classes, candidates, np.asarray(candidates.all(axis=1)))
