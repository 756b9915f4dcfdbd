"""Tables that are read in blocks of rows."""

import fcntl
import os
import warnings

import anndata
import dask.array as da
import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal, assert_equal
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_info, threadpool_limits

import fewlabel as fl
from fewlabel._auto.findings.base import FindingWarning
from fewlabel._auto.space import landmarks
from fewlabel._base.file_matrix import FileMatrix
from fewlabel._base.threads import on_threads
from fewlabel._cli import reading
from fewlabel._cli.main import main
from fewlabel._preprocessing import storage
from fewlabel._preprocessing.row_blocks import RowBlocks
from large_tables import COUNTS, GIVEN, KINDS, lower_limits, results, write_cells

CELLS = sparse.csr_array(COUNTS)


@pytest.fixture(autouse=True)
def _large(monkeypatch):
    lower_limits(monkeypatch)
    monkeypatch.setattr(landmarks, "MAX_LANDMARKS", 300)


@pytest.fixture
def backed(tmp_path):
    opened = []

    def open_cells(X=None, **options):
        path = write_cells(tmp_path / f"{len(opened)}.h5ad", X, **options)
        opened.append(anndata.read_h5ad(path, backed="r"))
        return opened[-1]

    yield open_cells
    for cells in opened:
        cells.file.close()


def fit(X, **options):
    return fl.AutoClassifier(**options).fit(X, GIVEN)


def test_blocks_give_any_rows_in_any_order():
    blocks = RowBlocks(CELLS, True, 2).then(lambda X, rows: X.multiply(rows[:, None]).tocsr())
    rows = np.array([899, 0, 100, 99, 0, 555])
    assert_array_equal(blocks[rows].toarray(), COUNTS[rows] * rows[:, None])


def test_sparse_blocks_are_not_copied():
    def is_view(X, _):
        return np.shares_memory(X.data, CELLS.data) and np.shares_memory(X.indices, CELLS.indices)

    assert list(RowBlocks(CELLS, True, 2).map(is_view, "")) == [True] * 9


@pytest.mark.parametrize("wild", [1.0, np.nan, 1e12])
def test_a_table_in_blocks_is_never_written_to(wild):
    X = CELLS.copy()
    X.data[5000] = wild
    before = X.copy()
    with warnings.catch_warnings(action="ignore", category=FindingWarning):
        fit(X).predict(X)
    assert_equal((X.data, X.indices, X.indptr), (before.data, before.indices, before.indptr))


def test_a_sample_teaches_as_much_as_all_rows(monkeypatch):
    assert isinstance(storage.held(CELLS, True, 1), RowBlocks)
    sampled = fit(CELLS)
    monkeypatch.setattr(storage, "_MOST_SAMPLED", 900)
    assert np.mean(sampled.transduction_ == fit(CELLS).transduction_) > 0.97
    assert np.mean(sampled.transduction_ == KINDS) > 0.93


@pytest.mark.parametrize("form", [sparse.csr_matrix, np.asarray])
def test_memory_a_file_and_a_dask_array_give_the_same_bits(backed, form):
    X, batch = form(COUNTS), np.arange(900) % 2
    chunked = da.from_array(COUNTS, chunks=(170, 50)).map_blocks(form)
    wanted = fl.AutoClassifier(n_jobs=1).fit(X, GIVEN, batch=batch)
    for table in (backed(X, compression="gzip"), chunked):
        model = fl.AutoClassifier().fit(table, GIVEN, batch=batch)
        assert_equal(results(model)[:3], results(wanted)[:3])
        assert_array_equal(model.predict_proba(table), wanted.predict_proba(X))


def test_a_row_beyond_the_landmarks_is_scored_as_a_new_row_would_be():
    model = fit(CELLS)
    others = np.setdiff1d(np.arange(900), model._training.pool.rows)
    assert_allclose(
        model.predict_proba(CELLS[others]), model.label_distributions_[others], atol=1e-3
    )


def test_a_table_of_mostly_zeros_is_held_sparse_for_the_built_in_members_alone():
    thin = COUNTS * (COUNTS > 3)
    assert sparse.issparse(storage.held(thin[:300], True, 1))
    assert storage.held(thin, False, 1) is thin
    assert_array_equal(fit(thin).transduction_, fit(sparse.csr_array(thin)).transduction_)


def test_faults_outside_the_sample_are_still_found(backed):
    X = COUNTS.copy()
    sampled = storage.sampled_rows(RowBlocks(X, True, 1), storage.row_order(X, 1))
    outside = np.setdiff1d(np.flatnonzero(GIVEN < 0), sampled)
    X[outside[0], 7], X[outside[1], :80], X[outside[2]] = 1e9, np.nan, 0
    X[:, 119] = 50 * (GIVEN + 1)
    with pytest.warns(FindingWarning):
        model = fit(backed(sparse.csr_matrix(X)))
    found = {type(one).__name__: one for one in model.findings_}
    assert found["WildValues"].cell_rows.tolist() == [outside[0]]
    assert found["LeakingColumns"].columns == ["g119"]
    assert model.unsupported_[outside[1:3]].all()
    X[outside[-1], 5] = np.inf
    with pytest.raises(ValueError, match=f"infinity in column 5, row {outside[-1]}"):
        fit(backed(X))


def test_another_classifier_gets_a_files_table_whole(backed):
    found, wanted = (fit(X, members=[LogisticRegression()]) for X in (backed(), CELLS))
    # Its own products run on the threads of BLAS, which may round the last bit either way.
    assert found.label_distributions_ == pytest.approx(wanted.label_distributions_, abs=1e-12)


def test_the_selector_and_annotate_read_from_the_disk(backed):
    cells = backed()
    found, wanted = (fl.StableSelector(8, n_resamples=4).fit(X, GIVEN) for X in (cells, CELLS))
    assert found.selected_.tolist() == wanted.selected_.tolist()
    fl.annotate(cells, "kind")
    assert_array_equal(cells.obs["fewlabel_label"].cat.codes, fit(CELLS).transduction_)


@pytest.mark.parametrize("dropped", [[], ["--drop", "g3"]])
def test_the_commands_write_the_same_from_the_disk(tmp_path, monkeypatch, dropped):
    path, written, reads, read = (
        str(write_cells(tmp_path / "c.h5ad")),
        [],
        [],
        FileMatrix.__getitem__,
    )
    monkeypatch.setattr(FileMatrix, "__getitem__", lambda *given: reads.append(1) or read(*given))
    for most in (10**9, 0):
        assert len(reads) < 5
        monkeypatch.setattr(reading, "_MOST_LOADED", most)
        out = tmp_path / str(most)
        assert main(["label", path, "--target", "kind", "--out", str(out), *dropped]) == 0
        assert main(["predict", str(out), path, "--out", str(out / "new.csv")]) == 0
        written.append([file.read_text() for file in sorted(out.glob("*.csv"))])
    assert len(reads) > 50
    assert written[0] == written[1]


def test_a_file_that_changes_goes_or_is_damaged_is_named(tmp_path):
    path = write_cells(tmp_path / "c.h5ad")
    with h5py.File(path, "r+") as root:
        root["X/indices"][-1] = 5000
    with h5py.File(path) as root:
        table = FileMatrix.of(root["X"])
    with pytest.raises(ValueError, match="is damaged"):
        fit(table)
    os.utime(path, (0, 0))
    with pytest.raises(ValueError, match="has changed"):
        fit(table)
    path.unlink()
    with pytest.raises(ValueError, match="every worker must see it"):
        fit(table)


def test_a_block_of_rows_reads_only_its_own_part_of_the_file(tmp_path, monkeypatch):
    with h5py.File(write_cells(tmp_path / "c.h5ad")) as root:
        table = FileMatrix.of(root["X"])
    parts, read = [], h5py.Dataset.__getitem__
    monkeypatch.setattr(
        h5py.Dataset, "__getitem__", lambda *given: parts.append(read(*given)) or parts[-1]
    )
    block = table[7:10]
    assert_array_equal(block.toarray(), COUNTS[7:10])
    assert sum(map(len, parts)) == 4 + 2 * block.nnz


@pytest.mark.parametrize("start", [-5, 0, 2**31 - 1])
def test_a_row_that_starts_in_the_wrong_place_is_damage(tmp_path, start):
    with h5py.File(path := write_cells(tmp_path / "c.h5ad"), "r+") as root:
        root["X/indptr"][8] = start
    with h5py.File(path) as root, pytest.raises(ValueError, match="is damaged"):
        FileMatrix.of(root["X"])[7:10]


def test_a_dask_array_of_unknown_shape_is_refused():
    X = da.from_array(COUNTS)
    with pytest.raises(ValueError, match="compute_chunk_sizes"):
        fit(X[X[:, 0] >= 0])


def test_each_pass_shows_its_progress(capsys):
    fit(CELLS, verbose=True)
    assert "Placing rows" in capsys.readouterr().err


def test_a_fit_gives_blas_its_threads_back_even_if_it_fails():
    with threadpool_limits(2, "blas"):
        before = threadpool_info()
        fit(COUNTS[:, :20])
        with pytest.raises(ValueError, match="constant"):
            fit(np.ones((900, 3)))
        assert threadpool_info() == before


@pytest.mark.parametrize("stop", [KeyboardInterrupt, ZeroDivisionError])
def test_tasks_come_back_in_order_and_the_first_failure_ends_them(stop):
    begun = []

    def task(item):
        begun.append(item)
        if item == 30:
            raise stop
        return sum(on_threads(abs, range(-item, 0), 2))

    assert list(on_threads(task, range(30), 2)) == [n * (n + 1) // 2 for n in range(30)]
    with pytest.raises(stop):
        list(on_threads(task, range(1000), 2))
    assert max(begun) < 60


def test_a_backed_table_that_cannot_be_read_gets_its_own_cause(backed):
    cells = backed(sparse.csr_matrix(CELLS))
    for table, cause in [(cells.X, "Pass the AnnData itself"), (cells[:], "a slice cannot")]:
        with pytest.raises(ValueError, match=cause):
            fit(table)
    cells.file.close()
    with pytest.raises(ValueError, match="its file is closed"):
        fit(cells)
    with pytest.raises(ValueError, match="not stored by rows"):
        fit(backed(sparse.csc_matrix(CELLS)))


def test_a_file_that_another_program_writes_is_not_called_damaged(backed):
    cells = backed()
    matrix = FileMatrix.of(cells.file["X"])
    cells.file.close()
    with matrix.path.open() as held:
        fcntl.flock(held, fcntl.LOCK_EX)
        for read in (lambda: matrix[:5], lambda: fl.read_table(matrix.path)):
            with pytest.raises(ValueError, match="open for writing in another program"):
                read()
