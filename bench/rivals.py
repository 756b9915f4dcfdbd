"""What an analyst would write in place of fewlabel. As a script, it labels a CSV file."""

import sys

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial.distance import pdist, squareform
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import scale

N_VARIABLE, N_COMPONENTS = 2000, 15


def normalised(X: np.ndarray) -> np.ndarray:
    """Take logs of counts at a common depth, or of intensities."""
    if X.min() >= 0 and np.count_nonzero(X) < 0.7 * X.size and (X.round() == X).all():
        totals = np.maximum(X.sum(axis=1), 1)
        return np.log1p(X * (np.median(totals) / totals)[:, None])
    return np.log2(np.maximum(X, 1)) if X.max() > 100 else X


def components(X: np.ndarray) -> np.ndarray:
    """Normalise, standardise the most variable columns, and take principal components."""
    X = normalised(X)
    variable = np.clip(scale(X[:, np.argsort(X.var(axis=0))[-N_VARIABLE:]]), -10, 10)
    return PCA(min(N_COMPONENTS, *X.shape), random_state=0).fit_transform(variable)


def sparse_components(counts: sparse.csr_array) -> np.ndarray:
    totals = np.maximum(counts.sum(axis=1), 1)
    logs = (sparse.diags_array(np.median(totals) / totals) @ counts).log1p()
    variances = logs.power(2).mean(axis=0) - logs.mean(axis=0) ** 2
    kept = np.argsort(variances)[-N_VARIABLE:]
    variable = logs[:, kept] @ sparse.diags_array(variances[kept] ** -0.5)
    return PCA(N_COMPONENTS, svd_solver="arpack", random_state=0).fit_transform(variable)


def logistic_labels(X: np.ndarray, given: np.ndarray) -> np.ndarray:
    """A blank row has the label -1."""
    known = given >= 0
    return LogisticRegression(max_iter=1000).fit(X[known], given[known]).predict(X)


def greedy_reduct(X: np.ndarray, y: np.ndarray, measure: str, radius: float) -> list[int]:
    """Search as ``NeighborhoodReduct`` does, and keep the distances so far in a matrix."""
    alike, spans = np.equal.outer(y, y), np.ptp(X, axis=0)
    waiting = {int(at): (X[:, at] - X[:, at].min()) / spans[at] for at in np.flatnonzero(spans)}

    def squares_of(column: np.ndarray) -> np.ndarray:
        return np.subtract.outer(column, column) ** 2

    def score(squares: np.ndarray) -> tuple[float, int, int]:
        within = squares <= radius**2 * (1 + 1e-9)
        n_all, n_alike = within.sum(axis=1), (within & alike).sum(axis=1)
        match measure:
            case "quality":
                loss = np.mean(n_all > n_alike)
            case "entropy":
                loss = np.mean(n_alike * np.log(n_all / n_alike))
            case _:
                loss = np.log(n_all.sum() / n_alike.sum())
        return loss, n_all.sum() - n_alike.sum(), -n_alike.sum()

    rows = np.transpose(list(waiting.values()))
    goal = score(squareform(pdist(rows, "sqeuclidean")))[0] + 1e-9
    reduct, squares, least = [], np.zeros(alike.shape), np.inf
    while waiting and least > goal:
        scores = [(*score(squares + squares_of(column)), at) for at, column in waiting.items()]
        least = min(scores)[0]
        reduct.append(min(rest for loss, *rest in scores if loss <= least + 1e-9)[-1])
        squares += squares_of(waiting.pop(reduct[-1]))
    return reduct


if __name__ == "__main__":
    source, target, out = sys.argv[1:]
    frame = pd.read_csv(source, index_col=0)
    codes = frame.pop(target).astype("category").cat.codes.to_numpy()
    pd.Series(logistic_labels(components(frame.to_numpy(float)), codes), frame.index).to_csv(out)
