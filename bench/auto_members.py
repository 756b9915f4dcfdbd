"""What each member of the default classifier adds, on average and on its best table."""

import numpy as np
import pandas as pd
from common import data_folder, table_names
from tune_auto import NAMES, Run, runs_on

from fewlabel._auto.stack.weights import Rule, stack_weights


def accuracy(run: Run, without: str | None) -> float:
    used = run.used & (np.array(NAMES) != without)
    rule = Rule(list(np.array(NAMES)[used]), run.is_wide)
    weights = stack_weights(rule, run.out_of_fold[used], run.shares > 0, run.shares, run.worth)
    return np.mean(np.tensordot(weights, run.scores[used], 1).argmax(axis=1) == run.y)


def losses(runs: list[Run]) -> pd.Series:
    """Return the points that are lost without each member."""
    found = pd.DataFrame({name: accuracy(run, name) for name in [None, *NAMES]} for run in runs)
    return 100 * (found.iloc[:, 0].mean() - found[NAMES].mean())


if __name__ == "__main__":
    data = data_folder(__doc__)
    table = pd.DataFrame(
        {name: losses(runs_on(data / f"{name}.npz")) for name in table_names(data)}
    )
    print(table.agg(["mean", "max"], axis=1).round(2))
