"""How far several runs agree on their features or on their predictions."""

from typing import Any

import numpy as np

from fewlabel._base.types import Flags, Floats


def nogueira_stability(supports: Any) -> float:
    """Return 1 for equal lists and about 0 for random ones. The lists may differ in length.

    After Nogueira, Sechidis and Brown, "On the Stability of Feature Selection Algorithms".

    Parameters
    ----------
    supports : boolean matrix of shape (n_lists, n_features)
        One ``get_support()`` in each row.

    Examples
    --------
    >>> from fewlabel.evaluation import nogueira_stability
    >>> nogueira_stability([[True, True, False, False], [True, False, True, False]])
    0.0
    """
    masks = _checked(supports)
    share = masks.mean()
    if share in (0, 1):
        return 1.0
    return float(1 - masks.var(axis=0, ddof=1).mean() / (share * (1 - share)))


def jaccard_stability(supports: Any) -> float:
    """Return the average overlap between pairs of feature lists, as the Jaccard index.

    ``supports`` is as for :func:`nogueira_stability`. Long lists score well by chance.
    """
    shared, first, second = _pairs(_checked(supports))
    either = first + second - shared
    return float(np.mean(np.divide(shared, either, out=np.ones(len(shared)), where=either > 0)))


def prediction_stability(hits: Any) -> float:
    """Return the mean, over pairs of runs, of the share of test rows both get right or both wrong.

    Parameters
    ----------
    hits : array-like of shape (n_runs, n_rows)
        True or 1 where a run labelled a row right, False or 0 where wrong, and NaN where it did not
        test the row. Pairs of runs with no test row in common are skipped.

    Examples
    --------
    >>> from fewlabel.evaluation import prediction_stability
    >>> prediction_stability([[1, 1, 0], [1, 0, float("nan")]])
    0.5
    """
    values = np.asarray(hits, dtype=float)
    right, wrong = values == 1, values == 0
    if values.ndim != 2 or not (right | wrong | np.isnan(values)).all():
        raise ValueError("hits must be a matrix of runs by rows that holds only 1, 0 and NaN.")
    common, agreed = _pairs(right | wrong)[0], _pairs(right)[0] + _pairs(wrong)[0]
    if not common.any():
        raise ValueError("No two runs share a test row. Repeat the cross-validation.")
    return float(np.mean(agreed[common > 0] / common[common > 0]))


def _pairs(masks: Flags) -> tuple[Floats, Floats, Floats]:
    counts = masks.astype(float) @ masks.T
    first, second = np.triu_indices(len(masks), 1)
    return counts[first, second], counts[first, first], counts[second, second]


def _checked(supports: Any) -> Flags:
    masks = np.asarray(supports, dtype=object)
    if masks.ndim != 2 or len(masks) < 2 or not masks.size or not np.isin(masks, [0, 1]).all():
        raise ValueError(
            "supports must be a boolean matrix with a row for each of at least two lists and a "
            "column for each feature. Pass the selectors' get_support(), not column numbers."
        )
    return masks.astype(bool)
