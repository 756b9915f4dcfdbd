import numpy as np
import pandas as pd
import pytest

from fewlabel import MultiViewReductEnsemble, StableSelector
from fewlabel._auto.select.markers import with_every_class
from tables import cell_counts, clusters, few_of_each, weak_names

X, y = clusters()
TRUTH, GIVEN = weak_names(y)
NOISE = np.random.default_rng(0).normal(size=(90, 200))


def test_the_telling_features_are_found_every_time():
    selector = StableSelector(6).fit(np.c_[NOISE, X], GIVEN)
    assert sorted(selector.selected_) == list(range(200, 206))
    assert selector.frequencies_.tolist() == [0] * 200 + [1] * 6
    assert selector.stability_ == 1


def test_a_list_from_noise_is_unstable():
    selector = StableSelector(6).fit(NOISE, GIVEN)
    assert selector.stability_ < 0.5
    assert selector.frequencies_.sum() == pytest.approx(6)
    assert (
        selector.frequencies_[selector.selected_].tolist() == sorted(selector.frequencies_)[:-7:-1]
    )


def test_one_label_a_class_does_not_give_the_first_columns():
    given = np.where(np.arange(90) < 3, y, -1)
    assert StableSelector(3).fit(np.c_[NOISE[:, :10], X], given).selected_.min() >= 10


def test_a_categorical_column_is_one_feature():
    frame = pd.DataFrame(NOISE[:, :9]).add_prefix("noise").assign(empty=np.nan, gene=X[:, 0])
    frame.insert(0, "site", pd.Categorical(np.array(["n", "s", "w"])[y]))
    frame.loc[::9, "gene"] = np.nan
    chosen = StableSelector(2).set_output(transform="pandas").fit_transform(frame, GIVEN)
    pd.testing.assert_frame_equal(chosen, frame[["site", "gene"]])
    assert StableSelector(99).fit(frame, GIVEN).get_support().sum() == 11


@pytest.mark.parametrize(("width", "size"), [(1, 1), (10, 4), (200, 30)])
def test_the_default_list_is_short(width, size):
    assert len(StableSelector(n_resamples=2).fit(NOISE[:, :width], GIVEN).selected_) == size


def test_it_plugs_into_the_multi_view_ensemble():
    model = MultiViewReductEnsemble(selector=StableSelector(3, n_resamples=2)).fit(X, GIVEN)
    assert model.transduction_.tolist() == TRUTH.tolist()


def test_each_marker_has_its_class_and_direction():
    counts, kinds = cell_counts(shares=[0.45, 0.45, 0.05, 0.05])
    frame = pd.DataFrame(counts).add_prefix("gene")
    markers = StableSelector(6, n_resamples=5).fit(frame, few_of_each(kinds, 5)).markers_
    assert markers.columns[:4].tolist() == ["feature", "frequency", "class", "direction"]
    assert set(markers["class"]) == {0, 1, 2, 3}
    assert (markers["feature"].str[4:].astype(int) // 10 == markers["class"]).all()
    assert set(markers["direction"]) == {"high"}


def test_a_marker_can_be_low_or_a_category():
    frame = pd.DataFrame({"dip": NOISE[:, 0] - 9 * (y == 1), "site": np.where(y == 2, "n", "s")})
    markers = StableSelector(2, n_resamples=2).fit(frame, TRUTH).markers_.set_index("feature")
    assert markers.loc[["dip", "site"], ["class", "direction"]].to_numpy().tolist() == [
        ["b", "low"],
        ["c", "high: n"],
    ]


def test_a_class_that_the_resamples_pass_over_gets_its_marker():
    links = np.array([[9.0, 8, 7, -2, -1], [-4, -4, -3, 4, -1], [-4, -4, -3, -2, 2]])
    assert with_every_class(np.array([0, 1, 2]), links).tolist() == [0, 1, 3]


def test_a_list_is_not_steady_where_the_labels_may_be_guesses():
    given = np.where(np.arange(200) < 20, np.arange(200) % 2, -1)
    tables = np.random.default_rng(0).normal(size=(30, 200, 6))
    steady = [StableSelector(n_resamples=4).fit(X, given).stability_ != 0 for X in tables]
    assert sum(steady) <= 3
