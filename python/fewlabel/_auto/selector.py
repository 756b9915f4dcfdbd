"""The default selector."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

import numpy as np
from scipy.special import softmax
from sklearn.utils import Tags, check_random_state

from fewlabel._auto.assessment import assess
from fewlabel._auto.forward import forward_selection
from fewlabel._auto.members.registry import MEMBERS
from fewlabel._auto.representation import scaled
from fewlabel._auto.stacking import fit_stack
from fewlabel._auto.training import TrainingSet, training_set
from fewlabel._base.distances import squared_lengths
from fewlabel._base.estimators import CandidateSelector
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.stability import nogueira_stability
from fewlabel._base.types import Flags, Floats, Ints, Seed
from fewlabel._base.validation import ALL_CONSTANT, check_count
from fewlabel._base.workers import run_tasks
from fewlabel._preprocessing.encoding import Encoding, as_table

_KEPT = 0.8  # Of the rows, in each resample.
_FIRMNESS = 4  # Firm guesses at the blank rows make for steadier lists than calibrated ones.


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
        encoding, values = Encoding.learn(as_table(X, self, reset=True))
        labels, width = parse_labels(y, len(values)), self.n_features_in_
        self._chosen = self._choose(encoding.filled(values), labels, encoding.sources, width)
        return self

    def _select(self, X: Floats, labels: Labels) -> Ints:
        return self._choose(X, labels, np.arange(X.shape[1]), X.shape[1])

    def _choose(self, X: Floats, labels: Labels, sources: Ints, width: int) -> Ints:
        """Choose among ``width`` features, which are the ``sources`` of X's columns."""
        random = check_random_state(self.random_state)
        varies = (X[0] != X).any(axis=0)
        if not varies.any():
            raise ValueError(ALL_CONSTANT)
        data = training_set(X, labels, random, thread_count(self.n_jobs))
        resampler = _Resampler(data, varies, sources, self.n_features or min(30, -(-width // 3)))
        draws = [resampler.draw(random) for _ in range(self.n_resamples)]
        lists = run_tasks(
            _Resampler.list_features, resampler, draws, "Choosing features", self.verbose
        )
        places = np.zeros((self.n_resamples, width))  # 1 is first and 0 is absent.
        for place, listed in zip(places, lists, strict=True):
            place[listed] = np.linspace(1, 0, len(listed), endpoint=False)
        self.frequencies_ = (places > 0).mean(axis=0)
        self.stability_ = nogueira_stability(places[:, np.unique(sources[varies])] > 0)
        self.selected_ = np.lexsort((-places.sum(axis=0), -self.frequencies_))[: len(listed)]
        return self.selected_


class _Resampler:
    """Drops some landmarks, labels the rest anew, and lists features."""

    def __init__(self, data: TrainingSet, varies: Flags, sources: Ints, n_features: int):
        self._data, self._table = data, _tempered(data, varies)
        self._sources, self._n_features = sources[varies], n_features
        self._members = {name: make(data) for name, make in MEMBERS.items()}
        self._fit = fit_stack(data, self._members)
        far = np.zeros(len(self._fit.logits), dtype=bool)
        self._temperature = assess(data, self._fit, self._fit.logits, far)[1] / _FIRMNESS

    def draw(self, random: np.random.RandomState) -> tuple[Ints, Ints]:
        """Return some labelled landmarks, with at least two different labels, and some blank."""
        candidates = self._data.labels.candidates[self._data.tested]
        order = random.permutation(len(candidates))
        other = order[(candidates[order] != candidates[order[0]]).any(axis=1).argmax()]
        known = np.union1d(order[: round(_KEPT * len(order))], other)
        n_blank = len(self._table) - len(candidates)
        return known, len(candidates) + random.permutation(n_blank)[: round(_KEPT * n_blank)]

    def list_features(self, drawn: tuple[Ints, Ints]) -> Ints:
        known, asked = (self._data.landmarks[places] for places in drawn)
        shares = self._fit.shares[drawn[0]]
        if len(asked):
            logits = sum(
                weight * member.training_scores(member.fit(known, shares), asked)
                for name, member in self._members.items()
                if (weight := self._fit.stack.weights[name])
            )
            shares = np.r_[shares, softmax(logits / self._temperature, axis=1)]
        rows = np.concatenate(drawn)
        return forward_selection(self._table, rows, shares, self._sources, self._n_features)


def _tempered(data: TrainingSet, columns: Flags) -> Floats:
    """Return standardised columns halfway to their ranks, so that an outlier cannot pick one."""
    X, table = data.rows.table[data.landmarks], np.zeros((len(data.landmarks), columns.sum()))
    for name in ("ranks", "standard"):
        scaling = data.representation.spaces[name].scaling
        table += scaled(scaling, X, data.threads).compress(columns, axis=1)
        table /= np.sqrt(squared_lengths(table.T) / len(table)) + 1e-300
    return table
