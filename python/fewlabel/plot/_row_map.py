"""The map of the rows."""

from math import ceil
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from sklearn.base import BaseEstimator

from fewlabel._base.estimators import CandidateClassifier
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.wording import shortened
from fewlabel._preprocessing.encoding import as_table
from fewlabel.plot._checks import check_classifier
from fewlabel.plot._projection import mapped_values, principal_plane
from fewlabel.plot._style import AS_TYPED, N_SYMBOLS, axes_or_new, class_symbol

_MOST_ROWS_OF_A_KIND = 1000
_LEGEND_ROWS = 18
_NOWHERE = np.empty((0, 2))  # The points of a legend entry.
_KINDS: dict[str, dict[str, Any]] = {
    "exact": {"markeredgecolor": "black", "zorder": 2.2},
    "ambiguous": {"fillstyle": "left", "markerfacecoloralt": "white", "zorder": 2.1},
    "blank": {"fillstyle": "none", "zorder": 2},
}


def row_map(model: CandidateClassifier, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Draw the training rows in two dimensions, by fitted class and by kind of given label.

    The axes are the first two principal components of the standardised columns, so labels move no
    row. The values are those that an ``AutoClassifier`` preprocessed, such as the logs of counts.
    Of a kind of label with over 1,000 rows, a fixed sample of about 1,000 is drawn.

    Parameters
    ----------
    model : fitted fewlabel classifier
    X : array-like or sparse matrix of shape (n_rows, n_features)
        The rows that it was fitted to. Missing cells and categorical columns are allowed.
    y : array-like of shape (n_rows,), or boolean matrix of shape (n_rows, n_classes)
        The labels that it was fitted to.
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
    >>> ax = plot.row_map(GraphPropagation().fit(X, y), X, y, ax=Figure().subplots())
    >>> [text.get_text() for text in ax.get_legend().get_texts()]
    ['a', 'b', 'exact label', 'blank label']
    """
    labels = parse_labels(y)
    check_classifier(model, labels)
    table = _training_table(model, X)
    n_columns = ceil((len(labels.classes) + len(_KINDS)) / _LEGEND_ROWS)
    ax = axes_or_new(ax, (5.5 + 2 * n_columns, 4.8))
    _draw_map(ax, model, table, labels)

    classes = [_marks(_NOWHERE, *class_symbol(code)) for code in range(len(labels.classes))]
    legend = ax.legend(
        handles=[*classes, *_kind_handles(labels)],
        ncols=n_columns,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
    )
    # Named only now, because a legend drops the labels that begin with an underscore.
    for text, name in zip(legend.get_texts(), labels.classes, strict=False):
        text.set(text=shortened(name), **AS_TYPED)
    return ax


def _training_table(model: CandidateClassifier, X: Any) -> Any:
    """Return X as a table, if it has the shape that ``model`` was fitted to."""
    table = as_table(X, BaseEstimator(), reset=True)
    if table.shape != (len(model.transduction_), model.n_features_in_):
        raise ValueError(
            f"The model was fitted to {len(model.transduction_):,} rows and "
            f"{model.n_features_in_:,} features, but X has {table.shape[0]:,} and "
            f"{table.shape[1]:,}. Pass the table that it was fitted to."
        )
    return table


def _draw_map(ax: Axes, model: CandidateClassifier, table: Any, labels: Labels) -> None:
    symbols = model.label_distributions_.argmax(axis=1) % N_SYMBOLS
    groups = _groups_to_draw(symbols, labels)
    rows = np.sort(np.concatenate(list(groups.values())))
    points = np.zeros((len(symbols), 2))
    points[rows], shares = principal_plane(mapped_values(model, table, rows))
    names = [
        f"Component {k} ({share:.0%} of the variation)" for k, share in enumerate(shares, start=1)
    ]
    if not shares[1]:
        points[:, 1], names[1] = np.arange(len(symbols)), "Place in the table"

    size = float(np.interp(len(rows), [100, 2000], [7, 4]))
    for (kind, symbol), members in groups.items():
        style = {"markersize": size * (0.75 if kind == "blank" else 1), **_KINDS[kind]}
        ax.add_line(_marks(points[members], *class_symbol(symbol), **style))
    ax.autoscale_view()
    sampled = f"\nA sample of {len(rows):,} of the {len(symbols):,} rows"
    ax.set_xlabel(names[0] + (sampled if len(rows) < len(symbols) else ""))
    ax.set(ylabel=names[1], xticks=[], yticks=[])


def _kind_handles(labels: Labels) -> list[Line2D]:
    """Return a legend entry for each kind of label that occurs."""
    return [
        _marks(_NOWHERE, "gray", "o", label=f"{kind} label", **_KINDS[kind])
        for kind, is_kind in _rows_by_kind(labels).items()
        if is_kind.any()
    ]


def _rows_by_kind(labels: Labels) -> dict[str, Flags]:
    return {"exact": labels.exact, "ambiguous": labels.ambiguous, "blank": labels.blank}


def _groups_to_draw(symbols: Ints, labels: Labels) -> dict[tuple[str, int], Ints]:
    """Thin each kind on its own and round up, so that few labels and rare classes still show."""
    random, groups = np.random.default_rng(0), {}
    for kind, is_kind in _rows_by_kind(labels).items():
        for symbol in np.unique(symbols[is_kind]).tolist():
            rows = np.flatnonzero(is_kind & (symbols == symbol))
            quota = ceil(len(rows) * _MOST_ROWS_OF_A_KIND / is_kind.sum())
            groups[kind, symbol] = np.sort(random.permutation(rows)[:quota])
    return groups


def _marks(points: Floats, color: str, marker: str, **style: Any) -> Line2D:
    x, y = points.T
    return Line2D(x, y, color=color, marker=marker, linestyle="", markeredgewidth=0.8, **style)
