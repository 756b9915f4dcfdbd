"""What the report needs to hand its labels to the next run."""

import re
from argparse import Namespace
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from fewlabel._io.readers.report_labels import CHOSEN, ROW
from fewlabel._io.readers.table import Table
from fewlabel._report.run import NextRound

_SET_BY_THE_PAGE = ("--labels", "--out", "--max-error")


def next_round(options: Namespace, table: Table) -> NextRound:
    assert table.y is not None
    design = {options.batch: table.batch, options.group: table.groups}
    carried = {name: cells for name, cells in design.items() if cells is not None}
    return NextRound(
        header=[ROW, options.id or "id", table._label_column or "fewlabel_label", CHOSEN, *carried],
        separator=options.separator,
        given=[options.separator.join(sorted(label or ())) for label in table.y],
        chosen=table.chosen,
        carried=list(carried.values()),
        arguments=[f"--out={_next_folder(options.out)}", *_kept(options.arguments[1:])],
    )


def _next_folder(folder: Path) -> Path:
    """A new one, so that this report and the work in it stay."""
    folder = folder if folder.name not in ("", "..") else folder / "results"
    match = re.fullmatch(r"(.+)-round(\d+)", folder.name)
    stem, done = (match[1], int(match[2])) if match else (folder.name, 1)
    later = (folder.with_name(f"{stem}-round{number}") for number in count(done + 1))
    return next(path for path in later if not path.exists())


def _kept(arguments: Sequence[str]) -> Iterator[str]:
    words = iter(arguments)
    for word in words:
        if word == "--":
            yield from (word, *words)
        elif word in _SET_BY_THE_PAGE:
            next(words)
        elif word.partition("=")[0] not in _SET_BY_THE_PAGE:
            yield word
