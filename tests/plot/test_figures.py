from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import scale

import fewlabel as fl
from fewlabel import plot
from tables import clusters, weak_names

X, CODES = clusters()
TRUTH, GIVEN = weak_names(CODES)
ODD_NAMES = ["$\\frac{a$", "$x$", "_hidden"]


@pytest.fixture
def ax():
    return Figure(layout="constrained").subplots()


@pytest.fixture(scope="module")
def model():
    return fl.GraphPropagation().fit(X, GIVEN)


def texts(artists):
    return [artist.get_text() for artist in artists]


def test_the_map_shows_each_row_at_its_principal_coordinates(model, ax):
    assert plot.row_map(model, X, GIVEN, ax=ax) is ax
    pca = PCA(2)
    expected = pca.fit_transform(scale(X))
    expected *= np.sign(expected[0] * ax.lines[0].get_xydata()[0])
    fills = np.repeat(["full", "left", "none"], [15, 15, 60])
    assert len(ax.lines) == 9
    for line in ax.lines:
        rows = (fills == line.get_fillstyle()) & ("o^s".index(line.get_marker()) == CODES)
        np.testing.assert_allclose(line.get_xydata(), expected[rows], atol=1e-4)
    assert f"{pca.explained_variance_ratio_[0]:.0%}" in ax.get_xlabel()
    legend = ax.get_legend()
    assert texts(legend.get_texts()) == [*"abc", "exact label", "ambiguous label", "blank label"]
    assert [handle.get_marker() for handle in legend.legend_handles[:3]] == list("o^s")


def test_a_tall_map_is_a_sample_that_keeps_every_label_and_a_rare_class(ax):
    rows = np.random.default_rng(0).normal(size=(5000, 2))
    rows[:2] += 100
    y = ["rare", None, "common", *[None] * 4997]
    plot.row_map(fl.PartialLabelKNN(1).fit(rows, y), rows, y, ax=ax)
    assert [len(line.get_xdata()) for line in ax.lines] == [1, 1, 1000, 1]
    assert "A sample of 1,003 of the 5,000 rows" in ax.get_xlabel()


@pytest.mark.parametrize("copies", [1, 3])
def test_rows_on_a_line_are_spread_by_their_place(copies, ax):
    rows, y = np.tile([[0.0], [1], [8], [9]], copies), list("aabb")
    plot.row_map(fl.PartialLabelKNN(1).fit(rows, y), rows, y, ax=ax)
    assert [line.get_ydata().tolist() for line in ax.lines] == [[0, 1], [2, 3]]
    assert ax.get_ylabel() == "Place in the table"


def test_the_map_takes_gaps_and_categories(ax):
    frame = pd.DataFrame({"size": np.r_[np.nan, X[1:, 0]], "site": pd.Categorical(TRUTH)})
    plot.row_map(fl.AutoClassifier().fit(frame, GIVEN), frame, GIVEN, ax=ax)
    points = np.vstack([line.get_xydata() for line in ax.lines])
    assert points.shape == (90, 2)
    assert np.isfinite(points).all()


def test_thirty_classes_get_thirty_symbols(ax):
    rows, y = clusters(60, n_classes=30)
    plot.row_map(fl.PartialLabelKNN(1).fit(rows, y), rows, y, ax=ax)
    assert len({(line.get_color(), line.get_marker()) for line in ax.lines}) == 30


def test_the_histogram_stacks_ambiguous_rows_on_blank_ones(ax):
    y = [*"abc", "a|b", None, None, None]
    model = fl.PartialLabelKNN(1).fit(X[:7], y)
    model.label_distributions_[3:] = [[0.62, 0.38, 0], [0.2, 0.19, 0.61], [1, 0, 0], [0, 0.97, 0]]
    blank, ambiguous = plot.confidence_histogram(model, y, ax=ax).containers
    np.testing.assert_allclose([bar.get_center() for bar in blank], [(0.625, 0.5), (0.975, 1)])
    np.testing.assert_allclose([bar.get_center() for bar in ambiguous], [(0.625, 1.5)])


def test_the_bars_are_the_frequencies_best_first(ax):
    selector = fl.StableSelector(4, n_resamples=5).fit(X, GIVEN)
    plot.feature_frequencies(selector, max_features=3, ax=ax)
    first = selector.selected_[:3]
    assert [bar.get_width() for bar in ax.patches] == selector.frequencies_[first].tolist()
    assert texts(ax.get_yticklabels()) == [f"x{column}" for column in first]
    assert ax.yaxis_inverted()
    assert ax.get_title() == "The first 3 of 4 features"


def test_the_loss_curve_names_its_steps(ax):
    frame = pd.DataFrame({"same": 0, "left": [0, 0, 1, 1], "right": [0, 1, 0, 1]})
    plot.loss_curve(fl.NeighborhoodReduct("quality").fit(frame, [0, 1, 1, 0]), ax=ax)
    curve, target = ax.lines
    assert curve.get_xydata().tolist() == [[1, 1], [2, 0]]
    assert list(target.get_ydata()) == [0, 0]
    assert texts(ax.get_xticklabels()) == ["left", "right"]


def test_names_are_drawn_as_typed():
    frame, y = pd.DataFrame(X[:, :3], columns=ODD_NAMES), np.array(ODD_NAMES)[CODES]
    figure = Figure()
    first, second, third = figure.subplots(3)
    plot.row_map(fl.PartialLabelKNN().fit(frame, y), frame, y, ax=first)
    plot.feature_frequencies(fl.StableSelector(3, n_resamples=2).fit(frame, y), ax=second)
    plot.loss_curve(fl.NeighborhoodReduct().fit(frame.iloc[:, :1], y), ax=third)
    figure.savefig(BytesIO(), format="png")  # The first name is a syntax error as a formula.
    assert texts(first.get_legend().get_texts())[:3] == ODD_NAMES
    assert sorted(texts(second.get_yticklabels())) == ODD_NAMES


def test_without_axes_there_is_a_new_figure(model):
    pyplot.switch_backend("agg")
    figures = [plot.row_map(model, X, GIVEN).figure, plot.confidence_histogram(model, GIVEN).figure]
    assert [figure.number for figure in figures] == pyplot.get_fignums()
    pyplot.close("all")


@pytest.mark.parametrize(
    ("rows", "y", "message"),
    [
        (X[:50], GIVEN[:50], "fitted to 90 rows, but y has 50"),
        (X[:50], GIVEN, "90 rows and 6 features, but X has 50 and 6"),
        (X[:, :2], GIVEN, "90 rows and 6 features, but X has 90 and 2"),
        (X, CODES, "other classes than y"),
        (X, ["b", *GIVEN[1:]], "another label than y's for row 0"),
    ],
)
def test_other_data_than_the_models_is_refused(model, rows, y, message):
    with pytest.raises(ValueError, match=message):
        plot.row_map(model, rows, y)


def test_wrong_and_unfitted_models_are_refused(model):
    with pytest.raises(TypeError, match="fewlabel classifier; got LogisticRegression"):
        plot.row_map(LogisticRegression(), X, GIVEN)
    with pytest.raises(TypeError, match="that step of the pipeline"):
        plot.confidence_histogram(make_pipeline(model), GIVEN)
    with pytest.raises(TypeError, match="StableSelector; got PearsonSelector"):
        plot.feature_frequencies(fl.PearsonSelector())
    with pytest.raises(NotFittedError, match="AutoClassifier"):
        plot.confidence_histogram(fl.AutoClassifier(), GIVEN)
    with pytest.raises(NotFittedError, match="NeighborhoodReduct"):
        plot.loss_curve(fl.NeighborhoodReduct())
    with pytest.raises(ValueError, match="Every row of y has an exact label"):
        plot.confidence_histogram(fl.PartialLabelKNN().fit(X, TRUTH), TRUTH)
