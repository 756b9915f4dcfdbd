"""``fewlabel label`` on a table with no labels: it writes the first rows to label."""

import shlex
import warnings
from argparse import Namespace

import numpy as np

from fewlabel._auto.loop import LabellingLoop
from fewlabel._base.wording import counted, listed
from fewlabel._cli.messages import say
from fewlabel._cli.next_round import kept_arguments, next_round
from fewlabel._cli.reading import input_paths, read_covariates
from fewlabel._io.output import check_folder, csv_text, write_files
from fewlabel._io.table.read import Table

FIRST_ROWS = "to-label.csv"
_TYPICAL, _RANDOM = 20, 10  # The random ones will test the model.


def write_first_rows(options: Namespace, table: Table) -> None:
    path, later = options.out / FIRST_ROWS, next_round(options, table)
    if options.labels and path.exists() and path.samefile(options.labels):
        raise ValueError(f"{path} holds no label yet. Write classes under {later.header[2]!r}.")
    check_folder(options.out, [FIRST_ROWS], input_paths(options))
    warn_of_text_columns(options, table, "--target or --hints")
    ways = _ways_of_choosing(options, table)
    # A sample sheet's batches and subjects must come along for every row.
    others = [row for row in range(len(table.ids)) if row not in ways] if options.labels else []
    lines = [
        [row + 1, table.ids[row], "", ways.get(row, ""), *(cells[row] for cells in later.carried)]
        for row in [*ways, *others]
    ]
    text = csv_text(later.header, lines, options.excel)
    if path.exists() and path.read_bytes() != text.encode():
        raise ValueError(
            f"{path} is from an earlier run, and may hold your labels. Pass it to --labels, or "
            "move it away."
        )
    write_files(options.out, {FIRST_ROWS: text})
    command = ["fewlabel", "label", f"--labels={path}", f"--out={options.out}"]
    say("To answer in your browser instead, put 'review' in place of 'label'.")
    say(
        f"Wrote the first {counted(len(ways), 'row')} to label in {path}. Write their classes "
        f"under {later.header[2]!r}, and run:\n  "
        + shlex.join([*command, *later.priors, *kept_arguments(options)])
    )


def warn_of_text_columns(options: Namespace, table: Table, flags: str) -> None:
    dtypes = getattr(table.X, "dtypes", {})  # A table on the disk holds only numbers.
    names = [name for name, dtype in dtypes.items() if dtype.name == "category"]
    names = [name for name in names if name not in options.categorical]
    if options.target is None and names:
        warnings.warn(
            f"If one of the text columns ({listed(names)}) holds labels or guesses, name it with "
            f"{flags}. It is now taken as a feature.",
            stacklevel=1,
        )


def _ways_of_choosing(options: Namespace, table: Table) -> dict[int, str]:
    loop = LabellingLoop(
        table.X,
        groups=table.groups,
        batch=table.batch,
        covariates=read_covariates(options, table),
        preprocessor=options.preprocess or "auto",
    )
    typical = loop.ask(_TYPICAL)
    shuffled = np.random.default_rng(0).permutation(len(table.ids))
    random = shuffled[~np.isin(shuffled, typical)][:_RANDOM]
    return dict.fromkeys(typical.tolist(), "suggested") | dict.fromkeys(random.tolist(), "audit")
