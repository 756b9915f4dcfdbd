"""Files that earlier releases wrote must open whole. Never write them again to pass a test."""

import json

import pandas as pd
import pytest

import fewlabel as fl
from saving.examples import EXAMPLES, FOLDER, LOOP_TRUTH, answers, loop_answers

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.InconsistentVersionWarning")
KEPT = sorted(FOLDER.glob("version*/*.npz"))


def assert_close(found, expected):
    if isinstance(expected, dict):  # A later release may offer more.
        for key in expected:
            assert_close(found[key], expected[key])
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_close(*pair)
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-6, abs=1e-8, nan_ok=True)
    else:
        assert (type(found), found) == (type(expected), expected)


@pytest.mark.parametrize("file", KEPT, ids=lambda file: f"{file.parent.name}/{file.stem}")
def test_a_kept_file_gives_the_answers_that_it_gave_when_saved(file, reloaded):
    record = json.loads(file.with_suffix(".json").read_text())
    if file.stem in ("auto", "lone") and file.parent.name < "version3":
        del record["answers"]["predict_proba"]  # An unsupported row is flattened in another way.
    for model in fl.load(file), reloaded(fl.load(file)):
        assert_close(answers(model, pd.DataFrame(**record["rows"])), record["answers"])


@pytest.mark.parametrize("file", sorted(FOLDER.glob("loops/*.npz")), ids=lambda file: file.stem)
def test_a_kept_loop_goes_on_where_it_stopped(file):
    loop, record = fl.load(file), json.loads(file.with_suffix(".json").read_text())
    assert_close(loop_answers(loop), record)
    while not loop.done:
        rows = loop.ask()
        loop.tell(rows, LOOP_TRUTH[rows])
    assert loop.labels.tolist() == LOOP_TRUTH.tolist()


def test_every_estimator_has_an_example():
    public = {name for name in fl.__all__ if hasattr(getattr(fl, name), "fit")}
    assert {type(model).__name__ for model in EXAMPLES.values()} == public | set(
        fl.baselines.__all__
    )
