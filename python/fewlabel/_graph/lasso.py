"""The lasso with non-negative weights, by Lawson and Hanson's method of active sets.

scikit-learn's LARS warns of tied rows, and threads cannot silence a warning safely. SciPy's nnls
gives wrong weights in version 1.15.0.
"""

import numpy as np

from fewlabel._base.types import Floats, Ints

_RIDGE = 1e-11  # Keeps a system of dependent rows solvable.
_LEAST_SLOPE = 1e-9  # Well above the ridge's pull, so that a copy of a used row stays out.


def positive_lasso(products: Floats, gains: Floats) -> Floats:
    """Minimise w'Pw / 2 - g'w over w >= 0, for the products P of rows of at most unit length."""
    used, weights = np.empty(0, dtype=np.int64), np.empty(0)
    tried = set()
    # Each step lowers the loss, so only rounding can bring a set back.
    while (key := frozenset(used.tolist())) not in tried:
        tried.add(key)
        slopes = gains - weights @ products[used]
        slopes[used] = 0
        if slopes[best := slopes.argmax()] > _LEAST_SLOPE:
            used, weights = _descend(products, gains, np.append(used, best), np.append(weights, 0))
    solution = np.zeros(len(gains))
    solution[used] = weights
    return solution


def _descend(products: Floats, gains: Floats, used: Ints, weights: Floats) -> tuple[Ints, Floats]:
    """Move to the best weights of the used rows, dropping each row whose weight reaches 0."""
    while True:
        system = products[used[:, None], used] + _RIDGE * np.eye(len(used))
        goal = np.linalg.solve(system, gains[used]).astype(float, copy=False)
        falling = np.flatnonzero(goal < 0)
        if len(falling) == 0:
            return used, goal
        steps = weights[falling] / (weights[falling] - goal[falling])
        kept = np.arange(len(used)) != falling[steps.argmin()]
        used, weights = used[kept], np.maximum(weights + steps.min() * (goal - weights), 0)[kept]
