"""Fits the constants of the default's stacking weights, and prints them.

Keep some tables out of the folder, and judge new constants on those with auto_accuracy.py.
"""

from pathlib import Path

import numpy as np
from common import data_folder, load, table_names
from scipy.optimize import minimize
from scipy.special import softmax

from fewlabel._auto.members.base import centred
from fewlabel._auto.members.logistic import BASELINE
from fewlabel._auto.members.registry import MEMBERS
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.pipeline import Prepared, prepare
from fewlabel._auto.stack import weights
from fewlabel._base.labels import parse_labels

NAMES = list(MEMBERS)
N_ROWS = 200  # Blank rows judged in each run.
PER_CLASS = [3, 10] * 8
SHARPNESS = 5  # Of the smooth stand-in for accuracy.


class Run:
    """Every member's scores on one draw of labels."""

    def __init__(self, whole: Prepared, y: np.ndarray, per_class: int, seed: int):
        data, n_classes = draw(whole, y, per_class, seed), y.max() + 1
        known, asked = data.labelled, np.flatnonzero(data.labels.blank)[:N_ROWS]
        self.y, self.shares = y[asked], np.eye(n_classes)[y[known]]
        self.scores = np.zeros((len(NAMES), len(asked), n_classes))
        self.out_of_fold = np.zeros((len(NAMES), *self.shares.shape))
        for name, learner in whole.members.items():
            member, at = learner.with_labels(data), NAMES.index(name)
            self.out_of_fold[at] = centred(member.out_of_fold(known, self.shares))
            self.scores[at] = centred(member.training_scores(member.fit(known, self.shares), asked))
        self.used, self.is_wide = np.isin(NAMES, list(whole.members)), whole.space.is_wide
        self.worth = data.test_worth(self.shares)
        tests = self.worth > 0
        self.errors = weights.log_errors(self.out_of_fold[:, tests], self.shares[tests])
        self.log_labels = np.log(np.clip(tests.sum(), 1, weights.LABELS_IN_TUNING) / 20)
        self.baseline = np.mean(self.scores[NAMES.index(BASELINE)].argmax(axis=1) == self.y)

    def quality(self, constants: np.ndarray) -> np.ndarray:
        """Return a smooth accuracy and a relative log loss, each followed by its slopes."""
        priors, growth = constants[:-4].reshape(-1, 3), constants[-4:]
        (n_rows, n_classes), truth = self.scores.shape[1:], np.eye(self.scores.shape[2])[self.y]
        traits = np.array([not self.is_wide, self.is_wide, np.log(n_classes / 4)])
        by_error = -np.exp(growth[0] + growth[1] * self.log_labels) * self.errors
        shares = softmax(np.where(self.used, priors @ traits + by_error, -np.inf))
        total = np.exp(growth[2] + growth[3] * traits[2])
        logits = np.tensordot(total * shares, self.scores, 1)
        firm, soft = softmax(SHARPNESS * logits, axis=1), softmax(logits, axis=1)
        hits, losses = (firm * truth).sum(axis=1), -np.log((soft * truth).sum(axis=1) + 1e-30)
        found = []
        for values, slopes in (
            (hits, SHARPNESS * hits[:, None] * (truth - firm)),
            (losses / np.log(n_classes), (soft - truth) / np.log(n_classes)),
        ):
            by_share = total * np.tensordot(self.scores, slopes, 2) / n_rows
            by_total = by_share @ shares
            by_odds = shares * (by_share - by_total)
            by_growth = np.outer([by_odds @ by_error, by_total], [1, 1]) * [
                [1, self.log_labels],
                [1, traits[2]],
            ]
            found.append(np.r_[values.mean(), np.outer(by_odds, traits).ravel(), by_growth.ravel()])
        return np.array(found)


def whole_table(folder: Path, name: str) -> tuple[Prepared, np.ndarray]:
    X, y = load(folder, name)
    rows = np.random.default_rng(1).permutation(len(y))[:800]
    X, y = X[rows], np.unique(y[rows], return_inverse=True)[1]
    return prepare(X, parse_labels(y), "auto", None, np.random.RandomState(0), 1), y


def draw(whole: Prepared, y: np.ndarray, per_class: int, seed: int) -> TrainingSet:
    order = np.random.default_rng([seed, len(y)]).permutation(len(y))
    first = np.unique(y[order], return_index=True)[1]
    order = np.r_[order[first], np.delete(order, first)]
    known = order[: min(per_class * len(first), int(0.4 * len(y)))]
    return TrainingSet(whole.space, parse_labels(y).keeping(known))


def runs_on(whole: Prepared, y: np.ndarray) -> list[Run]:
    return [Run(whole, y, per_class, seed) for seed, per_class in enumerate(PER_CLASS)]


def rule_loss(constants: np.ndarray, tables: list[list[Run]]) -> tuple[float, np.ndarray]:
    """Reward accuracy, punish a table that falls behind the baseline, and keep priors modest."""
    pull = 0.004 * np.array([[2, -1, 0], [-1, 2, 0], [0, 0, 8]])
    priors = constants[:-4].reshape(-1, 3)
    total = np.r_[np.sum(priors @ pull * priors), 2 * (priors @ pull).ravel(), np.zeros(4)]
    for runs in tables:
        accuracy, log_loss = np.mean([run.quality(constants) for run in runs], axis=0)
        shortfall = max(np.mean([run.baseline for run in runs]) - accuracy[0], 0)
        total += 0.3 * log_loss - accuracy
        total += 30 * shortfall * np.r_[shortfall, -2 * accuracy[1:]]
    return total[0], total[1:]


def fit_rule(tables: list[list[Run]]) -> None:
    start = np.r_[np.zeros(3 * len(NAMES)), weights.GROWTH]
    best = minimize(rule_loss, start, (tables,), "L-BFGS-B", True, options={"maxiter": 50}).x.round(
        2
    )
    weights.PRIORS = dict(zip(NAMES, map(tuple, best[:-4].reshape(-1, 3).tolist()), strict=True))
    weights.GROWTH = tuple(best[-4:].tolist())
    print("PRIORS =", weights.PRIORS, "\nGROWTH =", weights.GROWTH, flush=True)


if __name__ == "__main__":
    folder = data_folder(__doc__)
    tables = [whole_table(folder, name) for name in table_names(folder)]
    fit_rule([runs_on(*table) for table in tables])
