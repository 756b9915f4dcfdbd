"""The default selector."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from sklearn.utils import Tags, check_random_state

from fewlabel._auto.resampling import Resampler
from fewlabel._auto.sampling import draw_sample
from fewlabel._auto.spaces import Geometry
from fewlabel._auto.trial import Trial
from fewlabel._base.estimators import CandidateSelector
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.stability import nogueira_stability
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import ALL_CONSTANT, check_count
from fewlabel._base.workers import run_tasks
from fewlabel._preprocessing.encoding import Encoding


@dataclass(eq=False, repr=False)
class StableSelector(CandidateSelector):
    """The default selector: a short list of features, and how steady it is.

    Each resample drops a fifth of the rows, labels the rest as :class:`AutoClassifier` does, and
    lists the features that together explain those labels best. The features listed most often are
    chosen. X may be sparse, and may have missing cells and categorical columns.

    Parameters
    ----------
    n_features : int, optional
        How many to choose; all columns that are not constant, if there are fewer. The default is
        30, or a third of the columns if that is less.
    n_resamples : int, default=50
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        The most threads for the core. The default is all that are allowed.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    selected_ : ndarray of int
        The chosen columns, best first.
    frequencies_ : ndarray of shape (n_features_in_,)
        The share of the resamples that listed each column.
    stability_ : float
        Nogueira's index of those lists: 1 if all are equal, about 0 if they are random.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from fewlabel import StableSelector
    >>> X, truth = load_iris(return_X_y=True)
    >>> y = [label if row % 10 == 0 else None for row, label in enumerate(truth)]
    >>> selector = StableSelector(2).fit(X, y)
    >>> selector.frequencies_.tolist(), selector.stability_
    ([0.0, 0.0, 1.0, 1.0], 1.0)
    """

    n_features: int | None = None
    _: KW_ONLY
    n_resamples: int = 50
    random_state: Seed = 0
    n_jobs: int | None = None
    verbose: bool = False

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        if self.n_features is not None:
            check_count("n_features", self.n_features)
        check_count("n_resamples", self.n_resamples, least=2)

    def fit(self, X: Any, y: Any) -> Self:
        self._check_parameters()
        encoding, values = Encoding.learn(X, self)
        labels, width = parse_labels(y, len(values)), self.n_features_in_
        self._chosen = self._choose(encoding.filled(values), labels, encoding.sources(width), width)
        return self

    def _select(self, X: Floats, labels: Labels) -> Ints:
        return self._choose(X, labels, np.arange(X.shape[1]), X.shape[1])

    def _choose(self, X: Floats, labels: Labels, sources: Ints, width: int) -> Ints:
        """Choose among ``width`` features, which are the ``sources`` of X's columns."""
        random = check_random_state(self.random_state)
        threads = thread_count(self.n_jobs)
        labelled, blank, _ = draw_sample(X, labels, random, threads)
        sample = X[np.r_[labelled, blank]]
        varies = (sample != sample[0]).any(axis=0)
        if not varies.any():
            raise ValueError(ALL_CONSTANT)
        size = self.n_features or min(30, -(-width // 3))
        trial = Trial(Geometry(sample, threads), labels.candidates[labelled], ignore_names=False)
        resampler = Resampler(trial, labels, varies, sources, size)
        draws = [resampler.draw(random) for _ in range(self.n_resamples)]
        lists = run_tasks(
            Resampler.list_features, resampler, draws, "Choosing features", self.verbose
        )
        places = np.zeros((self.n_resamples, width))  # 1 is first and 0 is absent.
        for place, listed in zip(places, lists, strict=True):
            place[listed] = np.linspace(1, 0, len(listed), endpoint=False)
        self.frequencies_ = (places > 0).mean(axis=0)
        self.stability_ = nogueira_stability(places[:, np.unique(sources[varies])] > 0)
        self.selected_ = np.lexsort((-places.sum(axis=0), -self.frequencies_))[: len(listed)]
        return self.selected_
