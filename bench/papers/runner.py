"""Runs a paper's experiment as small units of work, and keeps each finished one on disk."""

import argparse
import hashlib
import json
import os
import sys
import time
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from common import load
from joblib import Parallel, delayed, parallel_config
from sklearn.base import BaseEstimator
from threadpoolctl import threadpool_limits
from tqdm import tqdm

Record = dict[str, Any]
Report = Callable[[pd.DataFrame, Path], None]


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    X: np.ndarray
    y: np.ndarray

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.X.tobytes() + self.y.tobytes()).hexdigest()


@dataclass(frozen=True, eq=False)
class Unit:
    """One call of `work`. The tags only label its records; the arguments alone identify it."""

    round: int
    tags: Record
    work: Callable[..., list[Record]]
    arguments: tuple[Any, ...]

    @cached_property
    def key(self) -> str:
        call = json.dumps([self.work.__name__, self.arguments], default=_describe, sort_keys=True)
        return hashlib.sha256(call.encode()).hexdigest()[:24]


def _describe(value: Table | BaseEstimator) -> Any:
    if isinstance(value, Table):
        return value.digest
    return [type(value).__name__, value.get_params(deep=False)]


def _perform(
    key: str, work: Callable[..., list[Record]], arguments: tuple[Any, ...]
) -> tuple[str, list[Record]]:
    # The protocols prescribe settings that warn, such as a radius too large for a narrow table.
    with warnings.catch_warnings(action="ignore"):
        return key, work(*arguments)


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of at least 1")
    return int(text)


def common_options(description: str | None, parts: Sequence[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    add = parser.add_argument
    add("--data", type=Path, required=True, metavar="DIR", help="NAME.npz files, with X and y")
    add("--out", type=Path, required=True, metavar="DIR", help="for results and finished work")
    add("--part", nargs="+", choices=parts, default=parts, help="default: all")
    add("--quick", action="store_true", help="a small run that only shows that the command works")
    add("--jobs", type=positive, default=1, metavar="N", help="processes, of one thread each")
    add("--report", action="store_true", help="fit nothing, and report the finished rounds")
    return parser


def load_tables(folder: Path, names: Sequence[str]) -> list[Table]:
    if missing := [f"{name}.npz" for name in names if not (folder / f"{name}.npz").is_file()]:
        sys.exit(f"error: {folder} lacks {', '.join(missing)}")
    tables = []
    for name in names:
        X, y = load(folder, name)
        # Many tables are sorted by class, which would show through wherever order settles a tie.
        rows = np.random.default_rng(0).permutation(len(y))
        tables.append(Table(name, X[rows], np.unique(y[rows], return_inverse=True)[1]))
    return tables


class Runner:
    def __init__(self, paper: str, options: argparse.Namespace):
        self.folder: Path = options.out / (f"{paper}-quick" if options.quick else paper)
        self._jobs, self._report_only = options.jobs, options.report
        try:
            (self.folder / "units").mkdir(parents=True, exist_ok=True)
        except OSError as error:
            sys.exit(f"error: cannot write to {options.out}: {error.strerror}")

    def finish(self, title: str, units: Sequence[Unit]) -> tuple[list[Record], float]:
        """Do the units that are not on disk, round by round. Return their records and wall time."""
        left = [] if self._report_only else [unit for unit in units if self._read(unit) is None]
        left.sort(key=lambda unit: unit.round)
        calls = (delayed(_perform)(unit.key, unit.work, unit.arguments) for unit in left)
        fresh: list[Record] = []
        start = time.perf_counter()
        if left:
            with threadpool_limits(1), parallel_config("loky", inner_max_num_threads=1):
                try:
                    done = Parallel(self._jobs, batch_size=1, return_as="generator_unordered")(
                        calls
                    )
                    for key, records in tqdm(done, title, len(left), unit="unit", disable=None):
                        self._write(key, records)
                        fresh += records
                except KeyboardInterrupt:
                    sys.exit("Interrupted. The same command goes on from here.")
        seconds = time.perf_counter() - start
        print(f"{title}: ran {len(left):,} of {len(units):,} units in {seconds:.0f} s", flush=True)
        return fresh, seconds

    def finished_rounds(self, units: Sequence[Unit]) -> set[int]:
        unfinished = {unit.round for unit in units if self._read(unit) is None}
        return {unit.round for unit in units} - unfinished

    def report(self, title: str, units: Sequence[Unit], report: Report) -> None:
        """Report whole rounds only, so that a partial run is balanced."""
        rounds = self.finished_rounds(units)
        print(f"{title}: {len(rounds)} of {len({unit.round for unit in units})} rounds finished")
        rows = [
            {"round": unit.round, **unit.tags, **record}
            for unit in units
            if unit.round in rounds
            for record in self._read(unit)
        ]
        if rows:
            report(pd.DataFrame(rows), self.folder)

    def run(self, title: str, units: Sequence[Unit], report: Report) -> None:
        self.finish(title, units)
        self.report(title, units, report)

    def _path(self, key: str) -> Path:
        return self.folder / "units" / f"{key}.json"

    def _read(self, unit: Unit) -> list[Record] | None:
        try:
            return json.loads(self._path(unit.key).read_bytes())
        except (FileNotFoundError, ValueError):  # A power cut can leave even a renamed file empty.
            return None

    def _write(self, key: str, records: list[Record]) -> None:
        draft = self._path(key).with_suffix(f".{os.getpid()}.draft")
        draft.write_text(json.dumps(records))
        draft.replace(self._path(key))
