"""How much more CPU time each estimator takes when one side of the job grows tenfold."""

import argparse
import time
import warnings
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from estimators import public_estimators

BASE = {"rows": 200, "columns": 5000, "classes": 4}
LABELS = 80


def make_table(rows: int, columns: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
    random, y = np.random.default_rng(0), np.arange(rows) % classes
    X = random.normal(size=(rows, 20)) @ random.normal(size=(20, columns)) / 5
    X += random.normal(size=X.shape)
    X[:, ::20] += random.normal(size=(classes, columns // 20))[y]
    return X, np.where(np.arange(rows) < LABELS, y, -1)


def cpu_seconds(estimator: Any, table: tuple[np.ndarray, np.ndarray]) -> float:
    """Return the least of up to five fits, as many as take about a second."""
    times: list[float] = []
    while sum(times) < 1 and len(times) < 5:
        start = time.process_time()
        estimator.fit(*table)
        times.append(time.process_time() - start)
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="the estimators (default: all)")
    names = parser.parse_args().names
    warnings.simplefilter("ignore")
    tables = [make_table(**BASE), *(make_table(**BASE | {side: 10 * BASE[side]}) for side in BASE)]
    print("| Estimator | Seconds | " + " | ".join(f"Ten times the {side}" for side in BASE) + " |")
    for estimator in public_estimators():
        if (name := type(estimator).__name__) in names or not names:
            with threadpool_limits(1):  # An idle thread that spins would count as work.
                base, *grown = (cpu_seconds(estimator, table) for table in tables)
            factors = " | ".join(f"{seconds / base:.1f}" for seconds in grown)
            print(f"| `{name}` | {base:.2g} | {factors} |", flush=True)


if __name__ == "__main__":
    main()
