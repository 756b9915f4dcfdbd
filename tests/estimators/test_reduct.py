import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_breast_cancer

from fewlabel import NeighborhoodReduct, disambiguate, neighborhood_measure
from tables import clusters, weak_names

X = [[0, 0, 0.5], [0.125, 0.5, 0], [0.25, 1, 1], [0.375, 0, 0.5], [0.5, 0.5, 0.25], [1, 1, 1]]
y = [0, 0, 0, 1, 1, 1]
MEASURES = ["quality", "entropy", "discrimination"]
CANCER = load_breast_cancer(return_X_y=True)


@pytest.mark.parametrize(
    ("features", "expected"),
    [
        ([], [0, 2.079442, 0.693147]),
        ([0], [1 / 3, 0.765458, 0.356675]),
        ([1], [0, 0.693147, 0.693147]),
        ([2], [0, 0.895880, 0.693147]),
        ([0, 1], [1, 0, 0]),
    ],
)
def test_measures_of_the_worked_example(features, expected):
    found = [neighborhood_measure(X, y, name, 0.25, features=features) for name in MEASURES]
    assert found == pytest.approx(expected, abs=1e-6)


def test_reducts_of_the_worked_example():
    found = [NeighborhoodReduct(name, 0.25).fit(X, y).reduct_.tolist() for name in MEASURES]
    assert found == [[0, 1], [1, 0], [0, 1]]


def test_features_may_be_names_or_a_mask():
    frame = pd.DataFrame(X, columns=list("abc"))
    for features in (["c"], "c", [False, False, True], [2, 2]):
        value = neighborhood_measure(frame, y, radius=0.25, features=features)
        assert value == pytest.approx(0.895880, abs=1e-6)
    with pytest.raises(ValueError, match="features holds 3"):
        neighborhood_measure(frame, y, features=[3])


def test_options_stop_the_same_search_sooner():
    whole = NeighborhoodReduct("quality").fit(*CANCER)
    short = NeighborhoodReduct("quality", max_features=3).fit(*CANCER)
    assert short.reduct_.tolist() == whole.reduct_[:3].tolist()
    loose = NeighborhoodReduct("quality", tolerance=0.1).fit(*CANCER)
    assert loose.losses_[-1] <= whole.target_loss_ + 0.1 < loose.losses_[-2]


def test_pruning_drops_a_first_choice_that_later_ones_make_needless():
    rng = np.random.default_rng(0)
    bits = rng.integers(0, 2, (80, 2))
    labels = bits[:, 0] ^ bits[:, 1]
    table = np.c_[np.where(rng.random(80) < 0.8, labels, 1 - labels), bits]
    assert NeighborhoodReduct().fit(table, labels).reduct_[0] == 0
    pruned = NeighborhoodReduct(prune=True).fit(table, labels)
    assert sorted(pruned.reduct_) == [1, 2]
    first = neighborhood_measure(table, labels, features=pruned.reduct_[:1])
    assert pruned.losses_ == pytest.approx([first, 0])


def test_ambiguous_rows_are_resolved_and_blank_rows_left_out():
    table, codes = clusters()
    given = weak_names(codes)[1]
    resolved = [*disambiguate(given, X=table)[:30], *given[30:]]
    assert neighborhood_measure(table, given, radius=1) == neighborhood_measure(
        table, resolved, radius=1
    )


def test_one_label_a_class_does_not_choose_the_first_column():
    table = [[0.3, 0, 0.2], [0.6, 1, 0.8], [0, 0, 0], [1, 1, 1]]
    assert NeighborhoodReduct().fit(table, [0, 1, -1, -1]).reduct_.tolist() == [1]


@pytest.mark.parametrize("measure", MEASURES)
def test_a_radius_that_joins_all_rows_gives_a_warning(measure):
    with pytest.warns(UserWarning, match="Lower radius"):
        NeighborhoodReduct(measure, radius=5).fit(X, y)


def test_a_table_of_constants_is_refused():
    with pytest.raises(ValueError, match="Every column is constant"):
        NeighborhoodReduct().fit(np.ones((6, 2)), y)


def test_verbose_counts_the_features(capsys):
    NeighborhoodReduct("quality", verbose=True).fit(*CANCER)
    assert "Choosing features: 12" in capsys.readouterr().err
