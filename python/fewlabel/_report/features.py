"""The section about the chosen features."""

from matplotlib.axes import Axes

from fewlabel._base.validation import check_choice
from fewlabel._report.markup import Html, table, tag
from fewlabel._report.run import Run
from fewlabel._report.svg import figure_svg
from fewlabel.plot._features import draw_bars, height_of_bars

_MOST_FEATURES = 30
_MEANINGS = {
    "frequency": "The features were chosen several times, in slightly different ways. A bar shows "
    "how often the feature was among them.",
    "weight": "A bar shows the feature's share in deciding which rows are alike.",
    "priority": "A bar shows how early the method picked the feature: 100% is always first.",
    "explained_variance": "A bar shows how much of the feature's variation lies between the "
    "classes. The method itself uses all features alike.",
}


def feature_section(run: Run) -> Html:
    check_choice("feature_column", run.feature_column, _MEANINGS)
    heading, shown = tag("h2", "Which features matter?"), run.features[:_MOST_FEATURES]
    if not shown:
        return tag("section", heading, tag("p", "No feature stood out."), id="features")
    quantity = run.feature_column.replace("_", " ").capitalize()

    def draw(ax: Axes) -> None:
        draw_bars(ax, [name for name, _ in shown], [value for _, value in shown])
        ax.set(xlabel=quantity, xlim=(0, 1 if run.feature_column == "frequency" else None))

    text = (
        f"{_MEANINGS[run.feature_column]} A feature that goes with the classes need not cause them."
    )
    if len(shown) < len(run.features):
        text += f" These are the first {len(shown)} of the {len(run.features):,} in features.csv."
    figure = figure_svg(draw, height_of_bars(len(shown)), f"{quantity} of each chosen feature")
    rows = ([name, f"{100 * value:.3g}%"] for name, value in shown)
    listing = table(["Feature", quantity], rows, "numbers")
    return tag(
        "section",
        heading,
        "" if run.stability is None else _steadiness(run.stability),
        tag("p", text),
        tag("figure", figure),
        tag("details", tag("summary", "Full names and values"), listing),
        id="features",
    )


def _steadiness(stability: float) -> Html:
    if stability >= 0.75:
        finding = "The list is steady: it changes little when some rows are left out."
    elif stability >= 0.4:
        finding = "The list is partly steady: rely most on the features with long bars."
    else:
        finding = "The list is not steady: other rows would give quite different features."
    scale = f" Its stability is {stability:.2f}, where 1 is always the same list and 0 is chance."
    return tag("p", tag("strong", finding), scale)
