"""Figures of the chosen features."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from fewlabel._auto.selector import StableSelector
from fewlabel._base.selectors import CandidateSelector
from fewlabel._base.types import Ints
from fewlabel._base.validation import check_count
from fewlabel._base.wording import shortened
from fewlabel._roughset.reduct import NeighborhoodReduct
from fewlabel.plot._checks import check_model
from fewlabel.plot._style import AS_TYPED, COLORS, axes_or_new

_MOST_NAMED_STEPS = 30


def feature_frequencies(
    selector: StableSelector, *, max_features: int = 30, ax: Axes | None = None
) -> Axes:
    """Draw a bar for each chosen feature, best at the top: how often the resamples listed it.

    Parameters
    ----------
    selector : fitted StableSelector
    max_features : int, default=30
        The most bars to draw.
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import StableSelector, plot
    >>> selector = StableSelector(2, n_resamples=5).fit(*load_iris(return_X_y=True, as_frame=True))
    >>> ax = plot.feature_frequencies(selector, ax=Figure().subplots())
    >>> len(ax.patches)
    2
    """
    check_model(selector, StableSelector, "StableSelector")
    check_count("max_features", max_features)
    columns = selector.selected_[:max_features]
    ax = axes_or_new(ax, (6.4, 0.8 + 0.2 * len(columns)))
    _draw_bars(ax, _names(selector, columns), selector.frequencies_[columns].tolist())
    ax.set(xlim=(0, 1), xlabel="Frequency")
    if len(columns) < len(selector.selected_):
        ax.set_title(f"The first {len(columns):,} of {len(selector.selected_):,} features")
    return ax


def loss_curve(reduct: NeighborhoodReduct, *, ax: Axes | None = None) -> Axes:
    """Draw a reduct's loss after each chosen feature, against the loss of all features.

    Up to 30 steps carry their feature's name; more are numbered.

    Parameters
    ----------
    reduct : fitted NeighborhoodReduct
    ax : matplotlib.axes.Axes, optional
        Where to draw. The default is a new pyplot figure.

    Returns
    -------
    matplotlib.axes.Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from fewlabel import NeighborhoodReduct, plot
    >>> reduct = NeighborhoodReduct("quality").fit([[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0])
    >>> plot.loss_curve(reduct, ax=Figure().subplots()).lines[0].get_ydata().tolist()
    [1.0, 0.0]
    """
    check_model(reduct, NeighborhoodReduct, "NeighborhoodReduct")
    ax = axes_or_new(ax)
    steps = np.arange(1, len(reduct.losses_) + 1)
    ax.plot(steps, reduct.losses_, "o-", color=COLORS[0], label="features so far")
    ax.axhline(reduct.target_loss_, color="gray", linestyle="--", label="all features")
    if len(steps) <= _MOST_NAMED_STEPS:
        names = [shortened(name) for name in _names(reduct, reduct.reduct_)]
        ax.set_xticks(steps, names, rotation=45, ha="right", rotation_mode="anchor", **AS_TYPED)
    else:
        ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    loss = "1 - quality" if reduct.measure == "quality" else reduct.measure
    ax.set(xlabel="Features in order of choice", ylabel=f"Loss ({loss})")
    ax.legend(frameon=False)
    return ax


def _draw_bars(ax: Axes, names: Sequence[str], shares: Sequence[float]) -> None:
    places = np.arange(len(names))
    ax.barh(places, shares, 0.7, color=COLORS[0])
    ax.set_yticks(places, [shortened(name) for name in names], **AS_TYPED)
    ax.set_ylim(len(names) - 0.4, -0.6)
    ax.tick_params(axis="y", length=0)
    ax.xaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 2.5, 5, 10]))
    ax.xaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")


def _names(selector: CandidateSelector, columns: Ints) -> list[str]:
    if hasattr(selector, "feature_names_in_"):
        return selector.feature_names_in_[columns].tolist()
    return [f"x{column}" for column in columns]  # As get_feature_names_out names them.
