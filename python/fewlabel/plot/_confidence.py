"""The spread of confidence."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import Labels, parse_labels
from fewlabel.plot._checks import check_classifier
from fewlabel.plot._style import COLORS, axes_or_new

_N_BINS = 20


def confidence_histogram(model: CandidateClassifier, y: Any, *, ax: Axes | None = None) -> Axes:
    """Count the blank and the ambiguous training rows by the confidence in their fitted label.

    Confidence is a row's largest share in ``label_distributions_``. Only ``AutoClassifier``
    calibrates it. Exact rows are left out, since theirs is always 1.

    Parameters
    ----------
    model : fitted fewlabel classifier
    y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
        The labels that it was fitted to. At least one must be blank or ambiguous.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from fewlabel import GraphPropagation, plot
    >>> X, y = [[0, 0], [1, 0], [1, 1], [8, 9], [9, 9]], ["a", None, None, None, "b"]
    >>> ax = plot.confidence_histogram(GraphPropagation().fit(X, y), y, ax=Figure().subplots())
    >>> int(sum(bar.get_height() for bar in ax.patches))
    3
    """
    labels = parse_labels(y)
    check_classifier(model, labels)
    if labels.exact.all():
        raise ValueError("Every row of y has an exact label, so there is no confidence to draw.")
    ax = axes_or_new(ax)
    _draw_confidence(ax, model, labels)
    return ax


def _draw_confidence(ax: Axes, model: CandidateClassifier, labels: Labels) -> None:
    confidence = model.label_distributions_.max(axis=1)
    edges, below = np.arange(_N_BINS + 1) / _N_BINS, np.zeros(_N_BINS)
    kinds = ("blank", labels.blank, COLORS[0]), ("ambiguous", labels.ambiguous, COLORS[4])
    for kind, is_kind, color in kinds:
        if is_kind.any():
            counts = np.histogram(confidence[is_kind], edges)[0]
            held = counts > 0
            middles = edges[:-1][held] + 0.5 / _N_BINS
            ax.bar(
                middles, counts[held], 0.9 / _N_BINS, below[held], color=color, label=f"{kind} rows"
            )
            below += counts
    ax.set(xlim=(0, 1), ylim=(0, 1.05 * below.max()), xlabel="Confidence", ylabel="Rows")
    ax.xaxis.set_major_formatter(PercentFormatter(1))
    ax.yaxis.set_major_locator(MaxNLocator(5, integer=True))
    ax.yaxis.set_major_formatter("{x:,.0f}")
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False, borderaxespad=0)
