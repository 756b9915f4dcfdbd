import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fewlabel as fl
from fewlabel._auto.loop import policy_of, resumed
from tables import cell_counts, clusters

X, CODES = clusters(400)
TRUTH = np.array(["a", "b", "c"])[CODES]


def run(loop, truth=TRUTH, n=20):
    while len(rows := loop.ask(n)):
        loop.tell(rows, truth[rows])
    return loop


def one_round(loop, truth=TRUTH, n=20):
    loop.tell(rows := loop.ask(n), truth[rows])
    return rows


def test_a_table_is_labelled_from_nothing():
    loop = fl.LabellingLoop(X)
    assert (loop.done, loop.error_bound, set(loop.labels)) == (False, 1, {None})
    assert set(TRUTH[one_round(loop)]) == set("abc")
    forecast = loop.n_answers + loop.answers_left
    assert run(loop).done
    assert loop.labels.tolist() == TRUTH.tolist()
    assert (loop.error_bound <= 0.05, loop.answers_left, loop.proven.all()) == (True, 0, True)
    assert 60 <= loop.n_answers <= 110
    assert forecast == pytest.approx(loop.n_answers, rel=0.5)
    assert str(loop).endswith("of the 400 labels are wrong, with 90% confidence.")
    assert loop.model.predict(X).tolist() == TRUTH.tolist()


@pytest.mark.parametrize("seed", range(3))
def test_errors_that_no_model_can_foresee_are_mended_by_hand(seed):
    noisy = np.where(np.random.default_rng(seed).random(400) < 0.15, (CODES + 1) % 3, CODES)
    loop = run(fl.LabellingLoop(X, confidence=0.99, random_state=seed), noisy, n=60)
    assert np.mean(loop.labels != noisy) <= loop.error_bound <= 0.05
    assert loop.n_answers > 250


def test_the_model_has_the_very_labels_that_were_proven():
    loop = fl.LabellingLoop(X, [*TRUTH[:30], *[None] * 370])
    policy, codes = policy_of(loop), np.r_[CODES[:-3], (CODES[-3:] + 1) % 3]
    progress = policy.progress.with_labels(codes, policy.progress.doubts)
    results = resumed(replace(policy, progress=progress), loop).model.results()
    assert results["label"].tolist() == loop.labels.tolist() != TRUTH.tolist()
    assert results["confidence"][-3:].between(0.45, 0.51).all()
    assert not results["accepted"][-3:].any()


def test_it_looks_for_a_class_that_nobody_has_named():
    table, truth = X.copy(), TRUTH.astype(object)
    table[-12:], truth[-12:] = table[-12:] / 8 - 20, "rare"
    loop = fl.LabellingLoop(table, [*truth[:60], *[None] * 340])
    assert "rare" in truth[one_round(loop, truth, 10)]
    assert set(loop.labels[-12:]) == {"rare"}


def test_a_table_of_one_class_is_proven_too():
    loop = run(fl.LabellingLoop(X), np.full(400, "a"))
    assert (loop.done, set(loop.labels), loop.n_answers < 130) == (True, {"a"}, True)
    with pytest.raises(ValueError, match="only one class"):
        _ = loop.model


@pytest.mark.parametrize("n_rows", [1, 2, 9])
def test_a_tiny_table_is_labelled_by_hand(n_rows):
    table = X[:n_rows] if n_rows > 1 else X[:1].repeat(6, axis=0) + np.eye(6)
    loop = run(fl.LabellingLoop(table), n=3)
    assert (loop.done, loop.labels.tolist()) == (True, TRUTH[: len(table)].tolist())


def test_a_labelled_table_is_done_at_once():
    loop = fl.LabellingLoop(X, TRUTH)
    assert (loop.done, loop.error_bound, len(loop.ask())) == (True, 0, 0)


def test_rows_come_again_until_they_are_answered():
    loop = fl.LabellingLoop(X)
    rows = loop.ask(8)
    assert loop.ask(20).tolist() == rows.tolist()
    loop.tell(rows[2], TRUTH[rows[2]])
    assert loop.ask(3).tolist() == rows[[0, 1, 3]].tolist()
    assert (loop.n_answers, loop.labels[rows[2]]) == (1, TRUTH[rows[2]])


def test_an_answer_can_be_ambiguous_coarse_or_corrected():
    loop = fl.LabellingLoop(X, hierarchy={"bc": ["b", "c"]})
    rows = loop.ask()
    answers, (first, second, *_) = TRUTH[rows].astype(object), np.flatnonzero(TRUTH[rows] == "c")
    answers[first], answers[second] = "bc", "a|c"
    loop.tell(rows, answers)
    assert loop.labels.tolist() == TRUTH.tolist()
    loop.tell([rows[first]], ["new"])
    assert (loop.labels[rows[first]], loop.n_answers) == ("new", 20)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda rows, answers: (np.setdiff1d(range(400), rows)[-5:], answers), "not asked about"),
        (lambda rows, answers: (rows[[0, 0, 1, 2, 3]], answers), "twice"),
        (lambda rows, answers: (rows, answers[:4]), "an item for each of the 5 rows"),
        (lambda rows, answers: (rows, "aaaaa"), "an item for each"),
        (lambda rows, answers: (rows, [*answers[:4], "A"]), "only in how they are typed"),
        (lambda rows, answers: (rows, [*answers[:4], {"A", "b"}]), "only in how they are typed"),
        (lambda rows, answers: (rows, [*answers[:4], b"unknown"]), "Put None where"),
        (lambda rows, answers: (rows, [*answers[:3], "new", "New"]), "only in how they are typed"),
        (lambda rows, answers: (rows, [*answers[:4], "Cannot tell"]), "Put None where"),
        (lambda rows, answers: (rows, np.array([*answers[:4], "unknown"])), "Put None where"),
        (lambda rows, answers: (rows, pd.Series(answers, rows)[::-1]), "in another order"),
        (lambda rows, answers: (rows, [1, 2, 3, 4, 5]), "mix text and numbers"),
        (lambda rows, answers: (rows, [0.5] * 5), "answers holds continuous"),
        (lambda rows, answers: (rows + 400, answers), "no row"),
        (lambda rows, answers: ([], []), "no rows"),
    ],
)
def test_a_bad_answer_is_refused_and_changes_nothing(change, cause):
    loop = fl.LabellingLoop(X[:, :2], ["a", "b", *[None] * 398])
    rows = loop.ask(5)
    with pytest.raises(ValueError, match=cause):
        loop.tell(*change(rows, TRUTH[rows].tolist()))
    assert (loop.n_answers, loop.ask(5).tolist()) == (0, rows.tolist())


def test_a_word_for_a_blank_is_no_label_to_start_from():
    with pytest.raises(ValueError, match="'unknown' in y would be a class"):
        fl.LabellingLoop(X, ["a", "b", *["unknown"] * 398])


def test_as_labels_vouches_for_classes_that_look_like_slips():
    loop, truth = fl.LabellingLoop(X), np.array(["AA", "Aa", "none"])[CODES]
    loop.tell(rows := loop.ask(), fl.as_labels(truth[rows]))
    with pytest.warns(UserWarning, match="'none' is read as a class"):
        run(loop, truth)
    assert loop.labels.tolist() == truth.tolist()


def test_a_slip_in_a_first_answer_can_be_corrected_and_leaves_no_class():
    loop = fl.LabellingLoop(X)
    row = loop.ask()[0]
    loop.tell(row, TRUTH[row].upper())
    loop.tell(row, TRUTH[row])
    assert run(loop).labels.tolist() == TRUTH.tolist()
    assert loop.model.classes_.tolist() == ["a", "b", "c"]


SHUFFLED = pd.Index(np.random.default_rng(0).permutation(400), name="id")


@pytest.mark.parametrize("ids", [SHUFFLED, "P" + SHUFFLED.astype(str)], ids=["numbers", "text"])
def test_a_series_of_answers_must_name_the_rows_that_were_asked(ids, tmp_path):
    fl.save(fl.LabellingLoop(pd.DataFrame(X, ids)), tmp_path / "loop.npz")
    loop, truth = fl.load(tmp_path / "loop.npz"), pd.Series(TRUTH, ids)
    rows = loop.ask()
    for others in truth.loc[ids.sort_values()[rows]], truth.iloc[rows].sort_index():
        with pytest.raises(ValueError, match=r"take y\.iloc\[rows\]"):
            loop.tell(rows, others)
    assert run(loop, truth.iloc).labels.tolist() == TRUTH.tolist()
    pd.testing.assert_index_equal(loop.model.results().index, ids)


def test_a_series_may_be_numbered_by_position():
    loop = fl.LabellingLoop(pd.DataFrame(X, "P" + SHUFFLED.astype(str)))
    one_round(loop, pd.Series(TRUTH))
    loop.tell(rows := loop.ask(), pd.Series(TRUTH[rows]))
    assert loop.labels.tolist() == TRUTH.tolist()


def test_the_warning_explains_a_class_of_minus_one():
    with pytest.warns(UserWarning, match="-1 stands for 'cannot tell'"):
        run(fl.LabellingLoop(X), np.where(CODES == 0, 1, -1))


@pytest.mark.parametrize(
    "aim", [{"max_error": 5}, {"confidence": 90}, {"confidence": 0.1}, {"budget": 0}]
)
def test_a_bad_aim_is_refused(aim):
    with pytest.raises(ValueError, match=next(iter(aim))):
        fl.LabellingLoop(X, **aim)


def test_an_interrupted_fit_loses_no_answer(monkeypatch):
    loop = fl.LabellingLoop(X)
    with monkeypatch.context() as patch:
        patch.setattr("fewlabel._auto.labelling.setup.fit_stack", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            one_round(loop)
    assert loop.n_answers == 20
    assert run(loop).labels.tolist() == TRUTH.tolist()


def test_a_small_budget_is_named_early_proves_a_larger_error_and_can_be_raised():
    with pytest.warns(UserWarning, match="65 answers or more. The budget of 45 is likely too"):
        loop = fl.LabellingLoop(X, budget=45)
    run(loop, n=10)
    assert (loop.done, loop.n_answers) == (False, 45)
    assert 0.05 < loop.error_bound < 0.2
    with pytest.raises(ValueError, match="nothing more to ask"):
        one_round(loop)
    loop.budget = None
    assert run(loop).done


def test_a_budget_proves_the_part_of_the_table_that_can_be_learned():
    table, truth = clusters(1200, n_classes=4)
    truth = np.where(truth == 3, np.random.default_rng(0).integers(3, 5, 1200), truth)
    loop = fl.LabellingLoop(table, budget=200)
    with pytest.warns(UserWarning, match="too small"):
        run(loop, truth)
    assert (loop.done, loop.n_answers) == (False, 200)
    assert 0.5 <= loop.proven.mean() < 1
    assert np.mean((loop.labels != truth)[loop.proven]) <= 0.05
    assert "of them, it is at most 5%" in str(loop)


def test_it_stops_and_says_so_if_too_many_rows_cannot_be_told():
    unsure = np.where(np.random.default_rng(0).random(400) < 0.25, None, TRUTH)
    loop = fl.LabellingLoop(X)
    with pytest.warns(UserWarning, match="no single class.* rows will take about"):
        run(loop, unsure)
    assert (loop.done, loop.answers_left) == (False, None)
    assert loop.n_answers < 400


def test_a_smaller_error_can_be_asked_for_later():
    loop = run(fl.LabellingLoop(X, max_error=0.2))
    before, loop.max_error = loop.n_answers, 0.04
    assert not loop.done
    assert (run(loop).error_bound <= 0.04, loop.n_answers > before) == (True, True)


def test_with_groups_it_asks_about_subjects():
    table, truth = clusters(150)
    subjects = np.repeat(np.arange(150), np.arange(150) % 4 + 1)
    table = table[subjects] + np.random.default_rng(0).normal(0, 0.3, (len(subjects), 6))
    loop, asked = fl.LabellingLoop(table, groups=subjects), set()
    while len(rows := loop.ask(7)):
        assert len(set(subjects[rows])) <= 7
        assert sorted(rows) == np.flatnonzero(np.isin(subjects, subjects[rows])).tolist()
        loop.tell(rows, truth[subjects[rows]])
        asked |= set(subjects[rows])
    assert (loop.done, loop.n_answers) == (True, len(asked))
    assert len(asked) < 90
    assert loop.labels.tolist() == truth[subjects].tolist()


def test_markers_give_labels_before_any_answer_but_prove_nothing():
    counts, kinds = cell_counts()
    loop = fl.LabellingLoop(counts, markers={k: range(10 * k, 10 * k + 5) for k in range(4)})
    assert (np.mean(loop.labels == kinds) > 0.9, loop.error_bound) == (True, 1)


def test_a_long_table_is_checked_beyond_its_landmarks():
    table, truth = clusters(5000)
    loop = run(fl.LabellingLoop(table), truth)
    assert (loop.done, loop.labels.tolist()) == (True, truth.tolist())


FRAME = pd.DataFrame(X).add_prefix("g")
FRAME.insert(2, "site", np.resize(["north", "south", None, "west"], 400))


@pytest.mark.parametrize("table", [X.astype(np.float32), sparse.csr_array(X), FRAME], ids=type)
def test_a_saved_loop_goes_on_as_it_would_have(table, tmp_path):
    loop = fl.LabellingLoop(table, budget=np.int64(390), batch=np.arange(400) // 200)
    fl.save(loop, tmp_path / "start.npz")
    one_round(loop)
    one_round(loop)
    rows = loop.ask()
    loop.tell(rows[:4], TRUTH[rows[:4]])
    fl.save(loop, tmp_path / "middle.npz")
    copies = [fl.load(tmp_path / "middle.npz"), pickle.loads(pickle.dumps(loop))]
    run(loop)
    for copy in map(run, [*copies, fl.load(tmp_path / "start.npz")]):
        assert (copy.n_answers, copy.error_bound) == (loop.n_answers, loop.error_bound)
        assert copy.labels.tolist() == loop.labels.tolist()
    assert copies[0].model.predict(table).tolist() == TRUTH.tolist()
