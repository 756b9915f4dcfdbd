"""Set each kernel against the machine's measured peak, and give its speed-up on two threads."""

import argparse
import json
import subprocess
from pathlib import Path

import pandas as pd

RESOURCES = ["vector", "memory"]


def run(program: Path, repeats: int) -> pd.DataFrame:
    """Return a row for each benchmark, instruction set, thread count and repeat."""
    flags = {
        "format": "json",
        "min_time": 0.01,
        "repetitions": repeats,
        "enable_random_interleaving": "true",  # So that a slow spell hits all alike.
    }
    command = [program, *(f"--benchmark_{name}={value}" for name, value in flags.items())]
    runs = pd.DataFrame(json.loads(subprocess.check_output(command))["benchmarks"])
    runs = runs[runs["run_type"] == "iteration"].sort_values("family_index")
    parts = runs["name"].str.split("/", expand=True)
    return runs.assign(name=parts[0], set=parts[1], threads=parts[2].astype(int))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path, help="such as build/bench/cpp/microbenchmarks")
    parser.add_argument("--repeats", type=int, default=15, help="of which the best counts")
    options = parser.parse_args()
    runs = run(options.program.resolve(), options.repeats)
    rates = runs.groupby(["name", "threads", "set"])["items_per_second"].max()
    needs = runs.groupby("name", sort=False)[RESOURCES].first()
    sets = list(runs["set"].unique())
    peaks = {}
    for resource in RESOURCES:
        one, two = (8 * rates[f"peak_{resource}", threads].max() for threads in (1, 2))
        peaks[resource] = one
        print(f"Peak {resource}: {one / 1e9:.1f} GB/s on one thread, {two / 1e9:.1f} on two")
    print(f"| Million items a second | {' | '.join(sets)} | Share of peak | Two threads |")
    for name, need in needs[~needs.index.str.startswith("peak_")].iterrows():
        best = rates[name, 1, sets[-1]]
        shares = [f"{best * size / peaks[kind]:.0%} {kind}" for kind, size in need.dropna().items()]
        cells = [f"{float(f'{rates[name, 1, each] / 1e6:.3g}'):,g}" for each in sets]
        cells += ["".join(shares), f"{rates[name, 2, sets[-1]] / best:.1f}"]
        print(f"| `{name}` | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
