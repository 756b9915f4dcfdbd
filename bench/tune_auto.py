"""Fits the constants of the default's stacking weights, and prints them.

It also prints the accuracy on each table when the constants are fitted without it.
"""

from pathlib import Path

import numpy as np
from common import data_folder, table_names
from error_cases import Table
from scipy.optimize import minimize
from scipy.special import softmax

from fewlabel._auto.members.base import centred
from fewlabel._auto.members.logistic import BASELINE
from fewlabel._auto.members.registry import MEMBERS
from fewlabel._auto.members.training import TrainingSet
from fewlabel._auto.pipeline import Prepared
from fewlabel._auto.stack import weights

NAMES = list(MEMBERS)
N_ROWS = 200  # Blank rows judged in each run.
PER_CLASS = [3, 10] * 8
FOLDS = 3  # Of tables.
SHARPNESS = 5  # Of the smooth stand-in for accuracy.


class Run:
    """Every member's scores on one draw of labels."""

    def __init__(self, whole: Prepared, table: Table, given: np.ndarray):
        data = TrainingSet(whole.space, table.labels(given))
        known, classes = data.labelled, data.labels.classes
        asked = np.flatnonzero(data.labels.blank & np.isin(table.y, classes))[:N_ROWS]
        self.y, n_classes = np.searchsorted(classes, table.y[asked]), len(classes)
        self.shares = data.labels.candidates[known].astype(float)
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
        self.log_labels = np.log(np.clip(self.worth.sum(), 1, weights.LABELS_IN_TUNING) / 20)
        self.baseline = np.mean(self.scores[NAMES.index(BASELINE)].argmax(axis=1) == self.y)

    def mixed(self, constants: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Return the traits, the log odds from errors, the members' shares, and their total."""
        priors, growth = constants[:-4].reshape(-1, 3), constants[-4:]
        traits = np.array([not self.is_wide, self.is_wide, np.log(self.scores.shape[2] / 4)])
        by_error = -np.exp(growth[0] + growth[1] * self.log_labels) * self.errors
        shares = softmax(np.where(self.used, priors @ traits + by_error, -np.inf))
        return traits, by_error, shares, np.exp(growth[2] + growth[3] * traits[2])

    def accuracy(self, constants: np.ndarray) -> float:
        logits = np.tensordot(self.mixed(constants)[2], self.scores, 1)
        return float(np.mean(logits.argmax(axis=1) == self.y))

    def quality(self, constants: np.ndarray) -> np.ndarray:
        """Return a smooth accuracy and a relative log loss, each followed by its slopes."""
        (n_rows, n_classes), truth = self.scores.shape[1:], np.eye(self.scores.shape[2])[self.y]
        traits, by_error, shares, total = self.mixed(constants)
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


def runs_on(path: Path) -> list[Run]:
    table, random = Table.read(path), np.random.default_rng(1)
    whole = table.prepared()
    allowed = (
        table.one_batch(turn // 4) if turn % 4 > 1 else True for turn in range(len(PER_CLASS))
    )
    draws = (
        table.draw(count, random, rows) for count, rows in zip(PER_CLASS, allowed, strict=True)
    )
    return [Run(whole, table, given) for given in draws]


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


def fit_rule(tables: list[list[Run]]) -> np.ndarray:
    start = np.r_[np.zeros(3 * len(NAMES)), weights.GROWTH]
    return minimize(rule_loss, start, (tables,), "L-BFGS-B", True, options={"maxiter": 50}).x


def report(tables: dict[str, list[Run]]) -> None:
    names, left_out = list(tables), {}
    for fold in range(FOLDS):
        constants = fit_rule([tables[name] for name in names if name not in names[fold::FOLDS]])
        for name in names[fold::FOLDS]:
            left_out[name] = np.mean(
                [[run.accuracy(constants), run.baseline] for run in tables[name]], axis=0
            )
    best = fit_rule(list(tables.values())).round(2)
    seen = np.mean([[run.accuracy(best) for run in runs] for runs in tables.values()])
    for name, (ours, baseline) in [
        *sorted(left_out.items()),
        ("mean", np.mean(list(left_out.values()), axis=0)),
    ]:
        print(f"{name:20} {ours:6.1%} when left out, baseline {baseline:6.1%}")
    print(f"With every table seen: {seen:.1%}")
    print("PRIORS =", dict(zip(NAMES, map(tuple, best[:-4].reshape(-1, 3).tolist()), strict=True)))
    print("GROWTH =", tuple(best[-4:].tolist()))


if __name__ == "__main__":
    folder = data_folder(__doc__)
    report({name: runs_on(folder / f"{name}.npz") for name in table_names(folder)})
