"""Fills the templates of report.html: one page with no script, which loads nothing."""

import shlex
from functools import partial
from importlib import metadata

import numpy as np
import sklearn
from jinja2 import Environment, PackageLoader, StrictUndefined
from sklearn.base import BaseEstimator

from fewlabel._auto.assessment import percent
from fewlabel._base.validation import check_choice
from fewlabel._base.wording import counted
from fewlabel._report import figures
from fewlabel._report.run import Run as Run
from fewlabel.plot._checks import check_classifier
from fewlabel.plot._style import N_SYMBOLS, shortened

_FEATURE_COLUMNS = ("frequency", "weight", "priority", "explained_variance")
_TEMPLATES = Environment(
    loader=PackageLoader("fewlabel._report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    keep_trailing_newline=True,
)
_TEMPLATES.filters.update(
    counted=counted,
    percent=percent,
    shortened=partial(shortened, width=60),
    thousands="{:,}".format,
)


def report_html(run: Run) -> str:
    """Return the page. The same run gives the same text."""
    check_classifier(run.model, run.labels)
    check_choice("feature_column", run.feature_column, _FEATURE_COLUMNS)
    if len(run.ids) != run.X.shape[0]:
        raise ValueError(f"There are {len(run.ids):,} ids for {run.X.shape[0]:,} rows.")
    shares, classes = run.model.label_distributions_, run.labels.classes
    given, filled = shares[run.labels.exact], shares[~run.labels.exact]
    counts = [np.bincount(rows.argmax(axis=1), minlength=len(classes)) for rows in (given, filled)]
    page = _TEMPLATES.get_template("page.html").render(
        run=run,
        figures=figures,
        n_symbols=N_SYMBOLS,
        classes=zip(classes, *counts, strict=True),
        n_accepted=run.model.accept(run.max_error)[run.labels.blank].sum(),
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
