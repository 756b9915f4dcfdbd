"""Lays out report.html: one page with no script, which loads nothing."""

import shlex
from importlib import metadata
from importlib.resources import files

import numpy as np
import sklearn

from fewlabel._base.wording import counted
from fewlabel._report.features import feature_section
from fewlabel._report.markup import Html, table, tag
from fewlabel._report.rows import confidence_section, map_section, suggestion_section
from fewlabel._report.run import Run as Run
from fewlabel._report.verdict import verdict
from fewlabel.plot._checks import check_classifier

_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'"
_META = Html(
    '<meta charset="utf-8">'
    f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
)


def report_html(run: Run) -> str:
    """Return the page. The same run gives the same text."""
    check_classifier(run.model, run.labels)
    if len(run.ids) != len(run.X):
        raise ValueError(f"There are {len(run.ids):,} ids for {len(run.X):,} rows.")
    title = f"Labels for {run.source}"
    css = Html(files("fewlabel._report").joinpath("page.css").read_text(encoding="utf-8"))
    head = tag("head", _META, tag("title", title), tag("style", css))
    body = tag(
        "body",
        tag("h1", title),
        _warning_section(run),
        verdict(run),
        _input_section(run),
        map_section(run),
        confidence_section(run),
        feature_section(run),
        suggestion_section(run),
        _settings_section(run),
    )
    page = f"<!DOCTYPE html>\n{tag('html', head, body, lang='en')}\n"
    return page.encode(errors="replace").decode()  # A file's name need not be valid Unicode.


def _input_section(run: Run) -> Html:
    labels = run.labels
    text = (
        f"The table has {len(run.X):,} rows, {counted(run.X.shape[1], 'feature')} and "
        f"{len(labels.classes):,} classes. Your labels were:"
    )
    kinds = [
        (labels.exact, "exact: one class, which is kept as it is"),
        (labels.ambiguous, "ambiguous: a few possible classes, of which fewlabel picks one"),
        (labels.blank, "blank: fewlabel picks among all the classes"),
    ]
    items = (tag("li", tag("b", f"{rows.sum():,}"), f" {meaning}") for rows, meaning in kinds)
    heading = tag("h2", "What was read?")
    notes = (tag("p", note) for note in run.notes)
    return tag("section", heading, tag("p", text), tag("ul", *items), *notes, id="input")


def _warning_section(run: Run) -> Html:
    if not run.warnings:
        return Html("")
    items = tag("ul", *(tag("li", warning) for warning in run.warnings))
    return tag("section", tag("h2", "Check these first"), items, id="warnings")


def _settings_section(run: Run) -> Html:
    parameters = run.model.get_params(deep=False)
    parameters.pop("verbose", None)  # It only tells whether the run had a terminal.
    arguments = ", ".join(f"{name}={value!r}" for name, value in parameters.items())
    settings = [
        ["Method", run.method],
        ["Model", tag("code", f"{type(run.model).__name__}({arguments})")],
        ["fewlabel", _own_version()],
        ["NumPy", np.__version__],
        ["scikit-learn", sklearn.__version__],
    ]
    return tag(
        "section",
        tag("h2", "How do I repeat this run?"),
        tag("pre", shlex.join(run.command)),
        table(["Setting", "Value"], settings, "settings"),
        id="settings",
    )


def _own_version() -> str:
    try:
        return metadata.version("fewlabel")
    except metadata.PackageNotFoundError:
        return "unknown: run from source, without installing"
