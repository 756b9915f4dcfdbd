"""Fits the constants of the default classifier's blend and of its assessment, and prints them.

Keep some tables out of the folder, and judge new constants on those with auto_accuracy.py.
"""

from collections.abc import Callable

import numpy as np
from common import data_folder, few_label_draws, table_names
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import betabinom

from fewlabel._auto import blend, evidence
from fewlabel._auto.spaces import Geometry
from fewlabel._auto.trial import Trial

N_ROWS = 300  # Blank rows judged in each run.


class Run:
    def __init__(self, X: np.ndarray, y: np.ndarray, given: np.ndarray):
        candidates = np.eye(y.max() + 1, dtype=bool)[given[given >= 0]]
        trial = Trial(Geometry(X, 1), candidates)
        outcome, rows = trial.outcome, np.flatnonzero(given < 0)[:N_ROWS]
        self.shape = candidates.shape
        self.errors, self.scores, self.y = outcome.errors, outcome.scores[:, rows], y[rows]
        logits = outcome.logits()[rows]
        self.evidence = evidence.gather_evidence(logits, trial.tested, candidates, outcome.targets)
        self.n_right = np.sum(logits.argmax(axis=1) == self.y)
        self.baseline = np.mean(self.scores[-1].argmax(axis=1) == self.y)

    def blend_quality(self, constants: dict[str, float]) -> tuple[float, float]:
        """Return a smooth accuracy, and the log loss as a share of that of guessing."""
        weights = blend.weights_by_rule(self.errors, self.shape, constants)
        logits = np.tensordot(weights, self.scores, 1)
        truth = np.arange(len(self.y)), self.y
        log_loss = -np.log(softmax(logits, axis=1)[truth] + 1e-30).mean() / np.log(logits.shape[1])
        return softmax(5 * logits, axis=1)[truth].mean(), log_loss

    def surprise(self, constants: dict[str, float]) -> float:
        shares, right, wrong = self.evidence.belief(constants)
        return -np.log(shares @ betabinom.pmf(self.n_right, len(self.y), right, wrong) + 1e-9)


def blend_loss(tables: list[list[Run]], constants: dict[str, float]) -> float:
    """Reward accuracy, and punish hard any table that does not stay ahead of the baseline."""
    total = 0.01 * sum(constants[name] ** 2 for name in tables[0][0].errors)
    for runs in tables:
        accuracy, log_loss = np.mean([run.blend_quality(constants) for run in runs], axis=0)
        shortfall = max(np.mean([run.baseline for run in runs]) + 0.003 - accuracy, 0)
        total += 0.3 * log_loss - accuracy + 1600 * shortfall**2
    return total


def fit(loss: Callable[[dict[str, float]], float], start: dict[str, float]) -> None:
    def named(values: np.ndarray) -> dict[str, float]:
        return dict(zip(start, values.tolist(), strict=True))

    best = minimize(
        lambda values: loss(named(values)), list(start.values()), options={"maxiter": 25}
    )
    print(f"loss {loss(start):.3f} with the present constants, {best.fun:.3f} with")
    print(named(best.x.round(2)), flush=True)


if __name__ == "__main__":
    folder = data_folder(__doc__)
    names = table_names(folder)
    tables = [[Run(*draw) for draw in few_label_draws(folder, name, [3, 10] * 5)] for name in names]
    fit(lambda constants: blend_loss(tables, constants), blend.CONSTANTS)
    # The assessment must also know labels that say nothing about the rows.
    shuffle = np.random.default_rng(0).permutation
    runs = [run for table in tables for run in table]
    for name in names:
        X, y, given = next(few_label_draws(folder, name, [3]))
        runs.append(Run(shuffle(X), y, given))
    fit(lambda constants: np.mean([run.surprise(constants) for run in runs]), evidence.CONSTANTS)
