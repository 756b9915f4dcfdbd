"""The page's loop: what it asks, what it learns, and what it keeps hidden."""

import json
from threading import Event

import numpy as np
import pandas as pd
import pytest

import fewlabel as fl
from fewlabel._auto.labelling.policy import Policy
from reviews import CODES, IDS, TABLE, TRUTH, X, review_of, unpacked

SOME = [*TRUTH[:30], *[None] * 90]


def until_checks(client):
    while not client.work.progress.is_checking:
        client.answer(1)


def test_a_proof_ends_with_the_very_labels_that_were_proven(tmp_path):
    loop = fl.LabellingLoop(TABLE, max_error=0.1)
    with review_of(loop, tmp_path) as client:
        ids = client.answer()
        status = client.wait_for(lambda status: status["results"])
    assert (loop.done, loop.n_answers, status["nAnswers"]) == (True, len(set(ids)), len(ids))
    assert status["results"][0] == str(loop)
    labels = pd.read_csv(tmp_path / "labels.csv", index_col="id")
    assert labels["label"].tolist() == loop.labels.tolist() == TRUTH.tolist()
    assert fl.load(tmp_path / "model.npz").transduction_.tolist() == loop.labels.tolist()
    assert set(labels["accepted"]) == {"yes"}
    assert sorted(labels["given"].dropna().index) == sorted(ids)
    assert str(loop) in (tmp_path / "report.html").read_text()


def test_a_correction_withdraws_the_results(tmp_path):
    with review_of(fl.LabellingLoop(TABLE, SOME, max_error=0.2), tmp_path) as client:
        last = client.answer()[-1]
        client.wait_for(lambda status: status["results"])
        proven = (tmp_path / "report.html").read_text()
        status = client.act("correct", names=["d"], dots=client.dots([IDS.get_loc(last)]))
    assert (status["isDone"], status["results"]) == (False, None)
    assert not (tmp_path / "labels.csv").exists()
    assert (tmp_path / "out-of-date" / "report.html").read_text() == proven


def test_a_table_of_one_class_gets_its_labels(tmp_path):
    with review_of(fl.LabellingLoop(TABLE, max_error=0.3), tmp_path) as client:
        assert not unpacked(client.call("coloring", kind="clusters")["ringed"]).any()
        client.answer(truth=TRUTH.map(lambda _: "a"))
        client.wait_for(lambda status: status["results"])
    assert pd.read_csv(tmp_path / "labels.csv")["label"].tolist() == ["a"] * 120


def test_no_answer_waits_for_the_model(tmp_path, monkeypatch):
    loop, release = fl.LabellingLoop(TABLE, SOME), Event()
    monkeypatch.setattr(Policy, "guesses", lambda _: release.wait() and None)
    with review_of(loop, tmp_path) as client:
        try:
            assert len(client.answer(12)) == 12
        finally:
            release.set()


def test_a_failure_to_learn_is_shown_and_loses_nothing(tmp_path, monkeypatch):
    loop = fl.LabellingLoop(TABLE)
    monkeypatch.setattr(Policy, "guesses", lambda _: 1 / 0)
    with review_of(loop, tmp_path) as client:
        client.answer(7)
        client.wait_for(lambda status: status["notices"] == ["division by zero"])
    assert loop.n_answers == 7


def test_a_round_that_is_planned_ahead_bets_only_on_rows_that_will_be_open(tmp_path):
    with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path) as client:
        until_checks(client)
        for _ in range(3):
            progress = client.work.progress
            assert progress.is_open[progress.round.rows].all()
            assert np.array_equal(progress.round.gains != 0, progress.is_open)
            client.answer(len(progress.round.rows) - 1)
            count, session = progress.n_answers, client.calls.session
            client.wait_for(lambda _, n=count, own=session: own._planned.n_answers > n)
            client.answer(1)


def test_an_undone_answer_never_flatters_the_proof(tmp_path):
    with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path) as client:
        until_checks(client)
        last = client.answer(15)[-1]
        bound, waiting = client.work.policy.error_bound, client.work.progress.waiting
        question = client.act("undo")["question"]
        assert (question["id"], question["earlier"]) == (last, [TRUTH[last]])
        assert client.work.policy.error_bound > bound
        client.answer(1)
        assert client.work.policy.error_bound == bound

        client.act("undo")
        client.act("answer", names=["a" if TRUTH[last] != "a" else "b"])
        with_an_error = client.work.policy.error_bound
        client.act("undo")
        client.answer(1)
        assert client.work.policy.error_bound == with_an_error > bound
        assert client.work.progress.waiting.tolist() == waiting.tolist()


def test_a_slip_leaves_no_class_and_keys_stay(tmp_path):
    def keys(status):
        return {one["name"]: one["number"] for one in status["classes"]}

    with review_of(fl.LabellingLoop(TABLE), tmp_path) as client:
        for name in "z", "m", "slips":
            client.act("answer", names=[name])
        assert keys(client.act("undo")) == {"z": 1, "m": 2}
        assert keys(client.act("answer", names=["Slip"])) == {"z": 1, "m": 2, "Slip": 3}


def test_a_named_selection_is_a_hint_and_no_answer(tmp_path):
    loop = fl.LabellingLoop(TABLE)
    with review_of(loop, tmp_path) as client:
        for code, name in enumerate("abc"):
            client.act("hint", names=[name], dots=client.dots(np.flatnonzero(code == CODES)[:30]))
        client.wait_for(lambda _: np.array_equal(client.work.progress.codes, CODES))
        assert (client.work.progress.n_answers, client.work.policy.error_bound) == (0, 1)
        assert [one["name"] for one in client.act("undo")["classes"]] == ["a", "b"]
    file = pd.read_csv(tmp_path / "answers.csv")
    assert file["fewlabel_label"].isna().all()
    assert file["fewlabel_hint"].value_counts().to_dict() == {"a": 30, "b": 30}
    assert loop.model.transduction_.tolist() == loop.labels.tolist()


def test_a_hint_during_checks_waits_for_their_end(tmp_path):
    with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path) as client:
        until_checks(client)
        before, session = client.work.progress, client.calls.session
        client.act("hint", names=["d"], dots=client.dots(np.flatnonzero(CODES == 2)))
        client.wait_for(lambda _: session._guesses and "d" in session._guesses.classes)
        session.close()
        after = client.work.progress
    assert np.array_equal(after.codes, before.codes)
    assert np.array_equal(after.round.rows, before.round.rows)


def test_nothing_gives_the_guess_away(tmp_path):
    """The question is the same whatever the model thinks, and the row's dot cannot be found."""
    questions = []
    for shift in 0, 1:
        names = np.roll(["a", "b", "c"], shift)[CODES]
        loop = fl.LabellingLoop(TABLE, [*names[:30], *[None] * 90])
        with review_of(loop, tmp_path / str(shift)) as client:
            row = IDS.get_loc(client.asked)
            questions.append(json.dumps(client.call("status")["question"]))
            assert "waits for an answer" in client.call("find", name=IDS[row])["problem"]
            assert client.call("selection", dots=client.dots([row]))["id"] != IDS[row]
            assert client.calls.map.rows.tolist() != sorted(client.calls.map.rows)
            (last,) = client.act("answer", names=["a"])["recent"]
            assert (last["guess"], last["dot"]) == (names[row], *client.dots([row]))
    assert questions[0] == questions[1]


def test_the_guess_stays_hidden_while_another_row_of_the_subject_waits(tmp_path):
    groups = np.arange(120) % 60
    with review_of(fl.LabellingLoop(TABLE, SOME, groups=groups), tmp_path) as client:
        while len(client.work.progress.waiting) < 2 or client.work.current not in range(30, 60):
            client.answer(1)
        client.answer(1)
        assert "guess" not in client.call("status")["recent"][0]
        client.answer(1)
        assert all(step["guess"] for step in client.call("status")["recent"][:2])


def test_classes_that_are_numbers_stay_numbers(tmp_path):
    loop = fl.LabellingLoop(X, [*CODES[:2], *[-1] * 118])
    with review_of(loop, tmp_path) as client:
        first = client.call("status")["question"]
        assert first["evidence"]["notes"] == [["Position in X", str(int(first["id"]) - 1)]]
        client.answer(10, pd.Series(CODES, [str(row + 1) for row in range(120)]))
        assert "mix text and numbers" in client.act("answer", names=["x"])["problem"]
    assert set(loop.labels.tolist()) == {0, 1, 2}


@pytest.mark.parametrize("n_classes", [1, 3])
def test_a_spent_budget_ends_with_what_is_known(tmp_path, n_classes):
    with pytest.warns(UserWarning, match="budget"):
        loop = fl.LabellingLoop(TABLE, budget=8)
    with review_of(loop, tmp_path) as client:
        assert len(client.answer(truth=TRUTH if n_classes > 1 else TRUTH.map(lambda _: "a"))) == 8
        status = client.wait_for(lambda status: status["results"])
    assert not status["isDone"]
    assert (tmp_path / "report.html").exists() == (n_classes > 1)
    assert ("No results were written" in status["results"][1]) == (n_classes == 1)
    if n_classes > 1:
        assert "This is proven" not in (tmp_path / "report.html").read_text()


def test_the_map_is_coloured_by_dot(tmp_path):
    show = {"age": np.arange(120) + 0.5, "site": ["10", "9", None] * 40, "note": IDS}
    with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path, show=show) as client:
        rows = client.calls.map.rows
        places = unpacked(client.call("table")["places"]).reshape(-1, 2)
        assert np.corrcoef(places[:, 1], X[rows, 1])[0, 1] == pytest.approx(1)
        labels = client.call("coloring", kind="labels")
        assert np.array_equal(unpacked(labels["codes"]), CODES[rows])
        assert np.array_equal(unpacked(labels["ringed"]), rows < 30)
        assert client.call("coloring", kind="column", name="note")["names"] == ["Others"]
        site = client.call("coloring", kind="column", name="site")
        assert site["names"] == ["9", "10", "Blank"]
        assert np.array_equal(unpacked(site["codes"]), np.array([1, 0, 2])[rows % 3])
        for kind, name, values in ("column", "age", rows), ("feature", "GENE2", X[rows, 2]):
            shades = unpacked(client.call("coloring", kind=kind, name=name)["codes"])
            assert np.all(np.diff(shades[np.argsort(values)].astype(int)) >= 0)
            assert (shades.min(), shades.max()) == (0, 5)
