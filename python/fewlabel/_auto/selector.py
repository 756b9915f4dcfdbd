"""The default selector."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Self

from sklearn.utils import Tags, check_random_state

from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.pipeline import analysis_of
from fewlabel._auto.select.findings import warn_of_table
from fewlabel._auto.select.selection import N_RESAMPLES, select_features
from fewlabel._base.labels import Labels, parse_labels
from fewlabel._base.runtime import thread_count
from fewlabel._base.selectors import CandidateSelector
from fewlabel._base.types import Ints, Seed
from fewlabel._base.validation import check_choice, check_count
from fewlabel._preprocessing.covariates import covariate_positions
from fewlabel._preprocessing.encoding import as_table, with_design
from fewlabel._preprocessing.stage import PREPROCESSORS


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
    preprocessor : {"auto", "counts", "compositions", "intensities", "spectra", "none"}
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
        feature the direction names the category, as in ``"high: north"``. From the exact
        labels alone come its ``effect`` in standard deviations, with the 90% interval from
        ``effect_low`` to ``effect_high``, and its ``q_value``. ``stand_ins`` names up to three
        other features that say nearly the same.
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
    n_resamples: int = N_RESAMPLES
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

    def fit(
        self, X: Any, y: Any, *, groups: Any = None, batch: Any = None, covariates: Any = None
    ) -> Self:
        """Choose features. The arguments are those of :meth:`AutoClassifier.fit`."""
        self._check_parameters()
        table = as_table(X, self, reset=True)
        labels = with_design(parse_labels(y, table.shape[0]), X, y, groups, batch)
        self._chosen = self._select(table, labels, covariate_positions(covariates, self))
        return self

    def _select(self, X: Any, labels: Labels, covariates: Ints | None = None) -> Ints:
        random, threads = check_random_state(self.random_state), thread_count(self.n_jobs)
        options = self.preprocessor, None, random, threads, self.verbose
        with analysis_of(X, Supervision(labels), None, covariates, *options) as analysis:
            warn_of_table(analysis, self, stacklevel=4)
            names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(X.shape[1])])
            found = select_features(
                analysis, names, self.n_features, self.n_resamples, self.verbose
            )
        self.selected_, self.frequencies_ = found.columns, found.frequencies
        self.markers_, self.stability_ = found.markers, found.stability
        self.preprocessing_ = analysis.prepared.preprocessing.describe(self)
        self.assessment_ = analysis.verdict.assessment
        return found.columns
