"""``fewlabel demo``: the whole job on a table whose true labels are known."""

import shlex
from argparse import ArgumentParser, Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewlabel._cli.label import label_table
from fewlabel._cli.main import say
from fewlabel._cli.reading import read_input
from fewlabel._cli.reading_options import add_reading_options
from fewlabel._files.output import csv_text, write_files
from fewlabel._labels import parse_labels
from fewlabel.evaluation import blur_labels, hide_labels


def run(options: Namespace) -> None:
    if options.out is None:
        with TemporaryDirectory() as folder:
            _demonstrate(Path(folder), options.method)
        say("Add --out DIR to keep the table and the results.")
        return
    _demonstrate(options.out, options.method)
    table, out = shlex.quote(str(options.out / "demo-wine.csv")), shlex.quote(str(options.out))
    say(
        f"The results are in {options.out}. This makes them again:\n  fewlabel label {table} "
        f"--target cultivar --id wine --method {options.method} --out {out}"
    )


def _demonstrate(folder: Path, method: str) -> None:
    wine = load_wine()
    truth = wine.target_names[wine.target]
    weak = blur_labels(hide_labels(truth, 0.75, random_state=0), 0.35, random_state=0)
    rows = [
        [f"W{number:03}", "|".join(sorted(label or ())), *values]
        for number, (label, values) in enumerate(zip(weak, wine.data.tolist(), strict=True), 1)
    ]
    write_files(
        folder, {"demo-wine.csv": csv_text(["wine", "cultivar", *wine.feature_names], rows)}
    )
    say("The UCI wine table (Forina and others), with most of its labels hidden or blurred.")
    parser = ArgumentParser()
    add_reading_options(parser)
    arguments = ["--target", "cultivar", "--id", "wine", "--", str(folder / "demo-wine.csv")]
    table = read_input(parser.parse_args(arguments))
    right = label_table(table, method, folder).transduction_ == truth

    labels, scaled = parse_labels(weak), scale(wine.data)
    baseline = LogisticRegression().fit(scaled[labels.exact], truth[labels.exact])
    baseline_accuracy = baseline.score(scaled[labels.blank], truth[labels.blank])
    print(f"Accuracy of {method} against the hidden truth")
    print(f"  blank rows:     {right[labels.blank].mean():.1%}")
    print(f"  ambiguous rows: {right[labels.ambiguous].mean():.1%}")
    print(
        f"Logistic regression on the exact labels gets {baseline_accuracy:.1%} of the blank rows."
    )
