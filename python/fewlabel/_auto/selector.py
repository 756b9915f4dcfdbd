"""The default selector."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.utils import Tags, check_random_state

from fewlabel._auto.batches import coinciding
from fewlabel._auto.class_shares import with_class_shares
from fewlabel._auto.estimate import assess
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.findings.batch_design import ConfoundedBatches
from fewlabel._auto.findings.registry import OF_SCREENING
from fewlabel._auto.forward import class_links, forward_selection
from fewlabel._auto.markers import marked_classes, with_every_class
from fewlabel._auto.members.registry import resolve_members
from fewlabel._auto.representation import scaled, scaling_for
from fewlabel._auto.stacking import fit_stack, with_all_rows
from fewlabel._auto.support import Judgement
from fewlabel._auto.training import TrainingSet, training_set
from fewlabel._base.estimators import CandidateSelector
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count, warn_of_fit
from fewlabel._base.stability import nogueira_stability
from fewlabel._base.types import Floats, Ints, Matrix, Seed
from fewlabel._base.validation import ALL_CONSTANT, check_choice, check_count
from fewlabel._base.workers import run_tasks
from fewlabel._preprocessing.encoding import as_table, with_design
from fewlabel._preprocessing.matrix import Shifted, moments_of
from fewlabel._preprocessing.scaling import Scaling
from fewlabel._preprocessing.stage import PREPROCESSORS, Preprocessing

_KEPT = 0.8  # Of the subjects, in each resample.
_FIRMNESS = 4  # Firm guesses at the blank rows make for steadier lists than calibrated ones.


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
    preprocessor : {"auto", "counts", "compositions", "intensities", "none"}, default="auto"
        As for :class:`AutoClassifier`. It only serves to choose: ``transform`` keeps X's values.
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
        stage, table = Preprocessing.fit(X, self.preprocessor, labels, threads)
        if len(stage.counted) == 0:
            raise ValueError(ALL_CONSTANT)
        self.preprocessing_ = str(stage)
        assert stage.screening is not None
        names = list(
            getattr(self, "feature_names_in_", map(str, range(stage.encoding.sources.max() + 1)))
        )
        for kind in OF_SCREENING:
            if found := kind.of(stage.screening, names):
                warn_of_fit(str(found), FindingWarning, stacklevel=4)
        labels = stage.screening.wild.blanked(labels)
        if sets := coinciding(labels):
            warn_of_fit(str(ConfoundedBatches(sets)), FindingWarning, stacklevel=4)
        data, width = training_set(table, labels, random, threads), X.shape[1]
        size = self.n_features or min(30, -(-width // 3))
        resampler = _Resampler(data, stage.encoding.sources)
        draws = [resampler.draw(random) for _ in range(self.n_resamples)]
        search = partial(
            forward_selection, resampler.table, sources=resampler.sources, n_features=size
        )
        lists = run_tasks(_list_features, search, draws, "Choosing features", self.verbose)
        places = np.zeros((self.n_resamples, width))  # 1 is first and 0 is absent.
        for place, listed in zip(places, lists, strict=True):
            place[listed] = np.linspace(1, 0, len(listed), endpoint=False)
        self.frequencies_, self.assessment_ = (places > 0).mean(axis=0), resampler.assessment
        steadiness = nogueira_stability(places[:, np.unique(resampler.sources)] > 0)
        self.stability_ = steadiness if self.assessment_.beats_guessing else 0.0
        chosen = np.lexsort((-places.sum(axis=0), -self.frequencies_))[: len(listed)]
        return self._keep_markers(chosen, resampler, stage, labels)

    def _keep_markers(
        self, chosen: Ints, resampler: "_Resampler", stage: Preprocessing, labels: Labels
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


class _Resampler:
    """Drops some subjects among the landmarks, and labels the rest anew."""

    def __init__(self, data: TrainingSet, sources: Ints):
        self.columns, self.table = _tempered(data.rows.table[data.landmarks], data.threads)
        self.sources = sources[self.columns]
        self._data = data
        batch = data.labels.batch if data.batches.shifts and not coinciding(data.labels) else None
        names = np.zeros(len(data.landmarks)) if batch is None else batch[data.landmarks]
        self._batches = np.unique(names, return_inverse=True)[1]
        self._members = {name: make(data) for name, make in resolve_members(None, data).items()}
        self._fit = fit = with_class_shares(
            data, with_all_rows(data, fit_stack(data, self._members)), None, data.labels.blank
        )
        self.assessment, temperatures = assess(data, fit, Judgement.of_fair_rows(len(fit.logits)))
        self._temperature = temperatures[0] / _FIRMNESS

    def draw(self, random: np.random.RandomState) -> tuple[Ints, Floats, Ints]:
        """Return some landmarks, with at least two different labels, their shares and batches."""
        data, n_tested = self._data, self._data.n_tested
        candidates, groups = (
            data.labels.candidates[data.tested],
            data.labels.take(data.landmarks).groups,
        )
        subjects = (
            np.arange(len(data.landmarks))
            if data.tested_groups is None or groups is None
            else groups
        )
        order = random.permutation(np.unique(subjects[:n_tested]))
        kept = order[: round(_KEPT * len(order))]
        first = candidates[subjects[:n_tested] == order[0]][0]
        others = subjects[:n_tested][(candidates != first).any(axis=1)]
        blank = random.permutation(np.setdiff1d(subjects, order))
        kept = np.r_[kept, order[np.isin(order, others)][0], blank[: round(_KEPT * len(blank))]]
        places = np.flatnonzero(np.isin(subjects, kept))
        drawn = places[places < n_tested], places[places >= n_tested]
        known, asked = (self._data.landmarks[places] for places in drawn)
        shares, stack, rows = self._fit.shares[drawn[0]], self._fit.stack, np.concatenate(drawn)
        if len(asked):
            logits = stack.offsets + sum(
                weight * member.training_scores(member.fit(known, shares), asked)
                for name, member in self._members.items()
                if (weight := stack.weights[name])
            )
            shares = np.r_[shares, softmax(logits / self._temperature, axis=1)]
        return rows, shares, self._batches[rows]

    def links(self) -> Floats:
        n_tested, landmarks = self._data.n_tested, self._data.landmarks
        shares = softmax(self._fit.logits[landmarks] / self._temperature, axis=1)
        shares[:n_tested] = self._fit.shares[:n_tested]
        return class_links(self.table, np.arange(len(landmarks)), shares, self._batches)


def _tempered(X: Matrix, threads: int) -> tuple[Ints, Shifted]:
    """Return the columns that vary, standardised and moved halfway to their ranks.

    So an outlier cannot pick a column.
    """

    def standardised(values: Matrix) -> Shifted:
        moments = moments_of(values, threads)
        scaling = Scaling(moments.mean, np.where(moments.deviation > 0, moments.deviation, np.inf))
        return scaled(values, np.arange(values.shape[1]), scaling, threads)

    moments = moments_of(X, threads)
    columns = np.flatnonzero(moments.deviation)
    ranks, standard = (
        scaled(X, columns, scaling_for(space, X, columns, moments, threads), threads).values
        for space in ("ranks", "standard")
    )
    return columns, standardised(standardised(ranks).values + standard)
