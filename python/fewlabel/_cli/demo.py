"""``fewlabel demo``: the whole job on a table whose true labels are known."""

import shlex
from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from sklearn.datasets import load_digits, load_wine
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

from fewlabel._base.labels import as_labels, parse_labels
from fewlabel._base.validation import check_count
from fewlabel._cli.demo_loop import PLOT, play
from fewlabel._cli.label import check_method, label_file
from fewlabel._cli.main import build_parser
from fewlabel._cli.messages import say
from fewlabel._io.output import check_folder, csv_text, write_files
from fewlabel._results.folder import output_names
from fewlabel.evaluation import blur_labels, hide_labels

_LABELS_OF_A_DIGIT = 3


@dataclass(frozen=True)
class _Demo:
    description: str
    id_column: str
    target: str
    load: Callable[[], Any]
    weaken: Callable[[Any, int], Any]  # Takes the true labels and a seed.
    scale: Callable[[Any], Any]  # For logistic regression.


def _hidden_or_blurred(truth: Any, seed: int) -> Any:
    return blur_labels(hide_labels(truth, 0.75, random_state=seed), 0.35, random_state=seed)


def _few_of_each_class(truth: Any, seed: int) -> Any:
    kept = pd.Series(truth).groupby(truth).sample(_LABELS_OF_A_DIGIT, random_state=seed)
    return as_labels(kept.reindex(range(len(truth))))


def _scaled_alike(X: Any) -> Any:
    """Pixels share a unit, and logistic regression does better if they keep it."""
    return X / X.std()


_DEMOS = {
    "wine": _Demo(
        "The UCI wine table (Forina and others), with most of its labels hidden or blurred.",
        "wine",
        "cultivar",
        load_wine,
        _hidden_or_blurred,
        scale,
    ),
    "digits": _Demo(
        "The UCI handwritten digits (Alpaydin and Kaynak), with all but "
        f"{_LABELS_OF_A_DIGIT} labels of each digit hidden.",
        "image",
        "digit",
        load_digits,
        _few_of_each_class,
        _scaled_alike,
    ),
}


def run(options: Namespace) -> None:
    check_method(options)
    check_count("--seed", options.seed, least=0)
    file = f"demo-{options.table}.csv"
    if options.out is None:
        with TemporaryDirectory() as folder:
            _demonstrate(Path(folder, file), options)
        say("Add --out DIR to keep the table, the results, the report and the plot.")
        return
    check_folder(options.out, [file, PLOT, *output_names()], [])
    command = shlex.join(["fewlabel", *_demonstrate(options.out / file, options)])
    plot = f"The loop's plot is {options.out / PLOT}. " if options.method == "auto" else ""
    say("To answer such questions yourself, in your browser, run 'fewlabel review' on a table.")
    say(f"{plot}Open {options.out / 'report.html'}. This makes that report again:\n  {command}")


def _demonstrate(file: Path, asked: Namespace) -> list[str]:
    """Return the arguments of the ``label`` command that it ran."""
    demo, method = _DEMOS[asked.table], asked.method
    table = demo.load()
    truth = table.target_names[table.target].astype(str)
    weak, prefix = demo.weaken(truth, asked.seed), demo.id_column[0].upper()
    rows = [
        [f"{prefix}{number:0{len(str(len(truth)))}}", "|".join(sorted(label or ())), *values]
        for number, (label, values) in enumerate(zip(weak, table.data.tolist(), strict=True), 1)
    ]
    header = [demo.id_column, demo.target, *table.feature_names]
    write_files(file.parent, {file.name: csv_text(header, rows)})
    say(demo.description)
    arguments = ["label", f"--target={demo.target}", f"--id={demo.id_column}"]
    arguments += [f"--method={method}", f"--out={file.parent}"]
    arguments += [f"--variant={asked.variant}"] if asked.variant else []
    arguments += ["--", str(file)]
    options = build_parser().parse_args(arguments, Namespace(arguments=arguments))
    model = label_file(options)
    assert model is not None
    right = model.transduction_ == truth

    labels, values = parse_labels(weak), demo.scale(table.data)
    baseline = LogisticRegression().fit(values[labels.exact], truth[labels.exact])
    baseline_accuracy = baseline.score(values[labels.blank], truth[labels.blank])
    print(f"Accuracy of {method} against the hidden truth")
    print(f"  blank rows:     {right[labels.blank].mean():.1%}")
    if (accepted := model.accept() & labels.blank).any():
        print(f"  accepted ones:  {right[accepted].mean():.1%}")
    if labels.ambiguous.any():
        print(f"  ambiguous rows: {right[labels.ambiguous].mean():.1%}")
    print(
        f"Logistic regression on the exact labels gets {baseline_accuracy:.1%} of the blank rows."
    )
    if method == "auto":
        print()
        write_files(file.parent, {PLOT: play(table.data, truth, asked.seed)})
    return arguments
