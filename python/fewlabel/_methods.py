"""The methods that go by a short name. Nothing heavy is imported, so that ``--help`` is quick."""

from dataclasses import dataclass
from typing import Any

import fewlabel

PREPROCESSORS = ("auto", "counts", "compositions", "intensities", "spectra", "none")
VARIANTS = ("paper", "tuned")


@dataclass(frozen=True)
class Method:
    summary: str
    estimator: str  # Its public name.
    ranking: str  # A key of the command line's ``RANKINGS``.
    has_variants: bool = False

    def classifier(self, **settings: Any) -> Any:
        """Return the classifier itself, with a fixed seed."""
        classifier = getattr(fewlabel, self.estimator)(**settings)
        is_random = "random_state" in classifier.get_params()
        return classifier.set_params(random_state=0) if is_random else classifier

    def assessed(
        self, preprocessor: str | None = None, variant: str | None = None, **settings: Any
    ) -> Any:
        """Return it as an ``AutoClassifier``, which calibrates and assesses it."""
        if self.estimator == "AutoClassifier":
            return self.classifier(preprocessor=preprocessor or "auto", **settings)
        member = self.classifier(variant=variant) if variant else self.classifier()
        return METHODS["auto"].classifier(
            members=[member], preprocessor=preprocessor or "none", **settings
        )


METHODS = {
    "auto": Method("a stack of several learners", "AutoClassifier", "stability"),
    "multiview": Method(
        "a vote of five small feature sets", "MultiViewReductEnsemble", "reducts", has_variants=True
    ),
    "graph": Method("spread labels between neighbouring rows", "GraphPropagation", "variance"),
    "metric": Method("the same, on distances learned from labels", "MetricPropagation", "metric"),
    "subspace": Method(
        "a vote of self-trained classifiers on random feature sets",
        "SafeSubspaceEnsemble",
        "subspaces",
        has_variants=True,
    ),
}
