"""The report: how well its map keeps the classes apart, and how a large one opens.

Needs Playwright and chromium.
"""

import shutil
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from common import data_folder, few_per_class, load
from playwright.sync_api import sync_playwright
from sklearn.datasets import make_blobs
from sklearn.model_selection import KFold, cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from fewlabel import AutoClassifier
from fewlabel._auto.internals import analyse
from fewlabel._cli.main import main
from fewlabel._report.embedding import embed


def print_separation(folder: Path) -> None:
    print("Rows whose neighbours on the map give their class: two principal axes, and t-SNE")
    for name in ("bladder_cells", "pollen", "rna_mixtures", "usps", "pendigits"):
        X, y = load(folder, name)
        space = analyse(AutoClassifier(), X, few_per_class(y, 5, 0)).prepared.space
        rows = np.random.default_rng(0).permutation(len(y))
        maps = space.rows.coordinates["standard"][rows, :2], embed(space, rows)
        shares = (cross_val_score(KNeighborsClassifier(), at, y[rows], cv=KFold()) for at in maps)
        print(f"{name:14}", *(f"{share.mean():6.1%}" for share in shares), flush=True)


def print_opening(folder: Path, n_rows: int = 100_000) -> None:
    X, y = make_blobs(n_rows, 90, centers=20, cluster_std=12, random_state=0)
    random = np.random.default_rng(0)
    barcodes = ["".join(letters) + "-1" for letters in random.choice(list("ACGT"), (n_rows, 20))]
    table = pd.DataFrame(X, barcodes).add_prefix("g").assign(kind=few_per_class(y, 10, 0))
    table.to_csv(folder / "rows.csv", float_format="%.2f")
    main(["label", str(folder / "rows.csv"), "--target=kind", f"--out={folder}"])
    report = folder / "report.html"
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(report.as_uri())
        page.wait_for_selector(".ready")
        seconds = time.perf_counter() - start
    print(f"{n_rows:,} rows: {report.stat().st_size / 1e6:.1f} MB, ready in {seconds:.1f} s")


if __name__ == "__main__":
    warnings.simplefilter("ignore", UserWarning)
    print_separation(data_folder(__doc__))
    with TemporaryDirectory() as scratch:
        print_opening(Path(scratch))
