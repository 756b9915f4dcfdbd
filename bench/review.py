"""The review on 100,000 cells: how long a key, a drag and a selection take in the page.

Needs Playwright, chromium and anndata.
"""

import shutil
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import anndata
import numpy as np
from playwright.sync_api import Page, sync_playwright
from scipy import sparse

N_CELLS, N_GENES, N_TYPES = 100_000, 5000, 9
PAUSE = 0.7  # In seconds, between two answers.

# The time from a key until the next row has been drawn.
TIME_A_KEY = """key => new Promise(done => {
  const start = performance.now();
  new MutationObserver((_, observer) => {
    observer.disconnect();
    requestAnimationFrame(() => done(performance.now() - start));
  }).observe(document.getElementById("title"), { childList: true });
  document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
})"""
TIME_THE_FRAMES = """async () => {
  const [plot, start] = [document.getElementById("plot"), performance.now()];
  for (let frame = 0; frame < 40; frame++) {
    plot.dispatchEvent(new WheelEvent("wheel", { deltaY: frame % 2 ? 1 : -1, cancelable: true }));
    await new Promise(requestAnimationFrame);
  }
  return (performance.now() - start) / 40;
}"""


def write_cells(path: Path) -> np.ndarray:
    random = np.random.default_rng(0)
    kinds = random.integers(N_TYPES, size=N_CELLS)
    levels = random.lognormal(-3, 1.3, N_GENES) * (
        1 + 5 * (random.random((N_TYPES, N_GENES)) < 0.02)
    )
    parts = [
        sparse.csr_matrix(random.poisson(levels[part]).astype(np.float32))
        for part in np.array_split(kinds, 50)
    ]
    cells = anndata.AnnData(sparse.vstack(parts, format="csr"))
    cells.obs_names = [f"cell{row}" for row in range(N_CELLS)]
    cells.var_names = [f"gene{column}" for column in range(N_GENES)]
    first = np.unique(kinds, return_index=True)[1]
    cells.obs["kind"] = np.where(np.isin(np.arange(N_CELLS), first), kinds.astype(str), "")
    cells.write_h5ad(path)
    return kinds


def print_exploring(page: Page) -> None:
    print(f"A frame while zooming: {page.evaluate(TIME_THE_FRAMES):.0f} ms")
    page.locator("#legend button").first.click()
    start = time.perf_counter()
    page.wait_for_selector(".selecting")
    print(f"What marks a cluster: {time.perf_counter() - start:.2f} s")
    page.keyboard.press("Escape")
    page.fill("#paint-text", "gene7")
    start = time.perf_counter()
    page.keyboard.press("Enter")
    page.wait_for_selector("#legend .scale")
    print(f"Colouring by a gene: {time.perf_counter() - start:.2f} s")
    page.select_option("#coloring", "Labels so far")


def print_answering(page: Page, kinds: np.ndarray) -> None:
    times = []
    while (title := page.inner_text("#title")).startswith("cell"):
        time.sleep(PAUSE)
        times.append(page.evaluate(TIME_A_KEY, str(kinds[int(title.removeprefix("cell"))])))
    print(f"{len(times)} keys: median {np.median(times):.0f} ms, slowest {max(times):.0f} ms")
    start = time.perf_counter()
    page.wait_for_selector("text=Wrote", timeout=300_000)
    print(f"Writing the results: {time.perf_counter() - start:.0f} s")


if __name__ == "__main__":
    with TemporaryDirectory() as folder, sync_playwright() as playwright:
        kinds = write_cells(path := Path(folder, "cells.h5ad"))
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_viewport_size({"width": 1440, "height": 900})
        command = ["review", str(path), "--target=kind", f"--out={folder}", "--no-browser"]
        start = time.perf_counter()
        with subprocess.Popen(
            [sys.executable, "-m", "fewlabel", *command], stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                page.goto(server.stdout.readline())
                page.wait_for_selector("#legend button")
                print(f"From the command to the page: {time.perf_counter() - start:.0f} s")
                print_exploring(page)
                print_answering(page, kinds)
            finally:
                server.terminate()
