"""A random sample for the user to check, and what it shows without the model's confidence."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.stats import hypergeom, norm

from fewlabel._auto.assessment import Assessment
from fewlabel._base.labels import as_labels
from fewlabel._base.types import Floats, Ints
from fewlabel._base.wording import counted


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
    found = np.array(
        [
            codes.get(str(*one).removesuffix(".0"), -1) if one and len(one) == 1 else -2
            for one in named
        ]
    )
    if (found < 0).all():
        raise ValueError(
            f"None of the checked labels is one of the classes {classes}. Check the spelling."
        )
    return found


def confirmed(assessment: Assessment, chances: Floats, sample: Ints, truth: Ints) -> Assessment:
    """``chances`` belong to all rows that the ``sample`` was drawn from."""
    n_rows, n_checked, given = len(chances), len(sample), chances.argmax(axis=1)
    n_right, n_open = int(np.sum(given[sample] == truth)), int(np.sum(truth == -2))
    # A row without an answer may be a hard one, so each end takes its own worst case.
    totals = np.arange(n_rows + 1)
    possible = totals[
        (hypergeom.sf(n_right - 1, n_rows, totals, n_checked) > 0.05)
        & (hypergeom.cdf(n_right + n_open, n_rows, totals, n_checked) > 0.05)
    ]
    interval = float(possible[0] / n_rows), float(possible[-1] / n_rows)
    names, codes = list(assessment._by_class), np.arange(chances.shape[1])
    pairs = (given[sample, None] == codes).T.astype(float) @ (truth[:, None] == codes)
    errors = (pairs - np.diag(pairs.diagonal())) * n_rows / n_checked
    # Angelopoulos and others, "Prediction-Powered Inference": the sample corrects the shares.
    misses = (truth[:, None] == codes) - chances[sample]
    share = chances.mean(axis=0) + misses.mean(axis=0)
    error = np.sqrt((misses.var(axis=0) + 1 / n_checked) / n_checked * (1 - n_checked / n_rows))
    margin = norm.ppf(0.95) * error
    seen = np.bincount(given[sample], minlength=len(codes))
    accuracies = np.where(seen, pairs.diagonal() / seen.clip(1), -1)
    bounds = np.clip([share, share - margin, share + margin + n_open / n_checked], 0, 1)
    by_class = np.c_[np.bincount(given, minlength=len(codes)), accuracies, bounds.T]
    return replace(
        assessment,
        accuracy=float(np.clip(n_right / n_checked, *interval)),
        interval=interval,
        general_interval=interval,
        n_blank=n_rows,
        n_checked=n_checked,
    )._with_classes(names, by_class, errors)
