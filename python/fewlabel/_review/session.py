"""Takes the user's actions one by one, and learns between them on a thread of its own.

No key waits for the model. While a round is answered, the next is planned as if its last rows bore
out their labels. Nobody sees a planned round before it begins, so it may be planned again.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from threading import Condition, Thread
from typing import NamedTuple, Protocol

from fewlabel._auto.labelling.policy import Guesses, Policy
from fewlabel._auto.labelling.progress import Progress
from fewlabel._auto.loop import resumed
from fewlabel._review.work import Work

_ROUND = 5  # The bound moves at the end of each, and planning is quick enough for so few.


class Results(Protocol):
    def write(self, work: Work) -> list[str]: ...
    def withdraw(self) -> None: ...


class Written(NamedTuple):
    turn: int
    sentences: list[str]


@dataclass(frozen=True)
class State:
    work: Work
    turn: int = 0  # It counts the changes that make a page's question out of date.
    n_fits: int = 0
    n_expected: int | None = None  # The forecast of all answers, those so far included.
    written: Written | None = None
    problem: str | None = None


class Session:
    """``save`` must put the work on the disk."""

    def __init__(self, work: Work, save: Callable[[Work], None], results: Results):
        self._save, self._results = save, results
        self._changed, self._is_closed = Condition(), False
        self._guesses: Guesses | None = None
        self._planned: Progress | None = None
        self.state = State(self._with_round(work))
        save(self.state.work)
        self._learner = Thread(target=self._keep_learning, name="fewlabel learner", daemon=True)
        self._learner.start()

    def act(self, turn: int, action: Callable[[Work], Work]) -> None:
        with self._changed:
            if self._is_closed:
                raise ValueError("The review has ended. Start it again to go on.")
            if turn != self.state.turn:
                raise ValueError("The page was out of date, so that was not taken. Look again.")
            work = self._with_round(action(self.state.work))
            if work.n_corrections > self.state.work.n_corrections:
                self._results.withdraw()
            self._commit(work)

    def pin(self, choose: Callable[[list[str]], list[str]]) -> None:
        with self._changed:
            work = replace(self.state.work, pinned=choose(self.state.work.pinned))
            self._save(work)
            self.state = replace(self.state, work=work)

    def close(self) -> None:
        with self._changed:
            self._is_closed = True
            self._changed.notify()
        self._learner.join()

    def finish(self) -> None:
        """Close, and write the results as they stand."""
        self.close()
        self._write_results(self.state)

    def _commit(self, work: Work) -> None:
        self._save(work)
        self.state = replace(self.state, work=work, turn=self.state.turn + 1)
        self._changed.notify()

    def _with_round(self, work: Work) -> Work:
        progress, planned = work.progress, self._planned
        if progress.round is not None or work.again or work.policy.done:
            return work
        if planned is None or planned.round is None or planned.n_answers != progress.n_answers:
            planned = self._plan(work.policy)
        return work.with_progress(progress.followed_by(planned))

    def _plan(self, policy: Policy) -> Progress:
        progress = policy.learned(self._guesses) if self._guesses else policy.progress
        policy = replace(policy, progress=progress)
        return progress if policy.done else policy.with_round(_ROUND)

    def _keep_learning(self) -> None:
        learned_turn = -1
        while True:
            with self._changed:
                while self.state.turn == learned_turn and not self._is_closed:
                    self._changed.wait()
                if self._is_closed:
                    return
                learned_turn = self.state.turn
            try:
                self._learn()
                self._update(problem=None)
            except Exception as error:  # The answers are safe, and the next one tries again.
                self._update(problem=f"{error}" or type(error).__name__)

    def _learn(self) -> None:
        state = self.state
        if not state.work.policy.done:
            self._plan_ahead(unless_planned=True)  # A quick user may end the round during the fit.
            self._guesses = self.state.work.policy.guesses()
            self._relabel()
            self._plan_ahead(unless_planned=False)
        if self.state.turn == state.turn and self.state.work.current is None:
            self._write_results(self.state)

    def _relabel(self) -> None:
        """During checks the labels stay, so what was learned waits for the next round."""
        work = self.state.work
        if work.progress.is_checking or work.again:
            return
        learned = work.policy.learned(self._guesses)
        with self._changed:
            now = self.state.work
            if now.progress.round is not work.progress.round or now.again or now.policy.done:
                return
            later = self._with_round(now.with_progress(now.progress.with_labels_of(learned)))
            if later.current != now.current:
                self._commit(later)
            self._update(work=later, n_fits=self.state.n_fits + 1)

    def _plan_ahead(self, unless_planned: bool) -> None:
        policy = self.state.work.policy
        ahead = replace(policy, progress=policy.progress.as_if_answered(policy.setup.subjects))
        n_answers = ahead.progress.n_answers
        if unless_planned and self._planned and self._planned.n_answers == n_answers:
            return
        self._planned = planned = ahead.progress if ahead.done else self._plan(ahead)
        left = resumed(replace(ahead, progress=planned)).answers_left
        self._update(n_expected=None if left is None else n_answers + left)

    def _write_results(self, state: State) -> None:
        if state.written is not None and state.written.turn == state.turn:
            return
        written = Written(state.turn, self._results.write(state.work))
        with self._changed:
            self._update(written=written)
            if self.state.work.n_corrections > state.work.n_corrections:  # During the writing.
                self._results.withdraw()

    def _update(self, **changes: object) -> None:
        with self._changed:
            self.state = replace(self.state, **changes)  # type: ignore[arg-type]
