"""Works in the report as a user does, in headless Chromium."""

import csv
import io
import re
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.image import imread

import fewlabel as fl
from fewlabel._cli.main import main
from fewlabel._report import queues
from fewlabel._report.page import report_html
from tables import cell_counts, clusters, few_of_each

COUNTS, KINDS = cell_counts(400)
TRUTH = pd.Series(np.array(["B", "NK", "T", "mono"])[KINDS], [f"{row:04}" for row in range(400)])
GIVEN = TRUTH.where((few_of_each(KINDS, 12) >= 0) & (KINDS < 3), "")
WRONG = GIVEN.index[GIVEN == "B"][0]
GIVEN[WRONG] = "T"
NAMES = [
    "</script><script>document.title=1</script>",
    '"><img src=x.png>',
    "=1+2",
    "'@quoted",
    "$$\\frac{a$$",
    "急性, 白血病",
    "W" * 300,
]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    """Cells in two batches. No monocyte has a label, and one B cell has a wrong one."""
    folder = tmp_path_factory.mktemp("study")
    cells = (
        pd.DataFrame(COUNTS, TRUTH.index).add_prefix("g").assign(kind=GIVEN, run=["x", "y"] * 200)
    )
    cells.to_csv(folder / "my cells.csv", index_label="cell")
    with chdir(folder):
        options = "--target kind --id cell --batch run --out first"
        assert main(["label", "my cells.csv", *options.split()]) == 0
    return folder


@pytest.fixture
def page(visit, study):
    return visit(study / "first")


@pytest.fixture(scope="module")
def model(study):
    return fl.load(study / "first" / "model.npz")


def text(page, name):
    return page.locator(f"#{name}").text_content()


def enter(page, key, words):
    page.keyboard.press(key)
    page.keyboard.insert_text(words)
    page.keyboard.press("Enter")
    if "would be a new class" in text(page, "status"):
        page.keyboard.press("Enter")


def answer_truly(page, count):
    ids = []
    for _ in range(count):
        ids.append(text(page, "row-id"))
        enter(page, "t", TRUTH[ids[-1]])
    return ids


def download(page, folder):
    with page.expect_download() as pending:
        page.click("#download")
    pending.value.save_as(path := folder / pending.value.suggested_filename)
    return path


def run_again(page, folder):
    """Download the labels, run the command that is shown, and return them and its results."""
    path, command = download(page, folder), shlex.split(text(page, "next-command"))
    with chdir(folder):
        assert main(command[1:]) == 0
    out = next(word for word in command if word.startswith("--out=")).removeprefix("--out=")
    return pd.read_csv(path, dtype=str, keep_default_na=False), folder / out


def results(folder):
    return pd.read_csv(folder / "labels.csv", dtype=str, keep_default_na=False).set_index("id")


def test_the_whole_loop(visit, page, study, capsys):
    suggested = answer_truly(page, 3)
    page.keyboard.press("q")
    assert (text(page, "row-id"), text(page, "row-label")) == (WRONG, "Your label: T.")
    page.keyboard.press("1")
    page.keyboard.press("2")  # One too many, at the end of the queue.
    page.keyboard.press("q")
    grouped = answer_truly(page, 3)
    page.keyboard.press("q")
    audited = set(answer_truly(page, 10)) - {*suggested, *grouped}
    picked = GIVEN.index[(GIVEN == "") & (TRUTH == "NK")].difference([*suggested, *audited])[-1]
    enter(page, "/", picked)
    for key in ("s", "2", "3", "Enter"):
        page.keyboard.press(key)
    assert page.is_visible("#pending")
    file, second = run_again(page, study)
    assert page.is_hidden("#pending")

    chosen = file.set_index("cell")["fewlabel_chosen"]
    ways = {"suggested": suggested, "group": grouped, "audit": audited}
    assert all(set(chosen.index[chosen == way]) == set(ids) for way, ids in ways.items())
    assert (chosen[WRONG], chosen[picked], sum(chosen == "given")) == ("corrected", "picked", 35)
    said, taken = capsys.readouterr().err, results(second)
    assert "7 labels came from suggested or picked rows" in said
    assert "warning" not in said
    answered = [WRONG, *suggested, *grouped, *audited]
    assert taken["given"][answered].tolist() == TRUTH[answered].tolist()
    assert taken["given"][picked] == "NK|T"
    assert (
        np.mean(taken["label"] == TRUTH)
        > 0.95
        > np.mean(results(study / "first")["label"] == TRUTH)
    )

    later = visit(second)
    assert later.locator("#classes button").all_text_contents() == ["1B", "2NK", "3T", "4mono"]
    assert "Another 7 labels came from" in text(later, "verdict")
    assert "checked 0 rows" in text(later, "changes")
    more = answer_truly(later, 1)
    again, third = run_again(later, study)
    assert (second.name, third.name) == ("first-round2", "first-round3")
    assert again["cell"][(again != file).any(axis=1)].tolist() == more


def test_work_survives_a_reload_and_can_be_undone(visit, page, study):
    first, name = text(page, "row-id"), text(page, "next-command")
    enter(page, "t", "new one")
    second = text(page, "row-id")
    page.keyboard.press("4")
    assert text(page, "status") == f"{second} is now new one."
    assert text(page, "next-command") != name
    page.reload()
    page.locator(".ready #labelling").scroll_into_view_if_needed()
    assert "Label next 2/30" in text(page, "queues")
    page.keyboard.press("u")
    page.keyboard.press("Control+z")
    assert (text(page, "row-id"), text(page, "row-label")) == (first, "Your label: none yet.")
    assert page.locator("#classes button").count() == 3
    assert page.is_disabled("#undo")
    assert text(page, "next-command") == name
    visit(study / "first").keyboard.press("1")
    page.get_by_text("Label next 1/30").wait_for()


def test_a_browser_that_keeps_nothing_says_so(visit, study):
    page = visit(study / "first", before="Storage.prototype.setItem = () => { throw Error() }")
    page.keyboard.press("1")
    assert page.is_visible("#unsaved")
    assert "checked 1 row " in text(page, "changes")


def test_typed_names_are_checked(page):
    for typed, said in [("nk ", "is now NK."), ("b | t", "is now B or T."), ("NA", "cannot name")]:
        enter(page, "t", typed)
        assert said in text(page, "status")
    page.fill("#typed-text", "B|NK|T")
    page.keyboard.press("Enter")
    assert "every class says nothing" in text(page, "status")
    assert "checked 2 rows" in text(page, "changes")


def test_a_key_labels_nothing_that_is_out_of_sight(page):
    page.locator("#settings").scroll_into_view_if_needed()
    page.keyboard.press("1")
    assert "checked 0 rows" in text(page, "changes")


def test_a_row_is_explained_as_the_model_explains_it(page, model):
    row = int(np.flatnonzero((GIVEN == "") & (KINDS == 1))[0])
    why = model.explain(row).iloc[0]
    enter(page, "/", TRUTH.index[row])
    said = text(page, "reasons")
    assert f"For {why['label']}: {', '.join(why['for'])}" in said
    assert f"and for {why['runner_up']}" in said
    assert page.locator("#reasons .link").all_inner_texts() == list(TRUTH.index[why["nearest"]])
    shown = int(re.search(r"\d+", page.locator("#reasons .bar b").first.inner_text())[0])
    assert shown == pytest.approx(100 * why["confidence"], abs=1)
    enter(page, "/", "039")
    assert text(page, "matches").startswith("11 rows match")


def test_a_click_finds_the_dot_that_is_drawn_there(visit, page, study, model):
    page.locator("#legend button", has_text="NK").click()
    picture = imread(io.BytesIO(page.locator("#plot").screenshot()))[..., :3]
    ys, xs = np.nonzero(np.abs(255 * picture - [0xD5, 0x5E, 0]).max(axis=2) < 3)
    ids = set()
    for at in np.linspace(0, len(xs) - 1, 7, dtype=int)[1:-1]:
        page.locator("#plot").click(position={"x": int(xs[at]), "y": int(ys[at])})
        ids.add(text(page, "row-id"))
    assert len(ids) > 3
    assert np.mean(model.transduction_[list(map(int, ids))] == "NK") > 0.7


def test_each_colouring_changes_the_map(page):
    options = page.locator("#coloring option").all_inner_texts()
    assert options[:5] == ["Label", "Confidence", "Accepted", "Batch", "Groups with no label"]
    pictures = set()
    for option in options[:7]:
        page.select_option("#coloring", option)
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 100)))")
        pictures.add(page.locator("#plot").screenshot())
    assert len(pictures) == 7


def test_the_slider_counts_what_accept_takes(page, model):
    page.select_option("#coloring", "Accepted")
    for step, error in [(0, 0.005), (1, 0.01), (19, 0.1)]:
        page.locator("#max-error").fill(str(step))
        accepted = model.accept(error)
        assert int(text(page, "n-accepted")) == accepted[GIVEN == ""].sum()
        assert f"Accepted ({accepted.sum()})" in text(page, "legend")
        assert f"--max-error {error} " in text(page, "next-command")


def test_the_audit_is_blind_and_agrees_with_confirm(page, model):
    page.get_by_text("Audit 0/50").click()
    assert text(page, "reasons") == ""
    page.keyboard.press("ArrowRight")
    rows = model.audit(50)
    assert answer_truly(page, 49) == list(TRUTH.index[rows[1:]])
    with pytest.warns(UserWarning, match="no class 'mono'"):
        low, high = model.confirm(rows, [None, *TRUTH.iloc[rows[1:]]]).interval
    assert f"So {low:.0%} to {high:.0%} of all blank rows" in text(page, "audited")
    assert "guess in view" not in text(page, "audited")
    enter(page, "/", TRUTH.index[rows[0]])
    page.keyboard.press("1")
    page.get_by_text("Audit 50/50").click()
    assert "You answered 1 with its guess in view" in text(page, "audited")


def test_it_reads_and_prints_without_scripts(visit, page, study):
    page.emulate_media(media="print")
    for shown in page, visit(study / "first", java_script_enabled=False):
        for part in ("#verdict", "#map figure", "#map table", "#heat-map", "#suggestions"):
            assert shown.is_visible(part)
        assert shown.locator("#map circle").count() == 400
        assert shown.locator("button:visible, input:visible").count() == 0


def test_names_stay_text_and_fit_a_phone(visit, tmp_path):
    X, codes = clusters(70, len(NAMES), n_classes=len(NAMES))
    ids = [*NAMES, *(f"{NAMES[code]} {row}" for row, code in enumerate(codes[7:]))]
    table = pd.DataFrame(X, ids, [f"{name}:" for name in NAMES])
    table["=class"] = [NAMES[code] for code in codes[:21]] + [""] * 49
    saved = table.to_csv(index_label="@id")  # A reader takes one apostrophe off a label or an id.
    (tmp_path / "a $(b).csv").write_text(saved.replace("'@quoted", "''@quoted"))
    with chdir(tmp_path):
        assert main(["label", "--target==class", "--id=@id", "--out=it's", "--", "a $(b).csv"]) == 0
    page = visit(tmp_path / "it's", viewport={"width": 360, "height": 740})
    assert page.title() == "Labels for a $(b).csv"
    buttons = page.locator("#classes button").all_text_contents()
    assert [name[1:] for name in buttons] == sorted(NAMES)
    for name in NAMES:
        enter(page, "/", name)
        assert text(page, "row-id") == name
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("img").count() == 0
    enter(page, "t", "+new")
    _, second = run_again(page, tmp_path)
    with next(tmp_path.glob("labels-*.csv")).open(encoding="utf-8-sig", newline="") as stream:
        assert not any(cell.startswith(tuple("=+-@")) for row in csv.reader(stream) for cell in row)
    assert set(fl.load(second / "model.npz").classes_) == {*NAMES, "+new"}
    assert results(second)["given"].ne("").sum() == 21


def test_the_page_allows_no_other_script(browser, study):
    page = browser.new_page()
    page.goto((study / "first" / "report.html").as_uri())
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('script'),"
        " {textContent: 'document.title = 1'}))"
    )
    assert page.title() == "Labels for my cells.csv"


def test_a_row_outside_the_maps_sample_can_be_labelled(visit, make_run, tmp_path, monkeypatch):
    monkeypatch.setattr(queues, "MOST_SHOWN", 2100)
    X, codes = clusters(2400)
    run = make_run(fl.AutoClassifier(members=[fl.PartialLabelKNN(1)]), X, few_of_each(codes, 5))
    Path(tmp_path, "report.html").write_text(report_html(run), encoding="utf-8")
    row = np.setdiff1d(range(2400), queues.shown_rows(run, queues.queues_of(run)))[-1]
    page = visit(tmp_path)
    enter(page, "/", run.ids[row])
    assert "not in the map's sample" in text(page, "reasons")
    page.keyboard.press("2")  # The classes are 0, 1 and 2, so this is the third.
    file = pd.read_csv(download(page, tmp_path))
    assert (len(file), file["class"][row], file["class"].count()) == (2400, 2, 16)


def test_a_number_of_two_digits_waits_for_enter(visit, make_run, tmp_path):
    X, codes = clusters(48, n_classes=12)
    y = [*np.array(list("abcdefghijkl"))[codes[:24]], *[None] * 24]
    run = make_run(fl.AutoClassifier(members=[fl.PartialLabelKNN(1)]), X, y)
    Path(tmp_path, "report.html").write_text(report_html(run), encoding="utf-8")
    page = visit(tmp_path)
    for keys, name in [(["1", "2", "Enter"], "l"), (["1", "Enter"], "a"), (["2"], "b")]:
        for key in keys:
            page.keyboard.press(key)
        assert text(page, "status").endswith(f"is now {name}.")


def test_slips_of_the_hand_label_nothing(page):
    page.locator("#classes button").first.dblclick()
    for key in ("Enter", " ", "t", "7", "Enter"):
        page.keyboard.press(key)
    assert text(page, "status") == "No class has the number 7."
    page.fill("#typed-text", "umour")
    page.keyboard.press("Enter")
    page.click("#next")
    assert page.input_value("#typed-text") == ""
    assert "checked 1 row " in text(page, "changes")


def test_rounds_on_tables_without_ids(visit, tmp_path, capsys):
    for name, seed in (("one", 0), ("other", 1)):
        X, codes = clusters(seed=seed)
        given = [*np.array(list("bcd"))[codes[:15]], *["x"] * 75]
        pd.DataFrame(X).assign(dx=given).to_csv(tmp_path / f"{name}.csv", index=False)
        with chdir(tmp_path):
            options = "--target dx --unlabeled x --priors b=1,c=1,d=1"
            assert main(f"label {name}.csv {options} --out {name}".split()) == 0
    page = visit(tmp_path / "one")
    assert "--priors" in text(page, "next-command")
    enter(page, "t", "X")
    assert "cannot name a class" in text(page, "status")
    page.fill("#typed-text", "")
    page.keyboard.press("Escape")
    enter(page, "t", "a")
    enter(page, "/", "1")
    page.keyboard.press("b")
    assert "checked 0 rows" in text(visit(tmp_path / "other"), "changes")
    capsys.readouterr()
    file, second = run_again(page, tmp_path)
    assert file["fewlabel_chosen"][0] == "cleared"
    assert "another label" not in capsys.readouterr().err

    enter(page, "/", "2")
    page.keyboard.press("1")
    later = visit(second)
    assert "checked 1 row " in text(later, "changes")  # The one that was not downloaded.
    assert later.locator("#classes button").all_text_contents() == ["1b", "2c", "3d", "4a"]
