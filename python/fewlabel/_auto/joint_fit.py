"""One fit for all that the command line writes: the labels, the features and the map."""

from copy import deepcopy
from typing import Any

from fewlabel._auto.classifier import AutoClassifier
from fewlabel._auto.selector import StableSelector
from fewlabel._auto.training import TrainingSet


def fit_together(
    classifier: AutoClassifier,
    selector: StableSelector | None,
    X: Any,
    y: Any,
    groups: Any = None,
    batch: Any = None,
    targeted: Any = None,
) -> TrainingSet:
    """Fit both as their own ``fit`` would, and return what they learned from.

    A selector needs a classifier with the default members, and takes that one's preprocessor.
    """
    table, labels = classifier._checked(X, y, groups, batch, targeted)
    with classifier._learning(table, labels) as (learned, random):
        if selector is not None:
            selector._fit_beside(classifier, learned, deepcopy(random))
        classifier._keep_scores(classifier._conclude(learned, labels, random), labels)
    return learned.data
