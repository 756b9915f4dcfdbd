import numpy as np
import pytest

from fewlabel._auto.internals import analyse
from fewlabel._base.labels import parse_labels
from fewlabel._report.run import Feature, NextRound, Run


@pytest.fixture(scope="session")
def make_run():
    def make(model, X, y, **changes):
        labels = parse_labels(y)
        given = [
            "|".join(map(str, labels.classes[row])) * (not row.all()) for row in labels.candidates
        ]
        chosen = ["given" if label else "" for label in given]
        header = ["fewlabel_row", "id", "class", "fewlabel_chosen"]
        fields = {
            "source": "my table.csv",
            "command": ["fewlabel", "label", "my table.csv", "--target", "class"],
            "method": "graph",
            "feature_names": ["TP53", "MYC", *map(str, range(2, np.shape(X)[1]))],
            "ids": [f"{row:03}" for row in range(len(X))],
            "model": model,
            "analysis": analyse(model, np.asarray(X), y),
            "results": model.results(max_error=changes.get("max_error", 0.05)),
            "next_round": NextRound(header, "|", given, chosen, [], ["my table.csv"]),
            "features": [Feature("TP53", 0.9, "a", "high"), Feature("MYC", 0.25, "b", "low")],
            "feature_column": "frequency",
            "stability": None,
            "suggestions": [],
        }
        return Run(**fields | changes)

    return make


@pytest.fixture
def visit(browser):
    """Opens reports in one new profile. None may log an error or ask the network for anything."""
    contexts, faults = [], []

    def open_report(folder, before="", **options):
        if options or not contexts:
            options = {"viewport": {"width": 1200, "height": 900}} | options
            contexts.append(browser.new_context(offline=True, **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(20_000)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
        page.add_init_script(before)
        page.goto((folder / "report.html").as_uri())
        if options.get("java_script_enabled", True):
            page.locator(".ready #labelling").scroll_into_view_if_needed()
        return page

    yield open_report
    for context in contexts:
        context.close()
    assert faults == []
