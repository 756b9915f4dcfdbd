"""The README and docs/: their examples run, their links lead somewhere, and the reference is whole.

A page's blocks run in order, in a folder of their own that starts with ``patients.csv`` and
``new-patients.csv``:

- a ``python`` block is a doctest;
- in a ``console`` block, each command after ``$`` must print the lines below it;
- in a ``sh`` block, the ``fewlabel`` commands must succeed. Others, such as ``pip``, are not run.

A review is answered from the page's ``truth``, and ends at once if there is none.
"""

import doctest
import re
import shlex
import subprocess
import warnings
from functools import partial
from pathlib import Path
from textwrap import dedent

import pandas as pd
import pytest
from matplotlib import pyplot

import fewlabel as fl
from fewlabel._cli.main import build_parser, main
from fewlabel._review.running import reviewing
from reviews import Client
from tables import clusters, weak_names

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
PUBLIC = {
    name: getattr(module, name)
    for module in (fl, fl.baselines, fl.evaluation, fl.plot)
    for name in module.__all__
}
BLOCK = re.compile(r"^ *```([\w{}-]*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
SHARE = re.compile(r"(?<![\w.])([01]\.\d+|\d+(?:\.\d+)?%)(?![\w%]|\.\d)")
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def read(page):
    return page.read_text(encoding="utf-8")


def name_of(page):
    return page.name


class RoughChecker(doctest.OutputChecker):
    """Let shares be 2.5 points off, since another BLAS may turn a close row or resample."""

    def check_output(self, want, got, optionflags):
        if super().check_output(want, got, optionflags):
            return True
        wanted, found = self.shares(want), self.shares(got)
        return super().check_output(
            SHARE.sub("#", want), SHARE.sub("#", got), optionflags
        ) and found == pytest.approx(wanted, abs=0.025)

    @staticmethod
    def shares(text):
        return [float(share.replace("%", "e-2")) for share in SHARE.findall(text)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    X, y = clusters()
    patients = pd.DataFrame(X).add_prefix("gene").rename_axis("patient").rename("P{}".format)
    patients.assign(diagnosis=weak_names(y)[1]).to_csv(tmp_path / "patients.csv")
    patients[:5].to_csv(tmp_path / "new-patients.csv")
    monkeypatch.chdir(tmp_path)
    pyplot.switch_backend("agg")
    yield tmp_path
    pyplot.close("all")


def run_python(page, block, names):
    line = read(page).count("\n", 0, block.start(2))
    test = doctest.DocTestParser().get_doctest(block[2], names, page.name, str(page), line)
    assert test.examples, f"{page.name}:{line} has no >>>, so it would not be run."
    report = []
    runner = doctest.DocTestRunner(RoughChecker(), verbose=False, optionflags=FLAGS)
    assert not runner.run(test, out=report.append, clear_globs=False).failed, "".join(report)
    names.update(test.globs)


def run_command(command, capsys):
    """Return what a terminal would show."""
    if not command.startswith("fewlabel "):
        return subprocess.check_output(command, shell=True, text=True)
    arguments, output = shlex.split(command, comments=True)[1:], None
    if ">" in arguments:
        *arguments, _, output = arguments
    if getattr(build_parser().parse_args(arguments), "scheduler", None):
        return ""  # Its address is the reader's cluster, so the options can only be parsed.
    capsys.readouterr()
    status, printed = main(arguments), capsys.readouterr()
    assert status == 0, f"{command}\n{printed.err}"
    if output:
        Path(output).write_text(printed.out, encoding="utf-8")
    return printed.err + ("" if output else printed.out)


def run_console(text, capsys):
    for command, want in re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", text, re.MULTILINE):
        got = run_command(command, capsys)
        assert RoughChecker().check_output(want, got, FLAGS), f"{command} printed:\n{got}"


def answer_review(names, loop, job, server, _, say):
    say("Answer at this address")
    with reviewing(loop, job, server, say) as calls:
        if isinstance(names.get("truth"), pd.Series):
            Client(server.address, calls, None).answer(truth=names["truth"].rename(str))
            calls.session.finish()


def fewlabel_commands(text):
    commands = map(str.strip, re.split(r"\n|&&", text.replace("\\\n", " ")))
    return [command for command in commands if command.startswith("fewlabel ")]


def has_examples(page):
    blocks = BLOCK.findall(read(page))
    return any(
        kind in ("python", "console") or (kind == "sh" and fewlabel_commands(text))
        for kind, text in blocks
    )


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=name_of)
def test_examples_hold(page, folder, capsys, monkeypatch):
    names = {}
    for module in "_cli.review", "_review.api":
        monkeypatch.setattr(f"fewlabel.{module}.run_review", partial(answer_review, names))
    if page.stem == "tutorial-cells":  # scanpy and its file use what others have deprecated.
        warnings.filterwarnings("ignore", module="scanpy|anndata|matplotlib")
    for block in BLOCK.finditer(read(page)):
        kind, text = block[1], dedent(block[2])
        if kind == "python":
            run_python(page, block, names)
        elif kind == "console":
            run_console(text, capsys)
        elif kind == "sh":
            for command in fewlabel_commands(text):
                run_command(command, capsys)


@pytest.mark.parametrize(
    ("got", "passes"),
    [
        ("20 rows: 71%, 0.4871", True),
        ("20 rows: 74%, 0.5", False),
        ("20 rows: 70%, 0.46", False),
        ("21 rows: 70%, 0.5", False),
        ("20 rows: 70%, nan", False),
    ],
)
def test_only_shares_may_differ_and_only_a_little(got, passes):
    assert RoughChecker().check_output("20 rows: 70%, 0.5", got, FLAGS) == passes


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", BLOCK.sub("", read(page)))


def resolves(page, link):
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_images_resolve(page):
    assert [link for link in links(page) if not resolves(page, link)] == []


def test_the_reference_lists_each_public_name():
    assert set(re.findall(r"^   (\w+)$", read(DOCS / "reference.md"), re.MULTILINE)) == set(PUBLIC)


def test_the_changes_begin_with_this_version():
    assert re.search("^## (.*)", read(DOCS / "changelog.md"), re.MULTILINE)[1] == fl.__version__


def test_the_manual_has_each_option_of_the_command_line(capsys):
    pages = "command-line", "files", "review", "panel"
    manual = "".join(read(DOCS / f"{page}.md") for page in pages)
    commands = "demo", "review", "label", "select", "predict", "explain", "audit", "confirm"
    for command in *commands, "compare", "panel":
        with pytest.raises(SystemExit):
            main([command, "--help"])
    options = set(re.findall(r"^  (--?[\w-]+)", capsys.readouterr().out, re.MULTILINE))
    assert {option for option in options if option not in manual} <= {"-h"} < options
