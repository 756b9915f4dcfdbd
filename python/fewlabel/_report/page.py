"""Fills the templates of report.html, which loads nothing and can be read without scripts."""

import shlex
from importlib import metadata

import numpy as np
import sklearn
from sklearn.base import BaseEstimator

from fewlabel._auto.select.evidence import SIGNIFICANT
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._report.embedding import class_centres, embed
from fewlabel._report.markers import Markers
from fewlabel._report.palette import CLASS_COLORS, class_numbers
from fewlabel._report.payload import payload
from fewlabel._report.queues import queues_of, shown_rows
from fewlabel._report.rendering import rendered
from fewlabel._report.run import Run

_MOST_PRINTED = 2500  # Of the blank rows, and of the others, on the map that needs no script.


def report_html(run: Run) -> str:
    """Return the page. The same run gives the same text."""
    shares, classes = run.model.label_distributions_, run.labels.classes
    given, filled = shares[run.labels.exact], shares[~run.labels.exact]
    counts = [np.bincount(rows.argmax(axis=1), minlength=len(classes)) for rows in (given, filled)]
    queues = queues_of(run)
    rows = shown_rows(run, queues)
    places = embed(run.space, rows) if run.places is None else run.places[rows]
    markers, codes = Markers.of(run, rows), shares[rows].argmax(axis=1)
    return rendered(
        "fewlabel._report",
        "report.html",
        run=run,
        n_shown=len(rows),
        n_colors=len(CLASS_COLORS),
        classes=list(zip(classes, *counts, strict=True)),
        marks=_marks(places, codes, run.labels.blank[rows]),
        centres=(centres := class_centres(places, codes)),
        numbers=(numbers := class_numbers(list(map(str, classes)), _original_classes(run))),
        markers=markers,
        significant=SIGNIFICANT,
        heat=markers.class_means(codes, len(classes)),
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


def _original_classes(run: Run) -> set[str]:
    rows = np.isin(run.next_round.chosen, "given") & ~run.labels.blank
    return set(map(str, run.labels.classes[run.labels.candidates[rows].any(axis=0)]))


def _marks(places: Floats, codes: Ints, blank: Flags) -> list[tuple[float, float, int, bool]]:
    """Labelled rows come last, so that they lie on top."""
    drawn = np.concatenate([np.flatnonzero(kind)[:_MOST_PRINTED] for kind in (blank, ~blank)])
    return list(zip(*places[drawn].T, codes[drawn], blank[drawn], strict=True))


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
