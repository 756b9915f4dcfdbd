"""The look that all figures share."""

from typing import Any

from matplotlib.axes import Axes

# Okabe and Ito's colours, which colour-blind readers can tell apart. Yellow is too faint on white.
COLORS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9")
_MARKERS = "o^sDvPX"
N_SYMBOLS = len(COLORS) * len(_MARKERS)  # The counts are coprime, so every pair occurs.

AS_TYPED: dict[str, Any] = {"parse_math": False, "usetex": False}  # For text from the user.


def class_symbol(code: int) -> tuple[str, str]:
    """Return the colour and the marker of the class at this position."""
    return COLORS[code % len(COLORS)], _MARKERS[code % len(_MARKERS)]


def axes_or_new(ax: Axes | None, size: tuple[float, float] | None = None) -> Axes:
    if ax is not None:
        return ax
    from matplotlib import pyplot  # Not at the top: the report must not start a window system.

    ax = pyplot.figure(figsize=size, layout="constrained").add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    return ax
