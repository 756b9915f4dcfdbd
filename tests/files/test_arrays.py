"""MATLAB and NumPy files."""

import struct
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from scipy.io import savemat

from fewlabel import read_table

X = np.array([[1.5, 0], [0, np.nan], [3, 4], [5, 6]])
CANDIDATES = np.array([[1, 0, 0], [0, 1, 1], [0, 0, 1], [1, 1, 0]])
SAVERS = {
    "t.npz": lambda path, arrays: np.savez_compressed(path, **arrays),
    "t.mat": savemat,
    "packed.mat": partial(savemat, do_compression=True),
}


def saved(folder, name, **arrays):
    SAVERS[name](folder / name, arrays)
    return folder / name


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("arrays", "options", "y"),
    [
        ({"X": X, "Y": [[1.0], [2.0], [np.nan], [-1.0]]}, {}, [{"1"}, {"2"}, None, None]),
        ({"X": X, "y": [1, -1, -1, 1]}, {}, [{"1"}, {"-1"}, {"-1"}, {"1"}]),
        ({"fea": X, "gnd": ["é", "a|bc", "?", "a"]}, {}, [{"é"}, {"a", "bc"}, None, {"a"}]),
        ({"X": X.T, "Y": [1, 2, 1, 2]}, {"features_in_rows": True}, [{"1"}, {"2"}] * 2),
        ({"X": X, "Y": [1, 1, 1, 2], "dx": [3, 4, 3, 4]}, {"target": "dx"}, [{"3"}, {"4"}] * 2),
    ],
)
def test_a_table_and_its_labels(tmp_path, name, arrays, options, y):
    table = read_table(saved(tmp_path, name, **arrays), **options)
    assert_array_equal(table.X, X)
    assert table.y.tolist() == y


@pytest.mark.parametrize("name", SAVERS)
def test_names_and_ids(tmp_path, name):
    ids = ["01", "02", "03", "004"]
    table = read_table(saved(tmp_path, name, X=X, feature_names=["age", "b"], ids=ids))
    assert (list(table.X), table.ids, table.y) == (["age", "b"], ids, None)


@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix])
def test_matlab_candidates_come_before_the_hidden_truth(tmp_path, form):
    truth = np.eye(3)[[0, 1, 2, 0]].T
    path = saved(tmp_path, "t.mat", data=form(X), partial_target=form(CANDIDATES.T), target=truth)
    assert_array_equal(read_table(path).X, X)
    assert read_table(path).given == ["1", "2|3", "3", "1|2"]
    assert read_table(path, "target").given == ["1", "2", "3", "1"]


def test_square_matlab_candidates_are_classes_by_rows(tmp_path):
    path = saved(tmp_path, "t.mat", data=X[:3], partial_target=CANDIDATES[:3].T)
    assert read_table(path).given == ["1", "2|3", "3"]


def test_numpy_candidates_count_from_zero(tmp_path):
    path = saved(tmp_path, "t.npz", X=X, y=[0, 1, 2, 0], candidates=CANDIDATES.astype(bool))
    assert read_table(path).given == ["0", "1|2", "2", "0|1"]


def test_matlab_cell_arrays_list_candidates(tmp_path):
    cells = np.array(["ALL", np.array([1, 2]), np.array([]), 2.0], dtype=object)
    assert read_table(saved(tmp_path, "t.mat", X=X, Y=cells)).given == ["ALL", "1|2", "", "2"]


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize(
    ("arrays", "options", "cause"),
    [
        ({"table": X}, {}, "It holds 'table'. Save the table as X"),
        ({"X": X * 1j}, {}, "must be a matrix of real numbers"),
        ({"X": X.T, "Y": [1, 2, 1, 2]}, {}, "add or omit `features_in_rows=True`"),
        ({"X": X, "Y": CANDIDATES * 0.5}, {}, "must hold one label for each row"),
        ({"X": X}, {"target": "dx"}, "no array or column named 'dx'"),
        ({"X": X + np.inf}, {}, "infinity on row 1"),
    ],
)
def test_wrong_arrays_name_their_cause(tmp_path, name, arrays, options, cause):
    with pytest.raises(ValueError, match=cause):
        read_table(saved(tmp_path, name, **arrays), **options)


@pytest.mark.parametrize("name", SAVERS)
def test_a_cut_file_is_refused(tmp_path, name):
    path = saved(tmp_path, name, X=X, Y=[1, 2, 1, 2])
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(ValueError, match="cut short"):
        read_table(path)


def test_a_pickle_is_never_loaded(tmp_path):
    path = saved(tmp_path, "t.npz", X=X, y=np.array(["a", None, "b", "a"], dtype=object))
    with pytest.raises(ValueError, match=r"is a pickle.*y\.astype\(str\)"):
        read_table(path)


def test_matlab_structs_are_refused(tmp_path):
    with pytest.raises(ValueError, match="is a MATLAB struct"):
        read_table(saved(tmp_path, "t.mat", data={"X": X}))


def test_a_struct_in_a_cell_matters_only_if_it_is_read(tmp_path):
    path = saved(tmp_path, "t.mat", X=X, y=[1, 2, 1, 2], notes=np.array([{"a": 1}] * 4))
    assert read_table(path).given == ["1", "2", "1", "2"]
    with pytest.raises(ValueError, match="a cell holds a struct"):
        read_table(path, "notes")


def test_matlab_7_3_names_the_way_to_save_it(write):
    with pytest.raises(ValueError, match="'-v7'"):
        read_table(write("t.mat", b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM"))


@pytest.mark.parametrize("kind", [b"string", b"table", b"datetime"])
def test_a_matlab_object_matters_only_if_it_is_read(tmp_path, kind):
    def element(code, content):
        return struct.pack("=II", code, len(content)) + content + bytes(-len(content) % 8)

    # SciPy cannot write an object: its flags, three names, and an array that refers to its data.
    path = saved(tmp_path, "t.mat", X=X, Y=[1, 2, 1, 2])
    names = b"".join(element(1, name) for name in (b"notes", b"MCOS", kind))
    variable = element(14, element(6, struct.pack("=II", 17, 0)) + names + element(14, b""))
    content = path.read_bytes()
    path.write_bytes(content[:128] + variable + content[128:])
    assert read_table(path).given == ["1", "2", "1", "2"]
    with pytest.raises(ValueError, match=r"notes .* is a MATLAB string, table or other object"):
        read_table(path, "notes")
