"""A linear machine with a margin between candidates and non-candidates (PL-SVM)."""

from dataclasses import KW_ONLY, dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, softmax

from fewlabel._base.labels import Labels
from fewlabel._base.runtime import progress_bar
from fewlabel._base.types import Flags, Floats
from fewlabel._base.validation import check_number
from fewlabel._preprocessing.guarded import GuardedClassifier
from fewlabel._preprocessing.scaling import unit_mean_length

_TEMPERATURES = (1.0, 0.3, 0.1, 0.03, 0.01)
_STEPS = 100


@dataclass(eq=False, repr=False)
class PartialLabelSVM(GuardedClassifier):
    """Linear support vector machine for ambiguous labels (PL-SVM).

    After Nguyen and Caruana, "Classification with partial labels". It minimises
    ``|W|**2 / 2 + C * sum(max(0, 1 - m))``, where a row's margin m is the score of its best
    candidate less that of its best non-candidate. The solver is our own: the loss is not convex,
    so every maximum is softened and then hardened in stages, with L-BFGS at each. That finds a
    local minimum, approximately, and the same one on every run. Columns are standardised; blank
    rows only help to set the scale.

    Parameters
    ----------
    C : float, default=3.0
        The cost of slack. Rows are scaled to a mean squared length of 1, so one value suits narrow
        and wide tables.
    verbose : bool, default=False
        Show a progress bar on stderr.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    transduction_ : ndarray of shape (n_rows,)
        A class for each training row, among its candidates.
    label_distributions_ : ndarray of shape (n_rows, n_classes)
        The softmax of the candidates' scores. They are not calibrated probabilities.

    Examples
    --------
    >>> from fewlabel.baselines import PartialLabelSVM
    >>> X = [[0, 0], [0, 1], [9, 0], [9, 1], [5, 9], [4, 9]]
    >>> model = PartialLabelSVM().fit(X, ["a|b", "a|c", "a|b", "b|c", "a|c", "b|c"])
    >>> model.transduction_.tolist()
    ['a', 'a', 'b', 'b', 'c', 'c']
    """

    C: float = 3.0
    _: KW_ONLY
    verbose: bool = False

    def _check_parameters(self) -> None:
        check_number("C", self.C, above=0)

    def _fit(self, X: Floats, labels: Labels) -> Floats:
        self._scaling = unit_mean_length(X)
        rows, candidates = self._design(X[~labels.blank]), labels.candidates[~labels.blank]
        if rows.shape[1] > len(rows):
            # The weights lie in the span of the rows, so the search can stay there.
            basis, coordinates = np.linalg.qr(rows.T)
            self._weights = basis @ self._solve(coordinates.T, candidates)
        else:
            self._weights = self._solve(rows, candidates)
        return soft_maximum(self._design(X) @ self._weights, labels.candidates, 1.0)[1]

    def _design(self, X: Floats) -> Floats:
        return np.c_[self._scaling(X), np.ones(len(X))]

    def _solve(self, rows: Floats, candidates: Flags) -> Floats:
        weights = np.zeros(rows.shape[1] * candidates.shape[1])
        with progress_bar(self.verbose, "Widening the margin", len(_TEMPERATURES)) as bar:
            for temperature in _TEMPERATURES:
                weights = minimize(
                    soft_objective,
                    weights,
                    args=(rows, candidates, self.C, temperature),
                    method="L-BFGS-B",
                    jac=True,
                    options={"maxiter": _STEPS},
                ).x
                bar.update()
        return weights.reshape(rows.shape[1], -1)

    def _score_rows(self, X: Floats) -> Floats:
        return softmax(self._design(X) @ self._weights, axis=1)


def soft_maximum(scores: Floats, allowed: Flags, temperature: float) -> tuple[Floats, Floats]:
    """Return a smooth maximum of each row's allowed scores, and its gradient: their softmax."""
    masked = np.where(allowed, scores, -np.inf)
    best = masked.max(axis=1)
    shares = np.exp((masked - best[:, None]) / temperature)
    total = shares.sum(axis=1)
    return best + temperature * np.log(total), shares / total[:, None]


def soft_objective(
    weights: Floats, rows: Floats, candidates: Flags, cost: float, temperature: float
) -> tuple[float, Floats]:
    """Return the softened objective and its gradient. At temperature 0 it would be the true one."""
    scores = rows @ weights.reshape(rows.shape[1], -1)
    inside, inside_shares = soft_maximum(scores, candidates, temperature)
    outside, outside_shares = soft_maximum(scores, ~candidates, temperature)
    shortfall = (1 - inside + outside) / temperature
    loss = temperature * np.logaddexp(0, shortfall).sum()
    slopes = expit(shortfall)[:, None] * (outside_shares - inside_shares)
    return float(weights @ weights / 2 + cost * loss), weights + cost * (rows.T @ slopes).ravel()
