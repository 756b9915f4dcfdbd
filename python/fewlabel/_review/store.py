"""Keeps a review in its folder: the answers as plain text, and the proof beside them.

The proof is the record, and the file of answers is written from it. Its state is large, so that is
written unless a step was just one more answer in a round. A small file has the answers since then.
"""

import fcntl
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from zlib import crc32

import numpy as np
from pydantic import BaseModel

from fewlabel._auto.hints.named_sets import all_classes
from fewlabel._auto.labelling.progress import Progress
from fewlabel._io.errors import reported_as_damage
from fewlabel._io.models import container
from fewlabel._io.models.document import decode, encode
from fewlabel._io.models.loop import PROGRESS, check_progress
from fewlabel._io.models.sections import Form, Section
from fewlabel._io.output import write_durably
from fewlabel._results.folder import PROOF
from fewlabel._review.answers_file import AnswersFile
from fewlabel._review.fingerprint import Fingerprint
from fewlabel._review.work import Step, Work

ANSWERS, LINK = "answers.csv", "open-review.html"
_STATE, _LATEST = Path(PROOF, "state.npz"), Path(PROOF, "latest.json")
_STEP = Form(Step, rows="rows", hint="hint", guess="guess")
_TABLE = Form(Fingerprint, rows="rows", labels="labels", features="features", sums="sums")


class _Latest(BaseModel, strict=True):
    state: str = ""  # The key of the state that these follow.
    answers: list[list[str]] = []
    checksums: list[int] = []  # Of the file of answers, before and after it was last written.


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
        self._latest = _Latest()
        self._saved: Work | None = None

    def restored(self, work: Work) -> Work:
        """Return the work that the folder holds, for the table and the aims of this one."""
        if (self.folder / _STATE).exists():
            work = self._with_proof(work)
        return work.with_hints_applied()

    def save(self, work: Work) -> None:
        content, earlier = self._answers.content(work), self._saved
        checksums = [*self._keep_foreign_answers(crc32(content)), crc32(content)]
        self._saved = None  # After a failure, all must be written again.
        if earlier is not None and _is_one_more_answer(earlier, work):
            names = work.names_in(work.progress.held[work.steps[-1].rows[0]])
            key, answers = self._latest.state, [*self._latest.answers, names]
        else:
            key, answers = self._save_state(work), []
        self._latest = _Latest(state=key, answers=answers, checksums=checksums)
        write_durably(self.folder / _LATEST, self._latest.model_dump_json().encode())
        write_durably(self.folder / ANSWERS, content)
        self._saved = work

    def _save_state(self, work: Work) -> str:
        state = Section(
            key=secrets.token_hex(8),
            table=_TABLE.stored(self._table),
            confidence=work.policy.confidence,
            progress=PROGRESS.stored(work.progress),
            steps=list(map(_STEP.stored, work.steps)),
            again=work.again,
            names=work.names,
            pinned=work.pinned,
        )
        (self.folder / PROOF).mkdir(exist_ok=True)
        write_durably(self.folder / _STATE, container.pack(*encode(state)))
        return str(state["key"])

    def _keep_foreign_answers(self, wanted: int) -> list[int]:
        """Return the checksum of the file of answers, if it is there and is ours."""
        if not (path := self.folder / ANSWERS).exists():
            return []
        if (checksum := crc32(path.read_bytes())) in (*self._latest.checksums, wanted):
            return [checksum]
        copies = (path.with_stem(f"{path.stem}-set-aside-{number}") for number in count(1))
        path.rename(copy := next(one for one in copies if not one.exists()))
        self.notices.append(
            f"{path} was not as this review left it, so it is now {copy.name}, and is not used. "
            "Change an answer in the page, or pass that file to --labels in a new review."
        )
        return []

    def _with_proof(self, work: Work) -> Work:
        own, answers = work.progress, self.folder / ANSWERS
        anew = f"another folder, where --labels {answers} keeps your answers, but not the proof"
        try:
            earlier, table, state = self._read_state(work)
            self._read_latest(is_needed=bool(earlier.steps))
        except ValueError as error:
            raise ValueError(f"{error} Or begin in {anew}.") from None
        if change := self._table.change_since(table):
            raise ValueError(
                f"The table is not the one that the review in {self.folder} began with: {change}. "
                f"Give it as it was, or begin in {anew}."
            )
        if (confidence := state["confidence"]) != work.policy.confidence:
            raise ValueError(
                f"The proof in {self.folder} has a confidence of {confidence:g}, which is fixed at "
                "the start. Give that one, or begin in another folder."
            )
        self._table = replace(self._table, labels=table.labels)
        earlier = earlier.with_hints_applied()
        for names in self._latest.answers if self._latest.state == state["key"] else ():
            earlier = earlier.with_answer(int(earlier.progress.waiting[0]), names)
        if _knows_all(earlier.progress, own):
            return earlier
        if not _knows_all(own, earlier.progress):
            raise ValueError(
                f"The loop and the review in {self.folder} each have answers that the other lacks. "
                "Give a new loop to go on with the review, or another folder for this loop."
            )
        return replace(earlier.with_progress(own), again=[])

    def _read_state(self, work: Work) -> tuple[Work, Fingerprint, Section]:
        header, arrays = container.unpack(path := self.folder / _STATE)
        with reported_as_damage(path, "the proof of a review"):
            state = decode(header.model, arrays, header.version)
            progress = PROGRESS.restored(state["progress"])
            check_progress(progress, len(progress.codes))
            parts = {name: state[name] for name in ("again", "names", "pinned")}
            work = replace(work, steps=list(map(_STEP.restored, state["steps"])), **parts)
            return work.with_progress(progress), _TABLE.restored(state["table"]), state

    def _read_latest(self, is_needed: bool) -> None:
        if (path := self.folder / _LATEST).exists() or is_needed:
            with reported_as_damage(path, "the proof of a review"):
                self._latest = _Latest.model_validate_json(path.read_bytes())


def _is_one_more_answer(earlier: Work, work: Work) -> bool:
    return (
        work.progress.round is not None
        and work.progress.round is earlier.progress.round
        and len(work.progress.waiting) == len(earlier.progress.waiting) - 1
    )


def _knows_all(one: Progress, other: Progress) -> bool:
    classes, rows = all_classes(one.answers, other.answers), ~other.is_open
    said, other_said = (each.with_classes(classes).said[rows] for each in (one, other))
    return not (one.is_open[rows].any() or np.any(other_said & ~said))
