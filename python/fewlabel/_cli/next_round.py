"""What the report needs to hand its labels to the next run."""

import re
from argparse import Namespace
from collections.abc import Iterator
from hashlib import sha256
from itertools import count
from pathlib import Path

import pandas as pd

from fewlabel._base.labels import LIKE_BLANK
from fewlabel._io.cells import numbered
from fewlabel._io.table.labels import blank_markers
from fewlabel._io.table.read import Table
from fewlabel._io.table.report_labels import CHOSEN, FINGERPRINT, ROW, fingerprints
from fewlabel._report.run import NextRound

_SET_BY_THE_PAGE = ("--labels", "--out", "--max-error", "--priors")
_OF_A_REVIEW = (
    *("--budget", "--confidence", "--embedding", "--image-shape"),
    *("--images", "--port", "--show"),
)


def next_round(options: Namespace, table: Table) -> NextRound:
    assert table.y is not None
    carried = dict(table.design or {})
    prints = fingerprints(table.X) if isinstance(table.X, pd.DataFrame) else []
    if prints and (table.ids == numbered(len(prints)) or len(set(table.ids)) < len(prints)):
        carried[FINGERPRINT] = prints
    drops = [f"--drop={name}" for name in table.extras.left_out.values()] if table.extras else []
    return NextRound(
        header=[ROW, options.id or "id", table.label_column or "fewlabel_label", CHOSEN, *carried],
        separator=options.separator,
        given=[options.separator.join(sorted(label or ())) for label in table.y],
        chosen=table.chosen or ["given" if label else "" for label in table.y],
        carried=list(carried.values()),
        arguments=[f"--out={_next_folder(options.out)}", *drops, *kept_arguments(options)],
        priors=[f"--priors={shares}" for shares in options.priors or ()],
        blanks=sorted({*blank_markers(None), *blank_markers(options.unlabeled), *LIKE_BLANK}),
        replaces=None if table.chosen or not options.labels else options.labels.name,
        table_key=sha256("".join(prints).encode()).hexdigest(),
    )


def _next_folder(folder: Path) -> Path:
    """A new one, so that this report and the work in it stay."""
    folder = folder if folder.name not in ("", "..") else folder / "results"
    match = re.fullmatch(r"(.+)-round(\d+)", folder.name)
    stem, done = (match[1], int(match[2])) if match else (folder.name, 1)
    later = (folder.with_name(f"{stem}-round{number}") for number in count(done + 1))
    return next(path for path in later if not path.exists())


def kept_arguments(options: Namespace) -> Iterator[str]:
    """Yield the arguments that the next ``fewlabel label`` takes as they are."""
    words, replaced = iter(options.arguments[1:]), (*_SET_BY_THE_PAGE, *_OF_A_REVIEW)
    for word in words:
        if word == "--":
            yield from (word, *words)
        elif word in replaced:
            next(words)
        elif word.partition("=")[0] not in (*replaced, "--no-browser"):
            yield word
