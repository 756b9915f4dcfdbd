"""The sections about the rows: their map, their confidence, and which to label next."""

import numpy as np
from matplotlib.axes import Axes

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._base.wording import counted
from fewlabel._report.markup import Html, table, tag
from fewlabel._report.run import Run
from fewlabel._report.svg import figure_svg, symbol_svg
from fewlabel.plot._confidence import draw_confidence
from fewlabel.plot._row_map import draw_map, kind_handles, training_values
from fewlabel.plot._style import N_SYMBOLS, shortened

_CONFIDENT = 0.9
_LONGEST_CELL = 60


def map_section(run: Run) -> Html:
    def draw(ax: Axes) -> None:
        draw_map(ax, run.model, training_values(run.model, run.X), run.labels)
        ax.legend(
            handles=kind_handles(run.labels),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=3,
            frameon=False,
            handletextpad=0,
            columnspacing=0.5,
        )

    text = (
        "Each mark is a row, and rows with similar measurements lie close together. Colour and "
        "shape show the row's class; the filling shows the kind of label that you gave it. A flat "
        "map loses much, so classes that overlap here may still differ."
    )
    if len(run.labels.classes) > N_SYMBOLS:
        text += f" The marks repeat after {N_SYMBOLS} classes."
    return tag(
        "section",
        tag("h2", "How do the rows group?"),
        tag("p", text),
        tag("figure", figure_svg(draw, 4, "A map of the rows by class and kind of label")),
        _class_table(run),
        id="map",
    )


def _class_table(run: Run) -> Html:
    """The map's legend. As a table it can wrap on a phone, and hold many classes."""
    codes, labels = run.model.label_distributions_.argmax(axis=1), run.labels
    counts = np.column_stack(
        [
            np.bincount(codes[rows], minlength=len(labels.classes))
            for rows in (labels.exact, ~labels.exact, slice(None))
        ]
    )
    rows = (
        [
            tag("span", symbol_svg(code), shortened(name, _LONGEST_CELL)),
            *(f"{count:,}" for count in counts[code]),
        ]
        for code, name in enumerate(labels.classes)
    )
    return table(["Class", "Given", "Filled in", "Total"], rows, "numbers")


def confidence_section(run: Run) -> Html:
    heading = tag("h2", "How sure is each label?")
    confidence = run.model.label_distributions_[~run.labels.exact].max(axis=1)
    if not len(confidence):
        text = "Every row came with an exact label, and none was changed."
        return tag("section", heading, tag("p", text), id="confidence")
    meaning = (
        "Of the rows near 80%, about eight in ten should be right."
        if isinstance(run.model, AutoClassifier)
        else "With this method, use confidence only to rank the rows: it is not a probability."
    )
    text = (
        f"Confidence is {_CONFIDENT:.0%} or more for {(confidence >= _CONFIDENT).sum():,} of the "
        f"{counted(len(confidence), 'row')} that fewlabel labelled. {meaning} Each row's label and "
        "confidence are in labels.csv."
    )
    figure = figure_svg(
        lambda ax: draw_confidence(ax, run.model, run.labels), 2.5, "Counts of rows by confidence"
    )
    return tag("section", heading, tag("p", text), tag("figure", figure), id="confidence")


def suggestion_section(run: Run) -> Html:
    heading = tag("h2", "Which rows should I label next?")
    if not len(run.suggestions):
        return tag("section", heading, tag("p", "There is no row to suggest."), id="suggestions")
    text = (
        "If you can find the true class of a few more rows, start at the top of this list. Write "
        "the classes into your table and run fewlabel again."
    )
    rows = (_suggestion(run, row) for row in run.suggestions)
    listing = table(["Id", "Your label", "Best guess", "Confidence"], rows, "suggestions")
    return tag("section", heading, tag("p", text), listing, id="suggestions")


def _suggestion(run: Run, row: int) -> list[str]:
    labels, confidence = run.labels, run.model.label_distributions_[row].max()
    given = " or ".join(map(str, labels.classes[labels.candidates[row]]))
    return [
        run.ids[row],  # In full, since the reader has to look it up.
        tag("i", "blank") if labels.blank[row] else shortened(given, _LONGEST_CELL),
        shortened(run.model.transduction_[row], _LONGEST_CELL),
        "over 99%" if confidence > 0.99 else f"{confidence:.0%}",
    ]
