"""A support vector machine that also keeps blank rows out of its margin."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn import config_context
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC

from fewlabel._base.labels import Labels
from fewlabel._base.learners import exact_codes
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Flags, Floats, Ints
from fewlabel._base.validation import check_choice, check_number
from fewlabel._preprocessing.guarded import GuardedClassifier
from fewlabel._preprocessing.scaling import unit_mean_length

_DOUBLINGS = 12
_MOST_REFITS = 50  # Swaps lower the objective, but the solver's rounding could make them cycle.
_SOLVER_TOLERANCE = 1e-3


@dataclass(eq=False, repr=False)
class S3VM(GuardedClassifier):
    """Semi-supervised support vector machine, trained by swapping labels.

    After Joachims, "Transductive inference for text classification using support vector
    machines". Blank rows start with the supervised machine's labels, which also fixes how many
    each class gets. Opposite labels whose slacks sum to more than 2 are swapped, many pairs to a
    refit, while the cost of blank rows doubles up to its target. More than two classes go one
    against the rest. Columns are standardised. Ambiguous labels are treated as blank in training;
    such a row then gets the best of its candidates. Time grows at least with the square of the
    number of rows.

    Parameters
    ----------
    C : float, default=10.0
        The cost of a labelled row's slack.
    unlabeled_weight : float, default=0.1
        The final cost of a blank row's slack, as a multiple of ``C``.
    kernel : {"linear", "rbf"}, default="linear"
        With d columns that vary, ``x @ z / d`` or ``exp(-|x - z|**2 / d)``.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    n_swaps_ : int
        How many pairs of labels were swapped.
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The softmax of the margins. They are not calibrated probabilities.

    Examples
    --------
    >>> from fewlabel.baselines import S3VM
    >>> X = [[0.0], [0.2], [0.4], [2.0], [2.2], [2.4]]
    >>> S3VM().fit(X, ["a", None, None, None, None, "b"]).transduction_.tolist()
    ['a', 'a', 'a', 'b', 'b', 'b']
    """

    C: float = 10.0
    _: KW_ONLY
    unlabeled_weight: float = 0.1
    kernel: str = "linear"
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_number("C", self.C, above=0)
        check_number("unlabeled_weight", self.unlabeled_weight, above=0)
        check_choice("kernel", self.kernel, ("linear", "rbf"))

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        codes = exact_codes(labels, type(self).__name__)
        known = codes >= 0
        self._n_classes = len(labels.classes)
        self._seen = np.unique(codes[known])
        self._scaling = unit_mean_length(X)
        # On a wide table the kernel matrix is smaller than X, and every refit can share it.
        self._points = self._scaling(X) if X.shape[1] > len(X) else None
        inputs = self._inputs(X)
        supervised = inputs if self._points is None else inputs[:, known]
        positives = self._seen[1:] if len(self._seen) == 2 else self._seen

        self._machines = [self._learn(supervised[known], codes[known] == k) for k in positives]
        self.n_swaps_ = 0
        with progress_bar(self.verbose, "Swapping labels", len(positives)) as bar:
            if not known.all():
                start = np.where(known, codes, self._margins(supervised).argmax(axis=1))
                for position, code in enumerate(positives):
                    self._machines[position] = self._transduce(inputs, start == code, known)
                    bar.update()
        return softmax(self._margins(inputs), axis=1)

    def _inputs(self, X: Floats) -> Floats:
        scaled = self._scaling(X)
        if self._points is None:
            return scaled
        # More jobs, as from joblib.parallel_config, would empty the warning filters.
        return pairwise_kernels(
            scaled, self._points, self.kernel, filter_params=True, n_jobs=1, gamma=1.0
        )

    def _learn(self, inputs: Floats, positive: Flags, weights: Floats | None = None) -> Any:
        kernel = self.kernel if self._points is None else "precomputed"
        machine = SVC(C=self.C, kernel=kernel, gamma=1.0, tol=_SOLVER_TOLERANCE, random_state=0)
        # On a few rows, scikit-learn's checks take longer than the solver.
        with config_context(skip_parameter_validation=True):
            return machine.fit(inputs, positive, sample_weight=weights)

    def _transduce(self, inputs: Floats, positive: Flags, known: Flags) -> Any:
        blank = np.flatnonzero(~known)
        for weight in self.unlabeled_weight * 2.0 ** np.arange(-_DOUBLINGS, 1):
            for _ in range(_MOST_REFITS):
                machine = self._learn(inputs, positive, np.where(known, 1.0, weight))
                margins = machine.decision_function(inputs[blank])
                swapped = blank[rows_to_swap(margins, positive[blank])]
                if len(swapped) == 0:
                    break
                positive[swapped] = ~positive[swapped]
                self.n_swaps_ += len(swapped) // 2
        return machine

    def _margins(self, inputs: Floats) -> Floats:
        found = [machine.decision_function(inputs) for machine in self._machines]
        margins = np.full((len(inputs), self._n_classes), -np.inf)
        margins[:, self._seen] = np.transpose([-found[0], found[0]] if len(found) == 1 else found)
        return margins

    def _score_rows(self, X: Floats) -> Floats:
        return softmax(self._margins(self._inputs(X)), axis=1)


def rows_to_swap(margins: Floats, positive: Flags) -> Ints:
    """Pair opposite labels, worst first, while both have slack and it sums to more than 2."""
    slack = 1 - np.where(positive, margins, -margins)
    order = np.argsort(-slack, kind="stable")
    order = order[slack[order] > 0]
    sides = order[positive[order]], order[~positive[order]]
    pairs = np.array([side[: min(map(len, sides))] for side in sides])
    return pairs[:, slack[pairs].sum(axis=0) > 2 + _SOLVER_TOLERANCE].ravel()
