"""Fills the templates of report.html, which loads nothing and can be read without scripts."""

import shlex
from importlib import metadata

import numpy as np
import sklearn
from jinja2 import Environment, PackageLoader, StrictUndefined
from sklearn.base import BaseEstimator

from fewlabel._auto.trust.assessment import percent
from fewlabel._base.distances import squared_distances
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.wording import counted, shortened
from fewlabel._report.embedding import embed
from fewlabel._report.markers import Markers
from fewlabel._report.palette import CLASS_COLORS, class_color, class_numbers, heat_color
from fewlabel._report.payload import payload
from fewlabel._report.queues import queues_of, shown_rows
from fewlabel._report.run import Run
from fewlabel._report.scripts import page_scripts, policy_hash

_MOST_PRINTED = 2500  # Of the blank rows, and of the others, on the map that needs no script.
_TEMPLATES = Environment(
    loader=PackageLoader("fewlabel._report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    class_color=class_color,
    counted=counted,
    heat_color=heat_color,
    percent=percent,
    policy_hash=policy_hash,
    shortened=lambda name, width=60: shortened(name, width),
    thousands="{:,}".format,
)


def report_html(run: Run) -> str:
    """Return the page. The same run gives the same text."""
    shares, classes = run.model.label_distributions_, run.labels.classes
    given, filled = shares[run.labels.exact], shares[~run.labels.exact]
    counts = [np.bincount(rows.argmax(axis=1), minlength=len(classes)) for rows in (given, filled)]
    queues = queues_of(run)
    rows = shown_rows(run, queues)
    places, markers, codes = embed(run.space, rows), Markers.of(run, rows), shares[rows].argmax(1)
    page = _TEMPLATES.get_template("page.html").render(
        run=run,
        n_shown=len(rows),
        n_colors=len(CLASS_COLORS),
        classes=list(zip(classes, *counts, strict=True)),
        marks=_marks(places, codes, run.labels.blank[rows]),
        centres=(centres := _centres(places, codes)),
        numbers=(numbers := class_numbers(list(map(str, classes)), _original_classes(run))),
        markers=markers,
        heat=markers.class_means(codes, len(classes)),
        scripts=page_scripts(),
        payload={
            **payload(run, rows, places, markers, queues),
            "centres": centres,
            "numbers": numbers,
        },
        histogram=np.histogram(filled.max(axis=1), np.arange(11) / 10)[0],
        n_accepted=run.results["accepted"][run.labels.blank].sum(),
        reasons=run.model.explain(list(run.suggestions)),
        filled_confidence=filled.max(axis=1),
        command=shlex.join(run.command),
        constructor=_constructor(run.model),
        versions={
            "fewlabel": _own_version(),
            "NumPy": np.__version__,
            "scikit-learn": sklearn.__version__,
        },
    )
    return page.encode(errors="replace").decode()  # A file's name need not be valid Unicode.


def _original_classes(run: Run) -> set[str]:
    rows = np.isin(run.next_round.chosen, "given") & ~run.labels.blank
    return set(map(str, run.labels.classes[run.labels.candidates[rows].any(axis=0)]))


def _marks(places: Floats, codes: Ints, blank: Flags) -> list[tuple[float, float, int, bool]]:
    """Labelled rows come last, so that they lie on top."""
    drawn = np.concatenate([np.flatnonzero(kind)[:_MOST_PRINTED] for kind in (blank, ~blank)])
    return list(zip(*places[drawn].T, codes[drawn], blank[drawn], strict=True))


def _centres(places: Floats, codes: Ints) -> list[tuple[float, float, int]]:
    """Return where to write each class's number: at its row that lies among most others."""
    centres = []
    for code in np.unique(codes).tolist():
        own = places[codes == code][:300]
        crowding = np.exp(-squared_distances(own) / 0.1**2).sum(axis=1)
        centres.append((*own[crowding.argmax()].round(4).tolist(), code))
    return centres


def _constructor(value: object) -> str:
    """Return a ``repr`` that names every parameter, those of the members too."""
    if isinstance(value, list):
        return f"[{', '.join(map(_constructor, value))}]"
    if not isinstance(value, BaseEstimator):
        return repr(value)
    parameters = value.get_params(deep=False)
    parameters.pop("verbose", None)  # It only tells whether the run had a terminal.
    arguments = ", ".join(f"{name}={_constructor(given)}" for name, given in parameters.items())
    return f"{type(value).__name__}({arguments})"


def _own_version() -> str:
    try:
        return metadata.version("fewlabel")
    except metadata.PackageNotFoundError:
        return "unknown: run from source, without installing"
