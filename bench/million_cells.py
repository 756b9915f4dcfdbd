"""Label a million sparse cells from an .h5ad file that stays on the disk.

Each cell is a thinned sum of two real cells of one type, with ten labels a type. The file is made
once, and takes about 5 GB.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import anndata
import h5py
import numpy as np
import pandas as pd
from common import few_per_class, load, mixed_cells, peak_gigabytes

FIT = """import sys, anndata, fewlabel
cells = anndata.read_h5ad(sys.argv[1], backed="r")
labels = fewlabel.AutoClassifier().fit(cells, cells.obs["kind"]).transduction_
print(f"{(labels == cells.obs['truth']).mean():.1%} right")"""


def write_cells(path: Path, real: np.ndarray, kinds: np.ndarray, n_cells: int) -> None:
    truth, blocks = mixed_cells(real, kinds, n_cells)
    names = [f"type {code}" for code in range(kinds.max() + 1)]
    columns = {"kind": few_per_class(truth, 10, 0), "truth": truth}
    obs = pd.DataFrame(
        {
            name: pd.Categorical.from_codes(codes, pd.Index(names, dtype=object))
            for name, codes in columns.items()
        },
        index=pd.Index([f"cell {row}" for row in range(n_cells)], dtype=object),
    )
    var = pd.DataFrame(index=pd.Index([f"g{at}" for at in range(real.shape[1])], dtype=object))
    with h5py.File(path, "w") as root:
        anndata.io.write_elem(root, "obs", obs)
        anndata.io.write_elem(root, "var", var)
        anndata.io.write_elem(root, "X", next(blocks), dataset_kwargs={"chunks": (2**18,)})
        for block in blocks:
            anndata.io.sparse_dataset(root["X"]).append(block)


def run(title: str, *words: object) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, words)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{title} failed")
    print(
        f"{title}: {time.perf_counter() - start:.0f} s, {peak_gigabytes(usage):.1f} GB", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="the .h5ad file, which is made if it is absent")
    parser.add_argument("--data", type=Path, help="the folder with bladder_cells.npz")
    parser.add_argument("--cells", type=int, default=1_000_000)
    options = parser.parse_args()
    if not options.file.exists():
        write_cells(options.file, *load(options.data, "bladder_cells"), options.cells)
        print("The file is written. Run this again to time it.")
        return
    run("AutoClassifier.fit", "-c", FIT, options.file)
    with TemporaryDirectory() as out:
        run(
            "fewlabel label",
            "-m",
            "fewlabel",
            "label",
            options.file,
            "--target",
            "kind",
            "--out",
            out,
        )


if __name__ == "__main__":
    main()
