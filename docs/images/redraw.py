"""Take the manual's pictures again, by following its tutorials. Needs scanpy and chromium."""

import doctest
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from playwright.sync_api import Browser, Page, sync_playwright

from fewlabel._cli.main import main

IMAGES = Path(__file__).resolve().parent


@contextmanager
def tutorial(browser: Browser, name: str) -> Iterator[tuple[Page, pd.Series]]:
    """Run a tutorial up to its review, and yield the page and the true classes."""
    text = (IMAGES.parent / f"tutorial-{name}.md").read_text(encoding="utf-8")
    command, names = re.search("^fewlabel review .*", text, re.MULTILINE), {}
    exec(doctest.script_from_examples(text[: command.start()]), names)
    arguments = [sys.executable, "-m", *shlex.split(command[0]), "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True) as server:
        try:
            page = browser.new_page(viewport={"width": 1300, "height": 760})
            page.goto(server.stdout.readline())
            page.wait_for_selector(".ready #legend button")
            yield page, names["truth"].rename(str).astype(str)
        finally:
            server.terminate()


def give(page: Page, name: str) -> None:
    page.fill("#typed-text", name)
    page.keyboard.press("Enter")
    if "would be a new class" in page.inner_text("#status"):
        page.keyboard.press("Enter")
    page.wait_for_selector(".ready")
    page.wait_for_timeout(200)


def answer(page: Page, truth: pd.Series, count: int) -> None:
    for _ in range(count):
        if (row := page.inner_text("#title").removeprefix("Row ")) in truth.index:
            give(page, truth[row])


def take(page: Page, name: str) -> None:
    page.wait_for_timeout(1000)
    page.screenshot(path=IMAGES / f"{name}.png")


def take_all(browser: Browser) -> None:
    with tutorial(browser, "digits") as (page, truth):
        answer(page, truth, 70)
        take(page, "review-digits")
    with tutorial(browser, "cells") as (page, truth):
        page.select_option("#coloring", "louvain")
        page.locator("#legend button", has_text=re.compile(r"^\W*10 ")).click()
        take(page, "review-selection")
        give(page, "Progenitor")
        page.select_option("#coloring", "Labels so far")
        page.fill("#pin-text", "CD8A")
        page.keyboard.press("Enter")
        answer(page, truth, 45)
        take(page, "review-cells")
    with tutorial(browser, "patients") as (page, truth):
        answer(page, truth, 50)
        take(page, "review-patients")
        answer(page, truth, 500)
        page.wait_for_selector("text=Wrote labels.csv")
        page.set_viewport_size({"width": 1300, "height": 1000})
        page.goto(Path("results/report.html").resolve().as_uri())
        take(page, "report")
    text = (IMAGES.parent / "tutorial-panel.md").read_text(encoding="utf-8")
    command = re.search(r"^\$ fewlabel (panel .*)", text, re.MULTILINE)
    exec(doctest.script_from_examples(text[: command.start()]), {})
    main(shlex.split(command[1]))
    page.goto(Path("panel/panel.html").resolve().as_uri())
    take(page, "panel")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, chdir(folder), sync_playwright() as playwright:
        main(["demo", "--table", "digits", "--out", "demo"])
        shutil.copy("demo/loop.png", IMAGES)
        take_all(playwright.chromium.launch(executable_path=shutil.which("chromium")))
