"""The page's colours, and the numbers that go with them."""

import re
from collections.abc import Sequence

# Okabe and Ito's first, which colour-blind readers can tell apart. The map numbers the classes too.
CLASS_COLORS = (
    *("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6a3d9a", "#8c564b"),
    *("#9acd32", "#d7193c", "#1b2a6b", "#17becf", "#ff9896", "#6b6e1a", "#b39ddb", "#00563f"),
    *("#e6c800", "#a0145a", "#c49c94", "#556270"),
)
_LOW, _HIGH = "33 102 172", "202 0 32"
_FULL_COLOR = 2.0  # In deviations.


def class_color(code: int) -> str:
    return CLASS_COLORS[code % len(CLASS_COLORS)]


def class_numbers(classes: Sequence[str]) -> list[str]:
    """Return what stands for each class on the map and the keyboard.

    Where classes are themselves numbers, a second set of numbers would be mistaken for them.
    """
    own = [name if re.fullmatch(r"-?[0-9.]+", name) else "" for name in classes]
    return own if any(own) else [str(number) for number in range(1, len(classes) + 1)]


def heat_color(deviations: float) -> str:
    """Blue below the mean and red above, as light as black text needs."""
    opacity = 0.7 * min(abs(deviations) / _FULL_COLOR, 1)
    return f"rgb({_HIGH if deviations > 0 else _LOW} / {opacity:.2f})"
