"""A random sample for the user to check, and what it shows without the model's confidence."""

import warnings
from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import hypergeom, norm

from fewlabel._auto.trust.assessment import Assessment
from fewlabel._base.labels import LIKE_BLANK, as_labels
from fewlabel._base.types import Floats, Ints
from fewlabel._base.wording import counted, listed


def check_sample(rows: Ints, order: Ints) -> None:
    """Only the start of the random order is known to be fair."""
    if len(rows) == 0 or not np.array_equal(np.sort(rows), np.sort(order[: len(rows)])):
        raise ValueError(
            f"These {counted(len(rows), 'row')} are not the sample that audit gives, with the same "
            "max_error. Rows that were chosen as hard or easy, or a sample with some left out, "
            "would give a false bound. Pass all of audit's rows; to learn from others, fit again."
        )


def checked_codes(labels: Any, classes: list[str], n_rows: int) -> Ints:
    """Return each label's position in ``classes``, -1 for another class, and -2 for no answer."""
    named = as_labels(labels)
    if len(named) != n_rows:
        raise ValueError(f"There are {n_rows:,} rows but {len(named):,} labels. Give one for each.")
    codes = {name.removesuffix(".0"): code for code, name in enumerate(classes)}
    texts = [str(*one).removesuffix(".0") if one and len(one) == 1 else "" for one in named]
    texts = [text if text in codes or text.lower() not in LIKE_BLANK else "" for text in texts]
    others, folded = sorted(set(texts) - {"", *codes}), {name.casefold(): name for name in codes}
    for other in others:
        if other.casefold() in folded:
            raise ValueError(
                f"Spell the label {other!r} as its class is: {folded[other.casefold()]!r}."
            )
    if codes.keys().isdisjoint(texts):
        raise ValueError(
            f"None of the checked labels is one of the classes {classes}. Check the spelling."
        )
    if others:
        warnings.warn(
            f"The model has no class {listed(others)}, so those rows count as wrong. Check the "
            "spelling; if it is a new class, add it to the labels and fit again.",
            stacklevel=3,
        )
    return np.array([codes.get(text, -1) if text else -2 for text in texts])


def warn_of_positions(index: Any, rows: Ints) -> None:
    if not np.array_equal(index, rows):
        warnings.warn(
            "The index of labels holds the rows in another order, but they are matched by "
            "position. To match them by index, pass labels.loc[rows].",
            stacklevel=3,
        )


def exact_bounds(n_rows: int, n_checked: int, n_right: Ints) -> Floats:
    """Return both ends of the 90% interval for the share of right rows, for each count."""
    # The least total that makes so many hits plausible. The upper end is that of the misses.
    hits = np.array([n_right, n_checked - n_right])
    low, high = np.zeros_like(hits), np.full_like(hits, n_rows)
    while (low < high).any():
        middle = (low + high) // 2
        is_plausible = hypergeom.sf(hits - 1, n_rows, middle, n_checked) > 0.05
        low, high = np.where(is_plausible, low, middle + 1), np.where(is_plausible, middle, high)
    return np.array([low[0], n_rows - low[1]]) / n_rows


def confirmed(
    assessment: Assessment, classes: Any, chances: Floats, sample: Ints, truth: Ints
) -> Assessment:
    """``chances`` belong to all rows that the ``sample`` was drawn from."""
    n_rows, n_checked, given = len(chances), len(sample), chances.argmax(axis=1)
    n_right, n_open = int(np.sum(given[sample] == truth)), int(np.sum(truth == -2))
    # A row without an answer may be a hard one, so each end takes its own worst case.
    lows, highs = exact_bounds(n_rows, n_checked, np.array([n_right, n_right + n_open]))
    interval = float(lows[0]), float(highs[1])
    sample, truth, n_answered = sample[truth > -2], truth[truth > -2], n_checked - n_open
    names, codes = list(map(str, classes)), np.arange(chances.shape[1])
    pairs = (given[sample, None] == codes).T.astype(float) @ (truth[:, None] == codes)
    errors = (pairs - np.diag(pairs.diagonal())) * n_rows / n_answered
    # Angelopoulos and others, "Prediction-Powered Inference": the sample corrects the shares.
    misses = (truth[:, None] == codes) - chances[sample]
    share = chances.mean(axis=0) + misses.mean(axis=0)
    error = np.sqrt((misses.var(axis=0) + 1 / n_answered) * (1 / n_answered - 1 / n_rows))
    margin = norm.ppf(0.95) * error + n_open / n_checked
    seen = np.bincount(given[sample], minlength=len(codes))
    accuracies = np.where(seen, pairs.diagonal() / seen.clip(1), -1)
    bounds = np.clip([share, share - margin, share + margin], 0, 1)
    by_class = np.c_[np.bincount(given, minlength=len(codes)), accuracies, bounds.T]
    return replace(
        assessment,
        accuracy=float(np.clip(n_right / n_answered, *interval)),
        interval=interval,
        general_interval=interval,
        n_blank=n_rows,
        n_checked=n_checked,
    ).with_classes(names, by_class, errors)
