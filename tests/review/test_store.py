"""No answer is ever lost."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import fewlabel as fl
from fewlabel._review import store
from reviews import IDS, TABLE, TRUTH, X, review_of

SOME = [*TRUTH[:30], *[None] * 90]


def proof_of(client):
    progress = client.work.progress
    parts = progress.held, progress.said, progress.evidence, progress.waiting, progress.targeted
    status = client.call("status")
    seen = {name: status[name] for name in ("question", "classes", "nAnswers", "bound", "pinned")}
    return [part.tolist() for part in parts], seen, [step.get("id") for step in status["recent"]]


def test_it_goes_on_where_it_was_after_every_kind_of_step(tmp_path):
    steps = [
        lambda client: client.answer(2),
        lambda client: client.act("answer", names=["=new", "a"]),
        lambda client: client.act("undo"),
        lambda client: client.answer(13),
        lambda client: client.act("answer", names=[]),
        lambda client: client.act("hint", names=["b"], dots=client.dots([40, 43])),
        lambda client: client.act("correct", names=["c"], dots=client.dots([0])),
        lambda client: client.act("undo"),
        lambda client: client.call("pin", name="gene3"),
    ]
    before = None
    for step in [*steps, lambda client: None]:
        with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path) as client:
            assert before in (None, proof_of(client))
            step(client)
            before = proof_of(client)
            assert client.call("status")["notices"] == []
    assert np.any(before[0][2])


def test_the_proof_needs_no_file_of_answers(tmp_path):
    with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path) as client:
        client.answer(8)
        before, content = proof_of(client), (tmp_path / "answers.csv").read_bytes()
    (tmp_path / "answers.csv").unlink()
    with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path) as client:
        assert proof_of(client) == before
    assert (tmp_path / "answers.csv").read_bytes() == content


def test_the_file_of_answers_gives_each_label_and_how_it_was_chosen(tmp_path):
    TABLE.to_csv(tmp_path / "table.csv")
    with review_of(fl.LabellingLoop(TABLE, SOME), tmp_path) as client:
        ids = client.answer(12)
        for row, names in (0, odd := ["-1, or so", "'@b"]), (1, []), (3, odd):
            client.act("correct", names=names, dots=client.dots([row]))
        targeted = client.work.progress.targeted
    table = fl.read_table(
        tmp_path / "table.csv", id_column="patient", labels=tmp_path / "answers.csv"
    )
    y, chosen = pd.Series(table.y, IDS), pd.Series(table.chosen, IDS)
    assert y[:3].tolist() == [set(odd), None, {"c"}]
    assert chosen[:3].tolist() == ["corrected", "cleared", "given"]
    assert y[ids].tolist() == [{name} for name in TRUTH[ids]]
    assert set(chosen[ids]) == {"suggested", "audit"}
    assert np.array_equal(table.targeted, targeted & y.notna())
    assert y.count() == 41


def test_an_answer_that_cannot_be_saved_is_not_taken(tmp_path, monkeypatch):
    def fail(*_):
        raise OSError(28, "No space left on device")

    with review_of(fl.LabellingLoop(TABLE), tmp_path) as client:
        asked = client.asked
        with monkeypatch.context() as patch:
            patch.setattr(store, "write_durably", fail)
            assert "not taken" in client.act("answer", names=["a"])["problem"]
        assert client.answer(1) == [asked]


def test_a_file_of_answers_that_someone_changed_is_set_aside(tmp_path):
    (tmp_path / "answers.csv").write_text("my own")
    with review_of(fl.LabellingLoop(TABLE), tmp_path) as client:
        client.answer(1)
        (tmp_path / "answers.csv").write_bytes(b"edited \xff")
        client.answer(1)
        assert len(client.call("status")["notices"]) == 2
    kept = [path.read_bytes() for path in sorted(tmp_path.glob("answers-set-aside-*.csv"))]
    assert kept == [b"my own", b"edited \xff"]
    assert pd.read_csv(tmp_path / "answers.csv")["fewlabel_label"].count() == 2


@pytest.fixture(scope="module")
def begun(tmp_path_factory):
    folder = tmp_path_factory.mktemp("begun")
    with review_of(fl.LabellingLoop(TABLE, SOME), folder) as client:
        client.answer(7)
    return folder


@pytest.fixture
def folder(begun, tmp_path):
    return Path(shutil.copytree(begun, tmp_path / "review"))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"X": TABLE.assign(gene4=TABLE["gene4"].where(IDS != "P077", 0))}, "values of 'gene4'"),
        ({"X": TABLE[::-1].set_axis(IDS)}, "values of 'gene0', 'gene1'"),
        ({"X": TABLE[::-1]}, "its rows, their order"),
        ({"X": TABLE[:-1], "y": SOME[:-1]}, "its rows, their order"),
        ({"X": TABLE.add_suffix("x")}, "most of its features are others"),
        ({"groups": np.arange(120) % 60}, "their subjects differ"),
        ({"y": [None, *SOME[1:]]}, "its own labels differ"),
        ({"confidence": 0.8}, "has a confidence of 0.9"),
    ],
)
def test_a_changed_table_is_noticed_and_nothing_is_touched(folder, changes, cause):
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    loop = fl.LabellingLoop(**{"X": TABLE, "y": SOME} | changes)
    with pytest.raises(ValueError, match=cause), review_of(loop, folder):
        pass
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_columns_hints_and_aims_may_change(folder):
    table = TABLE.drop(columns="gene0").assign(new=X[:, 0]).astype(pd.SparseDtype(float, 0))
    loop = fl.LabellingLoop(table, SOME, max_error=0.2, hints=[*[None] * 118, "b", "d"])
    with review_of(loop, folder) as client:
        assert client.call("status")["nAnswers"] == 7
        client.answer()
    assert 0.05 < loop.error_bound <= 0.2


def test_a_loop_that_went_on_by_itself_keeps_its_answers(folder):
    loop, other = fl.LabellingLoop(TABLE, SOME), fl.LabellingLoop(TABLE, SOME, random_state=1)
    with review_of(loop, folder):
        pass
    for each in loop, other, other:
        each.tell(rows := each.ask(3), TRUTH.iloc[rows])
    with review_of(loop, folder) as client:
        assert client.call("status")["nAnswers"] == 10
    other.tell(0, "b")
    with pytest.raises(ValueError, match="answers that the other lacks"), review_of(other, folder):
        pass


def test_a_folder_has_one_review_at_a_time(folder):
    loop = fl.LabellingLoop(TABLE, SOME)
    with review_of(loop, folder), pytest.raises(ValueError, match="already running"):
        fl.review(loop, folder)


@pytest.mark.parametrize("name", ["state.npz", "latest.json"])
def test_a_damaged_proof_is_named(folder, name):
    (folder / "proof" / name).write_bytes((folder / "proof" / name).read_bytes()[:-30])
    with pytest.raises(ValueError, match=f"{name} is cut short.*--labels"):
        fl.review(fl.LabellingLoop(sparse.csr_array(X)), folder)


def test_a_review_that_release_0_6_0_kept_goes_on(tmp_path):
    folder = Path(shutil.copytree(Path(__file__).with_name("0.6.0"), tmp_path / "review"))
    table = pd.read_csv(folder / "table.csv", index_col="patient")
    with review_of(fl.LabellingLoop(table, SOME), folder) as client:
        status = client.call("status")
    assert (status["nAnswers"], status["bound"], status["notices"]) == (18, "17.5%", [])
    assert (status["pinned"], status["recent"][-1]) == (["gene1"], {"hint": ["a"], "nRows": 2})
