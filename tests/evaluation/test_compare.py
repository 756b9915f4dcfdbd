import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_circles
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import GridSearchCV, GroupKFold, RepeatedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Binarizer
from sklearn.semi_supervised import LabelSpreading

import fewlabel as fl
from fewlabel.evaluation import compare
from tables import clusters, weak_names

X, y = clusters()
GIVEN = weak_names(y)[1]


def test_a_real_gain_has_an_interval_above_zero():
    rings, ring = make_circles(200, noise=0.03, factor=0.4, random_state=0)
    methods = {
        "ours": make_pipeline(fl.PearsonSelector(2), fl.GraphPropagation()),
        "semi-supervised": LabelSpreading(),
        "supervised": KNeighborsClassifier(1),
    }
    table = compare(rings, np.where(np.arange(200) < 60, ring, -1), methods)
    assert table.index[-1] == "labelled only"
    assert (table["accuracy"][:3] == 1).all()
    assert (table["gain_low"][:3] > 0.2).all()
    assert table["gain"].iloc[0] == pytest.approx(1 - table["accuracy"].iloc[-1])


def test_test_labels_are_hidden_from_the_method():
    noise = np.random.default_rng(0).normal(size=(90, 4))
    assert compare(noise, y, {"auto": fl.AutoClassifier()}, cv=3).loc["auto", "accuracy"] < 0.5


def test_blank_rows_are_never_scored_and_repeats_add_no_certainty():
    methods = {"always a": DummyClassifier(strategy="constant", constant=0)}
    once = compare(X, GIVEN, methods).loc["always a"]
    repeated = compare(X, GIVEN, methods, cv=RepeatedKFold(random_state=0)).loc["always a"]
    assert once["accuracy"] == 15 / 30
    assert repeated["gain_high"] == pytest.approx(once["gain_high"])


def test_all_methods_take_gaps_and_categories_and_ties_stay_uncertain():
    frame = pd.DataFrame(X).add_prefix("gene").assign(site=np.array(list("nsw"))[y])
    frame.iloc[40, 0] = np.nan
    table = compare(frame, GIVEN, cv=2)
    assert set(table.index) == {"labelled only", "auto", "multiview", "graph", "metric", "subspace"}
    assert table.loc["auto", "gain_low"] < table.loc["auto", "gain"] == 0


def test_too_few_labels_are_named():
    methods = {"knn": fl.PartialLabelKNN()}
    with pytest.raises(ValueError, match="too few labels to leave any out"):
        compare(X, [0, 1, *[-1] * 88], methods)
    with pytest.warns(UserWarning, match="1 of the classes have a single label"):
        assert compare(X, [0, 1, 2, 0, 1, *[-1] * 85], methods)["accuracy"].max() == 4 / 5


def test_a_search_over_our_classifier_keeps_the_blank_rows():
    rings, ring = make_circles(200, noise=0.03, factor=0.4, random_state=0)
    search = GridSearchCV(fl.GraphPropagation(), {}, cv=fl.evaluation.LabeledKFold(2))
    given = np.where(np.arange(200) < 12, ring, -1)
    assert compare(rings, given, {"search": search}, cv=3).loc["search", "accuracy"] == 1


def test_groups_keep_replicates_together():
    random = np.random.default_rng(0)
    rows = np.arange(60).repeat(2)
    noise, codes = random.normal(size=(60, 5))[rows], random.integers(0, 2, 60)[rows]
    nearest = {"nearest": KNeighborsClassifier(1)}
    table = compare(noise, codes, nearest, cv=GroupKFold(3), groups=rows)
    assert table.loc["nearest", "accuracy"] < 0.7
    assert compare(noise, codes, nearest, groups=rows).loc["nearest", "accuracy"] < 0.7
    assert compare(noise, codes, nearest).loc["nearest", "accuracy"] > 0.9


def test_only_classifiers_are_compared():
    with pytest.raises(ValueError, match="'list' is not a classifier"):
        compare(X, GIVEN, {"list": fl.StableSelector()})


def test_a_step_that_works_in_place_spoils_neither_the_table_nor_its_rivals():
    table, codes = clusters()
    spoiler = make_pipeline(Binarizer(threshold=99, copy=False), fl.PartialLabelKNN())
    results = compare(table, codes, {"spoiler": spoiler, "knn": fl.PartialLabelKNN()}, cv=3)
    assert results.loc["knn", "accuracy"] == 1
    assert (table == clusters()[0]).all()
