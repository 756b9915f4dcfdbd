"""Opens the page from a file in headless Chromium, at a phone's width."""

import json
import os
import re
import shutil
import subprocess
from html import unescape

import pytest

import fewlabel as fl
from fewlabel._report.page import report_html
from fewlabel._report.run import Feature
from tables import clusters

PHONE_WIDTH = 360
NAMES = [
    "<script>document.title=1</script>",
    '"><img src=x.png>',
    "</svg><h1>&amp;",
    "$\\frac{a$",
    "_hidden",
    "急性淋巴细胞白血病",
]
LONG_NAME = "W" * 300

# The report runs no script, so a page around it does the looking.
VIEWER = """<!DOCTYPE html><meta charset="utf-8">
<script>
function look(page) {
  const all = selector => [...page.querySelectorAll(selector)];
  const texts = selector => all(selector).map(node => node.textContent);
  const box = node => node.getBoundingClientRect();
  const sticksOut = node => box(node).left < 0 || box(node).right > page.defaultView.innerWidth;
  const seen = {
    title: page.title,
    headings: texts("h1"),
    classes: texts("#map td:first-child"),
    ids: texts("#suggestions tr:not(.why) td:first-child"),
    features: texts("#features td:first-child"),
    featureFigure: texts("#features svg text"),
    command: texts("pre"),
    figureWidths: all("figure svg").map(node => box(node).width),
    figureHeights: all("figure svg").map(node => box(node).height),
    drawnMarks: all("#map figure [clip-path] use").filter(node => box(node).width > 0).length,
    stickingOut: all("h1, p, pre, table, svg text").filter(sticksOut).map(node => node.outerHTML),
    active: all("script, img, link, iframe, [src], [href]").length,
  };
  const script = page.createElement("script");
  script.textContent = "document.title = 'ran'";
  page.body.append(script);
  seen.runsScripts = page.title == "ran";
  document.querySelector("output").textContent = JSON.stringify(seen);
}
</script>
<output></output>
<iframe src="report.html" width="WIDTH" height="800" onload="look(this.contentDocument)"></iframe>
"""


@pytest.fixture(scope="module")
def chromium():
    if path := shutil.which("chromium"):
        return path
    stop = pytest.fail if os.environ.get("FEWLABEL_REQUIRE_BROWSER") else pytest.skip
    stop("Chromium is not installed.")


@pytest.fixture(scope="module")
def seen(chromium, make_run, tmp_path_factory):
    names = [*NAMES, LONG_NAME]
    X, codes = clusters(42, n_classes=len(names))
    run = make_run(
        fl.AutoClassifier(members=[fl.PartialLabelKNN(1)]),
        X,
        [names[code] for code in codes[:14]] + [None] * 28,
        source=NAMES[0],
        command=["fewlabel", "label", NAMES[0], "--target", LONG_NAME],
        ids=[names[code] for code in codes],
        features=[Feature(name, 0.5, name, f"high: {name}") for name in names],
        suggestions=range(14, 21),
    )
    folder = tmp_path_factory.mktemp("browser")
    (folder / "report.html").write_text(report_html(run), encoding="utf-8")
    viewer = folder / "viewer.html"
    viewer.write_text(VIEWER.replace("WIDTH", str(PHONE_WIDTH)), encoding="utf-8")
    command = [
        chromium,
        "--headless",
        "--no-sandbox",  # Chromium refuses to start as root without it.
        "--disable-gpu",
        "--disable-dev-shm-usage",
        "--disable-background-networking",
        "--host-resolver-rules=MAP * ~NOTFOUND",
        "--allow-file-access-from-files",
        f"--user-data-dir={folder / 'profile'}",
        "--dump-dom",
        viewer.as_uri(),
    ]
    dom = subprocess.check_output(command, encoding="utf-8", timeout=120)
    return json.loads(unescape(re.search("<output>(.*)</output>", dom)[1]))


def test_names_stay_text(seen):
    assert seen["headings"] == [seen["title"]] == [f"Labels for {NAMES[0]}"]
    assert seen["ids"] == seen["features"] == [*NAMES, LONG_NAME]
    assert set(NAMES) < set(seen["classes"])
    assert {*NAMES[1:], "W" * 15 + "…" + "W" * 8} < set(seen["featureFigure"])
    assert seen["command"] == [f"fewlabel label '{NAMES[0]}' --target {LONG_NAME}"]


def test_the_figures_are_drawn(seen):
    assert len(seen["figureWidths"]) == 3
    assert min(seen["figureWidths"]) > 300
    assert min(seen["figureHeights"]) > 100
    assert seen["drawnMarks"] == 42


def test_everything_fits_a_phone(seen):
    assert seen["stickingOut"] == []


def test_the_page_loads_and_runs_nothing(seen):
    assert seen["active"] == 0
    assert not seen["runsScripts"]
