import numpy as np
import pandas as pd
import pytest

from fewlabel import MultiViewReductEnsemble, StableSelector
from tables import clusters, weak_names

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
