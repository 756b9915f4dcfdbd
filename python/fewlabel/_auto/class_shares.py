"""Allows for classes that are commoner, or rarer, among the blank rows than among the labels."""

from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import softmax

from fewlabel._auto.calibration import fit_temperature
from fewlabel._auto.stacking import StackFit
from fewlabel._auto.training import TrainingSet
from fewlabel._base.labels import Labels
from fewlabel._base.types import Flags, Floats
from fewlabel._graph.base import class_priors

FEWEST_BLANK_ROWS = 20  # Fewer show too little of the table.
_MOST_ROWS = 10_000
_STEPS = 30
_TRUST_IN_BLANK_ROWS = 0.6  # At most. Where classes overlap, their estimate runs away.


def known_priors(priors: Any, labels: Labels) -> Floats:
    if hasattr(priors, "keys") and (unknown := set(priors.keys()) - set(labels.classes.tolist())):
        raise ValueError(
            f"priors names {min(unknown, key=str)!r}, which no label does. The classes are "
            f"{labels.classes.tolist()}."
        )
    return class_priors(priors, labels)


def with_class_shares(
    data: TrainingSet, fit: StackFit, priors: Floats | None, asked: Flags
) -> StackFit:
    """Offset the logits for known ``priors``, or for the shares among the ``asked`` rows.

    The estimate follows Saerens, Latinne and Decaestecker, "Adjusting the Outputs of a Classifier
    to New a Priori Probabilities".
    """
    logits, labelled = fit.logits[asked], fit.class_shares
    has_blanks = len(logits) >= FEWEST_BLANK_ROWS
    if priors is None and not has_blanks:
        return fit
    logits = logits[:: len(logits) // _MOST_ROWS + 1] if has_blanks else fit.nested
    evidence = fit.evidence(data, logits)
    temperature = fit_temperature(logits, evidence.accuracy())
    chance = labelled[logits.argmax(axis=1)].mean()
    skill = max(evidence.accuracy() - chance, 0) / (1 - chance)
    offsets = np.zeros(len(labelled)) if priors is None else np.log(priors / labelled)
    for _ in range(_STEPS if has_blanks else 0):
        found = softmax(logits / temperature + offsets, axis=1).mean(axis=0) + 1e-9
        if priors is None:
            offsets = np.log(1 + _TRUST_IN_BLANK_ROWS * skill**2 * (found / labelled - 1))
        else:
            offsets += np.log(priors / found)
    if priors is None and len(fit.stack.weights) == 1:  # A lone member keeps its labels.
        offsets[:] = 0
    offsets *= temperature
    return replace(
        fit,
        stack=replace(fit.stack, offsets=offsets),
        logits=fit.logits + offsets,
        nested=fit.nested + (0 if priors is None else offsets),
        temperature=None if priors is None else temperature,
        class_shares=found / found.sum() if priors is None else priors,
        test_weights=1.0 if priors is None else fit.shares[: data.n_tested] @ (priors / labelled),
    )
