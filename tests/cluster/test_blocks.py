"""The default's passes over a file or a Dask array, on a cluster."""

import anndata
import dask.array as da
import joblib
import pytest
from numpy.testing import assert_equal
from scipy import sparse

import saboteurs
from fewlabel import AutoClassifier
from fewlabel._cli.main import main
from large_tables import COUNTS, GIVEN, lower_limits, results, write_cells

CELLS = sparse.csr_matrix(COUNTS)


@pytest.fixture(autouse=True)
def _large(monkeypatch):
    lower_limits(monkeypatch)


def answers(X):
    return results(AutoClassifier().fit(X, GIVEN))[:3]


def chunked():
    return da.from_array(COUNTS, chunks=(170, -1)).map_blocks(sparse.csr_matrix)


@pytest.mark.parametrize("source", ["file", "array"])
def test_a_worker_killed_mid_pass_changes_nothing(client, watch, tmp_path, source):
    cells = anndata.read_h5ad(write_cells(tmp_path / "c.h5ad"), backed="r")
    client.register_plugin(saboteurs.DieInSecondTask(tmp_path / "died"))
    with joblib.parallel_config("dask", client=client):
        found = answers(cells if source == "file" else chunked())
    cells.file.close()
    assert (tmp_path / "died").exists()
    assert sum("run_block" in str(key) for key in watch.tasks) > 40
    assert_equal(found, answers(CELLS))


def test_a_dask_array_goes_to_the_current_client_unasked(client, watch):
    with client.as_current():
        assert_equal(answers(chunked()), answers(CELLS))
    assert len(watch.workers) == 2


def test_the_scheduler_option_has_the_workers_read_the_file(client, watch, tmp_path):
    path = write_cells(tmp_path / "c.h5ad")

    def run(out, *options):
        assert main(["label", str(path), "--target", "kind", "--out", str(out), *options]) == 0
        return [file.read_text() for file in sorted(out.glob("*.csv"))]

    assert run(tmp_path / "far", "--scheduler", client.scheduler.address) == run(tmp_path / "near")
    assert sum("run_block" in str(key) for key in watch.tasks) > 40
