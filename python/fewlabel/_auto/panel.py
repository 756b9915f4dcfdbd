"""The marker panel."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_is_fitted

from fewlabel._auto.hints.supervision import Supervision
from fewlabel._auto.panels.fitting import fit_panel
from fewlabel._auto.panels.search import SEARCHES
from fewlabel._auto.pipeline import analysis_of
from fewlabel._auto.select.findings import warn_of_table
from fewlabel._base.estimators import CandidatePredictor
from fewlabel._base.labels import parse_labels
from fewlabel._base.runtime import thread_count, warn_of_fit
from fewlabel._base.types import Floats, Seed
from fewlabel._base.validation import check_choice, check_count
from fewlabel._base.wording import counted, listed
from fewlabel._preprocessing.covariates import covariate_positions
from fewlabel._preprocessing.encoding import as_table, with_design
from fewlabel._preprocessing.stage import PREPROCESSORS


@dataclass(eq=False, repr=False)
class Panel(CandidatePredictor):
    """A few markers and a formula, which diagnose a new subject from those columns alone.

    It learns from blank and ambiguous rows too. Its verdict covers the choice of the markers. A
    row gets the same answer alone as in any company, and a saved panel holds no row of X.

    Parameters
    ----------
    size : int or "auto", default=10
        How many features to measure; all that vary, if there are fewer. For counts, a fifth of
        them are references, so that a row's depth does not matter. "auto" takes the least size up
        to 30 that is not clearly worse than the best.
    search : {"ridge", "pearson", "reduct"}, default="ridge"
        Forward selection in a ridge regression, the score of :class:`PearsonSelector`, or that of
        :class:`NeighborhoodReduct`.
    preprocessor : {"auto", "counts", "compositions", "intensities", "spectra", "none"}
        As for :class:`AutoClassifier`.
    random_state : int, RandomState or None, default=0
    n_jobs : int, optional
        The most threads for the core. The default is all that are allowed.
    verbose : bool, default=False
        Show a progress bar.

    Attributes
    ----------
    markers_ : DataFrame
        A row for each ``feature``, with the columns of :attr:`StableSelector.markers_`. Its
        ``frequency`` is the share of the folds that chose it too, and its ``role`` is "marker" or
        "reference".
    selected_ : ndarray of int
        Their positions in X, in the same order.
    assessment_ : object
        The verdict. Print it, or read its ``accuracy``, ``general_interval``, ``classes``,
        ``sizes``, ``sites`` and ``covariates``.
    points_ : DataFrame
        The formula, as a table of points.
    formula_ : str
        That table, with the steps for using it by hand.
    methods_ : str
        A paragraph that states what this fit did.
    preprocessing_ : str
        A sentence that says how the table was treated in the search.
    classes_ : ndarray

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from fewlabel import Panel
    >>> X, truth = load_wine(return_X_y=True, as_frame=True)
    >>> panel = Panel(3).fit(X, truth.where(X.index % 5 == 0))
    >>> measured = X[panel.markers_["feature"]]
    >>> measured.shape, panel.score(measured, truth) > 0.85
    ((178, 3), True)
    """

    size: int | Literal["auto"] = 10
    _: KW_ONLY
    search: str = "ridge"
    preprocessor: str = "auto"
    random_state: Seed = 0
    n_jobs: int | None = None
    verbose: bool = False

    def fit(
        self,
        X: Any,
        y: Any,
        groups: Any = None,
        batch: Any = None,
        covariates: Any = None,
        *,
        targeted: Any = None,
    ) -> Self:
        """Choose the markers, fit their formula, and test the whole procedure.

        The arguments are those of :meth:`AutoClassifier.fit`. A covariate is never a marker: the
        markers' effects allow for it, and the verdict says what they add to it.
        """
        self._check_parameters()
        table = as_table(X, self, reset=True)
        labels = with_design(parse_labels(y, table.shape[0]), X, y, groups, batch, targeted)
        random, threads = check_random_state(self.random_state), thread_count(self.n_jobs)
        options = self.preprocessor, None, random, threads, self.verbose
        positions = covariate_positions(covariates, self)
        with analysis_of(table, Supervision(labels), None, positions, *options) as analysis:
            warn_of_table(analysis, self)
            stage = analysis.prepared.preprocessing
            names = getattr(self, "feature_names_in_", [f"x{at}" for at in range(table.shape[1])])
            size = None if self.size == "auto" else self.size
            found = fit_panel(analysis, table, list(names), size, self.search, self.verbose)
        self._formula, self._columns = found.formula, found.columns
        self.markers_, self.selected_ = found.markers, found.columns.positions
        self.assessment_, self.methods_ = found.assessment, found.methods
        self.preprocessing_, self.classes_ = stage.describe(self), labels.classes
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Return each row's chance of each class, in the order of ``classes_``.

        A DataFrame, or one row as a Series or dict, needs only the panel's columns, in any order.
        An array must have all columns of the fit, or else the panel's in the order of ``markers_``.
        """
        values = self._values(X)
        if n_strange := int(self._formula.are_strange(values).sum()):
            far = list(self.markers_["feature"][self._formula.are_far(values).any(axis=0)])
            cause = f"are far from all that the fit saw in {listed(far)}"
            warn_of_fit(
                f"The answers for {counted(n_strange, 'row')} are guesses, and count as "
                f"unsupported. The values {cause if far else 'are mostly missing, or no counts'}. "
                "Check their units and logs.",
                stacklevel=2,
            )
        return self._formula.probabilities(values)

    def is_unsupported(self, X: Any) -> NDArray[np.bool_]:
        """Mark the rows in which a marker is far from all that the fit saw, or most are missing."""
        values = self._values(X)
        return self._formula.are_strange(values)

    def levels(self, X: Any) -> Floats:
        """Return the levels that the formula takes, with a column for each row of ``markers_``."""
        values = self._values(X)
        return self._formula.levels(values)

    @property
    def points_(self) -> pd.DataFrame:
        check_is_fitted(self)
        names = self._columns.titles(list(self.markers_["feature"]))
        return self._formula.table(names, list(map(str, self.classes_.tolist())))

    @property
    def formula_(self) -> str:
        table = self.points_.to_string(float_format="{:.6g}".format, na_rep="")
        steps = [*self._columns.steps(), *self._formula.steps()]
        return "\n".join([*(f"{at}. {step}" for at, step in enumerate(steps, 1)), "", table])

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "classes_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags

    def _check_parameters(self) -> None:
        if self.size != "auto":
            check_count("size", self.size)
        check_choice("search", self.search, list(SEARCHES))
        check_choice("preprocessor", self.preprocessor, PREPROCESSORS)

    def _values(self, X: Any) -> Floats:
        check_is_fitted(self)
        return self._columns.read(X, self)
