"""A table that counts as large once the limits are lowered, in each place where it can lie."""

import warnings

import anndata
import numpy as np
import pandas as pd
from scipy import sparse

from fewlabel._preprocessing import row_blocks, storage
from tables import cell_counts, few_of_each

COUNTS, KINDS = cell_counts(900, n_genes=120)
COUNTS = COUNTS.astype(np.float32)
GIVEN = few_of_each(KINDS, 6)
GENES = [f"g{at}" for at in range(120)]


def lower_limits(monkeypatch):
    """The sample then has 400 rows, and a block 100."""
    for name in ("_MOST_SAMPLED", "_FEWEST_SAMPLED", "_FEWEST_CELLS"):
        monkeypatch.setattr(storage, name, 400)
    monkeypatch.setattr(row_blocks, "_MOST_ROWS", 100)


def write_cells(path, X=None, **options):
    # Some releases of anndata cannot write the text type of pandas 3, which deprecates the option.
    quiet = warnings.catch_warnings(action="ignore")
    with quiet, pd.option_context("future.infer_string", False):
        cells = anndata.AnnData(sparse.csr_matrix(COUNTS) if X is None else X)
        cells.var_names = GENES
        cells.obs["kind"] = pd.Categorical.from_codes(GIVEN, list("abcd"))
        cells.write_h5ad(path, **options)
    return path


def results(model):
    told = model.explain(np.arange(0, 900, 50)).to_dict()
    return model.label_distributions_, model.unsupported_, model.novelty_, told
