"""Keeps a review in its folder: the answers as plain text, and the proof beside them.

The answers are written at every action. The proof is far larger, so it is written unless the
action was just one more answer in a round, which the first file then gives back.
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np

from fewlabel._auto.hints.named_sets import all_classes
from fewlabel._auto.labelling.progress import Progress
from fewlabel._io.models import container
from fewlabel._io.models.document import decode, encode
from fewlabel._io.models.loop import PROGRESS, check_progress
from fewlabel._io.models.sections import Form, Section
from fewlabel._io.output import write_durably
from fewlabel._io.readers.streams import reported_as_damage
from fewlabel._review.answers_file import AnswersFile
from fewlabel._review.fingerprint import Fingerprint
from fewlabel._review.work import Step, Work

ANSWERS, PROOF, LINK = "answers.csv", "proof.npz", "open-review.html"
_STEP = Form(Step, rows="rows", hint="hint", guess="guess")
_TABLE = Form(Fingerprint, rows="rows", labels="labels", features="features", sums="sums")


@contextmanager
def only_review_in(folder: Path) -> Iterator[None]:
    """A lock ends with its process, so a killed review leaves none."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / ".fewlabel-review.lock").open("ab") as lock:
        with suppress(OSError):  # Some file systems have no locks.
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise ValueError(
                    f"A review is already running in {folder}. Open {folder / LINK} to join it, "
                    "or stop it first."
                ) from None
        yield


class Store:
    def __init__(self, folder: Path, answers: AnswersFile, table: Fingerprint):
        self.folder, self.notices = folder, list[str]()
        self._answers, self._table = answers, table
        self._content: bytes | None = None  # What the file of answers should hold.
        self._saved: Work | None = None

    def restored(self, work: Work) -> Work:
        """Return the work that the folder holds, for the table and the aims of this one."""
        if (self.folder / PROOF).exists():
            work = self._with_proof(work)
        return work.with_hints_applied()

    def save(self, work: Work) -> None:
        content = self._answers.content(work)
        self._keep_foreign_answers(content)
        write_durably(self.folder / ANSWERS, content)
        self._content = content
        if not self._is_one_more_answer(work):
            self._save_proof(work)
        self._saved = work

    def _save_proof(self, work: Work) -> None:
        state = Section(
            table=_TABLE.stored(self._table),
            confidence=work.policy.confidence,
            progress=PROGRESS.stored(work.progress),
            steps=list(map(_STEP.stored, work.steps)),
            again=work.again,
            names=work.names,
            pinned=work.pinned,
        )
        write_durably(self.folder / PROOF, container.pack(*encode(state)))

    def _is_one_more_answer(self, work: Work) -> bool:
        earlier = self._saved
        return (
            earlier is not None
            and len(work.steps) == len(earlier.steps) + 1
            and work.progress.round is not None
            and work.progress.round is earlier.progress.round
            and len(work.progress.waiting) == len(earlier.progress.waiting) - 1
        )

    def _keep_foreign_answers(self, content: bytes) -> None:
        path = self.folder / ANSWERS
        if path.exists() and path.read_bytes() not in (self._content, content):
            copies = (path.with_stem(f"{path.stem}-set-aside-{number}") for number in count(1))
            path.rename(copy := next(one for one in copies if not one.exists()))
            self.notices.append(
                f"{path} did not hold this review's answers, so it is now {copy.name}, and is not "
                "used. Change an answer in the page, or pass that file to --labels in a new review."
            )

    def _with_proof(self, work: Work) -> Work:
        own, answers = work.progress, self.folder / ANSWERS
        anew = f"another folder, where --labels {answers} keeps your answers, but not the proof"
        try:
            earlier, progress, table, confidence = self._read_proof(work)
        except ValueError as error:
            raise ValueError(f"{error} Or begin in {anew}.") from None
        if change := self._table.change_since(table):
            raise ValueError(
                f"The table is not the one that the review in {self.folder} began with: {change}. "
                f"Give it as it was, or begin in {anew}."
            )
        if confidence != work.policy.confidence:
            raise ValueError(
                f"The proof in {self.folder} has a confidence of {confidence:g}, which is fixed at "
                "the start. Give that one, or begin in another folder."
            )
        self._table = replace(self._table, labels=table.labels)
        earlier = earlier.with_progress(progress).with_hints_applied()
        if answers.exists():
            earlier = self._answers.caught_up(earlier, answers.read_bytes())
        self._content = self._answers.content(earlier)
        if _knows_all(earlier.progress, own):
            return earlier
        if not _knows_all(own, earlier.progress):
            raise ValueError(
                f"The loop and the review in {self.folder} each have answers that the other lacks. "
                "Give a new loop to go on with the review, or another folder for this loop."
            )
        return replace(earlier.with_progress(own), again=[])

    def _read_proof(self, work: Work) -> tuple[Work, Progress, Fingerprint, float]:
        header, arrays = container.unpack(path := self.folder / PROOF)
        with reported_as_damage(path, "the proof of a review"):
            state = decode(header.model, arrays, header.version)
            progress = PROGRESS.restored(state["progress"])
            check_progress(progress, len(progress.codes))
            parts = {name: state[name] for name in ("again", "names", "pinned")}
            work = replace(work, steps=list(map(_STEP.restored, state["steps"])), **parts)
            return work, progress, _TABLE.restored(state["table"]), state["confidence"]


def _knows_all(one: Progress, other: Progress) -> bool:
    classes, rows = all_classes(one.answers, other.answers), ~other.is_open
    said, other_said = (each.with_classes(classes).said[rows] for each in (one, other))
    return not (one.is_open[rows].any() or np.any(other_said & ~said))
