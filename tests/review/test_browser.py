"""Answers in the page as a user does, in headless Chromium."""

import re
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

import fewlabel as fl
from reviews import CODES, IDS, TABLE, TRUTH, review_of


@pytest.fixture
def visit(browser):
    """No page may raise an error, or ask for anything but its own server."""
    context, faults = browser.new_context(viewport={"width": 1400, "height": 850}), []

    def open_page(address):
        page = context.new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("request", lambda asked: asked.url.startswith(address) or faults.append(asked.url))
        page.goto(address)
        page.wait_for_selector(".ready #legend button")
        return page

    yield open_page
    context.close()
    assert faults == []


@contextmanager
def command(folder):
    """Yield the address, and kill the server afterwards."""
    words = "-m fewlabel review table.csv --id patient --max-error 0.15 --out out --no-browser"
    arguments = [sys.executable, *words.split()]
    with subprocess.Popen(arguments, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip(), server
        finally:
            server.kill()


def give(page, name):
    """Press the class's key, or type it if it is new."""
    keys = {text[1:]: text[0] for text in page.locator("#classes button").all_text_contents()}
    if name in keys:
        page.keyboard.press(keys[name])
        if "too soon" in page.text_content("#status"):
            return give(page, name)
    else:
        page.fill("#typed-text", name)
        page.keyboard.press("Enter")
        if "would be a new class" in page.text_content("#status"):
            page.keyboard.press("Enter")
    page.wait_for_selector(".ready", state="attached")


def answer(page, count=1000):
    ids = []
    while len(ids) < count and (name := page.text_content("#title")) in TRUTH.index:
        give(page, TRUTH[name])
        ids.append(name)
    return ids


def test_from_no_labels_to_a_proof_with_a_kill_between(visit, tmp_path):
    TABLE.to_csv(tmp_path / "table.csv")
    with command(tmp_path) as (address, _):
        page, ids = visit(address), []
        while "Proven so far" not in page.text_content("#bound"):
            ids += answer(page, 1)
        ids += answer(page, 1)
        before = [page.text_content(part) for part in ("#title", "#bound", "#classes")]
    page.keyboard.press("1")
    expect(page.locator("#lost")).to_be_visible()
    assert pd.read_csv(tmp_path / "out/answers.csv")["fewlabel_label"].count() == len(ids)

    with command(tmp_path) as (address, server):
        page = visit(address)
        assert [page.text_content(part) for part in ("#title", "#bound", "#classes")] == before
        page.keyboard.press("u")
        expect(page.locator("#title")).to_have_text(ids[-1])
        page.reload()
        page.wait_for_selector(".ready")
        assert f"You had said {TRUTH[ids[-1]]}" in page.text_content("#purpose")
        ids += answer(page)[1:]
        page.wait_for_selector("text=Wrote labels.csv")
        assert page.text_content("#left") == f"{len(set(ids))} answers"
        bound = re.fullmatch(r"Proven: at most (.*) wrong", page.text_content("#bound"))[1]
        page.click("#finish")
        expect(page.locator("#title")).to_have_text("Finished")
        assert server.wait(30) == 0
    assert pd.read_csv(tmp_path / "out/labels.csv")["label"].tolist() == TRUTH.tolist()
    assert f"at most {bound} of the 120" in (tmp_path / "out/report.html").read_text()


def test_a_second_tab_follows_and_cannot_answer_an_old_question(visit, tmp_path):
    with review_of(fl.LabellingLoop(TABLE), tmp_path) as client:
        first, second = visit(client.address), visit(client.address)
        answer(first, 1)
        expect(second.locator("#title")).to_have_text(client.asked)
        second.route("**/status", lambda route: route.abort())
        second.wait_for_selector("#lost")
        answer(first, 1)
        give(second, "z")
        assert "out of date" in second.text_content("#status")
        assert client.work.progress.n_answers == 2


def test_a_selection_is_explained_and_named_as_a_hint(visit, tmp_path):
    places = np.c_[CODES, np.linspace(0, 2, 120)]
    with review_of(fl.LabellingLoop(TABLE), tmp_path, {"ward": CODES}, embedding=places) as client:
        page = visit(client.address)
        box = page.locator("#plot").bounding_box()
        corners = [(0.4, 0.002), (0.6, 0.002), (0.6, 0.998), (0.4, 0.998)]
        for at, (x, y) in enumerate(corners):
            page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
            if at == 0:
                page.mouse.down()
        page.mouse.up()
        expect(page.locator("#title")).to_have_text("Selection: 40 rows")
        assert "What marks them" in page.text_content("#values")
        give(page, "b")
        assert page.text_content("#title") == client.asked

        page.select_option("#coloring", "ward")
        page.locator("#legend button", has_text=re.compile(r"^\W*2 ")).click()
        expect(page.locator("#title")).to_have_text("ward 2: 40 rows")
        give(page, "c")
        hinted = {step.hint[0]: sorted(step.rows) for step in client.work.steps}
        assert hinted == {"b": list(range(1, 120, 3)), "c": list(range(2, 120, 3))}
        assert client.work.progress.n_answers == 0

        page.keyboard.press("f")
        page.keyboard.type("GENE4\n")
        page.locator("#values table").first.get_by_text("gene4").wait_for()
        picture = page.locator("#plot").screenshot()
        page.locator("#values .link", has_text="gene4").first.click()
        page.wait_for_selector("#legend .scale")
        assert page.locator("#plot").screenshot() != picture


def test_an_earlier_answer_can_be_found_and_changed(visit, tmp_path):
    loop = fl.LabellingLoop(TABLE, ["b", *TRUTH[1:6], *[None] * 114])
    with review_of(loop, tmp_path) as client:
        page = visit(client.address)
        page.fill("#search-text", "P000")
        page.keyboard.press("Enter")
        expect(page.locator("#purpose")).to_contain_text("Your answer: b")
        give(page, "a")
        page.keyboard.press("?")
        expect(page.locator("#recent li").first).to_contain_text("cannot tell")
    assert (loop.labels[0], loop.n_answers) == ("a", 1)


def test_a_typed_name_fires_no_shortcut_and_a_bounce_answers_nothing(visit, tmp_path):
    with review_of(fl.LabellingLoop(TABLE), tmp_path) as client:
        page = visit(client.address)
        for count, name in enumerate(["tumour", "Neutrophil"], 1):
            page.keyboard.type(f"{name}\n\n")
            expect(page.locator(".ready #classes button")).to_have_count(count)
        page.evaluate(
            """async () => {
              const press = () => new KeyboardEvent("keydown", {key: "1", bubbles: true});
              const [first, second] = [press(), press()];
              document.body.dispatchEvent(first);
              while (!document.querySelector(".ready")) await new Promise(requestAnimationFrame);
              document.body.dispatchEvent(second);
            }"""
        )
        assert "too soon" in page.text_content("#status")
        assert (client.work.names, client.work.progress.n_answers) == (["tumour", "Neutrophil"], 3)


def test_users_text_stays_text(visit, tmp_path):
    text = '</script><img src=x onerror="document.title=1">'
    table = TABLE.add_prefix(text).set_axis(text + IDS)
    loop = fl.LabellingLoop(table, markers={f"{text}a": [f"{text}gene0"], "b": [f"{text}gene1"]})
    with review_of(loop, tmp_path, {text: [text] * 120}) as client:
        page = visit(client.address)
        give(page, f"={text}")
        page.select_option("#coloring", index=3)
        for part in "#title", "#notes", "#values", "#classes", "#recent", "#legend", "#coloring":
            expect(page.locator(part)).to_contain_text(text)
        assert (page.locator("img").count(), page.title()) == (0, "Review of a table in Python")
        script = "Object.assign(document.createElement('script'), {text: 'document.title = 1'})"
        page.evaluate(f"document.body.append({script})")
        assert page.title() != "1"
    assert pd.read_csv(tmp_path / "answers.csv")["fewlabel_label"].dropna().tolist() == [
        f"'={text}"
    ]
