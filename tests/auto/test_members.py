"""Other classifiers as members, and other transformers as the preprocessor."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine, make_classification
from sklearn.decomposition import PCA
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.semi_supervised import LabelSpreading
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

import fewlabel as fl
from catalogue import CLASSIFIERS
from fewlabel._base.folds import deal_folds
from fewlabel._base.labels import Labels
from fewlabel.evaluation import blur_labels, hide_labels
from tables import clusters, weak_names

X, y = clusters()
TRUTH, GIVEN = weak_names(y)
HARD, HARD_TRUTH = make_classification(
    150, 8, n_informative=5, n_classes=3, n_clusters_per_class=1, random_state=0
)
HARD_GIVEN = blur_labels(hide_labels(HARD_TRUTH, 0.7, random_state=0), 0.4, random_state=0)


@pytest.mark.parametrize("method", CLASSIFIERS[1:], ids=repr)
def test_a_lone_method_keeps_its_labels_and_gains_a_verdict(method):
    alone = clone(method).fit(HARD, HARD_GIVEN)
    model = fl.AutoClassifier(members=[method]).fit(HARD, HARD_GIVEN)
    assert_array_equal(model.transduction_, alone.transduction_)
    assert_array_equal(model.predict(HARD + 0.3), alone.predict(HARD + 0.3))
    blank = np.equal(HARD_GIVEN, None)
    low, high = model.assessment_.interval
    assert low - 0.05 < np.mean((model.transduction_ == HARD_TRUTH)[blank]) < high + 0.05
    confidence = model.label_distributions_[blank].max(axis=1).mean()
    assert confidence == pytest.approx(model.assessment_.accuracy, abs=0.04)


@pytest.mark.parametrize(
    "member",
    [
        LogisticRegression(),
        LinearSVC(),
        LabelSpreading(gamma=0.1),
        make_pipeline(StandardScaler(copy=False), LogisticRegression()),
        make_pipeline(fl.PearsonSelector(3), fl.GraphPropagation()),
    ],
    ids=repr,
)
def test_any_classifier_can_be_the_member(member):
    table = X.copy()
    model = fl.AutoClassifier(members=[member]).fit(table, GIVEN)
    assert_array_equal(table, X)
    assert_array_equal(model.transduction_, TRUTH)
    assert_array_equal(model.predict(X + 0.1), TRUTH)
    assert list(model.assessment_.weights.values()) == [1]
    assert not hasattr(member, "classes_")


def test_a_method_takes_gaps_and_categories_as_a_member():
    frame = pd.DataFrame(X).add_prefix("gene").assign(site=np.array(list("nsw"))[y])
    frame.iloc[::7, 0] = np.nan
    model = fl.AutoClassifier(members=[fl.MultiViewReductEnsemble()]).fit(frame, GIVEN)
    assert_array_equal(model.predict(frame), TRUTH)
    assert not hasattr(model, "reducts_")  # They count encoded columns.
    model.fit(X, GIVEN)
    assert not hasattr(model, "sweep")
    assert len(model.members_["MultiViewReductEnsemble"].reducts_) == 5


def test_a_member_that_memorises_noise_is_not_trusted():
    random = np.random.default_rng(0)
    given = np.where(np.arange(200) < 80, random.integers(0, 2, 200), -1)
    member = make_pipeline(SelectKBest(k=5), KNeighborsClassifier(1))
    model = fl.AutoClassifier(members=[member]).fit(random.normal(size=(200, 500)), given)
    assert model.assessment_.interval[0] < 0.5


def test_a_better_member_gets_the_weight():
    table = np.random.default_rng(0).normal(size=(400, 12))
    truth = (np.abs(table[:, 0]) > 0.7).astype(int)
    members = ["default", ("tree", DecisionTreeClassifier()), DummyClassifier()]
    model = fl.AutoClassifier(members=members).fit(table, np.where(np.arange(400) < 150, truth, -1))
    assert next(iter(model.assessment_.weights)) == "tree"
    assert np.mean(model.transduction_ == truth) > 0.97


def test_a_poor_member_is_told_that_the_baseline_is_better():
    wine, cultivar = load_wine(return_X_y=True)
    given = np.where(np.arange(178) % 6 == 0, cultivar, -1)
    assessment = fl.AutoClassifier(members=[SVC()]).fit(wine, given).assessment_
    assert assessment.baseline_accuracy > assessment.accuracy + 0.15


def test_a_member_that_cannot_be_tested_is_reported():
    model = fl.AutoClassifier(members=[KNeighborsClassifier(6)])
    with pytest.warns(UserWarning, match="'KNeighborsClassifier' failed .*n_neighbors"):
        model.fit(X, np.where(np.arange(90) < 6, y, -1))


def test_an_unseeded_member_is_repeatable():
    model = fl.AutoClassifier(members=[RandomForestClassifier(5)])
    first, second = (clone(model).fit(HARD, HARD_GIVEN).label_distributions_ for _ in range(2))
    assert_array_equal(first, second)


@pytest.mark.parametrize("member", [fl.GraphPropagation(), LogisticRegression()], ids=repr)
def test_one_label_a_class_gives_no_false_warning_or_hope(member):
    model = fl.AutoClassifier(members=[member]).fit(X, np.where(np.arange(90) < 3, y, -1))
    assert_array_equal(model.transduction_, y)
    assert "too few to tell" in str(model.assessment_)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"members": []}, "members is empty"),
        ({"members": ["forest"]}, "got 'forest'"),
        ({"members": [LogisticRegression]}, "must be a scikit-learn classifier"),
        ({"members": [LinearRegression()]}, "must be a scikit-learn classifier"),
        ({"members": [None]}, "got None"),
        ({"members": [LinearSVC(), LinearSVC(C=2)]}, "'LinearSVC' twice"),
        ({"members": [LinearSVC(C=-1)]}, "'C' parameter"),
        ({"preprocessor": "log"}, "preprocessor must be"),
        ({"preprocessor": LinearSVC()}, "preprocessor must be"),
        ({"preprocessor": make_pipeline(SelectKBest(k=2), PCA())}, "learns from labels"),
        ({"preprocessor": FunctionTransformer(lambda X: X[1:])}, "90 rows into 89"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(ValueError, match=cause):
        fl.AutoClassifier(**settings).fit(X, GIVEN)


def test_the_preprocessor_comes_before_all_else():
    wine, cultivar = load_wine(return_X_y=True, as_frame=True)
    given = hide_labels(cultivar, 0.9, random_state=0)
    model = fl.AutoClassifier(preprocessor=FunctionTransformer(np.sqrt)).fit(wine, given)
    by_hand = fl.AutoClassifier().fit(np.sqrt(wine), given)
    assert_allclose(model.predict_proba(wine[:9]), by_hand.predict_proba(np.sqrt(wine[:9])))


def test_folds_spread_classes_and_keep_groups_together():
    strata, groups = np.arange(30) // 3 % 2, np.arange(30) // 3
    folds = deal_folds(strata, 5, groups)
    assert sorted(np.concatenate(folds)) == list(range(30))
    assert [np.bincount(strata[fold]).tolist() for fold in folds] == [[3, 3]] * 5
    assert all(len(set(groups[fold])) == 2 for fold in folds)


def test_groups_batch_and_targets_travel_with_the_labels():
    rows = np.arange(4)
    labels = Labels(np.arange(2), np.eye(2, dtype=bool)[rows % 2], rows, rows // 2, rows > 1)
    part = labels.keeping([0, 1]).take([3, 1])
    assert part.blank.tolist() == [True, False]
    assert np.array([part.groups, part.batch, part.targeted]).tolist() == [
        [3, 1],
        [1, 0],
        [1, 0],
    ]
