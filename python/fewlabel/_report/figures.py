"""The page's figures, as inline SVG whose text the browser sets in its own fonts."""

import re
import warnings
from collections.abc import Callable, Sequence
from io import StringIO

import numpy as np
from markupsafe import Markup
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from fewlabel._report.run import Feature, Run
from fewlabel.plot._confidence import draw_confidence
from fewlabel.plot._features import draw_bars, height_of_bars
from fewlabel.plot._row_map import draw_map, kind_handles, training_table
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


def row_map(run: Run) -> Markup:
    def draw(ax: Axes) -> None:
        draw_map(ax, run.model, training_table(run.model, run.X), run.labels)
        ax.legend(
            handles=kind_handles(run.labels),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3,
            frameon=False,
            handletextpad=0,
            columnspacing=0.5,
        )

    return _svg(draw, 4, "A map of the rows by class and kind of label")


def confidence(run: Run) -> Markup:
    description = "Counts of rows by confidence"
    return _svg(lambda ax: draw_confidence(ax, run.model, run.labels), 2.5, description)


def feature_bars(features: Sequence[Feature], quantity: str) -> Markup:
    def draw(ax: Axes) -> None:
        draw_bars(ax, [each.name for each in features], [each.value for each in features])
        ax.set(xlabel=quantity, xlim=(0, 1 if quantity == "Frequency" else None))

    return _svg(draw, height_of_bars(len(features)), f"{quantity} of each chosen feature")


def _svg(draw: Callable[[Axes], None], height: float, description: str) -> Markup:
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
    element = Markup('<svg viewBox="{}" role="img" aria-label="{}">{}</svg>')
    return element.format(box, description, Markup(content))  # Matplotlib has escaped its text.


def symbol(code: int) -> Markup:
    """Return the mark that the map gives the class at this position."""
    color, name = class_symbol(code)
    marker = MarkerStyle(name)
    outline = marker.get_path().to_polygons(marker.get_transform() + Affine2D().scale(100, -100))
    points = " ".join(f"{x:.0f},{y:.0f}" for x, y in np.asarray(outline[0]))
    return Markup(
        '<svg viewBox="-75 -75 150 150" class="symbol" aria-hidden="true">'
        '<polygon points="{}" fill="{}"></polygon></svg>'
    ).format(points, color)
