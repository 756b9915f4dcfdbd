"""``fewlabel compare``."""

import sys
from argparse import Namespace

import pandas as pd

from fewlabel._cli.messages import emit, say
from fewlabel._cli.reading import read_input
from fewlabel._io.table.sparse_features import is_sparse
from fewlabel.evaluation._compare import BASELINE, compare


def run(options: Namespace) -> None:
    table = read_input(options, keeps_sparse=False)
    if is_sparse(table.X):
        raise ValueError(
            f"{options.file} is too large to be dense, as the papers' methods need it. "
            "Compare them on fewer rows or columns."
        )
    results = compare(table.X, table.y, groups=table.groups, verbose=sys.stderr.isatty())
    lines = [f"{'method':14}{'accuracy':>9}{'gain':>7}{'90% interval':>17}{'seconds':>9}"]
    for row in results.itertuples():
        gain = f"{100 * row.gain:+.1f}"
        interval = f"{100 * row.gain_low:+.1f} to {100 * row.gain_high:+.1f}"
        versus = "" if row.Index == BASELINE else f"{gain:>7}{interval:>17}"
        lines.append(f"{row.Index:14}{row.accuracy:9.1%}{versus:24}{row.seconds:9.2f}")
    emit("\n".join(lines) + "\n")
    say(f"Gains are in points over logistic regression on the labelled rows. {_verdict(results)}")


def _verdict(results: pd.DataFrame) -> str:
    if winners := list(results.index[results["gain_low"] > 0]):
        return f"Clearly ahead of it: {', '.join(winners)}."
    return "On these labels, no method is clearly ahead of it."
