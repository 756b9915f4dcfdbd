"""How a file stores a labelling loop: what it was given, and how far it has come.

Its model is not stored, but learned again when it is next needed.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel._auto.hints.hierarchy import Hierarchy
from fewlabel._auto.hints.markers import Markers
from fewlabel._auto.hints.named_sets import NamedSets
from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.labelling.calibration import Outcomes
from fewlabel._auto.labelling.policy import Policy
from fewlabel._auto.labelling.progress import Progress, Round
from fewlabel._auto.labelling.setup import Setup
from fewlabel._auto.loop import LabellingLoop, policy_of, resumed
from fewlabel._base.frames import is_outside_memory
from fewlabel._base.labels import Labels
from fewlabel._base.versions import State
from fewlabel._io.models.sections import Form, Section
from fewlabel._preprocessing.encoding import category_names, encode, find_categories

_SETS = Form(NamedSets, classes="classes", held="held")
_LABELS = Form(
    Labels,
    classes="classes",
    candidates="candidates",
    groups="groups",
    batch="batch",
    targeted="targeted",
)
_MARKERS = Form(
    Markers, classes=("classes", _SETS), columns="columns", signs="signs", missing="missing"
)
_GIVEN = Form(
    Supervision,
    labels=("labels", _LABELS),
    hints=("hints", _SETS),
    markers=("markers", _MARKERS),
    hierarchy=("hierarchy", Form(Hierarchy, leaves="leaves")),
)
_SETUP = Form(
    Setup,
    classifier="classifier",
    table="table",
    given=("given", _GIVEN),
    covariates="covariates",
    seed="seed",
    index="index",
)
_OUTCOMES = Form(
    Outcomes, doubts="doubts", missed="missed", unsettled="unsettled", worth="worth", turns="turns"
)
PROGRESS = Form(
    Progress,
    classes="classes",
    held="held",
    said="said",
    evidence="evidence",
    open="is_open",
    targeted="targeted",
    labels="codes",
    doubts="doubts",
    outcomes=("outcomes", _OUTCOMES),
    answers="n_answers",
    round=("round", Form(Round, rows="rows", labels="codes", gains="gains")),
)
LOOP = Form(
    Policy,
    setup=("setup", _SETUP),
    progress=("progress", PROGRESS),
    max_error="max_error",
    confidence="confidence",
    budget="budget",
)


def stored(loop: LabellingLoop) -> State:
    state = LOOP.stored(policy_of(loop))
    state["setup"]["table"] = _stored_table(state["setup"]["table"])
    state["setup"]["index"] = _stored_index(state["setup"]["index"])
    return state


def restored(state: State) -> LabellingLoop:
    if (names := state["setup"]["index"]) is not None:
        state["setup"]["index"] = pd.Index(names["values"], name=names["name"])
    policy = LOOP.restored(Section(state))
    setup, progress = replace(policy.setup, table=_table(policy.setup.table)), policy.progress
    n_rows = setup.table.shape[0]
    check_progress(progress, n_rows)
    by_row = setup.index, setup.given.labels.blank
    if any(one is not None and len(one) != n_rows for one in by_row):
        raise ValueError("its answers do not fit its table")
    return resumed(replace(policy, setup=setup))


def check_progress(progress: Progress, n_rows: int) -> None:
    n_classes = len(progress.classes)
    by_row = [progress.is_open, progress.targeted, progress.codes, progress.doubts]
    by_row += [progress.round.codes, progress.round.gains] if progress.round else []
    by_class = progress.held, progress.said, progress.evidence
    if (
        {one.shape for one in by_row} != {(n_rows,)}
        or {one.shape for one in by_class} != {(n_rows, n_classes + 1)}
        or not np.isin(progress.codes, np.arange(n_classes) if n_classes else -1).all()
    ):
        raise ValueError("its answers do not fit its table")


def _stored_index(index: pd.Index | None) -> Section | None:
    """Names that are no numbers are stored as text."""
    if index is None:
        return None
    is_numeric = isinstance(index.dtype, np.dtype) and index.dtype.kind in "iuf"
    values = index.to_numpy() if is_numeric else list(map(str, index))
    return Section(values=values, name=None if index.name is None else str(index.name))


def _stored_table(table: Any) -> Section:
    if is_outside_memory(table):
        raise ValueError("its table is not in memory")
    if sparse.issparse(table):
        parts = {"values": table.data, "columns": table.indices, "starts": table.indptr}
        return Section(form="sparse", shape=table.shape, **parts)
    if not isinstance(table, pd.DataFrame):
        return Section(form="dense", values=np.asarray(table))
    coded = {at: pd.factorize(category_names(table.iloc[:, at])) for at in find_categories(table)}
    numbers = table.iloc[:, np.delete(np.arange(table.shape[1]), list(coded))]
    return Section(
        form="frame",
        names=table.columns.tolist(),
        values=encode(numbers, {}) if numbers.shape[1] else np.empty(numbers.shape),
        categories={at: (codes, names.tolist()) for at, (codes, names) in coded.items()},
    )


def _table(section: Section) -> Any:
    if section["form"] == "sparse":
        parts = section["values"], section["columns"], section["starts"]
        table = sparse.csr_array(parts, section["shape"])
        table.check_format()
        return table
    if section["form"] == "dense":
        return section["values"]
    frame = pd.DataFrame(section["values"])
    for at, coded in sorted(section["categories"].items()):
        frame.insert(at, f"category {at}", pd.Categorical.from_codes(*coded))
    return frame.set_axis(section["names"], axis=1)
