"""The demos with 20 seeds each, to show how typical the default seed is."""

import io
import re
from contextlib import redirect_stderr, redirect_stdout

import numpy as np

from fewlabel._cli.main import main


def accuracies(table: str, seed: int) -> list[float]:
    with redirect_stdout(printed := io.StringIO()), redirect_stderr(io.StringIO()):
        main(["demo", f"--table={table}", f"--seed={seed}"])
    ours, *_, baseline = map(float, re.findall(r"([\d.]+)%", printed.getvalue().split("\n\n")[0]))
    return [ours, baseline]


if __name__ == "__main__":
    for table in ("wine", "digits"):
        runs = np.array([accuracies(table, seed) for seed in range(20)])
        losses = np.sum(runs[:, 0] < runs[:, 1])
        print(table, "seed 0:", runs[0], "mean:", runs.mean(axis=0).round(1), "losses:", losses)
