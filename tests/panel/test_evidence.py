"""Effects, q-values and intervals, against textbook formulas and by simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import fewlabel as fl
from fewlabel._auto.internals import analyse
from fewlabel._auto.panels.intervals import DEPENDENCE, auc, gain, share
from fewlabel._auto.select.contrasts import Contrasts

Y = np.arange(40) % 2


def contrasts_of(y=Y, **design):
    X = np.random.default_rng(0).normal(size=(len(y), 3)) + np.c_[y, y, y]
    return Contrasts.of(analyse(fl.AutoClassifier(), X, y, **design))


def test_an_effect_is_hedges_g_and_blank_rows_have_no_part():
    values = np.random.default_rng(1).normal(size=(40, 1)) + Y[:, None]
    ((effect,), (low,), (high,)) = contrasts_of(np.r_[Y[:30], [-1] * 10]).effects(values, [1])
    t = stats.ttest_ind(values[1:30:2, 0], values[:30:2, 0]).statistic
    assert effect == pytest.approx(t * np.sqrt(2 / 15) * (1 - 3 / (4 * 28 - 1)))
    assert high - effect == pytest.approx(effect - low)
    assert high - low == pytest.approx(2 * 1.701 * np.sqrt(2 / 15 + effect**2 / 56), rel=1e-3)


def test_q_values_are_those_of_t_tests_on_normal_values():
    values = np.random.default_rng(1).normal(size=(40, 300)) + Y[:, None] * (np.arange(300) < 30)
    expected = stats.false_discovery_control(stats.ttest_ind(values[::2], values[1::2]).pvalue)
    found = contrasts_of().tests(values, 0)[1][1]
    assert found[expected > 0.01] == pytest.approx(expected[expected > 0.01], rel=0.15)


@pytest.mark.parametrize("trap", ["subjects", "batches", "rare counts in a small class"])
def test_few_runs_call_a_marker_where_there_is_none(trap):
    random, rows = np.random.default_rng(2), np.arange(40)
    y, design, shared = (rows < 3).astype(int), {}, rows
    if trap == "subjects":
        y, design, shared = rows // 4 % 2, {"groups": rows // 4}, rows // 4
    if trap == "batches":
        y, design, shared = (
            ((rows < 20) ^ (rows % 5 == 0)).astype(int),
            {"batch": rows // 20},
            rows // 20,
        )
    contrasts, calls = contrasts_of(y, **design), []
    for seed in range(15):
        levels = np.exp(2 * random.normal(size=(40, 500))[shared] - 3)
        calls.append(contrasts.tests(np.log1p(random.poisson(levels)), seed)[1].min() <= 0.1)
    assert np.mean(calls) <= 0.2


def test_paired_samples_are_compared_within_their_subject():
    random, groups = np.random.default_rng(0), np.arange(40) // 2
    values = 10 * random.normal(size=(20, 50))[groups] + random.normal(size=(40, 50))
    values[:, 0] += 2 * Y
    assert contrasts_of(groups=groups).tests(values, 0)[1][1, 0] < 0.01
    assert contrasts_of().tests(values, 0)[1][1, 0] > 0.5


def test_a_class_that_is_its_batch_confirms_nothing():
    with pytest.warns(UserWarning, match="cannot be told apart"):
        contrasts = contrasts_of(batch=Y)
    values = np.random.default_rng(0).normal(size=(40, 5)) + 9 * Y[:, None]
    assert (contrasts.tests(values, 0)[1] == 1).all()
    assert np.isnan(contrasts.effects(values, np.ones(5, dtype=int))).all()


def test_the_selector_names_what_could_stand_in():
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(40, 6))).add_prefix("g")
    X["g2"] += 4 * Y
    X["twin"] = X["g2"] + random.normal(0, 0.5, 40)
    (marker,) = fl.StableSelector(1, n_resamples=3).fit(X, Y).markers_.itertuples()
    assert {marker.feature, marker.stand_ins} == {"g2", "twin"}
    assert (marker.q_value < 0.01, marker.effect_low < 4 < marker.effect_high) == (True, True)


def test_intervals_are_the_textbooks_and_count_subjects():
    is_right, rows = np.arange(20) < 17, np.arange(20)
    level = 2 * stats.norm.cdf(1.645 * np.sqrt(DEPENDENCE)) - 1
    expected = stats.binomtest(17, 20).proportion_ci(level, "wilson")
    assert share(is_right, rows) == pytest.approx((0.85, *expected), abs=1e-3)
    assert share(np.tile(is_right, 3), np.tile(rows, 3)) == pytest.approx(share(is_right, rows))
    assert share(is_right, np.where(is_right, 0, rows))[0] == pytest.approx(1 / 4)
    scores = np.random.default_rng(0).integers(0, 5, 20) + is_right
    assert auc(scores, is_right, rows)[0] == pytest.approx(roc_auc_score(is_right, scores))
    assert auc(is_right, is_right, rows)[1] < 0.9
    assert gain(is_right, is_right, rows)[1] < 0


def test_the_interval_of_an_auc_has_room_to_spare_for_independent_rows():
    random, truth = np.random.default_rng(0), stats.norm.cdf(1.5 / np.sqrt(2))
    ends = [auc(random.normal(size=40) + 1.5 * Y, Y == 1, np.arange(40))[1:] for _ in range(300)]
    assert 0.92 < np.mean([low <= truth <= high for low, high in ends]) < 0.99
