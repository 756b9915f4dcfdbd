"""Turns matplotlib drawings into inline SVG whose text the browser sets in its own fonts."""

import re
import warnings
from collections.abc import Callable
from io import StringIO

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from fewlabel._report.markup import Html, tag
from fewlabel.plot._style import class_symbol

_WIDTH = 4.6  # In inches. Narrow, so that the text is still legible when a phone shrinks it.
_POINTS_PER_INCH = 72
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
_STYLE = {
    "svg.fonttype": "none",
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans"],
    "axes.spines.top": False,
    "axes.spines.right": False,
}


def figure_svg(draw: Callable[[Axes], None], height: float, description: str) -> Html:
    """Return what ``draw`` draws, whatever the user's own matplotlib settings are."""
    # A fixed salt makes the ids repeatable, and one for each figure keeps them apart on the page.
    settings = {**_STYLE, "svg.hashsalt": description}
    with style.context(["default", settings]), warnings.catch_warnings():
        # Matplotlib only measures the text, so the letters that its font lacks do no harm.
        warnings.filterwarnings("ignore", r"Glyph \d+ .*missing from|Matplotlib currently does not")
        figure, file = Figure((_WIDTH, height), layout="constrained"), StringIO()
        draw(figure.add_subplot())
        figure.savefig(file, format="svg", metadata=_NO_METADATA)
    content = file.getvalue().partition("<svg")[2].partition(">")[2].rpartition("</svg>")[0]
    content = re.sub(r'<g id="[^"]*"', "<g", content)  # Unused, and the same in every figure.
    box = f"0 0 {_WIDTH * _POINTS_PER_INCH:g} {height * _POINTS_PER_INCH:g}"
    return tag("svg", Html(content), viewBox=box, role="img", aria_label=description)


def symbol_svg(code: int) -> Html:
    """Return the mark that the map gives the class at this position."""
    color, name = class_symbol(code)
    marker = MarkerStyle(name)
    outline = marker.get_path().to_polygons(marker.get_transform() + Affine2D().scale(100, -100))
    points = " ".join(f"{x:.0f},{y:.0f}" for x, y in np.asarray(outline[0]))
    shape = tag("polygon", points=points, fill=color)
    return tag("svg", shape, viewBox="-75 -75 150 150", class_="symbol", aria_hidden="true")
