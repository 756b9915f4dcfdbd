"""What the page may ask of the server, and the replies."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from threading import Event
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, NonNegativeInt

from fewlabel._auto.loop import percent_bound
from fewlabel._base.types import Ints
from fewlabel._report.palette import class_color, class_numbers
from fewlabel._report.rendering import packed_array
from fewlabel._review.evidence import Evidence
from fewlabel._review.job import Job
from fewlabel._review.row_map import RowMap
from fewlabel._review.server import Call
from fewlabel._review.session import Session, State
from fewlabel._review.typed import checked_names
from fewlabel._review.work import Step, Work

Reply = dict[str, Any]
_RECENT = 6


class Request(BaseModel, strict=True):
    turn: int = -1  # That of the state which the user saw.
    names: list[str] = []
    dots: list[NonNegativeInt] = []
    kind: Literal["labels", "hints", "clusters", "column", "feature"] = "labels"
    name: str = ""


@dataclass(frozen=True)
class Calls:
    job: Job
    session: Session
    evidence: Evidence
    map: RowMap
    notices: list[str]  # It may grow.
    finished: Event = field(default_factory=Event)

    def by_name(self) -> dict[str, Call]:
        looks = self.table, self.status, self.coloring, self.find, self.selection
        actions = self.answer, self.hint, self.undo, self.correct, self.pin, self.unpin, self.finish
        return {call.__name__: partial(_parsed, call) for call in (*looks, *actions)}

    def table(self, _: Request) -> Reply:
        given = self.session.state.work.policy.setup.given
        return {
            "places": packed_array(self.map.places[self.map.rows].astype(np.float32)),
            "features": self.evidence.features.names,
            "columns": list(self.map.columns),
            "separator": self.job.labels.separator,
            "blanks": list(self.job.labels.blanks),
            "hierarchy": sorted(map(str, given.hierarchy.names)),
        }

    def status(self, request: Request) -> Reply:
        """A page that has seen this turn gets no question again."""
        state = self.session.state
        work, in_use = state.work, state.work.names_in_use
        numbers = class_numbers(work.names, set(work.names))
        is_written = state.written is not None and state.written.turn == state.turn
        reply = {
            "turn": state.turn,
            "nFits": state.n_fits,
            **_standing(state),
            "classes": [
                {"name": name, "number": numbers[code], "color": class_color(code)}
                for code, name in enumerate(work.names)
                if name in in_use
            ],
            "recent": self._recent(work),
            "pinned": work.pinned,
            "notices": [*self.job.warnings, *self.notices, *filter(None, [state.problem])],
            "results": state.written.sentences if state.written and is_written else None,
            "isFinished": self.finished.is_set(),
        }
        return reply if request.turn == state.turn else reply | {"question": self._question(work)}

    def coloring(self, request: Request) -> Reply:
        work = self.session.state.work
        if request.kind == "feature":
            at = self.evidence.features.find(request.name)
            return self.map.by_feature(at) | {"name": self.evidence.features.names[at]}
        if request.kind == "column":
            if request.name not in self.map.columns:
                raise ValueError(f"No column {request.name!r} is shown.")
            return self.map.by_cells(self.map.columns[request.name])
        ways = {"labels": self.map.by_labels, "hints": self.map.by_hints}
        is_exact = work.progress.answers.held.sum(axis=1) == 1
        ringed = packed_array(is_exact[self.map.rows].astype(np.uint8))
        return ways.get(request.kind, self.map.by_clusters)(work) | {"ringed": ringed}

    def find(self, request: Request) -> Reply:
        if request.name not in self.job.ids:
            raise ValueError(f"No row has the id {request.name!r}.")
        if self.session.state.work.is_hidden[row := self.job.ids.index(request.name)]:
            raise ValueError("That row waits for an answer, so its place is not shown yet.")
        return {"dot": int(self.map.dots[row])}

    def selection(self, request: Request) -> Reply:
        work = self.session.state.work
        rows = self.map.visible(self._rows(request), work.is_hidden)
        if len(rows) == 0:
            raise ValueError("Those rows all wait for an answer.")
        reply: Reply = {"evidence": self.evidence.of(rows, work.pinned)}
        if len(request.dots) > 1:
            return reply
        row = int(rows[0])
        answer = None if work.progress.is_open[row] else work.names_in(work.progress.held[row])
        return reply | {"id": self.job.ids[row], "dot": int(self.map.dots[row]), "answer": answer}

    def answer(self, request: Request) -> Reply:
        def answered(work: Work) -> Work:
            if work.current is None:
                raise ValueError("No row waits for an answer.")
            return work.with_answer(work.current, self._names(work, request))

        return self._act(request, answered)

    def hint(self, request: Request) -> Reply:
        if not request.names:
            raise ValueError("A hint needs a class.")
        rows = self._rows(request)
        return self._act(request, lambda work: work.with_hint(rows, self._names(work, request)))

    def undo(self, request: Request) -> Reply:
        return self._act(request, Work.undone)

    def correct(self, request: Request) -> Reply:
        def corrected(work: Work) -> Work:
            if work.progress.is_open[row := int(self._rows(request)[0])]:
                raise ValueError("That row has no answer to change.")
            return work.with_answer(row, self._names(work, request))

        return self._act(request, corrected)

    def pin(self, request: Request) -> Reply:
        name = self.evidence.features.names[self.evidence.features.find(request.name)]
        self.session.pin(lambda pinned: [*dict.fromkeys([*pinned, name])])
        return self.status(Request())

    def unpin(self, request: Request) -> Reply:
        self.session.pin(lambda pinned: [name for name in pinned if name != request.name])
        return self.status(Request())

    def finish(self, _: Request) -> Reply:
        try:
            self.session.finish()
        finally:
            self.finished.set()
        return self.status(Request())

    def _act(self, request: Request, action: Callable[[Work], Work]) -> Reply:
        try:
            self.session.act(request.turn, action)
        except OSError as error:
            raise ValueError(
                f"That could not be saved in {self.job.folder}, so it was not taken: "
                f"{error.strerror}. Mend that, and try again."
            ) from None
        return self.status(Request())

    def _rows(self, request: Request) -> Ints:
        if not request.dots or max(request.dots) >= len(self.map.rows):
            raise ValueError("Select some dots of the map.")
        return self.map.rows[np.unique(request.dots)]

    def _names(self, work: Work, request: Request) -> list[str]:
        known = work.names_in_use | set(map(str, work.policy.setup.given.hierarchy.names))
        return checked_names(request.names, known, self.job.labels)

    def _question(self, work: Work) -> Reply | None:
        if (row := work.current) is None:
            return None
        return {
            "id": self.job.ids[row],
            "isAgain": bool(work.again),
            "earlier": work.names_in(work.progress.said[row]),
            "evidence": self.evidence.of(np.array([row]), work.pinned),
        }

    def _recent(self, work: Work) -> list[Reply]:
        is_hidden = work.is_hidden

        def described(step: Step) -> Reply:
            if step.hint:
                return {"hint": step.hint, "nRows": len(step.rows)}
            row = step.rows[0]
            answer = {"id": self.job.ids[row], "answer": work.names_in(work.progress.held[row])}
            if is_hidden[row]:  # Another row of its subject waits.
                return answer
            return answer | {"guess": step.guess, "dot": int(self.map.dots[row])}

        return list(map(described, reversed(work.steps[-_RECENT:])))


def _standing(state: State) -> Reply:
    policy, n_answers = state.work.policy, state.work.progress.n_answers
    is_foreseen = state.n_expected is not None and len(policy.progress.classes) > 0
    return {
        "nAnswers": n_answers,
        "isBySubject": bool(np.bincount(policy.setup.subjects).max() > 1),
        "nLeft": max((state.n_expected or 0) - n_answers, 1) if is_foreseen else None,
        "isOutOfReach": state.n_expected is None and state.n_fits > 0,
        "budget": policy.budget,
        "bound": percent_bound(policy.error_bound),
        "hasEvidence": bool(policy.progress.evidence.any()) or policy.error_bound < 0.5,
        "isDone": policy.done,
        "isChecking": policy.progress.is_checking,
    }


def _parsed(call: Callable[[Request], Reply], body: bytes) -> Reply:
    return call(Request.model_validate_json(body))
