"""The rows that the page lines up for labelling, and those that it shows in detail."""

import numpy as np

from fewlabel._auto.trust.doubt import DOUBTFUL
from fewlabel._base.types import Ints
from fewlabel._report.run import Run

MOST_SHOWN = 100_000
N_QUEUED = 30  # Of the suggested rows.
_AUDITED = 50
_ROWS_OF_A_GROUP = 5


def queues_of(run: Run) -> dict[str, Ints]:
    model = run.model
    is_checked = np.isin(run.next_round.chosen, "corrected")
    doubtful = np.flatnonzero((model.label_doubt_ > DOUBTFUL) & ~is_checked)
    return {
        "suggested": np.array(run.suggestions, dtype=np.int64),
        "doubtful": doubtful[np.argsort(-model.label_doubt_[doubtful], kind="stable")],
        "group": _of_groups(run),
        "audit": run.training.audit_order[:_AUDITED],
    }


def _of_groups(run: Run) -> Ints:
    """Each group's most typical row, and a few random ones to show whether it is one class."""
    shuffled, rows = run.training.audit_order[::-1], []
    for group, typical in enumerate(run.training.pool.first):
        others = shuffled[(run.model.new_groups_[shuffled] == group) & (shuffled != typical)]
        rows += [typical, *others[: _ROWS_OF_A_GROUP - 1]]
    return np.array(rows, dtype=np.int64)


def shown_rows(run: Run, queues: dict[str, Ints]) -> Ints:
    """In random order, so that no class or batch is drawn over all others."""
    rows = np.random.default_rng(0).permutation(len(run.ids))
    is_needed = np.isin(rows, np.concatenate([run.space.landmarks, *queues.values()]))
    return rows[is_needed | (np.cumsum(~is_needed) <= MOST_SHOWN - is_needed.sum())]
