"""The default selector."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.utils import Tags, check_random_state

from fewlabel._auto.batches import coinciding
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.findings.batch_design import ConfoundedBatches
from fewlabel._auto.findings.registry import OF_SCREENING
from fewlabel._auto.forward import forward_selection
from fewlabel._auto.learning import Learned, learning
from fewlabel._auto.markers import marked_classes, with_every_class
from fewlabel._auto.resampling import Resampler
from fewlabel._base.estimators import CandidateSelector
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count, warn_of_fit
from fewlabel._base.stability import nogueira_stability
from fewlabel._base.threads import on_threads
from fewlabel._base.types import Floats, Ints, Seed
from fewlabel._base.validation import check_choice, check_count
from fewlabel._base.workers import run_tasks
from fewlabel._preprocessing.encoding import as_table, with_design
from fewlabel._preprocessing.stage import PREPROCESSORS, Preprocessing

_VALUES_FOR_THREADS = 100_000


@dataclass(eq=False, repr=False)
class StableSelector(CandidateSelector):
    """The default selector: a short list of features, and how steady it is.

    Each resample drops a fifth of the subjects, labels the rest as :class:`AutoClassifier` does,
    and lists the features that together explain those labels best. Those listed most often are
    chosen. X may be sparse, and may have missing cells and categorical columns.

    Parameters
    ----------
    n_features : int, optional
        How many to choose; all columns that are not constant, if there are fewer. The default is
        30, or a third of the columns if that is less.
    n_resamples : int, default=50
        How many times the list is made.
    preprocessor : {"auto", "counts", "compositions", "intensities", "none"}, default="auto"
        As for :class:`AutoClassifier`. It only serves to choose: ``transform`` keeps X's values.
    random_state : int, RandomState or None, default=0
        Seeds the resamples.
    n_jobs : int, optional
        The most threads for the core. The default is all that are allowed.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    selected_ : ndarray of int
        The chosen columns, best first.
    frequencies_ : ndarray of shape (n_columns,)
        The share of the resamples that listed each column.
    markers_ : DataFrame
        A row for each chosen ``feature``, best first: its ``frequency``, the ``class`` that it
        marks best, and its ``direction`` there, ``"high"`` or ``"low"``. For a categorical
        feature the direction names the category, as in ``"high: north"``.
    stability_ : float
        Nogueira's index of those lists: 1 if all are equal, about 0 if they are random. It is 0
        where the labels that the lists explain may be no better than guessing.
    preprocessing_ : str
        A sentence that says how the table was treated.
    assessment_ : object
        How good those labels are, as for :class:`AutoClassifier`.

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
    preprocessor: str = "auto"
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
        check_choice("preprocessor", self.preprocessor, PREPROCESSORS)

    def fit(self, X: Any, y: Any, *, groups: Any = None, batch: Any = None) -> Self:
        """Choose features. The arguments are those of :meth:`AutoClassifier.fit`."""
        self._check_parameters()
        table = as_table(X, self, reset=True)
        labels = with_design(parse_labels(y, table.shape[0]), X, y, groups, batch)
        return self._fit_checked(table, labels)

    def _select(self, X: Any, labels: Labels) -> Ints:
        random, threads = check_random_state(self.random_state), thread_count(self.n_jobs)
        with learning(X, labels, self.preprocessor, None, random, threads, self.verbose) as learned:
            return self._choose(learned, random)

    def _fit_beside(self, classifier: Any, learned: Learned, random: np.random.RandomState) -> None:
        """Fit to the table that a classifier has checked and learned from."""
        for name in vars(classifier).keys() & {"n_features_in_", "feature_names_in_"}:
            setattr(self, name, getattr(classifier, name))
        self._chosen = self._choose(learned, random)

    def _choose(self, learned: Learned, random: np.random.RandomState) -> Ints:
        stage, labels, threads = learned.stage, learned.data.labels, learned.data.threads
        self.preprocessing_, names = str(stage), stage.feature_names(self)
        assert stage.screening is not None
        for kind in OF_SCREENING:
            if found := kind.of(stage.screening, names):
                warn_of_fit(str(found), FindingWarning, stacklevel=5)
        if sets := coinciding(labels):
            warn_of_fit(str(ConfoundedBatches(sets)), FindingWarning, stacklevel=5)
        resampler, width = Resampler(learned), len(names)
        size = self.n_features or min(30, -(-width // 3))
        # In a small table the threads would only wait for each other.
        threads = threads if resampler.table.values.size > _VALUES_FOR_THREADS else 1
        drawn = [resampler.draw(random) for _ in range(self.n_resamples)]
        draws = list(on_threads(resampler.labelled, drawn, threads))
        search = partial(
            forward_selection, resampler.table, sources=resampler.sources, n_features=size
        )
        lists = run_tasks(
            _list_features, search, draws, "Choosing features", self.verbose, threads=threads
        )
        places = np.zeros((self.n_resamples, width))  # 1 is first and 0 is absent.
        for place, listed in zip(places, lists, strict=True):
            place[listed] = np.linspace(1, 0, len(listed), endpoint=False)
        self.frequencies_, self.assessment_ = (places > 0).mean(axis=0), resampler.assessment
        steadiness = nogueira_stability(places[:, np.unique(resampler.sources)] > 0)
        self.stability_ = steadiness if self.assessment_.beats_guessing else 0.0
        chosen = np.lexsort((-places.sum(axis=0), -self.frequencies_))[: len(listed)]
        return self._keep_markers(chosen, resampler, stage, labels)

    def _keep_markers(
        self, chosen: Ints, resampler: Resampler, stage: Preprocessing, labels: Labels
    ) -> Ints:
        links, width = resampler.links(), len(self.frequencies_)
        # A categorical feature is represented by its clearest category.
        clearest_last = np.argsort(links.max(axis=0), kind="stable")
        column_of = np.zeros(width, dtype=int)
        column_of[resampler.sources[clearest_last]] = clearest_last
        links = links[:, column_of] * np.isin(np.arange(width), resampler.sources)
        self.selected_ = chosen = with_every_class(chosen, links)
        marked = marked_classes(links[:, chosen])
        directions = np.where(links[marked, chosen] > 0, "high", "low").astype(object)
        suffixes = np.array(stage.encoding.suffixes, dtype=object)
        directions += suffixes[resampler.columns[column_of[chosen]]]
        names = getattr(self, "feature_names_in_", np.array([f"x{at}" for at in range(width)]))
        markers = names[chosen], self.frequencies_[chosen], labels.classes[marked], directions
        self.markers_ = pd.DataFrame(
            dict(zip(["feature", "frequency", "class", "direction"], markers, strict=True))
        )
        return chosen


def _list_features(search: Callable[..., Ints], resample: tuple[Ints, Floats, Ints]) -> Ints:
    return search(*resample)
