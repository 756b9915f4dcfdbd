"""Generated tables for the tests."""

import numpy as np
from hypothesis import strategies as st

KINDS = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "grid": lambda rng, shape: rng.integers(0, 5, shape).astype(float),
    "binary": lambda rng, shape: rng.integers(0, 2, shape).astype(float),
    "sparse": lambda rng, shape: rng.exponential(size=shape) * (rng.random(shape) < 0.15),
    "skewed": lambda rng, shape: np.exp(4 * rng.normal(size=shape)),
    "far": lambda rng, shape: 1e6 + rng.normal(size=shape),
    "repeated": lambda rng, shape: rng.normal(size=(4, shape[1]))[rng.integers(0, 4, shape[0])],
    "near_ties": lambda rng, shape: rng.integers(0, 3, shape) + 1e-9 * rng.normal(size=shape),
}


@st.composite
def awkward_tables(draw, max_rows=90, max_columns=70):
    """Tables full of ties and boundaries, with classes from 0 of which the first two occur."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32 - 1)))
    shape = rng.integers(3, max_rows + 1), rng.integers(1, max_columns + 1)
    if draw(st.booleans()):
        shape = shape[0], 1 + shape[1] % 5
    X = KINDS[draw(st.sampled_from(sorted(KINDS)))](rng, shape)
    X[0, 0] += 1
    y = rng.integers(0, draw(st.integers(2, 4)), len(X))
    y[:2] = 0, 1
    return X, y


def clusters(n_rows=90, n_columns=6, n_classes=3, seed=0):
    """Classes that lie well apart in every column, in turn: 0, 1, 2, 0, 1, 2, ..."""
    rng = np.random.default_rng(seed)
    y = np.arange(n_rows) % n_classes
    centers = rng.permuted(np.tile(np.arange(n_classes), (n_columns, 1)), axis=1).T
    return 8 * centers[y] + rng.normal(size=(n_rows, n_columns)), y


def weak_names(y):
    """Name the classes a, b, c. The first 15 rows stay exact and the next 15 become ambiguous."""
    truth = np.array(list("abc"))[y]
    wrong = np.array(list("bca"))[y]
    given = [*truth[:15], *map("|".join, zip(truth[15:30], wrong[15:30], strict=True))]
    return truth, given + [None] * (len(y) - 30)


def cell_counts(n_cells=240, shares=(0.25,) * 4, n_genes=300, seed=0):
    """Counts at very different depths. Type k has genes 10k to 10k + 9 six times as high."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(len(shares), n_cells, p=shares)
    is_marker = np.arange(n_genes) // 10 == np.arange(len(shares))[:, None]
    levels = np.exp(rng.normal(-1, 1.3, n_genes))
    levels[is_marker.any(axis=0)] = 0.7
    depths = np.exp(rng.normal(0, 0.7, (n_cells, 1)))
    return rng.poisson(depths * levels * (1 + 5 * is_marker)[kinds]), kinds


def few_of_each(y, count):
    """Keep the first labels of each class."""
    return np.where(
        (y[:, None] == np.unique(y)).cumsum(0)[np.arange(len(y)), np.searchsorted(np.unique(y), y)]
        <= count,
        y,
        -1,
    )
