"""Lends labels to the classes that only hints name, so that every stage knows where they lie."""

from dataclasses import replace

import numpy as np

from fewlabel._auto.members.base import Member
from fewlabel._auto.members.training import TrainingSet

_FEWEST, _OF_ALL_CLASSES = 3, 80
_SURER_PART = 0.7


def with_stand_ins(data: TrainingSet, hinted: dict[str, Member]) -> TrainingSet:
    """Take them evenly from the surer rows that the ``hinted`` members give such a class."""
    labels, space = data.labels, data.space
    lacking = np.flatnonzero(~labels.candidates[labels.exact].any(axis=0))
    blank = space.landmarks[labels.blank[space.landmarks]]
    if not hinted or len(lacking) == 0 or len(blank) == 0:
        return data
    blank = blank[np.argsort(space.turns[blank])]
    shares = labels.candidates[data.labelled].astype(float)
    members = (member.with_labels(data) for member in hinted.values())
    scores = np.sum([member.refitted(data.labelled, shares, blank) for member in members], axis=0)
    # As densely as the labels lie, or the other members would favour these classes.
    rate = (data.n_tested if labels.exact.any() else _OF_ALL_CLASSES) / len(blank)
    candidates, stand_ins = labels.candidates.copy(), np.zeros(len(labels.blank), dtype=bool)
    for code in lacking:
        own = scores.argmax(axis=1) == code
        if not own.any():
            continue
        surer = blank[own & (scores[:, code] >= np.quantile(scores[own, code], 1 - _SURER_PART))]
        rows = surer[: max(_FEWEST, round(rate * own.sum()))]
        candidates[rows], stand_ins[rows] = np.arange(candidates.shape[1]) == code, True
    targeted = stand_ins if labels.targeted is None else labels.targeted | stand_ins
    labels = replace(labels, candidates=candidates, targeted=targeted)
    return replace(data, labels=labels, stand_ins=np.flatnonzero(stand_ins))
