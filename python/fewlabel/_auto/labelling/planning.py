"""Forecasts the answers that a proof will take, and finds the cheapest way to it.

A subject that is drawn at a higher rate costs more answers, and loses less of the bets if it is
wrong. Each gets the rate that is best at one common price of evidence.
"""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from fewlabel._auto.labelling.calibration import Risks
from fewlabel._auto.labelling.proof import Proof
from fewlabel._base.types import Flags, Floats, Ints

# The part of all winnings that is lost if a drawn subject is wrong: its stake over its rate.
_LOSSES = np.r_[np.geomspace(0.01, 0.5, 12), 0.62, 0.74, 0.85, 0.93]
_PRICES = np.geomspace(1, 1e5, 24)  # In answers, for one unit of evidence.
_STAKES = np.geomspace(1, 400, 32)  # Times the stake that a faultless model would need.
_MORE_LESSONS = 0.15, 0.4, 1, 2.5  # Times the labels so far.
_LEARNING = 0.8  # The error that teaching can remove falls with this power of the labels.
_PARTS = 1.0, 0.9, 0.8, 0.65, 0.5
_CAUTION = 1.6  # A part that narrowly fails leaves nothing proven, so plan for more evidence.
_LARGER_ERRORS = 1.2 ** np.arange(1, 40)


class Goal(NamedTuple):
    rows: Flags
    max_error: float


@dataclass(frozen=True)
class Plan:
    goal: Goal
    n_checks: float = np.inf
    n_lessons: float = 0  # Answers to teach with first.
    stake: float = 0
    # Those that the checks are drawn from, and the rate of each.
    subjects: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    rates: Floats = field(default_factory=lambda: np.empty(0))

    @property
    def n_answers(self) -> float:
        return self.n_lessons + self.n_checks


@dataclass(frozen=True)
class Planner:
    proof: Proof
    risks: Risks
    subjects: Ints  # By row.
    is_open: Flags  # The rows that can still be asked about.
    n_labels: float

    def surest_first(self) -> Ints:
        return np.lexsort((self.risks.by_row, -self.proof.costs))

    def plan(self, max_error: float) -> Plan:
        return self._with_lessons(Goal(np.ones(len(self.subjects), dtype=bool), max_error))

    def lesser_plan(self, max_error: float, budget: float) -> Plan | None:
        """Keep the error for at least half of the table, or else allow the least larger one."""
        order = self.surest_first()
        order = order[(self.is_open | np.isinf(self.proof.costs))[order]]
        for share in _PARTS:
            rows = np.zeros(len(self.subjects), dtype=bool)
            rows[order[: round(share * len(rows))]] = True
            plan = self._with_lessons(Goal(rows, max_error), _CAUTION)
            if 2 * rows.sum() >= len(rows) and plan.n_answers <= budget:
                return plan
        errors, found = [one for one in max_error * _LARGER_ERRORS if one <= 0.5], None
        while errors:
            middle = len(errors) // 2
            if (plan := self.plan(errors[middle])).n_answers <= budget:
                errors, found = errors[:middle], plan
            else:
                errors = errors[middle + 1 :]
        return found

    def _with_lessons(self, goal: Goal, caution: float = 1) -> Plan:
        rows, n_allowed = goal.rows & self.is_open, int(goal.max_error * goal.rows.sum() + 1e-9)
        costs = self.proof.costs[goal.rows]
        if (
            len(costs) <= n_allowed
            or np.partition(costs, n_allowed)[: n_allowed + 1].sum() >= self.proof.slack
        ):
            return Plan(goal, 0)
        # A row that was not settled gains no more evidence, so it uses up one allowed error.
        stuck = self.proof.costs[goal.rows & ~self.is_open & np.isfinite(self.proof.costs)]
        if (n_spare := n_allowed + 1 - len(stuck)) <= 0:
            return Plan(goal)
        lacking = self.proof.slack - stuck.sum() - np.sort(self.proof.costs[rows])[:n_spare].sum()
        subjects, places, sizes = np.unique(self.subjects[rows], False, True, True)
        risks = np.bincount(places, self.risks.by_row[rows]) / sizes
        kinds = np.unique(np.round(3 * np.log(risks)) + 1000 * sizes, return_inverse=True)[1]
        counts = np.bincount(kinds)
        own_risks, own_sizes = (np.bincount(kinds, one) / counts for one in (risks, sizes))
        problem = _Checks(counts, own_sizes, n_spare, caution * lacking, self.risks.unsettled)
        n_checks, stake, losses = problem.cheapest(own_risks)
        # Once the rows that nobody has seen are few enough, they may all be wrong.
        by_hand = np.searchsorted(np.cumsum(-np.sort(-sizes)), sizes.sum() - n_spare + 1) + 1.0
        if risks @ sizes * self.risks.unsettled < n_spare:
            n_checks = min(n_checks, by_hand)
        plan = Plan(goal, n_checks, 0, stake, subjects, stake * sizes / losses[kinds])
        floor = np.minimum(self.risks.floor, own_risks)
        for more in _MORE_LESSONS:
            if (n_lessons := max(more * self.n_labels, 1)) < plan.n_answers:
                later = floor + (own_risks - floor) * (1 + n_lessons / self.n_labels) ** -_LEARNING
                taught = replace(plan, n_lessons=n_lessons, n_checks=problem.cheapest(later)[0])
                plan = min(plan, taught, key=lambda one: one.n_answers)
        return plan


class _Checks:
    """The expected cost and yield of checks, by stake, kind of subject, and loss."""

    def __init__(self, counts: Ints, sizes: Floats, n_spare: int, lacking: float, unsettled: float):
        self._stakes = max(lacking, 1e-3) / n_spare * _STAKES
        at_stake = (self._stakes[:, None] * sizes)[..., None]
        drawn = -np.expm1(-at_stake / _LOSSES)
        if_wrong = drawn * (-np.log1p(-_LOSSES) - _LOSSES + unsettled * at_stake)
        self._answers = counts[:, None] * drawn
        self._lost = counts[:, None] * (if_wrong + at_stake * (1 - drawn))
        self._may_lose = self._stakes * n_spare - lacking

    def cheapest(self, risks: Floats) -> tuple[float, float, Floats]:
        """Return the number of checks, the stake, and each kind's loss."""
        lost = self._lost * risks[:, None]
        choices = (self._answers + _PRICES[:, None, None, None] * lost).argmin(axis=3)
        n_checks, n_lost = (
            np.take_along_axis(one[None], choices[..., None], 3).sum(axis=(2, 3))
            for one in (self._answers, lost)
        )
        n_checks[n_lost > self._may_lose] = np.inf
        if np.isinf(n_checks).all():  # Then ask about the riskiest first.
            return np.inf, self._stakes[-1], _LOSSES[0] * risks.min() / risks
        price, stake = np.unravel_index(n_checks.argmin(), n_checks.shape)
        losses = _LOSSES[choices[price, stake]]
        return float(n_checks[price, stake]), float(self._stakes[stake]), losses
