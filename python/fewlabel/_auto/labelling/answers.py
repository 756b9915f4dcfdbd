"""Reads a user's answers. The proof takes them as true, so whatever may be misread is refused."""

from collections.abc import Collection, Sized
from typing import Any

import numpy as np
import pandas as pd

from fewlabel._auto.hints.named_sets import NamedSets, check_types, gist
from fewlabel._auto.labelling.progress import Progress
from fewlabel._auto.labelling.setup import Setup
from fewlabel._base.labels import blank_words, typed_words
from fewlabel._base.types import Ints
from fewlabel._base.wording import counted


def read_answers(setup: Setup, progress: Progress, rows: Ints, answers: Any) -> NamedSets:
    _check_rows(progress, rows)
    if isinstance(answers, str) or not isinstance(answers, Sized) or len(answers) != len(rows):
        raise ValueError(
            f"answers must be a list with an item for each of the {counted(len(rows), 'row')}. "
            "Put None where you cannot tell."
        )
    _check_index(answers, rows, setup.index)
    given = setup.given
    guessed = given.hierarchy.names.union(*(one.names for one in given.weak_sources))
    # A class that only the corrected rows hold may be a slip, so it has no say in the spelling.
    is_held = np.delete(progress.answers.held, rows, axis=0).any(axis=0)
    check_words(answers, "answers", guessed | set(progress.classes[is_held].tolist()))
    named = NamedSets.read(answers, None, "answers")
    sources = {"the hints, markers or hierarchy": guessed, "earlier labels": progress.answers.names}
    check_types({"the answers": named.names, **sources})
    return given.hierarchy.expanded(named)


def check_words(labels: Any, name: str, known: Collection[Any] = ()) -> None:
    """Refuse a new class that may be a blank or a slip. ``as_labels`` vouches for one."""
    words = typed_words(labels) | {one for one in known if isinstance(one, str)}
    if blanks := [word for word in blank_words(words) if word not in known]:
        raise ValueError(
            f"{blanks[0]!r} in {name} would be a class, and count as right. Put None where you "
            f"cannot tell. If it is a class, pass as_labels({name})."
        )
    spellings: dict[str, str] = {}
    for word in sorted(words, key=lambda word: (word not in known, word)):
        if (other := spellings.setdefault(gist(word), word)) != word and word not in known:
            raise ValueError(
                f"{word!r} and {other!r} differ only in how they are typed. Spell them alike. If "
                f"they are two classes, pass as_labels({name})."
            )


def _check_index(answers: Any, rows: Ints, ids: pd.Index | None) -> None:
    """Refuse a Series that names other rows than those at these positions."""
    if not isinstance(answers, pd.Series) or answers.index.equals(pd.RangeIndex(len(answers))):
        return
    found = answers.index.map(str)  # A saved loop has most kinds of ids as text.
    if ids is not None and found.equals(ids[rows].map(str)):
        return
    if answers.index.equals(pd.Index(rows)) and (ids is None or not found.isin(ids.map(str)).any()):
        return
    raise ValueError(
        "The index of answers names other rows, or these in another order. rows are positions: "
        "take y.iloc[rows], or answers.loc[X.index[rows]]. If the order is right, pass "
        "answers.to_numpy()."
    )


def _check_rows(progress: Progress, rows: Ints) -> None:
    if len(strangers := np.setdiff1d(rows[progress.is_open[rows]], progress.waiting)):
        raise ValueError(
            f"Row {strangers[0]} was not asked about. Answer the rows that ask returns, by "
            "their positions. Labels that you have beforehand belong in y."
        )
    if (counts := np.bincount(rows)).max() > 1:
        raise ValueError(f"rows holds {counts.argmax()} twice. Give each row one answer.")
