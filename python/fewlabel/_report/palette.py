"""The page's colours, and the numbers that go with them."""

import re
from collections.abc import Sequence, Set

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


def class_numbers(classes: Sequence[str], original: Set[str]) -> list[int]:
    """Return the number that stands for each class on the map and the keyboard.

    A class that is itself a number keeps it. The ``original`` classes are counted before those
    that earlier rounds added, so that their keys stay.
    """
    numbers: dict[str, int] = {}
    for name in classes:
        if re.fullmatch("[0-9]{1,9}", name) and int(name) not in numbers.values():
            numbers[name] = int(name)
    for name in sorted(classes, key=lambda name: name not in original):
        numbers.setdefault(name, max(numbers.values(), default=0) + 1)
    return [numbers[name] for name in classes]


def heat_color(deviations: float) -> str:
    """Blue below the mean and red above, as light as black text needs."""
    opacity = 0.7 * min(abs(deviations) / _FULL_COLOR, 1)
    return f"rgb({_HIGH if deviations > 0 else _LOW} / {opacity:.2f})"
