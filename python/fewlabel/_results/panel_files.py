"""The files of ``fewlabel panel``."""

import io
import shlex
import warnings
from base64 import b64encode
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import pandas as pd
from matplotlib import rc_context
from matplotlib.figure import Figure

from fewlabel._auto.panel import Panel
from fewlabel._auto.select.evidence import SIGNIFICANT
from fewlabel._io.models.api import model_bytes
from fewlabel._io.output import Sheet, csv_text
from fewlabel._report.rendering import rendered
from fewlabel._results.rankings import rounded
from fewlabel.plot._panel import markers_by_class, markers_size, roc_curves, size_curve

PANEL = "panel.npz"
NAMES = [
    *("panel.html", PANEL, "panel-markers.csv", "panel-points.csv"),
    *("panel-formula.txt", "panel-methods.txt"),
    *("panel-roc.svg", "panel-sizes.svg", "panel-markers.svg"),
]


def panel_files(
    panel: Panel,
    X: Any,
    y: Any,
    source: str,
    command: Sequence[str],
    warned: list[str],
    excel: bool,
) -> dict[str, str | bytes]:
    figures = {
        "roc": _svg(partial(roc_curves, panel), (4.2, 4.2)),
        "sizes": _svg(partial(size_curve, panel), (5, 3.8)),
        "markers": _svg(partial(markers_by_class, panel, X, y), markers_size(panel)),
    }
    page = rendered(
        "fewlabel._report",
        "panel.html",
        panel=panel,
        source=source,
        command=shlex.join(command),
        warnings=warned,
        confirmed=describe_confirmed(panel.markers_),
        figures={name: b64encode(svg).decode() for name, svg in figures.items()},
    )
    return {
        "panel.html": page,
        PANEL: model_bytes(panel),
        "panel-markers.csv": csv_text(*_sheet(panel.markers_, 4), excel),
        "panel-points.csv": csv_text(*_sheet(panel.points_.reset_index(), 12), excel),
        "panel-formula.txt": f"{panel.formula_}\n",
        "panel-methods.txt": f"{panel.methods_}\n",
        **{f"panel-{name}.svg": svg for name, svg in figures.items()},
    }


def describe_confirmed(markers: pd.DataFrame) -> str:
    q_values = markers["q_value"][markers["role"] == "marker"]
    count = int((q_values <= SIGNIFICANT).sum())
    return (
        f"Your exact labels confirm {count or 'none'} of the {len(q_values)} markers, at a false "
        f"discovery rate of {SIGNIFICANT:.0%}."
    )


def _sheet(table: pd.DataFrame, digits: int) -> Sheet:
    lines = table.itertuples(index=False)
    return list(table.columns), [[rounded(cell, digits) for cell in line] for line in lines]


def _svg(draw: Callable[..., object], size: tuple[float, float]) -> bytes:
    """Text stays text, so an editor can change it, and the reader's fonts draw it."""
    figure, stream = Figure(size), io.BytesIO()
    ax = figure.add_subplot()
    ax.spines[["top", "right"]].set_visible(False)
    draw(ax=ax)
    with (
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "fewlabel"}),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing")
        metadata = dict.fromkeys(["Date", "Creator"])
        figure.savefig(stream, format="svg", bbox_inches="tight", metadata=metadata)
    return stream.getvalue()
