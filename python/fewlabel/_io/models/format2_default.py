"""Turns the parts of a default classifier of release 0.3.0, from a file or a pickle, into today's.

Its stack, temperature and limits carry over, so new rows get the labels that they got. It kept no
tests, so the error model takes all its rows as untested, and accepts none.
"""

from typing import Any

import numpy as np

from fewlabel._auto.internals import private_state
from fewlabel._auto.members.adapter import FittedClassifier
from fewlabel._auto.members.expansion import Expansion, GaussianBasis, LinearBasis, NeighborBasis
from fewlabel._auto.members.trees import Forest
from fewlabel._auto.model import Stages, TrainingRows
from fewlabel._auto.space.alignment import Shift
from fewlabel._auto.space.batches import BatchCorrection
from fewlabel._auto.space.representation import Ranks, Representation, View
from fewlabel._auto.stack.stacking import Stack
from fewlabel._auto.trust.doubt import DOUBTFUL
from fewlabel._auto.trust.error_model import DRAWS, ErrorModel
from fewlabel._auto.trust.explanation import Explainer, Reasons
from fewlabel._auto.trust.row_limits import RowLimits
from fewlabel._auto.trust.suggestions import Pool
from fewlabel._auto.trust.support import UNFAIR, Limits, Support
from fewlabel._base.versions import State
from fewlabel._preprocessing.encoding import Encoding
from fewlabel._preprocessing.stage import Preprocessing

# Today's class for each part whose fields are the same, but for these names.
_ALIKE: dict[str, type] = {
    "Encoding": Encoding,
    "Expansion": Expansion,
    "Explainer": Explainer,
    "FittedClassifier": FittedClassifier,
    "Forest": Forest,
    "GaussianBasis": GaussianBasis,
    "LinearBasis": LinearBasis,
    "NeighborBasis": NeighborBasis,
    "Ranks": Ranks,
    "Reasons": Reasons,
    "Representation": Representation,
    "RowLimits": RowLimits,
    "Space": View,
}
_RENAMED = {"space": "view", "spaces": "views"}
PARTS = {
    *_ALIKE,
    "BatchCorrection",
    "Pool",
    "Preprocessing",
    "Screening",
    "Stack",
    "Support",
    "Wild",
}
_PRIVATE = "audit_order batches explainer pool preprocessing reasons representation stack strays"
_PRIVATE += " support temperatures"


def migrate_default(state: State) -> State:
    n_rows = len(state["transduction_"])
    # Release 0.2.0 doubted no label and looked for no group.
    public = {"label_doubt_": np.zeros(n_rows), "new_groups_": np.full(n_rows, -1)}
    public |= {"novelty_": state["unsupported_"].astype(float), **state}
    old = {name: public.pop(f"_{name}", None) for name in _PRIVATE.split()}
    return public | private_state(_stages(old, public), _training_rows(old, public))


def _today(part: Any) -> Any:
    if isinstance(part, dict):
        return {name: _today(held) for name, held in part.items()}
    if (cls := _ALIKE.get(type(part).__name__)) is None:
        return part
    return cls(**{_RENAMED.get(name, name): _today(held) for name, held in vars(part).items()})


def _stages(old: State, public: State) -> Stages:
    columns, stack, (usual, untested) = (
        vars(old["preprocessing"]),
        old["stack"],
        old["temperatures"],
    )
    batches = old["batches"]
    shifts = {name: Shift(common) for name, common in batches.shifts.items()}
    effects = {"other batch": float(np.log(usual / untested)), "features kept": 1.0}
    codes = np.arange(len(stack.offsets))
    return Stages(
        preprocessing=Preprocessing(
            transformer=columns.get("transformer"),
            normalisation=columns.get("normalisation"),
            encoding=_today(columns["encoding"]),
            ignored=columns["ignored"],
            counted=columns["counted"],
            covariates=np.empty(0, np.int64),
            taming=None,
        ),
        representation=_today(old["representation"]),
        batches=BatchCorrection(batches.space, batches.reference, shifts),
        stack=Stack(_today(stack.predictors), stack.weights),
        support=_support(dict(vars(old["support"])), len(stack.offsets)),
        errors=ErrorModel(np.full(DRAWS, 1 / usual), 0.0, stack.offsets / usual, effects, codes),
        class_shares=public["class_shares_"],
        parents=None,
    )


def _support(old: State, n_classes: int) -> Support:
    limits = Limits(
        labelled=old["points"],
        radius=old["radius"],
        usual_missing=old.get("usual_missing", 1.0),
        max_missing=old["max_missing"],
        scale=_today(old.get("row_limits")),
        confounded_batches=old.get("confounded_batches", []),
    )
    if regions := _today(old.get("regions")):  # Its second score was the chance of no named class.
        regions = Expansion(regions.view, regions.basis, regions.weights[:, 1:2] * [1, 0])
    tested = old.get("tested_batches") or []
    untested, none = np.full(n_classes, UNFAIR), np.zeros(n_classes, dtype=bool)
    return Support(limits, tested, untested, none, none, regions, reference=None)


def _training_rows(old: State, public: State) -> TrainingRows:
    pool, order, candidates = old["pool"], old["audit_order"], public["label_distributions_"] > 0
    if order is None:
        order = np.random.default_rng(0).permutation(np.flatnonzero(candidates.all(axis=1)))
    candidates[order] = True
    is_sound = pool.exact & ~public["unsupported_"] & (public["label_doubt_"] <= DOUBTFUL)
    return TrainingRows(
        candidates=candidates,
        least_errors=np.where(is_sound, 0, np.inf),
        audit_order=order,
        pool=Pool(pool.rows, pool.points, pool.first),
        explainer=_today(old["explainer"]),
        reasons=_today(old["reasons"]),
        embedding=None,
        vouched=None,
    )
