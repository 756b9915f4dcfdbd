import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.datasets import load_digits, make_moons
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.preprocessing import scale
from sklearn.utils import shuffle

from fewlabel import AutoClassifier
from fewlabel._auto.members.logistic import LabelledOnly
from fewlabel._auto.space import landmarks
from fewlabel.evaluation import blur_labels
from tables import clusters, few_of_each, weak_names

DIGITS, DIGIT = (values[:500] for values in load_digits(return_X_y=True))
X, y = clusters()
TRUTH, GIVEN = weak_names(y)


def first(labels, count):
    return np.where(np.arange(len(labels)) < count, labels, -1)


def test_it_beats_the_baseline_on_digits_and_knows_it():
    model = AutoClassifier().fit(DIGITS, first(DIGIT, 40))
    accuracy = np.mean(model.transduction_[40:] == DIGIT[40:])
    scaled = scale(DIGITS)
    baseline = LogisticRegression().fit(scaled[:40], DIGIT[:40]).score(scaled[40:], DIGIT[40:])
    assessment = model.assessment_
    assert accuracy > baseline + 0.05
    assert assessment.interval[0] < accuracy < assessment.interval[1]
    assert assessment.baseline_accuracy < assessment.accuracy
    assert model.label_distributions_[40:].max(axis=1).mean() == pytest.approx(
        assessment.accuracy, abs=0.005
    )
    assert sum(assessment.weights.values()) == pytest.approx(1)
    assert "of the 460 blank rows" in str(assessment)
    assert "too few" not in str(assessment)


@pytest.mark.parametrize("n_columns", [20, 2000])
def test_confidence_on_new_rows_matches_their_accuracy(n_columns):
    rng = np.random.default_rng(0)
    codes = np.arange(800) % 3
    table = rng.normal(size=(3, n_columns))[codes] * 0.75 / n_columns**0.25
    table += rng.normal(size=table.shape)
    model = AutoClassifier().fit(table[:200], first(codes[:200], 120))
    accuracy = model.score(table[200:], codes[200:])
    assert 0.5 < accuracy < 0.99
    assert model.predict_proba(table[200:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.08)


@pytest.mark.parametrize(
    ("count", "verdict"), [(20, "too few to tell"), (200, "no better than guessing")]
)
def test_random_labels_are_not_trusted(count, verdict):
    shuffled = np.random.default_rng(0).permutation(DIGIT) % 4
    assessment = AutoClassifier().fit(DIGITS, first(shuffled, count)).assessment_
    assert assessment.interval[0] < 0.25 < assessment.interval[1]
    assert verdict in str(assessment)


@pytest.mark.parametrize("n_labels", [40, 60])
def test_balanced_labels_of_wide_noise_do_not_give_each_other_away(n_labels):
    tables = np.random.default_rng(0).normal(size=(4, 60, 1000))
    found = [AutoClassifier().fit(one, first(np.arange(60) % 2, n_labels)) for one in tables]
    assert np.mean([model.assessment_.accuracy for model in found]) < 0.6


def test_one_label_a_class_is_too_few_to_tell():
    assert "3 labels are too few to tell" in str(AutoClassifier().fit(X, first(y, 3)).assessment_)


def test_sets_that_hide_random_labels_are_not_trusted():
    rng = np.random.default_rng(0)
    given = blur_labels(rng.integers(0, 4, 120), 1, random_state=0)
    assert AutoClassifier().fit(rng.normal(size=(120, 10)), given).assessment_.interval[0] < 0.3


def test_ambiguous_labels_alone_are_enough():
    given = blur_labels(DIGIT[:300], 1, n_wrong=2, random_state=0)
    model = AutoClassifier().fit(DIGITS[:300], given)
    assert np.mean(model.transduction_ == DIGIT[:300]) > 0.95
    assert model.score(DIGITS[300:], DIGIT[300:]) > 0.85


def test_blank_rows_reveal_curved_classes():
    moons, side = make_moons(400, noise=0.06, random_state=0)
    straight = LogisticRegression().fit(moons, side).score(moons, side)
    curved = np.mean(AutoClassifier().fit(moons, first(side, 20)).transduction_ == side)
    assert curved > straight + 0.05


@pytest.mark.parametrize("n_labels", [30, 1000])
def test_a_sample_stands_for_a_long_table(monkeypatch, n_labels):
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", 400)
    table, truth = shuffle(*load_digits(return_X_y=True), random_state=0)
    given = blur_labels(first(truth, n_labels), 0.2, random_state=0)
    model = AutoClassifier().fit(table, given)
    blank = slice(n_labels, None)
    assert_allclose(model.predict_proba(table[blank]), model.label_distributions_[blank], atol=1e-6)
    baseline = LabelledOnly().fit(table, given).transduction_
    assert np.sum((model.transduction_ == truth)[blank]) > np.sum((baseline == truth)[blank])
    assert_array_equal(AutoClassifier().fit(table, given).transduction_, model.transduction_)
    assert sorted(model.suggest(9999)) == [i for i, s in enumerate(given) if not s or len(s) > 1]


def test_a_rare_class_reaches_the_sample(monkeypatch):
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", 40)
    table, codes = clusters(900)
    given = np.where(codes == 2, -1, codes)
    given[[2, 5]] = 2
    assert np.mean(AutoClassifier().fit(table, given).transduction_ == codes) > 0.95


def test_rows_far_from_every_label_are_marked_and_unsure():
    far = np.random.default_rng(0).normal(60, 1, (10, 6))
    model = AutoClassifier().fit(np.r_[X, far], [*GIVEN, *[None] * 10])
    assert np.flatnonzero(model.unsupported_).tolist() == list(range(90, 100))
    assert model.label_distributions_[90:].max() < 0.5
    assert model.suggest(1)[0] >= 90
    assert_allclose(model.predict_proba([[1e300] * 6]), 1 / 3, atol=1e-3)


def test_suggestions_are_open_rows_and_no_copies():
    table = np.repeat(DIGITS[:100], 3, axis=0)
    given = first(np.repeat(DIGIT[:100], 3), 30)
    chosen = AutoClassifier().fit(table, given, groups=np.arange(300) // 3).suggest(20)
    assert chosen.min() >= 30
    assert len(set(chosen // 3)) == 20


def test_suggestions_help_more_than_random_rows():
    table, truth = (values[::3] for values in load_digits(return_X_y=True))

    def results(is_suggested):
        given, random = few_of_each(truth, 2), np.random.default_rng(0)
        for _ in range(4):
            model, blank = AutoClassifier().fit(table, given), np.flatnonzero(given < 0)
            rows = model.suggest(10) if is_suggested else random.choice(blank, 10)
            given[rows] = truth[rows]
        return np.mean((model.transduction_ == truth)[blank]), model.assessment_.accuracy

    (accuracy, estimate), (by_random_rows, _) = results(True), results(False)
    assert accuracy > by_random_rows + 0.02
    assert abs(estimate - accuracy) < 0.1


def test_nothing_is_suggested_when_all_is_labelled():
    model = AutoClassifier().fit(X, y)
    assert model.suggest(3).tolist() == []
    with pytest.raises(ValueError, match="n must be a whole number"):
        model.suggest(0)


def test_sparse_input_gives_the_dense_result():
    given = first(DIGIT[:100], 30)
    dense = AutoClassifier().fit(DIGITS[:100], given).label_distributions_
    model = AutoClassifier().fit(sparse.csr_array(DIGITS[:100]), given)
    assert_allclose(model.label_distributions_, dense)


def test_categories_gaps_and_an_empty_column_work_in_cross_validation():
    frame = pd.DataFrame({"site": np.array(["n", "s", "w"])[y], "age": X[:, 0], "empty": np.nan})
    frame.loc[::4, "age"] = np.nan
    assert cross_val_score(AutoClassifier(), frame[:30], GIVEN[:30], cv=2).mean() > 0.9
    model = AutoClassifier().fit(frame, GIVEN)
    assert_array_equal(model.transduction_, TRUTH)
    unseen = frame.loc[[1, 3]].assign(site="unseen")
    assert_array_equal(model.predict(unseen), TRUTH[[1, 3]])
    assert model.is_unsupported(unseen).all()


def test_a_table_without_differences_is_refused():
    with pytest.raises(ValueError, match="constant or empty"):
        AutoClassifier().fit([[1, np.nan]] * 3, [0, 1, -1])
