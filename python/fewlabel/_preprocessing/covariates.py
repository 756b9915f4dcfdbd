"""Tells the few columns of another kind, such as an age beside genes, from the measurements.

Each sign of another kind counts only if few columns show it. A gene that is taken for a covariate
loses little: it has no part in the axes, but is weighed on its own.
"""

from typing import Any

import numpy as np
import pandas as pd

from fewlabel import _core
from fewlabel._base.types import Flags, Floats, Ints, Matrix
from fewlabel._base.wording import listed
from fewlabel._preprocessing.matrix import sample_of
from fewlabel._preprocessing.spectra import are_spectra, standardised

_FEWEST_COLUMNS, _FEWEST_ROWS = 11, 10
_SAMPLED_CELLS = 300_000
_MOST, _MOST_OF_ALL = 50, 0.1
_FAR = 2  # Times the high values of the measurements that reach highest.
_FLAG_SHARE = 0.15
_MOST_SPREAD = (
    0.5  # Of the logs of a whole-numbered covariate. An abundant microbe varies far more.
)


def find_covariates(X: Matrix, n_numeric: int, threads: int) -> Ints:
    """Look among the first columns, which are numeric."""
    if n_numeric < _FEWEST_COLUMNS or X.shape[0] < _FEWEST_ROWS:
        return np.empty(0, dtype=np.int64)
    sample = sample_of(X, np.arange(n_numeric), _SAMPLED_CELLS)
    low, middle, high = _quantiles(sample, [0.05, 0.5, 0.95], threads)
    is_usual = (low != 0) | (high != 0)  # A column that is nearly all 0 shows no kind.
    few = min(_MOST, max(int(_MOST_OF_ALL * is_usual.sum()), min(n_numeric // 4, 8), 3))
    if np.sum(((sample != 0) & (sample != 1) & ~np.isnan(sample)).any(axis=0)) <= few:
        return np.empty(0, dtype=np.int64)  # Beside columns of yes and no, these are the bulk.

    def if_few(has_sign: Flags) -> Flags:
        return has_sign & (has_sign.sum() <= few)

    varies = high > low
    is_whole = varies & (np.mean(sample > np.floor(sample), axis=0) < 0.04)
    found = if_few(is_whole) | if_few(varies & ~is_whole)
    found |= if_few((low < 0) & (is_whole.sum() > few))
    # A count that is high in one class only may be a marker, so it must lie further out.
    sizes = np.abs(middle) / np.where(is_whole & (low < middle / 3), 10, 1)
    reaches = np.nan_to_num(np.fmax(high, -low)) * ~found
    is_high = sizes > _FAR * np.sort(reaches)[-1 - few]
    found |= is_high & (sizes > _FAR * reaches[~is_high].max()) & reaches[~is_high].any()
    if is_whole.sum() > few:
        found |= if_few(_are_flags(sample, is_whole & (low == 0) & (high == 1)))
        found |= if_few(_ignore_depth(sample.clip(low), is_whole & ~found, low > 0))
    elif are_spectra(X, np.flatnonzero(~found)):
        found |= if_few(_break_the_curve(sample))
    return np.flatnonzero(found & varies)


def _quantiles(sample: Floats, levels: list[float], threads: int) -> Floats:
    ordered = _core.sort_columns(sample, threads)
    last = (len(sample) - 1 - np.isnan(sample).sum(axis=0)).clip(0)
    return np.take_along_axis(ordered, np.outer(levels, last).round().astype(int), axis=0)


def _are_flags(sample: Floats, may_be: Flags) -> Flags:
    """A count that is 1 so often would also reach 2."""
    values, found = sample[:, may_be], may_be.copy()
    shares = np.mean(values == 1, axis=0)
    expected_twos = len(sample) * shares**2 / 2
    found[may_be] = (shares > _FLAG_SHARE) & ~(values > 1).any(axis=0)
    found[may_be] &= expected_twos > np.log(10 * may_be.sum() + 1) / 2
    return found


def _ignore_depth(sample: Floats, are_counts: Flags, are_positive: Flags) -> Flags:
    """Mark the columns that never come near 0, and unlike the others do not grow with the depth."""
    found = are_counts & are_positive
    counts = np.nan_to_num(sample[:, are_counts]).clip(0)
    # Square roots keep any one column from making the depth.
    depths = 2 * np.log(np.sqrt(counts).sum(axis=1) + 1)
    depths -= depths.mean()
    if not found.any() or depths.std() < 0.2:
        return np.zeros_like(found)
    logs = np.log(sample[:, found].clip(1))
    logs = np.nan_to_num(logs - np.nanmean(logs, axis=0))
    slopes = depths @ logs / (depths @ depths)
    errors = np.linalg.norm(logs - np.outer(depths, slopes), axis=0) / np.linalg.norm(depths)
    is_steady = logs.std(axis=0) < _MOST_SPREAD
    found[found] = is_steady & (np.abs(slopes) + 2 * errors / np.sqrt(len(depths)) < 0.4)
    return found


def _break_the_curve(sample: Floats) -> Flags:
    """Mark the columns at either end of a spectrum that are unlike the next one inward."""
    rows = standardised(sample)
    links = np.mean(rows[:, 1:] * rows[:, :-1], axis=0)
    joined = np.flatnonzero(links > 0.7 * np.median(links))
    columns = np.arange(sample.shape[1])
    return (columns < joined[0]) | (columns > joined[-1] + 1)


def covariate_positions(covariates: Any, estimator: Any) -> Ints | None:
    """Take the user's names or positions of columns, and an estimator that has just seen X."""
    if covariates is None:
        return None
    names, n_columns = getattr(estimator, "feature_names_in_", None), estimator.n_features_in_
    wanted = np.atleast_1d(np.asarray(covariates, dtype=object))
    if isinstance(covariates, pd.DataFrame | pd.Series) or wanted.ndim != 1:
        raise ValueError(
            "covariates takes the names or positions of columns of X, such as ['age', 'sex'], and "
            "not their values. Add the columns to X, and name them here."
        )
    places: dict[Any, int] = {at: at % n_columns for at in range(-n_columns, n_columns)}
    places |= {name: at for at, name in enumerate([] if names is None else names)}
    is_known = [not isinstance(one, bool | float) and one in places for one in wanted]
    if not all(is_known):
        unknown = [str(one) for one, known in zip(wanted, is_known, strict=True) if not known]
        form = "positions" if names is None else "names or positions"
        raise ValueError(
            f"covariates holds {listed(unknown)}, which X lacks. Give the {form} of some of its "
            f"{n_columns:,} columns."
        )
    return np.unique(np.array([places[one] for one in wanted], dtype=np.int64))
