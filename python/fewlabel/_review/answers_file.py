"""Spells the work as the file that ``report_labels.py`` reads, with a line for every row."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.labelling.progress import Progress
from fewlabel._base.labels import distinct_sets
from fewlabel._io.output import BYTE_ORDER_MARK
from fewlabel._io.table.report_labels import HINT, TARGETED, quoted
from fewlabel._report.run import NextRound
from fewlabel._review.work import Work


def spelt(sets: NamedSets, separator: str) -> list[str]:
    if len(sets.classes) == 0:
        return [""] * len(sets.held)
    distinct, kinds = distinct_sets(sets.held)
    texts = [separator.join(map(str, sets.classes[held].tolist())) for held in distinct]
    return list(np.array(texts, dtype=object)[kinds])


class AnswersFile:
    """``first`` has the labels at ``start``. The lines that stay are spelt only once."""

    def __init__(self, ids: Sequence[str], first: NextRound, start: Progress):
        self._ids, self._first, self._was_open = ids, first, start.is_open
        self._spell_lines(None)

    def next_round(self, work: Work) -> NextRound:
        given, chosen = list(self._first.given), list(self._first.chosen)
        for row, cells in self._changes(work).items():
            given[row], chosen[row] = cells
        return replace(self._first, given=given, chosen=chosen)

    def content(self, work: Work) -> bytes:
        hints = work.policy.setup.given.hints if any(step.hint for step in work.steps) else None
        if hints is not self._hints:
            self._spell_lines(hints)
        lines = list(self._lines)
        for row, (label, way) in self._changes(work).items():
            lines[row] = self._line(row, label, way)
        return b"".join([self._header, *lines])

    def _changes(self, work: Work) -> dict[int, tuple[str, str]]:
        """Return the label and the way of choosing of each row that was answered since."""
        progress, first, changes = work.progress, self._first, {}
        closed = np.flatnonzero(~progress.is_open)
        is_corrected = (progress.said[closed] != progress.held[closed]).any(axis=1)
        is_changed = is_corrected | self._was_open[closed]
        for row, was_corrected in zip(closed[is_changed], is_corrected[is_changed], strict=True):
            label = first.separator.join(work.names_in(progress.held[row]))
            if first.given[row] and not label:
                way = "cleared"
            elif progress.targeted[row]:
                way = first.chosen[row] if first.chosen[row] in TARGETED else "suggested"
            else:
                way = "corrected" if was_corrected else "audit"
            changes[int(row)] = label, way
        return changes

    def _spell_lines(self, hints: NamedSets | None) -> None:
        first, self._hints = self._first, hints
        self._columns = dict(zip(first.header[4:], first.carried, strict=True))
        if hints is not None:
            self._columns[HINT] = spelt(hints, first.separator)
        self._header = BYTE_ORDER_MARK.encode() + _joined([*first.header[:4], *self._columns])
        self._lines = list(map(self._line, range(len(self._ids)), first.given, first.chosen))

    def _line(self, row: int, label: str, way: str) -> bytes:
        carried = (cells[row] for cells in self._columns.values())
        return _joined([str(row + 1), self._ids[row], label, way, *carried])


def _joined(cells: list[str]) -> bytes:
    return f"{','.join(map(quoted, cells))}\n".encode(errors="replace")
