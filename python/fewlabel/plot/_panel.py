"""Figures of a panel. They are meant for a paper, so no name is cut."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter

from fewlabel._auto.panel import Panel
from fewlabel._base.labels import match_labels
from fewlabel._base.wording import printable
from fewlabel.plot._checks import check_model
from fewlabel.plot._style import AS_TYPED, COLORS, axes_or_new, class_symbol

_DASHES = "-", "--", ":", "-."
_MOST_OF_A_CLASS = 100


def roc_curves(panel: Panel, *, ax: Axes | None = None) -> Axes:
    """Draw each class's ROC curve, from the labels that the panel's cross-validation hid.

    With two classes, one curve says it all.

    Parameters
    ----------
    panel : fitted Panel
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_model(panel, Panel, "Panel")
    ax, classes, curves = axes_or_new(ax), panel.assessment_.classes, panel.assessment_.roc
    lines, titles = [], []
    for code, name in enumerate(classes.index):
        if name in curves and (len(classes) > 2 or code == 1):
            style = _DASHES[code // len(COLORS) % len(_DASHES)]
            lines += ax.plot(*curves[name], style, color=class_symbol(code)[0], clip_on=False)
            area = classes.loc[name, ["auc", "auc_low", "auc_high"]]
            titles.append("{}: AUC {:.2f} ({:.2f} to {:.2f})".format(printable(name), *area))
    ax.plot([0, 1], [0, 1], color="gray", linewidth=0.8)
    ax.set(
        xlim=(-0.01, 1), ylim=(0, 1.01), xlabel="1 - specificity", ylabel="Sensitivity", aspect=1
    )
    _add_legend(ax, lines, titles)
    return ax


def size_curve(panel: Panel, *, ax: Axes | None = None) -> Axes:
    """Draw the cross-validated accuracy against the number of features, and mark the panel's size.

    Parameters
    ----------
    panel : fitted Panel
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_model(panel, Panel, "Panel")
    ax, sizes = axes_or_new(ax), panel.assessment_.sizes
    ends = sizes["accuracy_low"], sizes["accuracy_high"]
    ax.fill_between(sizes.index, *ends, color=COLORS[0], alpha=0.15, linewidth=0)
    lines = [
        *ax.plot(sizes["accuracy"], "o-", color=COLORS[0], clip_on=False),
        *ax.plot(sizes["expected"], "--", color=COLORS[1]),
        ax.axvline(len(panel.markers_), color="gray", linestyle=":"),
    ]
    ax.set(xscale="log", ylim=(None, 1), xlabel="Features in the panel", ylabel="Accuracy")
    ax.set_xticks(sizes.index, list(map(str, sizes.index)))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    titles = ["Hidden labels, with a 90% interval", "Expected, with blank rows too", "This panel"]
    _add_legend(ax, lines, titles)
    return ax


def markers_by_class(panel: Panel, X: Any, y: Any, *, ax: Axes | None = None) -> Axes:
    """Draw each marker's level in up to 100 exactly labelled rows of each class, with its median.

    Parameters
    ----------
    panel : fitted Panel
    X : table of shape (n_rows, n_features)
        It needs only the panel's columns.
    y : array-like of shape (n_rows,)
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes
    """
    check_model(panel, Panel, "Panel")
    levels, points = panel.levels(X), panel.points_[:-1]
    candidates, is_named = match_labels(y, panel.classes_, len(levels))
    candidates &= (is_named & (candidates.sum(axis=1) == 1))[:, None]
    middle, span = (points["highest"] + points["lowest"]) / 2, points["highest"] - points["lowest"]
    deviations = 6 * (levels - middle.to_numpy()) / span.where(span > 0, np.inf).to_numpy()
    n_markers, n_classes = len(points), len(panel.classes_)
    ax, dots = axes_or_new(ax, markers_size(panel)), []
    for code, is_member in enumerate(candidates.T):
        own = deviations[is_member][:: is_member.sum() // _MOST_OF_A_CLASS + 1]
        heights = np.arange(n_markers) + 0.7 * ((code + 0.5) / n_classes - 0.5)
        color, symbol = class_symbol(code)
        style: dict[str, Any] = {"color": color, "marker": symbol, "alpha": 0.6, "linewidths": 0}
        dots.append(ax.scatter(own, np.broadcast_to(heights, own.shape), 14, **style))
        ax.scatter(pd.DataFrame(own).median(), heights, 50, "black", marker="|")
    ax.hlines(
        np.arange(1, n_markers) - 0.5, 0, 1, "0.85", transform=ax.get_yaxis_transform(), lw=0.8
    )
    ax.set_yticks(range(n_markers), list(map(printable, points.index)), **AS_TYPED)
    ax.set(ylim=(n_markers - 0.5, -0.5), xlabel="Level, in standard deviations from the mean")
    ax.tick_params(axis="y", length=0)
    _add_legend(ax, dots, list(map(printable, panel.classes_.tolist())))
    return ax


def markers_size(panel: Panel) -> tuple[float, float]:
    return 6.4, 1.5 + len(panel.markers_) * (0.15 + 0.09 * len(panel.classes_))


def _add_legend(ax: Axes, handles: list[Any], titles: list[str]) -> None:
    """Matplotlib would hide a title that begins with an underscore, so they are set afterwards."""
    places: dict[str, Any] = {"loc": "lower left", "bbox_to_anchor": (0, 1.02), "borderaxespad": 0}
    legend = ax.legend(handles, ["x"] * len(titles), frameon=False, **places)
    for text, title in zip(legend.get_texts(), titles, strict=True):
        text.set(text=title, **AS_TYPED)
