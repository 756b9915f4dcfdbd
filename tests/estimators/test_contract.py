"""What holds for every classifier and every selector."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

import fewlabel as fl
from catalogue import CLASSIFIERS, SELECTORS
from tables import clusters, weak_names

X, y = clusters()
TRUTH, GIVEN = weak_names(y)
# Each classifier's answer to a row of 1e308. The others give it a distribution.
OVERFLOW_ERRORS = {
    "PartialLabelKNN": "infinity or values beyond 1e300",
    "MultiViewReductEnsemble": "infinity or values beyond 1e300",
    "GraphPropagation": "infinity or values beyond 1e300",
    "MetricPropagation": "infinity or values beyond 1e300",
    "SafeSubspaceEnsemble": "The scores of row 0 of X overflow",
    "PartialLabelSVM": "The scores of row 0 of X overflow",
    "TriTraining": "infinity or a value too large",
    "S3VM": "infinity or a value too large",
    "ProgressiveSubspaceEnsemble": "infinity or a value too large",
}


@pytest.fixture(params=CLASSIFIERS, ids=repr)
def classifier(request):
    return clone(request.param)


@pytest.fixture(params=SELECTORS, ids=repr)
def selector(request):
    return clone(request.param)


@pytest.fixture(params=CLASSIFIERS + SELECTORS, ids=repr)
def estimator(request):
    return clone(request.param)


def assert_distributions(shares):
    assert (shares >= 0).all()
    assert_allclose(shares.sum(axis=1), 1)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
@parametrize_with_checks(
    CLASSIFIERS + SELECTORS,
    expected_failed_checks=lambda _: {"check_classifiers_classes": "-1 marks a blank row"},
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_clear_classes_are_recovered(classifier):
    classifier.fit(X, GIVEN)
    assert classifier.classes_.tolist() == ["a", "b", "c"]
    assert_array_equal(classifier.transduction_, TRUTH)
    assert_array_equal(pickle.loads(pickle.dumps(classifier)).predict(X + 0.01), TRUTH)


@pytest.mark.slow
def test_given_labels_bind_even_when_wrong(classifier):
    classifier.fit(X, [*GIVEN[:87], "b|c", "c", None])
    assert_distributions(classifier.label_distributions_)
    assert classifier.label_distributions_[87, 0] == 0
    assert classifier.transduction_[87] != "a"
    assert classifier.label_distributions_[88].tolist() == [0, 0, 1]


@pytest.mark.slow
@pytest.mark.parametrize("factor", [1e-12, 1e12])
def test_units_do_not_matter(classifier, factor):
    assert_array_equal(classifier.fit((X + 1000) * factor, GIVEN).transduction_, TRUTH)


@pytest.mark.slow
def test_a_wide_table_does_not_collapse_to_one_class(classifier):
    wide, codes = clusters(45, 1500)
    truth, given = weak_names(codes)
    assert np.mean(classifier.fit(wide, given).transduction_ == truth) > 0.9


@pytest.mark.slow
def test_a_far_new_row_gets_a_distribution(classifier):
    assert_distributions(classifier.fit(X, GIVEN).predict_proba(X[:2] + 1e9))


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_row_that_overflows_gets_a_distribution_or_an_error(classifier):
    classifier.fit(X / 1000, GIVEN)
    row = np.full((1, 6), 1e308)
    reads_ranks = getattr(classifier, "variant", None) == "tuned"
    if not reads_ranks and (cause := OVERFLOW_ERRORS.get(type(classifier).__name__)):
        with pytest.raises(ValueError, match=cause):
            classifier.predict_proba(row)
    else:
        assert_distributions(classifier.predict_proba(row))


@pytest.mark.slow
def test_one_label_a_class_is_enough(classifier):
    given = np.where(np.arange(len(y)) < 3, y, -1)
    assert np.mean(classifier.fit(X, given).transduction_ == y) > 0.8


@pytest.mark.slow
def test_constant_columns_are_ignored(classifier):
    padded = np.c_[np.full(len(X), 0.1), X, np.zeros(len(X))]
    assert_array_equal(classifier.fit(padded, GIVEN).transduction_, TRUTH)


@pytest.mark.slow
def test_repeated_rows_may_disagree(classifier):
    repeated = np.r_[X, np.tile(X[0], (40, 1))]
    classifier.fit(repeated, [*GIVEN, "a", "b", *[None] * 38])
    assert_distributions(classifier.label_distributions_)
    assert classifier.transduction_[90:92].tolist() == ["a", "b"]


@pytest.mark.slow
def test_a_class_seen_only_in_ambiguous_labels_is_kept(classifier):
    classifier.fit(X, [*GIVEN[:89], "c|d"])
    assert classifier.classes_.tolist() == ["a", "b", "c", "d"]
    assert classifier.predict_proba(X).shape == (90, 4)


@pytest.mark.slow
def test_score_skips_blanks_and_counts_hits_among_candidates(classifier):
    classifier.fit(X, GIVEN)
    labels = ["a", "a|b", "a|b", None, "a|b|c", "a"]
    assert classifier.score(X[:6], labels) == 2 / 4
    assert classifier.score(X[:6], labels, sample_weight=[3, 1, 1, 9, 9, 0]) == 4 / 5
    with pytest.warns(UserWarning, match="training never saw, such as 'B'"):
        assert classifier.score(X[:2], ["a", "B"]) == 1 / 2
    with pytest.raises(ValueError, match="nothing to score"):
        classifier.score(X[:2], [None, None])


def test_score_counts_minus_one_where_it_is_a_class(classifier):
    classifier.fit(X, fl.as_labels(y - 1, unlabeled=None))
    assert classifier.score(X[:2], [0, -1]) == 0
    assert classifier.score(X[:2], [-1, 1]) == 1 / 2


@pytest.mark.slow
@pytest.mark.parametrize("given", [fl.as_labels(GIVEN), GIVEN], ids=["sets", "list"])
def test_cross_validation_does_not_count_blanks_as_errors(classifier, given):
    folds = KFold(3, shuffle=True, random_state=0)
    assert cross_val_score(classifier, X, given, cv=folds).mean() > 0.9


@pytest.mark.slow
def test_selectors_work_in_a_tuned_pipeline(selector):
    pipeline = make_pipeline(selector, fl.PartialLabelKNN())
    folds = KFold(3, shuffle=True, random_state=0)
    search = GridSearchCV(pipeline, {"partiallabelknn__n_neighbors": [1, 3]}, cv=folds)
    assert search.fit(X, fl.as_labels(GIVEN)).best_score_ > 0.9


def test_selectors_keep_feature_names(selector):
    frame = pd.DataFrame(X, index=range(500, 590)).add_prefix("gene")
    chosen = selector.set_output(transform="pandas").fit_transform(frame, GIVEN)
    pd.testing.assert_frame_equal(chosen, frame.loc[:, selector.get_support()])


def test_selectors_skip_constant_columns_with_one_label_a_class(selector):
    given = np.where(np.arange(len(y)) < 3, y, -1)
    support = selector.fit(np.c_[np.ones((len(X), 2)), X], given).get_support()
    assert support.any()
    assert not support[:2].any()


def frame_with(column):
    return pd.DataFrame(X).add_prefix("gene").assign(gene4=column)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "labels", "cause"),
    [
        (frame_with(np.r_[X[:-1, 0], np.nan]), GIVEN, r"NaN.* column 'gene4', row 89"),
        (frame_with(np.r_[X[:-1, 0], np.nan]), y, r"NaN.* column 'gene4', row 89"),
        (frame_with(pd.array([None, *y[1:]], "Int64")), y, r"NaN.* column 'gene4', row 0"),
        (frame_with(np.array([pd.NA, *y[1:]])), y, r"NaN.* column 'gene4', row 0"),
        (np.ma.array(X, mask=X[3, 2] == X), y, r"NaN.* column 2, row 3"),
        (frame_with("high"), y, "'gene4' of X holds text, such as the string 'high'"),
        (frame_with("high").to_numpy().tolist(), y, "Column 4 of X holds text"),
        (frame_with(pd.Categorical(y)), y, "'gene4' of X has the type category"),
    ],
)
def test_gaps_and_categories_work_or_are_named(estimator, table, labels, cause):
    if get_tags(estimator).input_tags.allow_nan:
        assert estimator.fit(table, labels).n_features_in_ == 6
        return
    with pytest.raises(ValueError, match=cause):
        estimator.fit(table, labels)


@pytest.mark.parametrize(
    ("table", "labels", "cause"),
    [
        (frame_with(-np.inf).to_numpy(), y, "infinity in column 4"),
        (frame_with([*X[1:, 0], "n.d."]), y, "'gene4' of X .* the string 'n.d.'"),
        (frame_with(pd.Timestamp(0)), y, "'gene4' of X has the type datetime"),
        (X, y[1:], "X has 90 rows but y has 89"),
        (X, [None] * 90, "no labels"),
        (X, ["a", None] * 45, "only one class"),
    ],
)
def test_bad_input_names_its_cause(estimator, table, labels, cause):
    with pytest.raises(ValueError, match=cause):
        estimator.fit(table, labels)


@pytest.mark.slow
@pytest.mark.parametrize("value", [-1.5, np.nan, "many"])
def test_every_parameter_is_checked(estimator, value):
    for name in estimator.get_params(deep=False).keys() - {"random_state"}:
        with pytest.raises(ValueError, match=f"{name} must be"):
            clone(estimator).set_params(**{name: value}).fit(X, GIVEN)
