"""Time and memory of the whole job, from a file to the four outputs, and of `--help`."""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import peak_gigabytes

# Name, rows, features and the budget in seconds.
CASES = [
    ("table.csv", 200, 20_000, 10),
    ("table.csv", 2_000, 20_000, 100),
    ("table.csv", 200, 200_000, 100),
    ("table.csv", 200_000, 20, 100),
    ("table.xlsx", 200, 2_000, 100),
]


def write_table(path: Path, n_rows: int, n_columns: int) -> None:
    X, y = np.random.default_rng(0).normal(size=(n_rows, n_columns)), np.arange(n_rows) % 4
    X[:, : n_columns // 20] += y[:, None]
    names = ["dx", *(f"g{column}" for column in range(n_columns))]
    cells = np.c_[np.where(np.arange(n_rows) < 40, y, -1), X]
    if path.suffix == ".xlsx":
        pd.DataFrame(cells.round(5), columns=names).to_excel(path, index=False)
    else:
        np.savetxt(path, cells, "%.5f", ",", header=",".join(names), comments="")


def run(*arguments: str | Path) -> tuple[float, float]:
    """Return the seconds and the peak gigabytes of one command."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "fewlabel", *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
        messages = process.stderr.read().decode()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(messages)
    return time.perf_counter() - start, peak_gigabytes(usage)


def main() -> bool:
    took = min(run("--help")[0] for _ in range(5))
    print(f"{'--help':28} {took:6.2f} s (of 0.3)")
    holds = [took <= 0.3]
    for name, n_rows, n_columns, budget in CASES:
        with TemporaryDirectory() as folder:
            path = Path(folder, name)
            # A command's peak memory starts from ours, so the table is made in another process.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(write_table, path, n_rows, n_columns).result()
            took, peak = run("label", path, "--target", "dx", "--out", Path(folder, "out"))
            title = f"{name} {n_rows:,} x {n_columns:,}"
            size = path.stat().st_size / 1e6
        print(f"{title:28} {took:6.2f} s (of {budget})  {peak:5.2f} GB  {size:4.0f} MB", flush=True)
        holds.append(took <= budget)
    return all(holds)


if __name__ == "__main__":
    sys.exit(not main())
