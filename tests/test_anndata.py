import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from sklearn.pipeline import make_pipeline

import fewlabel as fl
from tables import clusters

# What pandas says of the options that anndata uses, or needs.
pytestmark = pytest.mark.filterwarnings("ignore:The .* option is deprecated")

X, y = clusters(45, 4)
X = X.clip(0)
TRUTH = np.array(["B", "NK/T", "é"])[y]
GIVEN = [*TRUTH[:15], *[None] * 30]
GENES = ["CD3", "CD4", "CD8", "CD19"]


def cells(values=X, **more):
    # Some releases of anndata cannot write the text type of pandas 3.
    with pd.option_context("future.infer_string", False):
        obs = pd.DataFrame({"kind": pd.Categorical(GIVEN), "run": np.arange(45) % 2})
        return anndata.AnnData(values, obs.rename("c{}".format), pd.DataFrame(index=GENES), **more)


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix, sparse.csc_matrix])
@pytest.mark.parametrize("kind", [fl.AutoClassifier, fl.GraphPropagation])
def test_a_classifier_takes_an_anndata(kind, form):
    adata = cells(form(X))
    model = kind().fit(adata, adata.obs["kind"])
    assert model.feature_names_in_.tolist() == GENES
    assert_array_equal(model.predict(adata[5:]), TRUTH[5:])
    with pytest.raises(ValueError, match="same order"):
        model.predict(adata[:, ::-1])


@pytest.mark.parametrize("form", [np.array, sparse.csr_matrix])
def test_a_pipeline_takes_an_anndata(form):
    pipeline = make_pipeline(fl.StableSelector(3, n_resamples=2), fl.AutoClassifier())
    assert_array_equal(pipeline.fit(cells(form(X)), GIVEN).predict(cells(form(X))), TRUTH)
    assert set(pipeline[0].markers_["feature"]) < set(GENES)


def test_labels_in_another_order_than_the_cells_warn():
    with pytest.warns(UserWarning, match=r"y\.loc\[X\.obs_names\]"):
        fl.PartialLabelKNN().fit(cells(), cells().obs["kind"][::-1])


def test_annotations_survive_a_file(tmp_path):
    adata = cells(np.zeros_like(X), layers={"counts": sparse.csr_matrix(X)})
    model = fl.annotate(adata, "kind", batch="run", layer="counts")
    assert set(model._stages.batches.shifts) == {"0", "1"}
    with pd.option_context("future.infer_string", False):
        adata.write_h5ad(tmp_path / "cells.h5ad")
    read = anndata.read_h5ad(tmp_path / "cells.h5ad")
    shares, notes = read.obsm["fewlabel_probabilities"], read.uns["fewlabel"]
    assert_array_equal(read.obs["fewlabel_label"], TRUTH)
    assert_array_equal(notes["classes"][shares.argmax(axis=1)], TRUTH)
    assert_array_equal(read.obs["fewlabel_confidence"], shares.max(axis=1))
    assert_array_equal(read.obs["fewlabel_unsupported"], model.unsupported_)
    assert notes["verdict"] == str(model.assessment_)
    assert notes["params"] == {"key": "kind", "batch": "run", "layer": "counts"}
    assert read.obs["kind"].isna().sum() == 30
    assert_array_equal(read.layers["counts"].toarray(), X)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"key": "Kind"}, r"key must name a column of adata.obs \('kind', 'run'.*got 'Kind'"),
        ({"key": "kind", "batch": y}, "batch must name a column"),
        ({"key": "kind", "layer": "counts"}, r"one of adata.layers \(none\)"),
        ({"key": "fewlabel_label"}, "would replace 'fewlabel_label'"),
    ],
)
def test_a_wrong_name_changes_nothing(arguments, cause):
    adata = cells()
    adata.obs["fewlabel_label"] = GIVEN
    with pytest.raises(ValueError, match=cause):
        fl.annotate(adata, **arguments)
    assert not adata.uns


def test_what_cannot_be_read_says_why(tmp_path):
    with pd.option_context("future.infer_string", False):
        cells().write_h5ad(tmp_path / "cells.h5ad")
    backed, repeated = anndata.read_h5ad(tmp_path / "cells.h5ad", backed="r"), cells()
    repeated.var_names = [*GENES[:3], "CD3"]
    for adata, mend in [
        (backed[:9], "to_memory"),
        (cells(None), "no X"),
        (repeated, "make_unique"),
    ]:
        with pytest.raises(ValueError, match=mend):
            fl.annotate(adata, "kind")
    backed.file.close()
    with pytest.raises(TypeError, match="not a DataFrame"):
        fl.annotate(repeated.obs, "kind")


def test_the_aligned_axes_are_written_for_several_batch_columns(tmp_path):
    adata = cells()
    adata.obs["kit"] = np.arange(45) // 23
    model = fl.annotate(adata, "kind", batch=["run", "kit"])
    adata.write_h5ad(tmp_path / "cells.h5ad")
    read = anndata.read_h5ad(tmp_path / "cells.h5ad")
    assert_array_equal(read.obsm["X_fewlabel"], model.embedding_)
    assert model.embedding_.shape == (45, 4)
    assert list(read.uns["fewlabel"]["params"]["batch"]) == ["run", "kit"]
