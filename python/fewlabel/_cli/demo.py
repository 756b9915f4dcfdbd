"""``fewlabel demo``: the whole job on a table whose true labels are known."""

import shlex
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from sklearn.datasets import load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewlabel._base.labels import parse_labels
from fewlabel._cli.label import OUTPUTS, check_method, label_file
from fewlabel._cli.main import build_parser
from fewlabel._cli.messages import say
from fewlabel._io.output import check_folder, csv_text, write_files
from fewlabel.evaluation import blur_labels, hide_labels

_TABLE = "demo-wine.csv"


def run(options: Namespace) -> None:
    check_method(options)
    if options.out is None:
        with TemporaryDirectory() as folder:
            _demonstrate(Path(folder), options.method, options.variant)
        say("Add --out DIR to keep the table, the results and the report.")
        return
    check_folder(options.out, [_TABLE, *OUTPUTS], [])
    command = shlex.join(["fewlabel", *_demonstrate(options.out, options.method, options.variant)])
    say(f"Open {options.out / 'report.html'}. This makes the results again:\n  {command}")


def _demonstrate(folder: Path, method: str, variant: str | None) -> list[str]:
    """Return the arguments of the ``label`` command that it ran."""
    wine = load_wine()
    truth = wine.target_names[wine.target]
    weak = blur_labels(hide_labels(truth, 0.75, random_state=0), 0.35, random_state=0)
    rows = [
        [f"W{number:03}", "|".join(sorted(label or ())), *values]
        for number, (label, values) in enumerate(zip(weak, wine.data.tolist(), strict=True), 1)
    ]
    write_files(folder, {_TABLE: csv_text(["wine", "cultivar", *wine.feature_names], rows)})
    say("The UCI wine table (Forina and others), with most of its labels hidden or blurred.")
    arguments = ["label", "--target=cultivar", "--id=wine", f"--method={method}", f"--out={folder}"]
    arguments += [f"--variant={variant}"] if variant else []
    arguments += ["--", str(folder / _TABLE)]
    options = build_parser().parse_args(arguments, Namespace(arguments=arguments))
    right = label_file(options).transduction_ == truth

    labels, scaled = parse_labels(weak), scale(wine.data)
    baseline = LogisticRegression().fit(scaled[labels.exact], truth[labels.exact])
    baseline_accuracy = baseline.score(scaled[labels.blank], truth[labels.blank])
    print(f"Accuracy of {method} against the hidden truth")
    print(f"  blank rows:     {right[labels.blank].mean():.1%}")
    print(f"  ambiguous rows: {right[labels.ambiguous].mean():.1%}")
    print(
        f"Logistic regression on the exact labels gets {baseline_accuracy:.1%} of the blank rows."
    )
    return arguments
