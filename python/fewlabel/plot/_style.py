"""The look that all figures share."""

from typing import Any
from unicodedata import east_asian_width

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


def shortened(name: object, width: int = 24) -> str:
    """Return one line about ``width`` letters wide. Its end stays, as names often differ there."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(name))
    if any(east_asian_width(letter) in "WF" for letter in text):
        width = width * 3 // 5
    if len(text) <= width:
        return text
    tail = width // 3
    return f"{text[: width - tail - 1]}…{text[-tail:]}"
